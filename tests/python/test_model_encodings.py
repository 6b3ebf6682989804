"""Valid encodings that the onnx package does not write."""

import numpy as np
import pytest
from models import Model, convert, identity, make_model, node, tensor

import onnx


def test_a_model_is_not_taken_for_the_engines_own_format(tmp_path):
    source = identity([1])
    source.doc_string = "ORTM, and more words"
    assert source.SerializeToString()[4:8] == b"ORTM"
    convert(tmp_path, source)


def test_the_later_of_a_dims_value_and_name_holds(tmp_path):
    source = identity([1])
    source.graph.input[0].type.tensor_type.shape.dim[0].denotation = "N"
    (tmp_path / "m").write_bytes(source.SerializeToString().replace(b"\x1a\1N", b"\x12\1N"))
    assert onnx.load(tmp_path / "m").graph.input[0].type.tensor_type.shape.dim[0].dim_param == "N"
    with Model(tmp_path / "m") as model:
        assert model.run(np.float32([1, 2]))[0].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("element", "data", "dims", "entries"),
    [
        ("FLOAT", np.float32([1, 2, 3]).tobytes(), b"\x0a\2\1\3", {}),  # The dims are packed.
        ("FLOAT", np.float32([1, 2, 3]).tobytes(), b"\x08\1\x08\3", {"length": "0"}),
        ("FLOAT8E4M3FN", b"\x38\x40\x44", b"\x08\1\x08\3", {}),
        ("INT4", b"\x21\x03", b"\x08\1\x08\3", {}),
    ],
    ids=["packed", "length 0", "float8", "int4"],
)
def test_the_length_of_external_weights_follows_from_any_shape_and_type(
    tmp_path, element, data, dims, entries
):
    nodes = [node("Cast", "w", "c", to=onnx.TensorProto.FLOAT), node("Add", "x c", "y")]
    source = make_model(nodes, [tensor("x", [1])], ["y"])
    source.opset_import[0].version, source.ir_version = 21, 10
    weights = source.graph.initializer.add(name="w", dims=[1, 3])
    weights.data_type = onnx.TensorProto.DataType.Value(element)
    weights.data_location = "EXTERNAL"
    for key, value in {"location": "w", **entries}.items():
        weights.external_data.add(key=key, value=value)
    (tmp_path / "w").write_bytes(data + bytes(16))
    (tmp_path / "m").write_bytes(source.SerializeToString().replace(b"\x08\1\x08\3", dims))
    with Model(tmp_path / "m") as model:
        assert model.run(np.float32([0]))[0].tolist() == [[1, 2, 3]]
