"""Quantise and scatter by C loops, PyTorch and ONNX Runtime, to INT8 or E4M3."""

from typing import Any

import numpy as np
from onnx.helper import make_node

from bench import machine, native
from bench.cases.common import python_loop
from bench.cases.formats import INT8, Format
from bench.cases.frameworks import load_torch, onnx_model, ort_call, torch_compile, torch_view
from bench.cases.scatter_data import ScatterData
from bench.trial import Candidate
from onnx import TensorProto


def c_loop(compiler: str, data: ScatterData, to: Format) -> list[Candidate]:
    options = data.device.options
    variants: dict[str, list[str]] = {"": []}
    if machine.cpu_has("avx512f") and not options.part.isa:
        variants["512-bit vectors"] = ["-mprefer-vector-width=512"]
    if compiler == "clang":
        variants["32 at a time"] = [
            *list(variants.values())[-1],
            "-mllvm",
            "-force-vector-width=32",
        ]
    candidates = []
    for variant, flags in variants.items():
        library = native.compile_peer(options, compiler, "c_loop.c", flags)
        machine.versions[compiler] = native.peer_version(library).split()[-1]
        run = native.loop(library.time_c_loop, data.work(to), options.part.threads, data.counter)
        candidates.append(data.candidate(run, to, variant))
    return candidates


def torch_operands(data: ScatterData, to: Format) -> list[Any]:
    arrays = (data.cache.view(to.dtype), data.updates, data.float_scales, data.float_zero_points)
    return [torch_view(array) for array in arrays]


def torch_eager(data: ScatterData, to: Format) -> list[Candidate]:
    torch, shape = load_torch(), data.shape
    cache, updates, scales, zero_points = torch_operands(data, to)
    scratch = torch_view(data.device.zeros(data.updates.shape, np.float32))
    starts = data.starts.tolist()
    sequences = torch.arange(shape.batch)[:, None]
    positions = (torch.from_numpy(data.starts)[..., None] + torch.arange(shape.tokens)).unbind()
    by_token = cache.view(torch.int8).transpose(1, 2)

    def quantise() -> Any:
        scratch.copy_(updates).div_(scales).add_(zero_points)
        if to == INT8:
            return scratch.round_().clamp_(-128, 127)
        return scratch.clamp_(-to.largest, to.largest)

    def by_index(call: int) -> None:
        codes = quantise().to(cache.dtype).view(torch.int8).transpose(1, 2)
        by_token.index_put_((sequences, positions[call % len(positions)]), codes)

    def by_slices(call: int) -> None:
        for into, values, start in zip(cache, quantise(), starts[call % len(starts)], strict=True):
            into.narrow(1, start, shape.tokens).copy_(values)

    # Indexing wins when a call per sequence costs more than its tokens do.
    step = by_index if shape.tokens == 1 else by_slices
    return [data.candidate(python_loop(step, data.counter), to)]


def torch_compiled(data: ScatterData, to: Format) -> list[Candidate]:
    torch, shape = load_torch(), data.shape
    operands, starts = torch_operands(data, to), torch.from_numpy(data.starts).unbind()
    is_int8, largest = to == INT8, to.largest

    def scatter(cache: Any, updates: Any, scales: Any, zero_points: Any, start: Any) -> None:
        values = updates.float() / scales + zero_points
        values = values.round().clamp(-128, 127) if is_int8 else values.clamp(-largest, largest)
        sequences = torch.arange(shape.batch)[:, None, None]
        tokens = start[:, None, None] + torch.arange(shape.tokens)
        cache[sequences, torch.arange(shape.heads)[:, None], tokens] = values.to(cache.dtype)

    compiled = torch_compile(scatter, *operands, starts[0])
    run = python_loop(lambda call: compiled(*operands, starts[call % len(starts)]), data.counter)
    return [data.candidate(run, to)]


def onnx_runtime(data: ScatterData, to: Format) -> list[Candidate]:
    """Its ScatterND takes no FP8, so for E4M3 it is let off the scatter."""
    shape, threads = data.shape, data.device.options.part.threads
    nodes = [
        make_node("Cast", ["updates"], ["wide"], to=TensorProto.FLOAT),
        make_node("Div", ["wide", "scales"], ["scaled"]),
        make_node("Add", ["scaled", "zero_points"], ["shifted"]),
        make_node("QuantizeLinear", ["shifted", "one", "zero"], ["codes"]),
    ]
    constants = {"scales": data.float_scales, "zero_points": data.float_zero_points}
    constants |= {"one": np.ones((), np.float32), "zero": np.zeros((), to.dtype)}
    inputs = {"updates": data.updates}
    start = np.zeros((shape.batch, 1, 1, 1), np.int64)
    if to == INT8:
        heads = np.arange(shape.batch * shape.heads).reshape(shape.batch, shape.heads, 1, 1)
        constants["first_rows"] = heads * shape.length + np.arange(shape.tokens)[:, None]
        nodes.append(make_node("Add", ["first_rows", "start"], ["rows"]))
        nodes.append(make_node("ScatterND", ["cache", "rows", "codes"], ["result"]))
        # With its output bound to its input, ScatterND works in place.
        cache = data.cache.view(np.int8).reshape(-1, shape.dim)
        inputs |= {"cache": cache, "start": start}
        dense, outputs = None, {"result": cache}
    else:
        dense = data.device.zeros(data.updates.shape, np.uint8)
        outputs = {"codes": dense.view(to.dtype)}
    model = onnx_model(nodes, inputs, outputs, constants)
    infer = ort_call(model, list(inputs.values()), list(outputs.values()), threads)

    def step(call: int) -> None:
        start[:, 0, 0, 0] = data.starts[call % len(data.starts)]
        infer()

    return [data.candidate(python_loop(step, data.counter), to, dense=dense)]
