"""The attention operators against float64, over layouts, masks, caches, scales and pages."""

import hashlib
import resource

import numpy as np
import pytest
from aclnn import (
    BAD_INDEX,
    BOOL,
    INVALID,
    Integers,
    Tensor,
    Tensors,
    launch,
    pick,
    prepare,
    refuses,
    run,
    zeros,
)
from attention_reference import attention, error
from library import NULL, fails, in_new_process, lib, ok, open_device
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I8, I32, U8

FUSED = "aclnnFusedInferAttentionScoreV2"
NAMES = [
    "query",
    "key",
    "value",
    "pseShift",
    "attenMask",
    "actualSeqLengths",
    "actualSeqLengthsKv",
    "deqScale1",
    "quantScale1",
    "deqScale2",
    "quantScale2",
    "quantOffset2",
    "antiquantScale",
    "antiquantOffset",
    "blockTable",
    "queryPaddingSize",
    "kvPaddingSize",
    "keyAntiquantScale",
    "keyAntiquantOffset",
    "valueAntiquantScale",
    "valueAntiquantOffset",
    "keySharedPrefix",
    "valueSharedPrefix",
    "actualSharedPrefixLen",
    "numHeads",
    "scaleValue",
    "preTokens",
    "nextTokens",
    "inputLayout",
    "numKeyValueHeads",
    "sparseMode",
    "innerPrecise",
    "blockSize",
    "antiquantMode",
    "softmaxLseFlag",
    "keyAntiquantMode",
    "valueAntiquantMode",
    "attentionOut",
    "softmaxLse",
]
DEFAULTS = dict.fromkeys(NAMES[:24]) | dict.fromkeys(NAMES[24:], 0) | {"softmaxLse": None}
DEFAULTS |= {"preTokens": 2**31 - 1, "nextTokens": 2**31 - 1, "inputLayout": "BNSD"}
CODES = (I8, E4M3, E5M2, HIF8)
MOST_ERROR = {F16: 1e-3, BF16: 8e-3}


def laid_out(array, layout):
    if layout.startswith("BNSD"):
        return array
    array = array.swapaxes(1, 2)
    return array.reshape(*array.shape[:2], -1) if layout == "BSH" else array


