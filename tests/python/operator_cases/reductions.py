"""Reductions, scans and normalisation."""

import numpy as np
from aclnn import F64, pick
from quant_reference import F32, I32, I64

from operator_cases.common import (
    FLOATS,
    INTEGERS,
    NUMBERS,
    REALS,
    Number,
    Want,
    axis_of,
    close_to,
    floats,
    shape_for,
    values_of,
    wide,
)


def with_rank(rng, size):
    return shape_for(rng, size, int(rng.integers(1, 5)))


def with_dims(rng, size, types):
    """An input, the dims as they are passed, and the same for NumPy."""
    x = values_of(rng, with_rank(rng, size), pick(rng, *types), False)
    axes = rng.permutation(x.ndim)[: rng.integers(x.ndim + 1)]
    dims = tuple(int(axis) - pick(rng, 0, x.ndim) for axis in axes)
    keep = bool(rng.integers(2))
    return x, dims, keep, {"axis": dims or None, "keepdims": keep}


def reduce_sum(rng, size):
    x, dims, keep, over = with_dims(rng, size, NUMBERS)
    if x.dtype not in REALS:
        dtype = pick(rng, I64, I32)
        return [x, dims, keep, dtype, Want(x.astype(I64).sum(**over), dtype)]
    return [
        x,
        dims,
        keep,
        x.dtype,
        close_to(wide(x).sum(**over), x.dtype, abs(wide(x)).sum(**over)),
    ]


def mean(rng, size):
    x, dims, keep, over = with_dims(rng, size, REALS)
    count = np.ones(x.shape).sum(**over)
    total, magnitude = wide(x).sum(**over), abs(wide(x)).sum(**over)
    return [x, dims, keep, x.dtype, close_to(total / count, x.dtype, magnitude / count)]


def norm(rng, size):
    x, dims, keep, over = with_dims(rng, size, FLOATS)
    p, a = pick(rng, 0, 1, 2, 2, 3, 0.5, *[np.inf, -np.inf] * (x.size > 0)), abs(wide(x))
    special = {0: (a != 0).sum, np.inf: a.max, -np.inf: a.min}
    y = wide(special[p](**over) if p in special else (a**p).sum(**over) ** (1 / p))
    return [x, Number(np.float32(p)), dims, keep, close_to(y, x.dtype)]


def with_ties(rng, size):
    x = values_of(rng, with_rank(rng, size), pick(rng, *REALS, *INTEGERS))
    return x, axis_of(rng, x.ndim), wide(x) if x.dtype in REALS else x


def arg_max(rng, size):
    x, dim, keys = with_ties(rng, size)
    if x.shape[dim] == 0:
        return arg_max(rng, size)
    keep = bool(rng.integers(2))
    return [x, dim, keep, Want(np.asarray(keys.argmax(dim, keepdims=keep)), pick(rng, I32, I64))]


def argsort(rng, size):
    x, dim, keys = with_ties(rng, size)
    descending = bool(rng.integers(2))
    order = np.argsort(np.flip(keys, dim) if descending else keys, dim, stable=True)
    return [
        x,
        dim,
        descending,
        Want(x.shape[dim] - 1 - np.flip(order, dim) if descending else order, I64),
    ]


def cumsum(rng, size):
    x = values_of(rng, with_rank(rng, size), pick(rng, *NUMBERS), False)
    dim = axis_of(rng, x.ndim)
    if x.dtype not in REALS:
        return [x, dim, I64, Want(x.astype(I64).cumsum(dim), I64)]
    return [x, dim, x.dtype, close_to(wide(x).cumsum(dim), x.dtype, abs(wide(x)).cumsum(dim))]


def log_softmax_of(x, dim):
    shifted = wide(x) - wide(x).max(dim, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(dim, keepdims=True))


def softmax(logarithm):
    def make(rng, size):
        x = floats(rng, with_rank(rng, size))
        x[rng.random(x.shape) < pick(rng, 0, 0.3)] = -np.inf
        dim = axis_of(rng, x.ndim)
        y = log_softmax_of(x, dim)
        # The rounding of x minus the maximum goes into the exponent.
        result, magnitude = (y, 1 - y) if logarithm else (np.exp(y), np.exp(y) * (1 - y / 8))
        return [x, dim, close_to(result, x.dtype, magnitude)]

    return make


