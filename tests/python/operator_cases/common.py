"""Random calls of operators, with the results that NumPy gives.

A case is the list of an operator's arguments. An array stands for an input tensor, `Want` for an
output, `Number` for a scalar, a tuple for an aclIntArray and a list for an aclTensorList.
"""

from dataclasses import dataclass, replace

import ml_dtypes
import numpy as np
from aclnn import BOOL, F64, I16, pick, random_bits
from quant_reference import BF16, F16, F32, I8, I32, I64, U8

FLOATS, INTEGERS = (F32, F16, BF16), (I8, U8, I16, I32, I64)
REALS = (*FLOATS, F64)
NUMBERS = (*REALS, *INTEGERS, BOOL)


@dataclass
class Want:
    """`exact` is stored as `dtype`. An error of `tolerance` is allowed before that rounding."""

    exact: np.ndarray
    dtype: np.dtype
    tolerance: np.ndarray | float = 0
    before: np.ndarray | None = None  # The content of a tensor that is also an input.
    also: tuple = ()  # Other types that the output might have had.


@dataclass
class Number:
    value: np.ndarray


def stored(values, dtype):
    """Floats are rounded once, to even. To integers they truncate and saturate; integers wrap."""
    values = np.asarray(values)
    if dtype in REALS:
        info = ml_dtypes.finfo(dtype)
        long = values.astype(F64 if values.dtype == BF16 else values.dtype).astype(np.longdouble)
        step = np.ldexp(
            np.longdouble(1), np.maximum(np.frexp(long)[1] - 1, info.minexp) - info.nmant
        )
        return (
            np.where(np.isnan(long), np.nan, np.rint(long / step) * step).astype(F64).astype(dtype)
        )
    if values.dtype in REALS and dtype != BOOL:
        long = np.trunc(values.astype(F64)).astype(np.longdouble)
        limits = np.iinfo(dtype)
        return np.clip(np.where(np.isnan(long), 0, long), limits.min, limits.max).astype(dtype)
    return values.astype(F64 if values.dtype == BF16 else values.dtype).astype(dtype)


def shape_for(rng, size, rank=None):
    """`size` is "small", "large" (enough for several threads) or "empty"."""
    rank = int(rng.integers(size != "small", 5)) if rank is None else rank
    shape = [int(n) for n in rng.integers(1, 5, rank)]
    if shape:
        shape[-1] = pick(rng, 1, 2, 7, 16, 33, 100, 1025)
    if size == "large":
        shape[rng.integers(rank)] *= 200_000 // int(np.prod(shape)) + 1
    if size == "empty":
        shape[rng.integers(rank)] = 0
    return tuple(shape)


def values_of(rng, shape, dtype, any_bits=True):
    if dtype == BOOL:
        return np.asarray(rng.integers(2, size=shape), BOOL)
    if any_bits and rng.integers(4) == 0:
        return random_bits(rng, shape, dtype)
    return np.asarray(stored(rng.standard_normal(shape) * pick(rng, 1, 3, 40), dtype))


def narrowed(rng, shape):
    """A shape that broadcasts to this one."""
    if rng.integers(2):
        return shape
    return tuple(pick(rng, n, n, 1) for n in shape[rng.integers(len(shape) + 1) :])


def compute_type(*types):
    return F64 if F64 in types else F32 if set(types) & set(FLOATS) else I64


def output_types(*types):
    if set(types) == {BOOL}:
        return NUMBERS
    return REALS if compute_type(*types) != I64 else REALS + INTEGERS


def axis_of(rng, rank):
    """A dimension, counted from either end."""
    return int(rng.integers(-rank, rank))


def resized(shape, axis, length):
    shape = list(shape)
    shape[axis] = length
    return tuple(shape)


def floats(rng, shape, dtype=None):
    return values_of(rng, shape, dtype or pick(rng, *FLOATS), False)


def wide(array):
    return np.asarray(array).astype(F64)


def close_to(exact, dtype, magnitude=None):
    """Allows a few roundings of FLOAT, on terms of that magnitude."""
    magnitude = abs(exact) if magnitude is None else magnitude
    return Want(np.asarray(exact), dtype, 2e-6 * np.nan_to_num(magnitude, posinf=0) + 1e-37)


def in_place(make):
    """The twin whose first tensor is also its output."""

    def make_twin(rng, size):
        while True:
            first, *rest, want = make(rng, size)
            if first.shape == np.shape(want.exact) and first.dtype in (want.dtype, *want.also):
                return [replace(want, dtype=first.dtype, before=first), *rest]

    return make_twin
