"""Every case. To add some, write a function that yields trials, and list it here."""

from collections.abc import Iterator

from bench.cases import (
    attention,
    classifier,
    dequant,
    image,
    jpeg,
    language_model,
    operators,
    python,
    scatter,
    video,
)
from bench.device import Device
from bench.trial import Trial

GROUPS = (
    scatter.trials,
    dequant.trials,
    attention.trials,
    operators.trials,
    language_model.trials,
    python.trials,
    image.trials,
    jpeg.trials,
    video.trials,
    classifier.trials,
)


def all_trials(device: Device) -> Iterator[Trial]:
    for group in GROUPS:
        yield from group(device)
