"""The demo's two classifiers, as ONNX. Both map normalised RGB to a probability for each label."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import onnx
from onnx import helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

INPUT_SHAPE = (1, 3, 224, 224)
MEAN = np.array([123.675, 116.28, 103.53])
STD = np.array([58.395, 57.12, 57.375])
BATCH_NORM_EPSILON = 1e-5
COLOURS = {
    "black": (0, 0, 0),
    "grey": (128, 128, 128),
    "white": (255, 255, 255),
    "red": (220, 30, 30),
    "brown": (140, 80, 40),
    "yellow": (230, 210, 50),
    "green": (50, 150, 60),
    "blue": (40, 80, 180),
}


class Graph:
    """Collects nodes. Each method returns the name of the tensor that it makes."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, values: ArrayLike) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def classifier(self, features: str, weight: NDArray[Any], bias: ArrayLike) -> onnx.ModelProto:
        """Ends the graph with an average over the picture, a linear layer and a softmax."""
        pooled = self.add("Flatten", self.add("GlobalAveragePool", features))
        scores = self.add("Gemm", pooled, self.constant(weight), self.constant(bias), transB=1)
        self.nodes.append(helper.make_node("Softmax", [scores], ["probabilities"], "softmax"))
        image = helper.make_tensor_value_info("image", onnx.TensorProto.FLOAT, INPUT_SHAPE)
        result = helper.make_tensor_value_info(
            "probabilities", onnx.TensorProto.FLOAT, (1, len(weight))
        )
        graph = helper.make_graph(self.nodes, "classifier", [image], [result], self.constants)
        return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


def convolution(graph: Graph, weights: Weights, name: str, source: str, stride: int = 1) -> str:
    """A convolution, with the batch normalisation that follows it folded in."""
    kernel = weights[f"{name}.convolution.weight"]
    gain, offset, mean, variance = (
        weights[f"{name}.normalization.{part}"]
        for part in ("weight", "bias", "running_mean", "running_var")
    )
    scale = gain / np.sqrt(variance + BATCH_NORM_EPSILON)
    folded = graph.constant(kernel * scale[:, None, None, None])
    bias = graph.constant(offset - mean * scale)
    pads = [kernel.shape[-1] // 2] * 4
    return graph.add("Conv", source, folded, bias, strides=[stride] * 2, pads=pads)


def bottleneck(graph: Graph, weights: Weights, name: str, source: str, stride: int) -> str:
    x = graph.add("Relu", convolution(graph, weights, f"{name}.layer.0", source))
    x = graph.add("Relu", convolution(graph, weights, f"{name}.layer.1", x, stride))
    x = convolution(graph, weights, f"{name}.layer.2", x)
    if f"{name}.shortcut.convolution.weight" in weights:
        source = convolution(graph, weights, f"{name}.shortcut", source, stride)
    return graph.add("Relu", graph.add("Add", x, source))


def resnet(weights: Weights, depths: Sequence[int]) -> onnx.ModelProto:
    """ResNet v1.5, from weights named as Hugging Face's transformers names them."""
    graph = Graph()
    x = graph.add("Relu", convolution(graph, weights, "resnet.embedder.embedder", "image", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(depths):
        for layer in range(depth):
            stride = 2 if stage > 0 and layer == 0 else 1
            name = f"resnet.encoder.stages.{stage}.layers.{layer}"
            x = bottleneck(graph, weights, name, x, stride)
    return graph.classifier(x, weights["classifier.1.weight"], weights["classifier.1.bias"])


def colour_namer() -> onnx.ModelProto:
    """Picks the nearest of COLOURS to the picture's mean, so a wrong colour conversion shows."""
    centres = (np.array(list(COLOURS.values())) - MEAN) / STD
    # The squared distance to each centre, negated, less the term that all share.
    return Graph().classifier("image", 2 * centres, -(centres**2).sum(axis=1))
