"""The KV cache's round trip: quantise, scatter, both at once, and dequantise."""

from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from softacl import _native
from softacl._arrays import (
    NAMES,
    Array,
    Operand,
    as_floats,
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


def _check_along_last(array: Array, name: str) -> None:
    if array.ndim > 1 and array.size != array.shape[-1]:
        raise ValueError(
            f"{name} has the shape {array.shape}; it must run along the last dimension"
        )


def _to_float32(value: Any, name: str) -> Array:
    converted = as_floats(value, name, np.float32)
    if converted is not value and np.count_nonzero(converted) != np.count_nonzero(value):
        raise ValueError(f"{name} is {value!r:.200}; in float32 that would be 0")
    return converted


def _parameter(value: Array, name: str, code: int, channels: int = 1) -> Operand:
    """Scales or zero points. Python's numbers, and NumPy's default types, become `code`."""
    given = _native.DOUBLE
    if type(value) is np.ndarray or not is_plain(value):
        value, given = source(value, name)
    if given in (_native.DOUBLE, _native.INT64):
        floats = code == _native.FLOAT
        value, given = (
            _to_float32(value, name) if floats else plain_source(value, name, code)[0],
            code,
        )
    _check_along_last(value, name)
    return (value if value.size != 1 else np.full(channels, value.reshape(()))), given


def _widened(operand: Operand) -> Array:
    """Exact for every type of scale, and what the operators do to an int32 zero point."""
    array, code = operand
    if code == _native.BF16:  # The view may be a stand-in of int16.
        return (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float32, copy=False)


def _as_float32(value: Array, name: str) -> Array:
    if is_tensor(value):
        value = value.float()
    return _widened(_parameter(value, name, _native.FLOAT)).reshape(-1)


def _quantize_parameters(scale: Array, zero_point: Array) -> tuple[Operand, Operand | None]:
    scales = _parameter(scale, "scale", _native.FLOAT)
    if zero_point is None:
        return scales, None
    size = scales[0].size
    if scales[1] == _native.BF16:
        points = _parameter(zero_point, "zero_point", _native.FLOAT, size)
        bits = _widened(points).view(np.uint32)
        if not (bits & 0xFFFF).any():
            points = (bits >> 16).astype(np.uint16), _native.BF16
        else:  # The operator would want a bfloat16 zero point, which cannot hold this one.
            scales = _widened(scales), _native.FLOAT
    if scales[1] != _native.BF16:
        points = _parameter(zero_point, "zero_point", _native.INT32, size)
    if size == 1 < points[0].size:
        scales = np.broadcast_to(scales[0], points[0].shape), scales[1]
    return scales, points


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
        scale: One number, or one for each channel: float32, or also bfloat16 with bfloat16
            updates.
        zero_point: Likewise: int32, or float32 or bfloat16 with bfloat16 updates.
        axis: The dimension of the tokens.
        format: What a uint8 cache holds: "int8", "e4m3", "e5m2" or "hifloat8".
        round_mode: "round" (the default) or "hybrid" for HiFloat8. Other formats have "rint".
    """
    target = _in_format(destination(cache, "cache"), format, "cache")
    values = source(updates, "updates")
    channels = values[0].shape[-1] if values[0].ndim else 1
    scale = _parameter(scale, "scale", _native.FLOAT, channels)
    if zero_point is not None:
        code = _native.FLOAT if values[1] == _native.BF16 else _native.INT32
        zero_point = _parameter(zero_point, "zero_point", code, channels)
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
    if not -max(values[0].ndim, 1) <= axis < max(values[0].ndim, 1):
        raise ValueError(f"axis is {axis}; x has the shape {values[0].shape}")
    scale, zero_point = _quantize_parameters(scale, zero_point)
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
