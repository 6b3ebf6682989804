"""The Python package's operators, and how it takes arrays."""

import pickle
import tracemalloc

import numpy as np
import pytest
import quant_reference as reference
import softacl
from quant_reference import BF16, CACHES, E4M3, E5M2, F16, F32, HIF8, I8, I32, U8, bits

NAMES = {I8: "int8", E4M3: "e4m3", E5M2: "e5m2", HIF8: "hifloat8"}


def same(got, want):
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    np.testing.assert_array_equal(bits(got), bits(want))


def strided(random, values):
    """The same values, as a view with gaps of a transposed array; and that array."""
    order = random.permutation(values.ndim)
    whole = np.zeros([2 * values.shape[axis] + 1 for axis in order], values.dtype)
    steps = random.integers(1, 3, values.ndim)
    view = whole.transpose(np.argsort(order))
    view = view[tuple(slice(1, 1 + s * n, s) for s, n in zip(steps, values.shape, strict=True))]
    view[...] = values
    return view, whole


@pytest.mark.parametrize("wide", [F16, BF16], ids=str)
@pytest.mark.parametrize(("dtype", "mode"), CACHES, ids=str)
def test_the_round_trip_on_random_shapes_and_strides(dtype, mode, wide):
    for seed in range(10):
        random = np.random.default_rng(seed)
        batch, heads, tokens, dim = random.integers(1, [4, 4, 5, 70])
        updates, _ = strided(random, random.normal(0, 2, (batch, heads, tokens, dim)).astype(wide))
        scale = random.uniform(0.1, 0.3, dim).astype(F32 if wide == F16 else BF16)
        zero = random.integers(-3, 4, dim).astype(I32 if wide == F16 else BF16)
        starts = random.integers(0, 9 - tokens, batch)
        before = random.integers(0, 256, (batch, heads, 8, dim), U8).view(dtype)
        codes = reference.quantize(updates, scale, zero, dtype, mode=mode)

        cache, whole = strided(random, before)
        assert softacl.quant_scatter_(cache, starts, updates, scale, zero, round_mode=mode) is cache
        same(cache, reference.scatter(before, starts, codes, 2))
        assert np.count_nonzero(bits(whole)) == np.count_nonzero(bits(cache))

        if mode != "hybrid":
            unfused, _ = strided(random, before)
            softacl.scatter_(unfused, starts, softacl.quantize(updates, scale, zero, dtype=dtype))
            same(unfused, cache)

        back = softacl.dequantize(strided(random, codes)[0], scale, zero, dtype=wide)
        same(back, reference.anti_quant(codes, scale, -zero.astype(F32), False, wide))
        if dtype == I8:
            exact = updates.astype(F32)
            allowed = scale.astype(F32) / 2 + abs(back.astype(F32)) / 256 + 1e-6
            assert (abs(back.astype(F32) - exact) <= allowed).all()


@pytest.mark.parametrize("dtype", NAMES, ids=str)
def test_uint8_with_a_named_format(dtype):
    x, name = np.linspace(-9, 9, 24, dtype=F16).reshape(1, 3, 8), NAMES[dtype]
    codes = reference.quantize(x, F32.type(0.3), None, dtype)
    same(softacl.quant_scatter_(np.zeros(x.shape, U8), [0], x, 0.3, format=name), bits(codes))
    same(softacl.quantize(x, 0.3, format=name), bits(codes))
    back = reference.anti_quant(codes, F32.type(0.3), None, False, F16)
    same(softacl.dequantize(bits(codes), 0.3, format=name), back)


@pytest.mark.parametrize("wide", [F16, BF16], ids=str)
@pytest.mark.parametrize("kind", [list, np.array])
def test_numbers_without_a_type_get_the_right_one(kind, wide):
    updates = np.array([[[1, 5]], [[-3, 1000]]], wide)
    cache = np.full((2, 3, 2), 9, I8)
    softacl.quant_scatter_(cache, kind([[1, 1], [0, 2]]), updates, kind([0.5, 2]), kind([1, 0]))
    assert cache.tolist() == [[[9, 9], [9, 9], [-5, 127]], [[9, 9], [3, 2], [9, 9]]]


def test_one_number_serves_every_channel_and_axis_chooses_them():
    x = np.array([[2, 4], [8, 16]], F32)
    assert softacl.quantize(x, [2, 4], 1, axis=0).tolist() == [[2, 3], [3, 5]]
    assert softacl.quantize(x, 2, [0, 200], dtype="uint8").tolist() == [[1, 202], [4, 208]]
    assert softacl.dequantize(x.astype(I8), [1, 2], 2).tolist() == [[0, 4], [6, 28]]
    assert softacl.quantize(x[:0], 1.0).shape == (0, 2)


