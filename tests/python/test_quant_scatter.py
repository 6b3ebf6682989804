"""aclnnInplaceQuantScatterV2 and its first version."""

import itertools

import numpy as np
import pytest
import quant_reference as reference
from aclnn import (
    BAD_INDEX,
    INVALID,
    NULLPTR,
    NZ,
    Tensor,
    create_tensor,
    launch,
    make_arguments,
    optional,
    pick,
    prepare,
    random_bits,
    random_scales,
    random_scatter,
    random_shape,
    random_values,
    refuses_with,
    run,
    to_c,
    zeros,
)
from library import NULL, fails, ffi, lib
from quant_reference import BF16, CACHES, E4M3, E5M2, F16, F32, HIF8, I8, I32, I64, U8, bits

V1, V2 = "aclnnInplaceQuantScatter", "aclnnInplaceQuantScatterV2"
# The types of the scales and of the zero points that go with each type of updates.
PARTNERS = {F16: (F32, I32), BF16: (BF16, BF16)}


def check(cache, indices, updates, scales, zero_points, axis, mode, rng=None):
    tensors = [optional(a, rng) for a in (cache, indices, updates, scales, zero_points)]
    if cache.dtype == I8 and rng is not None and rng.integers(2):
        run(V1, *tensors, axis, cache.ndim - 1, 1)
    else:
        run(V2, *tensors, axis, -1, 1, mode)
    rows = reference.quantize(updates, scales, zero_points, cache.dtype, mode=mode)
    tensors[0].assert_holds(reference.scatter(cache, indices, rows, axis))
    tensors[2].assert_unchanged()


