"""aclmdlExecute on the demo's classifier, beside ONNX Runtime called directly."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from bench.cases.common import python_loop, whole_trial
from bench.cases.frameworks import identity_model, ort_call
from bench.cases.image_candidates import model_call
from bench.cases.image_data import Geometry, ImageData
from bench.device import Device
from bench.options import AVX2, ROOT
from bench.trial import Candidate, Comparison, Missing, Trial

MODEL = ROOT / ".deps/demo/resnet-50/model.onnx"
GEOMETRY = Geometry("nv12", (256, 256), (224, 224), (224, 224))
LABELS, ESPRESSO = 1000, 967


class Classifier:
    """softacl starts from the NV12 picture, and ONNX Runtime from the tensor that AIPP made."""

    def __init__(self, device: Device) -> None:
        if not MODEL.exists():
            raise Missing("the classifier could not be downloaded")
        onnx, image = MODEL.read_bytes(), ImageData(device, GEOMETRY)
        model_call(image, identity_model(image.output), image.output)(1)
        self.scores = device.zeros((2, 1, LABELS), np.float32)
        self.through_softacl = model_call(image, onnx, self.scores[0])
        infer = ort_call(onnx, [image.output], [self.scores[1]], device.options.part.threads)
        self.directly = python_loop(lambda _: infer())
        self.image = image  # The session holds only its address.

    def agree(self) -> bool:
        self.scores.fill(np.nan)
        self.through_softacl(1)
        self.directly(1)
        return np.allclose(self.scores[0], self.scores[1], atol=1e-4)


def candidates(classifier: Callable[[], Classifier], directly: bool) -> list[Candidate]:
    both = classifier()
    return [Candidate(both.directly if directly else both.through_softacl, both.agree)]


def through_command(device: Device, precision: str) -> list[Candidate]:
    """SOFTACL_PRECISION is read once, so each round starts a process that times its own runs."""
    if not MODEL.exists():
        raise Missing("the classifier could not be downloaded")
    command = [
        f"{device.options.build}/bin/softacl",
        "run",
        f"{MODEL}",
        f"{ROOT}/examples/coffee.jpg",
    ]
    options = ["--imagenet", "--fit", "cover", "--json", "--repeat", "5"]

    def run() -> Any:
        environment = os.environ | {"SOFTACL_PRECISION": precision}
        said = subprocess.run(command + options, env=environment, capture_output=True, check=True)
        return json.loads(said.stdout)["runs"][0]

    def is_espresso() -> bool:
        return bool(run()["outputs"][0]["best"][0][0]["class"] == ESPRESSO)

    return [
        Candidate(lambda calls: calls * float(run()["milliseconds"]["median"]) / 1000, is_espresso)
    ]


def precision_trial(device: Device) -> Trial:
    trial = Trial(f"{device.options.part.prefix}precision/classifier", effort=3)
    chip = trial.add("softacl", partial(through_command, device, "chip"))
    plain = trial.add("fp32", partial(through_command, device, "model"))
    trial.comparisons = [
        Comparison("whole", trial.name, "In fp16 ÷ in fp32", chip, plain, at_most=1.3)
    ]
    return trial


def trials(device: Device) -> Iterator[Trial]:
    part = device.options.part
    if part != AVX2 and not device.options.tiny:
        case, classifier = f"{part.prefix}classifier", cache(partial(Classifier, device))
        ours = partial(candidates, classifier, directly=False)
        peer = partial(candidates, classifier, directly=True)
        yield whole_trial(case, ours, "ONNX Runtime", peer, at_most=1.03, effort=5)
        yield precision_trial(device)
