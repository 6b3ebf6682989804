"""aclnnAscendAntiQuant."""

import numpy as np
import pytest
import quant_reference as reference
from aclnn import (
    INVALID,
    NULLPTR,
    NZ,
    Tensor,
    make_arguments,
    optional,
    pick,
    random_bits,
    random_scales,
    random_shape,
    random_values,
    refuses_with,
    run,
)
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I4, I8, I32, U8, bits, pack

OPERATOR = "aclnnAscendAntiQuant"


def check(x, scale, offset, dtype, sqrt_mode, rng=None, packed=False):
    y = Tensor(np.ones(x.shape, dtype), rng)
    inputs = (optional(a, rng) for a in (pack(x).view(I32) if packed else x, scale, offset))
    run(OPERATOR, *inputs, dtype, sqrt_mode, y)
    expected = reference.anti_quant(x, scale, offset, sqrt_mode, dtype)
    if not all(
        np.isfinite(a.astype(F32)).all() and a.all() for a in (scale, offset) if a is not None
    ):
        # IEEE leaves open the sign of a NaN that arithmetic makes, or picks from two.
        with np.errstate(invalid="ignore"):
            sign = np.where(np.isnan(expected), (bits(y.read()) ^ bits(expected)) & 0x8000, 0)
        expected = np.asarray(bits(expected) ^ sign.astype(np.uint16)).view(dtype)
    y.assert_holds(expected)


def check_random(rng, shape):
    source = pick(rng, I8, E4M3, E5M2, HIF8, *[I4, I4] * (len(shape) > 0))
    packed = source == I4 and bool(rng.integers(2))
    if source == I4:
        shape = (*shape[:-1], -(-shape[-1] // 8) * 8 + (0 if packed else 2))
    count = pick(rng, 1, *shape[-1:] * 3)
    scale = random_scales(rng, (count,), pick(rng, F32, BF16) if source in (I8, I4) else F32)
    offset = pick(rng, None, random_values(rng, (count,), scale.dtype))
    x = random_bits(rng, shape, source)
    check(x, scale, offset, pick(rng, F16, BF16), bool(rng.integers(2)), rng, packed)


@pytest.mark.parametrize("rank", range(9))
def test_random_shapes_and_strides(rank):
    rng = np.random.default_rng(rank)
    for _ in range(25):
        check_random(rng, random_shape(rng, rank))


@pytest.mark.parametrize("dtype", [F16, BF16], ids=str)
@pytest.mark.parametrize("source", [I8, E4M3, E5M2, HIF8], ids=str)
def test_every_code(source, dtype):
    x = np.arange(256).astype(U8).view(source)
    for scale in (1, -0.37, 1e-7, 3000, 1e35):
        check(x, np.array([scale], F32), None, dtype, False)


def test_a_nan_that_arithmetic_makes_is_negative_on_every_isa():
    y = Tensor(np.zeros(64, F16))
    run(OPERATOR, Tensor(np.full(64, np.inf, E5M2)), Tensor(np.zeros(1, F32)), None, F16, False, y)
    y.assert_holds(np.full(64, 0xFE00, np.uint16).view(F16))


def test_an_int32_holds_its_lowest_nibble_first():
    y = Tensor(np.zeros(8, F16))
    x = Tensor(np.array([0x7F8D3210], I32))
    run(OPERATOR, x, Tensor(np.array([2], F32)), Tensor(np.array([1], F32)), F16, False, y)
    y.assert_holds(np.array([2, 4, 6, 8, -4, -14, 0, 16], F16))


VALID = {
    "x": ((2, 8), I8),
    "scale": ((8,), F32),
    "offset": ((8,), F32),
    "dstType": F16,
    "sqrtMode": False,
    "y": ((2, 8), F16),
}


def test_each_rule():
    for changes, fragment in [
        ({"x": ((2, 8), U8)}, "x has type UINT8"),
        ({"x": ((1,) * 9, I8), "y": ((1,) * 9, F16)}, "rank 9; it must be from 0 to 8"),
        ({"x": ((2, 8), I8, NZ)}, "x has format 29"),
        ({"x": ((16,), I8)}, "x has rank 1; it must match y's rank 2"),
        ({"x": ((2, 4), I8)}, "x has shape [2, 4]; it must match y's shape [2, 8]"),
        ({"x": ((2, 8), I32)}, "with 8 values of the last dimension in each INT32"),
        ({"x": ((), I32), "y": ((), F16)}, "x has rank 0; it must be from 1 to 8"),
        ({"x": ((), I4), "y": ((), F16)}, "x has rank 0; it must be from 1 to 8"),
        ({"x": ((2, 3), I4), "y": ((2, 3), F16)}, "its last dimension must be even"),
        ({"x": ((2, 8), I4, {"offset": 1})}, "x is INT4 with offset 1; it must be even"),
        ({"x": ((2, 8), I4, {"strides": [10, 1]})}, "strides [10, 1]; it must be contiguous"),
        ({"scale": ((8,), F16)}, "scale has type FLOAT16 (1); it must be FLOAT or BF16"),
        ({"x": ((2, 8), HIF8), "scale": ((8,), BF16)}, "it must be FLOAT when x is an 8-bit float"),
        ({"scale": ((1, 8), F32)}, "scale has rank 2; it must be 1"),
        ({"scale": ((2,), F32)}, "scale has 2 elements; it must have 1, or 8"),
        ({"offset": ((8,), BF16)}, "offset has type BF16 (27); it must match scale's type FLOAT"),
        ({"offset": ((1,), F32)}, "offset has shape [1]; it must match scale's shape [8]"),
        ({"dstType": F32}, "dstType is 0; it must be the aclDataType FLOAT16 or BF16"),
        ({"dstType": 2**32 + 1}, f"dstType is {2**32 + 1}"),
        ({"dstType": BF16}, "y has type FLOAT16 (1); it must be BF16, as dstType says"),
        ({"y": ((2, 8), F16, {"strides": [8, 0]})}, "y has stride 0 in dimension 1"),
    ]:
        refuses_with(OPERATOR, VALID, changes, INVALID, fragment)
    for name in ("x", "scale", "y"):
        refuses_with(OPERATOR, VALID, {name: None}, NULLPTR, f"{name} must not be NULL")


def test_x_may_be_empty():
    arguments = make_arguments(VALID | {"x": ((0, 8), I8), "y": ((0, 8), F16)})
    run(OPERATOR, *arguments)
    arguments[-1].assert_unchanged()
