"""JPEG decoding and encoding, against Pillow."""

import io
import struct

import dvpp_support as d
import numpy as np
import pytest
from library import NULL, fails, ffi, lib, message, ok, out
from PIL import Image, ImageCms, ImageOps, JpegImagePlugin

SIZES = [(32, 32), (33, 47), (127, 65), (130, 50), (257, 80)]
OUTPUTS = {
    "444": [d.NV12, d.NV21, d.NV24, d.NV42],
    "422": [d.NV12, d.NV21, d.NV16, d.NV61],
    "420": [d.NV12, d.NV21],
    "440": [d.NV12, d.NV21],
    "grey": [d.NV12, d.NV21, d.GREY],
}
# Pillow interpolates subsampled chroma, so on the test scene its means differ this much.
CHROMA_BOUND = {"444": 0, "422": 2, "420": 2, "440": 2}


def info(file):
    facts = [
        ffi.new(f"{kind} *") for kind in ("uint32_t", "uint32_t", "int32_t", "acldvppJpegFormat")
    ]
    ok(lib.acldvppJpegGetImageInfoV2(file, len(file), *facts))
    return tuple(fact[0] for fact in facts)


def with_frame(file, marker=0xC0, bits=8, size=None):
    """Rewrites the frame header."""
    at = file.index(b"\xff\xc0")
    sides = struct.pack(">HH", size[1], size[0]) if size else file[at + 5 : at + 9]
    return file[: at + 1] + bytes([marker, *file[at + 2 : at + 4], bits]) + sides + file[at + 9 :]


@pytest.mark.parametrize("sampling", OUTPUTS)
@pytest.mark.parametrize(("width", "height"), SIZES)
def test_decodes_as_pillow(sampling, width, height):
    file = d.jpeg(width, height, sampling, restart=width % 2 * 3)
    assert (b"\xff\xd0" in file) == bool(width % 2)
    code = getattr(lib, f"ACL_JPEG_CSS_{sampling.replace('grey', 'GRAY')}")
    assert info(file) == (width, height, 1 if sampling == "grey" else 3, code)
    wanted = d.ycbcr(file)
    for format in OUTPUTS[sampling]:
        picture = d.decode(file, format)
        geometry = (format, width, height, d.up(width, 128), d.up(height, 16))
        assert picture.get("Format Width Height WidthStride HeightStride") == geometry
        luma, *chroma = picture.planes()
        assert d.distance(luma, wanted[0]) <= 1
        for index, plane in enumerate(chroma, start=1):
            if sampling == "grey":
                assert (plane == 128).all()
            else:
                means = d.block_means(wanted[index], *d.subsampling(format))
                assert d.distance(plane, means) <= CHROMA_BOUND[sampling]


def test_420_chroma_is_the_files_own():
    """At half size Pillow needs no upsampling, so even noise must agree."""
    file = d.saved(d.noise(70, 90, 3), quality=95, subsampling="4:2:0")
    for ours, theirs in zip(d.decode(file).planes()[1:], d.ycbcr(file, 2)[1:], strict=True):
        assert d.distance(ours, theirs) <= 1


@pytest.mark.parametrize(("sampling", "format"), [("420", 1), ("422", 3), ("444", 5), ("grey", 2)])
def test_odd_sizes_are_repeated_to_even_and_other_padding_is_zero(sampling, format):
    picture = d.decode(d.jpeg(45, 35, sampling), format)
    for index, (plane, padded) in enumerate(zip(picture.planes(), picture.padded(), strict=True)):
        across, down = d.subsampling(format) if index else (1, 1)
        wanted = np.zeros_like(padded)
        even = np.pad(plane, [(0, 2 - down), (0, 2 - across)], "edge")
        wanted[: even.shape[0], : even.shape[1]] = even
        assert (padded == wanted).all()


