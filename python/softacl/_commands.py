"""The `atc` and `softacl` commands. They are C programs, which lie beside the library."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / name, [name, *sys.argv[1:]])


def atc() -> NoReturn:
    _become("atc")


def softacl() -> NoReturn:
    _become("softacl")
