"""Small models that describe huge tensors, huge graphs, and weights that are left alone."""

import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from codes import DAMAGED, REFUSED
from library import fails, ffi, lib
from models import (
    HEAD,
    Model,
    atc_within,
    convert,
    dims_of,
    header,
    identity,
    make_model,
    node,
    refusal,
    tensor,
)

import onnx
from onnx import helper, numpy_helper

ONE = np.float32([1])
GIB_OF_FLOATS = 2**28


def adding_the_largest(nodes, **weights):
    """y is x, plus the largest element of `big`."""
    nodes = [*nodes, node("ReduceMax", "big", "m", keepdims=0), node("Add", "x m", "y")]
    return make_model(nodes, [tensor("x", [1])], ["y"], **weights)


def filled(count):
    fill = node("ConstantOfShape", "n", "big", value=numpy_helper.from_array(7 * ONE))
    return adding_the_largest([fill], n=[count])


def with_sparse_weights(*counts, in_a_node=False):
    names = [f"w{i}" for i in range(len(counts))]
    source = adding_the_largest([node("Concat", " ".join(names), "big", axis=0)])
    for name, count in zip(names, counts, strict=True):
        parts = numpy_helper.from_array(7 * ONE, name), numpy_helper.from_array(np.int64([0]))
        sparse = helper.make_sparse_tensor(*parts, [count])
        if in_a_node:
            source.graph.node.insert(0, node("Constant", "", name, sparse_value=sparse))
        else:
            source.graph.sparse_initializer.append(sparse)
    return source


HUGE_CONSTANTS = {
    "ConstantOfShape": lambda: filled(GIB_OF_FLOATS),
    "Expand": lambda: adding_the_largest([node("Expand", "a n", "big")], a=ONE, n=[GIB_OF_FLOATS]),
    "Tile": lambda: adding_the_largest([node("Tile", "a n", "big")], a=ONE, n=[GIB_OF_FLOATS]),
    "Range": lambda: adding_the_largest(
        [node("Range", "a n a", "big")], a=ONE[0], n=np.float32(GIB_OF_FLOATS)
    ),
    "broadcasting": lambda: adding_the_largest(
        [node("Expand", "a s", "p"), node("Expand", "a t", "q"), node("Add", "p q", "big")],
        a=ONE,
        s=[2**14, 1],
        t=[1, 2**14],
    ),
}


def peak_mib():
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10


@contextmanager
def within_mib(most):
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = peak_mib()
    yield
    assert peak_mib() - before < most


@pytest.mark.parametrize("kind", HUGE_CONSTANTS)
def test_huge_constants_are_not_computed_while_converting_or_loading(tmp_path, kind):
    (tmp_path / "m").write_bytes(HUGE_CONSTANTS[kind]().SerializeToString())
    with within_mib(256), Model(tmp_path / "m") as model:
        assert dims_of(lib.aclmdlGetOutputDims, model.desc, 0) == [1]


def test_a_constant_that_is_left_to_each_run_is_right(tmp_path):
    with Model(convert(tmp_path, filled(2**22))) as model:
        assert model.run(ONE)[0].tolist() == [8]


@pytest.mark.parametrize(
    "source",
    [
        lambda: with_sparse_weights(GIB_OF_FLOATS),
        lambda: with_sparse_weights(GIB_OF_FLOATS, in_a_node=True),
        lambda: with_sparse_weights(2**23, 2**23 + 2**16),
        lambda: with_sparse_weights(2**62, 2**62),
    ],
    ids=["one", "in a node", "together", "overflowing"],
)
def test_sparse_weights_that_are_huge_when_dense(tmp_path, source):
    process = atc_within(64, tmp_path, source())
    assert process.returncode == 255 and "bytes when dense; the limit" in process.stderr


def test_sparse_weights_at_the_limit(tmp_path):
    with Model(convert(tmp_path, with_sparse_weights(2**24))) as model:
        assert model.run(ONE)[0].tolist() == [8]


@pytest.mark.parametrize("count", [1025, 4097, 32769])
def test_graphs_on_which_the_engine_spends_less(tmp_path, count):
    nodes = [node("Neg", f"v{i}", f"v{i + 1}") for i in range(count)]
    with Model(convert(tmp_path, make_model(nodes, [tensor("v0", [2])], [f"v{count}"]))) as model:
        assert model.run(np.float32([3, -4]))[0].tolist() == [-3, 4]


def test_conversion_does_not_hand_large_weights_to_the_engine(tmp_path):
    """The file, its copy and the result are three times 64 MiB, and buffers grow by doubling."""
    weights = np.ones((4096, 4096), np.float32)
    source = make_model([node("MatMul", "x w", "y")], [tensor("x", [2, 4096])], ["y"], w=weights)
    process = atc_within(400, tmp_path, source)
    assert process.returncode == 0 and "FLOAT [2, 4096]" in process.stdout, process.stderr


def refused(path, code, reason):
    fails(lib.aclmdlLoadFromFile(bytes(path), ffi.new("uint32_t *")), code, reason)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    (tmp_path / "m").write_bytes(identity([1]).SerializeToString())
    os.truncate(tmp_path / "m", 2**31 + 1)
    with within_mib(16):
        refused(tmp_path / "m", DAMAGED, "the limit is 2 GiB")


def with_too_many_inputs(path):
    path.write_bytes(identity(*[[1]] * 4097).SerializeToString())


