"""What the cases share: limits, loops in Python, and the columns that each part reports."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from bench import native
from bench.options import AVX2, ONE_THREAD, Options
from bench.trial import Comparison, Contender, Entry, Side, Trial
from bench.single_thread import on_one_thread

# What "costs the same" and "costs what the limit says" allow for noise.
GROWTH_ALLOWANCE = 1.1
CLIFF_ALLOWANCE = 1.5


def limits(
    options: Options,
    function: str,
    work: Any,
    threads: int,
    *,
    streaming: Iterable[bool] = (True, False),
    counter: native.CallCounter | None = None,
) -> list[Contender]:
    """A loop of native/peers/limits.c, with each kind of store, with and without prefetching."""
    contenders = []
    for stream in streaming:
        for prefetch in (True, False):
            flags = [f"-DSTREAM={stream:d}", f"-DPREFETCH={prefetch:d}"]
            library = native.compile_peer(options, "cc", "limits.c", flags)
            run = native.loop(getattr(library, function), work, threads, counter)
            variant = ("streaming" if stream else "ordinary") + (", prefetch" if prefetch else "")
            contenders.append(Contender(run, None, variant))
    return contenders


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
    """A case of the main tables. Its targets are for one thread at the best vector level."""

    table: str
    case: str
    ours: Side
    limit: Callable[[int], list[Contender]]  # Given a number of threads.
    limit_target: float | None
    peers: Mapping[str, tuple[Side, float | None]]  # By the name of their column, with a target.
    must_scale: bool  # Whether a second thread must help us about as much as it helps the limit.


def add_row(trial: Trial, row: Row, options: Options) -> None:
    part = options.part
    table = row.table if part == ONE_THREAD else "avx2" if part == AVX2 else "threads"
    cell = partial(Comparison, table, part.prefix + row.case)
    limit = trial.add("limit", partial(row.limit, part.threads))
    target = row.limit_target if part == ONE_THREAD else None
    trial.comparisons.append(cell("Ours ÷ limit", row.ours, limit, at_most=target))
    if part == ONE_THREAD:
        for name, (peer, at_least) in row.peers.items():
            column = f"{name} ÷ ours"
            trial.comparisons.append(cell(column, peer, row.ours, None, at_least, needs_peer=True))
        return
    if every_peer := tuple(name for peer, _ in row.peers.values() for name in peer):
        ahead = 1.0 if part == AVX2 else None
        trial.comparisons.append(
            cell("Best peer ÷ ours", every_peer, row.ours, None, ahead, needs_peer=True)
        )
    if part.threads > 1:
        (entry,) = row.ours
        alone = trial.add(f"{entry}, 1 thread", partial(on_one_thread, options, trial.name, entry))
        limit_gain = (trial.add("limit, 1 thread", partial(row.limit, 1)), limit)
        share = 0.85 if row.must_scale else None
        trial.comparisons += [
            cell("Ours ÷ ours on 1 thread", row.ours, alone, at_most=1.05),
            cell("Our gain ÷ the limit's", alone, row.ours, at_least=share, divided_by=limit_gain),
        ]


def whole_trial(
    case: str, ours: Entry, peer_name: str, peer: Entry, *, at_most: float, effort: int
) -> Trial:
    """A whole path beside one peer, with no limit."""
    trial = Trial(case, effort=effort)
    sides = trial.add("softacl", ours), trial.add(peer_name, peer)
    trial.comparisons = [Comparison("whole", case, "Ours ÷ peer", *sides, at_most, needs_peer=True)]
    return trial


def growth_trial(
    case: str, ours: Sequence[Entry], limit: Sequence[Entry], same_work: bool = False
) -> Trial:
    """`ours` and `limit` each hold the usual size, and then the one that is ten times as large."""
    trial = Trial(case)
    growth = trial.add("softacl", ours[1]), trial.add("usual", ours[0])
    limit_growth = trial.add("limit", limit[1]), trial.add("usual limit", limit[0])
    flat, with_limit = (GROWTH_ALLOWANCE, None) if same_work else (None, GROWTH_ALLOWANCE)
    cell = partial(Comparison, "growth", case)
    trial.comparisons = [
        cell("Our growth", *growth, flat),
        cell("Our growth ÷ the limit's", *growth, with_limit, divided_by=limit_growth),
    ]
    return trial
