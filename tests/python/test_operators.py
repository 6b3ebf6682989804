"""Every operator against NumPy, over types, broadcasts, strides, aliases, ISAs and threads.

The cases are in operator_cases/.
"""

import hashlib
import re
import zlib

import numpy as np
import pytest
from aclnn import (
    BAD_INDEX,
    BOOL,
    INVALID,
    NULLPTR,
    NZ,
    TYPES,
    Integers,
    Scalar,
    Tensor,
    Tensors,
    create_tensor,
    launch,
    make_arguments,
    prepare,
    refuses,
    refuses_with,
    run,
    zeros,
)
from library import NULL, fails, in_new_process, lib, ok, open_device, out
from operator_cases import OPERATORS
from operator_cases.common import REALS, Number, Want, stored
from quant_reference import E4M3, F16, F32, I4, I8, I32, bits

each_operator = pytest.mark.parametrize("name", OPERATORS)


def cases(name, size, count):
    rng = np.random.default_rng(zlib.crc32(f"{name} {size}".encode()))
    for _ in range(count):
        with np.errstate(all="ignore"):
            case = OPERATORS[name](rng, size)
        yield rng, case


def on_device(rng, argument):
    if isinstance(argument, Want):
        blank = np.zeros(np.shape(argument.exact), argument.dtype)
        return Tensor(blank if argument.before is None else argument.before, rng)
    if isinstance(argument, list):
        return Tensors(on_device(rng, member) for member in argument)
    if isinstance(argument, tuple):
        return Integers(argument)
    if isinstance(argument, Number):
        return Scalar(argument.value, argument.value.dtype)
    return Tensor(argument, rng) if isinstance(argument, np.ndarray) else argument


@np.errstate(all="ignore")
def assert_agrees(got, want):
    expected = stored(want.exact, want.dtype)
    if not np.any(want.tolerance):
        np.testing.assert_array_equal(bits(got), bits(expected))
        return
    low, high = (stored(want.exact + s * want.tolerance, want.dtype).astype(float) for s in (-1, 1))
    value = got.astype(float)
    close = ((low <= value) & (value <= high)) | (bits(got) == bits(expected))
    assert close.all(), f"got {value[~close][:4]}, wanted {np.asarray(want.exact)[~close][:4]}"


def flat(arguments):
    return [member for a in arguments for member in (a if isinstance(a, list) else [a])]


def check(name, case, arguments):
    """Runs the operator, and returns the bytes of its outputs."""
    run(f"aclnn{name}", *arguments)
    case, arguments = flat(case), flat(arguments)
    outputs = [(a, want) for a, want in zip(arguments, case, strict=True) if isinstance(want, Want)]
    for tensor, want in outputs:
        tensor.assert_holds(tensor.read())  # No byte outside the view has changed.
        if np.size(outputs[0][1].exact) or name.startswith("GroupedMatmul"):
            assert_agrees(tensor.read(), want)
    for argument, given in zip(arguments, case, strict=True):
        if isinstance(given, np.ndarray) and all(
            argument.memory is not t.memory for t, _ in outputs
        ):
            argument.assert_unchanged()
    return b"".join(tensor.read().tobytes() for tensor, _ in outputs)


@each_operator
@pytest.mark.parametrize(("size", "count"), [("small", 40), ("empty", 5)])
def test_results(name, size, count):
    for rng, case in cases(name, size, count):
        check(name, case, [on_device(rng, argument) for argument in case])


# These give the right result too, but checked mode reports the overlap.
NOT_IN_PLACE = """
    ReduceSum Mean ArgMax Permute Slice Repeat RepeatInterleaveIntWithDim Roll ConstantPadNd
    ReflectionPad1d GatherV2 IndexSelect BatchMatMul Matmul WeightQuantBatchMatmulV2
    TriangularSolve Convolution Embedding
"""


def laid_over(tensor, want, shift):
    """An output in the block of an input: its very view, or that moved by one element."""
    output = Tensor(
        np.zeros(tensor.shape, want.dtype), strides=tensor.strides, offset=tensor.offset + shift
    )
    output.memory, output.initial = tensor.memory, tensor.initial
    address = tensor.memory.address
    output.handle = create_tensor(output.shape, want.dtype, address, output.strides, output.offset)
    return output


@each_operator
@pytest.mark.parametrize("shift", [0, 1])
def test_an_output_may_lie_on_an_input(name, shift, request):
    if shift or name in NOT_IN_PLACE.split():
        request.applymarker(pytest.mark.misuse("overlap"))
    for rng, case in cases(name, "small", 30):
        arguments = [on_device(rng, argument) for argument in case]
        index, want = next(((i, a) for i, a in enumerate(case) if isinstance(a, Want)), (0, None))
        if want is None:
            continue
        inputs = [
            a for a, given in zip(arguments, case, strict=True) if isinstance(given, np.ndarray)
        ]
        like = (np.shape(want.exact), want.dtype.itemsize)
        for tensor in [t for t in inputs if (t.shape, t.dtype.itemsize) == like and t.dtype != I4][
            :1
        ]:
            if want.before is None:
                arguments[index] = laid_over(tensor, want, shift)
        check(name, case, arguments)


