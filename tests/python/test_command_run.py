"""softacl run."""

import os
import pty
import subprocess

import ml_dtypes
import numpy as np
import pytest
from command import (
    MEAN,
    SOFTACL,
    STD,
    as_tensor,
    assert_within_fp16,
    noise,
    refusal,
    report,
    save_array,
    save_model,
    save_picture,
    save_text,
    softacl,
)
from models import convert, identity, make_model, node, tensor
from programs import clean_environment

STATIC = "aipp_op { aipp_mode: static input_format: RGB888_U8 }"
DYNAMIC = "aipp_op { aipp_mode: dynamic max_src_image_size: 4096 }"
SCORES = np.array([[1, 4, np.nan, 4, -2]], np.float32)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copier(folder, *shapes, **options):
    return save_model(folder / "net.onnx", identity(*shapes, **options))


def output(*words, **options):
    softacl("run", *words, "-o", "out.npy", **options)
    return np.load("out.npy")


def first_output(*words, **options):
    return report("run", *words, **options)["runs"][0]["outputs"][0]


@pytest.mark.parametrize("shape", [[1, 3, 6, 8], ["n", 3, "h", "w"], [2, 6, 8, 3]])
def test_a_picture_reaches_a_plain_model_as_pytorch_would_give_it(tmp_path, shape):
    pixels = noise(8, 6)
    picture = save_picture(tmp_path / "a.png", pixels)
    expected = (pixels / 255 - MEAN) / STD
    expected = np.stack([expected] * 2) if shape[0] == 2 else as_tensor(expected)
    assert_within_fp16(output(copier(tmp_path, shape), picture, "--imagenet"), expected)


@pytest.mark.parametrize("aipp", [None, DYNAMIC])
def test_settings_come_from_options_or_a_config(tmp_path, aipp):
    model = convert(tmp_path, identity([2, 3, 6, 6]), aipp)
    pixels = noise(8, 8)
    picture = save_picture(tmp_path / "a.png", pixels)
    pixels.tofile("frame.bin")
    options = ["--source", "8", "--imagenet", "--order", "bgr"]
    softacl("config", "--size", "6", *options, "-o", "aipp.cfg")
    expected = as_tensor((pixels[1:7, 1:7] / 255 - MEAN) / STD)[:, ::-1].repeat(2, 0)
    for words in [
        [picture, *options],
        ["frame.bin", *options],
        [picture, "--aipp", "aipp.cfg", "--format", "rgb"],
    ]:
        assert_within_fp16(output(model, *words, SOFTACL_CHECK="1"), expected)
    assert "supplied as bgr" in softacl("run", model, picture, "--aipp", "aipp.cfg").stderr
    assert "from 0 to 1" in softacl("run", model, picture).stderr


def test_what_dynamic_aipp_cannot_do(tmp_path):
    words = "run", convert(tmp_path, identity([1, 3, 48, 48]), DYNAMIC), "a.png"
    save_picture(tmp_path / "a.png", noise(8, 8))
    assert "--format and --source" in refusal(*words, status=1)
    softacl(*words, "--format", "nv12")


@pytest.mark.parametrize("aipp", [STATIC, DYNAMIC])
def test_frames_select_a_batch_gear(tmp_path, aipp):
    flags = {"input_shape": "x0:-1,3,4,4", "dynamic_batch_size": "4,1,2"}
    model = convert(tmp_path, identity(["n", 3, 4, 4], dtype=np.uint8), aipp, **flags)
    frames = noise(4, 12).reshape(3, 4, 4, 3)
    for count in 1, 2:
        frames[:count].tofile("frames.bin")
        result = output(model, "frames.bin", SOFTACL_CHECK="1")
        np.testing.assert_array_equal(result, frames[:count].transpose(0, 3, 1, 2))
    assert "3 frames" in refusal("run", model, save_array("three.npy", frames), status=1)
    assert "as uint8" in refusal("run", model, save_array("float.npy", frames / 2), status=1)


def test_a_picture_selects_the_nearest_size_gear(tmp_path):
    flags = {"input_shape": "x0:1,3,-1,-1", "dynamic_image_size": "4,4;8,16;32,32"}
    model = convert(tmp_path, identity([1, 3, "h", "w"]), STATIC, **flags)
    picture = save_picture(tmp_path / "a.png", noise(18, 9))
    assert output(model, picture).shape == (1, 3, 8, 16)
    assert output(model, picture, "--size", "32").shape == (1, 3, 32, 32)
    assert "the model takes" in refusal("run", model, picture, "--size", "5")
    assert "static AIPP built in" in refusal("run", model, picture, "--imagenet")


