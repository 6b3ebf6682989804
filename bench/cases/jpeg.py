"""From a 1080p JPEG to a model's input: DVPP's decoder, VPC and static AIPP, beside OpenCV."""

import io
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from PIL import Image

from bench import machine
from bench.cases.common import python_loop, whole_trial
from bench.cases.frameworks import identity_model, idle_model
from bench.cases.image_candidates import PEER_TOLERANCE, static_aipp
from bench.cases.image_data import FACTOR, MEAN, Geometry, is_close, resample, smooth_plane
from bench.device import Array, Device, Model, address_of
from bench.native import ffi
from bench.options import AVX2
from bench.trial import Candidate, Trial, optional_module

GEOMETRY = Geometry("rgb", (1920, 1080), (1920, 1080), (224, 224))
FULL_RANGE_YUV_TO_RGB = ((256, 0, 359), (256, -88, -183), (256, 454, 0))


class JpegData:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.geometry = GEOMETRY.shrunk() if device.options.tiny else GEOMETRY
        # The grain gives the file a photograph's size, on which the time to decode it depends.
        planes = np.stack([smooth_plane(self.geometry.source, seed, 70) for seed in range(3)], -1)
        grain = np.random.default_rng(1).integers(-8, 9, (*planes.shape[:2], 1))
        file = io.BytesIO()
        picture = Image.fromarray((planes + grain).astype(np.uint8))
        picture.save(file, "JPEG", quality=90, subsampling="4:2:0")
        self.jpeg = device.copy_of(np.frombuffer(file.getvalue(), np.uint8))
        self.output = device.zeros(self.geometry.output_shape, np.float32)

    def is_right(self, fill: Callable[[], object]) -> bool:
        self.output.fill(99)
        fill()
        planes = np.asarray(Image.open(io.BytesIO(self.jpeg.tobytes()))).transpose(2, 0, 1)
        rows = np.arange(self.geometry.picture[1])
        levels = np.stack([resample(plane, self.geometry, rows) for plane in planes])
        return is_close(self.output[0], levels, PEER_TOLERANCE)


def pipeline(data: JpegData, onnx: bytes, result: Array) -> Callable[[int], float]:
    device, source, size = data.device, data.geometry.source, data.geometry.picture
    model = Model(device, onnx, static_aipp(size, FULL_RANGE_YUV_TO_RGB, 0))
    decoded = device.zeros((source[1] + 16, source[0] + 128, 2), np.uint8)  # Room for the strides.
    scaled = device.zeros((size[1] * 3 // 2, size[0]), np.uint8)

    def run(calls: int) -> float:
        execution = model.work(scaled, result)
        buffers = (address_of(data.jpeg), data.jpeg.nbytes, address_of(decoded), decoded.nbytes)
        work = ffi.new("jpeg_work *", (*buffers, *size, execution, device.stream))
        return device.loop(device.loops.time_softacl_jpeg, work)(calls)

    return run


def softacl(data: Callable[[], JpegData]) -> list[Candidate]:
    output = data().output
    result = data().device.zeros((1, 1, 1, 1), np.float32)
    reveal_tensor = pipeline(data(), identity_model(output), output)
    run = pipeline(data(), idle_model(output, result), result)
    return [Candidate(run, lambda: data().is_right(partial(reveal_tensor, 1)))]


def opencv(data: Callable[[], JpegData]) -> list[Candidate]:
    cv2 = optional_module("cv2")
    cv2.setNumThreads(data().device.options.part.threads)
    machine.versions["OpenCV for Python"] = cv2.__version__
    settings = cv2.dnn.Image2BlobParams(FACTOR, data().geometry.picture, MEAN, False)
    jpeg, output = data().jpeg, data().output

    def step(_: int) -> None:
        picture = cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
        cv2.dnn.blobFromImageWithParams(picture, output, settings)

    return [Candidate(python_loop(step), lambda: data().is_right(partial(step, 0)))]


def trials(device: Device) -> Iterator[Trial]:
    part = device.options.part
    if part != AVX2:
        data = cache(partial(JpegData, device))
        ours, peer = partial(softacl, data), partial(opencv, data)
        yield whole_trial(f"{part.prefix}jpeg", ours, "OpenCV", peer, at_most=1.0, effort=2)
