"""The Python package's AIPP and models."""

import copy
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
import softacl
from aipp_reference import BT601_TO_RGB, GREY, JPEG_TO_YUV, NV12, RGB, XRGB, Settings, preprocess
from models import convert, identity, make_model, node, tensor
from numpy.testing import assert_array_equal

DYNAMIC = "aipp_op { aipp_mode: dynamic max_src_image_size: 100000 }"


def pixels(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def same(got, want):
    assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize("order", ["rgb", "bgr"])
@pytest.mark.parametrize("name", ["rgb", "bgr", "rgba", "bgra", "argb", "abgr"])
def test_channels_arrive_in_the_order_asked_for(name, order):
    image = pixels(3, 5, len(name))
    want = np.stack([image[..., name.index(letter)] for letter in order])
    same(softacl.aipp(image, format=name, order=order, dtype=np.uint8), want)


@pytest.mark.parametrize(
    ("shape", "options", "settings"),
    [
        ((20, 32), {}, {"format": GREY}),
        ((20, 32, 1), {"mean": 7}, {"format": GREY, "mean": (7,)}),
        ((20, 32, 4), {"padding": 2}, {"format": XRGB, "padding": (2, 2, 2, 2)}),
        (
            (20, 32, 3),
            {"csc": "jpeg"},
            {"format": RGB, "matrix": JPEG_TO_YUV, "output_bias": (0, 128, 128)},
        ),
        ((30, 32), {"format": "nv21", "csc": False}, {"format": NV12, "rbuv_swap": True}),
        (
            (30, 32),
            {"format": "nv12", "crop": (2, 4, 16, 18), "resize": (24, 40), "padding": (1, 2, 3, 4)},
            {"format": NV12, "matrix": BT601_TO_RGB, "input_bias": (16, 128, 128)}
            | {"crop": (4, 2, 18, 16), "resize": (40, 24), "padding": (1, 2, 3, 4)},
        ),
        (
            (30, 32, 1),
            {"format": "nv12", "csc": "jpeg", "order": "bgr"},
            {"format": NV12, "matrix": (256, 454, 0, 256, -88, -183, 256, 0, 359)}
            | {"input_bias": (0, 128, 128)},
        ),
        (
            (20, 32, 3),
            {"csc": np.reshape(JPEG_TO_YUV, (3, 3)), "csc_bias": (0, 128, 128), "var_reci": 0.5},
            {"format": RGB, "matrix": JPEG_TO_YUV, "output_bias": (0, 128, 128)}
            | {"var_reci": (0.5, 0.5, 0.5)},
        ),
        (
            (20, 32, 3),
            {"mean": (123.75, 116.25, 103), "min": 1, "std": (2, 4, 8)},
            {"format": RGB, "mean": (123, 116, 103), "min": (1.75, 1.25, 1)}
            | {"var_reci": (0.5, 0.25, 0.125)},
        ),
    ],
)
def test_aipp_equals_the_reference(shape, options, settings):
    image, settings = pixels(*shape), Settings(source=(32, 20), **settings)
    channels = 1 if settings.format == GREY else 3
    scales = options.keys() & {"var_reci", "std"}
    for dtype in np.float32, np.float16, *[np.int8] * (not scales):
        want = preprocess(settings, image.tobytes(), dtype, channels)
        same(softacl.aipp(image, dtype=dtype, **options), want)


def test_each_image_of_a_strided_batch_may_have_its_own_settings():
    images, out = pixels(2, 8, 16, 3)[:, :, ::2], np.ones((2, 4, 2, 3), np.float32)
    crops, means = [(0, 1, 2, 3), (5, 4, 2, 3)], [[1], [2]]
    assert softacl.aipp(images, crop=crops, mean=means, out=out) is out
    want = np.stack([images[0, :2, 1:4] - 1.0, images[1, 5:7, 4:7] - 2.0]).transpose(0, 3, 1, 2)
    assert_array_equal(out[:, :3], want)
    assert not out[:, 3].any()


VIEWS = {
    "crop": (np.s_[:, 3:99, 6:300], False),
    "alternate": (np.s_[::2, ::2], False),
    "channels reversed": (np.s_[:, 6:, 2:, ::-1], False),
    "upside down": (np.s_[:, ::-1], True),
    "alternate columns": (np.s_[:, :, ::2], True),
}


@pytest.mark.parametrize("resize", [None, (18, 50)])
@pytest.mark.parametrize("kind", VIEWS)
@pytest.mark.parametrize(
    ("name", "channels", "settings"),
    [
        ("gray", 1, {"format": GREY}),
        ("nv12", 1, {"format": NV12, "matrix": BT601_TO_RGB, "input_bias": (16, 128, 128)}),
        ("rgb", 3, {"format": RGB}),
        ("bgra", 4, {"format": XRGB, "rbuv_swap": True}),
        ("argb", 4, {"format": XRGB, "ax_swap": True}),
    ],
)
def test_views_are_copied_only_if_their_rows_are_not_whole(name, channels, settings, kind, resize):
    index, is_copied = VIEWS[kind]
    view = pixels(3, 192, 400, channels)[index]
    height = view.shape[1] * 2 // 3 if name == "nv12" else view.shape[1]
    settings = Settings(source=(view.shape[2], height), resize=resize and resize[::-1], **settings)
    want = np.stack([preprocess(settings, image.tobytes(), np.uint8, 3) for image in view])
    out = np.empty_like(want)
    tracemalloc.start()
    softacl.aipp(view, format=name, resize=resize, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    same(out, want)
    assert (peak > view.size / 2) == is_copied


def test_one_row_may_stand_for_a_whole_batch():
    row = pixels(40, 3)
    want = np.broadcast_to(row.T[:, None], (2, 3, 20, 40))
    same(softacl.aipp(np.broadcast_to(row, (2, 20, 40, 3)), dtype=np.uint8), want)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"size": 3}, TypeError, "size is no AIPP keyword"),
        ({"format": "yuv"}, ValueError, "format is 'yuv'"),
        ({"format": "rgba"}, ValueError, r"must be \(H, W, 4\)"),
        ({"crop": (0, 0, 4)}, ValueError, "crop is"),
        ({"crop": (0, 0, 4, 2**32 + 4)}, ValueError, "crop is"),
        ({"resize": [(16, 16)] * 2}, ValueError, "one for each of the 1 images"),
        ({"crop": (0, 6, 4, 4)}, softacl.Error, "a window within the image"),
        ({"mean": 65536}, ValueError, "mean is"),
        ({"mean": float("nan")}, ValueError, "mean is"),
        ({"mean": 300}, softacl.Error, "aclmdlSetAIPPDtcPixelMean.* 300"),
        ({"mean": (1, 2)}, ValueError, "one for each channel"),
        ({"std": 0}, softacl.Error, "VarReci"),
        ({"std": 1, "var_reci": 1}, TypeError, "both given"),
        ({"resize": "big"}, TypeError, "must be numbers"),
        ({"csc": "bt601", "order": "bgr"}, ValueError, "not RGB"),
        ({"csc_bias": (1, 2, 3)}, ValueError, "csc is off"),
        ({"dtype": np.float64}, softacl.Error, "DOUBLE"),
        ({"channels": 5}, softacl.Error, "from 1 to 4"),
        ({"out": np.zeros((3, 8, 9), np.float32)}, ValueError, r"must be \(3, 8, 8\)"),
        ({"out": np.zeros((3, 8, 16), np.float32)[..., ::2]}, ValueError, "not C-contiguous"),
    ],
)
def test_aipp_refuses(options, error, words):
    with pytest.raises(error, match=words):
        softacl.aipp(pixels(8, 8, 3), **options)


