"""llama.cpp on softacl, beside llama.cpp on its own CPU back end, built for this CPU."""

from collections.abc import Iterator
from functools import partial

from bench.device import Device
from bench.llama import Llama
from bench.options import AVX2, Options
from bench.trial import Candidate, Comparison, Trial

# The weights, the request, and the least ratio.
CASES = {
    "decode/f16": ("F16", "decode 8", 1.0),
    "decode/q8_0": ("Q8_0", "decode 8", 0.85),
    "prompt/f16": ("F16", "prompt 256", 1.0),
}
FLASH_ATTENTION = {"flash attention": {}, "plain attention": {"NO_FLASH_ATTENTION": "1"}}


def candidate(model: Llama, request: str, variant: str = "") -> Candidate:
    def is_right() -> bool:
        return model.text("One, two, three, four,", 4)[0] == " five, six,"

    return Candidate(lambda calls: float(model.ask(f"{request} {calls}")), is_right, variant)


def softacl(options: Options, weights: str, request: str) -> list[Candidate]:
    return [candidate(Llama(options.build, weights, "npu", options.part.threads), request)]


def cpu_back_end(options: Options, weights: str, request: str) -> list[Candidate]:
    start = partial(Llama, options.build, weights, "cpu", options.part.threads, "910B")
    return [
        candidate(start(**settings), request, name) for name, settings in FLASH_ATTENTION.items()
    ]


def trials(device: Device) -> Iterator[Trial]:
    options = device.options
    for name, (weights, request, least) in (
        CASES.items() if options.part != AVX2 and not options.tiny else ()
    ):
        trial = Trial(f"{options.part.prefix}llama/{name}", effort=8)
        peer = trial.add(
            "llama.cpp's CPU back end", partial(cpu_back_end, options, weights, request)
        )
        ours = trial.add("softacl", partial(softacl, options, weights, request))
        cell = Comparison(
            "llama", trial.name, "Best peer ÷ ours", peer, ours, None, least, needs_peer=True
        )
        trial.comparisons = [cell]
        yield trial
