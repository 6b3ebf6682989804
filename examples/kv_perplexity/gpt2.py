"""GPT-2 in NumPy and float32, with a hook that does its attention."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Array = NDArray[Any]
# Given a layer's name and its queries, keys and values as (heads, tokens, channels), attends.
Hook = Callable[[str, Array, Array, Array], Array]

MODEL = "distilbert/distilgpt2"


def log_softmax(scores: Array) -> Array:
    scores -= scores.max(-1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(-1, keepdims=True))
    return scores


def gelu(x: Array) -> Array:
    result: Array = 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))
    return result


def exact_attention(q: Array, k: Array, v: Array) -> Array:
    scores = q @ k.swapaxes(1, 2) * q.shape[-1] ** -0.5
    scores += np.triu(np.full(scores.shape[1:], -np.inf, np.float32), 1)
    shares = np.exp(scores - scores.max(-1, keepdims=True))
    result: Array = shares @ v / shares.sum(-1, keepdims=True)
    return result


class Gpt2:
    def __init__(self) -> None:
        self.config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text())
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
        self.weights = {name.removeprefix("transformer."): w for name, w in weights.items()}

    def _linear(self, name: str, x: Array) -> Array:
        result: Array = x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]
        return result

    def _norm(self, name: str, x: Array) -> Array:
        spread = np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_epsilon"])
        x = (x - x.mean(-1, keepdims=True)) / spread
        result: Array = x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]
        return result

    def _attention(self, layer: str, x: Array, hook: Hook) -> Array:
        parts = np.split(self._linear(f"{layer}.attn.c_attn", x), 3, axis=-1)
        mixed = hook(
            layer, *(p.reshape(len(x), self.config["n_head"], -1).swapaxes(0, 1) for p in parts)
        )
        return self._linear(f"{layer}.attn.c_proj", mixed.swapaxes(0, 1).reshape(x.shape))

    def predict(self, tokens: Array, hook: Hook) -> Array:
        """For each position, the log-probability of every token that may follow."""
        x = self.weights["wte.weight"][tokens] + self.weights["wpe.weight"][: len(tokens)]
        for layer in (f"h.{index}" for index in range(self.config["n_layer"])):
            x += self._attention(layer, self._norm(f"{layer}.ln_1", x), hook)
            hidden = gelu(self._linear(f"{layer}.mlp.c_fc", self._norm(f"{layer}.ln_2", x)))
            x += self._linear(f"{layer}.mlp.c_proj", hidden)
        return log_softmax(self._norm("ln_f", x) @ self.weights["wte.weight"].T)
