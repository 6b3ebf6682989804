"""Every case. To add some, write a function that yields trials, and list it here."""

from collections.abc import Iterator

from bench.cases import classifier, dequant, image, jpeg, python, scatter
from bench.device import Device
from bench.trial import Trial

GROUPS = (
    scatter.trials,
    dequant.trials,
    python.trials,
    image.trials,
    jpeg.trials,
    classifier.trials,
)


def all_trials(device: Device) -> Iterator[Trial]:
    for group in GROUPS:
        yield from group(device)