def test_onnx_by_position_and_by_name(tmp_path):
    nodes = [node("Sub", "a b", "less"), node("Add", "a b", "more")]
    content = make_model(nodes, [tensor("a", [2, "n"]), tensor("b", [1])], ["less", "more"])
    (tmp_path / "m.onnx").write_bytes(content.SerializeToString())
    a = np.arange(12, dtype=np.float32).reshape(2, 6)[:, ::2]
    for source in tmp_path / "m.onnx", str(tmp_path / "m.onnx"), content.SerializeToString():
        with softacl.Model(source) as model:
            assert [(p.name, p.dtype, p.shape) for p in model.inputs] == [
                ("a", "float32", (2, -1)),
                ("b", "float32", (1,)),
            ]
            assert [port.name for port in model.outputs] == ["less", "more"]
            for less, more in model.run(a, [1]), model({"b": [1], "a": a}):
                same(less, a - 1)
                same(more, a + 1)
            assert model(a[:, :0], [1])[0].shape == (2, 0)
        with pytest.raises(ValueError, match="closed"):
            model(a, [1])


@pytest.mark.parametrize("dtype", [np.bool_, np.int64, np.float16, ml_dtypes.bfloat16])
def test_element_types(dtype):
    x = np.array([0, 1, 1], dtype)
    same(softacl.Model(identity([3], dtype=dtype).SerializeToString())(x), x)


