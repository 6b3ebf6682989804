"""AIPP: from keywords to the arguments of the dynamic setters, and the pipeline without a model."""

import math
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from softacl import _native
from softacl._arrays import NAMES, Array, result, source


class AippOptions(TypedDict, total=False):
    """The keywords of `aipp`, `Image` and `Model.run`, in the order of the stages.

    Those from `crop` on may also be given for each image of a batch, as a list of such values.

    Attributes:
        format: "rgb", "bgr", "rgba", "bgra", "argb", "abgr", "gray", "nv12" or "nv21". By default
            it is "gray", "rgb" or "rgba", for 1, 3 or 4 channels. Alpha is dropped.
            The names of the `softacl` command, such as "grey" and "xrgb", are taken too.
        order: That of the result's channels: "rgb" (the default) or "bgr".
        csc: Converts YUV to RGB, or RGB to YUV: "bt601", "bt709", "jpeg", "bt709-full", a 3x3
            matrix of integers in 256ths, or False. The default is "bt601" for YUV, and else False.
        csc_bias: Three integers, taken from YUV before the matrix or added to it afterwards.
        crop: (top, left, height, width).
        resize: (height, width), bilinear.
        mean: Taken from each pixel, from 0 to 255: one number, or one for each channel.
        min: Taken from it as well. The fraction of `mean` is added to this.
        std: What the difference is divided by.
        var_reci: Instead of `std`: what it is multiplied by.
        padding: A border of zeros: one width, or (top, bottom, left, right).
    """

    format: str | None
    order: Literal["rgb", "bgr"] | None
    csc: Any
    csc_bias: Any
    crop: Any
    resize: Any
    mean: Any
    min: Any
    std: Any
    var_reci: Any
    padding: Any


_BYTES_PER_PIXEL = {_native.RGB888_U8: 3, _native.XRGB8888_U8: 4}
_TO_RGB, _TO_BGR, _TO_YUV = 0, 1, 3  # As in sa_colour_order.
_USUAL_FORMATS = {1: "gray", 3: "rgb", 4: "rgba"}
_STANDARDS = {
    "bt601": _native.BT601,
    "bt709": _native.BT709,
    "jpeg": _native.JPEG,
    "bt709-full": _native.BT709_FULL,
}
# What a setter's argument can hold. The library checks the much narrower ranges that apply.
_INT32, _INT16, _UINT8 = range(-(2**31), 2**31), range(-(2**15), 2**15), range(256)
_OFF = (0, 0, 0, 0)


def _choose(name: str, value: Any, choices: dict[str, Any]) -> Any:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(choices)}")
    return choices[value]


def _integers(name: str, values: list[Any], count: int, fits: range) -> list[int]:
    if len(values) != count or not all(v % 1 == 0 and int(v) in fits for v in values):
        raise ValueError(
            f"{name} is {values}; it must be {count} integers from {fits[0]} to {fits[-1]}"
        )
    return [int(value) for value in values]


def _numbers(name: str, value: Any) -> Any:
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "iuf":
        raise TypeError(f"{name} is {value!r:.200}; it must be numbers")
    return numbers


class Image:
    """8-bit images with AIPP settings of their own, for a model with several image inputs.

    `pixels` and the keywords are those of `aipp`.
    """

    def __init__(self, pixels: Array, **options: Unpack[AippOptions]) -> None:
        if unknown := options.keys() - AippOptions.__optional_keys__:
            known = ", ".join(AippOptions.__annotations__)
            raise TypeError(f"{min(unknown)} is no AIPP keyword; they are {known}")
        self.pixels = pixels
        self.options = options


