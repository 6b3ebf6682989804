"""The candidates written in C: compiling the peers for this CPU, and calling a timing loop."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from bench.machine import cpu_name
from bench.options import ROOT, Options
from bench.trial import Missing, optional_module

SOURCES = ROOT / "bench/native"

ffi: Any = optional_module("cffi").FFI()
ffi.cdef("".join(x for x in (SOURCES / "work.h").read_text().splitlines(True) if x[0] != "#"))


class CallCounter:
    """Numbers the calls of all candidates on one set of buffers."""

    def __init__(self) -> None:
        self.next = 0

    def take(self, calls: int) -> range:
        self.next += calls
        return range(self.next - calls, self.next)


def loop(
    function: Any, work: Any, threads: int, counter: CallCounter | None = None
) -> Callable[[int], float]:
    def run(calls: int) -> float:
        first = counter.take(calls).start if counter else 0
        seconds: float = function(work, (first, calls, threads))
        if seconds < 0:
            raise RuntimeError("a timed call failed")
        return seconds

    return run


def cpu_flags(options: Options) -> list[str]:
    if platform.machine() != "x86_64":
        return ["-mcpu=native"]
    return ["-march=native", *(["-mno-avx512f"] if options.part.isa == "avx2" else [])]


def compile_peer(options: Options, compiler: str, source: str, flags: Sequence[str] = ()) -> Any:
    """Builds a file of native/peers for this very CPU, unless that is done, and loads it."""
    if not shutil.which(compiler):
        raise Missing(f"{compiler} is not installed")
    command = [compiler, "-O3", *cpu_flags(options), "-fno-math-errno", "-fno-trapping-math"]
    command += ["-shared", "-fPIC", "-pthread", f"-I{ROOT / 'include'}"]
    command += [str(SOURCES / "peers" / source), "-x", "c", str(SOURCES / "repeat.c"), "-x", "none"]
    command += flags
    inputs = [*sorted(SOURCES.rglob("*.h")), SOURCES / "repeat.c", SOURCES / "peers" / source]
    key = [command, cpu_name(), [path.read_text() for path in inputs]]
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    library = options.build / "bench/peers" / f"{Path(source).stem}-{digest}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        partial = library.with_suffix(f".{os.getpid()}")
        subprocess.run([*command, "-o", partial], check=True)
        partial.replace(library)
    return ffi.dlopen(str(library))


def library_flags(package: str, header: str, *libraries: str) -> list[str]:
    """Flags for a library in this Python's own conda environment, or else in the system."""
    for prefix in (Path(sys.prefix), Path("/usr/local"), Path("/usr")):
        path = prefix / "include" / header
        if path.exists():
            own = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"] if prefix.name != "usr" else []
            folder = prefix / "include" / Path(header).parts[0] if "/" in header else path.parent
            return [f"-I{folder}", *own, *(f"-l{name}" for name in libraries)]
    raise Missing(f"{package} is not installed")


def peer_version(peer: Any) -> str:
    return str(ffi.string(peer.peer_version()).decode())
