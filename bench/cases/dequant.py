"""Reading the prefill case back with aclnnAscendAntiQuant."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from bench.cases.common import Row, add_row, bounds, by_isa, python_loop
from bench.cases.formats import E4M3, E5M2, HIF8, INT8, WIDE_TYPES, Format
from bench.cases.frameworks import torch_compile, torch_view
from bench.cases.scatter import SHAPES, sized
from bench.device import Device, view_of
from bench.native import ffi
from bench.options import TWO_THREADS
from bench.trial import Candidate, Trial


class DequantData:
    def __init__(self, device: Device, source: Format, wide: str) -> None:
        self.device, shape = device, sized(SHAPES["prefill"], device)
        random = np.random.default_rng(1)
        numbers = (30 * random.standard_normal(100_003, np.float32)).clip(-127, 127)
        self.codes = device.tiled(shape.dims(shape.tokens), numbers.astype(source.dtype))
        self.values = device.zeros(self.codes.shape, WIDE_TYPES[wide])
        self.scales = device.copy_of(random.uniform(0.02, 0.05, shape.dim).astype(np.float32))
        self.offsets = device.copy_of(random.integers(-3, 4, shape.dim).astype(np.float32))
        self.arrays = (self.codes, self.scales, self.offsets, self.values)
        self.work = ffi.new("dequant_work *", [*map(view_of, self.arrays), device.stream])

    def candidate(self, run: Callable[[int], float]) -> Candidate:
        def is_right() -> bool:
            sample = ([0, -1], [0, -1])  # The first head of all, and the last.
            self.values[sample] = 0
            run(1)
            exact = (self.codes[sample].astype(np.float32) + self.offsets) * self.scales
            return self.values[sample].tobytes() == exact.astype(self.values.dtype).tobytes()

        return Candidate(run, is_right)


# Buffers are made at first use, since a filter leaves most trials out.
Data = Callable[[], DequantData]


def softacl(data: Data) -> list[Candidate]:
    device = data().device
    return [data().candidate(device.loop(device.loops.time_softacl_dequant, data().work))]


def bound(data: Data, threads: int) -> list[Candidate]:
    return bounds(data().device.options, "time_dequant_bound", data().work, threads)


def torch_eager(data: Data) -> list[Candidate]:
    codes, scales, offsets, values = map(torch_view, data().arrays)
    scratch = torch_view(data().device.zeros(codes.shape, np.float32))
    run = python_loop(lambda _: values.copy_(scratch.copy_(codes).add_(offsets).mul_(scales)))
    return [data().candidate(run)]


def torch_compiled(data: Data) -> list[Candidate]:
    def dequantise(codes: Any, scales: Any, offsets: Any, values: Any) -> None:
        values.copy_((codes.float() + offsets) * scales)

    operands = [torch_view(array) for array in data().arrays]
    compiled = torch_compile(dequantise, *operands)
    return [data().candidate(python_loop(lambda _: compiled(*operands)))]


def trial_of(device: Device, source: Format, wide: str) -> Trial:
    case, data = f"dequant/{source.name}/{wide}", cache(partial(DequantData, device, source, wide))
    trial = Trial(case)
    ours = trial.add("softacl", partial(softacl, data))
    torch = trial.add("PyTorch eager", partial(torch_eager, data))
    torch += trial.add("torch.compile", partial(torch_compiled, data))
    peers = {} if source == HIF8 else {"Best peer": (torch, 4.0)}  # PyTorch has no HiFloat8.
    row = Row(
        "dequant",
        case,
        ours,
        partial(bound, data),
        by_isa(device, 1.1, 1.6),
        peers,
        must_scale=False,
    )
    add_row(trial, row, device.options)
    return trial


def trials(device: Device) -> Iterator[Trial]:
    if device.options.part != TWO_THREADS:
        for source in (INT8, E4M3, E5M2, HIF8):
            for wide in WIDE_TYPES:
                yield trial_of(device, source, wide)