class Batch:
    """An `Image`, measured, and its settings as the library takes them."""

    def __init__(self, image: Image) -> None:
        self._options: dict[str, Any] = {k: v for k, v in image.options.items() if v is not None}
        view, code = source(image.pixels, "images")
        if code != _native.UINT8:
            raise TypeError(f"images has the type {NAMES[code]}; AIPP takes uint8")
        name, shape = self._measure(view.shape)
        view = view.reshape(shape)
        if shape[-1] > 1 and view.strides[-1] < 0:  # As in bgr[..., ::-1], which needs no copy.
            view, name = view[..., ::-1], name[::-1]
        self.operand, self._format = (view, code), name

    def _measure(self, given: tuple[int, ...]) -> tuple[str, tuple[int, ...]]:
        """Returns the format's name, and the shape with both a batch and channels."""
        usual = _USUAL_FORMATS.get(given[-1], "rgb") if len(given) > 2 else "gray"
        asked = self._options.get("format", usual)
        name, code = _native.frame_format(asked)
        planar, channels = code == _native.YUV420SP_U8, _BYTES_PER_PIXEL.get(code, 1)
        self._planar = planar
        # No image is one pixel wide, so a last dimension of 1 is always the channel.
        shape = (*given, 1) if channels == 1 and given[-1:] != (1,) else given
        if len(shape) not in (3, 4) or shape[-1] != channels or (planar and shape[-3] % 3):
            dims = "H * 3 / 2, W" if planar else "H, W" if channels == 1 else f"H, W, {channels}"
            raise ValueError(
                f"images has the shape {given}; for format={asked!r} it must be ({dims}) or "
                f"(N, {dims})"
            )
        self.batched = len(shape) == 4
        self.count = shape[0] if self.batched else 1
        self.channels = 1 if code == _native.YUV400_U8 else 3
        self._size = shape[-2], shape[-3] // 3 * 2 if planar else shape[-3]
        return name, (self.count, *shape[-3:])

    def _colours(self) -> tuple[int, list[int], list[int]]:
        """The order of the result's colours, and the matrix and biases of the conversion."""
        planar, bias = self._planar, self._options.get("csc_bias")
        to_bgr = _choose("order", self._options.get("order", "rgb"), {"rgb": False, "bgr": True})
        csc = self._options.get("csc", "bt601" if planar else False)
        if "order" in self._options and self.channels == 1:
            raise ValueError('order is given, but the format "gray" has one channel')
        if to_bgr and planar == (csc is False):
            raise ValueError('order is "bgr", but with this csc the result is not RGB')
        order = _TO_YUV if planar == (csc is False) else _TO_BGR if to_bgr else _TO_RGB
        if csc is False:
            if bias is not None:
                raise ValueError("csc_bias is given, but csc is off")
            return order, [0] * 9, [0] * 3
        if not isinstance(csc, str):
            matrix = _integers("csc", _numbers("csc", csc).ravel().tolist(), 9, _INT16)
            biases = [0, 0, 0]
        else:
            to_rgb, to_yuv, biases = _native.colour_standard(_choose("csc", csc, _STANDARDS))
            matrix = to_rgb if planar else to_yuv
        if bias is not None:
            biases = _integers("csc_bias", _numbers("csc_bias", bias).ravel().tolist(), 3, _UINT8)
        return order, matrix, biases

    def _rows(self, name: str, spread: int) -> list[list[Any]] | list[None]:
        """A keyword's numbers: one row for all images, or one for each."""
        if name not in self._options:
            return [None]
        numbers = _numbers(name, self._options[name])
        if numbers.ndim > 2 or (numbers.ndim == 2 and len(numbers) != self.count):
            raise ValueError(
                f"{name} has the shape {numbers.shape}; it must be one value, or one for each "
                f"of the {self.count} images"
            )
        rows = numbers.tolist() if numbers.ndim == 2 else [numbers.reshape(-1).tolist()]
        return [row * spread if len(row) == 1 else row for row in rows]

    def _geometry(self, crop: Any, resize: Any, padding: Any) -> tuple[Any, ...]:
        top, left, height, width = _OFF if crop is None else _integers("crop", crop, 4, _INT32)
        before = self._size if crop is None else (width, height)
        after = (0, 0) if resize is None else _integers("resize", resize, 2, _INT32)[::-1]
        sides = _OFF if padding is None else _integers("padding", padding, 4, _INT32)
        box = left, top, width, height
        return crop is not None, box, resize is not None, (*before, *after), any(sides), sides

    def _channels(self, name: str, values: Any, absent: float) -> list[float]:
        if values is not None and (
            not self.channels <= len(values) <= 4 or set(values[self.channels :]) - {absent}
        ):
            raise ValueError(
                f"{name} is {values}; it must be one number, or one for each channel: the images "
                f"have {self.channels}"
            )
        return [*(values or ()), *[absent] * 4][:4]

    def check_normalisation_applies(self, dtype: str) -> None:
        """AIPP leaves uint8 as it is, and only subtracts whole means for int8."""
        if dtype not in ("uint8", "int8"):
            return
        for name, neutral in {"mean": 0, "min": 0, "std": 1, "var_reci": 1}.items():
            values = _numbers(name, self._options.get(name, neutral))
            if np.any((values % 1 if (name, dtype) == ("mean", "int8") else values) != neutral):
                does = "is not normalised" if dtype == "uint8" else "takes only a whole mean"
                raise ValueError(f"{name} is {values.tolist()}, but a result of {dtype} {does}")

    def _normalisation(self, mean: Any, low: Any, std: Any, var_reci: Any) -> tuple[Any, ...]:
        means = self._channels("mean", mean, 0)
        _integers("mean", [m // 1 for m in means], 4, _INT16)
        lows = self._channels("min", low, 0)
        if std is None:
            return means, lows, self._channels("var_reci", var_reci, 1)
        if var_reci is not None:
            raise TypeError("std and var_reci are both given; each is the other's reciprocal")
        return means, lows, [1 / s if s else math.inf for s in self._channels("std", std, 1)]

    def settings(self, count: int) -> tuple[object, int, int]:
        """For `count` images, the last ones spare; with the height and width that they produce."""
        spreads = {"crop": 1, "resize": 2, "padding": 4}
        spreads |= dict.fromkeys(("mean", "min", "std", "var_reci"), self.channels)
        columns = [self._rows(name, n) for name, n in spreads.items()]
        images = []
        for index in range(max(map(len, columns)) if self.count else 0):
            values = [column[index % len(column)] for column in columns]
            images.append(self._geometry(*values[:3]) + self._normalisation(*values[3:]))
        size = _integers("the size of images", list(self._size), 2, _INT32)
        images += images[-1:] * (count - len(images))
        return _native.aipp_settings(self._format, size[0], size[1], *self._colours(), images)


def aipp(
    images: Array,
    *,
    dtype: Any = None,
    channels: int | None = None,
    out: Array = None,
    **options: Unpack[AippOptions],
) -> Array:
    """Returns the tensor that AIPP would hand a model: (N, C, H, W), or (C, H, W) for one image.

    It crops, converts colours, resizes, normalises and pads, in one pass.

    Args:
        images: uint8, as (H, W, C), as (H, W) for "gray", or as (H * 3 / 2, W) for "nv12" and
            "nv21". A batch has N in front. Rows and images may lie apart, as those of a crop do.
        dtype: float32 (the default) or float16; int8, which takes only a whole `mean`; or
            uint8, which is not normalised.
        channels: From 1 to 4; by default 3, or 1 for "gray". Those that the source lacks are 0.
        out: Where to put the result. It must be C-contiguous.
        **options: See `AippOptions`.
    """
    batch = Batch(Image(images, **options))
    settings, height, width = batch.settings(batch.count)
    if channels is None:
        channels = batch.channels if np.ndim(out) < 3 else np.shape(out)[-3]
    shape = (batch.count,) * batch.batched + (channels, height, width)
    out, (view, code) = result(out, dtype, _native.FLOAT, shape, images)
    if view.shape != shape:
        raise ValueError(f"out has the shape {view.shape}; it must be {shape}")
    batch.check_normalisation_applies(NAMES[code])
    pixels = batch.operand[0]
    if np.may_share_memory(view, pixels):
        pixels = pixels.copy()
    _native.aipp((view if batch.batched else view[None], code), (pixels, _native.UINT8), settings)
    return out
