"""A chart of each kind of work, from its worst case to its best."""

from pathlib import Path

from matplotlib.figure import Figure

from bench.results import Results
from bench.summary import KINDS, PEER
from bench.tables import figure

PARTS = {"": ("One thread", "#1a6fc4", -0.17), "2t/": ("Two threads", "#e0a030", 0.17)}


def draw(results: Results, path: Path) -> None:
    chart = Figure(figsize=(8, 4.4), layout="constrained")
    axes = chart.subplots()
    for prefix, (label, colour, shift) in PARTS.items():
        axes.plot([], "o-", color=colour, label=label)
        for row, kind in enumerate(KINDS):
            ratios = [cell.ratio or 0 for cell in kind.ends(results, PEER, prefix)]
            axes.plot(ratios, [row + shift] * len(ratios), "o-", color=colour, markersize=4)
            if ratios:
                text = " to ".join(dict.fromkeys(map(figure, ratios)))
                axes.text(1.05 * ratios[1], row + shift, text, va="center", fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 4, 8, 16, 32], ["0.5", "1", "2", "4", "8", "16", "32"])
    axes.minorticks_off()
    axes.set_yticks(range(len(KINDS)), [kind.title for kind in KINDS])
    axes.invert_yaxis()
    axes.set_xlabel("The best peer's time ÷ softacl's; right of 1, softacl is faster")
    axes.set_title(f"{results.setup['CPU']}, {results.setup.get('ISA', '').upper()}", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    chart.savefig(path, dpi=110)
