"""Config files through atc: published ones, and one file saved in many ways."""

import re

import numpy as np
import pytest
from aipp_reference import BT601_TO_YUV, FORMATS, NV12, Settings
from aipp_support import FIELD_NAMES, assert_preprocessed, make_params, random_images
from library import SHARED, lib, ok
from models import Model, atc, convert, identity, refusal

PUBLISHED = sorted((SHARED / "data/aipp-configs").glob("*.cfg"))
DEFAULT_SIDE = 64
WIDE_COLON = "\uff1a".encode()
YUV_TO_BGR = (298, 516, 0, 298, -100, -208, 298, 0, 409)


def read_blocks(data):
    """A reader for tidy files, which shares nothing with the library's."""
    text = re.sub(r"#.*", "", data.replace(WIDE_COLON, b":").decode("latin-1"))
    bodies = re.findall(r"aipp_op\s*:?\s*\{(.*?)\}", text, re.DOTALL)
    return [dict(re.findall(r"(\w+)\s*:\s*([^\s,;]+)", body)) for body in bodies]


def settings_of(block):
    """What a static block means, for a model of DEFAULT_SIDE where the block leaves sizes open."""

    def on(switch):
        return block.get(switch, "false").lower() in ("true", "t", "1")

    def numbers(field, defaults=(0,) * 4, kind=int):
        pairs = zip(FIELD_NAMES[field], defaults, strict=False)
        return tuple(kind(block.get(name, default)) for name, default in pairs)

    def sizes(given, otherwise):
        return tuple(a or b for a, b in zip(given, otherwise, strict=True))

    s = Settings(block["input_format"], (), on("rbuv_swap_switch"), on("ax_swap_switch"))
    x, y, *crop = numbers("crop") if on("crop") else (0, 0, 0, 0)
    s.source = sizes(
        numbers("source"),
        [a + b for a, b in zip((x, y), sizes(crop, [DEFAULT_SIDE] * 2), strict=True)],
    )
    if on("crop"):
        s.crop = (x, y, *sizes(crop, (s.source[0] - x, s.source[1] - y)))
    if on("resize"):
        s.resize = sizes(numbers("resize"), s.cropped)
    if on("padding"):
        s.padding = numbers("padding")
    if on("csc_switch"):
        s.matrix = numbers("matrix", YUV_TO_BGR if s.format == NV12 else BT601_TO_YUV)
        s.input_bias, s.output_bias = (
            numbers(b, (16, 128, 128)) for b in ("input_bias", "output_bias")
        )
    s.mean, s.min = numbers("mean"), numbers("min", kind=float)
    s.var_reci = numbers("var_reci", (1,) * 4, float)
    s.padding_value = float(block.get("padding_value", 0))
    s.cpadding_value = float(block.get("cpadding_value", 0))
    return s


@pytest.mark.skipif(not PUBLISHED, reason="the published configs are not part of the project")
@pytest.mark.parametrize("path", PUBLISHED or [None], ids=lambda path: path and path.stem)
def test_published_configs(tmp_path, path):
    data = path.read_bytes()
    if b"[aipp_op]" in data:
        reason = refusal(tmp_path, identity([1, 3, 224, 224]), data)
        assert "line 1, column 1: this is the INI form" in reason
        return
    blocks = read_blocks(data)
    assert [int(b.get("related_input_rank", 0)) for b in blocks] == list(range(len(blocks)))
    chosen = [
        settings_of(block) if block["aipp_mode"] == "static" else Settings(FORMATS[i], (40, 30))
        for i, block in enumerate(blocks)
    ]
    rng = np.random.default_rng(1)
    images = [random_images(rng, [settings]) for settings in chosen]
    process = atc(tmp_path, identity(*([1, 3, *s.output[::-1]] for s in chosen)), data)
    assert process.returncode == 0, process.stderr
    assert ("may refuse" in process.stderr) == (WIDE_COLON in re.sub(rb"#.*", b"", data))
    with Model(tmp_path / "model.om") as model:
        inputs = model.inputs(*images)
        for i, block in enumerate(blocks):
            if block["aipp_mode"] == "dynamic":
                ok(
                    lib.aclmdlSetAIPPByInputIndex(
                        model.id, inputs.handle, i, make_params([chosen[i]])
                    )
                )
        for tensor, settings, image in zip(model.execute(inputs), chosen, images, strict=True):
            assert_preprocessed(tensor, [settings], image)


CLEAN = """# 图像预处理
aipp_op {
    aipp_mode: static  # not dynamic
    related_input_name: "x0"
    input_format: YUV420SP_U8
    csc_switch: true
    matrix_r1c1: -88,
    min_chn_0: 123.675
}
"""
MODEL = identity([1, 3, 16, 16])
FULL_WIDTH = {code: code + 0xFEE0 for code in b":{},#-0123456789"} | {0x20: 0x3000}
SAVED_AS = {
    "gbk": (CLEAN.encode("gbk"), None),
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "no-final-newline": (CLEAN.rstrip(), None),
    "tabs": (CLEAN.replace(" ", "\t"), None),
    "utf-8-mark": (CLEAN.encode("utf-8-sig"), "byte-order mark"),
    "utf-16": (CLEAN.replace("\n", "\r\n").encode("utf-16"), "UTF-16"),
    "utf-16-be": (("\ufeff" + CLEAN).encode("utf-16-be"), "UTF-16"),
    "cr": (CLEAN.replace("\n", "\r"), "CR alone"),
    "full-width": (
        CLEAN.replace('"x0"', "NAME").translate(FULL_WIDTH).replace("NAME", '"x0"'),
        "full-width",
    ),
    "no-break": (CLEAN.replace(" ", "\xa0"), "no-break"),
    "curly": (CLEAN.replace('"x0"', "\u201cx0\u201d"), "curly quote"),
    "upper": (CLEAN.upper().replace("X0", "x0"), "letter case"),
    "lower": (CLEAN.lower(), "letter case"),
}


@pytest.fixture(scope="module")
def clean_file(tmp_path_factory):
    return convert(tmp_path_factory.mktemp("clean"), MODEL, CLEAN).read_bytes()


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_config_saved_another_way_gives_the_same_file(tmp_path, clean_file, way):
    config, warning = SAVED_AS[way]
    process = atc(tmp_path, MODEL, config)
    assert process.returncode == 0, process.stderr
    assert (tmp_path / "model.om").read_bytes() == clean_file
    assert process.stderr.count("the vendor's atc may refuse it") == bool(warning)
    assert (warning or "") in process.stderr


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("123.675", "123,675", "line 8, column 19: min_chn_0 has a comma inside its number"),
        ("csc_switch", "csc_swich", 'line 6, column 5: "csc_swich" is an unknown field; did you'),
        ('"x0"', '"%n\\n"', 'line 4, column 5: related_input_name is "%n\\x0'),
        ("csc_switch: true", "src_image_size_w: 18", "line 6, column 5: src_image_size_w is 18"),
    ],
)
def test_atc_says_where_a_config_is_wrong(tmp_path, right, wrong, message):
    assert f"aipp.cfg: {message}" in refusal(tmp_path, MODEL, CLEAN.replace(right, wrong))


@pytest.mark.parametrize(
    "config",
    [
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace(":", "\uff1a").encode("gbk"),
    ],
    ids=["utf-16-be", "utf-16-le", "full-width-gbk"],
)
def test_a_config_whose_encoding_is_ambiguous_is_refused_with_the_cause(tmp_path, config):
    assert "save the file as UTF-8, or as UTF-16 with a byte-order mark" in refusal(
        tmp_path, MODEL, config
    )
