"""The probe names each rule from its values. docs/probe.md shows, and tests, what softacl gives."""

import cv2
import ml_dtypes
import numpy as np
import pytest
from library import ROOT
from models import run_atc
from programs import build, run, succeed

import onnx

f16, f32 = np.float16, np.float32
TIES = f32([0.5, 1.5, 2.5, -0.5, -1.5, -2.5, 0.75, -0.75])
LARGE = np.array([127, 128, 200, 1000, -128, -129, -200, -1000])
DIVIDENDS = f32([61.5, 143.5, 307.5, 471.5, 553.5, 635.5, -61.5, -143.5])
BEYOND_E4M3 = f32([448, 480, 1000, np.inf, -448, -480, -1000, -np.inf])
BEYOND_HALF = f32([65519, 65520, 1e5, 1e30, -65519, -65520, -1e5, -1e30])
TINY = f32(2.0 ** np.arange(-21, -13))
STRIPES = np.uint8(20 + np.arange(64) * 77 % 200)
COLUMNS, LEVELS = np.arange(25, 33), f32(141 + 13 * np.arange(8))
WIDTHS = np.array([48, 80, 112, 144, 176, 208, 272, 336])


def e4m3(values):
    codes = values.astype(ml_dtypes.float8_e4m3fn).view(np.uint8)
    return np.where(codes == 0xFF, 0x7F, codes)


def resized(method):
    return cv2.resize(STRIPES[None], (48, 1), interpolation=method)[0, COLUMNS]


def colours(matrix, luma_bias):
    yuv = np.array([[100, 90, 180], [150, 170, 100], [120, 100, 90]]) - [luma_bias, 128, 128]
    return np.rint(yuv @ np.array(matrix).T).clip(0, 255).ravel()[:8]


def halves(values):
    with np.errstate(over="ignore"):
        return f16(values).view(np.uint16)


DIVISIONS = {
    "divides": np.rint(DIVIDENDS / f32(41)),
    "multiplies by the reciprocal": np.rint(DIVIDENDS * (f32(1) / f32(41))),
}
FILTERS = {
    "bilinear, half-pixel centres": resized(cv2.INTER_LINEAR),
    "bilinear, from the corner": np.interp(COLUMNS * 64 / 48, range(64), STRIPES).round(),
    "bilinear, aligned corners": np.interp(COLUMNS * 63 / 47, range(64), STRIPES).round(),
    "nearest, from the corner": resized(cv2.INTER_NEAREST),
    "nearest, half-pixel centres": STRIPES[(2 * COLUMNS + 1) * 64 // 96],
}
STEP = [0, 0, 0, 0, 4, 4, 4, 4]
CHROMA = {
    "repeated": np.repeat(STEP, 2)[4:12],
    "interpolated, centred": np.interp(np.arange(4, 12) / 2 - 0.25, range(8), STEP),
    "interpolated, co-sited": np.interp(np.arange(4, 12) / 2, range(8), STEP),
}
RULES = {
    "rounding": {
        "ties to even": np.rint(TIES),
        "ties away from zero": np.trunc(TIES + np.copysign(0.5, TIES)),
        "ties upward": np.floor(TIES + 0.5),
        "toward zero": np.trunc(TIES),
        "downward": np.floor(TIES),
    },
    "zero-point": {
        "added before rounding": np.rint(TIES + 1),
        "added after rounding": np.rint(TIES) + 1,
    },
    "int8-overflow": {
        "saturates at -128": LARGE.clip(-128, 127),
        "saturates at -127": LARGE.clip(-127, 127),
        "wraps": LARGE.astype(np.int8),
    },
    "division": DIVISIONS,
    "scatter-scale": DIVISIONS | {"multiplies": (DIVIDENDS * 41).clip(-128, 127)},
    "fp8-overflow": {
        "saturates": e4m3(BEYOND_E4M3.clip(-448, 448)),
        "gives NaN": e4m3(BEYOND_E4M3),
        "saturates, but infinity gives NaN": e4m3(
            np.where(np.isinf(BEYOND_E4M3), BEYOND_E4M3, BEYOND_E4M3.clip(-448, 448))
        ),
    },
    "fp16-overflow": {
        "gives infinity": halves(BEYOND_HALF),
        "saturates": halves(BEYOND_HALF.clip(-65504, 65504)),
    },
    "fp16-subnormals": {"kept": halves(TINY), "flushed to zero": halves(TINY * (TINY >= 2**-14))},
    **{f"vpc-filter-{code}": FILTERS for code in range(3)},
    "vpc-colours": {
        "BT.601, full range": colours([[1, 0, 1.402], [1, -0.344, -0.714], [1, 1.772, 0]], 0),
        "BT.601, narrow range": colours(
            [[1.164, 0, 1.596], [1.164, -0.392, -0.813], [1.164, 2.017, 0]], 16
        ),
        "BT.709, full range": colours([[1, 0, 1.575], [1, -0.187, -0.468], [1, 1.856, 0]], 0),
        "BT.709, narrow range": colours(
            [[1.164, 0, 1.793], [1.164, -0.213, -0.533], [1.164, 2.112, 0]], 16
        ),
    },
    "vpc-chroma": CHROMA,
    "jpeg-strides": {
        f"{w} by {h}": np.ceil(WIDTHS / w) * w * np.ceil(34 / h) * h * 1.5
        for w in (128, 64, 16)
        for h in (16, 2)
    },
    "aipp-shift": {
        "downward": LEVELS // 4,
        "ties upward": (LEVELS + 2) // 4,
        "ties to even": np.rint(LEVELS / 4),
        "upward": np.ceil(LEVELS / 4),
    },
    "aipp-chroma": CHROMA,
    "aipp-steps": {
        "fp32, with fp16 settings": f16((LEVELS - f32(f16(0.3))) * f32(f16(0.0171))) * 512,
        "fp16": (f16(LEVELS) - f16(0.3)) * f16(0.0171) * 512,
        "fp32, with fp32 settings": f16((LEVELS - f32(0.3)) * f32(0.0171)) * 512,
    },
}


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    source, folder = ROOT / "examples/probe/probe.c", tmp_path_factory.mktemp("probe")
    return build(source, folder, "-D_GNU_SOURCE", libraries=("ascendcl", "dl", "m"))


def rules_in(output):
    return {line[:16].strip(): line[17:51].strip() for line in output.splitlines()}


def test_each_rival_rule_is_named(probe):
    for topic, rules in RULES.items():
        for rule, values in (rules | {"an unknown rule": [77] * 8}).items():
            said = succeed(probe, "--judge", topic, *map(int, values)).stdout
            assert rules_in(said) == {topic: rule}
    assert run(probe, "--judge", "rounding", *"1234567x").returncode == 2


def test_what_a_chip_lacks_is_skipped(probe, tmp_path):
    succeed(probe, "--write-model", cwd=tmp_path)
    onnx.checker.check_model(tmp_path / "probe.onnx", full_check=True)
    flags = "--model=probe.onnx --framework=5 --insert_op_conf=probe.cfg --output=probe"
    assert run_atc(*flags.split(), cwd=tmp_path).returncode == 0
    said = succeed(probe, "probe.om", cwd=tmp_path, SOFTACL_SOC="Ascend310P3", SOFTACL_CHECK="1")
    found = rules_in(said.stdout.split("\n", 1)[1])
    assert found.keys() == RULES.keys() and found["jpeg-strides"] == "64 by 16"
    skipped = {topic for topic, rule in found.items() if rule.startswith("skipped")}
    assert skipped == {"scatter-scale", "fp8-overflow"} and "note[" not in said.stderr
