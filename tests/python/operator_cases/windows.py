"""Convolution, pooling and resampling."""

import numpy as np
from aclnn import pick
from numpy.lib.stride_tricks import sliding_window_view
from quant_reference import F32

from operator_cases.common import Want, close_to, floats, wide


def some(rng, low, high, count=2):
    return tuple(int(n) for n in rng.integers(low, high + 1, count))


def image(rng, size, channels, rank=2):
    batch = {"empty": 0, "small": int(rng.integers(1, 3)), "large": 6000 // 6**rank}[size]
    return floats(rng, (batch, channels, *some(rng, 5, 9, rank)))


def windows_of(x, kernel, stride, pads, dilation, fill=0):
    """[N, C, positions..., taps...]. `pads` has a pair for each spatial dimension."""
    padded = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=fill)
    reach = [(k - 1) * d + 1 for k, d in zip(kernel, dilation, strict=True)]
    view = sliding_window_view(padded, reach, range(2, x.ndim))
    return view[(..., *(slice(None, None, step) for step in (*stride, *dilation)))]


def correlate(x, weight, stride, padding, dilation, groups):
    taps = windows_of(x, weight.shape[2:], stride, [(p, p) for p in padding], dilation)
    summed = range(1, x.ndim), [1, *range(x.ndim, taps.ndim)]
    pairs = zip(np.split(weight, groups), np.split(taps, groups, 1), strict=True)
    return np.concatenate([np.tensordot(w, t, summed) for w, t in pairs]).swapaxes(0, 1)


def spread(x, weight, stride, padding, dilation, groups, extra):
    """A transposed convolution: each input adds the kernel, times itself, to the output."""
    sizes, kernel = np.array(x.shape[2:]), weight.shape[2:]
    full = (sizes - 1) * stride + (np.array(kernel) - 1) * dilation + 1 + extra
    y = np.zeros((len(x), weight.shape[1] * groups, *full))
    for tap in np.ndindex(kernel):
        pairs = zip(np.split(x, groups, 1), np.split(weight[(..., *tap)], groups), strict=True)
        added = np.concatenate([np.einsum("ni...,io->no...", a, w) for a, w in pairs], 1)
        starts = np.multiply(tap, dilation)
        y[(..., *map(slice, starts, starts + (sizes - 1) * stride + 1, stride))] += added
    return y[(..., *map(slice, padding, full - padding))]


def convolution(rng, size):
    rank, groups, (inputs, outputs) = *some(rng, 1, 3), some(rng, 1, 4)
    x, transposed = image(rng, size, inputs * groups, rank), bool(rng.integers(2))
    kernel, stride, dilation = (some(rng, 1, most, rank) for most in (3, 3, 2))
    padding = some(rng, 0, 2, rank)
    extra = tuple(int(rng.integers(s)) * transposed for s in stride)
    channels = (inputs * groups, outputs) if transposed else (outputs * groups, inputs)
    weight = floats(rng, (*channels, *kernel), x.dtype)
    bias = pick(rng, None, floats(rng, (outputs * groups,), x.dtype))
    b = wide(0 if bias is None else bias).reshape(-1, *[1] * rank)
    function, settings = (
        (spread if transposed else correlate),
        [stride, padding, dilation, groups] + [extra] * transposed,
    )
    y = function(wide(x), wide(weight), *settings) + b
    magnitude = function(abs(wide(x)), abs(wide(weight)), *settings) + abs(b)
    return [
        x,
        weight,
        bias,
        stride,
        padding,
        dilation,
        transposed,
        extra,
        groups,
        close_to(y, x.dtype, magnitude),
        0,
    ]


def im2col(rng, size):
    x, kernel, dilation, padding, stride = (
        image(rng, size, 3),
        some(rng, 1, 3),
        some(rng, 1, 2),
        some(rng, 0, 2),
        some(rng, 1, 3),
    )
    taps = windows_of(wide(x), kernel, stride, [(p, p) for p in padding], dilation)
    shape = len(x), 3 * np.prod(kernel), np.prod(taps.shape[2:4])
    return [
        x,
        kernel,
        dilation,
        padding,
        stride,
        Want(taps.transpose(0, 1, 4, 5, 2, 3).reshape(shape), x.dtype),
    ]


def pooled(x, kernel, stride, pads, ceil, pad_value, overhang_value):
    """Windows in ceil mode may hang over the padding, but start before the input's end."""
    padded = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=pad_value)
    overhang = [(0, (s - 1) * ceil) for s in stride]
    taps = windows_of(padded, kernel, stride, overhang, (1, 1), overhang_value)
    rows, columns = (
        -(-(n + pad[0]) // s) for n, pad, s in zip(x.shape[2:], pads, stride, strict=True)
    )
    return taps[:, :, :rows, :columns]


def pool_settings(rng):
    kernel = some(rng, 1, 4)
    return kernel, some(rng, 1, 3), tuple(int(rng.integers(k // 2 + 1)) for k in kernel * 2)


def average_pool(rng, size):
    x, (kernel, stride, pads) = image(rng, size, 3), pool_settings(rng)
    ceil, with_padding, divisor = bool(rng.integers(2)), bool(rng.integers(2)), pick(rng, 0, 0, 3)

    def total(values, pad_value=0):
        return pooled(values, kernel, stride, [(p, p) for p in pads[:2]], ceil, pad_value, 0).sum(
            (-1, -2)
        )

    count = divisor or total(np.ones(x.shape), with_padding)
    y = close_to(total(wide(x)) / count, x.dtype, total(abs(wide(x))) / count)
    return [x, kernel, stride, pads[:2], ceil, with_padding, divisor, 0, y]


def max_pool(rng, size):
    x, (kernel, stride, pads), ceil = image(rng, size, 3), pool_settings(rng), int(rng.integers(2))
    x[rng.random(x.shape) < 0.02] = np.nan
    y = pooled(wide(x), kernel, stride, [pads[::2], pads[1::2]], ceil, -np.inf, -np.inf).max(
        (-1, -2)
    )
    return [x, kernel, stride, 0, pads, (1, 1), ceil, Want(y, x.dtype)]


def upsample(rng, size):
    x, sizes = image(rng, size, 2), some(rng, 1, 20)
    y = x
    for axis, new in enumerate(sizes, 2):
        positions = np.arange(new, dtype=F32) * (np.float32(x.shape[axis]) / np.float32(new))
        y = y.take(np.minimum(positions.astype(int), x.shape[axis] - 1), axis)
    return [x, sizes, Want(y, x.dtype)]


OPERATORS = {
    "Convolution": convolution,
    "Im2col": im2col,
    "AvgPool2d": average_pool,
    "MaxPool": max_pool,
    "UpsampleNearest2d": upsample,
}
