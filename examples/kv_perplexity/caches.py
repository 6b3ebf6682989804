"""The caches under comparison. Each takes a layer's queries, keys and values, and attends."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import softacl

from kv_perplexity.gpt2 import Array, exact_attention


@dataclass
class Cache:
    """As it stands, the unquantised case: float32, and no softacl."""

    title: str
    sizes: dict[str, int] = field(default_factory=dict, init=False)  # For a token, by layer.

    def __call__(self, layer: str, q: Array, k: Array, v: Array) -> Array:
        self.sizes[layer] = k[:, 0].nbytes + v[:, 0].nbytes
        return exact_attention(q, k, v)

    @property
    def bytes_per_token(self) -> int:
        return sum(self.sizes.values())


@dataclass
class Calibration:
    """Keeps the largest magnitude of each channel of the keys and of the values."""

    largest: dict[str, Array] = field(default_factory=dict)

    def __call__(self, layer: str, q: Array, k: Array, v: Array) -> Array:
        seen = abs(np.stack([k, v])).max(2, keepdims=True)
        self.largest[layer] = np.maximum(self.largest.get(layer, 1e-6), seen)
        return exact_attention(q, k, v)


@dataclass
class QuantisedCache(Cache):
    format: Any  # None for float16.
    calibration: Calibration | None = None  # Without one, each token gets its own scales.

    def __call__(self, layer: str, q: Array, k: Array, v: Array) -> Array:
        keys, values = np.empty((2, 1, *k.shape), np.uint8 if self.format else np.float16)
        scales = self.calibration.largest[layer] / 127 if self.calibration else (None, None)
        cache = softacl.KVCache(
            keys, values, format=self.format, key_scale=scales[0], value_scale=scales[1]
        )
        cache.append(k[None], v[None])
        by_token = cache.key_scale.nbytes if self.format and not self.calibration else 0
        self.sizes[layer] = 2 * (keys.nbytes + by_token) // k.shape[1]
        result: Array = cache.attend(q[None])[0]
        return result


def all_caches(calibration: Calibration) -> list[Cache]:
    return [
        Cache("Unquantised (FP32)"),
        QuantisedCache("FP16", None),
        QuantisedCache("INT8", "int8"),
        QuantisedCache("INT8, calibrated", "int8", calibration),
        QuantisedCache("FP8 E4M3", "e4m3"),
        QuantisedCache("FP8 E5M2", "e5m2"),
        QuantisedCache("HiFloat8", "hifloat8"),
    ]
