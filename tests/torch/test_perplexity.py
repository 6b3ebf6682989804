"""The perplexity example against Hugging Face's own GPT-2. It downloads the model."""

import math

import pytest
import torch
from kv_perplexity.caches import Cache
from kv_perplexity.gpt2 import MODEL, Gpt2
from kv_perplexity.scores import score, windows_of
from transformers import AutoModelForCausalLM


def test_the_unquantised_perplexity_is_that_of_transformers():
    ours, theirs = Gpt2(), AutoModelForCausalLM.from_pretrained(MODEL).eval()
    windows = windows_of(ours, "scored.txt")
    with torch.inference_mode():
        losses = [theirs(w[None], labels=w[None]).loss.item() for w in torch.from_numpy(windows)]
    want = math.exp(sum(losses) / len(losses))
    (got,) = score(ours, windows, [Cache("unquantised")], lambda: None)
    print(f"ours {got.perplexity:.4f}, transformers {want:.4f}")
    assert got.perplexity == pytest.approx(want, rel=0.005)
