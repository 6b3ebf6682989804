"""aclnnFusedInferAttentionScoreV2: a decode step on an 8-bit cache, and a prompt."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from bench.cases.common import Row, add_row, bounds, by_isa, growth_trial, python_loop
from bench.cases.formats import E4M3, E5M2, HIF8, INT8, Format
from bench.cases.frameworks import load_torch, onnx_model, ort_call
from bench.device import Array, Device, view_of
from bench.native import ffi
from bench.options import ONE_THREAD
from bench.trial import Candidate, Comparison, Trial
from onnx import helper

DIM, SCALE = 128, 1 / 32


@dataclass(frozen=True)
class Shape:
    batch: int = 8
    heads: int = 32
    cache_heads: int = 8
    queries: int = 1
    length: int = 4096
    block: int = 0  # The tokens in each block of a paged cache.
    by_token: bool = False  # Whether scales vary by token and head, and not by channel.


DECODE = Shape()
PROMPT = Shape(batch=1, heads=8, cache_heads=8, queries=2048, length=2048)


class AttentionData:
    """Without a format the cache is FLOAT16, and the attention is causal."""

    def __init__(self, device: Device, shape: Shape, codes: Format | None) -> None:
        if device.options.tiny:
            shape = replace(shape, batch=1, queries=min(shape.queries, 128), length=128)
        self.device, self.shape, self.scale = device, shape, SCALE if codes else 1
        random = np.random.default_rng(1)
        query = random.standard_normal((shape.batch, shape.heads, shape.queries, DIM))
        self.query = device.copy_of(query.astype(np.float16))
        self.out = device.zeros(query.shape, np.float16)
        tokens = shape.block or shape.length
        dims = shape.batch * shape.length // tokens, shape.cache_heads, tokens, DIM
        numbers = (random.standard_normal((2, 100_003), np.float32) / self.scale).clip(-127, 127)
        self.keys, self.values = (
            device.tiled(dims, n.astype(codes.dtype if codes else np.float16)) for n in numbers
        )
        self.table = device.copy_of(
            random.permutation(dims[0]).astype(np.int32).reshape(shape.batch, -1)
        )
        arrays = {"query": self.query, "keys": self.keys, "values": self.values, "out": self.out}
        if codes:
            varying = dims[:3] if shape.by_token else (shape.cache_heads, DIM)
            scales = device.copy_of(np.full(varying, SCALE, np.float32))
            arrays |= {"key_scales": scales, "value_scales": scales}
        else:
            arrays["causal_mask"] = device.copy_of(np.triu(np.ones((2048, 2048), np.int8), 1))
        self.arrays = arrays | ({"block_table": self.table} if shape.block else {})
        fields = {name: view_of(array) for name, array in self.arrays.items()}
        settings = {
            "length": shape.length,
            "scale_mode": 3 * shape.by_token,
            "stream": device.stream,
        }
        self.work = ffi.new("attention_work *", fields | settings)

    def is_close(self, out: Array, error: float) -> bool:
        """Judges the last query of the last head."""
        blocks = self.table[-1] if self.shape.block else [-1]
        k, v = (
            c[blocks, -1].astype(np.float64).reshape(-1, DIM) * self.scale
            for c in (self.keys, self.values)
        )
        weights = np.exp(k @ self.query[-1, -1, -1] / DIM**0.5)
        exact = weights @ v / weights.sum()
        return bool(
            np.linalg.norm(out.reshape(-1, DIM)[-1] - exact) <= error * np.linalg.norm(exact)
        )

    def peer(self, call: Callable[[], Array], variant: str = "") -> Candidate:
        """A peer may be less accurate, as it is in BF16."""
        return Candidate(
            python_loop(lambda _: call()), lambda: self.is_close(call(), 0.05), variant
        )


# Buffers are made at first use, since a filter leaves most trials out.
Data = Callable[[], AttentionData]


def softacl(data: Data) -> list[Candidate]:
    run = data().device.loop(data().device.loops.time_softacl_attention, data().work)
    return [Candidate(run, lambda: run(1) > 0 and data().is_close(data().out, 1e-3))]


def bound(data: Data, threads: int) -> list[Candidate]:
    return bounds(data().device.options, "time_attention_bound", data().work, threads)


def pytorch(data: Data) -> list[Candidate]:
    """PyTorch is given a cache that is already expanded, and a group's heads as rows of a query."""
    torch, shape, causal = load_torch(), data().shape, data().shape.queries > 1
    grouped = data().query.reshape(shape.batch, shape.cache_heads, -1, DIM)
    wide = [torch.from_numpy(a.astype(np.float32)) for a in (grouped, data().keys, data().values)]
    wide[1:] = [tensor * data().scale for tensor in wide[1:]]

    def fused(q: Any, k: Any, v: Any) -> Any:
        out = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
        return out[-1, -1].float().numpy()

    def products(q: Any, k: Any, v: Any) -> Any:
        return (torch.softmax(q / DIM**0.5 @ k.transpose(2, 3), -1) @ v)[-1, -1].float().numpy()

    candidates = []
    for name in "float32", "float16" if causal else "bfloat16":
        operands = [tensor.to(getattr(torch, name)) for tensor in wide]
        for form in (fused,) if causal else (fused, products):
            candidates.append(data().peer(partial(form, *operands), f"{form.__name__}, {name}"))
    return candidates


