"""The KV cache's round trip: quantise, scatter, both at once, and dequantise."""

from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from softacl import _native
from softacl._arrays import (
    NAMES,
    Array,
    Operand,
    destination,
    is_plain,
    is_tensor,
    plain_source,
    result,
    source,
)

Format: TypeAlias = Literal["int8", "e4m3", "e5m2", "hifloat8", "float8_e4m3fn", "float8_e5m2"]
Cache = TypeVar("Cache")

_FORMATS = {
    "int8": _native.INT8,
    "e4m3": _native.FLOAT8_E4M3FN,
    "e5m2": _native.FLOAT8_E5M2,
    "hifloat8": _native.HIFLOAT8,
    "float8_e4m3fn": _native.FLOAT8_E4M3FN,
    "float8_e5m2": _native.FLOAT8_E5M2,
}


def _in_format(operand: Operand, format: str | None, name: str) -> Operand:
    if format is None:
        return operand
    if format not in _FORMATS:
        raise ValueError(f"format is {format!r}; it must be one of {', '.join(_FORMATS)}")
    if operand[1] not in (_native.UINT8, _FORMATS[format]):
        raise TypeError(
            f"{name} has the type {NAMES[operand[1]]}; with format={format!r} it must be uint8"
        )
    return operand[0], _FORMATS[format]


def _indices(indices: Array) -> Operand:
    if type(indices) is not np.ndarray and is_plain(indices):
        return plain_source(indices, "indices", _native.INT64)
    return source(indices, "indices")


def _parameter(value: Array, name: str, code: int, like: Array, channels: int = 1) -> Operand:
    """Scales or zero points. Python's numbers, and NumPy's default types, become `code`."""
    if type(value) is not np.ndarray and is_plain(value):
        array, code = plain_source(value, name, code, like)
    else:
        array, given = source(value, name)
        if given in (_native.DOUBLE, _native.INT64):
            array, given = plain_source(array, name, code, like)
        code = given
    return (array if array.size != 1 else np.full(channels, array.reshape(()))), code


def _as_float32(value: Array, name: str) -> Array:
    """Exact for every type of scale, and what the operators do to an int32 zero point."""
    array = source(value.float() if is_tensor(value) else value, name)[0]
    if array.ndim > 1 and array.size != array.shape[-1]:
        raise ValueError(
            f"{name} has the shape {array.shape}; it must run along the last dimension"
        )
    return array.astype(np.float32, copy=False).reshape(-1)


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
        updates: float16 or bfloat16, shaped like `cache`; its batch and `axis` may be shorter.
        scale: One number, or one for each channel: float32, or bfloat16 with bfloat16 updates.
        zero_point: Likewise: int32, or bfloat16 with bfloat16 updates.
        axis: The dimension of the tokens.
        format: What a uint8 cache holds: "int8", "e4m3", "e5m2" or "hifloat8".
        round_mode: "round" (the default) or "hybrid" for HiFloat8. Other formats have "rint".
    """
    target = _in_format(destination(cache, "cache"), format, "cache")
    values = source(updates, "updates")
    channels = values[0].shape[-1] if values[0].ndim else 1
    bf16 = values[1] == _native.BF16
    scale = _parameter(scale, "scale", values[1] if bf16 else _native.FLOAT, updates, channels)
    if zero_point is not None:
        code = values[1] if bf16 else _native.INT32
        zero_point = _parameter(zero_point, "zero_point", code, updates, channels)
    if round_mode is None:
        round_mode = "round" if target[1] == _native.HIFLOAT8 else "rint"
    _native.quant_scatter(target, _indices(indices), values, scale, zero_point, axis, round_mode)
    return cache


def scatter_(cache: Cache, indices: Array, updates: Array, *, axis: int = -2) -> Cache:
    """Copies `updates` into `cache` bit for bit, and returns `cache`: aclnnInplaceScatterUpdate.

    The arguments are those of `quant_scatter_`, but both arrays have the same type.
    """
    target = destination(cache, "cache")
    _native.scatter(target, _indices(indices), source(updates, "updates"), axis)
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
        scale: One number, or one for each position along `axis`.
        zero_point: Likewise.
        dtype: int8 (the default), uint8, int32 or an 8-bit float type.
        axis: The dimension that `scale` and `zero_point` run along.
        format: Instead of `dtype`: the result is uint8, and holds the codes of this format.
        out: Where to put the result. It may be strided.
    """
    values = source(x, "x")
    default = _native.INT8 if format is None else _native.UINT8
    out, target = result(out, dtype, default, values[0].shape, x)
    scale = _parameter(scale, "scale", _native.FLOAT, x)
    if zero_point is not None:
        code = _native.BF16 if scale[1] == _native.BF16 else _native.INT32
        zero_point = _parameter(zero_point, "zero_point", code, x, scale[0].size)
        if scale[0].size == 1 < zero_point[0].size:
            scale = np.broadcast_to(scale[0], zero_point[0].shape), scale[1]
    _native.quantize(_in_format(target, format, "out"), values, scale, zero_point, axis)
    return out


def dequantize(
    x: Array,
    scale: Array,
    zero_point: Array = None,
    *,
    dtype: Any = None,
    format: Format | None = None,
    out: Array = None,
) -> Array:
    """Returns `(x - zero_point) * scale`, which undoes quantising: aclnnAscendAntiQuant.

    Args:
        x: int8, an 8-bit float type, or uint8 with `format`.
        scale: One number, or one for each position in the last dimension.
        zero_point: Likewise. Pass what was quantised with; it is negated here.
        dtype: float16 (the default) or bfloat16.
        format: What a uint8 `x` holds: "int8", "e4m3", "e5m2" or "hifloat8".
        out: Where to put the result. It may be strided.
    """
    codes = _in_format(source(x, "x"), format, "x")
    if codes[1] == _native.INT32:  # The operator would read it as eight INT4 values.
        raise TypeError("x has the type int32; it must be int8 or an 8-bit float type")
    out, target = result(out, dtype, _native.FLOAT16, codes[0].shape, x)
    scales, offsets = _as_float32(scale, "scale"), None
    if zero_point is not None:
        negated = -_as_float32(zero_point, "zero_point")
        if scales.size != negated.size and 1 in (scales.size, negated.size):
            scales, negated = np.broadcast_arrays(scales, negated)
        offsets = negated, _native.FLOAT
    _native.dequantize(target, codes, (scales, _native.FLOAT), offsets)
    return out