def check_random(rng, update_shape, axis):
    (dtype, mode), half = pick(rng, *CACHES), pick(rng, F16, BF16)
    shape, indices = random_scatter(rng, update_shape, axis)
    channels = update_shape[-1]
    parameter_shape = pick(rng, (channels,), (1, 1, channels), (channels, 1))
    if channels % 4 == 0 and rng.integers(3) == 0:
        parameter_shape = (2, channels // 4, 2)
    scales = random_scales(rng, parameter_shape, PARTNERS[half][0])
    zero_points = pick(rng, None, random_values(rng, (channels,), PARTNERS[half][1]))
    updates = random_values(rng, update_shape, half)
    check(random_bits(rng, shape, dtype), indices, updates, scales, zero_points, axis, mode, rng)


@pytest.mark.parametrize("rank", range(3, 9))
@pytest.mark.misuse("overlap")
def test_random_shapes_strides_and_bit_patterns(rank):
    rng = np.random.default_rng(rank)
    for axis in [*range(1, rank - 1), *range(1 - rank, -1)]:
        for _ in range(30 // (rank - 2)):
            check_random(rng, random_shape(rng, rank), axis)


@pytest.mark.parametrize("half", [F16, BF16], ids=str)
@pytest.mark.parametrize(("dtype", "mode"), CACHES, ids=str)
def test_every_16_bit_input(half, dtype, mode):
    updates = np.arange(65536, dtype=np.uint16).view(half).reshape(1, 512, 128)
    scale_type, zero_type = PARTNERS[half]
    cases = [(1, None), (0.0371, 3), (3, -7), (1000.7, None), (2e-9, 0), (-0.61, None), (1e-38, 1)]
    for scale, zero in cases:
        zero_points = None if zero is None else np.full(128, zero, zero_type)
        cache, scales = np.zeros(updates.shape, dtype), np.full(128, scale, scale_type)
        check(cache, np.zeros(1, I32), updates, scales, zero_points, 1, mode)


@pytest.mark.parametrize(("dtype", "mode"), CACHES, ids=str)
def test_any_scale_is_allowed(dtype, mode):
    special = np.array([0, -0.0, np.inf, -np.inf, np.nan, 1e-40, -1, 3e38])
    updates = np.repeat(special, 8).astype(BF16).reshape(1, 1, 64)
    scales = np.tile(special, 8).astype(BF16)
    for zero_points in (None, np.roll(scales, 1), np.full(64, -0.0, BF16)):
        check(np.zeros((1, 1, 64), dtype), np.zeros(1, I32), updates, scales, zero_points, 1, mode)


def quantised(updates, scales, zero_points, dtype, mode):
    cache, indices = zeros((1, 1, updates.size), dtype), zeros(1, I32)
    tensors = [optional(a) for a in (updates.reshape(1, 1, -1), scales, zero_points)]
    run(V2, cache, indices, *tensors, 1, -1, 1, mode)
    return set(bits(cache.read()).ravel())


def test_a_tiny_scale_gets_a_true_division():
    """Here a reciprocal's correction underflows, and gives another code."""
    updates, scales = (np.full(64, code, np.uint16).view(BF16) for code in (0x005B, 0x0360))
    expected = reference.quantize(updates, scales, None, E4M3)
    assert quantised(updates, scales, None, E4M3, "rint") == set(bits(expected))


def test_only_a_zero_point_turns_minus_zero_into_zero():
    updates, scales = np.full(64, -0.0, F16), np.ones(64, F32)
    assert quantised(updates, scales, None, E5M2, "rint") == {0x80}
    assert quantised(updates, scales, np.zeros(64, I32), E5M2, "rint") == {0}


def test_hybrid_moves_an_exact_value():
    updates, scales = np.full(64, 16, F16), np.ones(64, F32)
    assert quantised(updates, scales, None, HIF8, "round") == {0x40}
    assert quantised(updates, scales, None, HIF8, "hybrid") == {0x41}


def small_example(indices, dtype=I64):
    updates = np.array([[[1, 5]], [[-3, 1000]]], F16)
    arrays = np.full((2, 3, 2), 9, I8), np.array(indices, dtype), updates
    tensors = map(Tensor, (*arrays, np.array([0.5, 2], F32), np.array([1, 0], I32)))
    return [*tensors, -2, -1, 1, "rint"]


@pytest.mark.parametrize(
    ("indices", "expected"),
    [
        ([2, 0], [[[9, 9], [9, 9], [3, 2]], [[-5, 127], [9, 9], [9, 9]]]),
        ([[1, 1], [0, 2]], [[[9, 9], [9, 9], [-5, 127]], [[9, 9], [3, 2], [9, 9]]]),
        ([[1, 1], [1, 1]], [[[9, 9], [9, 9], [9, 9]], [[9, 9], [-5, 127], [9, 9]]]),
    ],
)
@pytest.mark.misuse("overlap")
def test_worked_examples(indices, expected):
    arguments = small_example(indices)
    run(V2, *arguments)
    arguments[0].assert_holds(np.array(expected, I8))


@pytest.mark.parametrize(
    ("indices", "dtype", "fragments"),
    [
        ([3, 0], I32, ["indices[0] is 3", "row 0", "from 0 to 2"]),
        ([0, -1], I32, ["indices[1] is -1", "row 1", "from 0 to 2"]),
        ([0, 2**63 - 1], I64, [f"indices[1] is {2**63 - 1}"]),
        ([0, 2**32], I64, [f"indices[1] is {2**32}"]),
        ([[0, 0], [2, 0]], I32, ["indices[1][0] is 2", "batch of row 1", "from 0 to 1"]),
        ([[0, 0], [-(2**63), 0]], I64, [f"indices[1][0] is {-(2**63)}"]),
        ([[0, 0], [1, 3]], I64, ["indices[1][1] is 3", "start of row 1", "from 0 to 2"]),
    ],
)
def test_a_bad_index_fails_the_task_and_writes_nothing(indices, dtype, fragments):
    arguments = small_example(indices, dtype)
    assert launch(V2, prepare(V2, *arguments)) == 0
    fails(lib.aclrtSynchronizeStream(NULL), BAD_INDEX, V2, *fragments)
    arguments[0].assert_unchanged()


@pytest.mark.misuse("overlap")
def test_indices_are_read_before_the_scatter_overwrites_them():
    cache = zeros((2, 1, 64), I8)
    updates = Tensor(np.full((2, 1, 64), 127, F16))
    indices = create_tensor((2,), I32, cache.memory.address)
    run(V2, cache, indices, updates, Tensor(np.ones(64, F32)), None, 1, -1, 1, "rint")
    cache.assert_holds(np.full((2, 1, 64), 127, I8))


def test_inputs_may_repeat_their_elements():
    cache = zeros((2, 4, 40), I8)
    updates = Tensor(np.full((2, 3, 40), 6, F16), strides=[0, 0, 0])
    indices, scales = Tensor(np.ones(2, I32), strides=[0]), Tensor(np.full(40, 2, F32), strides=[0])
    run(V2, cache, indices, updates, scales, None, 1, -1, 1, "rint")
    cache.assert_holds(np.tile(np.array([0, 3, 3, 3], I8)[:, None], (2, 1, 40)))


VALID = {
    "selfRef": ((2, 3, 5, 4), I8),
    "indices": ((2,), I32),
    "updates": ((2, 3, 1, 4), F16),
    "quantScales": ((4,), F32),
    "quantZeroPoints": ((4,), I32),
    "axis": 2,
    "quantAxis": -1,
    "reduction": 1,
    "roundMode": "rint",
}
BF16_INPUTS = {"updates": ((2, 3, 1, 4), BF16), "quantScales": ((4,), BF16)}
# In the order in which they are checked.
BROKEN = [
    ({"selfRef": ((2, 3, 5, 4), U8)}, "selfRef has type UINT8 (4); it must be INT8"),
    ({"indices": ((2,), F32)}, "indices has type FLOAT (0); it must be INT32 or INT64"),
    ({"updates": ((2, 3, 1, 4), F32)}, "updates has type FLOAT (0); it must be FLOAT16 or BF16"),
    ({"quantScales": ((4,), BF16)}, "it must be FLOAT when updates is FLOAT16"),
    ({"updates": ((2, 3, 1, 4), BF16)}, "quantScales has type FLOAT (0); it must be BF16"),
    ({"quantZeroPoints": ((4,), BF16)}, "quantZeroPoints has type BF16 (27); it must be INT32"),
    (BF16_INPUTS, "quantZeroPoints has type INT32 (3); it must be BF16"),
    ({"updates": ((2, 3, 4), F16)}, "updates has rank 3; it must match selfRef's rank 4"),
    ({"selfRef": ((2, 4), I8), "updates": ((2, 4), F16)}, "rank 2; it must be from 3 to 8"),
    ({"selfRef": ((1,) * 9, I8), "updates": ((1,) * 9, F16)}, "selfRef has rank 9"),
    ({"selfRef": ((2, 3, 5, 4), I8, NZ)}, "selfRef has format 29"),
    ({"updates": ((2, 3, 1, 4), F16, NZ)}, "updates has format 29"),
    ({"quantScales": ((), F32)}, "quantScales has rank 0; it must be from 1 to 8"),
    ({"quantScales": ((4,), F32, NZ)}, "quantScales has format 29"),
    ({"quantZeroPoints": ((1,) * 8 + (4,), I32)}, "quantZeroPoints has rank 9"),
    ({"indices": ((2,), I32, NZ)}, "indices has format 29"),
    *[({"axis": a}, f"axis is {a}; at rank 4") for a in (0, 3, 4, -1, -4, -5, -(2**63))],
    *[({"quantAxis": a}, f"quantAxis is {a}; it must be the last") for a in (2, -2, 4)],
    *[({"reduction": r}, f"reduction is {r}; it must be 1") for r in (0, 2)],
    ({"indices": ((), I32)}, "indices has rank 0"),
    ({"indices": ((2, 2, 1), I32)}, "indices has rank 3"),
    ({"indices": ((1,), I32)}, "indices has shape [1]; it must be [2] or [2, 2]"),
    ({"indices": ((2, 1), I32)}, "indices has shape [2, 1]"),
    ({"updates": ((3, 3, 1, 4), F16), "indices": ((3, 2), I32)}, "dimension 0 must not exceed"),
    ({"updates": ((2, 2, 1, 4), F16)}, "[2, 2, 1, 4]; its dimension 1 must equal"),
    ({"updates": ((2, 3, 6, 4), F16)}, "dimension 2 must not exceed that of selfRef's shape"),
    ({"updates": ((2, 3, 1, 3), F16)}, "dimension 3 must equal"),
    ({"quantScales": ((1,), F32)}, "quantScales has 1 elements; it must have 4"),
    ({"quantZeroPoints": ((5,), I32)}, "quantZeroPoints has 5 elements; it must have 4"),
    ({"selfRef": ((2, 3, 5, 4), I8, {"strides": [20, 0, 4, 1]})}, "stride 0 in dimension 1"),
]
VALID_V1 = {name: value for name, value in VALID.items() if name != "roundMode"}


@pytest.mark.parametrize(("operator", "valid"), [(V1, VALID_V1), (V2, VALID)])
def test_each_rule(operator, valid):
    for changes, fragment in BROKEN:
        refuses_with(operator, valid, changes, INVALID, fragment)


def test_the_first_broken_rule_is_reported():
    for (first, fragment), (second, _) in itertools.combinations(BROKEN[::3], 2):
        if not set(first) & set(second) and "updates" not in second:
            refuses_with(V2, VALID, second | first, INVALID, fragment)


@pytest.mark.parametrize(
    ("dtype", "mode", "allowed"),
    [
        *[(I8, mode, '"rint"') for mode in ("round", "hybrid", "RINT", "rint ", "", "floor", "%n")],
        (E4M3, "round", '"rint"'),
        (E5M2, "hybrid", '"rint"'),
        (HIF8, "rint", '"round" or "hybrid"'),
    ],
)
def test_the_round_mode_must_suit_the_type(dtype, mode, allowed):
    changes = {"selfRef": ((2, 3, 5, 4), dtype), "roundMode": mode}
    refuses_with(V2, VALID, changes, INVALID, f'roundMode is "{mode}"; it must be {allowed} when')


def test_the_first_version_has_only_int8():
    refuses_with(V1, VALID_V1, {"selfRef": ((2, 3, 5, 4), E4M3)}, INVALID, "it must be INT8")


def test_null_arguments_come_first():
    for name in ("selfRef", "indices", "updates", "quantScales", "roundMode"):
        refuses_with(V2, VALID, {name: None, "axis": 0}, NULLPTR, f"{name} must not be NULL")
    tensors = make_arguments(VALID | {"axis": 0})
    arguments, function = list(map(to_c, tensors)), getattr(lib, f"{V2}GetWorkspaceSize")
    fails(function(*arguments, NULL, ffi.new("aclOpExecutor **")), NULLPTR, "workspaceSize must")
    fails(function(*arguments, ffi.new("uint64_t *"), NULL), NULLPTR, "executor must not be NULL")


@pytest.mark.parametrize("name", ["NCHW", "NHWC", "HWCN", "NDHWC", "NCDHW", "NC", "NCL"])
def test_plain_formats_count_as_nd(name):
    cache = zeros((1, 1, 2), I8, tensor_format=getattr(lib, f"ACL_FORMAT_{name}"))
    inputs = zeros(1, I32), Tensor(np.ones((1, 1, 2), F16)), Tensor(np.ones(2, F32))
    run(V2, cache, *inputs, None, 1, -1, 1, "rint")
    cache.assert_holds(np.ones((1, 1, 2), I8))


@pytest.mark.parametrize(
    "changes",
    [
        {"selfRef": ((2, 3, 0, 4), I8), "indices": ((7, 7), I32), "quantScales": ((9,), F32)},
        {"updates": ((0, 3, 1, 4), F16), "indices": ((0,), I32)},
        {"updates": ((2, 3, 0, 4), F16)},
    ],
)
def test_empty_tensors_are_neither_read_nor_written(changes):
    arguments = make_arguments(VALID | {"indices": Tensor(np.array([99, -1], I32))} | changes)
    run(V2, *arguments)
    arguments[0].assert_unchanged()
