"""The cases of aclnnInplaceQuantScatterV2, and their targets."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from bench.cases import scatter_peers
from bench.cases.common import CLIFF_ALLOWANCE, Row, add_row, bounds, by_isa, growth_trial
from bench.cases.formats import E4M3, E5M2, HIF8, HYBRID, INT8, WIDE_TYPES, Format
from bench.cases.scatter_data import ScatterData, Shape
from bench.device import Device
from bench.native import ffi, loop
from bench.options import AVX2, ONE_THREAD
from bench.trial import Candidate, Comparison, Side, Trial

SHAPES = {
    "prefill": Shape(batch=4, heads=32, length=4096, tokens=2048),
    "chunk": Shape(batch=8, heads=8, length=4096, tokens=64),
    "decode": Shape(batch=32, heads=8, length=4096, tokens=1),
}


# The most time ÷ the bound's with AVX-512 and without, and the least time of a peer ÷ ours.
TARGETS = {
    ("prefill", INT8): (1.15, 1.15, 1.7),
    **{("prefill", to): (1.45, 1.9, 1.8) for to in (E4M3, E5M2, HIF8)},
    ("prefill", HYBRID): (2.1, 3, 1.2),
    ("chunk", INT8): (2.1, 2.2, 1.9),
}

Peer = Callable[[ScatterData, Format], list[Candidate]]
C_LOOPS: dict[str, Peer] = {name: partial(scatter_peers.c_loop, name) for name in ("clang", "gcc")}
FRAMEWORKS: dict[str, Peer] = {
    "PyTorch eager": scatter_peers.torch_eager,
    "torch.compile": scatter_peers.torch_compiled,
    "ONNX Runtime": scatter_peers.onnx_runtime,
}

# Buffers are made at first use, since a filter leaves most trials out.
Data = Callable[[], ScatterData]


def sized(shape: Shape, device: Device) -> Shape:
    if not device.options.tiny:
        return shape
    return replace(shape, batch=2, length=shape.length // 128, tokens=-(-shape.tokens // 128))


def lazy_data(device: Device, shape: Shape, wide: str = "fp16") -> Data:
    return cache(partial(ScatterData, device, sized(shape, device), wide))


def softacl(data: Data, to: Format) -> list[Candidate]:
    device = data().device
    run = device.loop(device.loops.time_softacl_scatter, data().work(to), data().counter)
    return [data().candidate(run, to)]


def kernel_alone(data: Data, to: Format) -> list[Candidate]:
    library = ffi.dlopen(str(data().device.options.build / "bench/softacl_kernel.so"))
    stores = {"streaming": library.time_kernel_streaming, "ordinary": library.time_kernel_ordinary}
    return [
        data().candidate(loop(function, data().work(to), 1, data().counter), to, variant)
        for variant, function in stores.items()
    ]


def bound(data: Data, threads: int, streaming: bool = True) -> list[Candidate]:
    options, work, counter = data().device.options, data().work(INT8), data().counter
    name = "time_scatter_bound"
    return bounds(options, name, work, threads, streaming=[streaming], counter=counter)


def add_peers(trial: Trial, peers: dict[str, Peer], data: Data, to: Format) -> Side:
    """Peers have no other float format, so E4M3 stands for them all."""
    to = INT8 if to == INT8 else E4M3

    def build(peer: Peer) -> list[Candidate]:
        return peer(data(), to)

    return tuple(trial.add(f"{n} {to.name}", partial(build, p))[0] for n, p in peers.items())


def add_details(trial: Trial, case: str, ours: Side, data: Data, to: Format) -> None:
    """Each peer by itself, and the copy with ordinary stores."""
    peers = C_LOOPS | FRAMEWORKS
    names = dict(zip(peers, add_peers(trial, peers, data, to), strict=True))
    (names["Copy, ordinary stores"],) = trial.add("copy", partial(bound, data, 1, streaming=False))
    for column, name in names.items():
        cell = Comparison("scatter-peers", case, column, (name,), ours, needs_peer=True)
        trial.comparisons.append(cell)


def main_trial(device: Device, name: str, wide: str) -> Trial:
    options = device.options
    trial = Trial(f"{options.part.prefix}{name}/{wide}")
    data = lazy_data(device, SHAPES[name], wide)
    for to in INT8, E4M3, E5M2, HIF8, HYBRID:
        case, most, least = (
            f"{name}/{to.name}/{wide}",
            None,
            1.5 if (name, to) == ("decode", INT8) else 1.0,
        )
        if (name, to) in TARGETS:
            *limits, least = TARGETS[name, to]
            most = by_isa(device, *limits)
        ours = trial.add(f"softacl {to.name}", partial(softacl, data, to))
        peers = {"Best peer": (add_peers(trial, C_LOOPS | FRAMEWORKS, data, to), least)}
        must_scale = name == "prefill"
        row = Row("scatter", case, ours, partial(bound, data), most, peers, must_scale)
        add_row(trial, row, options)
        if options.part == ONE_THREAD and name == "decode":
            kernel = trial.add(f"kernel {to.name}", partial(kernel_alone, data, to))
            cell = Comparison("scatter", case, "Kernel ÷ bound", kernel, ("bound",))
            trial.comparisons.append(cell)
        if options.part == ONE_THREAD and to in (INT8, E4M3):
            add_details(trial, case, ours, data, to)
    return trial


def cliffs_of(usual: Shape) -> dict[str, Shape]:
    """Other dims get as many heads as keep the work the same size, and so in the same cache."""
    hidden = usual.heads * usual.dim
    return {
        **{f"dim{d}": replace(usual, dim=d, heads=round(hidden / d)) for d in (64, 80, 96, 256)},
        "bshd": replace(usual, layout="bshd"),
        "bsh": replace(usual, layout="bsh"),
        "slice": replace(usual, sliced=True),
        "2d-indices": replace(usual, paired_indices=True),
        "no-zero-points": replace(usual, zero_points=False),
    }


def cliff_trials(device: Device, name: str) -> Iterator[Trial]:
    usual = lazy_data(device, SHAPES[name])
    for cliff, shape in cliffs_of(SHAPES[name]).items():
        trial, data = Trial(f"cliff/{cliff}/{name}"), lazy_data(device, shape)
        scale = SHAPES[name].elements / shape.elements
        for to in (INT8, E4M3):
            ours = trial.add(f"softacl {to.name}", partial(softacl, data, to))
            base = trial.add(f"usual {to.name}", partial(softacl, usual, to))
            cell = partial(Comparison, "scatter-cliffs", f"cliff/{cliff}/{to.name}", name)
            trial.comparisons.append(cell(ours, base, at_most=CLIFF_ALLOWANCE, scale=scale))
        yield trial


def growth(device: Device, case: str, small: Shape, large: Shape) -> Trial:
    sizes = [lazy_data(device, small), lazy_data(device, large)]
    ours = [partial(softacl, data, INT8) for data in sizes]
    copies = [partial(bound, data, 1) for data in sizes]
    return growth_trial(case, ours, copies, same_work=small.elements == large.elements)


def trials(device: Device) -> Iterator[Trial]:
    part = device.options.part
    for name in ["prefill"] if part == AVX2 else SHAPES:
        for wide in WIDE_TYPES:
            yield main_trial(device, name, wide)
    if part != ONE_THREAD:
        return
    for name in SHAPES:
        yield from cliff_trials(device, name)
    decode, prefill = SHAPES["decode"], SHAPES["prefill"]
    yield growth(device, "growth/cache", decode, replace(decode, length=10 * decode.length))
    few, many = replace(prefill, tokens=400), replace(prefill, tokens=4000)
    yield growth(device, "growth/tokens", few, many)