def nested_too_deep(path):
    graph = b""
    for number in (6, 5, 1) * 2000:  # An attribute's graph, a node's attribute, a graph's node.
        graph = header(number, len(graph)) + graph
    path.write_bytes(HEAD + header(7, len(graph)) + graph)


def cut_short(path):
    path.write_bytes(identity([1]).SerializeToString()[:-20])


def from_the_vendor(path):
    path.write_bytes(b"IMOD" + bytes(1000))


def ours_with_another_length(path):
    Path(convert(path.parent, identity([1]))).rename(path)
    os.truncate(path, 1000)


@pytest.mark.parametrize(
    ("write", "code", "reason"),
    [
        (with_too_many_inputs, REFUSED, "4097 inputs"),
        (nested_too_deep, DAMAGED, "nested more than 100 deep"),
        (cut_short, DAMAGED, "truncated"),
        (from_the_vendor, 100013, "NPU code"),
        (ours_with_another_length, DAMAGED, "but was written with"),
    ],
)
@pytest.mark.misuse("unsupported")
def test_a_file_that_is_no_model_is_refused(tmp_path, write, code, reason):
    write(tmp_path / "m")
    refused(tmp_path / "m", code, reason)


def constant(name, values):
    """The values go in the field for their type, and not in raw_data."""
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    return node("Constant", "", name, value=helper.make_tensor("", kind, values.shape, values))


def with_functions(source, *bodies):
    """Each body is a definition of our.F, which gives `f`."""
    source.opset_import.append(helper.make_opsetid("our", 1))
    for body in bodies:
        source.functions.append(
            helper.make_function("our", "F", [], ["f"], body, source.opset_import)
        )
    return source


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.int64, np.uint64])
def test_weights_in_branches_and_functions_arrive_whole(tmp_path, dtype):
    a, b = np.random.default_rng(1).integers(200, 2000, (2, 50_000)).astype(dtype)
    branch = helper.make_graph([constant("a", a)], "branch", [], [tensor("a", a.shape, dtype)])
    nodes = [node("If", "yes", "i", then_branch=branch, else_branch=branch)]
    nodes += [node("F", "", "b", domain="our"), node("Concat", "x i b", "y", axis=0)]
    source = make_model(nodes, [tensor("x", [1], dtype)], ["y"], yes=np.bool_(True))
    with Model(convert(tmp_path, with_functions(source, [constant("f", b)]))) as model:
        assert np.array_equal(model.run(a[:1])[0], np.concatenate([a[:1], a, b]))


def test_functions_that_differ_only_in_large_weights_are_told_apart(tmp_path):
    bodies = ([constant("f", np.float32([0] * 50_000 + [last]))] for last in (1, 2))
    assert "two different functions" in refusal(tmp_path, with_functions(identity([1]), *bodies))


def test_weights_in_every_kind_of_field_arrive_whole(tmp_path):
    a, b, c = np.random.default_rng(1).random((3, 50_000), np.float32)
    nodes = [node("Constant", "", "c", value=numpy_helper.from_array(c))]
    nodes += [node("Concat", "x a b c", "y", axis=0)]
    source = make_model(nodes, [tensor("x", [1])], ["y"], a=a)
    source.graph.initializer.append(helper.make_tensor("b", onnx.TensorProto.FLOAT, b.shape, b))
    with Model(convert(tmp_path, source)) as model:
        assert np.array_equal(model.run(ONE)[0], np.concatenate([ONE, a, b, c]))


def output_dims(path):
    with Model(path) as model:
        return dims_of(lib.aclmdlGetOutputDims, model.desc, 0)


def test_a_shape_that_follows_from_large_weights_is_inferred(tmp_path):
    nodes = [node("ReduceSum", "w", "sum"), node("Cast", "sum", "n", to=onnx.TensorProto.INT64)]
    nodes += [node("Expand", "x n", "y")]
    source = make_model(nodes, [tensor("x", ["open", 1])], ["y"], w=np.ones(5000, np.float32))
    assert output_dims(convert(tmp_path, source)) == [-1, 5000]


@pytest.mark.parametrize("ir_version", [3, 8])
def test_a_trial_run_has_the_large_weights(tmp_path, ir_version):
    nodes = [node("Size", "x", "size"), node("Cast", "size", "one", to=onnx.TensorProto.FLOAT)]
    nodes += [node("Max", "one w", "m"), node("ReduceSum", "m", "sum")]
    nodes += [node("Cast", "sum", "n", to=onnx.TensorProto.INT64), node("Expand", "x n", "y")]
    source = make_model(nodes, [tensor("x", [1])], ["y"], w=np.full(5000, 2, np.float32))
    source.ir_version = ir_version
    source.graph.input.append(tensor("w", [5000]))
    assert output_dims(convert(tmp_path, source)) == [10000]


def test_large_weights_of_a_wrong_size_still_fail_at_conversion(tmp_path):
    source = make_model([node("Add", "x w", "y")], [tensor("x", [1])], ["y"], w=np.ones(5000, "f"))
    source.graph.initializer[0].dims[0] += 1
    assert "ONNX Runtime refuses" in refusal(tmp_path, source)


def test_a_wrong_model_with_large_weights_gets_the_engines_reason(tmp_path):
    source = make_model([node("Add", "x w", "y")], [tensor("x", [2])], ["y"], w=np.ones(5000, "f"))
    assert "Incompatible dimensions" in refusal(tmp_path, source)
