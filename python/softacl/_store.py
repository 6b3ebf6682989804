"""The keys or the values of a cache: the caller's array of codes, and its scales."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from softacl import _native
from softacl._arrays import NAMES, Array, Operand, check_floats, destination, empty, source, widened
from softacl._quant import FORMATS, Format, in_format
from softacl._scales import aligned, as_float32, check_broadcast, decoded


class _Range(NamedTuple):
    top: float  # What the largest magnitude of a token becomes.
    low: float  # Quotients beyond these two would round to a code that does not exist.
    high: float


_RANGES = {
    _native.INT8: _Range(127, -128.5, 127.49999),
    _native.FLOAT8_E4M3FN: _Range(448, -464, 464),
    _native.FLOAT8_E5M2: _Range(57344, -61439, 61439),
    _native.HIFLOAT8: _Range(15, -40959, 40959),  # Its finest steps end at 15.
}
_HALVES = (_native.FLOAT16, _native.BF16)
_ONE = np.ones(1, np.float32), _native.FLOAT
# The values of keyAntiquantMode.
_BY_CHANNEL, _BY_TOKEN, _BY_SLOT = 0, 3, 5


class Encoded(NamedTuple):
    codes: Array
    scales: Array  # None unless each token has its own.
    saturated: int


class Store:
    """Its views are (batch or block, token, head, channel), whatever the caller's layout."""

    def __init__(
        self, array: Array, name: str, format: Format | None, scale: Array, paged: bool
    ) -> None:
        self.array, self.name, self.paged = array, name, paged
        view, self.type = in_format(destination(array, name), format, name)
        if self.type not in (*FORMATS.values(), *_HALVES):
            raise TypeError(
                f"{name} has the type {NAMES[self.type]}; it must be int8, an 8-bit float, "
                "float16, bfloat16, or uint8 with a format"
            )
        if view.ndim != 4 or not view.flags.writeable or min(view.strides, default=0) < 0:
            raise ValueError(
                f"{name} has the shape {view.shape} and strides {view.strides}; it must have four "
                "dimensions, be writable, and have no negative stride"
            )
        self.codes = self._by_token(view.view(f"u{view.itemsize}"))
        self.is_dynamic = scale is None and self.type not in _HALVES
        self.scale: Array = None
        if self.is_dynamic:
            self.scale = empty((*view.shape[:3], 1), _native.FLOAT, array)
            self.scale[...] = 0
        elif scale is not None:
            self.scale = self._fixed_scale(scale, view.shape)
        self.scales = None if self.scale is None else self._by_token(source(self.scale, name)[0])

    def _by_token(self, view: Array) -> Array:
        return view if self.paged else view.swapaxes(1, 2)

    def _fixed_scale(self, given: Array, shape: tuple[int, ...]) -> Array:
        name = f"{self.name[:-1]}_scale"
        if self.type in _HALVES:
            raise ValueError(
                f"{name} is given, but {self.name} has the type {NAMES[self.type]}, which needs "
                "none"
            )
        scale = aligned(as_float32(given, name), 4, -1).copy()
        check_broadcast(shape, **{name: scale})
        if not ((scale > 0) & (scale < np.inf)).all():
            raise ValueError(f"{name} is {given!r:.200}; it must be positive and finite")
        if scale.shape[3] > 1 and self._by_token(scale).shape[:2] != (1, 1):
            raise ValueError(
                f"{name} has the shape {scale.shape}; one that varies by channel may otherwise "
                "vary only by head"
            )
        return scale

    def encode(self, tokens: Operand, places: tuple[Array, Array]) -> Encoded:
        """`tokens` is (N, heads, channels), and `places` says where each will go."""
        check_floats(tokens, self.name)
        codes = np.empty(tokens[0].shape, self.codes.dtype)
        if self.scales is None:
            _native.cast((codes, self.type), tokens)
            return Encoded(codes, None, 0)
        if self.is_dynamic and self.type == _native.INT8:
            scales = np.empty((*codes.shape[:2], 1), np.float32)
            _native.dynamic_quant((codes, self.type), (scales, _native.FLOAT), tokens)
            return Encoded(codes, scales, 0)
        wide, limits = widened(tokens), _RANGES[self.type]
        if self.is_dynamic:
            scales = abs(wide).max(-1, keepdims=True, initial=0) / np.float32(limits.top)
        else:
            scales = np.broadcast_to(self.scales, (*self.codes.shape[:3], self.scales.shape[3]))[
                places
            ]
        with np.errstate(all="ignore"):
            quotients = wide / np.where(scales == 0, np.float32(1), scales)
        _native.quantize((codes, self.type), (quotients, _native.FLOAT), _ONE, None, -1)
        if self.is_dynamic:
            return Encoded(codes, scales, 0)
        inside = np.count_nonzero((quotients >= limits.low) & (quotients <= limits.high))
        return Encoded(codes, None, codes.size - int(inside))

    def write(self, encoded: Encoded, places: tuple[Array, Array]) -> None:
        destination(self.array, self.name)
        self.codes[places] = encoded.codes
        if encoded.scales is not None:
            destination(self.scale, self.name)
            self.scales[places] = encoded.scales  # type: ignore[index]

    def operands(self) -> tuple[Operand, Operand | None, int]:
        """The codes and the scales as attention takes them, and the scales' mode."""
        codes = self.codes.swapaxes(1, 2), self.type
        if self.scales is None:
            return codes, None, _BY_CHANNEL
        outer, tokens, heads, channels = self.codes.shape
        if self.scales.shape[:2] == (1, 1):
            return (
                codes,
                (np.broadcast_to(self.scales[0, 0], (heads, channels)), _native.FLOAT),
                _BY_CHANNEL,
            )
        scales = np.broadcast_to(self.scales[..., 0], (outer, tokens, heads)).swapaxes(1, 2)
        return codes, (scales, _native.FLOAT), _BY_SLOT if self.paged else _BY_TOKEN

    def dequantize(self) -> Any:
        values = decoded((self.codes, self.type))
        out = empty(self._by_token(values).shape, _native.FLOAT, self.array)
        with np.errstate(invalid="ignore"):
            self._by_token(destination(out, "out")[0])[...] = (
                values if self.scales is None else values * self.scales
            )
        return out
