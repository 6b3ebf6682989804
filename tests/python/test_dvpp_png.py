"""PNG decoding, against Pillow."""

import io
import zlib

import dvpp_support as d
import numpy as np
import pytest
from library import NULL, fails, ffi, lib, ok
from picture_files import png
from PIL import Image

PIXELS = d.noise(21, 37, 4)


def rgb_png(width, height, rows, **options):
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    return png(width, height, (b"gAMA", b"\0\1\0\0"), (b"IDAT", data), rgb=True, **options)


ADAM7 = zip("0402010", "0040201", "8844221", "8884422", strict=True)
PASSES = [PIXELS[int(y) :: int(down), int(x) :: int(step), :3] for x, y, step, down in ADAM7]
FILES = {mode: d.saved(PIXELS, "PNG", mode) for mode in ["RGBA", "LA", "RGB", "L", "1"]}
FILES["palette"] = d.saved(PIXELS[..., :3], "PNG", "P")
FILES["palette with A"] = d.saved(PIXELS[..., :3], "PNG", "P", transparency=bytes(range(200)))
FILES["16 bits"] = rgb_png(37, 21, d.noise(21, 37, 6), bits=16)
FILES["interlaced"] = rgb_png(37, 21, [row for rows in PASSES for row in rows], interlaced=True)
FILES["trailing bytes"] = FILES["RGB"] + b"more"


@pytest.mark.parametrize("name", FILES)
def test_decodes_as_pillow(name):
    file, own = FILES[name], 4 if name.endswith("A") else 3
    facts = ffi.new("uint32_t *"), ffi.new("uint32_t *"), ffi.new("int32_t *")
    ok(lib.acldvppPngGetImageInfo(file, len(file), *facts))
    assert [fact[0] for fact in facts] == [37, 21, own]
    wanted = np.zeros((32, 128, 4), np.uint8)
    pixels = np.asarray(Image.open(io.BytesIO(file)).convert("RGBA"))
    wanted[:22, :38] = np.pad(pixels, [(0, 1), (0, 1), (0, 0)], "edge")
    for format, count in [(d.RGB, 3), (d.RGBA, 4), (d.UNKNOWN, own)]:
        picture = d.decode(file, format, "Png")
        geometry = (d.RGB if count == 3 else d.RGBA, 37, 21, 128 * count, 32)
        assert picture.get("Format Width Height WidthStride HeightStride") == geometry
        assert (np.dstack(picture.padded()) == wanted[..., :count]).all()


def test_tight_preset_strides():
    picture = d.Picture(d.RGB, 0, 0, 37 * 3, 21)
    ok(d.decode_into(FILES["RGB"], picture, "Png"))
    assert picture.buffer.read().tobytes() == PIXELS[..., :3].tobytes()


def test_errors():
    file, size = FILES["RGB"], ffi.new("uint32_t *")
    picture = d.Picture(d.RGB, 37, 21)
    for bad, words in [
        (file[:20], "truncated"),
        (d.jpeg(32, 32), "not a PNG"),
        (rgb_png(2**31 - 1, 8193, []), "Resize it"),
    ]:
        fails(lib.acldvppPngGetImageInfo(bad, len(bad), NULL, NULL, NULL), d.INVALID, words)
        fails(d.decode_into(bad, picture, "Png"), d.TASK_FAILED, words)
    fails(lib.acldvppPngPredictDecSize(file, len(file), d.NV12, size), d.WRONG_FORMAT, "RGB_888")
    fails(d.decode_into(file, d.Picture(d.BGR, 37, 21), "Png"), d.WRONG_FORMAT, "BGR_888")
    fails(d.decode_into(file, d.Picture(d.RGB, 0, 0, 0, 0, 999), "Png"), d.TASK_FAILED, "12288")
    assert picture.buffer.untouched()
    fails(d.decode_into(file[:-20], picture, "Png"), d.TASK_FAILED, "truncated", "whole file")
    flipped = file[:500] + bytes([file[500] ^ 1]) + file[501:]
    for damaged in [flipped, rgb_png(37, 21, PIXELS[:20, :, :3])]:
        fails(d.decode_into(damaged, picture, "Png"), d.TASK_FAILED, "damaged")
    assert picture.get("RetCode") == (1,) and not picture.buffer.untouched()
