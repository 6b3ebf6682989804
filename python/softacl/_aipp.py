"""AIPP: from keywords to the arguments of the dynamic setters, and the pipeline without a model."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from softacl import _native
from softacl._arrays import NAMES, Array, result, source
from softacl._error import Error
from softacl._geometry import FITS, Geometry, PictureMap, geometry_of, picture_map

if TYPE_CHECKING:
    from typing import Unpack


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
        fit: How the image, or its crop, is brought to the size of `resize`: "letterbox" scales it
            and adds borders, "cover" scales it and cuts, "crop" only cuts or adds borders, and
            "stretch" only scales. A model gives its own size.
        crop: (top, left, height, width). Several crops of one image make a batch.
        resize: (height, width), bilinear.
        mean: Taken from each pixel, from 0 to 255: one number, or one for each channel.
        min: Taken from it as well. The fraction of `mean` is added to this.
        std: What the difference is divided by.
        var_reci: Instead of `std`: what it is multiplied by.
        padding: A border: one width, or (top, bottom, left, right).
        pad: The pixel of all borders, which is normalised like any other: one level, or one for
            each channel. By default it is 114 with a `fit`; otherwise the border is zeros.
    """

    format: str | None
    order: Literal["rgb", "bgr"] | None
    csc: Any
    csc_bias: Any
    fit: Literal["letterbox", "cover", "crop", "stretch"] | None
    crop: Any
    resize: Any
    mean: Any
    min: Any
    std: Any
    var_reci: Any
    padding: Any
    pad: Any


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
NORMALISATION = ("mean", "min", "std", "var_reci")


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

    batched: bool

    def __init__(self, image: Image) -> None:
        self.options: dict[str, Any] = {k: v for k, v in image.options.items() if v is not None}
        view, code = source(image.pixels, "images")
        if code != _native.UINT8:
            raise TypeError(f"images has the type {NAMES[code]}; AIPP takes uint8")
        name, shape = self._measure(view.shape)
        view = view.reshape(shape)
        if shape[-1] > 1 and view.strides[-1] < 0:  # As in bgr[..., ::-1], which needs no copy.
            view, name = view[..., ::-1], name[::-1]
        self.shares_frame = not self.batched and np.ndim(self.options.get("crop", 0)) == 2
        if self.shares_frame:
            self.batched, self.count = True, len(self.options["crop"])
            view = np.broadcast_to(view, (self.count, *view.shape[1:]))
        self.operand, self._format = (view, code), name
        self._refuse_fractions()
        self.geometries = self._geometries()

    def _refuse_fractions(self) -> None:
        """torchvision's mean and std are for pixels from 0 to 1."""
        numbers = {n: _numbers(n, self.options.get(n, 1)) for n in ("mean", "std")}
        fractions = [n for n, v in numbers.items() if v.size and ((v > 0) & (v < 1)).all()]
        if len(fractions) == 2 or any(np.ptp(numbers[n]) > 0 for n in fractions):
            given = " and ".join(f"{n} is {numbers[n].tolist()}" for n in fractions)
            raise ValueError(
                f"{given}, as for pixels from 0 to 1; they are levels from 0 to 255 here, so "
                "multiply them by 255"
            )

    def _measure(self, given: tuple[int, ...]) -> tuple[str, tuple[int, ...]]:
        """Returns the format's name, and the shape with both a batch and channels."""
        usual = _USUAL_FORMATS.get(given[-1], "rgb") if len(given) > 2 else "gray"
        asked = self.options.get("format", usual)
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
        planar, bias = self._planar, self.options.get("csc_bias")
        to_bgr = _choose("order", self.options.get("order", "rgb"), {"rgb": False, "bgr": True})
        csc = self.options.get("csc", "bt601" if planar else False)
        if "order" in self.options and self.channels == 1:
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
        if name not in self.options:
            return [None]
        numbers = _numbers(name, self.options[name])
        if numbers.ndim > 2 or (numbers.ndim == 2 and len(numbers) != self.count):
            raise ValueError(
                f"{name} has the shape {numbers.shape}; it must be one value, or one for each "
                f"of the {self.count} images"
            )
        rows = numbers.tolist() if numbers.ndim == 2 else [numbers.reshape(-1).tolist()]
        return [row * spread if len(row) == 1 else row for row in rows]

    def _each(self, name: str, spread: int, count: int, fits: range) -> list[Any]:
        """A keyword's integers for each image, or None."""
        rows = [
            None if row is None else _integers(name, row, count, fits)
            for row in self._rows(name, spread)
        ]
        return rows * self.count if len(rows) == 1 else rows

    def _geometries(self) -> list[Geometry]:
        fit = _choose("fit", self.options["fit"], FITS) if "fit" in self.options else None
        if fit is not None and "resize" not in self.options:
            raise TypeError("fit is given without a size; give that as resize=(height, width)")
        columns = (
            self._each("crop", 1, 4, _INT32),
            self._each("resize", 2, 2, _INT32),
            self._each("padding", 4, 4, _INT32),
        )
        return [geometry_of(self._size, *row, fit, self._planar) for row in zip(*columns)]

    def border_levels(self) -> list[list[int]]:
        """Three for each image; -1 stands for a border of zeros."""
        fit = self.options.get("fit")
        if (
            "pad" in self.options
            and fit not in ("letterbox", "crop")
            and "padding" not in self.options
        ):
            raise ValueError(
                'pad is given, but only padding and the fits "letterbox" and "crop" add a border'
            )
        default = [114 if fit in ("letterbox", "crop") else -1] * 3
        return [
            (row * 3)[:3] if row else default
            for row in self._each("pad", self.channels, self.channels, _UINT8)
        ]

    def picture_map(self) -> PictureMap:
        return picture_map(self.geometries, self.batched)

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
            values = _numbers(name, self.options.get(name, neutral))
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

    def settings(self, count: int, with_geometry: bool) -> tuple[object, int, int]:
        """For `count` images, the last ones spare; with the height and width that they produce."""
        columns = [self._rows(name, self.channels) for name in NORMALISATION]
        scalings = [
            self._normalisation(*(column[i % len(column)] for column in columns))
            for i in range(max(map(len, columns)))
        ]
        images = []
        for index, g in enumerate(self.geometries):
            switches = [with_geometry and name in self.options for name in ("crop", "resize")]
            stages = switches[0], g[:4], switches[1], g[2:6], with_geometry and any(g[6:]), g[6:]
            images.append(stages + scalings[index % len(scalings)])
        size = _integers("the size of images", list(self._size), 2, _INT32)
        images += images[-1:] * (count - len(images))
        return _native.aipp_settings(self._format, size[0], size[1], *self._colours(), images)

    def run(
        self, dtype: Any, channels: int | None, channels_last: bool, out: Array, like: Array
    ) -> Array:
        settings, _, _ = self.settings(self.count, with_geometry=False)
        sizes = list(dict.fromkeys(g.size for g in self.geometries))
        if len(sizes) > 1:
            raise Error(
                100000,
                "AIPP",
                f"the images come out with the sizes {sizes[0]} and {sizes[1]}; they must have "
                "one size, so give resize",
            )
        if channels is None:
            channels = (
                self.channels if np.ndim(out) < 3 else np.shape(out)[-1 if channels_last else -3]
            )
        shape = (self.count,) * self.batched + (
            (*sizes[0], channels) if channels_last else (channels, *sizes[0])
        )
        rows = [[*g, *levels] for g, levels in zip(self.geometries, self.border_levels())]
        out, (view, code) = result(out, dtype, _native.FLOAT, shape, like)
        if view.shape != shape:
            raise ValueError(f"out has the shape {view.shape}; it must be {shape}")
        self.check_normalisation_applies(NAMES[code])
        pixels = self.operand[0]
        if np.may_share_memory(view, pixels):
            pixels = pixels.copy()
        target = view if self.batched else view[None], code
        _native.aipp(
            target,
            (pixels, _native.UINT8),
            settings,
            np.array(rows, np.int32).tobytes(),
            channels_last,
        )
        return out


def aipp(
    images: Array,
    *,
    dtype: Any = None,
    channels: int | None = None,
    layout: Literal["nchw", "nhwc"] = "nchw",
    out: Array = None,
    return_map: bool = False,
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
        layout: "nhwc" puts the channels last.
        out: Where to put the result. It must be C-contiguous.
        return_map: Also returns the `PictureMap` that leads back to the images.
        **options: See `AippOptions`.
    """
    batch = Batch(Image(images, **options))
    out = batch.run(
        dtype, channels, _choose("layout", layout, {"nchw": False, "nhwc": True}), out, images
    )
    return (out, batch.picture_map()) if return_map else out