def onnx_runtime(data: Data) -> list[Candidate]:
    """GroupQueryAttention on an INT8 cache. It appends a token, so it gets the last one again."""
    shape, caches = data().shape, {"past_key": data().keys, "past_value": data().values}

    def flat(array: Array) -> Array:
        return array.astype(np.float32).reshape(shape.batch, 1, -1)

    new = {
        name: flat(caches[f"past_{name}"][:, :, -1]) * np.float32(SCALE)
        for name in ("key", "value")
    }
    lengths = {
        "last": np.full(shape.batch, shape.length - 1, np.int32),
        "total": np.array([shape.length], np.int32),
    }
    inputs = {"query": flat(data().query), **new, **caches, **lengths}
    outputs = {"out": flat(data().out), "keys": data().keys, "values": data().values}
    node = helper.make_node(
        "GroupQueryAttention",
        [*inputs, *[""] * 5, "scale", "scale"],
        list(outputs),
        domain="com.microsoft",
        num_heads=shape.heads,
        kv_num_heads=shape.cache_heads,
        k_quant_type="PER_TENSOR",
        v_quant_type="PER_TENSOR",
        kv_cache_bit_width=8,
    )
    model = onnx_model([node], inputs, outputs, {"scale": np.array([SCALE], np.float32)})
    call = ort_call(
        model, list(inputs.values()), list(outputs.values()), data().device.options.part.threads
    )
    return [data().peer(lambda: (call(), outputs["out"])[1])]


def lazy_data(device: Device, shape: Shape, codes: Format | None) -> Data:
    return cache(partial(AttentionData, device, shape, codes))


def decode_trial(device: Device) -> Trial:
    """Peers have no other 8-bit format, so their INT8 stands for them all."""
    trial, plain = (
        Trial(f"{device.options.part.prefix}attention/decode"),
        lazy_data(device, DECODE, INT8),
    )
    peers = trial.add("PyTorch", partial(pytorch, plain)) + trial.add(
        "ONNX Runtime", partial(onnx_runtime, plain)
    )
    forms = {codes.name: (DECODE, codes) for codes in (INT8, E4M3, E5M2, HIF8)}
    forms |= {
        "by-token": (replace(DECODE, by_token=True), INT8),
        "paged": (replace(DECODE, block=128), INT8),
    }
    for name, (shape, codes) in forms.items():
        data = plain if name == "int8" else lazy_data(device, shape, codes)
        most, least = (
            (by_isa(device, 1.6, 2.5), 5.0) if codes == INT8 else (by_isa(device, 2.1, 3.5), 3.5)
        )
        ours, case = (
            trial.add(f"softacl {name}", partial(softacl, data)),
            f"attention/decode/{name}",
        )
        row = Row(
            "attention",
            case,
            ours,
            partial(bound, plain),
            most,
            {"Best peer": (peers, least)},
            False,
        )
        add_row(trial, row, device.options)
    if device.options.part == ONE_THREAD:
        trial.comparisons.append(
            Comparison("attention", case, "Ours ÷ unpaged", ours, ("softacl int8",), 1.1)
        )
    return trial


def prompt_trial(device: Device) -> Trial:
    trial, data = Trial("attention/prompt", effort=4), lazy_data(device, PROMPT, None)
    sides = (
        trial.add("PyTorch", partial(pytorch, data)),
        trial.add("softacl", partial(softacl, data)),
    )
    trial.comparisons = [
        Comparison("attention", trial.name, "Best peer ÷ ours", *sides, None, 1.0, needs_peer=True)
    ]
    return trial


def trials(device: Device) -> Iterator[Trial]:
    yield decode_trial(device)
    if device.options.part == ONE_THREAD:
        yield prompt_trial(device)
        sizes = [lazy_data(device, replace(DECODE, length=n), INT8) for n in (4096, 40960)]
        ours, limits = [partial(softacl, d) for d in sizes], [partial(bound, d, 1) for d in sizes]
        yield growth_trial("growth/attention", ours, limits)
