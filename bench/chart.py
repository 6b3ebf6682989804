"""The README's chart: how long the best of each kind of peer takes, with softacl as 1."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.results import Results

OURS, FIRST_PEER, SECOND_PEER = "#1a6fc4", "#9aa5b1", "#e0a030"
BAR = 0.27

SCATTER_CASES = {
    f"{shape}/{name}/fp16": f"{shape.capitalize()}, {name.upper()}"
    for shape in ("prefill", "chunk", "decode")
    for name in ("int8", "e4m3")
}
SCATTER_PEERS = {"C loop ÷ ours": "Best C loop", "Framework ÷ ours": "Best of PyTorch and ORT"}
IMAGE_CASES = {
    "image/a-letterbox": "1080p to 640, letterbox",
    "image/a2-letterbox": "1080p to 608, letterbox",
    "image/b-crop": "8 crops of 224",
    "image/c-same": "1080p, same size",
    "image/d-rgb": "720p RGB to 224",
}
IMAGE_PEERS = {"libyuv ÷ ours": "libyuv", "OpenCV ÷ ours": "OpenCV"}


def draw_panel(axes: Axes, results: Results, cases: dict[str, str], peers: dict[str, str]) -> None:
    ratios = {(cell.case, cell.column): cell.ratio for cell in results.cells}
    rows = range(len(cases))
    axes.barh([row - BAR for row in rows], 1, BAR, color=OURS, label="softacl")
    for place, (column, color) in enumerate(zip(peers, (FIRST_PEER, SECOND_PEER), strict=True)):
        values = [ratios.get((case, column)) or 0 for case in cases]
        places = [row + place * BAR for row in rows]
        bars = axes.barh(places, values, BAR, color=color, label=peers[column])
        labels = [f"{value:.2f}" if value else "not measured" for value in values]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(rows, list(cases.values()))
    axes.invert_yaxis()
    axes.margins(x=0.12)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.4, -0.07), ncols=3, frameon=False)


def draw(results: Results, path: Path) -> None:
    # The salt and the missing date make the same results give the same file.
    matplotlib.rcParams.update({"font.size": 9, "svg.hashsalt": "softacl"})
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    left.set_title("Quantise and scatter, from FLOAT16")
    draw_panel(left, results, SCATTER_CASES, SCATTER_PEERS)
    right.set_title("Image pre-processing (AIPP)")
    draw_panel(right, results, IMAGE_CASES, IMAGE_PEERS)
    setup = results.setup
    machine = f"One thread of {setup['CPU']}, {setup.get('ISA', '').upper()}"
    figure.suptitle(f"Time taken, with softacl as 1; shorter is faster\n{machine}")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130, metadata={"Date": None, "Creator": None})
