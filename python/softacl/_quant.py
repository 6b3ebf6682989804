"""The KV cache's round trip: quantise, scatter, both at once, and dequantise."""

from __future__ import annotations

from typing import Any, Literal, TypeVar

import numpy as np

from softacl import _native
from softacl._arrays import (
    NAMES,
    Array,
    Operand,
    check_floats,
    destination,
    is_plain,
    plain_source,
    result,
    source,
    widened,
)
from softacl._error import Error, renamed
from softacl._scales import aligned, as_float32, check_broadcast, decoded, only_along

Format = Literal["int8", "e4m3", "e5m2", "hifloat8", "float8_e4m3fn", "float8_e5m2"]
Cache = TypeVar("Cache")

_ONE = np.ones(1, np.float32)
FORMATS = {
    "int8": _native.INT8,
    "e4m3": _native.FLOAT8_E4M3FN,
    "e5m2": _native.FLOAT8_E5M2,
    "hifloat8": _native.HIFLOAT8,
    "float8_e4m3fn": _native.FLOAT8_E4M3FN,
    "float8_e5m2": _native.FLOAT8_E5M2,
}


def in_format(operand: Operand, format: str | None, name: str) -> Operand:
    if format is None:
        return operand
    if format not in FORMATS:
        raise ValueError(f"format is {format!r}; it must be one of {', '.join(FORMATS)}")
    if operand[1] not in (_native.UINT8, FORMATS[format]):
        raise TypeError(
            f"{name} has the type {NAMES[operand[1]]}; with format={format!r} it must be uint8"
        )
    return operand[0], FORMATS[format]


def _indices(indices: Array) -> Operand:
    if type(indices) is not np.ndarray and is_plain(indices):
        return plain_source(indices, "indices", _native.INT64)
    return source(indices, "indices")


def _parameters(
    scale: Array, zero_point: Array, shape: tuple[int, ...], axis: int
) -> tuple[Array, Array]:
    """Both as float32, with the rank of `shape`. The second may be None."""
    if not -max(len(shape), 1) <= axis < max(len(shape), 1):
        raise ValueError(f"axis is {axis}; x has the shape {shape}")
    scale = aligned(as_float32(scale, "scale"), len(shape), axis)
    if zero_point is not None:
        zero_point = aligned(as_float32(zero_point, "zero_point"), len(shape), axis)
    return scale, zero_point


def _vector(values: Array, length: int, code: int = _native.FLOAT) -> Any:
    if values is None:
        return None
    return (values.reshape(-1) if values.size != 1 else np.full(length, values.reshape(()))), code


def _divided(values: Operand, name: str, scale: Array, zero_point: Array) -> Operand:
    """The operators' own steps in float32, for parameters that they cannot take."""
    check_floats(values, name)
    check_broadcast(values[0].shape, scale=scale, zero_point=zero_point)
    with np.errstate(all="ignore"):
        quotient = widened(values) / scale
        return np.asarray(quotient if zero_point is None else quotient + zero_point), _native.FLOAT


def _is_vector(value: Array, dtype: Any, length: int) -> bool:
    return type(value) is np.ndarray and value.dtype == dtype and value.shape == (length,)


def quant_scatter_(
    cache: Cache,
    indices: Array,
    updates: Array,
    scale: Array,
    zero_point: Array = None,
    *,
    axis: int = -2,
    format: Format | None = None,
    round_mode: Literal["rint", "round", "hybrid"] | None = None,
) -> Cache:
    """Writes `updates / scale + zero_point`, rounded, into `cache`: aclnnInplaceQuantScatterV2.

    Args:
        cache: int8, an 8-bit float type, or uint8 with `format`; such as (batch, heads, tokens,
            channels). It is changed in place, and returned.
        indices: For each row of `updates`, where along `axis` it starts. With the shape (N, 2),
            a batch and a start. If one is out of range, nothing is written.
        updates: float16, bfloat16 or float32, shaped like `cache`; its batch and `axis` may be
            shorter.
        scale: One number, one for each channel, or an array that broadcasts to `updates`.
        zero_point: Likewise.
        axis: The dimension of the tokens.
        format: What a uint8 cache holds: "int8", "e4m3", "e5m2" or "hifloat8".
        round_mode: "round" (the default) or "hybrid" for HiFloat8. Other formats have "rint".
    """
    target = in_format(destination(cache, "cache"), format, "cache")
    values = source(updates, "updates")
    channels = values[0].shape[-1] if values[0].ndim else 1
    # A decode step is so short that it must skip the conversions where it can.
    if _is_vector(scale, np.float32, channels) and (
        zero_point is None or _is_vector(zero_point, np.int32, channels)
    ):
        scales, points = _vector(scale, channels), _vector(zero_point, channels, _native.INT32)
    else:
        scale, zero_point = _parameters(scale, zero_point, values[0].shape, -1)
        if not only_along(-1, scale, zero_point):
            values, scale, zero_point = _divided(values, "updates", scale, zero_point), _ONE, None
        scales, points = _vector(scale, channels), _vector(zero_point, channels)
    if round_mode is None:
        round_mode = "round" if target[1] == _native.HIFLOAT8 else "rint"
    try:
        _native.quant_scatter(target, _indices(indices), values, scales, points, axis, round_mode)
    except Error as error:
        raise renamed(error) from None
    return cache