def test_arrays_select_gears_and_shapes(tmp_path):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    np.save("a.npy", array)
    array.tofile("a.bin")
    flags = {"input_shape": "x0:-1,-1", "dynamic_dims": "1,4;2,3", "input_format": "ND"}
    model = convert(tmp_path, identity(["a", "b"]), **flags)
    for name in "a.npy", "a.bin":
        np.testing.assert_array_equal(output(model, name), array)
    assert "gears 1,4;2,3" in refusal("run", model, save_array("t.npy", array.T), status=1)
    np.testing.assert_array_equal(output(copier(tmp_path, ["n", 3]), "a.bin"), array)
    np.testing.assert_array_equal(output(copier(tmp_path, [1, 2, 3]), "a.npy"), array[None])
    assert "determine no shape" in refusal("run", copier(tmp_path, ["a", "b"]), "a.bin", status=1)
    assert output("net.onnx", save_array("empty.npy", array[:0])).shape == (0, 3)


def test_outputs_of_unknown_size_can_be_repeated_and_timed(tmp_path):
    model = make_model([node("NonZero", "x", "y")], [tensor("x", [4])], ["y"])
    np.save("a.npy", np.array([0, 1, 0, 1], np.float32))
    words = save_model(tmp_path / "net.onnx", model), "a.npy", "--repeat", "3"
    np.testing.assert_array_equal(output(*words, SOFTACL_CHECK="1"), [[1, 3]])
    times = report("run", *words)["runs"][0]["milliseconds"]
    assert times["repeats"] == 3
    assert 0 < times["min"] <= times["median"] <= times["max"]


def test_every_type_and_layout_of_npy(tmp_path):
    types = [*"?bhiqBHIQefd", ml_dtypes.bfloat16]
    arrays = [(np.arange(24).reshape(2, 1, 3, 4) - 3).astype(dtype) for dtype in types]
    model = identity(*(array.shape for array in arrays))
    for index, dtype in enumerate(types):
        for values in model.graph.input, model.graph.output:
            values[index].CopyFrom(tensor(values[index].name, arrays[index].shape, dtype))
    save_model(tmp_path / "net.onnx", model)
    names = [f"{index}.npy" for index in range(len(types))]

    def big_endian(array):
        return array if array.dtype.kind == "V" else array.astype(array.dtype.newbyteorder(">"))

    for version, store in [((1, 0), np.asarray), ((2, 0), np.asfortranarray), ((3, 0), big_endian)]:
        for name, array in zip(names, arrays, strict=True):
            with open(name, "wb") as file:
                np.lib.format.write_array(file, store(array), version)
        outputs = report("run", "net.onnx", *names, "-o", "out")["runs"][0]["outputs"]
        for told, array in zip(outputs, arrays, strict=True):
            saved = np.load(told["file"])
            assert saved.dtype.str[1:] == array.dtype.str[1:]
            np.testing.assert_array_equal(saved.view(array.dtype), array)
            assert told["mean"] == pytest.approx(array.astype(float).mean())


@pytest.mark.parametrize(
    "content",
    [
        "a\nb\n猫, cat\nd d\ne".encode(),
        "\ufeffa \r\nb\r\n\r\n猫, cat\r\nd d\r\ne\r\n\r\n".encode(),
        "a\rb\r猫, cat\rd d\re\r".encode("utf-16"),
    ],
)
def test_best_labels(tmp_path, content):
    (tmp_path / "labels.txt").write_bytes(content)
    words = copier(tmp_path, [1, 5]), save_array("a.npy", SCORES), "--labels", "labels.txt"
    told = first_output(*words)
    assert [list(entry.values()) for entry in told["best"][0]] == [
        [1, 4, "b"],
        [3, 4, "d d"],
        [0, 1, "a"],
        [4, -2, "e"],
        [2, None, "猫, cat"],
    ]
    assert (told["min"], told["max"], told["not_finite"]) == (-2, 4, 1)


def test_softmax_is_not_applied_twice(tmp_path):
    logits = np.array([1, 3, 2], np.float32)
    shares = np.exp(logits) / np.exp(logits).sum()
    words = copier(tmp_path, [2, 3]), save_array("a.npy", [logits + 1000, shares]), "--softmax"
    for row in first_output(*words, "--top", "2")["best"]:
        assert [entry["score"] for entry in row] == pytest.approx(shares[1:])
    assert softacl("run", *words).stdout.count("0.6652  class 1") == 2


