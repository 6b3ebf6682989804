"""Models. The library sees only bytes, so types and shapes are held against the model here."""

import contextlib
import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias, Unpack

import numpy as np

from softacl import _native
from softacl._aipp import AippOptions, Batch, Image, aipp
from softacl._arrays import (
    NAMES,
    TYPES,
    Array,
    Operand,
    destination,
    empty,
    from_bytes,
    is_plain,
    plain_source,
    source,
)

Shape: TypeAlias = tuple[int, ...]


@dataclass(frozen=True)
class TensorInfo:
    """An input or an output of a model.

    Attributes:
        name: The ONNX tensor's name.
        dtype: The name of its element type, such as "float32". Images with AIPP are "uint8".
        shape: -1 where it varies. With static AIPP it is that of the images, as their bytes lie;
            with dynamic AIPP it is what AIPP must produce.
        aipp: "static", "dynamic" or None.
        shapes: The shape in each gear, or just the one.
        graph_dtype: The type that the graph has here: with AIPP, the one that AIPP produces.
    """

    name: str
    dtype: str
    shape: Shape
    aipp: Literal["static", "dynamic"] | None
    shapes: tuple[Shape, ...] = field(repr=False)
    graph_dtype: str = field(repr=False)


def _tensor_info(
    name: bytes, code: int, mode: Any, shapes: list[Shape], graph_code: int
) -> TensorInfo:
    shape = tuple(dims[0] if len(set(dims)) == 1 else -1 for dims in zip(*shapes, strict=True))
    text = name.decode(errors="surrogateescape")
    return TensorInfo(text, NAMES[code], shape, mode, tuple(shapes), NAMES[graph_code])


@dataclass(frozen=True)
class _Feed:
    """One input of a run."""

    info: TensorInfo
    operand: Operand
    shape: Shape
    settings: object = None

    def fits(self, gear: int) -> bool:
        wanted = self.info.shapes[gear]
        if self.info.aipp == "static":  # A batch of one and a single channel may be left out.
            return [d for d in wanted if d != 1] == [d for d in self.shape if d != 1]
        pairs = zip(wanted, self.shape, strict=False)
        return len(wanted) == len(self.shape) and all(w in (-1, d) for w, d in pairs)

    def __str__(self) -> str:
        verb = "comes out of AIPP with" if self.settings else "has"
        choices = " or ".join(map(str, dict.fromkeys(self.info.shapes)))
        return f"input {self.info.name!r} {verb} the shape {self.shape}, and takes {choices}"


def _dynamic_feed(info: TensorInfo, image: Image) -> _Feed:
    batch = Batch(image)
    batch.check_normalisation_applies(info.graph_dtype)
    largest = max(shape[0] for shape in info.shapes)
    settings, height, width = batch.settings(max(largest, batch.count))
    return _Feed(info, batch.operand, (batch.count, info.shape[1], height, width), settings)


def _preprocessed(info: TensorInfo, image: Image) -> Array:
    if info.aipp == "static":
        raise TypeError(f"input {info.name!r} has static AIPP, which takes no settings in a run")
    if len(info.shape) != 4:
        raise TypeError(f"input {info.name!r} has the shape {info.shape}; AIPP needs (N, C, H, W)")
    channels = info.shape[1] if info.shape[1] > 0 else None
    tensor = aipp(image.pixels, dtype=info.dtype, channels=channels, **image.options)
    return tensor if tensor.ndim == 4 else tensor[None]


def _feed(info: TensorInfo, value: Any) -> _Feed:
    if info.aipp == "dynamic":
        return _dynamic_feed(info, value if isinstance(value, Image) else Image(value))
    if isinstance(value, Image):
        value = _preprocessed(info, value)
    name, code = f"input {info.name!r}", TYPES[info.dtype]
    operand = plain_source(value, name, code) if is_plain(value) else source(value, name)
    if operand[1] != code:
        raise TypeError(f"{name} has the type {NAMES[operand[1]]}; it must be {info.dtype}")
    return _Feed(info, operand, operand[0].shape)


