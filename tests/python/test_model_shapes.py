"""Shape ranges, how output shapes are settled, and unsized outputs."""

import os
import platform

import numpy as np
import onnxruntime
import pytest
from codes import BAD_RUN, INVALID
from library import NULL, fails, ffi, lib, ok
from models import (
    Dataset,
    Model,
    convert,
    dims_of,
    graph,
    identity,
    load,
    make_model,
    new_stream,
    node,
    ranges_of,
    tensor,
)

from onnx import helper

NONZERO = make_model([node("NonZero", "x", "y")], [tensor("x", [8])], ["y"])
ONES = np.ones(8, np.float32)


def output_of(model, index=0):
    dims = dims_of(lib.aclmdlGetOutputDims, model.desc, index)
    return dims, lib.aclmdlGetOutputSizeByIndex(model.desc, index)


@pytest.mark.parametrize(
    "flags", [{"input_shape": " x0 : 1~8, 3 ; x1:-1"}, {"input_shape_range": "x0:[1~8,3];x1:[-1]"}]
)
def test_ranges(tmp_path, flags):
    path = convert(tmp_path, identity([1, 3], [5], [2]), **flags)
    assert (tmp_path / f"model_linux_{platform.machine()}.om").read_bytes() == path.read_bytes()
    with Model(path) as model:
        assert dims_of(lib.aclmdlGetInputDims, model.desc, 0) == [-1, 3]
        assert [ranges_of(model.desc, i) for i in (0, 1)] == [[(1, 8), (3, 3)], [(0, -1)]]
        assert [lib.aclmdlGetInputSizeByIndex(model.desc, i) for i in range(3)] == [96, 0, 8]
        assert [output_of(model, i) for i in range(3)] == [([-1, 3], 0), ([-1], 0), ([2], 8)]
        for rows, length in [(8, 1000), (1, 0), (3, 7)]:
            arrays = [np.arange(n, dtype=np.float32) for n in (rows * 3, length, 2)]
            arrays[0] = arrays[0].reshape(rows, 3)
            assert [y.tolist() for y in model.run(*arrays)] == [x.tolist() for x in arrays]


def test_a_ranged_input_needs_a_valid_description(tmp_path):
    with Model(convert(tmp_path, identity([1, 3], [1]), input_shape="x0:2~4,3")) as model:
        inputs, outputs = Dataset([36, 4]), Dataset([48, 4])
        inputs.describe(1, [9, 9])  # Ignored, since this input has no range.
        fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, "TensorDesc")
        for shape, reason in [
            ([6], "must have rank 2"),
            ([1, 3], "dim 0 must be from 2 to 4"),
            ([5, 3], "dim 0 must be from 2 to 4"),
            ([2, 2], "dim 1 must be from 3 to 3"),
            ([4, 3], "has 36 bytes; this run needs 48"),
        ]:
            inputs.describe(0, shape)
            fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, reason)
        inputs.describe(0, [3, 3])
        with new_stream() as stream:
            ok(lib.aclmdlExecuteAsync(model.id, inputs.handle, outputs.handle, stream))
            inputs.describe(0, [2, 3])  # Too late for that run.
            ok(lib.aclrtSynchronizeStream(stream))
        assert [outputs.described_shape(i) for i in (0, 1)] == [[3, 3], [1]]
        desc = lib.aclmdlGetDatasetTensorDesc(outputs.handle, 0)
        assert lib.aclGetTensorDescType(desc) == lib.ACL_FLOAT
        assert lib.aclGetTensorDescFormat(desc) == lib.ACL_FORMAT_ND


def test_a_description_too_large_for_any_memory():
    with load(identity(["a", "b"])) as model:
        inputs, outputs = Dataset([4]), Dataset([4])
        inputs.describe(0, [2**62, 4])
        fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, "no memory can")


def test_a_detector_gives_as_many_boxes_as_it_finds():
    source = make_model(
        [node("NonMaxSuppression", "boxes scores most overlap least", "kept")],
        [tensor("boxes", [1, 3, 4]), tensor("scores", [1, 1, 3])],
        ["kept"],
        most=np.int64([9]),
        overlap=np.float32([0.5]),
        least=np.float32([0.2]),
    )
    boxes = np.float32([[[0, 0, 10, 10], [0, 1, 10, 11], [20, 20, 30, 30]]])
    with load(source) as model:
        assert output_of(model) == ([-1, 3], 0)
        dims = ffi.new("aclmdlIODims *")
        fails(lib.aclmdlGetCurOutputDims(model.desc, 0, dims), INVALID, "GetDatasetTensorDesc")
        for scores, kept in [([0.5, 0.9, 0.7], [1, 2]), ([0.9, 0.1, 0.1], [0]), ([0, 0, 0], [])]:
            (got,) = model.run(boxes, np.float32([[scores]]))
            assert got.tolist() == [[0, 0, box] for box in kept]