def test_an_array_of_one_number_serves_every_channel():
    x = np.array([[[2, 4]]], F16)
    assert softacl.quant_scatter_(np.zeros(x.shape, I8), [0], x, [2], [1]).tolist() == [[[2, 3]]]
    assert softacl.quantize(x, [2, 4], [1]).tolist() == [[[2, 2]]]


def test_sources_that_no_tensor_can_describe_are_still_right():
    x = np.arange(12, dtype=F32).reshape(3, 4)
    unaligned = np.frombuffer(b"." + x.tobytes(), F32, offset=1).reshape(3, 4)
    for view in x[::-1, ::-1], unaligned, np.broadcast_to(x[0], (3, 4)):
        same(softacl.quantize(view, 1.0), view.astype(I8))


class Interface:
    def __init__(self, array):
        self.array, self.__array_interface__ = array, array.__array_interface__


class Subclass(np.ndarray):
    pass


@pytest.mark.parametrize("wrap", [memoryview, Interface, lambda array: array.view(Subclass)])
def test_other_objects_that_share_their_memory(wrap):
    cache = np.zeros((1, 4, 2), I8)
    softacl.scatter_(wrap(cache[:, ::2]), [1], wrap(np.ones((1, 1, 2), I8)))
    assert cache[0, :, 0].tolist() == [0, 0, 1, 0]


def test_nothing_is_copied():
    """NumPy reports its allocations to tracemalloc. The last call shows that a copy is seen."""
    updates = np.ones((2, 4096, 128), BF16)[..., ::2]
    cache, back = np.zeros((2, 64, 4096), E4M3).transpose(0, 2, 1), np.zeros_like(updates)
    calls = [
        lambda: softacl.quant_scatter_(cache, [0, 0], updates, 0.5),
        lambda: softacl.quantize(updates, 0.5, out=cache),
        lambda: softacl.scatter_(back, [0, 0], updates),
        lambda: softacl.dequantize(cache, 2.0, out=back),
        lambda: softacl.quantize(updates[::-1], 0.5, out=cache),
    ]
    copied = []
    for call in calls:
        tracemalloc.start()
        call()
        copied.append(tracemalloc.get_traced_memory()[1] > cache.size // 10)
        tracemalloc.stop()
    assert copied == [False, False, False, False, True]
    assert (back == 4).all()


class Copier:
    def __array__(self, dtype=None, copy=None):
        return np.zeros((1, 2, 4), I32)


@pytest.mark.parametrize(
    ("cache", "error", "words"),
    [
        (np.frombuffer(bytes(32), I32).reshape(1, 2, 4), ValueError, "cache is read-only"),
        (np.zeros((1, 2, 4), I32)[:, ::-1], ValueError, "cache has a negative stride"),
        (np.ndarray((1, 2, 4), I32, bytearray(33), 1), ValueError, "cache is not aligned"),
        (np.zeros((1, 2, 4), ">i4"), TypeError, "cache has the type >i4"),
        (np.zeros((1, 2, 4), object), TypeError, "cache has the type object"),
        (np.ndarray((1, 2, 4), I32, bytearray(16), 0, (0, 0, 4)), softacl.Error, "stride"),
        ([[[0] * 4] * 2], TypeError, "cache is a list"),
        (Copier(), TypeError, "cache is a Copier"),
    ],
)
def test_an_unusable_destination_raises(cache, error, words):
    with pytest.raises(error, match=words):
        softacl.scatter_(cache, [0], np.ones((1, 1, 4), I32))
    assert not np.asarray(cache).any()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: softacl.quantize(x, 1, format="fp8"), ValueError, "format is 'fp8'"),
        (lambda x: softacl.quantize(x, 1, format="e4m3", dtype=I8), TypeError, "must be uint8"),
        (lambda x: softacl.quantize(x, 1, dtype=U8, out=x.astype(I8)), TypeError, "must be dtype"),
        (lambda x: softacl.dequantize(x, 1), TypeError, "x has the type float32"),
        (
            lambda x: softacl.dequantize(x.astype(I8), 1, dtype=I8),
            TypeError,
            "out has the type int8",
        ),
        (
            lambda x: softacl.dequantize(x.astype(I8), [[1], [2], [3]]),
            ValueError,
            "scale has the shape",
        ),
        (lambda x: softacl.scatter_(x, [0], x[:1].astype(F16), axis=1), softacl.Error, "cache"),
        (
            lambda x: softacl.quant_scatter_(x[None], [0], x[None], 1),
            softacl.Error,
            "cache has type",
        ),
        (
            lambda x: softacl.quant_scatter_(
                x[None].astype(I8), [0], x[None], 1, round_mode="scales"
            ),
            softacl.Error,
            'round_mode is "scales"',
        ),
    ],
)
def test_arguments_that_only_python_has(call, error, words):
    with pytest.raises(error, match=words):
        call(np.ones((2, 2), F32))


