"""Pictures at and past the limits, and damage of which libjpeg or libpng give no error."""

import io
import subprocess
import zlib

import cffi
import dvpp_support as d
import numpy as np
import pytest
from library import BUILD, LIBRARY, fails, ok
from picture_files import EOI, FIRST_SCANS, flat_jpeg, png, segment, whole, zeros
from PIL import Image

inner = cffi.FFI()
inner.cdef("""
    typedef struct { void *layout; uint8_t *data; uint32_t width, height, strides[2]; } sa_image;
    int sa_image_file_decode(const char *file, size_t size, sa_image *out_image);
    void sa_free(void *memory);
""")
private = inner.dlopen(str(LIBRARY))
PIXELS = d.noise(40, 48, 3)
PROGRESSIVE = d.saved(PIXELS, progressive=True)


def picture(file):
    image = inner.new("sa_image *")
    ok(private.sa_image_file_decode(file, len(file), image))
    pixels = np.frombuffer(inner.buffer(image.data, 3 * image.width * image.height)[:], np.uint8)
    private.sa_free(image.data)
    return pixels.reshape(image.height, image.width, 3)


def refused_by_the_command(file, words):
    fails(private.sa_image_file_decode(file, len(file), inner.new("sa_image *")), d.INVALID, words)


def test_a_jpeg_that_ends_before_the_scan_of_a_component():
    complete, cut = (flat_jpeg(32, 32, whole(*c), blocks=16) for c in [(1, 2, 3), (1, 2)])
    assert (d.decode(complete).planes()[0] == 128).all() and (picture(complete) == 128).all()
    fails(d.decode_into(cut, d.Picture(d.NV12, 32, 32)), d.TASK_FAILED, "truncated")
    refused_by_the_command(cut, "truncated")


def test_an_orientation_after_the_first_scan_is_ignored():
    exif = Image.Exif()
    exif[0x0112] = 6
    file = PROGRESSIVE.removesuffix(EOI) + segment(0xE1, exif.tobytes()) + EOI
    assert np.abs(picture(file) - np.asarray(Image.open(io.BytesIO(file)), int)).max() <= 2


def test_the_memory_limit_in_libjpegs_variable_is_ignored(tmp_path):
    (tmp_path / "p").write_bytes(flat_jpeg(512, 512, whole(1, 2, 3), blocks=4096) + b"\0\xff")
    command = [BUILD / "tests/fuzz_picture", tmp_path / "p"]
    assert subprocess.check_output(command, env={"JPEGMEM": "1"}).startswith(b"accepted")


def test_jpegs_at_and_past_the_limits():
    assert d.decode(flat_jpeg(8192, 32, whole(1, 2, 3), blocks=4096)).get("Width") == (8192,)
    assert picture(flat_jpeg(8, 8, FIRST_SCANS + [(1, 0, 0)] * 253, 0xC2, 4)).shape == (8, 8, 3)
    refused_by_the_command(flat_jpeg(8, 8, FIRST_SCANS + [(1, 0, 0)] * 254, 0xC2, 4), "256 scans")
    refused_by_the_command(flat_jpeg(16384, 16385, whole(1)), "the limit is 268435456 pixels")
    refused_by_the_command(flat_jpeg(16384, 16384, FIRST_SCANS, 0xC2, 2**21), "more than 512 MiB")


def test_scans_are_counted_before_any_is_decoded():
    # These scans have no data, so decoding the first would fail.
    many = flat_jpeg(8192, 8192, FIRST_SCANS + [(1, 0, 0)] * 62, 0xC2) + bytes(2**17)
    refused_by_the_command(many, "more than 64 scans, which is the limit at 8192x8192")
    repeated = flat_jpeg(32, 32, whole(1, 2, 3) + whole(1) * 254, blocks=16)
    fails(d.decode_into(repeated, d.Picture(d.NV12, 32, 32)), d.TASK_FAILED, "256 scans")


def test_markers_in_a_comment_or_after_the_end_are_no_scans():
    markers = b"\xff\xda\0\2" * 300
    file = PROGRESSIVE.removesuffix(EOI) + segment(0xFE, markers) + EOI + markers
    assert (picture(file) == picture(PROGRESSIVE)).all()


def test_a_jpeg_that_is_too_wide_is_told_the_limit_that_applies():
    refused_by_the_command(flat_jpeg(65501, 8, whole(1)), "from 1 to 65500")


def test_a_png_with_far_more_data_than_its_size_needs():
    noise = d.noise(400, 400).tobytes()
    assert (picture(png(2, 1, (b"IDAT", zlib.compress(bytes(3) + noise[:1000])))) == 0).all()
    refused_by_the_command(
        png(2, 1, (b"IDAT", zlib.compress(bytes(3) + noise))), "far more image data"
    )


@pytest.mark.parametrize("frame", [0xC0, 0xC9])
def test_a_small_jpeg_that_claims_to_be_huge(frame):
    refused_by_the_command(flat_jpeg(16384, 16384, whole(1), frame), "truncated")


def test_pngs_at_and_past_the_limits():
    assert d.decode(png(8192, 1, zeros(8192, 1)), d.RGB, "Png").get("Width") == (8192,)
    for past in png(8193, 1, zeros(8193, 1)), png(1, 8193, zeros(1, 8193)):
        fails(d.decode_into(past, d.Picture(d.RGB, 2, 2), "Png"), d.TASK_FAILED, "8192x8192")
    assert picture(png(65500, 1, zeros(65500, 1))).shape == (1, 65500, 3)
    refused_by_the_command(png(65501, 1, zeros(65501, 1)), "65500 on a side")
    refused_by_the_command(png(16384, 16385, zeros(1, 1)), "the limit is 268435456 pixels")
    refused_by_the_command(png(16384, 16384, zeros(1, 1)), "truncated")


def test_a_png_whose_zlib_checksum_fails_after_the_last_row():
    data = zlib.compress(b"\0\7\7", 0)
    split = [(b"IDAT", data[:-4]), (b"IDAT", data[-4:])]
    assert (picture(png(2, 1, *split)) == 7).all()
    file = png(2, 1, (b"IDAT", data[:-5] + b"\6"), split[1])
    fails(d.decode_into(file, d.Picture(d.RGB, 2, 1), "Png"), d.TASK_FAILED, "damaged")


def test_a_png_with_a_wrong_crc_fails_only_if_its_pixels_need_that_chunk():
    file = png(2, 1, (b"tRNS", b"\0\x99"), (b"tEXt", b"key\0value"), zeros(2, 1))
    assert (picture(file.replace(b"value", b"VALUE")) == 0).all()
    refused_by_the_command(file.replace(b"tRNS\0\x99", b"tRNS\0\0"), "tRNS: CRC error")


def test_chunks_that_the_pixels_do_not_need_may_have_any_size():
    bomb = b"key\0\0" + zlib.compress(bytes(9 << 20))
    assert (picture(png(2, 1, (b"zTXt", bomb), (b"prVt", bytes(9 << 20)), zeros(2, 1))) == 0).all()