def test_only_execute_allocates():
    with load(NONZERO) as model:
        inputs, outputs = model.inputs(ONES), Dataset([None])
        status = lib.aclmdlExecuteAsync(model.id, inputs.handle, outputs.handle, NULL)
        fails(status, BAD_RUN, "only aclmdlExecute allocates")
        ok(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle))
        assert lib.aclGetDataBufferSizeV2(outputs.buffers[0]) == 64
        assert model.results(outputs)[0].tolist() == [list(range(8))]
        ok(lib.aclrtFree(lib.aclGetDataBufferAddr(outputs.buffers[0])))
        ok(lib.aclUpdateDataBuffer(outputs.buffers[0], NULL, 64))
        fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, "NULL")


def run_into(model, *places):
    """Runs with output 0 allocated by the library, and the others at these places."""
    inputs, outputs = model.inputs(ONES), Dataset([None])
    for place in places:
        outputs.add(*place)
    status = lib.aclmdlExecute(model.id, inputs.handle, outputs.handle)
    allocated = lib.aclGetDataBufferAddr(outputs.buffers[0])
    assert bool(allocated) == (status == 0)
    assert not allocated or lib.aclrtFree(allocated) == 0
    return status


@pytest.mark.misuse("host-access", "overrun")
def test_a_result_may_outgrow_its_stated_size_only_in_a_block_of_its_own(capfd):
    def new_block():
        address = ffi.new("void **")
        ok(lib.aclrtMalloc(address, 128, lib.ACL_MEM_MALLOC_HUGE_FIRST))
        return ffi.gc(ffi.cast("char *", address[0]), lib.aclrtFree)

    source = make_model(NONZERO.graph.node, NONZERO.graph.input, ["y", "y", "x"])
    host, other = ffi.new("char[64]"), new_block()
    written, inside, split, own = (new_block() for _ in range(4))
    ok(lib.aclrtMemset(written, 128, 0, 128))
    with load(source) as model:
        last = other, 32
        for first in host, written, inside + 8, inside:
            fails(run_into(model, (first, 8), last), BAD_RUN, "has 8 bytes; this run needs 64")
        fails(run_into(model, (split, 8), (split + 64, 32)), BAD_RUN, "output 1")
        capfd.readouterr()
        ok(run_into(model, (own, 8), last))
        ok(run_into(model, (own, 8), last))
        # Checked mode has a finding for it, in its report file.
        warned = 0 if os.environ.get("SOFTACL_CHECK") else 1
        assert capfd.readouterr().err.count("states 8 bytes") == warned
    result = ffi.new("int64_t[8]")
    ok(lib.aclrtMemcpy(result, 64, own, 64, lib.ACL_MEMCPY_DEVICE_TO_HOST))
    assert list(result) == list(range(8))


def reshaped(data, measure="Size"):
    """Nodes that reshape `data` to [2, 3] as y, in a way that inference cannot follow."""
    return [
        node(measure, "x", "sum"),
        node("Cast", "sum", "whole", to=7),
        node("Sub", "whole whole", "zero"),
        node("Add", "zero wanted", "shape"),
        node("Reshape", f"{data} shape", "y"),
    ]


