"""What a run measured, as it is kept in JSON."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Cell:
    """A ratio of times: the median over the rounds, and the quartiles on either side."""

    table: str
    case: str
    column: str
    at_most: float | None
    at_least: float | None
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    sides: list[str] = field(default_factory=list)  # The variants that counted,
    microseconds: list[float] = field(default_factory=list)  # and their times per call.
    absent: list[str] = field(default_factory=list)  # Entries that were missing or wrong.

    @property
    def target(self) -> float | None:
        return self.at_most or self.at_least

    @property
    def met(self) -> bool | None:
        """None without a target, or if an absent peer might have changed the verdict."""
        if self.ratio is None or self.target is None:
            return None
        if self.ratio > self.target if self.at_most else self.ratio < self.target:
            return False
        return None if self.absent else True


@dataclass
class Timing:
    trial: str
    entry: str
    variant: str = ""
    microseconds: float | None = None
    rounds: int = 0
    missing: str = ""
    wrong: bool = False


@dataclass
class Results:
    setup: dict[str, str] = field(default_factory=dict)  # The machine, and versions.
    cells: list[Cell] = field(default_factory=list)
    timings: list[Timing] = field(default_factory=list)

    def merge(self, newer: "Results") -> None:
        """Takes over what `newer` measured. A cell that was there before keeps its place."""
        for name, value in newer.setup.items():
            if self.setup.setdefault(name, value) != value:
                raise ValueError(f"cannot merge: {name} was {self.setup[name]}, and is {value}")
        cells = {(c.table, c.case, c.column): c for c in self.cells + newer.cells}
        self.cells = list(cells.values())
        again = {(t.trial, t.entry) for t in newer.timings}
        self.timings = [t for t in self.timings if (t.trial, t.entry) not in again] + newer.timings

    def save(self, path: Path) -> None:
        """Writes a record on each line, so that two runs can be compared with diff."""

        def lines(records: list[Cell] | list[Timing]) -> str:
            exact = json.dumps([asdict(record) for record in records])
            short = json.loads(exact, parse_float=lambda text: float(f"{float(text):.5g}"))
            return ",\n".join(json.dumps(record, ensure_ascii=False) for record in short)

        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + ".partial")
        partial.write_text(
            f'{{"setup": {json.dumps(self.setup)},\n"cells": [\n{lines(self.cells)}\n],\n'
            f'"timings": [\n{lines(self.timings)}\n]}}\n',
            encoding="utf-8",
        )
        partial.replace(path)

    @staticmethod
    def load(path: Path) -> "Results":
        """Ends the program if the file is not one that `save` wrote."""
        try:
            data = json.loads(path.read_text(encoding="utf-8"))
            cells = [Cell(**cell) for cell in data["cells"]]
            return Results(data["setup"], cells, [Timing(**timing) for timing in data["timings"]])
        except (OSError, ValueError, LookupError, TypeError) as error:
            sys.exit(f"bench: {path} holds no results of `make bench`: {error}")
