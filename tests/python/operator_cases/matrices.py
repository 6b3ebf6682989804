import numpy as np
from aclnn import F64, pick, random_bits
from quant_reference import BF16, F16, F32, I4, I8

from operator_cases.common import FLOATS, Want, close_to, floats, narrowed, wide


def sizes(rng, size):
    """M, K and N, on either side of the kernels' tiles, steps and blocks."""
    if size == "large":
        return pick(rng, (1, 1056, 700), (3, 2080, 300), (130, 1100, 70), (600, 96, 9))
    m, k, n = (
        pick(rng, 1, 2, 3, 4, 5, 7, 13),
        pick(rng, 1, 5, 32, 33, 96, 200),
        pick(rng, 1, 3, 4, 18, 70),
    )
    return pick(rng, (0, k, n), (m, 0, n), (m, k, 0)) if size == "empty" else (m, k, n)


def product_of(a, b, dtype):
    return close_to(wide(a) @ wide(b), dtype, abs(wide(a)) @ abs(wide(b)))


def product(shapes):
    def make(rng, size):
        a, b = (floats(rng, shape) for shape in shapes(rng, *sizes(rng, size)))
        return [a, b, product_of(a, b, pick(rng, *FLOATS)), pick(rng, 0, 1, 2, 3)]

    return make


def any_ranks(rng, m, k, n):
    batch = tuple(int(d) for d in rng.integers(1, 3, rng.integers(5 if k < 1000 else 2)))
    a, b = (*narrowed(rng, batch), m, k), (*narrowed(rng, batch), k, n)
    return pick(rng, a, a, a, (k,)), pick(rng, b, b, b, (k,))


def grouped(rng, size):
    shapes = [sizes(rng, size) for _ in range(rng.integers(1, 4))]
    dtype = pick(rng, *FLOATS)
    x = [floats(rng, (m, k), dtype) for m, k, _ in shapes]
    weight = [floats(rng, (k, n), dtype) for _, k, n in shapes]
    y = [product_of(a, b, dtype) for a, b in zip(x, weight, strict=True)]
    return [x, weight, *[None] * 6, 0, -1, y]


def weight_quant(rng, size):
    (m, k, n), dtype, codes = sizes(rng, size), pick(rng, F16, BF16), pick(rng, I8, I4)
    if codes == I4:
        k, n = k + k % 2, n + n % 2
    group = pick(rng, 0, 32, 64)
    shape = (-(-k // group), n) if group else pick(rng, (1,), (n,), (1, n))
    x, weight = floats(rng, (m, k), dtype), random_bits(rng, (k, n), codes)
    scale = (rng.uniform(0.001, 0.01, shape)).astype(dtype)
    offset, bias = (pick(rng, None, floats(rng, s, dtype)) for s in (shape, (n,)))

    def spread(values):
        return wide(values).repeat(group, 0)[:k] if group else wide(values)

    w = (wide(weight) + (0 if offset is None else spread(offset))) * spread(scale)
    b = wide(0 if bias is None else bias)
    y = close_to(wide(x) @ w + b, dtype, abs(wide(x)) @ abs(w) + abs(b))
    return [x, weight, scale, offset, None, None, bias, group, y]


def triangular_solve(rng, size):
    n, k = {"empty": (3, 0), "small": (pick(rng, 1, 2, 9), pick(rng, 1, 5)), "large": (90, 200)}[
        size
    ]
    batch, dtype = pick(rng, (), (2,), (2, 3)), pick(rng, F32, F64)
    upper, transpose, unit = (bool(flag) for flag in rng.integers(2, size=3))
    a = (rng.uniform(-1, 1, (*narrowed(rng, batch), n, n)) / n + 2 * np.eye(n)).astype(dtype)
    b = floats(rng, (*batch, n, k), dtype)
    used = (np.triu if upper else np.tril)(np.broadcast_to(a, (*batch, n, n)))
    system = np.where(np.eye(n) * unit, 1, wide(used))
    x = np.linalg.solve(system.swapaxes(-1, -2) if transpose else system, wide(b))
    return [
        b,
        a,
        upper,
        transpose,
        unit,
        close_to(x, dtype, abs(x).max(initial=0)),
        Want(used, dtype),
    ]


OPERATORS = {
    "Mm": product(lambda rng, m, k, n: ((m, k), (k, n))),
    "BatchMatMul": product(lambda rng, m, k, n: ((pick(rng, 1, 3), m, k), (pick(rng, 1, 3), k, n))),
    "Matmul": product(any_ranks),
    "Mv": product(lambda rng, m, k, n: ((n, k), (k,))),
    "GroupedMatmulV2": grouped,
    "GroupedMatmulV3": grouped,
    "WeightQuantBatchMatmulV2": weight_quant,
    "TriangularSolve": triangular_solve,
}
