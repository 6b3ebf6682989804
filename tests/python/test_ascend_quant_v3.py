"""aclnnAscendQuantV3."""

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
    random_scales,
    random_shape,
    random_values,
    refuses_with,
    run,
)
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I4, I8, I32, U8, pack

OPERATOR = "aclnnAscendQuantV3"
INTEGER_MODES = ["round", "floor", "ceil", "trunc"]
MODES = {E4M3: ["round"], E5M2: ["round"], HIF8: ["round", "hybrid"]}


def check_random(rng, shape):
    dtype = pick(rng, I8, I4, I32, E4M3, E5M2, HIF8)
    multiple = {I4: 2, I32: 8}.get(dtype, 1)
    shape = (*shape[:-1], -(-shape[-1] // multiple) * multiple)
    rank, mode = len(shape), pick(rng, *MODES.get(dtype, INTEGER_MODES))
    axis = pick(rng, -1, rank - 1, *[-2, rank - 2] * (rank > 1))
    x = random_values(rng, shape, pick(rng, F32, F16, BF16))
    count = pick(rng, 1, shape[axis], shape[axis])
    scale_shape = pick(rng, (count,), tuple(count if i == axis % rank else 1 for i in range(rank)))
    scale = random_scales(
        rng, scale_shape, pick(rng, F32, F16, BF16) if x.dtype == F32 else x.dtype
    )
    offset = pick(rng, None, random_values(rng, scale_shape, scale.dtype))
    sqrt_mode = bool(rng.integers(2))

    expected = reference.quant_v3(
        x, scale, offset, sqrt_mode, mode, I4 if dtype == I32 else dtype, axis
    )
    if dtype == I32:
        expected = pack(expected).view(I32)
    y = Tensor(np.ones(expected.shape, dtype), rng)
    run(OPERATOR, *(optional(a, rng) for a in (x, scale, offset)), sqrt_mode, mode, dtype, axis, y)
    y.assert_holds(expected)


@pytest.mark.parametrize("rank", range(1, 9))
def test_random_shapes_strides_and_modes(rank):
    rng = np.random.default_rng(rank)
    for _ in range(30):
        check_random(rng, random_shape(rng, rank))


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("round", 0x870EE220), ("floor", 0x87FDE210), ("ceil", 0x870EF321), ("trunc", 0x870EF210)],
)
def test_worked_example(mode, expected):
    x = Tensor(np.array([1, 3, 5, -3, -5, -1, 99, -99], F32))
    y = Tensor(np.zeros(1, I32))
    run(OPERATOR, x, Tensor(np.array([0.5], F32)), None, False, mode, I32, -1, y)
    y.assert_holds(np.array([expected], np.uint32).view(I32))


VALID = {
    "x": ((2, 3, 8), F16),
    "scale": ((8,), F16),
    "offset": ((8,), F16),
    "sqrtMode": False,
    "roundMode": "round",
    "dstType": I8,
    "axis": -1,
    "y": ((2, 3, 8), I8),
}


def output(dtype, shape=(2, 3, 8), *layout):
    return {"dstType": dtype, "y": (shape, dtype, *layout)}


def test_each_rule():
    one_scale = {"scale": ((1,), F16), "offset": None}
    for changes, fragment in [
        ({"x": ((2, 3, 8), I8)}, "x has type INT8"),
        ({"x": ((), F16)}, "x has rank 0; it must be from 1 to 8"),
        ({"x": ((2, 3, 8), F16, NZ)}, "x has format 29"),
        ({"x": ((2, 3, 8), F32), "scale": ((8,), I32)}, "scale has type INT32"),
        ({"scale": ((8,), F32)}, "scale has type FLOAT (0); it must be FLOAT16 as x is"),
        ({"scale": ((1, 8), F16)}, "scale has shape [1, 8]; it must have rank 1, or x's rank 3"),
        ({"scale": ((1, 8, 1), F16)}, "with 1 in every dimension but 2"),
        ({"scale": ((3,), F16)}, "scale has 3 elements; it must have 1, or 8"),
        ({"offset": ((8,), F32)}, "offset has type FLOAT (0); it must match scale's type"),
        ({"offset": ((1, 1, 8), F16)}, "offset has rank 3; it must match scale's rank 1"),
        ({"axis": 0}, "axis is 0; it must be one of the last two of x's 3 dimensions"),
        ({"axis": -3}, "axis is -3; it must be one of the last two"),
        ({"axis": 3}, "axis is 3; x has rank 3"),
        (output(U8), "dstType is 4; it must be"),
        ({"dstType": I4}, "y has type INT8 (2); it must be INT4, as dstType says"),
        (output(I4, (2, 3, 7)) | one_scale | {"x": ((2, 3, 7), F16)}, "dimension must be even"),
        (output(I4, (2, 3, 8), {"strides": [8, 16, 1]}), "it must be contiguous"),
        (output(I32), "y has shape [2, 3, 8]; it must match x's shape [2, 3, 8], with 8 values"),
        (output(I32, (2, 3, 1)) | one_scale | {"x": ((2, 3, 12), F16)}, "with 8 values"),
        ({"roundMode": "rint"}, 'it must be "round", "floor", "ceil" or "trunc" when y is INT8'),
        ({"roundMode": "hybrid"}, 'roundMode is "hybrid"'),
        (output(E4M3) | {"roundMode": "floor"}, 'it must be "round" when y is FLOAT8_E4M3FN'),
        (output(HIF8) | {"roundMode": "ceil"}, 'it must be "round" or "hybrid" when y is HIFLOAT8'),
        (output(I8, (2, 3, 4)), "y has shape [2, 3, 4]; it must match x's shape [2, 3, 8]"),
        (output(I8, (2, 3, 8), {"strides": [0, 8, 1]}), "y has stride 0 in dimension 0"),
    ]:
        refuses_with(OPERATOR, VALID, changes, INVALID, fragment)
    for name in ("x", "scale", "roundMode", "y"):
        refuses_with(OPERATOR, VALID, {name: None}, NULLPTR, f"{name} must not be NULL")


def test_x_may_be_empty():
    arguments = make_arguments(VALID | {"x": ((2, 0, 8), F16)} | output(I4, (2, 0, 8)))
    run(OPERATOR, *arguments)
    arguments[-1].assert_unchanged()