@pytest.mark.parametrize(
    ("indices", "axis", "code", "function", "words"),
    [
        ([0], -1, 161002, "aclnnInplaceQuantScatterV2GetWorkspaceSize", "axis is -1"),
        ([77], -2, 507035, "aclnnInplaceQuantScatterV2", "77"),
    ],
)
def test_failures_carry_the_librarys_code_and_message(capfd, indices, axis, code, function, words):
    cache, updates = np.zeros((1, 2, 4), I8), np.ones((1, 1, 4), F16)
    with pytest.raises(softacl.Error) as raised:
        softacl.quant_scatter_(cache, indices, updates, 1.0, axis=axis)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.function) == (code, function)
    assert words in error.message
    assert str(error) == f"{function}: {error.message} (code {code})"
    assert not cache.any()
    assert capfd.readouterr().err == ""
    assert softacl.quant_scatter_(cache, [1], updates, 1.0).sum() == 4


@pytest.mark.parametrize("shape", [(), (8,), (4, 1, 1), (4, 1, 8), (2, 4, 3, 1)])
@pytest.mark.parametrize("dtype", [F16, BF16, F32, np.float64])
def test_scales_are_used_as_their_shape_says(shape, dtype):
    rng = np.random.default_rng(1)
    keys = rng.standard_normal((2, 4, 3, 8), F32)
    scale, point = (
        rng.uniform(0.01, 0.05, shape).astype(dtype),
        (rng.integers(-9, 9, shape) / 2).astype(dtype),
    )
    for x in keys, keys.astype(F16):
        want = (
            np.rint(x.astype(F32) / scale.astype(F32) + point.astype(F32))
            .clip(-128, 127)
            .astype(I8)
        )
        same(softacl.quant_scatter_(np.zeros(keys.shape, I8), [0, 0], x, scale, point), want)
        same(softacl.quantize(x, scale, point), want)
    for wide in F16, F32:
        back = (want - point.astype(F32)) * scale.astype(F32)
        same(softacl.dequantize(want, scale, point, dtype=wide), back.astype(wide))


@pytest.mark.parametrize("dtype", [I8, U8, I32, E4M3, E5M2, HIF8])
@pytest.mark.parametrize("axis", [0, -1])
def test_dequantize_undoes_all_that_quantize_writes(dtype, axis):
    scale = np.array([0.5, 0.25, 4], F32)
    x = np.moveaxis(np.arange(-3, 3, dtype=F32).reshape(2, 3) * scale, -1, axis)
    codes = softacl.quantize(x, scale, 3, dtype=dtype, axis=axis)
    same(softacl.dequantize(codes, scale, 3, axis=axis), x.astype(F16))


def test_parameters_are_not_rounded_to_bfloat16():
    keys = np.linspace(-12, -5, 512).astype(BF16).reshape(1, 1, 4, 128)
    want = np.rint(keys.astype(F32) / np.float32(0.0314) + 257).clip(-128, 127).astype(I8)
    same(softacl.quant_scatter_(np.zeros(keys.shape, I8), [0], keys, 0.0314, 257), want)
    want = np.rint(keys.astype(F32) * 32 + 257).clip(-128, 127).astype(I8)
    same(softacl.quantize(keys, np.array([1 / 32], BF16), 257), want)


@pytest.mark.parametrize(
    ("options", "fragment"),
    [
        ({"scale": 1e39}, "must fit"),
        ({"scale": 1e-50}, "would be 0"),
        ({"scale": 1, "axis": 1}, "axis"),
    ],
)
def test_an_argument_that_cannot_be_used_as_given_is_refused(options, fragment):
    with pytest.raises(ValueError, match=fragment):
        softacl.quantize(np.ones(4, F32), **options)


def test_a_write_never_goes_to_a_copy():
    class Copier:
        def __dlpack__(self, **options):
            return np.zeros(4, I8).__dlpack__(**options)

    with pytest.raises(BufferError, match="only copies"):
        softacl.quantize(np.ones(4, F32), 1, out=Copier())


@pytest.mark.misuse("overlap")
def test_an_input_is_read_before_the_output_overwrites_it():
    cache = np.arange(64 * 256, dtype=I32).reshape(1, 64, 256)
    want = np.concatenate([cache[:, :1], cache[:, :-1]], 1)
    same(softacl.scatter_(cache, [1], cache[:, :-1]), want)
