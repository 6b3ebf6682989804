"""Where each image's pixels go: the crop, the scaling and the border, and the way back."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from softacl import _native
from softacl._arrays import Array, is_tensor
from softacl._error import Error

FITS = {"cover": 0, "crop": 1, "letterbox": 2, "stretch": 3}  # As in sa_fit.
LARGEST_SIDE = 16384
_INVALID_PARAM = 100000


class Geometry(NamedTuple):
    """The window at (x, y) is scaled to (scaled_w, scaled_h), and gets a border."""

    x: int
    y: int
    width: int
    height: int
    scaled_w: int
    scaled_h: int
    top: int
    bottom: int
    left: int
    right: int

    @property
    def size(self) -> tuple[int, int]:
        """The result's height and width."""
        return self.top + self.scaled_h + self.bottom, self.left + self.scaled_w + self.right


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise Error(_INVALID_PARAM, "AIPP", message)


def geometry_of(
    source: tuple[int, int], crop: Any, resize: Any, padding: Any, fit: Any, is_yuv: bool
) -> Geometry:
    """`source` is (width, height). The rest is as `aipp` takes it, or None; `fit` is one of FITS'
    values.
    """
    y, x, height, width = crop or (0, 0, source[1], source[0])
    inside = (
        min(x, y) >= 0
        and min(width, height) >= 1
        and x + width <= source[0]
        and y + height <= source[1]
    )
    _require(
        inside or not crop,
        f"crop is {crop}; it must be a window within the image, which is {source[0]} wide and "
        f"{source[1]} high",
    )
    _require(
        not is_yuv or x % 2 == y % 2 == 0, f"crop is {crop}; for YUV its top and left must be even"
    )
    _require(
        all(1 <= n <= LARGEST_SIDE for n in resize or ()),
        f"resize is {resize}; each side must be from 1 to {LARGEST_SIDE}",
    )
    _require(
        all(0 <= n <= LARGEST_SIDE for n in padding or ()),
        f"padding is {padding}; each side must be from 0 to {LARGEST_SIDE}",
    )
    to = tuple(resize[::-1]) if resize else (width, height)
    top, bottom, left, right = padding or (0, 0, 0, 0)
    if fit is None or width < 1 or height < 1:
        return Geometry(x, y, width, height, to[0], to[1], top, bottom, left, right)
    start, kept, scaled, offset = _native.place(fit, (width, height), to)
    x, y = (
        n & ~int(is_yuv) for n in (x + start[0], y + start[1])
    )  # Chroma comes in blocks of 2x2.
    bottom, right = bottom + to[1] - scaled[1] - offset[1], right + to[0] - scaled[0] - offset[0]
    return Geometry(
        x,
        y,
        kept[0],
        kept[1],
        scaled[0],
        scaled[1],
        top + offset[1],
        bottom,
        left + offset[0],
        right,
    )


@dataclass(frozen=True)
class PictureMap:
    """The way back from AIPP's result to the picture: `point * scale + offset`.

    Attributes:
        scale, offset: Each is (x, y); for a batch, one such row for each image.
    """

    scale: Array
    offset: Array

    def to_picture(self, points: Array) -> Array:
        """Maps an array whose last dimension holds x, y, x, y and so on, as boxes do.

        For a batch, its first dimension goes by image.
        """
        values = np.asarray(points.detach().float() if is_tensor(points) else points, np.float64)
        batch = self.scale.shape[:-1]
        if values.ndim <= len(batch) or values.shape[-1] % 2 or values.shape[: len(batch)] != batch:
            raise ValueError(
                f"points has the shape {values.shape}; it must start with {batch}, and end in "
                "pairs of x and y"
            )
        pairs = values.reshape(*batch, -1, 2) * self.scale[..., None, :] + self.offset[..., None, :]
        pairs = pairs.reshape(values.shape)
        return points.new_tensor(pairs, dtype=points.float().dtype) if is_tensor(points) else pairs


def picture_map(geometries: list[Geometry], batched: bool) -> PictureMap:
    scale = np.array([(g.width / g.scaled_w, g.height / g.scaled_h) for g in geometries])
    offset = np.array([(g.x, g.y) for g in geometries]) - scale * [
        (g.left, g.top) for g in geometries
    ]
    return PictureMap(scale, offset) if batched else PictureMap(scale[0], offset[0])
