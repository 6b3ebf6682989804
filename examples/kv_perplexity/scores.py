"""Runs the text through each cache, and compares the predictions with the unquantised ones."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kv_perplexity.caches import Cache
from kv_perplexity.gpt2 import Array, Gpt2

WINDOW = 512


@dataclass(frozen=True)
class Score:
    title: str
    bytes_per_token: int
    perplexity: float
    change: float  # In percent, as is its standard error.
    error: float
    divergence: float  # Kullback-Leibler, in nats for each token.


def windows_of(model: Gpt2, file_name: str) -> Array:
    """The text's tokens in whole windows, with each paragraph as one line."""
    paragraphs = Path(__file__).with_name(file_name).read_text().split("\n\n")
    tokens = model.tokenizer.encode("\n\n".join(" ".join(p.split()) for p in paragraphs)).ids
    return np.reshape(tokens[: len(tokens) // WINDOW * WINDOW], (-1, WINDOW))


def score(
    model: Gpt2, windows: Array, caches: list[Cache], on_pass: Callable[[], object]
) -> list[Score]:
    """The first cache is the one that the others are compared with."""
    losses, divergences = np.zeros((2, len(caches), len(windows)))
    for column, tokens in enumerate(windows):
        for row, cache in enumerate(caches):
            predicted = model.predict(tokens[:-1], cache)
            if row == 0:
                exact, chances = predicted, np.exp(predicted)
            losses[row, column] = -predicted[np.arange(WINDOW - 1), tokens[1:]].mean()
            divergences[row, column] = np.einsum("tv,tv->t", chances, exact - predicted).mean()
            on_pass()
    # Neighbouring tokens are not independent, so the error is that of the windows' means.
    return [
        Score(
            cache.title,
            cache.bytes_per_token,
            perplexity=np.exp(loss.mean()),
            change=100 * np.expm1((loss - losses[0]).mean()),
            error=100 * (loss - losses[0]).std(ddof=1) / len(windows) ** 0.5,
            divergence=divergence.mean(),
        )
        for cache, loss, divergence in zip(caches, losses, divergences, strict=True)
    ]
