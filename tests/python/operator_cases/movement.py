"""Operators that move or fill elements, and compute nothing."""

import math

import numpy as np
from aclnn import F64, pick
from quant_reference import BF16, F16, F32, I8, I32, I64, U8

from operator_cases.common import (
    NUMBERS,
    Number,
    Want,
    axis_of,
    floats,
    in_place,
    narrowed,
    resized,
    shape_for,
    stored,
    values_of,
    wide,
)


def source(rng, size, least_rank=1):
    shape = shape_for(rng, size, int(rng.integers(least_rank, 5)))
    return values_of(rng, shape, pick(rng, *NUMBERS), False)


def same(values):
    return Want(np.asarray(values), values.dtype)


def changed(before, after):
    return Want(after, before.dtype, before=before)


def number(rng):
    return Number(values_of(rng, (), pick(rng, F32, I32), False))


def copy(rng, size):
    x = source(rng, size)
    given = values_of(rng, narrowed(rng, x.shape), pick(rng, x.dtype, *NUMBERS), False)
    return [changed(x, np.broadcast_to(given, x.shape)), given]


def zero(rng, size):
    x = source(rng, size)
    return [changed(x, np.zeros_like(x))]


def fill(rng, size):
    x, value = source(rng, size), number(rng)
    return [changed(x, np.broadcast_to(value.value, x.shape)), value]


def arange(rng, size):
    (count,), dtype = shape_for(rng, size, 1), pick(rng, F32, F16, F64, I32, I64)
    start, step = (-7, pick(rng, 1, 3, -2)) if dtype in (I32, I64) else (0.5, pick(rng, 0.25, -1.5))
    bounds = [Number(np.asarray(n)) for n in (start, start + count * step, step)]
    return [*bounds, Want(start + step * np.arange(count), dtype)]


def permute(rng, size):
    x = source(rng, size)
    dims = tuple(int(axis) - pick(rng, 0, x.ndim) for axis in rng.permutation(x.ndim))
    return [x, dims, same(x.transpose(dims))]


def cat(rng, size):
    x = source(rng, size)
    dim = axis_of(rng, x.ndim)
    shapes = [resized(x.shape, dim, rng.integers(4)) for _ in range(rng.integers(3))]
    parts = [x, *(values_of(rng, shape, x.dtype, False) for shape in shapes)]
    if x.dtype in (F16, BF16) and rng.integers(2):
        parts.append(floats(rng, x.shape, F32))
        return [parts, dim, Want(np.concatenate([wide(part) for part in parts], dim), F32)]
    return [parts, dim, same(np.concatenate(parts, dim))]


def slice_of(rng, size):
    x = source(rng, size)
    dim, step = axis_of(rng, x.ndim), int(rng.integers(1, 4))
    start, end = (int(n) for n in rng.integers(-x.shape[dim] - 2, x.shape[dim] + 3, 2))
    return [x, dim, start, end, step, same(x.take(np.arange(x.shape[dim])[start:end:step], dim))]


def repeat(rng, size):
    x = source(rng, size)
    repeats = tuple(pick(rng, 1, 1, 2, 3) for _ in range(x.ndim + rng.integers(2)))
    return [x, repeats, same(np.tile(x, repeats))]


def repeat_interleave(rng, size):
    x, repeats = source(rng, size), int(rng.integers(1, 4))
    dim = axis_of(rng, x.ndim)
    return [x, repeats, dim, repeats * x.shape[dim], same(x.repeat(repeats, dim))]


def roll(rng, size):
    x = source(rng, size)
    dims = tuple(axis_of(rng, x.ndim) for _ in range(rng.integers(3)))
    shifts = tuple(int(n) for n in rng.integers(-40, 40, max(len(dims), 1)))
    return [x, shifts, dims, same(np.roll(x, shifts if dims else shifts[0], dims or None))]