def print_digests(names):
    with open_device():
        for name in names:
            digest = hashlib.sha256()
            for rng, case in [*cases(name, "large", 2), *cases(name, "small", 10)]:
                digest.update(check(name, case, [on_device(rng, argument) for argument in case]))
            print(name, digest.hexdigest())


@pytest.mark.parametrize("share", range(4))
def test_results_depend_on_neither_isa_nor_threads(share):
    # A twin that works in place has the loops of its sibling.
    names = [n for n in OPERATORS if n.removeprefix("Inplace") not in set(OPERATORS) - {n}][
        share::4
    ]
    settings = [{"SOFTACL_ISA": "scalar", "SOFTACL_THREADS": "1"}, {"SOFTACL_THREADS": "3"}]
    first, second = (
        in_new_process(print_digests, names, **s).stdout.splitlines() for s in settings
    )
    assert len(first) == len(names)
    assert first == second


@each_operator
def test_a_missing_or_mistyped_tensor_is_refused(name):
    rng, case = next(cases(name, "small", 1))
    arguments = [on_device(rng, argument) for argument in case]
    index = next(i for i, a in enumerate(arguments) if isinstance(a, Tensor | Tensors))
    first = flat([arguments[index]])[0]
    shape, dtype = first.shape, first.dtype
    for bad, code, fragment in [
        (None, NULLPTR, "must not be NULL"),
        (Tensor(np.zeros(shape, dtype), **NZ), INVALID, "has format 29"),
        (Tensor(np.zeros((1,) * 9, dtype)), INVALID, "has rank 9"),
    ]:
        if bad and isinstance(arguments[index], Tensors):
            bad = Tensors([bad])
        refuses(f"aclnn{name}", [*arguments[:index], bad, *arguments[index + 1 :]], code, fragment)


ADD = {"self": ((2, 3), F32), "other": ((3,), F32), "alpha": None, "out": ((2, 3), F32)}
CAST = {"self": ((2, 3), F32), "dtype": I8, "out": ((2, 3), I8)}
RMS = {
    "x": ((2, 3), F16),
    "gamma": ((3,), F16),
    "epsilon": 0.1,
    "y": ((2, 3), F16),
    "rstd": ((2, 1), F32),
}


@pytest.mark.parametrize(
    ("name", "valid", "changes", "message"),
    [
        ("Add", ADD, {"other": ((2,), F32)}, "other has shape [2]; it must broadcast with self's"),
        ("Add", ADD, {"out": ((3, 2), F32)}, "out has shape [3, 2]; it must be [2, 3]"),
        ("Add", ADD, {"out": ((2, 3), I32)}, "since the result is FLOAT"),
        (
            "Add",
            ADD,
            {"self": ((2, 3), I8), "other": ((3,), BOOL), "out": ((2, 3), BOOL)},
            "is INT8",
        ),
        ("Add", ADD, {"self": ((2, 3), E4M3)}, "self has type FLOAT8_E4M3FN"),
        ("Add", ADD, {"out": ((2, 3), F32, {"strides": [0, 1]})}, "out has stride 0"),
        ("Cast", CAST, {"dtype": F16}, "it must be FLOAT16, as dtype says"),
        ("Cast", CAST, {"dtype": -1}, "dtype is -1"),
        ("Cast", CAST, {"out": ((6,), I8)}, "out has shape [6]"),
        ("RmsNorm", RMS, {"gamma": ((2,), F16)}, "must be the last dimensions of x's shape [2, 3]"),
        ("RmsNorm", RMS, {"rstd": ((3,), F32)}, "rstdOut has shape [3]; it must be [2]"),
        ("RmsNorm", RMS, {"rstd": ((2, 1), F16)}, "rstdOut has type FLOAT16"),
    ],
)
def test_refusals(name, valid, changes, message):
    valid = valid | ({"alpha": Scalar(1, I32)} if "alpha" in valid else {})
    refuses_with(f"aclnn{name}", valid, changes, INVALID, message)


def test_every_operator_is_tested():
    exported = {n[5:-16] for n in dir(lib) if n.endswith("GetWorkspaceSize")}
    elsewhere = {
        name
        for name in exported
        if re.search("Attention|Quant(ize|Scatter|V3)|AntiQuant|ScatterUpdate", name)
    }
    assert exported - elsewhere == {*OPERATORS, "TransMatmulWeight"}


def ints(*values):
    return Integers(values)


