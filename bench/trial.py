"""How a case describes itself: who competes, and which ratios of their times are reported."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType


class Missing(Exception):
    """A candidate cannot run on this machine. The message says why."""


def optional_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise Missing(f"{name} is not installed") from error


@dataclass(frozen=True)
class Candidate:
    run: Callable[[int], float]  # Makes that many calls, and returns the seconds that they took.
    is_right: Callable[[], bool] | None  # Makes a call and checks its output. Bounds have none.
    variant: str = ""


# Builds the variants of one implementation, and is called only if a selected case needs them.
Entry = Callable[[], list[Candidate]]
# Names of entries. Their fastest variant counts.
Side = tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """The time of `over` divided by that of `under`: one cell of a table."""

    table: str
    case: str
    column: str
    over: Side
    under: Side
    at_most: float | None = None
    at_least: float | None = None
    scale: float = 1.0
    divided_by: tuple[Side, Side] | None = None  # Another such ratio.
    needs_peer: bool = False

    def sides(self) -> tuple[Side, ...]:
        return (self.over, self.under, *(self.divided_by or ()))


@dataclass
class Trial:
    """Entries that share their buffers and are timed in the same rounds."""

    name: str
    entries: dict[str, Entry] = field(default_factory=dict)
    comparisons: list[Comparison] = field(default_factory=list)
    effort: int = 1  # Multiplies the rounds, for a target that needs precision.

    def add(self, name: str, entry: Entry) -> Side:
        self.entries[name] = entry
        return (name,)
