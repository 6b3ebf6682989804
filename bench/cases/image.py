"""The cases of AIPP, and their targets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from bench.cases import image_candidates as candidates
from bench.cases.common import CLIFF_ALLOWANCE, Row, add_row, by_isa, growth_trial
from bench.cases.image_data import Geometry, ImageData
from bench.device import Device
from bench.options import ONE_THREAD
from bench.trial import Candidate, Comparison, Entry, Trial

FULL_HD, HD = (1920, 1080), (1280, 720)
A = Geometry("nv12", FULL_HD, FULL_HD, (640, 360), border=140)
A2 = Geometry("nv12", FULL_HD, FULL_HD, (608, 342), border=133)
B = Geometry("nv12", (256, 256), (224, 224), (224, 224), images=8)
C = Geometry("nv12", FULL_HD, FULL_HD, FULL_HD)
D = Geometry("rgb", HD, HD, (224, 224))

CASES = {"a-letterbox": A, "a2-letterbox": A2, "b-crop": B, "c-same": C, "d-rgb": D}

# Each is held against the case that it was made from.
CLIFFS = {
    "nhwc-model": {name: replace(geometry, channels_last=True) for name, geometry in CASES.items()},
    "odd-sizes": {
        "a2-letterbox": replace(A2, picture=(607, 341)),
        "b-crop": replace(B, crop=(223, 223), picture=(223, 223)),
        "c-same": replace(C, crop=(1917, 1079), picture=(1917, 1079)),
        "d-rgb": replace(D, source=(1279, 719), crop=(1279, 719), picture=(223, 223)),
    },
    **{
        source: {name: replace(CASES[name], format=source) for name in list(CASES)[2:]}
        for source in ("xrgb", "grey")
    },
    **{
        f"{dtype}-model": {name: replace(CASES[name], dtype=dtype) for name in list(CASES)[1:]}
        for dtype in ("float16", "int8", "uint8")
    },
}

# Buffers are made at first use, since a filter leaves most trials out.
Data = Callable[[], ImageData]


def lazy_data(device: Device, geometry: Geometry) -> Data:
    return cache(partial(ImageData, device, geometry.shrunk() if device.options.tiny else geometry))


def entry(build: Callable[[ImageData], list[Candidate]], data: Data) -> Entry:
    return lambda: build(data())


def bound(data: Data, threads: int) -> list[Candidate]:
    return candidates.bound(data(), threads)


def main_trial(device: Device, name: str) -> Trial:
    geometry = CASES[name]
    most, least = (by_isa(device, 1.45, 1.35), 1.4) if geometry == B else (None, 1.0)
    case, data = f"image/{name}", lazy_data(device, geometry)
    trial = Trial(device.options.part.prefix + case, effort=2)
    ours = trial.add("softacl", entry(candidates.softacl, data))
    both = trial.add("libyuv", entry(candidates.libyuv, data))
    both += trial.add("OpenCV", entry(candidates.opencv, data))
    peers = {"Best peer": (both, least)}
    row = Row("image", case, ours, partial(bound, data), most, peers, geometry == C)
    add_row(trial, row, device.options)
    return trial


def cliff_trial(device: Device, cliff: str, name: str) -> Trial:
    case, geometry, usual = f"cliff/image/{cliff}", CLIFFS[cliff][name], CASES[name]
    trial = Trial(f"{case}/{name}")
    ours = trial.add("softacl", entry(candidates.softacl, lazy_data(device, geometry)))
    base = trial.add("usual", entry(candidates.softacl, lazy_data(device, usual)))
    scale = math.prod(usual.output_shape) / math.prod(geometry.output_shape)
    most = 1.3 if geometry.channels_last else CLIFF_ALLOWANCE
    cell = Comparison("image-cliffs", case, name, ours, base, most, scale=scale)
    trial.comparisons.append(cell)
    return trial


def trials(device: Device) -> Iterator[Trial]:
    for name in CASES:
        yield main_trial(device, name)
    if device.options.part != ONE_THREAD:
        return
    for cliff, names in CLIFFS.items():
        for name in names:
            yield cliff_trial(device, cliff, name)
    sizes = [lazy_data(device, Geometry("nv12", s, s, s)) for s in ((1280, 1024), (4096, 3200))]
    ours = [entry(candidates.softacl, data) for data in sizes]
    yield growth_trial("growth/pixels", ours, [partial(bound, data, 1) for data in sizes])
