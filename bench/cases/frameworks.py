"""PyTorch and ONNX Runtime, set up to do their best on softacl's own buffers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import onnx
from bench import machine
from bench.device import Array
from bench.trial import Missing, optional_module
from onnx import helper, numpy_helper


def load_torch() -> Any:
    torch = optional_module("torch")
    torch.set_grad_enabled(False)
    machine.versions["PyTorch"] = torch.__version__
    return torch


def torch_view(array: Array) -> Any:
    """A tensor on the array's memory. PyTorch cannot take NumPy's extension types directly."""
    torch = load_torch()
    return torch.from_numpy(array.view(f"i{array.itemsize}")).view(getattr(torch, array.dtype.name))


def torch_compile(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """Compiles for these arguments, and refuses scalar code, which would flatter us."""
    torch = load_torch()
    # All cases compile the same few functions, which would otherwise hit the recompile limit.
    torch._dynamo.config.recompile_limit = 64
    # Its check of the indices would run in the innermost loop.
    settings = {"fullgraph": True, "dynamic": False, "options": {"assert_indirect_indexing": False}}
    compiled: Callable[..., Any] = torch.compile(function, **settings)
    _, sources = optional_module("torch._inductor.utils").run_and_get_code(compiled, *arguments)
    if not any("at::vec::" in source for source in sources):
        raise Missing("torch.compile did not vectorise its code")
    return compiled


def onnx_type(array: Array) -> int:
    return helper.np_dtype_to_tensor_dtype(array.dtype)


def onnx_model(
    nodes: Sequence[onnx.NodeProto],
    inputs: dict[str, Array],
    outputs: dict[str, Array],
    constants: dict[str, Array],
) -> bytes:
    """The arrays of `inputs` and `outputs` give only their types and shapes."""

    def declare(arrays: dict[str, Array]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(n, onnx_type(a), a.shape) for n, a in arrays.items()]

    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "bench", declare(inputs), declare(outputs), initializers)
    opsets = [helper.make_opsetid(d, 1 if d else 21) for d in {node.domain for node in nodes}]
    model = helper.make_model(graph, ir_version=10, opset_imports=opsets)
    return bytes(model.SerializeToString())


def identity_model(tensor: Array) -> bytes:
    return onnx_model(
        [helper.make_node("Identity", ["x"], ["y"])], {"x": tensor}, {"y": tensor}, {}
    )


def idle_model(tensor: Array, result: Array) -> bytes:
    """A model that does next to nothing: it returns its input's first element."""
    bounds = {"starts": np.zeros(4, np.int64), "ends": np.ones(4, np.int64)}
    node = helper.make_node("Slice", ["x", *bounds], ["y"])
    return onnx_model([node], {"x": tensor}, {"y": result}, bounds)


def ort_call(
    model: bytes, inputs: Sequence[Array], outputs: Sequence[Array], threads: int
) -> Callable[[], object]:
    """Runs the model with its inputs and outputs bound to these arrays, so nothing is copied."""
    ort = optional_module("onnxruntime")
    machine.versions["ONNX Runtime"] = ort.__version__
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads would otherwise spin through the next candidate's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for bind, names, arrays in (
        (binding.bind_input, session.get_inputs(), inputs),
        (binding.bind_output, session.get_outputs(), outputs),
    ):
        for declared, array in zip(names, arrays, strict=True):
            bind(declared.name, "cpu", 0, onnx_type(array), array.shape, array.ctypes.data)
    binding.arrays = inputs, outputs  # It holds only their addresses.
    return lambda: session.run_with_iobinding(binding)
