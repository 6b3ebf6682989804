"""Rewrites the figures of docs/speed.md, and the chart."""

import argparse
import sys
from pathlib import Path

from bench.options import ROOT
from bench.results import Results
from bench.tables import is_full_size, sections, setup_text, summary

DOCS = ROOT / "docs"
BEGIN, END = "<!-- bench/page.py writes from here -->\n", "<!-- to here -->\n"


def rewritten(page: str, results: Results) -> str:
    before, rest = page.split(BEGIN)
    _, after = rest.split(END)
    parts = [setup_text(results), summary(results), *sections(results, padded=False)]
    return before + BEGIN + "\n" + "\n\n".join(parts) + "\n\n" + END + after


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.page", description=__doc__)
    what = "a run's results, which replace docs/speed.json; by default that file"
    parser.add_argument("results", nargs="?", type=Path, default=DOCS / "speed.json", help=what)
    source = parser.parse_args().results
    results = Results.load(source)
    if not is_full_size(results) or any(timing.wrong for timing in results.timings):
        sys.exit(f"bench: {source} holds tiny sizes or a wrong output, so it is not published")
    from bench.chart import draw  # Refusals and --help need no Matplotlib.

    page = DOCS / "speed.md"
    text = rewritten(page.read_text(encoding="utf-8"), results)
    draw(results, DOCS / "speed.svg")
    results.save(DOCS / "speed.json")
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
