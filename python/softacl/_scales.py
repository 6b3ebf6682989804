"""Scales and zero points, in whatever type and shape the caller has them."""

from typing import Any

import numpy as np

from softacl import _native
from softacl._arrays import Array, Operand, as_floats, is_plain, source, widened

_FLOAT8 = (_native.FLOAT8_E4M3FN, _native.FLOAT8_E5M2, _native.HIFLOAT8)


def decoded(codes: Operand) -> Array:
    """Codes of any type as float32. BF16 holds each 8-bit float exactly."""
    if codes[1] in _FLOAT8:
        halves = np.empty(codes[0].shape, np.int16), _native.BF16
        _native.dequantize(halves, codes, (np.ones(1, np.float32), _native.FLOAT), None)
        return widened(halves)
    return widened(codes)


def as_float32(value: Any, name: str) -> Array:
    """Numbers that float32 cannot hold, since they are too large or too small, are refused."""
    if type(value) is np.ndarray and value.dtype == np.float32:
        return value
    if not is_plain(value):
        operand = source(value, name)
        if operand[1] in (_native.FLOAT16, _native.BF16, *_FLOAT8):
            return decoded(operand)
        value = operand[0]
    converted = as_floats(value, name, np.float32)
    if np.count_nonzero(converted) != np.count_nonzero(value):
        raise ValueError(f"{name} is {value!r:.200}; in float32 that would be 0")
    return converted


def aligned(value: Array, rank: int, axis: int) -> Array:
    """Gives the array at least this rank. A vector lies along `axis`, and others broadcast."""
    dims = [1] * rank
    if value.ndim == 1 and rank:
        dims[axis] = len(value)
    elif value.size != 1:
        dims = dims[value.ndim :] + list(value.shape)
    while len(dims) > rank and dims[0] == 1:
        del dims[0]
    return value.reshape(dims)


def check_broadcast(shape: tuple[int, ...], **parameters: Array) -> None:
    for name, value in parameters.items():
        if value is not None and (
            value.ndim != len(shape)
            or any(n not in (1, full) for n, full in zip(value.shape, shape))
        ):
            raise ValueError(f"{name} has the shape {value.shape}; it must broadcast to {shape}")


def only_along(axis: int, *parameters: Array) -> bool:
    """Whether these aligned arrays, of which some may be None, vary along no other axis."""
    return all(p is None or p.ndim == 0 or p.size == p.shape[axis] for p in parameters)