@pytest.mark.parametrize(("ws", "hs"), [(45, 36), (46, 36), (48, 38), (200, 64)])
def test_preset_strides_are_honoured_and_preset_sides_ignored(ws, hs):
    file = d.jpeg(45, 35)
    needed = ws * hs * 3 // 2
    picture = d.Picture(d.NV12, 9999, 1, ws, hs, needed + 50)
    ok(d.decode_into(file, picture))
    assert picture.get("Width Height WidthStride HeightStride Size") == (45, 35, ws, hs, needed)
    assert (picture.buffer.read()[needed:] == picture.buffer.before[needed:]).all()
    for ours, usual in zip(picture.planes(), d.decode(file).planes(), strict=True):
        assert (ours == usual[:, : ours.shape[1]]).all()


@pytest.mark.parametrize(
    ("sampling", "format"), [("444", 6), ("422", 4), ("420", 2), ("440", 2), ("grey", 0)]
)
def test_unknown_asks_for_the_files_sampling(sampling, format):
    assert d.decode(d.jpeg(40, 40, sampling), d.UNKNOWN).get("Format") == (format,)


@pytest.mark.parametrize(("size", "wanted"), [((1024, 683), 1056768), ((500, 375), 294912)])
def test_predicted_sizes(size, wanted):
    file = with_frame(d.jpeg(32, 32), size=size)
    assert out("uint32_t", lib.acldvppJpegPredictDecSize, file, len(file), d.NV12) == wanted


def test_what_surrounds_the_picture_changes_nothing():
    pixels, exif = d.scene(64, 48), Image.Exif()
    exif[0x0112] = 1
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    plain, thumbnail = d.saved(pixels), d.jpeg(32, 32)
    segment = b"\xff\xe1" + struct.pack(">H", len(thumbnail) + 8) + b"Exif\0\0" + thumbnail
    tables = plain.index(b"\xff\xdb")
    variants = [
        d.saved(pixels, exif=exif, icc_profile=profile + bytes(70000), comment="hello"),
        d.saved(pixels, optimize=True, restart_marker_rows=1),
        plain[:2] + segment + b"\xff\xe1\0\2" * 1000 + plain[2:],
        plain + thumbnail + b"bytes after the end",
        plain[:tables] + b"junk" + plain[tables:],
        plain[:-2] + bytes(100) + plain[-2:],
    ]
    wanted = d.decode(plain).buffer.read()
    for file in variants:
        assert info(file)[:2] == (64, 48)
        assert (d.decode(file).buffer.read() == wanted).all()


