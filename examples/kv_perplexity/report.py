"""The scores as a table and as a chart."""

from pathlib import Path

from matplotlib.figure import Figure

from kv_perplexity.scores import Score


def table(scores: list[Score]) -> str:
    rows = [("Cache", "KiB per token", "Perplexity", "Change, %", "KL, millinats")]
    for s in scores:
        compared = f"{s.change:+.2f} ± {s.error:.2f}", f"{1000 * max(s.divergence, 0):.2f}"
        size = f"{s.bytes_per_token / 1024:.3g}"
        rows.append(
            (s.title, size, f"{s.perplexity:.2f}", *(("", "") if s is scores[0] else compared))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [[row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows]
    lines.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def draw(scores: list[Score], title: str, path: Path) -> None:
    exact, *others = scores
    labels = [f"{s.title} ({s.bytes_per_token / 1024:.3g} KiB per token)" for s in others]
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    figure.suptitle(title)
    left, right = figure.subplots(1, 2, sharey=True)

    changes, errors = [s.change for s in others], [s.error for s in others]
    left.barh(labels, changes, xerr=errors, color="#1a6fc4", capsize=3)
    left.axvline(0, color="black", linewidth=0.8)
    left.set_xlabel(f"Change of perplexity from {exact.perplexity:.2f}, % (± standard error)")
    left.invert_yaxis()

    bars = right.barh(labels, [1000 * max(s.divergence, 0) for s in others], color="#e0a030")
    right.bar_label(bars, fmt="%.2f", padding=3)
    right.margins(x=0.12)
    right.set_xlabel("KL divergence from unquantised, millinats per token")

    for axes in left, right:
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(axis="y", length=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
