"""The caches under comparison. Each writes keys or values with softacl, and reads them back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import softacl

from kv_perplexity.gpt2 import Array


@dataclass
class Calibration:
    """Passes everything through unchanged, and keeps the largest magnitude of each channel."""

    largest: dict[str, Array] = field(default_factory=dict)

    def __call__(self, name: str, x: Array) -> Array:
        self.largest[name] = np.maximum(self.largest.get(name, 1e-6), abs(x).max(0))
        return x


@dataclass
class Cache:
    """As it stands, the unquantised case: float32, and no softacl."""

    title: str
    sizes: dict[str, int] = field(default_factory=dict, init=False)

    def __call__(self, name: str, x: Array) -> Array:
        stored, back = self.round_trip(name, x)
        self.sizes[name] = stored.nbytes // len(x)
        return back.astype(np.float32).reshape(x.shape)

    def round_trip(self, name: str, x: Array) -> tuple[Array, Array]:
        return x, x

    @property
    def bytes_per_token(self) -> int:
        return sum(self.sizes.values())


class HalfCache(Cache):
    def round_trip(self, name: str, x: Array) -> tuple[Array, Array]:
        updates = x[None].astype(np.float16)
        cache = softacl.scatter_(np.empty((1, *x.shape), np.float16), [0], updates)
        return cache, cache


@dataclass
class ByteCache(Cache):
    calibration: Calibration
    format: Any
    top: float  # The code's value for a channel's largest calibrated magnitude.
    round_mode: Any = None

    def round_trip(self, name: str, x: Array) -> tuple[Array, Array]:
        # Heads and their dims are one dimension here, so that each pair has its own scale.
        cache = np.empty((1, *x.shape), np.uint8)
        scale = self.calibration.largest[name] / self.top
        updates = x[None].astype(np.float16)
        softacl.quant_scatter_(
            cache, [0], updates, scale, format=self.format, round_mode=self.round_mode
        )
        return cache, softacl.dequantize(cache, scale, format=self.format)


def all_caches(calibration: Calibration) -> list[Cache]:
    """The FP8 formats lose nothing by leaving room for values twice as large as any calibrated.

    HiFloat8 is most precise from 1/8 up to 16, and has its room above that.
    """
    return [
        Cache("Unquantised (FP32)"),
        HalfCache("FP16"),
        ByteCache("INT8", calibration, "int8", 127),
        ByteCache("FP8 E4M3", calibration, "e4m3", 448 / 2),
        ByteCache("FP8 E5M2", calibration, "e5m2", 57344 / 2),
        ByteCache("HiFloat8, round", calibration, "hifloat8", 15, "round"),
        ByteCache("HiFloat8, hybrid", calibration, "hifloat8", 15, "hybrid"),
    ]
