"""Runs a trial's candidates in shuffled rounds, and turns their times into ratios."""

import random
import statistics
import time
from dataclasses import dataclass, field

from bench.options import Options
from bench.results import Cell, Results, Timing
from bench.trial import Candidate, Comparison, Missing, Side, Trial

BATCH_SECONDS = 0.004  # Short, so that both sides of a ratio see the machine in the same state.
CONTENDER_SECONDS = 0.3  # One that would need longer sits out the later rounds.
FEWEST_ROUNDS = 3
CALIBRATION_CALLS = 3
HOPELESS = 3  # So many times slower than a rival in calibration, it cannot be the one to count.
COLD_SECONDS = 0.02  # A call this long leaves nothing in the caches, so it needs no warm-up.
WARM_UP_SECONDS = 0.002  # For the threads of the candidate before to stop spinning.


@dataclass(eq=False)
class Runner:
    entry: str
    candidate: Candidate
    calls: int = 1
    rounds: int = 1
    warm_up: bool = True
    estimate: float = 0  # Seconds per call, from calibration.
    seconds: list[float] = field(default_factory=list)  # Per call, in each round.

    def calibrate(self, rounds: int, effort: int) -> None:
        # One call alone may be the one that compiles, and would rule out the best peer.
        once = min(self.candidate.run(1) for _ in range(CALIBRATION_CALLS))
        for _ in range(2):
            if once < BATCH_SECONDS:
                self.calls = round(BATCH_SECONDS / once)
                once = self.candidate.run(self.calls) / self.calls
        self.warm_up = once < COLD_SECONDS
        affordable = int(CONTENDER_SECONDS * effort / (once * self.calls))
        self.rounds = min(rounds, max(FEWEST_ROUNDS, affordable))
        self.estimate = once

    def take_turn(self) -> None:
        if self.warm_up:
            self.candidate.run(1 + self.calls // 8)
        self.seconds.append(self.candidate.run(self.calls) / self.calls)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def enter(trial: Trial, names: list[str], results: Results) -> list[Runner]:
    """Builds and checks the entries. One that is missing or wrong is recorded, and not timed."""
    runners = []
    for name in names:
        try:
            candidates = trial.entries[name]()
        except Missing as reason:
            results.timings.append(Timing(trial.name, name, missing=str(reason)))
            continue
        for candidate in candidates:
            if candidate.is_right is None or candidate.is_right():
                runners.append(Runner(name, candidate))
            else:
                results.timings.append(Timing(trial.name, name, candidate.variant, wrong=True))
    return runners


def candidates_for(side: Side, runners: list[Runner]) -> list[Runner]:
    entered = [runner for runner in runners if runner.entry in side]
    best = min((runner.estimate for runner in entered), default=0)
    return [runner for runner in entered if runner.estimate <= HOPELESS * best]


def race(runners: list[Runner], rounds: int, threads: int) -> None:
    order = list(runners)
    for number in range(rounds):
        random.shuffle(order)
        for runner in order:
            if number < runner.rounds:
                if threads > 1:
                    time.sleep(WARM_UP_SECONDS)
                runner.take_turn()


def fastest(runners: list[Runner], side: Side) -> Runner | None:
    return min(candidates_for(side, runners), key=lambda runner: runner.median, default=None)


def ratios(over: Runner, under: Runner) -> list[float]:
    return [a / b for a, b in zip(over.seconds, under.seconds, strict=False)]


def compare(comparison: Comparison, runners: list[Runner]) -> Cell:
    c = comparison
    cell = Cell(c.table, c.case, c.column, c.at_most, c.at_least)
    present = {runner.entry for runner in runners}
    cell.absent = [name for side in c.sides() for name in side if name not in present]
    best = [runner for side in c.sides() if (runner := fastest(runners, side))]
    if len(best) < len(c.sides()):
        return cell
    values = [c.scale * ratio for ratio in ratios(best[0], best[1])]
    if c.divided_by:
        values = [a / b for a, b in zip(values, ratios(best[2], best[3]), strict=False)]
    quartiles = statistics.quantiles(values, method="inclusive") if values[1:] else values * 3
    cell.low, cell.ratio, cell.high = quartiles
    cell.sides = [f"{runner.entry} {runner.candidate.variant}".strip() for runner in best]
    cell.microseconds = [1e6 * runner.median for runner in best]
    return cell


def measure(trial: Trial, comparisons: list[Comparison], options: Options) -> Results:
    results = Results()
    sides = {side for comparison in comparisons for side in comparison.sides()}
    needed = {name for side in sides for name in side}
    runners = enter(trial, [name for name in trial.entries if name in needed], results)
    rounds = options.rounds * trial.effort
    if not options.tiny:
        for runner in runners:
            runner.calibrate(rounds, trial.effort)
    racing = [r for r in runners if any(r in candidates_for(side, runners) for side in sides)]
    race(racing, rounds, options.part.threads)
    results.cells = [compare(comparison, runners) for comparison in comparisons]
    results.timings += [
        Timing(trial.name, r.entry, r.candidate.variant, 1e6 * r.median, len(r.seconds))
        for r in racing
    ]
    return results
