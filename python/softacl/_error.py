"""The library's failures."""

from __future__ import annotations

import re

_PYTHON_NAMES = {
    "selfRef": "cache",
    "quantScales": "scale",
    "scales": "scale",
    "quantZeroPoints": "zero_point",
    "zeroPoints": "zero_point",
    "roundMode": "round_mode",
    "dstType": "dtype",
}


class Error(RuntimeError):
    """The library refused a call, or its work failed.

    Attributes:
        code: The AscendCL status that a C program would get, such as 161002.
        function: The C function that failed.
        message: The library's own words, with Python's names for the arguments.
    """

    __module__ = "softacl"

    def __init__(self, code: int, function: str, message: str) -> None:
        super().__init__(code, function, message)
        self.code, self.function, self.message = code, function, message

    def __str__(self) -> str:
        return f"{self.function}: {self.message} (code {self.code})"


def renamed(error: Error, **names: str) -> Error:
    """The same failure, with the C names of arguments replaced. Quoted text is the user's."""
    names = _PYTHON_NAMES | names
    message = re.sub(r'"[^"]*"|\w+', lambda word: names.get(word[0], word[0]), error.message)
    return Error(error.code, error.function, message)
