"""Channels-last models, and the fits, borders and batches of the Python package."""

import aipp_support
import numpy as np
import pytest
import softacl
from aipp_reference import GREY, NV12, RGB, XRGB, Settings, preprocess, resize
from command import PICTURE
from command import softacl as command
from models import convert, identity, make_model, node, tensor

DYNAMIC = aipp_support.dynamic_config()
FRAME = np.random.default_rng(1).integers(0, 256, (60, 90, 3), np.uint8)


@pytest.mark.parametrize("pixel_format", [NV12, XRGB, RGB, GREY])
@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8, np.uint8])
def test_static_aipp_writes_channels_last(pixel_format, dtype, tmp_path):
    rng = np.random.default_rng([len(pixel_format), np.dtype(dtype).num])
    settings = aipp_support.random_source(rng, pixel_format)
    vars(settings).update(
        resize=(77, 301), padding=(40, 1, 2, 3), padding_value=7, cpadding_value=9
    )
    channels, data = int(rng.integers(2, 5)), aipp_support.random_images(rng, [settings])
    wanted = preprocess(settings, data, dtype, channels).transpose(1, 2, 0)[None]
    path = convert(
        tmp_path,
        identity(wanted.shape, dtype=dtype),
        aipp_support.static_config(settings),
        input_format="NHWC",
    )
    with softacl.Model(path) as model:
        for _ in range(2):  # The second run leaves the border as it is.
            np.testing.assert_array_equal(model(data.reshape(model.inputs[0].shape)), wanted)


@pytest.mark.parametrize("pixel_format", [NV12, XRGB, RGB])
@pytest.mark.parametrize("resize", [None, (21, 16), (40, 33), (301, 77)])
@pytest.mark.parametrize("padding", [(0, 0, 0, 0), (3, 1, 0, 0), (0, 0, 2, 5), (1, 2, 3, 4)])
def test_three_float_channels_go_last_at_any_size(pixel_format, resize, padding, tmp_path):
    settings = Settings(pixel_format, (322, 200), resize=resize, padding=padding, padding_value=7)
    if pixel_format == NV12:
        settings.matrix, settings.input_bias = (
            (256, 0, 359, 256, -88, -183, 256, 454, 0),
            (0, 128, 128),
        )
    data = aipp_support.random_images(np.random.default_rng(0), [settings])
    wanted = preprocess(settings, data, np.float32, 3).transpose(1, 2, 0)[None]
    config = aipp_support.static_config(settings)
    with softacl.Model(
        convert(tmp_path, identity(wanted.shape), config, input_format="NHWC")
    ) as model:
        for _ in range(2):
            np.testing.assert_array_equal(model(data.reshape(model.inputs[0].shape)), wanted)


@pytest.mark.parametrize("aipp", [DYNAMIC, None])
def test_a_channels_last_model_gets_the_same_values(aipp, tmp_path):
    gears = {
        "input_shape": "x0:1,-1,-1,3",
        "dynamic_image_size": "32,48;20,20",
        "input_format": "NHWC",
    }
    options = {"resize": (32, 48), "mean": (1, 2, 3), "std": 58}
    with softacl.Model(convert(tmp_path, identity([1, "h", "w", 3]), aipp, **gears)) as model:
        np.testing.assert_array_equal(
            model(FRAME, **options)[0], softacl.aipp(FRAME, **options).transpose(1, 2, 0)
        )


def test_the_command_follows_a_channels_last_model(tmp_path):
    for name, shape in {"first": [1, 3, 32, 48], "last": [1, 32, 48, 3]}.items():
        (tmp_path / f"{name}.onnx").write_bytes(identity(shape).SerializeToString())
        said = command(
            "config", "--model", f"{name}.onnx", "--imagenet", "-o", "a.cfg", cwd=tmp_path
        ).stderr
        assert ("--input_format=NHWC" in said) == (name == "last")
        path = convert(
            tmp_path,
            identity(shape),
            (tmp_path / "a.cfg").read_text(),
            input_format="NHWC" if name == "last" else "NCHW",
        )
        command("run", path, PICTURE, "-o", f"{name}.npy", cwd=tmp_path)
    np.testing.assert_array_equal(
        np.load(tmp_path / "last.npy"), np.load(tmp_path / "first.npy").transpose(0, 2, 3, 1)
    )


@pytest.mark.parametrize("format", ["rgb", "nv12", "gray", "rgba"])
def test_any_scale(format):
    rng = np.random.default_rng(2)
    shape = {"rgb": (700, 900, 3), "nv12": (1050, 900), "gray": (700, 900), "rgba": (700, 900, 4)}[
        format
    ]
    frame = rng.integers(0, 256, shape, np.uint8)
    plain = {"format": format, "dtype": np.uint8, "layout": "nhwc"}
    pixels = softacl.aipp(frame, **plain)
    for _ in range(60):
        height, width, new_height, new_width = (
            int(n) for n in rng.choice([1, 2, 3, 15, 16, 17, 40, 700], 4)
        )
        new_width *= int(rng.choice([1, 4]))
        got = softacl.aipp(
            frame,
            crop=(700 - height & ~1, 900 - width & ~1, height, width),
            resize=(new_height, new_width),
            **plain,
        )
        window = pixels[700 - height & ~1 :, 900 - width & ~1 :][:height, :width].astype(np.int64)
        np.testing.assert_array_equal(got, resize(window, new_width, new_height))


