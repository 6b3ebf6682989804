"""aclblas against NumPy."""

import numpy as np
import pytest
from aclnn import TYPES
from library import NULL, DeviceMemory, fails, ffi, lib, ok
from quant_reference import F16, F32, I8, I32

# The types of the operands and of the result, and the name of the typed calls.
KINDS = [(F16, F16, "H"), (I8, I32, "S8"), (F16, F32, None), (F32, F32, None)]


def problem(m, n, k, operand, result, beta):
    """Small integers, so that every sum is exact. With a beta of 0, floats start as NaN."""
    rng = np.random.default_rng([m, n, k])
    a, b = (
        rng.integers(-127, 128, s) if operand == I8 else rng.integers(-2, 3, s)
        for s in ((m, k), (k, n))
    )
    c = rng.integers(-9, 9, (m, n))
    start = np.full((m, n), np.nan) if beta == 0 and result != I32 else c
    return (
        a.astype(operand),
        b.astype(operand),
        start.astype(result),
        (2 * a @ b + beta * c).astype(result),
    )


@pytest.mark.parametrize(("operand", "result", "typed"), KINDS)
@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (3, 70, 64), (40, 9, 1500), (5, 5, 0)])
@pytest.mark.parametrize(
    ("flip_a", "flip_b", "beta"), [(0, 0, 3), (0, 1, 0), (1, 0, 0), (1, 1, -1)]
)
def test_gemm(operand, result, typed, m, n, k, flip_a, flip_b, beta):
    a, b, start, wanted = problem(m, n, k, operand, result, beta)
    blocks = [
        DeviceMemory(x)
        for x in (np.array([2], result), a.T if flip_a else a, b.T if flip_b else b, start)
    ]
    alpha, a, b, c = (block.address for block in blocks)
    host = np.array([beta], result)
    head, beta = (flip_a, flip_b, 0, m, n, k, alpha), ffi.cast("void *", host.ctypes.data)
    ok(
        lib.aclblasGemmEx(
            *head, a, -1, TYPES[operand], b, -1, TYPES[operand], beta, c, n, TYPES[result], 0, NULL
        )
    )
    ok(lib.aclrtSynchronizeStream(NULL))
    np.testing.assert_array_equal(blocks[3].read(), wanted)
    if typed:
        blocks[3].write(start)
        ok(getattr(lib, f"aclblas{typed}gemm")(*head, a, -1, b, -1, beta, c, -1, 0, NULL))
        ok(lib.aclrtSynchronizeStream(NULL))
        np.testing.assert_array_equal(blocks[3].read(), wanted)


@pytest.mark.parametrize(("operand", "result", "typed"), KINDS[:2])
@pytest.mark.parametrize("flip", [0, 1])
def test_gemv(operand, result, typed, flip):
    a, x, start, wanted = problem(7, 1, 45, operand, result, 3)
    stored = a.T if flip else a
    blocks = [
        DeviceMemory(v)
        for v in (np.array([2], result), stored, x, np.array([3], result), start, start)
    ]
    alpha, a, x, beta, y, other = (block.address for block in blocks)
    head = (flip, *stored.shape, alpha, a, -1)
    ok(
        lib.aclblasGemvEx(
            *head, TYPES[operand], x, -1, TYPES[operand], beta, y, -1, TYPES[result], 0, NULL
        )
    )
    ok(getattr(lib, f"aclblas{typed}gemv")(*head, x, -1, beta, other, -1, 0, NULL))
    ok(lib.aclrtSynchronizeStream(NULL))
    for block in blocks[4:]:
        np.testing.assert_array_equal(block.read(), wanted)


@pytest.mark.misuse("out-of-bounds")
@pytest.mark.parametrize(
    ("at", "value", "message"),
    [
        (0, 2, "aclTransType 2"),
        (2, 1, "transC is 1"),
        (3, -1, "m is -1"),
        (8, 9, "lda is 9"),
        (7, NULL, "NULL"),
        (3, 99, "matrix"),
    ],
)
def test_refusals(at, value, message):
    block = DeviceMemory(np.zeros(16, F16))
    p = block.address
    arguments = [0, 0, 0, 4, 4, 4, p, p, -1, p, -1, p, p, -1, 0, NULL]
    arguments[at] = value
    fails(lib.aclblasHgemm(*arguments), lib.ACL_ERROR_INVALID_PARAM, message)
