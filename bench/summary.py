"""Each kind of work, with its worst case and its best."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from bench.results import Cell, Results
from bench.tables import Table, figure

PEER, BOUND = "Best peer ÷ ours", "Ours ÷ bound"


@dataclass(frozen=True)
class Kind:
    title: str
    peers: str
    pattern: str  # Of its cases.

    def ends(self, results: Results, column: str, prefix: str = "") -> list[Cell]:
        """The cell of the least ratio and that of the greatest, or none."""
        cells = [
            c
            for c in results.cells
            if c.column == column and c.ratio and fnmatchcase(c.case, prefix + self.pattern)
        ]
        cells.sort(key=lambda cell: cell.ratio or 0)
        return cells[:1] + cells[-1:]


QUANTISERS = "A C loop, PyTorch, ONNX Runtime"
KINDS = (
    Kind("Scatter: prefill", QUANTISERS, "prefill/*"),
    Kind("Scatter: chunk", QUANTISERS, "chunk/*"),
    Kind("Scatter: decode step", QUANTISERS, "decode/*"),
    Kind("Dequantising", "PyTorch", "dequant/*"),
    Kind("Attention: decode step", "PyTorch, ONNX Runtime", "attention/decode/*"),
    Kind("Attention: prompt", "PyTorch", "attention/prompt"),
    Kind("AIPP", "libyuv, OpenCV", "image/*"),
    Kind("Single operators", "PyTorch, OpenBLAS", "op/*"),
    Kind("llama.cpp", "Its CPU back end", "llama/*"),
)


def ratio_text(cell: Cell, named: bool) -> str:
    text = figure(cell.ratio or 0)
    text = f"**{text}**" if cell.column == PEER and float(text) < 1 else text
    return f"{text} `{cell.case.removeprefix('2t/').split('/', 1)[1]}`" if named else text


def span(ends: list[Cell]) -> str:
    return " to ".join(dict.fromkeys(ratio_text(cell, named=False) for cell in ends))


def brief(results: Results) -> Table:
    rows = [
        [k.title, k.peers, span(k.ends(results, PEER)), span(k.ends(results, PEER, "2t/"))]
        for k in KINDS
    ]
    return [["Work", "Peers", "One thread", "Two threads"], *rows]


def detailed(results: Results, prefix: str) -> Table:
    rows = [["Work", "Worst case", "Best case", "Our time ÷ the bound"]]
    for kind in KINDS:
        if ends := kind.ends(results, PEER, prefix):
            named = [ratio_text(cell, named=True) for cell in ends]
            rows.append([kind.title, *named, span(kind.ends(results, BOUND, prefix))])
    return rows


def others(results: Results) -> Table:
    """The comparisons that have no peer to beat."""
    rows = [["Ratio", "Least", "Greatest"]]
    for title, column, pattern in (
        ("Another layout ÷ the usual one", "*", "cliff/*"),
        ("Ten times the size: our growth ÷ the bound's", "Our growth ÷ the bound's", "growth/*"),
        ("From Python ÷ from C", "Ours ÷ ours from C", "python/*"),
        ("A whole path ÷ its peer", "Ours ÷ peer", "*"),
        ("`SOFTACL_PRECISION=chip` ÷ a plain run", "In fp16*", "*"),
        ("Video: two channels' frames ÷ one's", "Frames of two*", "*"),
    ):
        cells = [
            c
            for c in results.cells
            if c.ratio and fnmatchcase(c.case, pattern) and fnmatchcase(c.column, column)
        ]
        cells.sort(key=lambda cell: cell.ratio or 0)
        rows += (
            [[title, *(f"{figure(c.ratio or 0)} `{c.case}`" for c in (cells[0], cells[-1]))]]
            if cells
            else []
        )
    return rows
