"""Models. The library sees only bytes, so types and shapes are held against the model here."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from softacl import _native
from softacl._aipp import AippOptions, Image
from softacl._arrays import (
    TYPES,
    Array,
    destination,
    empty,
    from_bytes,
    source,
)
from softacl._feeds import Feed, TensorInfo, feed_for, tensor_info
from softacl._geometry import PictureMap

if TYPE_CHECKING:
    from typing import Self, Unpack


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
        self.inputs = tuple(tensor_info(*each) for each in inputs)
        self.outputs = tuple(tensor_info(*each) for each in outputs)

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

    def __call__(
        self, *inputs: Any, return_map: bool = False, **options: Unpack[AippOptions]
    ) -> Any:
        """As `run`, but returns the only output by itself, and several as a tuple."""
        outputs, feeds = self._run(inputs, options)
        result = outputs[0] if len(outputs) == 1 else tuple(outputs)
        return (result, self._picture_map(feeds)) if return_map else result

    def run(self, *inputs: Any, return_map: bool = False, **options: Unpack[AippOptions]) -> Any:
        """Runs the model, and returns its outputs in order. The inputs' shapes select the gear.

        A batch of images that is short of a gear is padded, and the outputs are cut back to it.

        Args:
            *inputs: An array or an `Image` for each input, in order; or one dict of them by name.
            return_map: Also returns the `PictureMap` of the first input that has AIPP settings.
            **options: AIPP settings (see `AippOptions`) for the inputs that have dynamic AIPP.
                In a model without any, they apply to the first input.
        """
        outputs, feeds = self._run(inputs, options)
        return (outputs, self._picture_map(feeds)) if return_map else outputs

    @staticmethod
    def _picture_map(feeds: list[Feed]) -> PictureMap:
        for feed in feeds:
            if feed.batch:
                return feed.batch.picture_map()
        raise TypeError("return_map is given, but no input has AIPP settings, such as fit")

    def _next_batch(self, feeds: list[Feed]) -> int:
        """What to pad a short batch of images to, or 0. All inputs and outputs must go by image."""
        if not any(f.batch or f.info.aipp for f in feeds) or any(
            len(f.shape) != len(f.info.shape) for f in feeds
        ):
            return 0
        counts = {feed.shape[:1] for feed in feeds}
        gears = [
            {shape[:1] for shape in shapes}
            for shapes in zip(*(i.shapes for i in (*self.inputs, *self.outputs)))
        ]
        if any(len(leading) != 1 for leading in (counts, *gears)) or min(counts) < (1,):
            return 0
        larger = min((min(gear)[0] for gear in gears if min(gear) >= min(counts)), default=0)
        return larger if (larger,) not in counts else 0

    def _run(self, inputs: tuple[Any, ...], options: AippOptions) -> tuple[list[Array], list[Feed]]:
        if not self._unload:
            raise ValueError("the model is closed")
        values = self._with_options(self._in_order(inputs), options)
        feeds = [feed_for(info, value) for info, value in zip(self.inputs, values)]
        first = values[0] if values else None
        like = first.pixels if isinstance(first, Image) else first
        if count := self._next_batch(feeds):
            outputs = self._execute([feed.padded(count) for feed in feeds], like)
            return [output[: feeds[0].shape[0]] for output in outputs], feeds
        return self._execute(feeds, like), feeds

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

    def _gear_of(self, feeds: list[Feed]) -> int:
        gears = range(len(self._gears) or 1)
        for gear in gears:
            if all(feed.fits(gear) for feed in feeds):
                return gear
        misfits = [feed for feed in feeds if not any(map(feed.fits, gears))]
        reason = "" if misfits else "no one gear fits all inputs: "
        raise ValueError(reason + "; ".join(map(str, misfits or feeds)))

    def _execute(self, feeds: list[Feed], like: Array) -> list[Array]:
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
            for info, output, found in zip(self.outputs, outputs, fetched)
        ]

    @staticmethod
    def _is_unsized(info: TensorInfo) -> bool:
        return -1 in info.shape and any(-1 in shape for shape in info.shapes)