M = ((2, 3), F32)
PLANES = ((1, 2, 4, 4), F32)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Silu", lambda: [((2,), I32), ((2,), F32)], "self has type INT32"),
        ("GeluV2", lambda: [M, 2, M], "approximate is 2"),
        ("SwiGlu", lambda: [M, 1, M], "x has shape [2, 3]"),
        ("Softmax", lambda: [M, 2, M], "dim is 2"),
        ("ReduceSum", lambda: [M, ints(0, -2), False, F32, ((3,), F32)], "dims"),
        ("ArgMax", lambda: [((2, 0), F32), 1, False, ((2,), I32)], "self"),
        ("Permute", lambda: [M, ints(0, 0), M], "dims"),
        ("Slice", lambda: [M, 0, 0, 2, 0, M], "step is 0"),
        ("Cat", lambda: [Tensors([zeros(*M), zeros((2, 4), F32)]), 0, M], "[2, 4]"),
        ("ReflectionPad1d", lambda: [M, ints(3, 0), ((2, 6), F32)], "padding"),
        ("Mm", lambda: [M, M, M, 0], "mat2 has shape [2, 3]"),
        ("Mm", lambda: [M, ((3, 3), F32), M, 4], "cubeMathType is 4"),
        ("LayerNorm", lambda: [M, ints(2), None, None, 0.1, M, None, None], "normalizedShape"),
        ("RotaryPositionEmbedding", lambda: [PLANES, PLANES, PLANES, 4, PLANES], "mode is 4"),
        ("MaxPool", lambda: [PLANES, ints(2), ints(), 0, ints(2), ints(1), 0, PLANES], "pads"),
    ],
)
def test_more_refusals(name, arguments, message):
    refuses(f"aclnn{name}", make_arguments(dict(enumerate(arguments()))), INVALID, message)


@pytest.mark.parametrize(
    ("name", "bad", "arguments"),
    [
        ("GatherV2", -3, lambda index: [M, 0, index, M]),
        ("InplaceIndexFillTensor", 2, lambda _: [M, 0, ints(0, 2), Scalar(1, F32)]),
        ("IndexSelect", -1, lambda index: [M, 0, index, M]),
        ("Embedding", 2, lambda index: [M, index, M]),
        ("InplaceIndexCopy", 2, lambda index: [M, 0, index, Tensor(np.ones(*M))]),
        (
            "ScatterPaKvCache",
            4,
            lambda index: [
                *(token := (((2, 1, 3), F32), ((2, 2, 1, 3), F32))),
                index,
                *token,
                *[None] * 7,
            ],
        ),
    ],
)
def test_a_bad_index_fails_its_task_and_nothing_is_written(name, bad, arguments):
    tensors = make_arguments(dict(enumerate(arguments(Tensor(np.array([0, bad], I32))))))
    tensors[0] = Tensor(np.full(tensors[0].shape, 7, F32))
    ok(launch(f"aclnn{name}", prepare(f"aclnn{name}", *tensors)))
    fails(lib.aclrtSynchronizeStream(NULL), BAD_INDEX, f"[1] is {bad}")
    for tensor in tensors:
        if isinstance(tensor, Tensor):
            tensor.assert_unchanged()


def test_the_private_weight_format_is_plain():
    weight = Tensor(np.ones((3, 4), F16))
    run("aclnnTransMatmulWeight", weight)
    weight.assert_unchanged()
    for shape, dtype, size in ((510, 510), F16, 262144), ((510, 270), I8, 147456):
        dims = ints(*shape)
        assert (
            out("uint64_t", lib.aclnnCalculateMatmulWeightSizeV2, dims.handle, TYPES[dtype]) == size
        )


@pytest.mark.parametrize("dtype", REALS[1:3])
def test_a_cast_from_a_wider_type_rounds_once(dtype):
    """Each value is just above a tie of `dtype`, and exactly on it once it is a FLOAT."""
    tie = 1 + 2.0 ** -(11 if dtype == F16 else 8)
    given = [np.array([tie + 2.0**-40])] + [np.array([int(tie * 2**50) + 1])] * (dtype != F16)
    for x in given:
        assert x.astype(F32).astype(dtype) != stored(x, dtype)
        case = [x, dtype, Want(x, dtype)]
        check("Cast", case, [on_device(None, argument) for argument in case])


def test_rstd_may_have_the_whole_shape_of_x_and_is_then_left_alone():
    x, y, rstd = (Tensor(np.full((2, 3), value, F32)) for value in (2, 0, 7))
    run("aclnnRmsNorm", x, Tensor(np.ones(3, F32)), 0.0, y, rstd)
    y.assert_holds(np.ones((2, 3), F32))
    rstd.assert_unchanged()


def test_a_repeatable_executor_keeps_its_scalar_and_follows_its_tensors():
    a, b, out, moved = (Tensor(np.full(5, value, F32)) for value in (1, 2, 0, 0))
    executor = prepare("aclnnAdd", a, b, Scalar(3, I8), out)
    ok(lib.aclSetAclOpExecutorRepeatable(executor))
    ok(launch("aclnnAdd", executor))
    ok(lib.aclSetOutputTensorAddr(executor, 0, out.handle, moved.memory.address))
    ok(lib.aclSetInputTensorAddr(executor, 1, b.handle, out.memory.address))
    ok(launch("aclnnAdd", executor))
    ok(lib.aclrtSynchronizeStream(NULL))
    ok(lib.aclDestroyAclOpExecutor(executor))
    assert (out.read().tolist(), moved.read().tolist()) == ([7] * 5, [22] * 5)
