"""The benchmark's arithmetic and verdicts, on made-up times. Nothing here is timed."""

import subprocess
import sys
from pathlib import Path

import pytest
from library import ROOT

sys.path.insert(0, str(ROOT))

from bench.options import ONE_THREAD, Options
from bench.results import Cell, Results
from bench.tables import as_text
from bench.timing import measure
from bench.trial import Candidate, Comparison, Missing, Trial

OPTIONS = Options(ONE_THREAD, Path(), ("*",), rounds=5, tiny=False, peers=True)


def taking(*seconds, right=True):
    return lambda: [Candidate(lambda n, s=s: n * s, lambda: right, f"{s}s") for s in seconds]


def absent():
    raise Missing("torch is not installed")


ENTRIES = {
    "softacl": taking(0.002),
    "bound": taking(0.004, 0.001),
    "peer": taking(0.006),
    "cheat": taking(0.001, right=False),
    "torch": absent,
}


def compared(over, under, **more):
    comparison = Comparison("scatter", "case", "column", tuple(over.split()), (under,), **more)
    return measure(Trial("trial", ENTRIES), [comparison], OPTIONS)


@pytest.mark.parametrize(
    ("over", "under", "more", "ratio", "met"),
    [
        ("softacl", "bound", {"at_most": 2.1}, 2, True),
        ("softacl", "bound", {"at_most": 1.9}, 2, False),
        ("peer", "softacl", {"at_least": 2.9}, 3, True),
        ("peer", "softacl", {"at_least": 3.1}, 3, False),
        ("peer", "softacl", {"scale": 0.5}, 1.5, None),
        ("peer", "softacl", {"divided_by": (("peer",), ("bound",))}, 0.5, None),
        ("peer torch", "softacl", {"at_least": 2.9}, 3, None),
        ("peer torch", "softacl", {"at_least": 3.1}, 3, False),
        ("peer cheat", "softacl", {"at_least": 2.9}, 3, None),
        ("torch", "softacl", {"at_least": 1}, None, None),
    ],
)
def test_ratio_and_verdict(over, under, more, ratio, met):
    (cell,) = compared(over, under, **more).cells
    assert cell.ratio == pytest.approx(ratio)
    assert cell.met is met


@pytest.mark.parametrize("first_calls", [[9], [0.005, 9], [9, 1]])
def test_a_peer_counts_even_if_its_first_calls_are_slow(first_calls):
    seconds = iter(first_calls)
    entries = ENTRIES | {"jit": lambda: [Candidate(lambda n: n * next(seconds, 0.005), None)]}
    comparison = Comparison("scatter", "case", "column", ("peer", "jit"), ("softacl",))
    (cell,) = measure(Trial("trial", entries), [comparison], OPTIONS).cells
    assert cell.ratio == pytest.approx(2.5)


def test_the_report_names_what_is_missing_wrong_or_missed():
    text = as_text(compared("peer cheat torch", "softacl", at_least=4), with_times=False)
    assert "3.00 ±0% ≥4 **missed**" in text
    assert "Missing: torch is not installed." in text
    assert "WRONG OUTPUT: trial cheat" in text


def test_parts_merge_through_json_and_keep_their_places(tmp_path):
    def results(**ratios):
        cells = [Cell("scatter", case, "column", 2, None, r) for case, r in ratios.items()]
        return Results({"CPU": "one"}, cells)

    results(a=1.5, b=2.5).save(tmp_path / "new/results.json")
    merged = Results.load(tmp_path / "new/results.json")
    merged.merge(results(c=3.5, a=1.25))
    assert merged == results(a=1.25, b=2.5, c=3.5)
    with pytest.raises(ValueError, match="CPU was one, and is another"):
        merged.merge(Results({"CPU": "another"}))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        ("[]", "holds no results"),
        ('{"setup": {"Sizes": "tiny"}, "cells": [], "timings": []}', "is not published"),
    ],
)
def test_the_page_takes_only_the_results_of_a_full_run(tmp_path, content, words):
    path = tmp_path / "results.json"
    if content:
        path.write_text(content)
    command = [sys.executable, "-m", "bench.page", path]
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    (line,) = process.stderr.splitlines()
    assert process.returncode == 1
    assert words in line