def choice(condition):
    """Nodes whose "picked" is x or x twice, by `condition`."""
    once = graph([node("Identity", "x", "once")], [], [tensor("once", [99])])
    twice = graph([node("Concat", "x x", "twice", axis=0)], [], [tensor("twice", [99])])
    return [
        node(condition, "x", "measure", **({"keepdims": 0} if condition != "Size" else {})),
        node("Cast", "measure", "test", to=9),
        node("If", "test", "picked", then_branch=once, else_branch=twice),
    ]


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (reshaped("x"), ([2, 3], 24)),
        (reshaped("x", "ReduceSum"), ([-1, -1], 0)),
        (choice("Size") + reshaped("picked"), ([2, 3], 24)),
        ([*choice("ReduceMax"), node("Neg", "picked", "y")], ([-1], 0)),
        (choice("ReduceMax") + reshaped("picked"), ([-1, -1], 0)),
        ([node("Unique", "x", "few"), node("Neg", "few", "y")], ([-1], 0)),
        ([node("ReduceMax", "x", "n", keepdims=0), node("Range", "o n l", "y")], ([-1], 0)),
    ],
)
def test_open_dims_are_inferred_unless_they_follow_the_data(nodes, expected):
    constants = {"wanted": np.int64([2, 3]), "o": np.float32(0), "l": np.float32(1)}
    source = make_model(nodes, [tensor("x", [6])], ["y"], **constants)
    x = np.float32([3, 1, 4, 1, 5, 9])
    with load(source) as model:
        assert output_of(model) == expected
        (got,) = model.run(x)
    (want,) = onnxruntime.InferenceSession(source.SerializeToString()).run(None, {"x": x})
    assert got.tolist() == want.tolist()


def test_a_failed_trial_leaves_the_output_unsized():
    source = make_model(
        [node("Sub", "k one", "shape"), node("Reshape", "x shape", "y")],
        [tensor("x", [6]), tensor("k", [2], np.int64)],
        ["y"],
        one=np.int64(1),
    )
    with load(source) as model:
        assert output_of(model) == ([-1, -1], 0)
        assert model.run(ONES[:6], np.int64([4, 3]))[0].shape == (3, 2)


def test_an_unknown_rank_is_not_taken_for_a_scalar():
    nodes = [node("Reshape", "x shape", "y"), node("ReduceSum", "x", "total", keepdims=0)]
    inputs = [tensor("x", [6]), tensor("shape", ["k"], np.int64)]
    with load(make_model(nodes, inputs, [tensor("y", ["a", "b"]), "total"])) as model:
        assert [output_of(model, i) for i in (0, 1)] == [([-1, -1], 0), ([], 4)]
        assert model.run(ONES[:6], np.int64([1, 2, 3]))[0].shape == (1, 2, 3)


def test_data_dependence_inside_a_function_is_seen():
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ours", 1)]
    body = [node("Unique", "a", "b")]
    source = make_model([node("Few", "x", "y", domain="ours")], [tensor("x", [3])], ["y"])
    source.functions.append(helper.make_function("ours", "Few", ["a"], ["b"], body, opsets[:1]))
    source.opset_import.append(opsets[1])
    with load(source) as model:
        assert output_of(model) == ([-1], 0)
        assert model.run(np.float32([2, 1, 2]))[0].tolist() == [1, 2]


def test_an_overridden_input_leaves_no_stale_shape(tmp_path):
    nodes = [node("Neg", "x", "middle"), node("Neg", "middle", "y")]
    source = make_model(nodes, [tensor("x", [1, 2])], [tensor("y", [1, 2])])
    source.graph.value_info.append(tensor("middle", [1, 2]))
    with Model(convert(tmp_path, source, input_shape="x:4,2")) as model:
        assert output_of(model) == ([4, 2], 32)
        assert model.run(ONES.reshape(4, 2))[0].tolist() == [[1, 1]] * 4


def test_gears_with_an_unsized_output(tmp_path):
    with Model(convert(tmp_path, NONZERO, input_shape="x:-1", dynamic_dims="2;3")) as model:
        inputs = model.inputs(ONES, np.int32([3]))
        assert model.execute(inputs)[0].tolist() == [[0, 1, 2]]


@pytest.mark.parametrize(("batch", "factor"), [(1, 2), (3, 5)])
def test_a_fixed_shape_decides_an_if_whose_branches_have_weights(tmp_path, capfd, batch, factor):
    ramp = np.arange(64, dtype=np.float32)
    one, many = (
        graph([node("Mul", "x w", "inner")], [], [tensor("inner")], w=k * ramp) for k in (2, 5)
    )
    nodes = [node("Shape", "x", "rows", end=1), node("Equal", "rows one", "single")]
    nodes += [node("If", "single", "y", then_branch=one, else_branch=many)]
    source = make_model(nodes, [tensor("x", ["batch", 64])], ["y"], one=[1])
    with Model(convert(tmp_path, source, input_shape=f"x:{batch},64")) as model:
        (y,) = model.run(np.ones((batch, 64), np.float32))
    assert y.tolist() == [(factor * ramp).tolist()] * batch
    assert capfd.readouterr().err == ""
