"""The buffers of an image case, and the check of a candidate's output."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bench.device import Array, Device, address_of
from bench.native import ffi
from bench.trial import Candidate

Size = tuple[int, int]  # Width, then height.

# ImageNet's statistics.
MEAN = (124, 116, 104)
FACTOR = (1 / 58.4, 1 / 57.1, 1 / 57.4)
# BT.601 of narrow range, times 256.
YUV_TO_RGB = ((298, 0, 409), (298, -100, -208), (298, 516, 0))
YUV_BIAS = (16, 128, 128)
FORMAT_CODES = {"nv12": 1, "xrgb": 2, "rgb": 3, "grey": 4}  # Values of aclAippInputFormat.


@dataclass(frozen=True)
class Geometry:
    """A centred crop of the source, scaled to `picture`, with a border above and below."""

    format: str
    source: Size
    crop: Size
    picture: Size
    border: int = 0
    images: int = 1
    dtype: str = "float32"
    channels_last: bool = False

    @property
    def corner(self) -> Size:
        return (self.source[0] - self.crop[0]) // 4 * 2, (self.source[1] - self.crop[1]) // 4 * 2

    @property
    def output_shape(self) -> tuple[int, int, int, int]:
        width, height = self.picture
        return self.images, 1 if self.format == "grey" else 3, height + 2 * self.border, width

    def shrunk(self) -> "Geometry":
        """About a quarter of each side. Odd sides stay odd, and the others fill cache lines."""

        def shrink(size: Size) -> Size:
            width, height = (side // 64 * 16 - side % 2 + 16 * (side % 64 > 0) for side in size)
            return width, height

        sizes = shrink(self.source), shrink(self.crop), shrink(self.picture)
        return replace(self, source=sizes[0], crop=sizes[1], picture=sizes[2])


def smooth_plane(size: Size, seed: int, swing: int, step: int = 1) -> Array:
    """Waves: smooth enough for any bilinear filter to agree, and different in every plane."""
    across = np.sin(np.arange(0, size[0], step, np.float32) / (61 + 7 * seed) + seed)
    down = np.cos(np.arange(0, size[1], step, np.float32) / (43 + 5 * seed) + seed)
    plane: Array = (128 + swing / 2 * (across + down[:, None])).astype(np.uint8)
    return plane


def make_image(geometry: Geometry, seed: int) -> tuple[Array, list[Array]]:
    """An image's bytes, and each of its channels as a plane."""
    size = geometry.source
    if geometry.format == "nv12":
        luma = smooth_plane(size, seed, 90)
        chroma = [smooth_plane(size, seed + number, 40, step=2) for number in (1, 2)]
        return np.concatenate([luma.ravel(), np.stack(chroma, -1).ravel()]), [luma, *chroma]
    count = {"grey": 1, "rgb": 3, "xrgb": 4}[geometry.format]
    planes = [smooth_plane(size, seed + number, 120) for number in range(count)]
    return np.stack(planes, -1).ravel(), planes[-3:]


def resample(plane: Array, geometry: Geometry, rows: Array) -> Array:
    """Bilinear interpolation of these rows of the picture. Chroma samples are repeated."""
    values, step = plane, geometry.source[0] // plane.shape[1]
    for axis, places in enumerate((rows, np.arange(geometry.picture[0]))):
        length, start = geometry.crop[1 - axis], geometry.corner[1 - axis]
        position = ((places + 0.5) * length / geometry.picture[1 - axis] - 0.5).clip(0, length - 1)
        near, far = (
            values.take((start + tap(position).astype(int)) // step, axis).astype(np.float32)
            for tap in (np.floor, np.ceil)
        )
        values = near + (far - near) * np.expand_dims(position % 1, 1 - axis)
    return values


def is_close(output: Array, levels: Array, tolerance: float) -> bool:
    """Whether rows of one image are these levels, normalised as their type demands."""
    mean, factor = (np.array(x[: len(output)])[:, None, None] for x in (MEAN, FACTOR))
    if output.dtype == np.uint8:
        error = output - levels
    elif output.dtype == np.int8:
        error = output - (levels - mean).clip(-128, 127)
    else:
        error = output / factor + mean - levels
    return bool((np.abs(error) <= tolerance).all())


class ImageData:
    def __init__(self, device: Device, geometry: Geometry) -> None:
        self.device, self.geometry = device, geometry
        images = [make_image(geometry, seed) for seed in range(geometry.images)]
        self.source = device.copy_of(np.stack([packed for packed, _ in images]))
        self.planes = [planes for _, planes in images]
        self.output = self.tensor = device.zeros(geometry.output_shape, geometry.dtype)
        if geometry.channels_last:  # `output` stays a view with the channels first.
            self.tensor = self.tensor.reshape(np.take(geometry.output_shape, [0, 2, 3, 1]))
            self.output = self.tensor.transpose(0, 3, 1, 2)
        fields = {
            "source": address_of(self.source),
            "format": FORMAT_CODES[geometry.format],
            "is_nv12": geometry.format == "nv12",
            "images": geometry.images,
            "source_width": geometry.source[0],
            "source_height": geometry.source[1],
            "crop": (*geometry.corner, *geometry.crop),
            "picture": (0, geometry.border, *geometry.picture),
            "output": address_of(self.output),
            "output_width": self.output.shape[3],
            "output_height": self.output.shape[2],
            "mean": MEAN,
            "factor": FACTOR,
        }
        self.work = ffi.new("image_work *", fields)

    def expected_levels(self, image: int, rows: Array) -> Array:
        levels = np.stack([resample(plane, self.geometry, rows) for plane in self.planes[image]])
        if self.geometry.format == "nv12":
            levels = np.tensordot(YUV_TO_RGB, levels - np.reshape(YUV_BIAS, (3, 1, 1)), 1) / 256
        return levels.clip(0, 255)

    def is_right(self, fill: Callable[[], object], tolerance: float) -> bool:
        """Checks the border, and rows all over the first and the last image, to so many levels."""
        self.output.fill(99)
        fill()
        top, height = self.geometry.border, self.geometry.picture[1]
        rows = np.linspace(0, height - 1, 48).astype(int)
        for image in (0, -1):
            expected = self.expected_levels(image, rows)
            if not is_close(self.output[image][:, top + rows], expected, tolerance):
                return False
        return not (self.output[:, :, :top].any() or self.output[:, :, top + height :].any())

    def candidate(self, run: Callable[[int], float], tolerance: float, name: str = "") -> Candidate:
        return Candidate(run, lambda: self.is_right(lambda: run(1), tolerance), name)