def constant_pad(rng, size):
    x, value = source(rng, size), number(rng)
    y, pad = x, ()
    for axis in range(x.ndim - 1, rng.integers(x.ndim) - 1, -1):
        before, after = (int(n) for n in rng.integers(-(x.shape[axis] // 2), 4, 2))
        kept = y.take(np.arange(max(-before, 0), x.shape[axis] - max(-after, 0)), axis)
        sides = [
            np.full(resized(y.shape, axis, max(n, 0)), stored(value.value, x.dtype))
            for n in (before, after)
        ]
        y, pad = np.concatenate([sides[0], kept, sides[1]], axis), (*pad, before, after)
    return [x, pad, value, same(y)]


def reflection_pad(rng, size):
    shape = shape_for(rng, size, pick(rng, 2, 3))
    x = floats(rng, resized(shape, -1, max(shape[-1], 1)))
    pad = tuple(int(n) for n in rng.integers(x.shape[-1], size=2))
    return [x, pad, same(x.take(np.pad(np.arange(x.shape[-1]), pad, "reflect"), -1))]


def triangle(function):
    def make(rng, size):
        x, diagonal = source(rng, size, 2), int(rng.integers(-6, 7))
        return [x, diagonal, same(function(x, diagonal))]

    return make


def indexed(rng, size, index_shape):
    x = source(rng, size)
    dim = axis_of(rng, x.ndim)
    index = rng.integers(max(x.shape[dim], 1), size=index_shape if x.shape[dim] else (0,))
    return x, dim, np.asarray(index, pick(rng, I32, I64))


def gather(rng, size):
    x, dim, index = indexed(rng, size, pick(rng, (), (5,), (2, 3)))
    index = np.asarray(index - pick(rng, 0, x.shape[dim]))
    return [x, dim, index, same(x.take(index, dim))]


def index_select(rng, size):
    x, dim, index = indexed(rng, size, pick(rng, (), (1,), (7,)))
    return [x, dim, index, same(x.take(index.ravel(), dim))]


def embedding(rng, size):
    x = source(rng, size, 2)
    weight = x.reshape(x.shape[0], math.prod(x.shape[1:]))
    shape = pick(rng, (), (5,), (2, 3)) if len(weight) else (0,)
    index = np.asarray(rng.integers(max(len(weight), 1), size=shape), pick(rng, I32, I64))
    return [weight, index, same(weight.take(index, 0))]


def index_copy(rng, size):
    x, dim, index = indexed(rng, size, pick(rng, (0,), (1,), (6,)))
    rows, y = values_of(rng, resized(x.shape, dim, len(index)), x.dtype, False), x.copy()
    for position, row in zip(index, np.moveaxis(rows, dim, 0), strict=True):
        np.moveaxis(y, dim, 0)[position] = row
    return [changed(x, y), dim, index, rows]


def index_fill(rng, size):
    (x, dim, index), value = indexed(rng, size, (4,)), number(rng)
    y = x.copy()
    np.moveaxis(y, dim, 0)[index] = stored(value.value, x.dtype)
    return [changed(x, y), dim, tuple(index.tolist()), value]


def dynamic_quant(rng, size):
    shape = shape_for(rng, size, int(rng.integers(2, 5)))
    x = floats(rng, resized(shape, -1, max(shape[-1], 1)), pick(rng, F16, BF16))
    x[rng.random(x.shape[:-1]) < 0.1] = 0
    smooth = pick(rng, None, floats(rng, x.shape[-1:], x.dtype))
    u = x.astype(F32) * (1 if smooth is None else smooth.astype(F32))
    scale = abs(u).max(-1, keepdims=True) / np.float32(127)
    return [
        x,
        smooth,
        Want(np.where(scale > 0, np.rint(u / scale), 0), I8),
        Want(scale[..., 0], F32),
    ]


def scatter_pages(rng, size):
    tokens = {"empty": 0, "small": int(rng.integers(1, 9)), "large": 3000}[size]
    block, row, dtype = (
        pick(rng, 1, 4, 16),
        (int(rng.integers(1, 4)), pick(rng, 5, 64)),
        pick(rng, F16, I8, F32, U8),
    )
    blocks = tokens // block + 2
    slots = np.where(rng.random(tokens) < 0.2, -1, rng.permutation(blocks * block)[:tokens])

    def pair():
        new, cache = (
            values_of(rng, (*s, *row), dtype, False) for s in ((tokens,), (blocks, block))
        )
        after = cache.copy()
        after.reshape(-1, *row)[slots[slots >= 0]] = new[slots >= 0]
        return new, changed(cache, after)

    unused = [None] * 3 + [pick(rng, None, "Norm")] + [None] * 3
    return [*pair(), slots.astype(pick(rng, I32, I64)), *pair(), *unused]


OPERATORS = {
    "InplaceCopy": copy,
    "InplaceZero": zero,
    "InplaceFillScalar": fill,
    "Arange": arange,
    "Permute": permute,
    "Cat": cat,
    "Slice": slice_of,
    "Repeat": repeat,
    "RepeatInterleaveIntWithDim": repeat_interleave,
    "Roll": roll,
    "ConstantPadNd": constant_pad,
    "ReflectionPad1d": reflection_pad,
    "Tril": triangle(np.tril),
    "Triu": triangle(np.triu),
    "InplaceTril": in_place(triangle(np.tril)),
    "InplaceTriu": in_place(triangle(np.triu)),
    "GatherV2": gather,
    "IndexSelect": index_select,
    "Embedding": embedding,
    "InplaceIndexCopy": index_copy,
    "InplaceIndexFillTensor": index_fill,
    "DynamicQuant": dynamic_quant,
    "ScatterPaKvCache": scatter_pages,
}
