"""Rewrites the figures of docs/speed.md and of the README, the chart, and the table of all rows."""

import argparse
import csv
import sys
from pathlib import Path

from bench import summary
from bench.options import ROOT
from bench.results import Results
from bench.tables import figure, is_full_size, markdown, setup_text

DOCS = ROOT / "docs"
BEGIN, END = "<!-- bench/page.py writes from here -->\n", "<!-- to here -->\n"


def rewrite(page: Path, *parts: str) -> None:
    before, rest = page.read_text(encoding="utf-8").split(BEGIN)
    text = before + BEGIN + "\n" + "\n\n".join(parts) + "\n\n" + END + rest.split(END)[1]
    page.write_text(text, encoding="utf-8")


def save_rows(results: Results, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(
            ["case", "ratio", "median", "lower quartile", "upper quartile", "numerator"]
        )
        for c in results.cells:
            if c.ratio and c.low and c.high:
                writer.writerow(
                    [c.case, c.column, *map(figure, (c.ratio, c.low, c.high)), c.sides[0]]
                )


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.page", description=__doc__)
    parser.add_argument("results", type=Path, help="what `make bench` wrote")
    source = parser.parse_args().results
    results = Results.load(source)
    if not is_full_size(results) or any(timing.wrong for timing in results.timings):
        sys.exit(f"bench: {source} holds tiny sizes or a wrong output, so it is not published")
    from bench.chart import draw  # Refusals and --help need no Matplotlib.

    draw(results, DOCS / "images/speed.png")
    save_rows(results, DOCS / "speed.csv")
    tables = {
        "One thread": summary.detailed(results, ""),
        "Two threads": summary.detailed(results, "2t/"),
        "Other comparisons": summary.others(results),
    }
    sections = [
        f"### {title}\n\n{markdown(table, padded=False)}" for title, table in tables.items()
    ]
    rewrite(DOCS / "speed.md", setup_text(results), *sections)
    machine = f"CPU: {results.setup['CPU']}. ISA: {results.setup['ISA'].upper()}."
    rewrite(ROOT / "README.md", markdown(summary.brief(results), padded=False), machine)


if __name__ == "__main__":
    main()
