"""What the cases share: bounds, loops in Python, and the columns that each part reports."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bench import native
from bench.device import Device
from bench.options import AVX2, ONE_THREAD, Options
from bench.single_thread import on_one_thread
from bench.trial import Candidate, Comparison, Entry, Side, Trial

# What "costs the same" and "costs what the bound says" allow for noise.
GROWTH_ALLOWANCE = 1.1
CLIFF_ALLOWANCE = 1.5


def by_isa(device: Device, avx512: float, other: float) -> float:
    return avx512 if device.isa == "avx512" else other


def bounds(
    options: Options,
    function: str,
    work: Any,
    threads: int,
    *,
    streaming: Iterable[bool] = (True, False),
    counter: native.CallCounter | None = None,
) -> list[Candidate]:
    """A loop of native/peers/bounds.c, with each kind of store, with and without prefetching."""
    candidates = []
    for stream in streaming:
        for prefetch in (True, False):
            flags = [f"-DSTREAM={stream:d}", f"-DPREFETCH={prefetch:d}"]
            library = native.compile_peer(options, "cc", "bounds.c", flags)
            run = native.loop(getattr(library, function), work, threads, counter)
            variant = ("streaming" if stream else "ordinary") + (", prefetch" if prefetch else "")
            candidates.append(Candidate(run, None, variant))
    return candidates


def python_loop(
    step: Callable[[int], object], counter: native.CallCounter | None = None
) -> Callable[[int], float]:
    def run(calls: int) -> float:
        numbers = counter.take(calls) if counter else range(calls)
        start = time.perf_counter()
        for number in numbers:
            step(number)
        return time.perf_counter() - start

    return run


@dataclass(frozen=True)
class Row:
    """A case of the main tables. Its targets are for one thread at the best ISA."""

    table: str
    case: str
    ours: Side
    bound: Callable[[int], list[Candidate]]  # Given a number of threads.
    bound_target: float | None
    peers: Mapping[str, tuple[Side, float | None]]  # By the name of their column, with a target.
    must_scale: bool  # Whether a second thread must help us about as much as it helps the bound.


def add_row(trial: Trial, row: Row, options: Options) -> None:
    part = options.part
    table = row.table if part == ONE_THREAD else "avx2" if part == AVX2 else "threads"
    cell = partial(Comparison, table, part.prefix + row.case)
    bound = trial.add("bound", partial(row.bound, part.threads))
    target = row.bound_target if part == ONE_THREAD else None
    trial.comparisons.append(cell("Ours ÷ bound", row.ours, bound, at_most=target))
    if part == ONE_THREAD:
        for name, (peer, at_least) in row.peers.items():
            column = f"{name} ÷ ours"
            trial.comparisons.append(cell(column, peer, row.ours, None, at_least, needs_peer=True))
        return
    if every_peer := tuple(name for peer, _ in row.peers.values() for name in peer):
        trial.comparisons.append(
            cell("Best peer ÷ ours", every_peer, row.ours, None, 1.0, needs_peer=True)
        )
    if part.threads > 1:
        (entry,) = row.ours
        alone = trial.add(f"{entry}, 1 thread", partial(on_one_thread, options, trial.name, entry))
        bound_gain = (trial.add("bound, 1 thread", partial(row.bound, 1)), bound)
        share = 0.85 if row.must_scale else None
        trial.comparisons += [
            cell("Ours ÷ ours on 1 thread", row.ours, alone, at_most=1.05),
            cell("Our gain ÷ the bound's", alone, row.ours, at_least=share, divided_by=bound_gain),
        ]


def whole_trial(
    case: str, ours: Entry, peer_name: str, peer: Entry, *, at_most: float, effort: int
) -> Trial:
    """A whole path beside one peer, with no bound."""
    trial = Trial(case, effort=effort)
    sides = trial.add("softacl", ours), trial.add(peer_name, peer)
    trial.comparisons = [Comparison("whole", case, "Ours ÷ peer", *sides, at_most, needs_peer=True)]
    return trial


def growth_trial(
    case: str, ours: Sequence[Entry], bound: Sequence[Entry], same_work: bool = False
) -> Trial:
    """`ours` and `bound` each hold the usual size, and then the one that is ten times as large."""
    trial = Trial(case)
    growth = trial.add("softacl", ours[1]), trial.add("usual", ours[0])
    bound_growth = trial.add("bound", bound[1]), trial.add("usual bound", bound[0])
    flat, with_bound = (GROWTH_ALLOWANCE, None) if same_work else (None, GROWTH_ALLOWANCE)
    cell = partial(Comparison, "growth", case)
    trial.comparisons = [
        cell("Our growth", *growth, flat),
        cell("Our growth ÷ the bound's", *growth, with_bound, divided_by=bound_growth),
    ]
    return trial
