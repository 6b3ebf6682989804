"""softacl config and softacl aipp."""

import io
import struct

import aipp_reference
import cv2
import numpy as np
import pytest
from command import (
    MEAN,
    PICTURE,
    STD,
    as_tensor,
    assert_within_fp16,
    noise,
    pixels_of,
    refusal,
    report,
    save_model,
    save_picture,
    save_text,
    softacl,
)
from models import Model, convert, identity
from picture_files import png, zeros
from PIL import Image, ImageOps

PLAIN = "aipp_op { aipp_mode: static input_format: RGB888_U8 }"


def apply(folder, picture, config, *options):
    """`config` is the options of `softacl config`, in one string."""
    softacl("config", *config.split(), "-o", folder / "aipp.cfg")
    softacl("aipp", folder / "aipp.cfg", picture, "-o", folder / "out.npy", *options)
    return np.load(folder / "out.npy")


def decoded(folder, picture, *options):
    config = save_text(folder / "plain.cfg", PLAIN)
    softacl("aipp", config, picture, "--type", "uint8", "-o", folder / "out.npy", *options)
    return np.load(folder / "out.npy")[0].transpose(1, 2, 0).astype(int)


def test_imagenet_config_gives_the_usual_preprocessing_through_atc(tmp_path):
    model = identity([1, 3, 224, 224])
    numbers = ["--mean", "0.485,0.456,0.406", "--std", "0.229,0.224,0.225"]
    onnx = save_model(tmp_path / "net.onnx", model)
    made = softacl("config", "--model", onnx, "--source", "256x256", *numbers)
    pixels = noise(256, 256)
    pixels[100:102, 64:192] = np.arange(256).reshape(2, 128, 1)
    with Model(convert(tmp_path, model, made.stdout)) as loaded:
        (tensor,) = loaded.run(pixels)
    assert_within_fp16(tensor, as_tensor((pixels[16:240, 16:240] / 255 - MEAN) / STD))
    assert made.stderr == ""


def test_numbers_may_be_typed_in_any_usual_way():
    expected = softacl("config", "--size", "224", "--imagenet").stdout
    for words in [
        "--mean [0.485, 0.456, 0.406] --std (0.229, 0.224, 0.225) --size 224\u00d7224",
        "--mean .485 .456 .406 --std=0.229,0.224,0.225 --model 224X224",
        "--mean 123.675,116.28,103.53 --std 58.395,57.12,57.375 --range 255 --size=224*224",
    ]:
        assert softacl("config", *words.split()).stdout == expected


@pytest.mark.parametrize("order", ["rgb", "bgr"])
@pytest.mark.parametrize("layout", ["rgb", "bgr", "xrgb", "xbgr", "rgbx", "bgrx"])
def test_formats_and_orders(tmp_path, layout, order):
    pixels = noise(8, 6)
    planes = dict(zip("rgbx", [*pixels.transpose(2, 0, 1), pixels[::-1, :, 0]], strict=True))
    np.dstack([planes[letter] for letter in layout]).tofile(tmp_path / "frame.bin")
    expected = as_tensor((pixels / 255 - MEAN) / STD)[:, :: 1 if order == "rgb" else -1]
    config = f"--size 8x6 --imagenet --format {layout} --order {order}"
    assert_within_fp16(apply(tmp_path, tmp_path / "frame.bin", config), expected)
    picture = save_picture(tmp_path / "a.png", pixels)
    assert_within_fp16(apply(tmp_path, picture, config, "--format", layout), expected)


@pytest.mark.parametrize(
    ("standard", "red", "blue", "narrow", "layout", "order"),
    [
        ("jpeg", 0.299, 0.114, False, "nv12", "rgb"),
        ("bt601", 0.299, 0.114, True, "nv21", "rgb"),
        ("bt709", 0.2126, 0.0722, True, "nv12", "bgr"),
        ("bt709-full", 0.2126, 0.0722, False, "nv21", "bgr"),
    ],
)
def test_colour_standards(tmp_path, standard, red, blue, narrow, layout, order):
    pixels = noise(16, 16).repeat(2, 0).repeat(2, 1)
    luma = pixels @ [red, 1 - red - blue, blue]
    u, v = (pixels[..., 2] - luma) / (2 - 2 * blue), (pixels[..., 0] - luma) / (2 - 2 * red)
    chroma = np.dstack([u, v] if layout == "nv12" else [v, u])[::2, ::2]
    if narrow:
        luma, chroma = luma * 219 / 255 + 16, chroma * 224 / 255
    frame = np.concatenate([luma.ravel(), chroma.ravel() + 128]).round().clip(0, 255)
    frame.astype(np.uint8).tofile(tmp_path / "frame.yuv")

    config = f"--size 32 --range 255 --format {layout} --standard {standard} --order {order}"
    expected = as_tensor(pixels)[:, :: 1 if order == "rgb" else -1]
    for source in tmp_path / "frame.yuv", save_picture(tmp_path / "a.png", pixels):
        # Bytes of YUV, a matrix in 256ths and AIPP's floor each lose up to a level.
        assert np.abs(apply(tmp_path, source, config) - expected).max() <= 3
    assert f"converts YUV to {order.upper()} by BT" in (tmp_path / "aipp.cfg").read_text()


