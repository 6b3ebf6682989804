"""The Python package's calls, with all that the binding adds to them."""

import ctypes
import importlib
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import ModuleType

from bench.cases import dequant, scatter
from bench.cases.common import python_loop
from bench.cases.formats import E4M3, INT8, Format
from bench.cases.scatter_peers import torch_compiled
from bench.device import Device
from bench.options import ONE_THREAD
from bench.trial import Candidate, Comparison, Entry, Trial

DECODE_TARGET = 2.0


def package(device: Device, name: str = "softacl") -> ModuleType:
    """That of the build being measured, whatever else is installed."""
    sys.path.insert(0, str(device.options.build / "python/site-packages"))
    return importlib.import_module(name)


def quant_scatter(lazy_data: scatter.Data, to: Format) -> list[Candidate]:
    data = lazy_data()
    function = package(data.device).quant_scatter_
    into, starts = data.cache.view(to.dtype), list(data.starts)

    def step(call: int) -> None:
        function(into, starts[call % len(starts)], data.updates, data.scales, data.zero_points)

    return [data.candidate(python_loop(step, data.counter), to)]


def dequantize(lazy_data: dequant.Data) -> list[Candidate]:
    data = lazy_data()
    call = partial(package(data.device).dequantize, data.codes, data.scales, -data.offsets)
    return [data.candidate(python_loop(lambda _: call(out=data.values)))]


def trial_of(case: str, ours: Entry, from_c: Entry, peer: Entry, target: float | None) -> Trial:
    trial = Trial(case)
    python, cell = trial.add("softacl", ours), partial(Comparison, "python", case)
    torch = trial.add("torch.compile", peer)
    trial.comparisons = [
        cell("Ours ÷ ours from C", python, trial.add("from C", from_c)),
        cell("torch.compile ÷ ours", torch, python, at_least=target, needs_peer=True),
    ]
    return trial


def scatter_trial(device: Device, name: str, to: Format) -> Trial:
    data = scatter.lazy_data(device, scatter.SHAPES[name])
    return trial_of(
        f"python/{name}/{to.name}",
        partial(quant_scatter, data, to),
        partial(scatter.softacl, data, to),
        lambda: torch_compiled(data(), to),
        DECODE_TARGET if name == "decode" else None,
    )


def dequant_trial(device: Device) -> Trial:
    data = cache(partial(dequant.DequantData, device, INT8, "fp16"))
    builds = (dequantize, dequant.softacl, dequant.torch_compiled)
    ours, from_c, peer = (partial(build, data) for build in builds)
    return trial_of("python/dequant/int8", ours, from_c, peer, None)


def trivial_call(function: Callable[[int], int]) -> list[Candidate]:
    """aclDataTypeSize of ACL_FLOAT16, which is 1."""
    return [Candidate(python_loop(lambda _: function(1)), lambda: function(1) == 2)]


def acl_trial(device: Device) -> Trial:
    trial, library = Trial("acl/call"), device.options.build / "lib64/libsoftacl.so.1"
    ours = trial.add("softacl", lambda: trivial_call(package(device, "acl").data_type_size))
    peer = trial.add("ctypes", lambda: trivial_call(ctypes.CDLL(str(library)).aclDataTypeSize))
    trial.comparisons = [Comparison("whole", trial.name, "Ours ÷ peer", ours, peer, at_most=1.0)]
    return trial


def trials(device: Device) -> Iterator[Trial]:
    if device.options.part == ONE_THREAD:
        for name, to in (("decode", INT8), ("decode", E4M3), ("chunk", INT8)):
            yield scatter_trial(device, name, to)
        yield dequant_trial(device)
        yield acl_trial(device)
