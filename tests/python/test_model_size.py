"""Small models that describe huge tensors, huge graphs, and weights that conversion leaves alone."""

import numpy as np
import onnx
import pytest
from acl import lib
from models import ATC, Model, convert, dims_of, make_model, node, refusal, tensor
from onnx import helper, numpy_helper
from programs import run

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


def atc_within(mib, folder, source):
    (folder / "m.onnx").write_bytes(source.SerializeToString())
    return run(ATC, "--model=m.onnx", "--framework=5", "--output=m", cwd=folder, most_mib=mib)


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
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) >> 10 for line in status if line.startswith("VmHWM"))


@pytest.mark.parametrize("kind", HUGE_CONSTANTS)
def test_huge_constants_are_not_computed_while_converting_or_loading(tmp_path, kind):
    (tmp_path / "m").write_bytes(HUGE_CONSTANTS[kind]().SerializeToString())
    with open("/proc/self/clear_refs", "w") as control:
        control.write("5")  # Resets the peak.
    before = peak_mib()
    with Model(tmp_path / "m"):
        assert peak_mib() - before < 256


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
    nodes = [node("Max", "x w", "m"), node("ReduceSum", "m", "sum")]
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
