"""Results as tables, for the terminal and for the docs. Both are Markdown."""

from collections.abc import Iterable

from bench.results import Cell, Results

Table = list[list[str]]

TITLES = {
    "scatter": "Quantise and scatter",
    "scatter-peers": "Quantise and scatter: each peer's time ÷ ours",
    "dequant": "Dequantise",
    "attention": "Attention",
    "operators": "Single operators",
    "llama": "llama.cpp on SmolLM2-135M",
    "python": "From Python, on NumPy arrays",
    "image": "AIPP",
    "whole": "Whole paths",
    "threads": "Two threads",
    "avx2": "Everything held to AVX2",
    "scatter-cliffs": "Other caches: time per element ÷ that of the usual case",
    "image-cliffs": "Other images: time per element ÷ that of the usual case",
    "growth": "Ten times the size",
}


def unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def figure(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def cell_text(cell: Cell | None, judged: bool) -> str:
    if cell is None:
        return ""
    if cell.ratio is None or cell.low is None or cell.high is None:
        return "missing"
    text = f"{figure(cell.ratio)} ±{100 * (cell.high - cell.low) / 2 / cell.ratio:.0f}%"
    if cell.target is None or not judged:
        return text
    verdict = {True: "✓", False: "**missed**", None: "?"}[cell.met]
    return f"{text} {'≤' if cell.at_most else '≥'}{cell.target:g} {verdict}"


def our_time(cells: list[Cell]) -> str:
    pairs = (pair for cell in cells for pair in zip(cell.sides, cell.microseconds, strict=True))
    return next((figure(time) for side, time in pairs if side.startswith("softacl")), "")


def is_full_size(results: Results) -> bool:
    return results.setup.get("Sizes") != "tiny"


def table_of(results: Results, name: str) -> Table:
    cells = [cell for cell in results.cells if cell.table == name]
    columns = unique(cell.column for cell in cells)
    # In these, a row spans several cases, or has its time in another table.
    timed = not name.endswith(("-cliffs", "-peers"))
    rows = [["Case", *["Ours, µs"] * timed, *columns]]
    for case in unique(cell.case for cell in cells):
        row = {cell.column: cell for cell in cells if cell.case == case}
        texts = [cell_text(row.get(column), is_full_size(results)) for column in columns]
        rows.append([case, *[our_time(list(row.values()))] * timed, *texts])
    return rows


def times_table(results: Results) -> Table:
    rows = [["Trial", "Entry", "Variant", "µs", "Rounds"]]
    for t in results.timings:
        if t.microseconds is not None:
            rows.append([t.trial, t.entry, t.variant, figure(t.microseconds), str(t.rounds)])
    return rows


def markdown(table: Table, padded: bool) -> str:
    widths = [max(map(len, column)) if padded else 0 for column in zip(*table, strict=True)]
    rule = ["-" * max(width, 3) for width in widths]
    rows = [table[0], rule, *table[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)


def setup_text(results: Results) -> str:
    return "; ".join(f"{name}: {value}" for name, value in results.setup.items()) + "."


def summary(results: Results) -> str:
    lines = unique(f"Missing: {t.missing}." for t in results.timings if t.missing)
    lines += [f"WRONG OUTPUT: {t.trial} {t.entry} {t.variant}" for t in results.timings if t.wrong]
    if not is_full_size(results):
        return "\n".join([*lines, "The sizes are tiny, so these times mean nothing."])
    verdicts = [cell.met for cell in results.cells if cell.target is not None]
    count = f"Of {len(verdicts)} targets, {verdicts.count(True)} are met"
    count += f" and {verdicts.count(False)} are missed"
    if undecided := verdicts.count(None):
        count += f"; {undecided} cannot be judged, since something is missing"
    return "\n".join([*lines, count + "."])


def sections(results: Results, padded: bool) -> list[str]:
    names = {cell.table for cell in results.cells}
    titled = [(TITLES[name], table_of(results, name)) for name in TITLES if name in names]
    return [f"### {title}\n\n{markdown(table, padded)}" for title, table in titled]


def as_text(results: Results, with_times: bool) -> str:
    times = [markdown(times_table(results), padded=True)] if with_times else []
    parts = [setup_text(results), *sections(results, padded=True), *times, summary(results)]
    return "\n\n".join(parts)
