"""KVCache and PagedKVCache against attention in float64."""

import numpy as np
import pytest
import softacl
from attention_reference import attention, error
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I8, U8

SHAPE = (3, 2, 40, 32)
# Twice the error that each format's steps give normal data.
NOISE = {I8: 0.012, E4M3: 0.055, E5M2: 0.11, HIF8: 0.06, F16: 5e-4, BF16: 4e-3}


def normal(*shape, dtype=F32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def new_cache(dtype=I8, kind=softacl.KVCache, shape=SHAPE, **settings):
    return kind(np.zeros(shape, dtype), np.zeros(shape, dtype), **settings)


def causal(queries, lengths, counts):
    rows, lengths, counts = (
        np.arange(queries)[:, None],
        *(np.reshape(n, (-1, 1, 1, 1)) for n in (lengths, counts)),
    )
    return (np.arange(SHAPE[2]) <= rows + lengths - counts) & (rows < counts)


@pytest.mark.parametrize("dtype", NOISE)
@pytest.mark.parametrize("given", [F32, F16, BF16])
def test_a_padded_prompt_and_then_decoding(dtype, given):
    cache, counts = new_cache(dtype), np.array([9, 0, 4])
    # Tokens differ a thousandfold, which no fixed scale could serve.
    sizes = np.logspace(-3, 0, 10)[:, None]
    keys, values = (normal(2, 3, 2, 10, 32) * sizes).astype(given)
    cache.append(keys[:, :, :9], values[:, :, :9], counts)
    query = normal(3, 4, 9, 32, dtype=given)
    exact, _ = attention(query, *cache.dequantize(), 32**-0.5, causal(9, counts, counts))
    assert error(cache.attend(query, counts), exact) < {F32: 1e-5, F16: 1e-3, BF16: 8e-3}[given]

    cache.append(keys[:, :, 9:], values[:, :, 9:])
    assert cache.lengths.tolist() == [10, 1, 5]
    for stored, original in zip(cache.dequantize(), (keys, values), strict=True):
        assert error(stored[0, :, :10] / sizes, original[0].astype(float) / sizes) < NOISE[dtype]
        assert error(stored[2, :, 4], original[2, :, 9].astype(float)) < NOISE[dtype]
    query = query[:, :, :1].astype(F32)
    exact, _ = attention(query, *cache.dequantize(), 0.5, causal(1, cache.lengths, [1, 0, 1]))
    assert error(cache.attend(query, [1, 0, 1], scale=0.5), exact) < 1e-5
    assert cache.saturated == 0


@pytest.mark.parametrize("shape", [(), (32,), (2, 1, 1), (2, 1, 32), (40, 1), (3, 2, 40, 1)])
def test_fixed_scales_and_their_saturation(shape):
    scale = np.random.default_rng(2).uniform(0.01, 0.02, shape).astype(F16)
    cache, keys = new_cache(U8, format="int8", key_scale=scale), normal(*SHAPE)
    cache.append(keys, keys)
    codes = np.rint(keys / scale.astype(F32))
    assert (cache.keys.view(I8) == codes.clip(-128, 127)).all()
    assert cache.saturated == np.count_nonzero(codes != codes.clip(-128, 127)) > 0
    query = normal(3, 2, 5, 32)
    exact, _ = attention(
        query, codes.clip(-128, 127) * scale, cache.values.view(I8) * cache.value_scale, 32**-0.5
    )
    assert error(cache.attend(query, causal=False), exact) < 1e-5


@pytest.mark.parametrize("settings", [{}, {"key_scale": 0.03, "value_scale": [[0.03], [0.04]]}])
def test_pages_give_what_a_plain_cache_does(settings):
    by_head = {name: np.reshape(scale, (-1, 1, 1)) for name, scale in settings.items()}
    plain, paged = (
        new_cache(**by_head),
        new_cache(I8, softacl.PagedKVCache, (20, 8, 2, 32), **settings),
    )
    (keys, values), lengths = normal(2, *SHAPE), np.array([40, 17, 1])
    plain.append(keys, values, lengths)
    table = np.random.default_rng(3).permutation(20)[:15].reshape(3, 5)
    slots = np.where(
        np.arange(40) < lengths[:, None], table.repeat(8, 1) * 8 + np.arange(40) % 8, -1
    )
    paged.append(*(a.swapaxes(1, 2).reshape(-1, 2, 32) for a in (keys, values)), slots.ravel())
    assert np.count_nonzero(paged.keys.any((2, 3))) == lengths.sum()
    table[2, 1:] = -1
    query = normal(3, 8, 1, 32, dtype=F16)
    np.testing.assert_array_equal(paged.attend(query, table, lengths), plain.attend(query))


def test_a_sequence_can_be_cut_short():
    cache, (first, second) = new_cache(), normal(2, 3, 2, 4, 32)
    cache.append(first, first)
    cache.lengths[1] = 0
    cache.append(second[:, :, :1], second[:, :, :1])
    assert error(cache.attend(normal(3, 2, 1, 32))[1], second[1, :, :1]) < NOISE[I8]


TOKEN, PAGES = np.ones((3, 2, 1, 32), F32), (4, 8, 2, 32)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (
            lambda c, _: c.append(TOKEN.repeat(41, 2), TOKEN.repeat(41, 2)),
            ValueError,
            "room for 40",
        ),
        (lambda c, _: c.append(TOKEN, TOKEN.astype(I8)), TypeError, "values has the type int8"),
        (lambda c, _: c.append(TOKEN[:2], TOKEN[:2]), ValueError, "keys has the shape"),
        (lambda c, _: c.append(TOKEN, TOKEN, [1, 2, 1]), ValueError, r"counts\[1\] is 2"),
        (lambda c, _: c.attend(TOKEN[:, :1]), ValueError, "query has the shape"),
        (
            lambda _, p: p.append(TOKEN[:, :, 0], TOKEN[:, :, 0], [0, -1, 32]),
            ValueError,
            r"slots\[2\] is 32",
        ),
        (
            lambda _, p: p.append(TOKEN[:, :, 0], TOKEN[:, :, 0], [0, -2, 1]),
            ValueError,
            r"slots\[1\] is -2",
        ),
        (
            lambda _, p: p.attend(TOKEN, [[0], [1], [2]], [1, 9, 1]),
            ValueError,
            r"lengths\[1\] is 9",
        ),
        (
            lambda _, p: p.attend(TOKEN, [[0], [4], [2]], 1),
            softacl.Error,
            r"block_table\[1\]\[0\] is 4",
        ),
        (lambda *_: new_cache(key_scale=0), ValueError, "key_scale is 0"),
        (
            lambda *_: new_cache(value_scale=np.ones((40, 32))),
            ValueError,
            "value_scale has the shape",
        ),
        (lambda *_: new_cache(F16, key_scale=1), ValueError, "needs none"),
        (lambda *_: new_cache(U8), TypeError, "keys has the type uint8"),
        (lambda c, _: softacl.KVCache(c.keys, c.keys), ValueError, "share memory"),
    ],
)
def test_a_bad_argument_is_named_and_nothing_is_written(call, kind, words):
    plain, paged = new_cache(), new_cache(I8, softacl.PagedKVCache, PAGES)
    with pytest.raises(kind, match=words):
        call(plain, paged)
    assert not any(a.any() for c in (plain, paged) for a in (c.keys, c.values, c.key_scale))
    assert not plain.lengths.any()
