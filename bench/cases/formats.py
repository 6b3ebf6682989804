"""The number formats, with NumPy's extension types as the reference for outputs."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

from bench.device import Array
from bench.trial import optional_module


@dataclass(frozen=True)
class Format:
    name: str
    dtype: Any
    largest: float
    round_mode: str = "rint"

    def encodes(self, codes: Array, values: Array) -> bool:
        """Whether these bytes are what the FP32 values round to."""
        if self.name == "int8":
            return np.array_equal(codes.view(np.int8), np.rint(values).clip(-128, 127))
        values = values.clip(-self.largest, self.largest)
        if self.round_mode == "hybrid":  # No library has this rounding; it errs by up to a step.
            return np.allclose(codes.view(self.dtype).astype(np.float32), values, 0.5, 2**-14)
        return np.array_equal(codes.view(np.uint8), values.astype(self.dtype).view(np.uint8))


HIFLOAT8_TYPE = optional_module("en_dtypes").hifloat8
INT8 = Format("int8", np.int8, 127)
E4M3 = Format("e4m3", ml_dtypes.float8_e4m3fn, 448)
E5M2 = Format("e5m2", ml_dtypes.float8_e5m2, 57344)
HIF8 = Format("hif8", HIFLOAT8_TYPE, 32768, "round")
HYBRID = Format("hybrid", HIFLOAT8_TYPE, 32768, "hybrid")

WIDE_TYPES: dict[str, Any] = {"fp16": np.float16, "bf16": ml_dtypes.bfloat16}
