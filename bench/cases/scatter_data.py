"""The buffers of a quantise-and-scatter case, and the check of a candidate's output."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.cases.formats import WIDE_TYPES, Format
from bench.device import Array, Device, address_of, view_of
from bench.native import CallCounter, ffi
from bench.trial import Candidate


@dataclass(frozen=True)
class Shape:
    batch: int
    heads: int
    length: int
    tokens: int
    dim: int = 128
    layout: str = "bhsd"  # Batch, heads, sequence and dim; or "bshd"; or "bsh", with one hidden.
    sliced: bool = False  # The cache is the keys of a larger one that also holds the values.
    paired_indices: bool = False
    zero_points: bool = True

    @property
    def elements(self) -> int:
        return self.batch * self.heads * self.tokens * self.dim

    def dims(self, sequence: int) -> tuple[int, ...]:
        return {
            "bhsd": (self.batch, self.heads, sequence, self.dim),
            "bshd": (self.batch, sequence, self.heads, self.dim),
            "bsh": (self.batch, sequence, self.heads * self.dim),
        }[self.layout]


def starts_of(shape: Shape) -> Array:
    """For each call, where each sequence is written: apart from the others, and moving on."""
    steps = np.arange(max(shape.length // shape.tokens, 8))[:, None]
    places = shape.length - shape.tokens + 1
    starts: Array = (steps * shape.tokens + np.arange(shape.batch) * 389) % places
    return starts


class ScatterData:
    def __init__(self, device: Device, shape: Shape, wide: str) -> None:
        self.device, self.shape = device, shape
        self.axis = shape.layout.index("s")
        self.counter = CallCounter()
        *outer, last = shape.dims(shape.length)
        whole = device.zeros((*outer, last * 2 if shape.sliced else last), np.uint8)
        self.cache = whole[..., :last]
        random = np.random.default_rng(1)
        pattern = random.standard_normal(100_003).astype(WIDE_TYPES[wide])
        self.updates = device.tiled(shape.dims(shape.tokens), pattern)
        types = (np.float32, np.int32) if wide == "fp16" else (pattern.dtype, pattern.dtype)
        self.scales = device.copy_of(random.uniform(0.02, 0.05, last).astype(types[0]))
        self.zero_points = device.copy_of(random.integers(-3, 4, last).astype(types[1]))
        self.float_scales = device.copy_of(self.scales.astype(np.float32))
        self.float_zero_points = device.copy_of(self.zero_points.astype(np.float32))
        self.starts = self.schedule = starts_of(shape)
        if shape.paired_indices:
            rows = np.broadcast_to(np.arange(shape.batch), self.starts.shape)
            self.schedule = np.stack([rows, self.starts], axis=-1)
        self.indices = device.copy_of(self.schedule[0])
        self.round_modes: dict[str, Any] = {}

    def work(self, to: Format) -> Any:
        text = self.round_modes.setdefault(to.round_mode, ffi.new("char[]", to.round_mode.encode()))
        fields = {
            "cache": view_of(self.cache.view(to.dtype)),
            "indices": view_of(self.indices),
            "updates": view_of(self.updates),
            "scales": view_of(self.scales),
            "zero_points": view_of(self.zero_points) if self.shape.zero_points else {},
            "axis": self.axis,
            "round_mode": text,
            "float_scales": address_of(self.float_scales),
            "float_zero_points": address_of(self.float_zero_points),
            "schedule": address_of(self.schedule),
            "steps": len(self.schedule),
            "stream": self.device.stream,
        }
        return ffi.new("scatter_work *", fields)

    def is_right(self, run: Callable[[int], float], to: Format, dense: Array | None) -> bool:
        """Checks some tokens of the first and the last sequence, in the cache or in `dense`."""
        tokens = np.unique(np.linspace(0, self.shape.tokens - 1, 16).astype(int))
        sequences = np.array([[0], [self.shape.batch - 1]])
        starts = self.starts[self.counter.next % len(self.starts)][sequences]
        places = (sequences, tokens + (starts if dense is None else 0))
        written = np.moveaxis(self.cache if dense is None else dense, self.axis, 1)
        written[places] = 0
        run(1)
        values = np.moveaxis(self.updates, self.axis, 1)[sequences, tokens].astype(np.float32)
        values /= self.float_scales
        if self.shape.zero_points:
            values += self.float_zero_points
        return to.encodes(written[places], values)

    def candidate(
        self, run: Callable[[int], float], to: Format, variant: str = "", dense: Array | None = None
    ) -> Candidate:
        return Candidate(run, lambda: self.is_right(run, to, dense), variant)