def scatter_(cache: Cache, indices: Array, updates: Array, *, axis: int = -2) -> Cache:
    """Copies `updates` into `cache` bit for bit, and returns `cache`: aclnnInplaceScatterUpdate.

    The arguments are those of `quant_scatter_`, but both arrays have the same type.
    """
    target = destination(cache, "cache")
    try:
        _native.scatter(target, _indices(indices), source(updates, "updates"), axis)
    except Error as error:
        raise renamed(error, data="cache") from None
    return cache


def quantize(
    x: Array,
    scale: Array,
    zero_point: Array = None,
    *,
    dtype: Any = None,
    axis: int = -1,
    format: Format | None = None,
    out: Array = None,
) -> Array:
    """Returns `x / scale + zero_point`, rounded and saturated: aclnnQuantize.

    Args:
        x: float32, float16 or bfloat16.
        scale: One number, one for each position along `axis`, or an array that broadcasts to `x`.
        zero_point: Likewise.
        dtype: int8 (the default), uint8, int32 or an 8-bit float type.
        axis: The dimension that a one-dimensional `scale` or `zero_point` runs along.
        format: Instead of `dtype`: the result is uint8, and holds the codes of this format.
        out: Where to put the result. It may be strided.
    """
    values = source(x, "x")
    default = _native.INT8 if format is None else _native.UINT8
    scale, zero_point = _parameters(scale, zero_point, values[0].shape, axis)
    out, target = result(out, dtype, default, values[0].shape, x)
    with np.errstate(invalid="ignore"):
        whole = None if zero_point is None else zero_point.astype(np.int32)
    if not only_along(axis, scale, zero_point) or not np.array_equal(whole, zero_point):  # type: ignore[arg-type]
        values, scale, whole = _divided(values, "x", scale, zero_point), _ONE, None
    length = max(scale.size, 0 if whole is None else whole.size)
    try:
        _native.quantize(
            in_format(target, format, "out"),
            values,
            _vector(scale, length),
            _vector(whole, length, _native.INT32),
            axis,
        )
    except Error as error:
        raise renamed(error) from None
    return out


def dequantize(
    x: Array,
    scale: Array,
    zero_point: Array = None,
    *,
    dtype: Any = None,
    axis: int = -1,
    format: Format | None = None,
    out: Array = None,
) -> Array:
    """Returns `(x - zero_point) * scale`, which undoes `quantize`: aclnnAscendAntiQuant.

    Args:
        x: int8, uint8, int32 or an 8-bit float type.
        scale, zero_point, axis: What `quantize` was given.
        dtype: float16 (the default), bfloat16 or float32.
        format: What a uint8 `x` holds, if not numbers: "int8", "e4m3", "e5m2" or "hifloat8".
        out: Where to put the result. It may be strided.
    """
    codes = in_format(source(x, "x"), format, "x")
    if codes[1] not in (*FORMATS.values(), _native.UINT8, _native.INT32):
        raise TypeError(
            f"x has the type {NAMES[codes[1]]}; it must be int8, uint8, int32 or an 8-bit float"
        )
    scale, zero_point = _parameters(scale, zero_point, codes[0].shape, axis)
    out, target = result(out, dtype, _native.FLOAT16, codes[0].shape, x)
    check_floats(target, "out")
    offset = None if zero_point is None else -zero_point
    try:
        if (
            codes[1] in FORMATS.values()
            and target[1] != _native.FLOAT
            and only_along(-1, scale, offset)
        ):
            length = max(scale.size, 0 if offset is None else offset.size)
            _native.dequantize(target, codes, _vector(scale, length), _vector(offset, length))
        else:
            check_broadcast(codes[0].shape, scale=scale, zero_point=zero_point)
            with np.errstate(all="ignore"):
                values = (decoded(codes) if offset is None else decoded(codes) + offset) * scale
            _native.cast(target, (np.asarray(values), _native.FLOAT))
    except Error as error:
        raise renamed(error, y="out", self="x") from None
    return out
