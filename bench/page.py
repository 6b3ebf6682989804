"""python -m bench.page [RESULTS]: rewrites the figures of docs/speed.md, and the chart.

RESULTS replaces docs/speed.json, from which both are made.
"""

import sys
from pathlib import Path

from bench.chart import draw
from bench.options import ROOT
from bench.results import Results
from bench.tables import is_judged, sections, setup_text, summary

DOCS = ROOT / "docs"
BEGIN, END = "<!-- bench/page.py writes from here -->\n", "<!-- to here -->\n"


def rewritten(page: str, results: Results) -> str:
    before, rest = page.split(BEGIN)
    _, after = rest.split(END)
    parts = [setup_text(results), summary(results), *sections(results, padded=False)]
    return before + BEGIN + "\n" + "\n\n".join(parts) + "\n\n" + END + after


def main(source: Path = DOCS / "speed.json") -> None:
    results = Results.load(source)
    if not is_judged(results) or any(timing.wrong for timing in results.timings):
        sys.exit(f"bench: {source} holds tiny sizes or a wrong output, so it is not published")
    page = DOCS / "speed.md"
    text = rewritten(page.read_text(encoding="utf-8"), results)
    draw(results, DOCS / "speed.svg")
    results.save(DOCS / "speed.json")
    page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
