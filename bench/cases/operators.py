"""Single operators of a language model, beside PyTorch and OpenBLAS."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from bench.cases import scatter
from bench.cases.common import python_loop
from bench.cases.formats import INT8
from bench.cases.frameworks import load_torch, torch_view
from bench.device import Array, Device, view_of
from bench.native import ffi
from bench.options import AVX2, ONE_THREAD
from bench.trial import Candidate, Comparison, Trial


@dataclass(frozen=True)
class Operator:
    name: str  # Of work.h, in lower case.
    reference: Callable[[Array, Array], Array]
    # Each form takes PyTorch, self, other and out. Those that return a new tensor may be faster.
    forms: tuple[Callable[[Any, Any, Any, Any], Any], ...] = ()
    out_type: Any = np.float32


OPERATORS = (
    Operator("add", np.add, (lambda t, a, b, out: t.add(a, b, out=out),)),
    Operator("cast", lambda a, _: a, (lambda t, a, _, out: out.copy_(a),), np.float16),
    Operator(
        "silu",
        lambda a, _: a / (1 + np.exp(-a)),
        (lambda t, a, _, out: t.ops.aten.silu.out(a, out=out),),
    ),
    Operator(
        "softmax",
        lambda a, _: np.exp(a) / np.exp(a).sum(-1, keepdims=True),
        (lambda t, a, _, out: t.softmax(a, -1, out=out),),
    ),
    Operator(
        "rms_norm",
        lambda a, b: a * b / np.sqrt(np.mean(a * a, -1, keepdims=True) + 1e-5),
        (
            lambda t, a, b, out: t.rms_norm(a, b.shape, b, 1e-5),
            lambda t, a, b, out: t.mul(
                a,
                (t.linalg.vector_norm(a, dim=-1, keepdim=True) ** 2 / len(b) + 1e-5).rsqrt_(),
                out=out,
            ).mul_(b),
        ),
    ),
)
PRODUCT = Operator("mm", np.matmul)


class OperatorData:
    def __init__(
        self, device: Device, operator: Operator, shape: tuple[int, int], transposed: bool = False
    ) -> None:
        self.device, self.operator = device, operator
        shape = (min(shape[0], 32), min(shape[1], 32)) if device.options.tiny else shape
        normal: Any = partial(np.random.default_rng(1).standard_normal, dtype=np.float32)
        self.a = device.copy_of(normal(shape))
        self.b = device.copy_of(normal(shape[1:] if operator.name == "rms_norm" else shape))
        self.b = self.b.T if transposed else self.b
        self.out = device.zeros(shape, operator.out_type)
        self.statistics = device.zeros((shape[0], 1), np.float32)
        views = map(view_of, (self.a, self.b, self.out, self.statistics))
        name = ffi.typeof("operator_name").relements[operator.name.upper()]
        self.work = ffi.new("operator_work *", [name, *views, device.stream])

    def candidate(
        self, run: Callable[[int], float], result: Callable[[], Any], variant: str = ""
    ) -> Candidate:
        def is_right() -> bool:
            self.out[...] = 0
            run(1)
            return np.allclose(
                np.asarray(result()), self.operator.reference(self.a, self.b), 1e-3, 1e-4
            )

        return Candidate(run, is_right, variant)


# Buffers are made at first use, since a filter leaves most trials out.
Data = Callable[[], OperatorData]


def softacl(data: Data) -> list[Candidate]:
    run = data().device.loop(data().device.loops.time_softacl_operator, data().work)
    return [data().candidate(run, lambda: data().out)]


def from_call(data: Data, call: Callable[[], Any], variant: str = "") -> Candidate:
    return data().candidate(python_loop(lambda _: call()), call, variant)


def pytorch(data: Data) -> list[Candidate]:
    operands = load_torch(), *map(torch_view, (data().a, data().b, data().out))
    forms = enumerate(data().operator.forms, 1)
    return [from_call(data, partial(form, *operands), f"form {n}") for n, form in forms]


def openblas(data: Data) -> list[Candidate]:
    """NumPy's wheel carries OpenBLAS."""
    return [from_call(data, partial(np.matmul, data().a, data().b, out=data().out))]


def beside(
    case: str, data: Data, peer: str, entry: Callable[[Data], list[Candidate]], least: float
) -> Trial:
    trial = Trial(case)
    sides = trial.add(peer, partial(entry, data)), trial.add("softacl", partial(softacl, data))
    trial.comparisons = [
        Comparison("operators", case, "Best peer ÷ ours", *sides, None, least, needs_peer=True)
    ]
    return trial


def call_cost(device: Device) -> Trial:
    trial = Trial("op/small-add")
    add = trial.add(
        "softacl", partial(softacl, cache(partial(OperatorData, device, OPERATORS[0], (1, 576))))
    )
    step = scatter.lazy_data(device, scatter.SHAPES["decode"])
    decode = trial.add("decode step", partial(scatter.softacl, step, INT8))
    trial.comparisons = [
        Comparison("operators", trial.name, "Ours ÷ a decode step", add, decode, 1.0)
    ]
    return trial


def trials(device: Device) -> Iterator[Trial]:
    part = device.options.part
    if part == AVX2:
        return
    for operator in OPERATORS:
        data = cache(partial(OperatorData, device, operator, (1024, 4096)))
        yield beside(f"{part.prefix}op/{operator.name}", data, "PyTorch", pytorch, 1.0)
    for layout, transposed in ("nn", False), ("nt", True):
        data = cache(partial(OperatorData, device, PRODUCT, (1024, 1024), transposed))
        yield beside(f"{part.prefix}op/mm/{layout}", data, "OpenBLAS", openblas, 0.9)
    if part == ONE_THREAD:
        yield call_cost(device)
