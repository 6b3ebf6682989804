"""A model's inputs and outputs, and what the caller's arrays and images become for a run."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from softacl._aipp import NORMALISATION, Batch, Image
from softacl._arrays import NAMES, TYPES, Array, Operand, is_plain, plain_source, source
from softacl._error import Error

Shape = tuple[int, ...]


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
        channels_last: Whether the graph takes images as NHWC.
    """

    name: str
    dtype: str
    shape: Shape
    aipp: Literal["static", "dynamic"] | None
    shapes: tuple[Shape, ...] = field(repr=False)
    graph_dtype: str = field(repr=False)
    channels_last: bool = field(default=False, repr=False)


def tensor_info(
    name: bytes, code: int, mode: Any, shapes: list[Shape], graph_code: int, channels_last: int
) -> TensorInfo:
    shape = tuple(dims[0] if len(set(dims)) == 1 else -1 for dims in zip(*shapes))
    text = name.decode(errors="surrogateescape")
    return TensorInfo(
        text, NAMES[code], shape, mode, tuple(shapes), NAMES[graph_code], bool(channels_last)
    )


@dataclass(frozen=True)
class Feed:
    """One input of a run."""

    info: TensorInfo
    operand: Operand
    shape: Shape
    settings: object = None
    batch: Batch | None = None  # The images that it was made from.

    def padded(self, count: int) -> Feed:
        """The same, with the last item repeated until the batch has `count`."""
        array = self.operand[0].reshape(self.shape[0], -1)
        array = array[np.minimum(np.arange(count), len(array) - 1)]
        shape = (count, *self.shape[1:])
        return replace(
            self,
            operand=(array if self.info.aipp else array.reshape(shape), self.operand[1]),
            shape=shape,
        )

    def fits(self, gear: int) -> bool:
        wanted = self.info.shapes[gear]
        if self.info.aipp == "static":  # A batch of one and a single channel may be left out.
            return [d for d in wanted if d != 1] == [d for d in self.shape if d != 1]
        pairs = zip(wanted, self.shape)
        return len(wanted) == len(self.shape) and all(w in (-1, d) for w, d in pairs)

    def __str__(self) -> str:
        verb = "comes out of AIPP with" if self.settings else "has"
        choices = " or ".join(map(str, dict.fromkeys(self.info.shapes)))
        return f"input {self.info.name!r} {verb} the shape {self.shape}, and takes {choices}"


def _image_dims(info: TensorInfo, shape: Shape) -> Shape:
    """C, H and W."""
    return (shape[3], *shape[1:3]) if info.channels_last or info.aipp == "static" else shape[1:]


def _batch_for(info: TensorInfo, image: Image) -> Batch:
    """A fit takes its size from the model."""
    if image.options.get("fit") is None or image.options.get("resize") is not None:
        return Batch(image)
    sizes = {_image_dims(info, shape)[1:] for shape in info.shapes}
    if len(sizes) > 1 or -1 in min(sizes):
        raise TypeError(
            f"fit is given, and input {info.name!r} has no one size; give that as resize=(height, "
            "width)"
        )
    return Batch(Image(image.pixels, **{**image.options, "resize": min(sizes)}))  # type: ignore[arg-type]


def _fitted(batch: Batch, image: Image) -> Image:
    """Does what a program would leave to VPC, and leaves the normalisation to the model's AIPP."""
    first: dict[str, Any] = dict(batch.options)
    second = {name: first.pop(name) for name in NORMALISATION if name in first}
    if "padding" in first and batch.border_levels()[0][0] < 0:
        level = np.add(second.get("mean", 0), second.get("min", 0))
        if np.all(level % 1 == 0):  # That pixel is normalised to 0.
            first["pad"] = level
        else:
            second["padding"] = first.pop("padding")
    pixels = Batch(Image(image.pixels, **first)).run(np.uint8, None, True, None, None)
    return Image(pixels, **second)


def _dynamic_feed(info: TensorInfo, image: Image) -> Feed:
    batch = given = _batch_for(info, image)
    batch.check_normalisation_applies(info.graph_dtype)
    count = max(batch.count, *(shape[0] for shape in info.shapes))
    try:
        within_limits = (
            not batch.shares_frame
            and not batch.options.keys() & {"fit", "pad"}
            and batch.settings(count, True)
        )
    except Error:
        within_limits = False
    if not within_limits:
        batch = Batch(_fitted(batch, image))
    settings, height, width = within_limits or batch.settings(count, True)
    dims = (height, width, info.shape[3]) if info.channels_last else (info.shape[1], height, width)
    return Feed(info, batch.operand, (batch.count, *dims), settings, given)


def _preprocessed(info: TensorInfo, image: Image) -> tuple[Array, Batch]:
    if len(info.shape) != 4:
        raise TypeError(
            f"input {info.name!r} has the shape {info.shape}; AIPP needs four dimensions"
        )
    is_static = info.aipp == "static"
    given = {name for name, value in image.options.items() if value is not None}
    if is_static and (given - {"fit", "crop", "resize", "pad"} or info.shape[3] != 3):
        raise TypeError(
            f"input {info.name!r} has static AIPP, which takes no settings in a run; only RGB888 "
            "frames can be cropped and fitted to it"
        )
    batch, channels = _batch_for(info, image), _image_dims(info, info.shape)[0]
    tensor = batch.run(
        info.dtype, channels if channels > 0 else None, info.channels_last or is_static, None, None
    )
    return (tensor if batch.batched else tensor[None]), batch


def feed_for(info: TensorInfo, value: Any) -> Feed:
    if info.aipp == "dynamic":
        return _dynamic_feed(info, value if isinstance(value, Image) else Image(value))
    batch = None
    if isinstance(value, Image):
        value, batch = _preprocessed(info, value)
    name, code = f"input {info.name!r}", TYPES[info.dtype]
    operand = plain_source(value, name, code) if is_plain(value) else source(value, name)
    if operand[1] != code:
        raise TypeError(f"{name} has the type {NAMES[operand[1]]}; it must be {info.dtype}")
    return Feed(info, operand, operand[0].shape, batch=batch)