class Model:
    """A model from a `.om` file of softacl's `atc`, or from an ONNX file.

    Any number of threads may run it at once. It is unloaded by `close`, at the end of a `with`
    block, or when the last reference goes.

    Args:
        model: The file's path, or its content as bytes.

    Attributes:
        inputs: The graph's inputs. Those for gears and AIPP parameters are filled in by `run`.
        outputs: Its outputs.
    """

    def __init__(self, model: str | os.PathLike[str] | bytes) -> None:
        content = os.fsencode(model)
        is_path = not isinstance(model, bytes)
        if is_path and b"\0" in content:
            raise ValueError(f"the path {model!r} has a zero byte")
        self._id = _native.load(content, is_path)
        # Unlike weakref.finalize, __del__ leaves the model open for the program's exit handlers.
        self._unload = [functools.partial(_native.unload, self._id)]
        inputs, outputs, self._gears, self._block_sizes = _native.describe(self._id)
        self.inputs = tuple(_tensor_info(*each) for each in inputs)
        self.outputs = tuple(_tensor_info(*each) for each in outputs)

    def close(self) -> None:
        """Waits for runs on other threads, and unloads the model."""
        with contextlib.suppress(IndexError):
            self._unload.pop()()

    def __del__(self) -> None:
        for unload in self.__dict__.get("_unload", ()):
            unload()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<softacl.Model inputs={list(self.inputs)} outputs={list(self.outputs)}>"

    def __reduce__(self) -> str:
        raise TypeError("a Model cannot be copied or pickled; load it again from its file")

    def __call__(self, *inputs: Any, **options: Unpack[AippOptions]) -> Any:
        """As `run`, but returns the only output by itself, and several as a tuple."""
        outputs = self.run(*inputs, **options)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def run(self, *inputs: Any, **options: Unpack[AippOptions]) -> list[Array]:
        """Runs the model, and returns its outputs in order. The inputs' shapes select the gear.

        Args:
            *inputs: An array or an `Image` for each input, in order; or one dict of them by name.
            **options: AIPP settings (see `AippOptions`) for the inputs that have dynamic AIPP.
                In a model without any, they apply to the first input.
        """
        if not self._unload:
            raise ValueError("the model is closed")
        values = self._with_options(self._in_order(inputs), options)
        feeds = [_feed(info, value) for info, value in zip(self.inputs, values, strict=True)]
        first = values[0] if values else None
        return self._execute(feeds, first.pixels if isinstance(first, Image) else first)

    def _in_order(self, inputs: tuple[Any, ...]) -> list[Any]:
        names = [info.name for info in self.inputs]
        if len(inputs) == 1 and isinstance(inputs[0], Mapping):
            if inputs[0].keys() != set(names):
                raise TypeError(f"the inputs are {list(inputs[0])}; the model takes {names}")
            return [inputs[0][name] for name in names]
        if len(inputs) != len(names):
            raise TypeError(f"there are {len(inputs)} inputs; the model takes {names}")
        return list(inputs)

    def _with_options(self, values: list[Any], options: AippOptions) -> list[Any]:
        if not options:
            return values
        if not values:
            raise TypeError("AIPP settings are given, but the model has no inputs")
        for i in [i for i, info in enumerate(self.inputs) if info.aipp == "dynamic"] or [0]:
            image = values[i] if isinstance(values[i], Image) else Image(values[i])
            values[i] = Image(image.pixels, **(options | image.options))
        return values

    def _gear_of(self, feeds: list[_Feed]) -> int:
        gears = range(len(self._gears) or 1)
        for gear in gears:
            if all(feed.fits(gear) for feed in feeds):
                return gear
        misfits = [feed for feed in feeds if not any(map(feed.fits, gears))]
        reason = "" if misfits else "no one gear fits all inputs: "
        raise ValueError(reason + "; ".join(map(str, misfits or feeds)))

    def _execute(self, feeds: list[_Feed], like: Array) -> list[Array]:
        gear = self._gear_of(feeds)
        extras = [np.array(self._gears[gear], np.int32)] if self._gears else []
        extras += [np.empty(size, np.uint8) for size in self._block_sizes]
        inputs = [feed.operand for feed in feeds] + [source(each, "an input") for each in extras]
        settings = [feed.settings for feed in feeds] + [None] * len(extras)
        outputs = [
            None if self._is_unsized(info) else empty(info.shapes[gear], TYPES[info.dtype], like)
            for info in self.outputs
        ]
        views = [None if each is None else destination(each, "an output") for each in outputs]
        fetched = _native.execute(self._id, (*inputs, *views), tuple(settings))
        return [
            from_bytes(found[1], found[0], TYPES[info.dtype], like) if found else output
            for info, output, found in zip(self.outputs, outputs, fetched, strict=True)
        ]

    @staticmethod
    def _is_unsized(info: TensorInfo) -> bool:
        return -1 in info.shape and any(-1 in shape for shape in info.shapes)