@pytest.mark.parametrize("kind", ["none", "plain", "dynamic", "static"])
def test_a_letterbox_and_the_way_back(kind, tmp_path):
    options = {"mean": (10, 20, 30), "std": 64} if kind != "static" else {}
    canvas = np.full((300, 300, 3), (1, 2, 250), np.uint8)
    canvas[50:250] = resize(FRAME.astype(np.int64), 300, 200)
    wanted = (canvas - np.array(options.get("mean", 0))) / options.get("std", 1)
    options |= {"fit": "letterbox", "pad": (1, 2, 250), "return_map": True}
    if kind == "none":
        got, back = softacl.aipp(FRAME, resize=(300, 300), **options)
    else:
        config = {
            "plain": None,
            "dynamic": DYNAMIC,
            "static": "aipp_op { aipp_mode: static input_format: RGB888_U8 }",
        }[kind]
        (got,), back = softacl.Model(convert(tmp_path, identity([1, 3, 300, 300]), config))(
            FRAME, **options
        )
    np.testing.assert_array_equal(got.transpose(1, 2, 0), wanted)
    np.testing.assert_allclose(back.to_picture([[0, 50, 300, 250]]), [[0, 0, 90, 60]], atol=1e-9)


@pytest.mark.parametrize(
    ("fit", "corners"),
    [("cover", [15, 0, 75, 60]), ("crop", [25, 10, 65, 50]), ("stretch", [0, 0, 90, 60])],
)
def test_the_other_fits(fit, corners):
    got, back = softacl.aipp(FRAME, fit=fit, resize=40, layout="nhwc", return_map=True)
    np.testing.assert_allclose(back.to_picture([0, 0, 40, 40]), corners)
    left, top, right, bottom = corners
    np.testing.assert_array_equal(
        got, resize(FRAME[top:bottom, left:right].astype(np.int64), 40, 40)
    )


@pytest.mark.parametrize("aipp", [DYNAMIC, None])
def test_many_crops_are_one_batch_that_is_padded_to_a_gear(aipp, tmp_path):
    crops, gears = (
        [(0, 0, 8, 30), (11, 7, 40, 40), (50, 80, 10, 10)],
        {"input_shape": "x0:-1,3,24,24", "dynamic_batch_size": "1,4,8"},
    )
    model = softacl.Model(convert(tmp_path, identity(["n", 3, 24, 24]), aipp, **gears))
    got, back = model(FRAME, crop=crops, fit="letterbox", std=2, return_map=True)
    wanted = [softacl.aipp(FRAME, crop=crop, fit="letterbox", resize=24, std=2) for crop in crops]
    np.testing.assert_array_equal(got, wanted)
    np.testing.assert_allclose(back.to_picture([[12, 12]] * 3), [[15, 4], [27, 31], [85, 55]])
    assert len(model(np.stack([FRAME] * 5), resize=24)) == 5


def test_a_batch_is_not_padded_if_an_output_mixes_its_images(tmp_path):
    mean = make_model(
        [node("ReduceMean", "x", "y", axes=[0])], [tensor("x", [4, 3, 60, 90])], ["y"]
    )
    with pytest.raises(ValueError, match="takes"):
        softacl.Model(mean.SerializeToString())(np.stack([FRAME] * 3), std=2)


def test_a_wide_border_of_zeros_reaches_a_dynamic_model(tmp_path):
    model = softacl.Model(convert(tmp_path, identity([1, 3, 160, 190]), DYNAMIC))
    np.testing.assert_array_equal(
        model(FRAME, padding=50, mean=9)[0],
        np.pad(FRAME.transpose(2, 0, 1) - 9.0, [(0, 0), (50, 50), (50, 50)]),
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}, "multiply them by 255"),
        ({"mean": 0.5, "std": 0.5}, "multiply them by 255"),
        ({"fit": "letterbox"}, "resize="),
        ({"fit": "contain", "resize": 9}, "fit is 'contain'"),
        ({"pad": 3}, "pad is given"),
        ({"padding": 1, "pad": 256}, "pad is"),
        ({"crop": [(0, 0, 2, 2), (0, 0, 3, 3)]}, "one size"),
        ({"crop": (59, 0, 2, 2)}, "crop is"),
    ],
)
def test_refusals(options, words):
    with pytest.raises((ValueError, TypeError, softacl.Error), match=words):
        softacl.aipp(FRAME, **options)
