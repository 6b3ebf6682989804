"""How time and memory grow when the work is ten times the usual. Run it with `make growth`."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download

import onnx
from bench.machine import cpu_name
from onnx import helper, numpy_helper

RUNS = 7
RUNTIME_WORK = {
    "Live blocks of 256 bytes": ("blocks", 10_000),
    "Streams, each with a task": ("streams", 100),
    "Queued tasks": ("tasks", 6_000),
    "Decode steps": ("steps", 10_000),
}

Cost = tuple[float, float]  # Seconds and MiB.


def chain(operators: list[str], width: int = 16) -> onnx.ModelProto:
    """Each MatMul and Add has weights of its own."""
    random = np.random.default_rng(0)
    shapes = {"MatMul": (width, width), "Add": (width,)}
    nodes, weights = [], []
    for i, operator in enumerate(operators):
        inputs = [f"v{i}"]
        if operator in shapes:
            inputs.append(f"w{i}")
            weights.append(numpy_helper.from_array(random.random(shapes[operator], "f"), f"w{i}"))
        nodes.append(helper.make_node(operator, inputs, [f"v{i + 1}"], f"n{i}"))
    first = helper.make_tensor_value_info("v0", onnx.TensorProto.FLOAT, [4, width])
    last = onnx.ValueInfoProto(name=f"v{len(nodes)}")
    graph = helper.make_graph(nodes, "chain", [first], [last], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def side_by_side(path: str, count: int) -> onnx.ModelProto:
    """Copies of a network that share nothing."""
    original = onnx.load(path)
    model = onnx.ModelProto(ir_version=original.ir_version, opset_import=original.opset_import)
    for i in range(count):
        model.graph.MergeFrom(onnx.compose.add_prefix_graph(original.graph, f"copy{i}/"))
    return model


def model_makers() -> dict[str, Callable[[int], onnx.ModelProto]]:
    minilm = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", local_dir=".deps/minilm")
    return {
        "Weights of 16 MiB": lambda n: chain(["MatMul"] * 6 * n, 2048),
        "Nodes without weights": lambda n: chain(["Neg", "Tanh"] * 500 * n),
        "Nodes of ResNet-50": lambda n: side_by_side(".deps/demo/resnet-50/model.onnx", n),
        "Nodes of MiniLM": lambda n: side_by_side(minilm, n),
        "Nodes that all fuse": lambda n: chain(["MatMul", "Add", "Relu"] * 333 * n),
    }


def least_costs(program: str, kind: str, arguments: list[str]) -> list[Cost]:
    """Each run is a process of its own, and the sizes take turns.

    The least counts, since a virtual machine's first touch of fresh pages can triple a run.
    """
    rounds = [
        [subprocess.check_output([program, kind, argument]).split() for argument in arguments]
        for _ in range(RUNS)
    ]
    return [
        (
            min(float(seconds) for seconds, _ in runs),
            min(int(kib) for _, kib in runs) / 1024,
        )
        for runs in zip(*rounds, strict=True)
    ]


def row(name: str, count: int, usual: Cost, tenfold: Cost) -> str:
    time = f"{usual[0] * 1e3:,.1f} and {tenfold[0] * 1e3:,.0f} ms | {tenfold[0] / usual[0]:.1f}"
    memory = f"{usual[1]:,.1f} and {tenfold[1]:,.1f} MiB | {tenfold[1] / usual[1]:.1f}"
    return f"| {name} | {count:,} | {time} | {memory} |"


def rows(program: str, folder: Path) -> Iterator[str]:
    for name, (kind, count) in RUNTIME_WORK.items():
        yield row(name, count, *least_costs(program, kind, [str(count), str(10 * count)]))
    paths = [str(folder / name) for name in ("tiny", "usual", "tenfold")]
    onnx.save(chain(["Neg"]), paths[0])
    for name, make in model_makers().items():
        usual = make(1)
        onnx.save(usual, paths[1])
        onnx.save(make(10), paths[2])
        # Starting the engine costs the same each time, and would flatter the ratios.
        start, *costs = least_costs(program, "model", paths)
        net = [(seconds - start[0], mib - start[1]) for seconds, mib in costs]
        yield row(name, len(usual.graph.node), *net)


def main() -> None:
    print(f"{cpu_name()}; the least of {RUNS} runs\n")
    print("| Work | Usual count | Time | Ratio | Memory | Ratio |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for line in rows(sys.argv[1], Path(folder)):
            print(line, flush=True)


if __name__ == "__main__":
    main()