@pytest.mark.parametrize("layout", ["grey", "bgr", "nv12 --standard jpeg", "nv21 --standard bt709"])
def test_grey_models(tmp_path, layout):
    pixels = noise(8, 8)
    picture = save_picture(tmp_path / "a.png", pixels)
    config = f"--size 8 --order grey --range 255 --format {layout}"
    weights = [0.2126, 0.7152, 0.0722] if "709" in layout else [0.299, 0.587, 0.114]
    tensor = apply(tmp_path, picture, config, "--channels", "1", *layout.split()[1:])
    assert tensor.shape == (1, 1, 8, 8)
    assert np.abs(tensor[0, 0] - pixels @ weights).max() < 2.5


@pytest.mark.parametrize(
    ("options", "geometry"),
    [
        ("--fit letterbox", {"resize": (32, 19), "padding": (6, 7, 0, 0)}),
        ("--fit stretch", {"resize": (32, 32)}),
        ("--fit crop", {"crop": (34, 14, 32, 32)}),
        ("", {"crop": (20, 0, 60, 60), "resize": (32, 32)}),
    ],
)
def test_fits(tmp_path, options, geometry):
    pixels = noise(100, 60)
    picture = save_picture(tmp_path / "a.png", pixels)
    tensor = apply(tmp_path, picture, f"--size 32 --source {picture} {options}")
    settings = aipp_reference.Settings(
        aipp_reference.RGB, (100, 60), var_reci=(1 / 255,) * 4, padding_value=114 / 255, **geometry
    )
    np.testing.assert_array_equal(tensor[0], aipp_reference.preprocess(settings, pixels.tobytes()))


def test_stride_is_cropped_away(tmp_path):
    pixels = noise(32, 24)
    pixels.tofile(tmp_path / "frame.bin")
    config = "--size 20 --stride 32x24 --type int8"
    tensor = apply(tmp_path, tmp_path / "frame.bin", config, "--type", "int8")
    np.testing.assert_array_equal(tensor, as_tensor(pixels[:20, :20].astype(int) - 128))


def test_config_finds_the_image_input_and_says_what_a_user_must_know(tmp_path):
    model = save_model(tmp_path / "m.onnx", identity([1, 5], ["n", 3, "h", "w"], dtype=np.float16))
    assert "give one with --size" in refusal("config", "--model", model)
    made = softacl(
        "config", "--model", model, "--size", "64x32", "--source", "640", "--order", "bgr"
    )
    assert "related_input_rank: 1" in made.stdout
    assert "FLOAT16 [3, 32, 64]" in made.stdout
    for note in "from 0 to 1", "chips refuse", "--format rgb":
        assert note in made.stderr


@pytest.mark.parametrize(
    ("words", "fragment"),
    [
        ("", "--model FILE or --size"),
        ("--size 224,224", "as in 640x480"),
        ("--size 0", "from 1 to"),
        ("--size 8 --mean 123.7,116.3,103.5", "add --range 255"),
        ("--size 8 --std 58", "add --range 255"),
        ("--size 8 --mean 0,485,0,456,0,406", "Decimals have a point"),
        ("--size 8 --mean 0,5", "Decimals have a point"),
        ("--size 8 --mean nan", "one number"),
        ("--size 8 --std 0", "above 0"),
        ("--size 8 --range 0", "above 0"),
        ("--size 8 --std 1e-30", "Check --mean"),
        ("--size 8 --imagenet --std 1", "--imagenet sets the std"),
        ("--size 8 --imagenet --order grey", "three channels"),
        ("--size 8 --imagenet --type uint8", "float models"),
        ("--size 8 --format yuyv", "nv12, nv21, grey"),
        ("--size 8 --format grey --channels 3", "cannot copy grey"),
        ("--size 8 --order bgr --channels 1", "one channel"),
        ("--size 8 --standard bt709", "--format nv12"),
        ("--size 8 --stride 4", "must hold the source"),
        ("--size 7 --format nv12 --standard jpeg", "must be even"),
        ("--size 8 --format nv12", "add --standard jpeg for frames from the JPEG decoder"),
        ("--size 64 --source 6000x4000", "from 2 to 4096. Bring"),
        ("--size 32 --source 1920x1080", "16 times"),
        ("--size 64 --source 64x32 --fit letterbox --imagenet --pad 0", "one value"),
    ],
)
def test_config_refusals(words, fragment):
    assert fragment in refusal("config", *words.split())