def test_comparison(tmp_path):
    ours, theirs = np.array([[3, 4, np.nan]], np.float32), np.array([3, 4.5, np.nan])
    words = copier(tmp_path, [1, 3]), save_array("a.npy", ours), "--expect"
    told = first_output(*words, save_array("b.npy", theirs), "--tolerance", "0.5")
    assert told["largest_error"] == 0.5
    assert told["cosine"] == pytest.approx(27 / 5 / np.hypot(3, 4.5))
    assert "off by 0.5" in softacl("run", *words, "b.npy", "--tolerance", "0.4", status=3).stderr
    np.zeros(3, np.float32).tofile("b.bin")
    for tolerance in [], ["--tolerance", "9"]:
        assert "differ in a NaN" in softacl("run", *words, "b.bin", *tolerance, status=3).stderr
    assert "shape is [2]" in refusal("run", *words, save_array("c.npy", theirs[:2]), status=1)
    assert "holds 1 bytes" in refusal("run", *words, save_text(tmp_path / "c.bin", "x"), status=1)


def test_a_bad_file_in_a_folder_is_named_and_the_others_run(tmp_path):
    model = copier(tmp_path, [1, 3, 4, 4])
    (tmp_path / "in").mkdir()
    for name in "10.png", "2.JPG", "2.png":
        save_picture(tmp_path / "in" / name, noise(4, 4))
    for name in "3.jpg", "notes.txt", ".hidden.png":
        save_text(tmp_path / "in" / name, "text")
    told = softacl("run", model, "in", "-o", "out", status=1)
    for fragment in "error: in/3.jpg:", "1 of 4 runs failed", "left out 1 name":
        assert fragment in told.stderr
    assert sorted(os.listdir("out")) == ["10.png.0.npy", "2.JPG.0.npy", "2.png.0.npy"]

    runs = report("run", model, "in/", "--expect", "out", "--tolerance", "0", status=1)["runs"]
    assert [run["inputs"] for run in runs] == [
        ["in/2.JPG"],
        ["in/2.png"],
        ["in/3.jpg"],
        ["in/10.png"],
    ]
    assert "not a JPEG" in runs.pop(2)["error"]
    assert [run["outputs"][0]["largest_error"] for run in runs] == [0, 0, 0]


def test_folders_of_several_inputs_are_paired(tmp_path):
    inputs = [tensor(name, [1]) for name in "abc"]
    save_model(tmp_path / "net.onnx", make_model([node("Sum", "a b c", "y")], inputs, ["y"]))
    for name, value in {"a/1": 1, "a/2": 2, "b/x": 10, "b/y": 20, "c/z": 100}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        np.save(name, np.array([value], np.float32))
    runs = report("run", "net.onnx", "a", "b", "c/z.npy")["runs"]
    assert [run["outputs"][0]["max"] for run in runs] == [111, 122]
    assert "must have as many" in refusal("run", "net.onnx", "a", "b", "c", status=1)
    assert "has 3 inputs, and 2 are given" in refusal("run", "net.onnx", "a", "b")


def test_refusals(tmp_path):
    copier(tmp_path, [1, 5])
    (tmp_path / "empty").mkdir()
    np.save("a.npy", SCORES)
    np.save("b.npy", SCORES.astype(float))
    np.savez("c.npz", SCORES)
    save_picture(tmp_path / "a.png", noise(4, 4))
    save_text(tmp_path / "four.txt", "a\nb\nc\nd\n")
    save_text(tmp_path / "a.bin", "abc")
    for words, status, fragment in [
        ("b.npy", 1, 'float64; input 0 ("x0") takes float32'),
        ("c.npz", 1, "numpy.save"),
        ("a.png", 1, "not an image"),
        ("a.bin", 1, "3 bytes; input 0"),
        ("empty", 1, "holds no"),
        ("a.npy --labels four.txt", 2, "4 lines of text, and the model has 5"),
        ("a.npy --labels a.npy", 1, "it is a NumPy array"),
        ("a.npy -o a.npy", 2, "would replace"),
        ("a.npy b.npy -o x.npy", 2, "name a folder"),
        ("a.npy ./a.npy -o out", 2, "two runs have"),
        ("a.npy --expect a.npy --expect a.npy", 2, "once for each"),
        ("a.npy b.npy --expect a.npy", 2, "one folder"),
        ("a.npy --tolerance 1", 2, "add --expect"),
        ("a.npy --aipp a.cfg --mean 0", 2, "leave --mean out"),
    ]:
        assert fragment in refusal("run", "net.onnx", *words.split(), status=status)
    assert "where the model belongs" in refusal("run", "a.png", "net.onnx")
    assert "would have no effect" in refusal("run", "net.onnx", "a.npy", "--imagenet")