class Call:
    """A random call that the methods below add to, and what it must give."""

    def __init__(self, rng, queries=None, keys=None, codes=None, channels=None, layout=None):
        self.rng, self.dtype = rng, pick(rng, F16, F16, BF16)
        self.layout = layout or pick(rng, "BNSD", "BSND", "BSH", "BNSD_BSND")
        batch, heads, group = (
            int(rng.integers(1, 4)),
            int(rng.integers(1, 3)),
            pick(rng, 1, 2, 4, 7),
        )
        queries, keys = queries or pick(rng, 1, 1, 3, 50), keys or pick(rng, 1, 9, 128, 301)
        channels = channels or pick(rng, 5, 32, 64, 80)
        self.q = rng.standard_normal((batch, heads * group, queries, channels)).astype(self.dtype)
        numbers = rng.standard_normal((2, batch, heads, keys, channels), F32)
        self.stored = list(
            (numbers * 25).clip(-127, 127).astype(codes) if codes else numbers.astype(self.dtype)
        )
        self.real = [a.astype(np.float64) for a in self.stored]
        self.seen, self.bias = np.ones((batch, 1, queries, keys), BOOL), 0.0
        self.lengths = np.full(batch, queries), np.full(batch, keys)
        self.given = {
            "numHeads": heads * group,
            "numKeyValueHeads": heads,
            "scaleValue": channels**-0.5,
        }
        self.caches = None

    def shorten(self):
        """Rows past a length hold NaN, as stale rows may."""
        batch, _, queries, keys = self.seen.shape
        self.lengths = (
            self.rng.integers(queries == 1, queries + 1, batch),
            self.rng.integers(keys + 1, size=batch),
        )
        self.given |= dict(zip(NAMES[5:7], map(tuple, self.lengths), strict=True))
        for b, (valid_queries, valid_keys) in enumerate(zip(*self.lengths, strict=True)):
            self.seen[b, :, valid_queries:] = self.seen[b, :, :, valid_keys:] = False
            for cache in self.stored:
                cache[b, :, valid_keys:] = 99 if cache.dtype == I8 else np.nan

    def shift(self):
        batch, heads, queries, _ = self.q.shape
        shape = pick(self.rng, 1, batch), heads, queries, self.seen.shape[3]
        bias = np.where(self.rng.random(shape) < 0.3, -np.inf, self.rng.standard_normal(shape))
        self.given["pseShift"] = bias.astype(self.dtype)
        self.bias = self.given["pseShift"].astype(np.float64)

    def mask(self, mode):
        batch, _, queries, keys = self.seen.shape
        before, after = (int(n) for n in self.rng.integers(0, 40, 2))
        self.given |= {"sparseMode": mode, "preTokens": before, "nextTokens": after}
        ahead = np.arange(keys) - np.arange(queries)[:, None]
        aligned = ahead - (self.lengths[1] - self.lengths[0]).reshape(-1, 1, 1, 1)
        if mode < 2:
            left_out = (
                self.rng.random(pick(self.rng, (batch, 1, queries, keys), (1, queries, keys))) < 0.4
            )
            self.given["attenMask"] = left_out.astype(pick(self.rng, BOOL, I8, U8))
            self.seen &= ~left_out
        else:
            self.given["attenMask"] = zeros((2048, 2048), BOOL)
        if queries > 1:
            window = [(-before <= a) & (a <= after) for a in (ahead, aligned)]
            self.seen &= (window[0], True, ahead <= 0, aligned <= 0, window[1])[mode]

    def scale(self, mode, together=False):
        batch, heads, keys, channels = self.stored[0].shape
        shape, spread = {
            "tensor": ((), (1, 1, 1, 1)),
            0: pick(
                self.rng,
                *(
                    ((*s,), (1, heads, 1, channels))
                    for s in ((heads, 1, channels), (heads, channels), (heads * channels,))
                ),
            ),
            1: ((batch, keys), (batch, 1, keys, 1)),
            2: ((heads,), (1, heads, 1, 1)),
            3: ((batch, heads, keys), (batch, heads, keys, 1)),
        }[mode]
        dtype = F32 if mode in (1, 3) else pick(self.rng, self.dtype, F32)
        scales = self.rng.uniform(0.02, 0.06, (2, *shape)).astype(dtype)
        offsets = pick(self.rng, None, self.rng.integers(-9, 10, scales.shape).astype(dtype))
        for i, name in enumerate(("key", "value")):
            self.real[i] += 0 if offsets is None else offsets[i].astype(np.float64).reshape(spread)
            self.real[i] *= scales[i].astype(np.float64).reshape(spread)
            own = slice(i, i + 1) if mode in ("tensor", 0, 1) else i
            if not together:
                self.given[f"{name}AntiquantScale"] = scales[own]
                self.given[f"{name}AntiquantOffset"] = None if offsets is None else offsets[own]
                self.given[f"{name}AntiquantMode"] = 0 if mode == "tensor" else mode
        if together:
            self.given |= {
                "antiquantScale": scales,
                "antiquantOffset": offsets,
                "antiquantMode": int(mode == 1),
            }

    def page(self, block, scales_too=False):
        batch, _, keys, _ = self.stored[0].shape
        count = -(-keys // block)
        table = self.rng.permutation(batch * count).astype(I32).reshape(batch, count)

        def paged(array):  # Its tokens are along axis 2.
            array = array.take(np.arange(count * block) % keys, 2)
            blocks = np.moveaxis(
                array.reshape(*array.shape[:2], count, block, *array.shape[3:]), 2, 1
            )
            return blocks.reshape(-1, *blocks.shape[2:])[np.argsort(table, None)]

        self.caches = [paged(a) for a in self.stored]
        if self.rng.integers(2):
            self.caches = [laid_out(a, "BSH") for a in self.caches]
        for name in ("key", "value") if scales_too else ():
            mode = self.given[f"{name}AntiquantMode"]
            self.given[f"{name}AntiquantMode"] = {1: 4, 3: 5}[mode]
            for part in (f"{name}AntiquantScale", f"{name}AntiquantOffset"):
                if (values := self.given[part]) is not None:
                    values = paged(values.reshape(batch, -1, keys))
                    self.given[part] = values[:, 0] if mode == 1 else values
        table[np.arange(count) * block >= self.lengths[1][:, None]] = -1  # Not in use.
        self.given |= {
            "blockTable": table,
            "blockSize": block,
            "actualSeqLengthsKv": tuple(self.lengths[1]),
        }

    def on_device(self, value):
        if isinstance(value, list):
            return Tensors(map(self.on_device, value))
        if isinstance(value, tuple):
            return Integers(value)
        return Tensor(value, self.rng) if isinstance(value, np.ndarray) else value

    def arguments(self):
        caches = [laid_out(a, self.layout) for a in self.stored]
        lists = (
            [np.split(a, len(a)) for a in caches]
            if self.rng.integers(4) == 0
            else [[a] for a in caches]
        )
        keys, values = [[a] for a in self.caches] if self.caches else lists
        out = laid_out(np.zeros_like(self.q), self.layout.split("_")[-1])
        lse = np.zeros((*self.q.shape[:3], 1), F32)
        own = {
            "query": laid_out(self.q, self.layout),
            "key": keys,
            "value": values,
            "inputLayout": self.layout,
        }
        own |= {"attentionOut": out, "softmaxLse": lse, "softmaxLseFlag": True}
        return {
            name: self.on_device(value) for name, value in (DEFAULTS | own | self.given).items()
        }

    def check(self, operator=FUSED, names=NAMES, **more):
        """Returns the bytes of the output."""
        arguments = self.arguments() | more
        run(operator, *(arguments.get(name) for name in names))
        exact, lse = attention(self.q, *self.real, self.given["scaleValue"], self.seen, self.bias)
        out = arguments["attentionOut"]
        out.assert_holds(out.read())
        assert (
            error(out.read(), laid_out(exact, self.layout.split("_")[-1])) <= MOST_ERROR[self.dtype]
        )
        if "softmaxLse" in names:
            np.testing.assert_allclose(arguments["softmaxLse"].read(), lse, 1e-5, 1e-5)
        return out.read().tobytes()


def calls(count, seed=0, **settings):
    rng = np.random.default_rng([seed, count])
    for _ in range(count):
        call = Call(rng, **settings)
        if rng.integers(2):
            call.shorten()
        if rng.integers(3) == 0:
            call.shift()
        yield call


def test_plain_caches():
    for call in calls(60):
        call.check()


@pytest.mark.parametrize("mode", range(5))
def test_masks(mode):
    for call in calls(16, mode):
        if mode < 2 or call.q.shape[2] > 1:
            call.mask(mode)
        call.check()


@pytest.mark.parametrize("codes", CODES)
@pytest.mark.parametrize(
    ("mode", "together"),
    [(m, t) for m in ("tensor", 0, 1, 2, 3) for t in (False, True) if not (t and m in (2, 3))],
)
def test_scales(codes, mode, together):
    for call in calls(8, codes=codes):
        call.scale(mode, together)
        call.check()


@pytest.mark.parametrize(
    ("codes", "mode", "scales_too"),
    [(None, None, False), (E4M3, 0, False), (I8, 3, False), (I8, 1, True), (HIF8, 3, True)],
)
def test_pages(codes, mode, scales_too):
    for call in calls(15, codes=codes):
        if codes:
            call.scale(mode)
        call.page(pick(call.rng, 1, 16, 50, 128, 200), scales_too)
        call.check()


@pytest.mark.parametrize("codes", CODES)
@pytest.mark.parametrize("scores", ["sink", "flat"])
def test_a_long_cache_stays_accurate(codes, scores):
    call = Call(np.random.default_rng(1), 1, 4096, codes, 128)
    call.dtype, call.q = F16, call.q.astype(F16) * np.float16(scores == "sink")
    for array in (call.stored[0], call.real[0]) if scores == "sink" else ():
        # The first key takes nearly all the weight of the first head, and its value is small.
        array[:, 0, 0] = (np.sign(call.q[:, 0, 0]) * 32).astype(codes)
    call.stored[1][:, :, 0] = call.real[1][:, :, 0] = 1
    call.scale(3)
    call.check()


def test_a_key_that_the_shift_leaves_out_may_hold_anything():
    call = Call(np.random.default_rng(2), 20, 200)
    call.shift()
    call.given["pseShift"][..., 70] = call.bias[..., 70] = -np.inf
    call.stored[0][:, :, 70], call.stored[1][:, :, 70] = np.nan, np.inf
    call.check()


def test_the_other_operators_are_the_same_attention():
    rng = np.random.default_rng(3)
    call = Call(rng, 1, 77, I8, layout="BSH")
    call.shorten()
    call.scale(0, together=True)
    call.page(16)
    names = [
        *NAMES[:5],
        "actualSeqLengthsKv",
        *NAMES[7:15],
        "kvPaddingSize",
        "numHeads",
        "scaleValue",
    ]
    names += ["inputLayout", "numKeyValueHeads", "blockSize", "innerPrecise", "attentionOut"]
    call.check("aclnnIncreFlashAttentionV4", names)
    call.check("aclnnFusedInferAttentionScoreV3", [*NAMES[:24], "", "", "", *NAMES[24:]])

    call = Call(rng, 30, 40, layout="BNSD")
    call.mask(3)
    tensors = dict(zip(("key", "value"), map(Tensor, call.stored), strict=True))
    call.check(
        "aclnnPromptFlashAttentionV3", [*NAMES[:12], *NAMES[24:32], "attentionOut"], **tensors
    )
    call.check(
        "aclnnPromptFlashAttentionV2", [*NAMES[:12], *NAMES[24:31], "attentionOut"], **tensors
    )


def print_digest():
    digest = hashlib.sha256()
    with open_device():
        for codes in (None, *CODES):
            for call in calls(6, codes=codes, keys=700):
                if codes:
                    call.scale(pick(call.rng, 0, 3))
                digest.update(call.check())
    print(digest.hexdigest())


def test_results_depend_on_neither_isa_nor_threads():
    settings = [{"SOFTACL_ISA": "scalar", "SOFTACL_THREADS": "1"}, {"SOFTACL_THREADS": "7"}]
    first, second = (in_new_process(print_digest, **s).stdout for s in settings)
    assert first == second


def print_growth():
    """The cache is one row with a stride of 0, so that it takes no memory itself."""
    with open_device():
        peaks = []
        for keys in 1000, 2_000_000:
            row = zeros((1, 1, 1, 64), I8)
            caches = [Tensors([zeros((1, 1, 1, 64), I8)]) for _ in range(2)]
            for cache in caches:
                shape, strides = [1, 1, keys, 64], [0, 0, 0, 1]
                ok(
                    lib.aclInitTensor(
                        cache[0].handle,
                        shape,
                        4,
                        lib.ACL_INT8,
                        strides,
                        0,
                        2,
                        NULL,
                        0,
                        row.memory.address,
                    )
                )
            given = {
                "query": zeros((1, 1, 1, 64), F16),
                "key": caches[0],
                "value": caches[1],
                "numHeads": 1,
            }
            given |= {"antiquantScale": zeros((2,), F16), "attentionOut": zeros((1, 1, 1, 64), F16)}
            run(FUSED, *(DEFAULTS | given).values())
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
        print(peaks[1] - peaks[0])


def test_memory_does_not_grow_with_the_cache():
    assert (
        int(in_new_process(print_growth, SOFTACL_CHECK="").stdout) < 2000
    )  # KiB; a score for each key is 8,000.


@pytest.mark.parametrize("entry", [-1, 1000])
def test_a_bad_block_is_named_and_nothing_is_written(entry):
    call = Call(np.random.default_rng(4), 1, 40)
    call.page(16)
    call.given["blockTable"][0, 2] = entry
    arguments = call.arguments()
    ok(launch(FUSED, prepare(FUSED, *arguments.values())))
    fails(lib.aclrtSynchronizeStream(NULL), BAD_INDEX, f"blockTable[0][2] is {entry}")
    arguments["attentionOut"].assert_unchanged()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"actualSeqLengthsKv": (41,)}, "actualSeqLengthsKv[0] is 41"),
        ({"actualSeqLengths": (-1,)}, "actualSeqLengths[0] is -1"),
        ({"inputLayout": "TND"}, "TND"),
        ({"numHeads": 99}, "numHeads"),
        ({"numKeyValueHeads": 99}, "numKeyValueHeads"),
        ({"sparseMode": 5}, "sparseMode is 5"),
        ({"sparseMode": 1}, "attenMask"),
        ({"sparseMode": 2, "attenMask": np.zeros((3, 40), BOOL)}, "2048"),
        ({"innerPrecise": 4}, "innerPrecise is 4"),
        ({"pseShift": np.zeros((1, 1, 3, 39), F16)}, "pseShift"),
        ({"quantScale2": np.zeros(1, F32)}, "quantScale2"),
        ({"keyAntiquantScale": None}, "keyAntiquantScale"),
        ({"keyAntiquantMode": 2}, "AntiquantMode"),
        (
            {"valueAntiquantScale": np.zeros((1, 1, 7), F32)},
            "valueAntiquantScale has shape [1, 1, 7]",
        ),
        ({"blockTable": np.zeros((3, 1), I32)}, "block"),
    ],
)
@pytest.mark.misuse("unsupported")
def test_refusals(changes, message):
    call = Call(np.random.default_rng(5), 3, 40, I8, layout="BNSD")
    call.scale(3)
    call.given |= changes
    refuses(FUSED, call.arguments().values(), INVALID, message)
