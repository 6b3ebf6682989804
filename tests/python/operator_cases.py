"""Random calls of operators, with the results that NumPy gives.

A case is the list of an operator's arguments. An array stands for an input tensor, `Want` for an
output, and `Number` for a scalar.
"""

from dataclasses import dataclass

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


@dataclass
class Number:
    value: np.ndarray


def stored(values, dtype):
    """Floats are rounded once, to even. To integers they truncate and saturate; integers wrap."""
    values = np.asarray(values)
    if dtype in REALS:
        wide, info = (
            values.astype(F64 if values.dtype == BF16 else values.dtype),
            ml_dtypes.finfo(dtype),
        )
        wide = wide.astype(np.longdouble)
        step = np.ldexp(
            np.longdouble(1), np.maximum(np.frexp(wide)[1] - 1, info.minexp) - info.nmant
        )
        return (
            np.where(np.isnan(wide), np.nan, np.rint(wide / step) * step).astype(F64).astype(dtype)
        )
    if values.dtype in REALS and dtype != BOOL:
        wide = np.trunc(values.astype(F64)).astype(np.longdouble)
        limits = np.iinfo(dtype)
        return np.clip(np.where(np.isnan(wide), 0, wide), limits.min, limits.max).astype(dtype)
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


def output_type(rng, *types):
    allowed = REALS if compute_type(*types) != I64 else REALS + INTEGERS
    return pick(
        rng, *(NUMBERS if set(types) == {BOOL} else allowed), *set(types[:1]) & set(allowed)
    )


def elementwise(signature, expression, types=NUMBERS):
    """`signature` has T for each input tensor and S for each scalar. The output comes last."""

    def make(rng, size):
        shape, common = shape_for(rng, size), pick(rng, *types)
        tensors = [
            values_of(rng, narrowed(rng, shape), pick(rng, common, common, pick(rng, *types)))
            for _ in range(signature.count("T"))
        ]
        scalars = [
            values_of(rng, (), pick(rng, F32, F64, I32, common), False)
            for _ in range(signature.count("S"))
        ]
        kinds = [t.dtype for t in tensors] + [F32 for s in scalars if s.dtype in REALS]
        arguments = [
            tensors.pop(0) if kind == "T" else Number(scalars.pop(0)) for kind in signature
        ]
        operands = [stored(getattr(a, "value", a), compute_type(*kinds)) for a in arguments]
        return [*arguments, Want(np.asarray(expression(*operands)), output_type(rng, *kinds))]

    return make


def cast(rng, size):
    x, dtype = values_of(rng, shape_for(rng, size), pick(rng, *NUMBERS)), pick(rng, *NUMBERS)
    if x.dtype == dtype and dtype in REALS:  # That copies bits, NaNs included.
        x = np.asarray(stored(x, dtype))
    return [x, dtype, Want(x, dtype)]


def rms_norm(rng, size):
    shape = shape_for(rng, size, int(rng.integers(1, 5)))
    axes = tuple(range(rng.integers(len(shape)), len(shape)))
    x = values_of(rng, shape, pick(rng, *FLOATS), False)
    gamma = values_of(rng, shape[axes[0] :], pick(rng, x.dtype, F32), False)
    epsilon = pick(rng, 1e-6, 1e-5, 0.5)
    rstd = 1 / np.sqrt(np.sum(x.astype(F64) ** 2, axes, keepdims=True) / gamma.size + epsilon)
    y = x.astype(F64) * rstd * gamma.astype(F64)
    return [x, gamma, epsilon, Want(y, x.dtype, 1e-6 * abs(y)), Want(rstd, F32, 1e-6 * rstd)]
