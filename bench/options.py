"""What one measuring process is asked to do."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Part:
    """The cases that share a process, since softacl and its peers read these settings once."""

    prefix: str  # Of its cases' names.
    threads: int
    isa: str = ""  # Empty for the best that the CPU has.


ONE_THREAD = Part("", 1)
TWO_THREADS = Part("2t/", 2)
AVX2 = Part("avx2/", 1, "avx2")
PARTS = (ONE_THREAD, TWO_THREADS, AVX2)


@dataclass(frozen=True)
class Options:
    part: Part
    build: Path
    patterns: tuple[str, ...]
    rounds: int
    tiny: bool
    peers: bool
