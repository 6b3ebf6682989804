"""Starts measuring processes, with softacl and every peer held to the part's threads and ISA."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from bench.machine import cpu_has
from bench.options import ROOT, Options, Part
from bench.results import Results

# The C loops and libyuv are held by their compiler flags. ONNX Runtime has no such switch.
HELD_TO_AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
    "OPENCV_IPP": "avx2",
}


def encode_options(options: Options) -> str:
    return json.dumps(asdict(options), default=str)


def decode_options(text: str) -> Options:
    fields = json.loads(text)
    fields |= {"part": Part(**fields["part"]), "build": Path(fields["build"])}
    return Options(**fields | {"patterns": tuple(fields["patterns"])})


def environment(part: Part, python: Path) -> dict[str, str]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("SOFTACL_")}
    settings = {
        "SOFTACL_RUN_MODE": "device",  # Lets the peers use softacl's own buffers.
        "SOFTACL_THREADS": str(part.threads),
        "OMP_NUM_THREADS": str(part.threads),
        "OPENBLAS_NUM_THREADS": str(part.threads),
        "OPENBLAS_THREAD_TIMEOUT": "20",  # They then spin for 2 ** 20 cycles.
        # PyTorch's threads spin between its calls, but not into the next candidate's turn.
        "KMP_BLOCKTIME": "1",
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        # The cache ignores the ISA, and code made for wider vectors gives wrong results.
        "TORCHINDUCTOR_CACHE_DIR": str(ROOT / ".deps/inductor" / (part.isa or "best")),
    }
    # Without this, conda-forge's torch.compile falls back to scalar code and does not say so.
    sleef = python.parent.parent / "lib/libsleef.so"
    if sleef.exists():
        settings["LD_PRELOAD"] = str(sleef)
    if part.isa:
        settings["SOFTACL_ISA"] = part.isa
    if part.isa == "avx2" and cpu_has("avx512f"):
        settings |= HELD_TO_AVX2
    return inherited | settings


def run_worker(options: Options, python: Path) -> Results:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "part.json"
        command = [str(python), "-m", "bench.worker", encode_options(options), str(output)]
        process = subprocess.run(command, cwd=ROOT, env=environment(options.part, python))
        if process.returncode != 0:
            sys.exit(f"bench: the measuring process ended with status {process.returncode}")
        return Results.load(output)
