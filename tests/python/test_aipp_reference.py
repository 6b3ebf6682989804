"""The NumPy version of AIPP, against OpenCV and against examples worked by hand."""

import cv2
import numpy as np
import pytest
from aipp_reference import BT601_TO_RGB, GREY, JPEG_TO_YUV, NV12, RGB, Settings, preprocess


def noise(*shape, low=0, high=255):
    return np.random.default_rng(7).integers(low, high, shape, np.uint8, endpoint=True)


def levels(settings, data):
    return preprocess(settings, data.tobytes(), np.uint8).transpose(1, 2, 0).astype(int)


def test_two_by_two_nv12():
    settings = Settings(NV12, (2, 2), matrix=BT601_TO_RGB, input_bias=(16, 128, 128))
    pixels = levels(settings, np.array([81, 16, 235, 128, 90, 240], np.uint8))
    assert pixels.tolist() == [[[254, 0, 0], [178, 0, 0]], [[255, 178, 178], [255, 54, 53]]]


def test_a_stretched_row():
    pixels = levels(Settings(GREY, (3, 1), resize=(5, 1)), np.array([0, 100, 255], np.uint8))
    assert pixels[0, :, 0].tolist() == [0, 40, 100, 193, 255]


def test_fp16_bit_patterns():
    settings = Settings(GREY, (3, 1), var_reci=(1 / 255,) * 4)
    halves = preprocess(settings, bytes([1, 128, 255]), np.float16, 1)
    assert halves.view(np.uint16).ravel().tolist() == [0x1C04, 0x3804, 0x3C00]


@pytest.mark.parametrize("size", [(50, 37), (16, 16), (301, 199), (160, 60), (33, 240)])
def test_resize_is_within_one_level_of_opencv(size):
    """On noise, where 8-bit weights differ most from OpenCV's 11-bit ones."""
    picture = noise(120, 160, 3)
    ours = levels(Settings(RGB, (160, 120), resize=size), picture)
    difference = ours - cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)
    assert np.abs(difference).max() <= 1
    assert abs(difference.mean()) < 0.2


@pytest.mark.parametrize(
    ("swap", "code"), [(False, cv2.COLOR_YUV2RGB_NV12), (True, cv2.COLOR_YUV2RGB_NV21)]
)
def test_yuv_to_rgb_is_within_one_level_of_opencv(swap, code):
    """OpenCV rounds where AIPP floors, and it clamps luma below 16 first."""
    frame = noise(90, 80, low=16)
    settings = Settings(NV12, (80, 60), swap, matrix=BT601_TO_RGB, input_bias=(16, 128, 128))
    assert np.abs(levels(settings, frame) - cv2.cvtColor(frame, code)).max() <= 1


def test_bgr_to_yuv_is_within_two_levels_of_opencv():
    """One for the floor, and one for the 8-bit matrix."""
    picture = noise(60, 80, 3)
    settings = Settings(RGB, (80, 60), True, matrix=JPEG_TO_YUV, output_bias=(0, 128, 128))
    theirs = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]]
    assert np.abs(levels(settings, picture) - theirs).max() <= 2


def test_crop_normalise_and_pad_match_opencv_within_fp16_rounding():
    picture, mean, scale = noise(60, 80, 3), (124, 116, 104), 1 / 58
    settings = Settings(RGB, (80, 60), crop=(5, 7, 41, 33), padding=(1, 2, 3, 4), mean=mean)
    settings.var_reci = (scale,) * 3
    blob = cv2.dnn.blobFromImage(picture[7:40, 5:46], scale, mean=mean)[0].transpose(1, 2, 0)
    theirs = cv2.copyMakeBorder(blob, 1, 2, 3, 4, cv2.BORDER_CONSTANT, value=0)
    ours = preprocess(settings, picture.tobytes()).transpose(1, 2, 0)
    np.testing.assert_allclose(ours, theirs, rtol=2**-10)
