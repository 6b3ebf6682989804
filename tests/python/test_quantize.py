"""aclnnQuantize."""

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
from library import lib
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I8, I32, I64, U8

OPERATOR = "aclnnQuantize"


def check(x, scales, zero_points, dtype, axis, rng=None):
    out = Tensor(np.ones(x.shape, dtype), rng)
    run(OPERATOR, *(optional(a, rng) for a in (x, scales, zero_points)), dtype, axis, out)
    out.assert_holds(reference.quantize(x, scales, zero_points, dtype, axis))


def check_random(rng, shape, axis):
    x = random_values(rng, shape, pick(rng, F32, F16, BF16))
    count = pick(rng, 1, shape[axis], shape[axis], shape[axis])
    scales = random_scales(rng, (count,), pick(rng, F32, F16, x.dtype))
    zero_type = BF16 if scales.dtype == BF16 else pick(rng, I32, I8, U8, BF16)
    zero_points = pick(rng, None, random_values(rng, (count,), zero_type))
    check(x, scales, zero_points, pick(rng, I8, U8, I32, E4M3, E5M2, HIF8), axis, rng)


@pytest.mark.parametrize("rank", range(1, 9))
def test_random_shapes_strides_and_axes(rank):
    rng = np.random.default_rng(rank)
    for _ in range(30):
        shape = random_shape(rng, rank)
        shape = tuple(rng.permutation(shape).tolist()) if rng.integers(3) == 0 else shape
        check_random(rng, shape, int(rng.integers(-rank, rank)))


@pytest.mark.parametrize("dtype", [I8, U8, I32, E4M3, E5M2, HIF8], ids=str)
def test_any_fp32_input(dtype):
    rng = np.random.default_rng(1)
    edges = np.array([2**31, 2**31 - 128, -(2**31), -(2**31) - 256, 255.5, 32767.5, -32768.5], F32)
    x = np.concatenate([random_bits(rng, (20000,), F32), np.tile(edges, 10)])
    check(x, np.ones(1, F32), None, dtype, 0)


def test_an_int32_zero_point_is_rounded_to_fp32():
    out = Tensor(np.zeros(2, I32))
    zero_points = Tensor(np.array([2**24 + 1, 2**24 + 3], I32))
    run(OPERATOR, Tensor(np.zeros(2, F32)), Tensor(np.ones(2, F32)), zero_points, I32, 0, out)
    out.assert_holds(np.array([2**24, 2**24 + 4], I32))


VALID = {
    "x": ((2, 3), F16),
    "scales": ((3,), F32),
    "zeroPoints": ((3,), I32),
    "dtype": I8,
    "axis": 1,
    "out": ((2, 3), I8),
}


def test_each_rule():
    for changes, fragment in [
        ({"x": ((2, 3), I8)}, "x has type INT8 (2); it must be FLOAT, FLOAT16 or BF16"),
        ({"x": ((), F16)}, "x has rank 0; it must be from 1 to 8"),
        ({"x": ((1,) * 9, F16)}, "x has rank 9"),
        ({"x": ((2, 3), F16, NZ)}, "x has format 29"),
        ({"scales": ((3,), I32)}, "scales has type INT32"),
        ({"scales": ((1, 3), F32)}, "scales has rank 2; it must be 1"),
        ({"scales": ((2,), F32)}, "scales has 2 elements; it must have 1, or 3"),
        ({"scales": ((3,), BF16)}, "x has type FLOAT16 (1); it must be BF16 when scales is BF16"),
        ({"scales": ((3,), BF16), "x": ((2, 3), BF16)}, "zeroPoints has type INT32 (3)"),
        ({"zeroPoints": ((3,), F32)}, "it must be INT8, INT32, UINT8 or BF16"),
        ({"zeroPoints": ((1, 3), I32)}, "zeroPoints has rank 2"),
        ({"zeroPoints": ((1,), I32)}, "zeroPoints has shape [1]; it must match scales's shape [3]"),
        ({"dtype": I64}, "dtype is 9; it must be"),
        ({"dtype": lib.ACL_DT_UNDEFINED}, "dtype is -1"),
        ({"axis": 2}, "axis is 2; x has rank 2, so it must be from -2 to 1"),
        ({"axis": -3}, "axis is -3"),
        ({"out": ((2, 3), U8)}, "out has type UINT8 (4); it must be INT8, as dtype says"),
        ({"out": ((3, 2), I8)}, "out has shape [3, 2]; it must match x's shape [2, 3]"),
        ({"out": ((2, 3), I8, NZ)}, "out has format 29"),
        ({"out": ((2, 3), I8, {"strides": [0, 1]})}, "out has stride 0 in dimension 0"),
    ]:
        refuses_with(OPERATOR, VALID, changes, INVALID, fragment)
    for name in ("x", "scales", "out"):
        refuses_with(OPERATOR, VALID, {name: None}, NULLPTR, f"{name} must not be NULL")


def test_one_scale_needs_no_axis():
    check(np.array([3, 5], F32), np.array([2], F32), None, I8, 99)


def test_x_may_be_empty():
    changes = {"x": ((3, 0), F16), "out": ((3, 0), I8), "axis": 0}
    arguments = make_arguments(VALID | changes)
    run(OPERATOR, *arguments)
    arguments[-1].assert_unchanged()