PLAIN = d.jpeg(64, 48)
REFUSED = {
    "is progressive": d.saved(d.scene(64, 48), progressive=True),
    "is CMYK": d.saved(d.scene(64, 48), mode="CMYK"),
    "coded as RGB": d.saved(d.scene(64, 48), keep_rgb=True),
    "4:1:1": d.jpeg(64, 48, "411"),
    "factors 3x2, 1x1 and 1x1": PLAIN.replace(b"\3\1\x22", b"\3\1\x32", 1),
    "arithmetic": with_frame(PLAIN, marker=0xC9),
    "hierarchical": with_frame(PLAIN, marker=0xC5),
    "12-bit": with_frame(PLAIN, marker=0xC1, bits=12),
    "JPEG 2000": d.saved(d.scene(64, 48), "JPEG2000"),
    "31x48": d.jpeg(31, 48),
    "8193x32": d.jpeg(8193, 32),
    "65535x65535": with_frame(PLAIN, size=(65535, 65535)),
    "64x0": with_frame(PLAIN, size=(64, 0)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refuses_what_the_chip_refuses(cause):
    file, size = REFUSED[cause], ffi.new("uint32_t *", 5)
    words = cause, "Resize it" if cause[-1].isdigit() and "x" in cause[:6] else "as a baseline JPEG"
    code = d.UNSUPPORTED_JPEG
    fails(lib.acldvppJpegGetImageInfo(file, len(file), size, NULL, NULL), code, *words)
    fails(lib.acldvppJpegPredictDecSize(file, len(file), d.NV12, size), code, *words)
    picture = d.Picture(d.NV12, 64, 48)
    fails(d.decode_into(file, picture), d.TASK_FAILED, "acldvppJpegDecodeAsync", *words)
    assert size[0] == 5 and picture.buffer.untouched() and picture.get("RetCode") == (1,)


def test_the_widest_picture():
    file = d.jpeg(8192, 32)
    assert d.distance(d.decode(file).planes()[0], d.ycbcr(file)[0]) <= 1


def test_truncated_files_fail_and_write_nothing_back():
    for length in [*range(2, len(PLAIN), 53), len(PLAIN) - 1]:
        picture = d.Picture(d.NV12, 0, 0, 0, 0, 128 * 48 * 3 // 2)
        fails(d.decode_into(PLAIN[:length], picture), d.TASK_FAILED, "truncated", "whole file")
        assert picture.get("Width WidthStride RetCode") == (0, 0, 1)
        picture.buffer.read()
    fails(lib.acldvppJpegGetImageInfo(PLAIN, 100, NULL, NULL, NULL), d.INVALID, "truncated")


def test_damage_is_never_papered_over():
    restarts = d.jpeg(64, 48, restart=2)
    for file in [
        PLAIN[:-300] + b"\xff\xd9",
        PLAIN[:-2] + b"left over" * 10 + PLAIN[-2:],
        restarts.replace(b"\xff\xd1", b"\xff\xd5"),
    ]:
        fails(d.decode_into(file, d.Picture(d.NV12, 64, 48)), d.TASK_FAILED, "damaged", "again")


def test_mutated_files_write_nothing_outside():
    random, statuses = np.random.default_rng(1), set()
    picture = d.Picture(d.NV12, 64, 48, 64, 48)
    frame = PLAIN.index(b"\xff\xc0")
    for attempt in range(400):
        file = bytearray(PLAIN)
        at = random.integers(frame, frame + 19) if attempt % 2 else random.integers(len(file))
        file[at] ^= 1 << random.integers(8)
        statuses.add(d.decode_into(file, picture))
        picture.buffer.read()
    message()
    assert statuses == {0, d.TASK_FAILED}


@pytest.mark.misuse("host-access", "wrong-allocator")
def test_other_files_and_missing_arguments():
    png, size = d.saved(d.scene(40, 40), "PNG"), ffi.new("uint32_t *")
    fails(lib.acldvppJpegGetImageInfo(png, len(png), NULL, NULL, NULL), d.INVALID, "are a PNG")
    fails(lib.acldvppJpegGetImageInfo(PLAIN, 0, NULL, NULL, NULL), d.INVALID, "not a JPEG")
    fails(lib.acldvppJpegGetImageInfo(NULL, 9, NULL, NULL, NULL), d.INVALID, "data must not")
    fails(lib.acldvppJpegPredictDecSize(PLAIN, len(PLAIN), 1, NULL), d.INVALID, "decSize")
    fails(d.run("JpegDecode", PLAIN, len(PLAIN), d.Picture(1, 64, 48)), d.INVALID, "not device")
    picture = d.Picture(1, 64, 48)
    fails(d.run("JpegDecode", picture.buffer.address, 0, picture), d.INVALID, "data has size 0")
    fails(d.run("JpegDecode", picture.buffer.address, 9, picture), d.INVALID, "overlaps")
    ok(lib.acldvppJpegGetImageInfo(PLAIN, len(PLAIN), NULL, size, NULL))
    assert size[0] == 48


@pytest.mark.parametrize("sampling", OUTPUTS)
def test_other_pairings_are_format_errors(sampling):
    file, size = d.jpeg(32, 32, sampling), ffi.new("uint32_t *")
    for format in {*d.FORMATS, 20, 1000} - {*OUTPUTS[sampling]}:
        status = lib.acldvppJpegPredictDecSize(file, len(file), format, size)
        fails(status, d.WRONG_FORMAT, f"format is {format}")
        status = d.decode_into(file, d.Picture(d.NV24, 32, 32).set(Format=format))
        fails(status, d.TASK_FAILED if format < 7 else d.WRONG_FORMAT, f" {format}, ")


def test_outputs_that_are_too_small():
    file = with_frame(d.jpeg(32, 32, "422"), size=(1920, 1080))
    as_420 = 1920 * 1088 * 3 // 2
    for ws, hs, code in [(0, 0, d.TASK_FAILED), (1920, 1088, d.INVALID)]:
        picture = d.Picture(d.NV16, 0, 0, ws, hs, as_420)
        fails(d.decode_into(file, picture), code, "size 3133440", "needs 4177920 bytes")
        assert picture.buffer.untouched()
    fails(d.decode_into(PLAIN, d.Picture(1, 0, 0, 48, 48)), d.TASK_FAILED, "width stride 48", "64")
    fails(d.decode_into(PLAIN, d.Picture(1, 0, 0, 64, 46)), d.TASK_FAILED, "height stride 46", "48")


@pytest.mark.parametrize("format", [1, 2, 7, 8, 9, 10])
@pytest.mark.parametrize(("width", "height"), [(32, 32), (150, 70), (45, 35)])
def test_pillow_reads_what_is_encoded(format, width, height):
    picture = d.Picture(format, width, height)
    status, buffer, size = d.encode(picture)
    ok(status)
    assert buffer.size == d.up(width, 16) * d.up(height, 16) * 4 + 4096
    assert (buffer.read()[size:] == buffer.before[size:]).all()
    file = buffer.read()[:size].tobytes()
    image = Image.open(io.BytesIO(file))
    across, down = d.subsampling(format)
    assert image.size == (width // across * across, height // down * down)
    assert JpegImagePlugin.get_sampling(image) == down and file.endswith(b"\xff\xd9")
    picture.set(Width=image.width, Height=image.height)
    # At quality 100 only the transforms' rounding is lost. Our decoder is held to Pillow above.
    assert d.distance(d.ycbcr(file)[0], picture.planes()[0]) <= 2
    again = d.decode(file, d.NV12 if down == 2 else d.NV16)
    assert max(map(d.distance, again.planes(), picture.planes())) <= 2


@pytest.mark.parametrize(("level", "quality"), [(1, 1), (50, 50), (100, 100), (0, 100)])
def test_level_is_libjpeg_quality(level, quality):
    status, buffer, size = d.encode(d.Picture(d.NV12, 32, 32), level)
    ok(status)
    ours = Image.open(io.BytesIO(buffer.read()[:size].tobytes()))
    theirs = Image.open(io.BytesIO(d.saved(d.scene(32, 32), quality=quality)))
    assert ours.quantization == theirs.quantization


def test_encoder_errors():
    picture = d.Picture(d.NV12, 64, 64)
    needed = d.encode(picture)[2]
    ok(d.encode(picture, capacity=needed)[0])
    status, buffer, size = d.encode(picture, capacity=needed - 1)
    fails(status, d.TASK_FAILED, f"needs {needed} bytes", f"was {needed - 1}")
    assert buffer.untouched() and size == needed - 1
    for format in {*d.FORMATS} - {1, 2, 7, 8, 9, 10}:
        fails(d.encode(d.Picture(format, 32, 32), capacity=9)[0], d.WRONG_FORMAT, "must be NV12")
    fails(d.encode(d.Picture(d.NV12, 30, 32), capacity=9)[0], d.INVALID, "30x32", "from 32")
    settings, size = d.config("Jpege"), ffi.new("uint32_t *", 100)
    fails(d.run("JpegEncode", picture, buffer.address, NULL, settings), d.INVALID, "size must")
    fails(d.run("JpegEncode", picture, buffer.address, size, NULL), d.INVALID, "config must")
    fails(d.run("JpegEncode", picture, picture.buffer.address, size, settings), d.INVALID, "overl")


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_picture_is_turned_upright(orientation, byte_order):
    exif = Image.Exif()
    exif.endian, exif[0x010F], exif[0x0112] = byte_order, "maker", orientation
    pixels = d.scene(64, 48)
    turned = d.decode(d.saved(pixels, exif=exif)).planes()
    for got, plain in zip(turned, d.decode(d.saved(pixels)).planes(), strict=True):
        plane = Image.fromarray(np.ascontiguousarray(plain))
        plane.getexif()[0x0112] = orientation
        np.testing.assert_array_equal(got, ImageOps.exif_transpose(plane))
