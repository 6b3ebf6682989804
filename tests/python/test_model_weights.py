"""Weights that lie in files beside a model."""

import os

import numpy as np
import pytest
from codes import BAD_PATH
from library import fails, ffi, lib
from models import Model, convert, graph, make_model, node, refusal, tensor

import onnx
from onnx import numpy_helper

X = np.float32([[-1.5, 2.75], [100.25, -4]])
BIAS = np.float32([1, 2])


def with_external_bias(**entries):
    source = make_model([node("Add", "x bias", "y")], [tensor("x", [2, 2])], ["y"], bias=BIAS)
    (bias,) = source.graph.initializer
    bias.ClearField("raw_data")
    bias.data_location = onnx.TensorProto.EXTERNAL
    for key, value in entries.items():
        bias.external_data.add(key=key, value=str(value))
    return source


def test_external_weights_are_folded_in(tmp_path):
    constant = node("Constant", "", "k", value=numpy_helper.from_array(X))
    branch = graph([node("Mul", "sum scale", "inner")], [], [tensor("inner")], scale=BIAS * 2)
    nodes = [
        constant,
        node("Sum", "x k bias", "sum"),
        node("If", "c", "y", then_branch=branch, else_branch=branch),
    ]
    source = make_model(nodes, [tensor("x", [2, 2]), tensor("c", [], np.bool_)], ["y"], bias=BIAS)
    options = {"location": "weights", "size_threshold": 0, "convert_attribute": True}
    onnx.save(source, tmp_path / "split.onnx", save_as_external_data=True, **options)
    assert X.tobytes() in (tmp_path / "weights").read_bytes()
    path, want = convert(tmp_path, source, model=tmp_path / "split.onnx"), (2 * X + BIAS) * BIAS * 2
    with Model(tmp_path / "split.onnx") as model:
        assert model.run(X, np.array(True))[0].tolist() == want.tolist()
    (tmp_path / "weights").unlink()
    with Model(path) as model:
        assert model.run(X, np.array(True))[0].tolist() == want.tolist()
    data, id = (tmp_path / "split.onnx").read_bytes(), ffi.new("uint32_t *")
    fails(lib.aclmdlLoadFromMem(data, len(data), id), BAD_PATH, "a model in memory")


def test_external_weights_without_a_length_take_that_of_their_shape(tmp_path):
    (tmp_path / "w").write_bytes(bytes(4) + BIAS.tobytes() + bytes(4))
    with Model(convert(tmp_path, with_external_bias(location="w", offset=4))) as model:
        assert model.run(X)[0].tolist() == (X + BIAS).tolist()


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ({"location": "../w"}, "inside the model's folder"),
        ({"location": "a/../../w"}, "inside the model's folder"),
        ({"location": "/w"}, "relative"),
        ({"location": "missing"}, "No such file"),
        ({"location": "."}, "Is a directory"),
        ({"location": "w", "offset": "-1"}, "must be a number"),
        ({"location": "w", "offset": 2**31 - 4}, "has only 2147483648"),
        ({"location": "w", "length": 2**31}, "the limit is 2 GiB"),
    ],
)
def test_external_weights_that_are_refused(tmp_path, entries, reason):
    (tmp_path / "w").touch()
    os.truncate(tmp_path / "w", 2**31)
    assert reason in refusal(tmp_path, with_external_bias(**entries))
