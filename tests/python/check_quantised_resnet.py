"""The demo's ResNet-50, quantised per channel, against its own graph without any optimisation."""

import numpy as np
import onnxruntime
import pytest
import softacl
from command import MEAN, PICTURE, STD
from library import ROOT
from onnxruntime import quantization
from PIL import Image

MODEL = ROOT / ".deps/demo/resnet-50/model.onnx"


def pictures():
    with Image.open(PICTURE) as picture:
        width, height = picture.size
        boxes = [(0, 0, width, height), (0, 0, width // 2, height), (width // 2, 0, width, height)]
        crops = [np.asarray(picture.resize((224, 224), box=box)) for box in boxes]
    for crop in crops + [crop[::-1] for crop in crops]:
        yield ((crop / 255 - MEAN) / STD).transpose(2, 0, 1)[None].astype(np.float32)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, name):
        self.feeds = ({name: picture} for picture in pictures())

    def get_next(self):
        return next(self.feeds, None)


def unoptimised(path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options)


@pytest.mark.parametrize("activations", ["QInt8", "QUInt8"])
def test_it_gives_the_classes_of_its_unoptimised_graph(tmp_path, activations):
    name, path = unoptimised(MODEL).get_inputs()[0].name, tmp_path / "quantised.onnx"
    activation_type = quantization.QuantType[activations]
    quantization.quantize_static(
        MODEL, path, Calibration(name), per_channel=True, activation_type=activation_type
    )
    reference = unoptimised(path)
    with softacl.Model(path) as model:
        ours = [model.run(picture)[0].argmax() for picture in pictures()]
    assert ours == [reference.run(None, {name: picture})[0].argmax() for picture in pictures()]
