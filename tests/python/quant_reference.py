"""The quantising operators in plain NumPy. The 8-bit floats come from ml_dtypes and en_dtypes."""

import en_dtypes
import ml_dtypes
import numpy as np

F32, F16, BF16 = np.dtype(np.float32), np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)
I64, I32, I8, U8 = (np.dtype(t) for t in (np.int64, np.int32, np.int8, np.uint8))
E4M3, E5M2 = np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)
HIF8, I4 = np.dtype(en_dtypes.hifloat8), np.dtype(ml_dtypes.int4)

# Each kind of cache: its type and its round mode.
CACHES = [(I8, "rint"), (E4M3, "rint"), (E5M2, "rint"), (HIF8, "round"), (HIF8, "hybrid")]
LARGEST_AND_NAN = {E4M3: (448, 0x7F), E5M2: (57344, 0x7E), HIF8: (32768, 0x80)}
ROUNDINGS = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc}

quietly = np.errstate(all="ignore")


def bits(array):
    return array.view(f"u{array.itemsize}")


def hybrid(values):
    """HiFloat8's hybrid rounding, to FP32 values that the format holds. No library has it."""
    pattern = bits(values).astype(np.int64)
    exponent = (pattern >> 23 & 255) - 127
    width = np.select([abs(exponent) <= n for n in (3, 7, 15, 22)], [3, 2, 1, 0], -1)
    dropped = 23 - width
    kept, rest = np.divmod(pattern & 0x7FFFFF | 0x800000, 1 << dropped)
    stochastic = rest >> (dropped - 14) >= pattern & 0x3FFF
    up = np.where(abs(exponent) <= 3, rest >> (dropped - 1), stochastic)
    magnitude = np.where(exponent < -23, 0, np.ldexp((kept + up).astype(float), exponent - width))
    return np.copysign(np.where(exponent >= 15, 32768, magnitude), values).astype(F32)


@quietly
def encode(values, dtype, mode="rint"):
    """Narrows FP32. The libraries do not saturate, and keep the sign and payload of a NaN."""
    nan = np.isnan(values)
    if dtype in (F16, BF16):
        quiet_nan = (bits(values) >> 16 & 0x8000) | (0x7E00 if dtype == F16 else 0x7FC0)
        return np.where(nan, quiet_nan, bits(values.astype(dtype))).astype(np.uint16).view(dtype)
    values = np.where(nan, F32.type(0), values)
    if dtype not in LARGEST_AND_NAN:
        limits = ml_dtypes.iinfo(dtype)
        rounded = ROUNDINGS.get(mode, np.rint)(values.astype(float))
        return np.clip(rounded, limits.min, limits.max).astype(I64).astype(dtype)
    largest, nan_code = LARGEST_AND_NAN[dtype]
    values = np.clip(hybrid(values) if mode == "hybrid" else values, -largest, largest)
    return np.where(nan, np.uint8(nan_code), bits(values.astype(dtype))).view(dtype)


def along(parameter, axis, rank):
    """Scales or offsets in FP32, shaped to apply along `axis`."""
    shape = [1] * rank
    if parameter.size != 1:
        shape[axis] = parameter.size
    return parameter.astype(F32).reshape(shape)


@quietly
def quantize(x, scales, zero_points, dtype, axis=-1, mode="rint"):
    values = x.astype(F32) / along(scales, axis, x.ndim)
    if zero_points is not None:
        values = values + along(zero_points, axis, x.ndim)
    return encode(values, dtype, mode)


@quietly
def quant_v3(x, scale, offset, sqrt_mode, mode, dtype, axis):
    values = x.astype(F32)
    for _ in range(1 + sqrt_mode):
        values = values * along(scale, axis, x.ndim)
    if offset is not None:
        values = values + along(offset, axis, x.ndim)
    return encode(values, dtype, mode)


@quietly
def anti_quant(x, scale, offset, sqrt_mode, dtype):
    values = x.astype(F32)
    if offset is not None:
        values = values + along(offset, -1, x.ndim)
    for _ in range(1 + sqrt_mode):
        values = values * along(scale, -1, x.ndim)
    return encode(np.asarray(values), dtype)


def scatter(data, indices, updates, axis):
    result = bits(data).copy()
    for row, index in enumerate(indices):
        batch, start = index if indices.ndim == 2 else (row, index)
        target = np.moveaxis(result, axis, 1)[batch]
        target[start : start + updates.shape[axis]] = np.moveaxis(bits(updates), axis, 1)[row]
    return result.view(data.dtype)


def pack(nibbles):
    """INT4 values as bytes, low nibble first."""
    codes = np.ascontiguousarray(nibbles.astype(I8)).view(U8) & 15
    return np.ascontiguousarray(codes[..., 0::2] | codes[..., 1::2] << 4)
