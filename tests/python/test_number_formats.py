"""The number formats on their own."""

import csv

import numpy as np
import pytest
import quant_reference as reference
from aclnn import Tensor, random_bits, run, zeros
from library import SHARED, lib
from quant_reference import BF16, CACHES, F16, F32, HIF8, I8, U8, bits

# An FP32 pattern, and then its codes in INT8, E4M3, E5M2, HiFloat8 "round" and "hybrid". They were
# worked out from the formats' definitions, apart from this library and its NumPy reference.
EXAMPLES = """
00000000:0000000000 80000000:0080800000 00000001:0000000000 7F800000:7F7E7B6E6E FF800000:80FEFBEEEE
7FC00000:007F7E8080 FFC00001:007F7E8080 7F7FFFFF:7F7E7B6E6E 3E99999A:002A353232 BE99999A:00AAB5B2B2
3F000000:0030381818 BF000000:00B0B89898 3F800000:01383C0808 3F880000:01383C0909 3F87FFFF:01383C0808
3F880001:01393C0909 3F900000:01393C0909 3F980000:013A3D0A0A 3FB00000:013B3E0B0B 3FC00000:023C3E0C0C
BFC00000:FEBCBE8C8C 3FF80000:0240401010 40200000:0242411212 C0200000:FEC2C19292 40600000:0446431616
40490FDB:0345421515 41780000:10584C4040 41800000:10584C4041 C1800000:F0D8CCC0C1 41800001:10584C4040
41902040:12594D4141 41902041:12594D4140 419FBFFF:145A4D4140 419FFFFF:145A4D4141 41900000:12594C4141
42C83333:646D564A4A 42FD0000:7E70584C4C 42FF0000:7F70584C4C C2FF0000:80F0D8CCCC C3008000:80F0D8CCCD
C3010000:80F0D8CCCD 43700000:7F775C6060 437FE666:7F785C6060 4396599A:7F795D6060 43D80000:7F7E5F6162
43E00000:7F7E5F6262 43E80000:7F7E5F6262 43E88000:7F7E5F6262 C47A1333:80FEE4E4E4 46C00000:7F7E766D6E
46E00000:7F7E776E6E 46FFFE00:7F7E786E6E 47000000:7F7E786E6E 47200000:7F7E796E6E 47500000:7F7E7A6E6E
47600000:7F7E7B6E6E 47700000:7F7E7B6E6E C9742400:80FEFBEEEE 3E000000:0020303838 3DFFFFFF:0020303838
3DCCCCCD:001D2E5253 BDCCCCCD:009DAED2D3 3D800000:00182C5051 3C800000:0008245859 3C700000:0008245858
3B000000:0001187273 3B400000:00021A7370 3A800000:0000147475 3A800001:0001147474 BA800000:008094F4F5
3A83126F:0001147474 38800000:0000047C7D 38600000:0000047C7C 37800000:000001077E 37C00000:0000027E7E
37000000:0000000607 37000001:0000010606 3727C5AC:0000010607 34800000:0000000102 34C00000:0000000202
34000000:0000000101 34003FFF:0000000100 B4003FFF:0080808100 33FFFFFF:0000000000 B3800000:0080800000
"""


def encoded(values, dtype, mode):
    y, mode = zeros(values.shape, dtype), mode.replace("rint", "round")
    run(
        "aclnnAscendQuantV3",
        Tensor(values),
        Tensor(np.ones(1, F32)),
        None,
        False,
        mode,
        dtype,
        0,
        y,
    )
    return y.read()


@pytest.mark.parametrize("column", range(len(CACHES)))
def test_worked_examples(column):
    patterns, codes = zip(*(example.split(":") for example in EXAMPLES.split()), strict=True)
    values = np.array([int(pattern, 16) for pattern in patterns], np.uint32).view(F32)
    expected = [bytes.fromhex(row)[column] for row in codes]
    assert bits(encoded(values, *CACHES[column])).tolist() == expected
    assert bits(reference.encode(values, *CACHES[column])).tolist() == expected


def around_every_tie():
    """Each top half, over low halves that make the ties of all the formats and just miss them."""
    low = np.array([0, 1, 0xFFF, 0x1000, 0x1001, 0x3000, 0x7FFF, 0x8000, 0x8001, 0xFFFF], np.uint32)
    return (np.arange(65536, dtype=np.uint32)[:, None] << 16 | low).ravel().view(F32)


@pytest.mark.parametrize(("dtype", "mode"), CACHES, ids=str)
def test_8_bit_formats_around_every_tie(dtype, mode):
    values = np.concatenate(
        [around_every_tie(), random_bits(np.random.default_rng(1), (10**5,), F32)]
    )
    assert np.array_equal(
        bits(encoded(values, dtype, mode)), bits(reference.encode(values, dtype, mode))
    )


@pytest.mark.parametrize("dtype", [F16, BF16], ids=str)
def test_16_bit_formats_around_every_tie(dtype):
    values = around_every_tie()
    y = zeros(values.shape, dtype)
    run(
        "aclnnAscendAntiQuant",
        Tensor(np.ones(values.shape, I8)),
        Tensor(values),
        None,
        dtype,
        False,
        y,
    )
    y.assert_holds(reference.encode(values, dtype))


def test_the_scalar_float16_conversions():
    halves = np.arange(65536, dtype=np.uint16)
    widened = np.array([lib.aclFloat16ToFloat(half) for half in halves.tolist()], F32)
    np.testing.assert_array_equal(widened, halves.view(F16).astype(F32))
    assert np.array_equal(np.signbit(widened), halves >= 0x8000)
    values = around_every_tie()[::7]
    narrowed = [lib.aclFloatToFloat16(value) for value in values.tolist()]
    assert narrowed == bits(reference.encode(values, F16)).tolist()


def test_hifloat8_has_its_published_values():
    path = SHARED / "data/hifloat8-values.csv"
    if not path.exists():
        pytest.skip("the table of values is not part of the project")
    expected = [float(row["value"]) for row in csv.DictReader(path.read_text().splitlines())]
    y, codes = zeros((256,), BF16), Tensor(np.arange(256).astype(U8).view(HIF8))
    run("aclnnAscendAntiQuant", codes, Tensor(np.ones(1, F32)), None, BF16, False, y)
    np.testing.assert_array_equal(y.read().astype(float), expected)