def test_neither_aipp_nor_a_model_copies():
    model = softacl.Model(identity([1, 3, 256, 256]).SerializeToString())
    image, out = pixels(1, 256, 256, 3), np.empty((1, 3, 256, 256), np.float32)
    tracemalloc.start()
    softacl.aipp(image, out=out)
    after_aipp = tracemalloc.get_traced_memory()[1]
    result = model(out)
    after_model = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert after_aipp < image.nbytes / 2
    assert result.nbytes <= after_model < 1.2 * result.nbytes


def test_dynamic_aipp_by_keywords_with_batch_gears(tmp_path):
    flags = {"input_shape": "x0:-1,3,16,18", "dynamic_batch_size": "1,3"}
    model = softacl.Model(convert(tmp_path, identity(["n", 3, 16, 18]), DYNAMIC, **flags))
    plain = softacl.Model(tmp_path / "model.onnx")
    frames, options = pixels(3, 48, 32), {"format": "nv12", "resize": (16, 18), "mean": 100}
    settings = Settings(NV12, (32, 32), matrix=BT601_TO_RGB, input_bias=(16, 128, 128))
    settings.resize, settings.mean = (18, 16), (100,) * 3
    want = np.stack([preprocess(settings, frame.tobytes()) for frame in frames])
    for each in model, plain:
        same(each(frames, **options), want)
        same(each(frames[1], **options), want[1:2])
    same(model(frames[:2], **options), want[:2])
    with pytest.raises(ValueError, match=r"\(4, 3, 16, 18\), and takes \(1, 3, 16, 18\) or \(3,"):
        model(frames[[0, 0, 0, 0]], **options)
    with pytest.raises(softacl.Error, match="max_src_image_size"):
        model(pixels(200, 200, 3), resize=(16, 18))


def test_several_images_have_their_own_settings(tmp_path):
    config = "".join(DYNAMIC.replace("}", f"related_input_rank: {i} }}") for i in (1, 0))
    model = softacl.Model(convert(tmp_path, identity([1, 1, 4, 6], [1, 1, "h", "w"]), config))
    image = pixels(4, 6)
    first, second = model(image, softacl.Image(image, mean=1, crop=(0, 0, 2, 2)), mean=5, std=2)
    assert_array_equal(first[0, 0], (image - 5.0) / 2)
    assert_array_equal(second[0, 0], (image[:2, :2] - 1.0) / 2)


def test_dynamic_aipp_takes_views(tmp_path):
    model = softacl.Model(convert(tmp_path, identity([1, 3, 4, 6]), DYNAMIC))
    for view in pixels(4, 6, 3)[..., ::-1], pixels(9, 9, 3)[1:5, 2:8, ::-1]:
        assert_array_equal(model(view)[0], view.transpose(2, 0, 1))


