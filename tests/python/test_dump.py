"""SOFTACL_DUMP. The variable is read once, so each test starts a process."""

import locale
import re
from pathlib import Path

import numpy as np
import pytest
from command import (
    HOSTILE,
    decimal_comma,
    noise,
    pixels_of,
    save_picture,
    save_text,
    softacl,
)
from library import in_new_process, lib, ok, open_device
from models import Model, convert, identity, make_model, node, tensor

CONFIG = """aipp_op {{ aipp_mode: static input_format: RGB888_U8 related_input_rank: {}
    mean_chn_0: 123 mean_chn_1: 128 mean_chn_2: 128 min_chn_0: 0.675 var_reci_chn_1: -0.0175 }}"""


def names_in(folder):
    return sorted(re.sub(r"pid\d+-model\d+-", "", path.name) for path in folder.iterdir())


def only(folder, ending):
    (path,) = folder.glob("*" + ending)
    return path


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.uint8, np.int8])
def test_the_tensor_its_picture_and_its_settings(tmp_path, dtype):
    model = convert(tmp_path, identity([1, 3, 6, 8], dtype=dtype), CONFIG.format(0))
    pixels, dump = noise(8, 6) // 2, tmp_path / "new/dump"
    picture = save_picture(tmp_path / "a.png", pixels)
    softacl("run", model, picture, "-o", tmp_path / "out.npy", SOFTACL_DUMP=dump)
    given = np.load(tmp_path / "out.npy")
    np.testing.assert_array_equal(np.load(only(dump, ".npy")), given, strict=True)
    np.testing.assert_array_equal(pixels_of(only(dump, ".png")), pixels)
    replay = ["--type", np.dtype(dtype).name, "-o", tmp_path / "replay.npy"]
    softacl("aipp", only(dump, ".cfg"), picture, *replay)
    np.testing.assert_array_equal(np.load(tmp_path / "replay.npy"), given)


def test_limits_and_names(tmp_path):
    add = node("Add", "a b", "y")
    add.input[0] = name = "../" + HOSTILE
    inputs = [tensor(name, [9, 1, 2, 2]), tensor("b", [1, 1, 2, 2])]
    model = convert(tmp_path, make_model([add], inputs, ["y"]), CONFIG.format(0) + CONFIG.format(1))
    picture, dump = save_picture(tmp_path / "a.png", noise(2, 2)), tmp_path / "%n dump"
    softacl("run", model, picture, picture, "--repeat", "5", SOFTACL_DUMP=dump)
    endings = ["0.npy", "1.npy", "1-image0.png", "1-image0.cfg"]
    endings += [f"0-image{image}.{kind}" for image in range(8) for kind in ("png", "cfg")]
    assert names_in(dump) == sorted(f"run{n}-input{end}" for n in (1, 2, 3, 4) for end in endings)


def test_a_failed_write_warns_once_and_fails_nothing(tmp_path):
    model = convert(tmp_path, identity([1, 3, 2, 2]), CONFIG.format(0))
    picture, blocked = save_picture(tmp_path / "a.png", noise(2, 2)), save_text(tmp_path / "f", "")
    process = softacl("run", model, picture, "--repeat", "2", SOFTACL_DUMP=blocked / HOSTILE)
    (warning,) = process.stderr.splitlines()
    assert "SOFTACL_DUMP: cannot write" in warning


def run_two_images(path):
    locale.setlocale(locale.LC_NUMERIC, "")
    assert locale.localeconv()["decimal_point"] == ","
    with open_device(), Model(Path(path)) as model:
        settings = lib.aclmdlCreateAIPP(2)
        ok(lib.aclmdlSetAIPPInputFormat(settings, lib.ACL_YUV400_U8))
        ok(lib.aclmdlSetAIPPSrcImageSize(settings, 4, 2))
        for image in 0, 1:
            ok(lib.aclmdlSetAIPPCropParams(settings, 1, 2 * image, 0, 2, 2, image))
            ok(lib.aclmdlSetAIPPPixelVarReci(settings, 0.5 + image, 1, 1, 1, image))
        inputs = model.inputs(np.arange(16, dtype=np.uint8))
        ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, settings))
        model.execute(inputs)


@pytest.mark.misuse("lifetime")
def test_dynamic_settings_of_each_image_in_a_locale_with_a_decimal_comma(tmp_path):
    config = "aipp_op { aipp_mode: dynamic max_src_image_size: 16 }"
    model, dump = convert(tmp_path, identity([2, 1, 2, 2]), config), tmp_path / "dump"
    in_new_process(run_two_images, str(model), SOFTACL_DUMP=str(dump), **decimal_comma(tmp_path))
    assert np.load(only(dump, ".npy")).ravel().tolist() == [0, 0.5, 2, 2.5, 15, 16.5, 21, 22.5]
    assert pixels_of(only(dump, "image1.png"))[..., 0].tolist() == [[10, 11], [14, 15]]
    assert "var_reci_chn_0: 0.5\n" in only(dump, "image0.cfg").read_text()
    for line in "var_reci_chn_0: 1.5\n", "load_start_pos_w: 2\n":
        assert line in only(dump, "image1.cfg").read_text()
