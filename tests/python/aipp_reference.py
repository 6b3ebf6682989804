"""AIPP in plain NumPy, one whole-image stage after another. It shares no code with the library."""

from dataclasses import dataclass

import numpy as np

NV12, XRGB, RGB, GREY = "YUV420SP_U8", "XRGB8888_U8", "RGB888_U8", "YUV400_U8"
FORMATS = (NV12, XRGB, RGB, GREY)
BT601_TO_RGB = (298, 0, 409, 298, -100, -208, 298, 516, 0)
BT601_TO_YUV = (66, 129, 25, -38, -74, 112, 112, -94, -18)
JPEG_TO_YUV = (77, 150, 29, -43, -85, 128, 128, -107, -21)


@dataclass
class Settings:
    """Of one image. Sizes are (width, height), and a stage that is None is off."""

    format: str
    source: tuple
    rbuv_swap: bool = False
    ax_swap: bool = False
    matrix: tuple | None = None
    input_bias: tuple = (0, 0, 0)
    output_bias: tuple = (0, 0, 0)
    crop: tuple | None = None  # x, y, width, height
    resize: tuple | None = None
    padding: tuple | None = None  # top, bottom, left, right
    mean: tuple = (0, 0, 0, 0)
    min: tuple = (0, 0, 0, 0)
    var_reci: tuple = (1, 1, 1, 1)
    padding_value: float = 0
    cpadding_value: float = 0

    @property
    def source_bytes(self):
        width, height = self.source
        return width * height * {NV12: 3, XRGB: 8, RGB: 6, GREY: 2}[self.format] // 2

    @property
    def cropped(self):
        return self.crop[2:] if self.crop else self.source

    @property
    def output(self):
        width, height = self.resize or self.cropped
        top, bottom, left, right = self.padding or (0, 0, 0, 0)
        return width + left + right, height + top + bottom


def unpack(settings, data):
    """The source as height x width x channels, after both swaps."""
    width, height = settings.source
    if settings.format == GREY:
        return data.reshape(height, width, 1)
    if settings.format == NV12:
        luma = data[: width * height].reshape(height, width, 1)
        chroma = data[width * height :].reshape(height // 2, width // 2, 2)
        chroma = chroma.repeat(2, axis=0).repeat(2, axis=1)
        return np.dstack([luma, chroma[..., ::-1] if settings.rbuv_swap else chroma])
    pixels = data.reshape(height, width, -1)
    pixels = pixels[..., 1:] if settings.format == XRGB and settings.ax_swap else pixels[..., :3]
    return pixels[..., ::-1] if settings.rbuv_swap else pixels


def taps(source, target):
    i = np.arange(target, dtype=np.int64)
    position = np.maximum(((2 * i + 1) * source - target) * 256 + target, 0) // (2 * target)
    position = np.minimum(position, (source - 1) * 256)
    return position >> 8, np.minimum((position >> 8) + 1, source - 1), position & 255


def resize(pixels, width, height):
    x0, x1, fx = taps(pixels.shape[1], width)
    y0, y1, fy = taps(pixels.shape[0], height)
    fx, fy = fx[None, :, None], fy[:, None, None]
    rows = pixels[:, x0] * (256 - fx) + pixels[:, x1] * fx
    return (rows[y0] * (256 - fy) + rows[y1] * fy + 32768) >> 16


def convert_colour(settings, pixels):
    matrix = np.array(settings.matrix, np.int64).reshape(3, 3)
    if settings.format == NV12:
        return np.clip((pixels - settings.input_bias) @ matrix.T >> 8, 0, 255)
    return np.clip((pixels @ matrix.T >> 8) + settings.output_bias, 0, 255)


def half(values):
    return np.clip(np.asarray(values, np.float32), -65504, 65504).astype(np.float16)


def normalise(settings, pixels, dtype):
    count = pixels.shape[2]
    if dtype == np.uint8:
        return pixels.astype(np.uint8)
    centred = pixels - settings.mean[:count]
    if dtype == np.int8:
        return np.clip(centred, -128, 127).astype(np.int8)
    low, scale = (half(v[:count]).astype(np.float32) for v in (settings.min, settings.var_reci))
    return half((centred.astype(np.float32) - low) * scale).astype(dtype)


def constant(value, dtype):
    return half(value) if np.issubdtype(dtype, np.floating) else int(np.float32(value))


def preprocess(settings, data, dtype=np.float32, channels=3):
    """One image's bytes, as the channels x height x width that the model gets."""
    pixels = unpack(settings, np.frombuffer(data, np.uint8)).astype(np.int64)
    if settings.crop:
        x, y, width, height = settings.crop
        pixels = pixels[y : y + height, x : x + width]
    if settings.matrix:
        pixels = convert_colour(settings, pixels)
    if settings.resize:
        pixels = resize(pixels, *settings.resize)
    planes = normalise(settings, pixels, dtype).transpose(2, 0, 1)[:channels]

    count, height, width = planes.shape
    top, _, left, _ = settings.padding or (0, 0, 0, 0)
    tensor = np.empty((channels, *settings.output[::-1]), dtype)
    tensor[:count] = constant(settings.padding_value, dtype)
    tensor[count:] = constant(settings.cpadding_value, dtype)
    tensor[:count, top : top + height, left : left + width] = planes
    return tensor