def test_progress_shows_on_a_terminal_only(tmp_path):
    words = ["run", copier(tmp_path, [1, 5]), save_array("a.npy", SCORES), "a.npy"]
    assert softacl(*words).stderr == ""
    ours, theirs = pty.openpty()
    options = {"stdout": subprocess.DEVNULL, "env": clean_environment(), "timeout": 120}
    subprocess.run([SOFTACL, *words], stderr=theirs, check=True, **options)
    os.close(theirs)
    assert os.read(ours, 4096).startswith(b"\rrun 1 of 2")
    os.close(ours)


def test_an_array_selects_the_size_gear_of_its_shape(tmp_path):
    flags = {"input_shape": "x0:1,3,-1,-1", "dynamic_image_size": "4,6;6,4"}
    model = convert(tmp_path, identity([1, 3, "h", "w"]), STATIC, **flags)
    for pixels in noise(6, 4), noise(4, 6):
        frame = save_array(tmp_path / "a.npy", pixels)
        np.testing.assert_array_equal(output(model, frame), as_tensor(pixels))


@pytest.mark.parametrize("shape", [(4, 6, 3), (1, 4, 6, 3), (4, 18), (72,), (3, 4, 6), (6, 4, 3)])
def test_an_array_must_be_shaped_as_the_frames(tmp_path, shape):
    model = convert(tmp_path, identity([1, 3, 4, 6]), STATIC)
    words = "run", model, save_array(tmp_path / "a.npy", np.zeros(shape, np.uint8))
    if shape in ((3, 4, 6), (6, 4, 3)):
        assert f"{list(shape)}, but AIPP takes frames of [4, 6, 3]" in refusal(*words, status=1)
    else:
        assert not softacl(*words).stderr


@pytest.mark.parametrize(
    ("size", "layout", "taken"), [((7, 5), "nv12", [6, 8]), ((1, 4), "rgb", [4, 2])]
)
def test_an_open_size_is_the_nearest_that_aipp_takes(tmp_path, size, layout, taken):
    model, picture = copier(tmp_path, [1, 3, "h", "w"]), tmp_path / "a.png"
    save_picture(picture, noise(*size))
    assert first_output(model, picture, "--format", layout)["shape"] == [1, 3, *taken]


@pytest.mark.parametrize("option", ["--size", "--format", "--standard", "--fit", "--pad"])
def test_a_wrong_value_is_refused_even_without_a_picture(tmp_path, option):
    array = save_array(tmp_path / "a.npy", SCORES)
    printed = refusal("run", copier(tmp_path, SCORES.shape), array, option, "huge", "--json")
    assert f'{option} is "huge"' in printed


def test_no_output_replaces_a_file_that_is_read(tmp_path):
    words = "run", copier(tmp_path, [1, 5]), save_array("a.npy", SCORES)
    save_array("b.npy", np.zeros((1, 5), np.float32))
    os.symlink("net.onnx", "link.npy")
    assert "would replace" in refusal(*words, "--expect", "b.npy", "-o", "./b.npy")
    assert "would replace" in refusal(*words, "-o", "link.npy")
    assert not np.load("b.npy").any()


@pytest.mark.parametrize("name", ["a.txt", "a.bin"])
def test_text_is_not_read_as_raw_bytes(tmp_path, name):
    text = save_text(tmp_path / name, "1.0,2.0,3.0,4.0,5.0\n")
    assert "numpy.loadtxt" in refusal("run", copier(tmp_path, [1, 5]), text, status=1)


def test_labels_from_a_pipe_and_in_other_encodings(tmp_path):
    words = SOFTACL, "run", copier(tmp_path, [1, 2]), save_array("a.npy", np.float32([[0, 1]]))
    for encoding, fragment in [("utf-16", "café"), ("utf-8-sig", "café"), ("cp1252", "not UTF-8")]:
        labels = "tea\r\ncafé\r\n".encode(encoding)
        command = [*words, "--labels", "/dev/stdin"]
        process = subprocess.run(
            command, input=labels, capture_output=True, env=clean_environment()
        )
        assert fragment in (process.stdout + process.stderr).decode()


def test_a_model_without_inputs(tmp_path):
    source = make_model([node("Neg", "w", "y")], [], [tensor("y", [2])], w=np.float32([1, 2]))
    assert output(save_model(tmp_path / "net.onnx", source)).tolist() == [-1, -2]
