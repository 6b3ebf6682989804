"""Prints what each format of KV cache costs distilgpt2 in perplexity, and draws it."""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm  # type: ignore[import-untyped]

from kv_perplexity import report
from kv_perplexity.caches import Calibration, all_caches
from kv_perplexity.gpt2 import MODEL, Gpt2
from kv_perplexity.scores import WINDOW, score, windows_of


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("kv_perplexity", description=__doc__)
    parser.add_argument("--windows", type=int, help=f"score only this many of {WINDOW} tokens")
    parser.add_argument("--chart", type=Path, default=Path("build/kv_perplexity.png"))
    arguments = parser.parse_args()
    if arguments.windows is not None and arguments.windows < 2:
        parser.error(f"--windows is {arguments.windows}; a standard error needs at least 2")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    print(f"Loading {MODEL}; the first run downloads about 350 MB.", file=sys.stderr)
    try:
        model = Gpt2()
    except OSError as error:
        sys.exit(f"{MODEL} cannot be fetched from Hugging Face: {error}")

    calibration = Calibration()
    for tokens in tqdm(windows_of(model, "calibration.txt"), "Calibrating", unit="window"):
        model.predict(tokens, calibration)
    windows, caches = windows_of(model, "scored.txt")[: arguments.windows], all_caches(calibration)
    with tqdm(desc="Scoring", total=len(windows) * len(caches), unit="pass") as progress:
        scores = score(model, windows, caches, progress.update)

    title = f"{MODEL} on {len(windows) * (WINDOW - 1)} tokens of Alice's Adventures in Wonderland"
    print(f"\n{title}\n\n{report.table(scores)}\n")
    report.draw(scores, title, arguments.chart)
    print(f"The chart is in {arguments.chart}.")


if __name__ == "__main__":
    main()