def test_static_aipp_with_size_gears(tmp_path):
    config = "aipp_op { aipp_mode: static input_format: YUV420SP_U8 }"
    flags = {"input_shape": "x0:1,1,-1,-1", "dynamic_image_size": "4,6;6,4"}
    model = softacl.Model(convert(tmp_path, identity([1, 1, "h", "w"]), config, **flags))
    assert model.inputs[0].shapes == ((1, 6, 6, 1), (1, 9, 4, 1))
    for frame, height in (pixels(6, 6), 4), (pixels(1, 9, 4), 6):
        assert_array_equal(model(frame)[0, 0], frame.squeeze()[:height])
    with pytest.raises(TypeError, match="static AIPP"):
        model(pixels(6, 6), mean=1)


@pytest.mark.misuse("unsupported")
def test_model_refuses(tmp_path):
    flags = {"input_shape": "x0:-1;x1:-1", "dynamic_dims": "1,2;3,4"}
    model = softacl.Model(convert(tmp_path, identity(["a"], ["b"]), **flags))
    assert [y.tolist() for y in model([1, 2, 3], [4] * 4)] == [[1, 2, 3], [4] * 4]
    for inputs, error, words in [
        (([1], [4] * 4), ValueError, "no one gear"),
        (([[1]], [4, 4]), ValueError, r"'x0' has the shape \(1, 1\)"),
        ((np.ones(1, np.int32), [4, 4]), TypeError, "int32; it must be float32"),
        (([1],), TypeError, "there are 1 inputs"),
        (({"x0": [1], "z": [1]},), TypeError, "the model takes"),
        ((softacl.Image(pixels(4, 4)), [4, 4]), TypeError, "AIPP needs"),
    ]:
        with pytest.raises(error, match=words):
            model(*inputs)
    with pytest.raises(TypeError, match="load it again"):
        copy.copy(model)
    with pytest.raises(ValueError, match="zero byte"):
        softacl.Model(f"{tmp_path}/model.om\0")
    for source, code in (tmp_path / "none.om", 145002), (b"IMOD" + bytes(300), 100013):
        with pytest.raises(softacl.Error) as raised:
            softacl.Model(source)
        assert raised.value.code == code


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((4, 4, 3), {"dtype": "uint8", "mean": 1}),
        ((4, 4, 3), {"dtype": "int8", "std": 2}),
        ((4, 4, 3), {"dtype": "int8", "mean": 0.5}),
        ((4, 4, 3), {"mean": (1, 2, 3, 4)}),
        ((4, 4), {"mean": (1, 2, 3)}),
        ((4, 4), {"order": "bgr"}),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(shape, options):
    with pytest.raises(ValueError, match=f"^{list(options)[-1]} is"):
        softacl.aipp(pixels(*shape), **options)


def test_normalising_for_a_model_of_bytes_is_refused(tmp_path):
    file = convert(tmp_path, identity([1, 3, 4, 4], dtype=np.uint8), DYNAMIC)
    with softacl.Model(file) as model, pytest.raises(ValueError, match="not normalised"):
        model(pixels(4, 4, 3), std=255)


def test_aipp_reads_its_images_before_it_overwrites_them():
    image = pixels(64, 64, 3)
    want = image.transpose(2, 0, 1).copy()
    same(softacl.aipp(image, out=image.reshape(3, 64, 64)), want)


@pytest.mark.parametrize(
    ("name", "same_as"), [("xrgb", "argb"), ("bgrx", "bgra"), ("grey", "gray")]
)
def test_the_commands_names_of_formats_are_taken_too(name, same_as):
    image = pixels(4, 6, 1 if name == "grey" else 4)
    same(softacl.aipp(image, format=name), softacl.aipp(image, format=same_as))
