"""llama.cpp in a process of its own, on softacl or on its CPU back end."""

import os
import subprocess
import weakref
from functools import cache
from pathlib import Path

from bench.options import ROOT
from bench.trial import Missing

BUILD, MODELS = ROOT / "build/llama", ROOT / ".deps/llama"


@cache
def compile_driver() -> Path:
    if not (BUILD / "bin/libllama.so").exists():
        raise Missing("llama.cpp is not built")
    source, program = MODELS / "source", BUILD / f"driver-{os.getpid()}"
    command = ["cc", "-O2", str(ROOT / "bench/native/llama/driver.c"), "-o", str(program)]
    command += [f"-I{source}/include", f"-I{source}/ggml/include", f"-L{BUILD}/bin"]
    subprocess.run([*command, f"-Wl,-rpath,{BUILD}/bin", "-lllama", "-lm"], check=True)
    return program.replace(BUILD / "driver")


def library_path(softacl: Path, variant: str) -> str:
    return f"{BUILD / variant}:{softacl / 'lib64'}"


class Llama:
    """native/llama/driver.c lists the requests."""

    def __init__(
        self,
        softacl: Path,
        weights: str,
        back_end: str,
        threads: int,
        variant: str = "910B",
        **settings: str,
    ) -> None:
        model = MODELS / f"{weights}.gguf"
        if not model.exists():
            raise Missing(f"{model.name} is not converted")
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("SOFTACL_", "LD_PRELOAD"))
        }
        settings |= {
            "LD_LIBRARY_PATH": library_path(softacl, variant),
            "SOFTACL_THREADS": str(threads),
        }
        if back_end == "cpu":
            settings["GGML_CANN_NO_PINNED"] = "1"  # Its memory is then none of softacl's.
        self.process = subprocess.Popen(
            [str(compile_driver()), str(model), back_end, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=inherited | settings,
            text=True,
        )
        self.close = weakref.finalize(self, self.process.communicate)

    def ask(self, request: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return answer.rstrip("\n")
        raise RuntimeError(f"llama.cpp ended with status {self.process.wait()}")

    def text(self, prompt: str, tokens: int) -> tuple[str, float]:
        """The greedy continuation, and the least lead of a token's logit over the next."""
        lead, text = self.ask(f"text {tokens} {prompt}").split("\t", 1)
        return text, float(lead)

    def kibibytes(self, field: str) -> int:
        """A field of /proc/PID/status, such as VmHWM."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0])
