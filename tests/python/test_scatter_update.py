"""aclnnInplaceScatterUpdate."""

import numpy as np
import pytest
import quant_reference as reference
from aclnn import (
    BAD_INDEX,
    INVALID,
    NULLPTR,
    NZ,
    Tensor,
    launch,
    pick,
    prepare,
    random_bits,
    random_scatter,
    random_shape,
    refuses_with,
    run,
    zeros,
)
from library import NULL, fails, lib, ok
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I8, I32, I64, U8

OPERATOR = "aclnnInplaceScatterUpdate"


def check_random(rng, update_shape, axis):
    dtype = pick(rng, I8, U8, I32, F32, F16, BF16, E4M3, E5M2, HIF8)
    shape, indices = random_scatter(rng, update_shape, axis)
    data, updates = random_bits(rng, shape, dtype), random_bits(rng, update_shape, dtype)
    tensors = [Tensor(a, rng) for a in (data, indices, updates)]
    run(OPERATOR, *tensors, axis)
    tensors[0].assert_holds(reference.scatter(data, indices, updates, axis))


@pytest.mark.parametrize("rank", range(2, 9))
@pytest.mark.misuse("overlap")
def test_random_shapes_strides_and_axes(rank):
    rng = np.random.default_rng(rank)
    for axis in [*range(1, rank), *range(1 - rank, 0)]:
        for _ in range(14 // (rank - 1)):
            check_random(rng, random_shape(rng, rank), axis)


def test_a_bad_index_fails_the_task_and_writes_nothing():
    data, indices = zeros((2, 5), F32), Tensor(np.array([0, 4], I32))
    updates = Tensor(np.ones((2, 2), F32))
    ok(launch(OPERATOR, prepare(OPERATOR, data, indices, updates, -1)))
    fails(lib.aclrtSynchronizeStream(NULL), BAD_INDEX, OPERATOR, "indices[1] is 4", "from 0 to 3")
    data.assert_unchanged()


VALID = {"data": ((2, 5, 4), F16), "indices": ((2,), I64), "updates": ((2, 1, 4), F16), "axis": 1}


def test_each_rule():
    for changes, fragment in [
        ({"data": ((2, 5, 4), I64)}, "data has type INT64"),
        ({"data": ((2,), F16), "updates": ((2,), F16)}, "data has rank 1; it must be from 2 to 8"),
        ({"data": ((1,) * 9, F16), "updates": ((1,) * 9, F16)}, "data has rank 9"),
        ({"data": ((2, 5, 4), F16, NZ)}, "data has format 29"),
        ({"data": ((2, 5, 4), F16, {"strides": [20, 4, 0]})}, "data has stride 0 in dimension 2"),
        ({"indices": ((2,), I8)}, "indices has type INT8 (2); it must be INT32 or INT64"),
        ({"indices": ((2, 2, 1), I32)}, "indices has rank 3; it must be from 1 to 2"),
        ({"indices": ((2, 3), I32)}, "indices has shape [2, 3]; it must be [2] or [2, 2]"),
        ({"updates": ((2, 1, 4), BF16)}, "updates has type BF16 (27); it must be FLOAT16 as data"),
        ({"updates": ((2, 4), F16)}, "updates has rank 2; it must match data's rank 3"),
        ({"updates": ((2, 6, 4), F16)}, "dimension 1 must not exceed"),
        ({"updates": ((2, 1, 3), F16)}, "dimension 2 must equal"),
        *[({"axis": a}, f"axis is {a}; data has rank 3") for a in (3, -4)],
        *[({"axis": a}, f"axis is {a}; it must not be the first dimension") for a in (0, -3)],
        ({"data": ((2, 0, 4), F16)}, "data has shape [2, 0, 4]; it must not be empty"),
        ({"updates": ((2, 0, 4), F16)}, "updates has shape [2, 0, 4]; it must not be empty"),
        ({"indices": ((0,), I64)}, "indices has shape [0]"),
    ]:
        refuses_with(OPERATOR, VALID, changes, INVALID, fragment)
    for name in ("data", "indices", "updates"):
        refuses_with(OPERATOR, VALID, {name: None}, NULLPTR, f"{name} must not be NULL")
