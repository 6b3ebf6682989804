"""An image case by softacl, libyuv and OpenCV."""

from collections.abc import Callable
from typing import Any

from bench import machine, native
from bench.cases.common import bounds
from bench.cases.frameworks import identity_model, idle_model
from bench.cases.image_data import FACTOR, MEAN, YUV_TO_RGB, ImageData, Size
from bench.device import Array, Model
from bench.trial import Candidate

# In levels of 255, against unrounded arithmetic. The peers' resizing and colour are coarser.
OUR_TOLERANCE = 3
PEER_TOLERANCE = 12


def static_aipp(source: Size, matrix: Any, luma_bias: int, **more: object) -> str:
    """The fields of a static configuration for NV12."""
    fields: dict[str, object] = {"aipp_mode": "static", "input_format": "YUV420SP_U8"}
    fields |= {"src_image_size_w": source[0], "src_image_size_h": source[1]}
    fields |= {"csc_switch": "true", "input_bias_0": luma_bias}
    for row in range(3):
        fields |= {f"matrix_r{row}c{column}": matrix[row][column] for column in range(3)}
        fields |= {f"mean_chn_{row}": MEAN[row], f"var_reci_chn_{row}": FACTOR[row]}
    return "\n".join(f"{name}: {value}" for name, value in (fields | more).items())


def model_call(data: ImageData, onnx: bytes, result: Array) -> Callable[[int], float]:
    """AIPP is dynamic, except for letterboxes, whose border is wider than dynamic AIPP allows."""
    device, border = data.device, data.geometry.border
    if border:
        sides = {"top_padding_size": border, "bottom_padding_size": border}
        fields = static_aipp(
            data.geometry.source, YUV_TO_RGB, 16, resize="true", padding="true", **sides
        )
    else:
        fields = f"aipp_mode: dynamic\nmax_src_image_size: {data.source.nbytes}"
    model = Model(device, onnx, fields, "NHWC" if data.geometry.channels_last else "NCHW")

    def run(calls: int) -> float:
        work = model.work(data.source, result, native.ffi.NULL if border else data.work)
        return device.loop(device.loops.time_softacl_model, work)(calls)

    return run


def softacl(data: ImageData) -> list[Candidate]:
    def reveal_tensor() -> None:
        model_call(data, identity_model(data.tensor), data.tensor)(1)

    result = data.device.zeros((1, 1, 1, 1), data.output.dtype)
    run = model_call(data, idle_model(data.tensor, result), result)

    def is_right() -> bool:
        run(1)
        return data.is_right(reveal_tensor, OUR_TOLERANCE) and result.flat[0] == data.output.flat[0]

    return [Candidate(run, is_right)]


def bound(data: ImageData, threads: int) -> list[Candidate]:
    return bounds(data.device.options, "time_image_bound", data.work, threads)


def libyuv(data: ImageData) -> list[Candidate]:
    options = data.device.options
    flags = native.library_flags("libyuv", "libyuv.h", "yuv")
    library = native.compile_peer(options, "cc", "libyuv.c", flags)
    machine.versions["libyuv"] = native.peer_version(library)
    run = native.loop(library.time_libyuv, data.work, options.part.threads)
    return [data.candidate(run, PEER_TOLERANCE)]


def opencv(data: ImageData) -> list[Candidate]:
    options, header = data.device.options, "opencv4/opencv2/imgproc.hpp"
    flags = native.library_flags("OpenCV", header, "opencv_imgproc", "opencv_core")
    library = native.compile_peer(options, "c++", "opencv.cpp", flags)
    machine.versions["OpenCV"] = native.peer_version(library)
    variants = {"whole": library.time_opencv, "in bands": library.time_opencv_in_bands}
    return [
        data.candidate(native.loop(function, data.work, options.part.threads), PEER_TOLERANCE, name)
        for name, function in variants.items()
    ]