def cross_entropy(rng, size):
    shape = shape_for(rng, size, 2)
    x = floats(rng, (shape[0] * (size != "empty"), max(shape[1], 1)))
    labels = rng.random(x.shape).astype(x.dtype)
    y = log_softmax_of(x, 1)
    loss = close_to(-(wide(labels) * y).sum(1), x.dtype, (wide(labels) * (1 - y)).sum(1))
    return [x, labels, loss, close_to(np.exp(y) - wide(labels), x.dtype, 1)]


def with_trailing_axes(rng, size):
    x = floats(rng, with_rank(rng, size))
    axes = tuple(range(rng.integers(x.ndim), x.ndim))
    return (
        x,
        axes,
        floats(rng, x.shape[axes[0] :], pick(rng, x.dtype, F32)),
        pick(rng, 1e-6, 1e-5, 0.5),
    )


def rms_norm_of(x, axes, gamma, epsilon, dtype):
    rstd = 1 / np.sqrt(np.sum(wide(x) ** 2, axes, keepdims=True) / gamma.size + epsilon)
    y = wide(x) * rstd * wide(gamma)
    return Want(y, dtype, 1e-6 * abs(y)), Want(rstd, F32, 1e-6 * rstd)


def rms_norm(rng, size):
    x, axes, gamma, epsilon = with_trailing_axes(rng, size)
    return [x, gamma, epsilon, *rms_norm_of(x, axes, gamma, epsilon, x.dtype)]


def add_rms_norm(rng, size):
    x, axes, gamma, epsilon = with_trailing_axes(rng, size)
    other = floats(rng, x.shape, x.dtype)
    total = x.astype(F32) + other.astype(F32)
    return [
        x,
        other,
        gamma,
        epsilon,
        *rms_norm_of(total, axes, gamma, epsilon, x.dtype),
        Want(total, x.dtype),
    ]


def standardised(x, axes, epsilon):
    """The values, the magnitude of their terms, and the two statistics as outputs."""
    count = np.prod([x.shape[axis] for axis in axes], dtype=F64)
    centre, spread = (a.sum(axes, keepdims=True) / count for a in (wide(x), abs(wide(x))))
    rstd = 1 / np.sqrt(((wide(x) - centre) ** 2).sum(axes, keepdims=True) / count + epsilon)
    # An error in the mean adds its square to the variance.
    statistics = (
        close_to(centre, F32, spread),
        close_to(rstd, F32, rstd * (1 + 1e-6 * (spread * rstd) ** 2)),
    )
    return (wide(x) - centre) * rstd, (abs(wide(x)) + spread) * rstd, statistics


def affine(y, magnitude, weight, bias, dtype):
    weight, bias = wide(1 if weight is None else weight), wide(0 if bias is None else bias)
    return close_to(y * weight + bias, dtype, magnitude * abs(weight) + abs(bias))


def layer_norm(rng, size):
    x, axes, weight, epsilon = with_trailing_axes(rng, size)
    normalised = weight.shape
    weight, bias = pick(rng, weight, None), pick(rng, floats(rng, normalised, weight.dtype), None)
    y, magnitude, statistics = standardised(x, axes, epsilon)
    out = affine(y, magnitude, weight, bias, x.dtype)
    return [x, normalised, weight, bias, epsilon, out, *(pick(rng, s, None) for s in statistics)]


def group_norm(rng, size):
    batch, width, area = shape_for(rng, size, 3)
    batch, width, area = batch * (size != "empty"), max(width, 1), max(area, 1)
    groups = int(rng.integers(1, 4))
    x = floats(rng, (batch, groups * width, area))
    gamma, beta = (pick(rng, floats(rng, x.shape[1:2], x.dtype), None) for _ in range(2))
    y, magnitude, statistics = standardised(x.reshape(batch, groups, width * area), (2,), 1e-5)
    columns = [None if a is None else a[:, None] for a in (gamma, beta)]
    out = affine(y.reshape(x.shape), magnitude.reshape(x.shape), *columns, x.dtype)
    return [x, gamma, beta, batch, groups * width, area, groups, 1e-5, out, *statistics]


OPERATORS = {
    "ReduceSum": reduce_sum,
    "Mean": mean,
    "Norm": norm,
    "ArgMax": arg_max,
    "Argsort": argsort,
    "Cumsum": cumsum,
    "Softmax": softmax(logarithm=False),
    "LogSoftmax": softmax(logarithm=True),
    "SoftmaxCrossEntropyWithLogits": cross_entropy,
    "RmsNorm": rms_norm,
    "AddRmsNorm": add_rms_norm,
    "LayerNorm": layer_norm,
    "GroupNorm": group_norm,
}
