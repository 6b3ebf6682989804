"""What the hand-written functions share."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from itertools import count
from typing import NoReturn, SupportsIndex

from acl import _native

INVALID_PARAM = 100000
Numbers = Sequence[SupportsIndex]

_keys = count(1)


def c_array(kind: str, name: str, values: Numbers) -> array[int]:
    """Copies a list. The caller must keep the result while C uses its address."""
    if not isinstance(values, (list, tuple)):
        raise TypeError(f"{name} is of {type(values)}; it must be a list of ints")
    return array(kind, values)


def address(values: array[int]) -> int:
    return values.buffer_info()[0]


def check_callable(function: object) -> None:
    if not callable(function):
        raise TypeError(f"the function is of {type(function)}; it must be callable")


def with_callback(callback: Callable[[int, int], object], call: Callable[[int], int]) -> int:
    """Gives `call` the user data for `callback`, which is held unless the call fails."""
    key, status = next(_keys), INVALID_PARAM
    _native.pending[key] = callback
    try:
        status = call(key)
    finally:
        if status:
            _native.pending.pop(key, None)
    return status


def unsupported(module: str) -> Callable[[str], NoReturn]:
    """Makes a module's __getattr__."""

    def refuse(name: str) -> NoReturn:
        raise AttributeError(f"{module}.{name} is unsupported by softacl; see docs/porting.md")

    return refuse