def test_png_shows_the_pixels_and_stages_are_told(tmp_path):
    pixels = noise(40, 20)
    picture = save_picture(tmp_path / "a.png", pixels)
    apply(tmp_path, picture, "--size 32 --source 40x20 --fit crop --imagenet")
    told = report("aipp", tmp_path / "aipp.cfg", picture, "-o", tmp_path / "new/out.png")
    expected = np.full((32, 32, 3), (MEAN * 255).round())
    expected[6:26] = pixels[:, 4:36]
    np.testing.assert_array_equal(pixels_of(tmp_path / "new/out.png"), expected)
    assert list(told["stages"]) == ["picture", "source", "crop", "normalise", "pad", "result"]
    assert told["stages"]["normalise"].endswith("[0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]")
    assert told["shape"] == [1, 3, 32, 32]


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {"progressive": True}),
        ("a.jpg", "RGB", {"keep_rgb": True}),
        ("a.jpg", "CMYK", {}),
        ("a.jpg", "L", {}),
        ("a.png", "RGBA", {}),
        ("a.png", "P", {}),
        ("misnamed.png", "RGB", {"format": "JPEG"}),
    ],
)
def test_any_picture_is_decoded(tmp_path, name, mode, options):
    Image.fromarray(noise(13, 7)).convert(mode).save(tmp_path / name, **options)
    assert np.abs(decoded(tmp_path, tmp_path / name) - pixels_of(tmp_path / name)).max() <= 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_photographs_are_turned_upright(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = save_picture(tmp_path / "a.jpg", noise(13, 7), exif=exif)
    with Image.open(picture) as stored:
        upright = np.asarray(ImageOps.exif_transpose(stored))
    assert np.abs(decoded(tmp_path, picture) - upright).max() <= 1


@pytest.mark.parametrize(
    ("name", "source", "size"),
    [("a.jpg", (9000, 8), (90, 4)), ("a.png", (8, 9000), (20, 30)), ("a.png", (9, 7), (30, 20))],
)
def test_pictures_of_any_size_are_scaled_as_by_pillow(tmp_path, name, source, size):
    picture = save_picture(tmp_path / name, cv2.resize(pixels_of(PICTURE), source))
    expected = Image.fromarray(pixels_of(picture)).resize(size, Image.Resampling.BILINEAR)
    ours = decoded(tmp_path, picture, "--size", "{}x{}".format(*size), "--fit", "stretch")
    assert np.abs(ours - np.asarray(expected)).max() <= 1


def test_a_picture_is_cut_or_padded_to_the_source_size(tmp_path):
    pixels = noise(12, 4)
    picture = save_picture(tmp_path / "a.png", pixels)
    np.testing.assert_array_equal(decoded(tmp_path, picture, "--size", "8x4"), pixels[:, 2:10])
    assert "only the middle 33%" in refusal(
        "aipp", tmp_path / "plain.cfg", picture, "--size", "4", status=1
    )
    middle = decoded(tmp_path, picture, "--size", "4", "--fit", "crop")
    np.testing.assert_array_equal(middle, pixels[:, 4:8])
    boxed = decoded(tmp_path, picture, "--size", "12x8", "--fit", "letterbox", "--pad", "7")
    np.testing.assert_array_equal(
        boxed, np.pad(pixels, [(2, 2), (0, 0), (0, 0)], constant_values=7)
    )


def damaged_pictures():
    file = io.BytesIO()
    Image.fromarray(noise(16, 16)).save(file, "JPEG", progressive=True)
    jpeg = file.getvalue()
    sides = jpeg.index(b"\xff\xc2") + 5
    yield jpeg[:-40], "truncated"
    yield jpeg[:sides] + struct.pack(">HH", 9000, 9000) + jpeg[sides + 4 :], "truncated"
    yield jpeg[:sides] + struct.pack(">HH", 60000, 60000) + jpeg[sides + 4 :], "the limit is"
    yield png(9000, 9000, zeros(1, 1), rgb=True), "cannot hold"
    yield b"<html>", "not a JPEG or a PNG"


def test_aipp_refusals_leave_the_output_as_it_was(tmp_path):
    plain, out = save_text(tmp_path / "plain.cfg", PLAIN), save_text(tmp_path / "out.png", "old")
    for content, fragment in damaged_pictures():
        (tmp_path / "bad.jpg").write_bytes(content)
        assert fragment in refusal("aipp", plain, tmp_path / "bad.jpg", "-o", out, status=1)
    frame = save_text(tmp_path / "frame.bin", "x" * 24)
    for config, words, status, fragment in [
        (PLAIN, [frame], 1, "--size WxH"),
        (PLAIN, [frame, "--size", "4"], 1, "24 bytes; a frame of 4x4 RGB888_U8 has 48"),
        (PLAIN, [frame, "--size", "2"], 1, "2 frames"),
        (PLAIN, [PICTURE, "--format", "nv12"], 2, "input_format is RGB888_U8"),
        (PLAIN, [out], 2, "would replace"),
        (PLAIN, [tmp_path / "none.jpg"], 1, "No such file"),
        (PLAIN * 2, [PICTURE], 2, "--block, from 0 to 1"),
        (PLAIN * 2, [PICTURE, "--block", "2"], 2, "from 0 to 1"),
        (PLAIN[:-1] + "padding: true top_padding_size: 2147483647 }", [PICTURE], 1, "the limit"),
        ("", [PICTURE], 1, "no aipp_op block"),
        ("aipp_op {\n  crpo: true }", [PICTURE], 1, "given.cfg: line 2, column 3"),
        ("aipp_op { aipp_mode: dynamic max_src_image_size: 9 }", [PICTURE], 1, "SOFTACL_DUMP"),
    ]:
        given = save_text(tmp_path / "given.cfg", config)
        assert fragment in refusal("aipp", given, *words, "-o", out, status=status)
    assert "where the config belongs" in refusal("aipp", PICTURE, plain)
    assert ".png or .npy" in refusal("aipp", plain, PICTURE, "-o", tmp_path / "out.jpg")
    assert "cannot write" in refusal("aipp", plain, PICTURE, "-o", out / "a.png", status=1)
    assert out.read_text() == "old"


def test_a_small_config_cannot_ask_for_a_huge_result(tmp_path):
    fields = "input_format: RGB888_U8 padding: true top_padding_size: 8000 left_padding_size: 8000"
    config = save_text(tmp_path / "a.cfg", f"aipp_op {{ aipp_mode: static {fields} }}")
    printed = refusal("aipp", config, PICTURE, status=1)
    assert "would be 8600x8400; the limit is 33554432 pixels" in printed


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_png_is_turned_upright(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = save_picture(tmp_path / "a.png", noise(6, 4), exif=exif)
    with Image.open(picture) as file:
        np.testing.assert_array_equal(decoded(tmp_path, picture), ImageOps.exif_transpose(file))


def test_a_jpeg_with_stray_bytes_and_a_second_exif_segment(tmp_path):
    segments = []
    for orientation in 6, 3:
        exif = Image.Exif()
        exif[0x0112] = orientation
        segments.append(b"\xff\xe1" + (len(exif.tobytes()) + 2).to_bytes(2) + exif.tobytes())
    plain = save_picture(tmp_path / "plain.jpg", noise(32, 16))
    data = plain.read_bytes()
    (tmp_path / "a.jpg").write_bytes(
        data[:2] + b"".join(segments) + data[2:-2] + b"stray" * 9 + data[-2:]
    )
    upright = np.rot90(decoded(tmp_path, plain), -1)
    np.testing.assert_array_equal(decoded(tmp_path, tmp_path / "a.jpg"), upright)


def test_a_png_of_12_bits_in_16_is_refused(tmp_path):
    picture = save_picture(tmp_path / "a.png", np.full((4, 4), 4000, np.uint16))
    save_text(tmp_path / "plain.cfg", PLAIN)
    assert "16" in refusal("aipp", tmp_path / "plain.cfg", picture, "--size", "4", status=1)
