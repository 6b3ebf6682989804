"""How the operators fit together."""

import numpy as np
import pytest
from aclnn import (
    Tensor,
    optional,
    pick,
    random_bits,
    random_scales,
    random_scatter,
    random_shape,
    random_values,
    run,
    zeros,
)
from quant_reference import BF16, CACHES, F16, F32, I8, I32
from test_quant_scatter import PARTNERS, V2


@pytest.mark.parametrize(("dtype", "mode"), CACHES[:4], ids=str)
@pytest.mark.misuse("overlap")
def test_quantize_then_scatter_equals_the_fused_operator(dtype, mode):
    rng = np.random.default_rng(1)
    for _ in range(20):
        update_shape, half = random_shape(rng, int(rng.integers(3, 6))), pick(rng, F16, BF16)
        axis = int(rng.integers(1, len(update_shape) - 1))
        shape, indices = random_scatter(rng, update_shape, axis)
        scales = Tensor(random_scales(rng, shape[-1:], PARTNERS[half][0]), rng)
        zero_points = optional(pick(rng, None, random_values(rng, shape[-1:], PARTNERS[half][1])))
        updates, indices = Tensor(random_values(rng, update_shape, half), rng), Tensor(indices)
        cache = random_bits(rng, shape, dtype)
        fused, stepwise, rows = Tensor(cache, rng), Tensor(cache, rng), zeros(update_shape, dtype)

        run(V2, fused, indices, updates, scales, zero_points, axis, -1, 1, mode)
        run("aclnnQuantize", updates, scales, zero_points, dtype, -1, rows)
        run("aclnnInplaceScatterUpdate", stepwise, indices, rows, axis)
        fused.assert_holds(stepwise.read())


@pytest.mark.parametrize(("half", "precision"), [(F16, 2**-11), (BF16, 2**-8)], ids=str)
def test_int8_comes_back_within_half_a_scale(half, precision):
    rng = np.random.default_rng(2)
    scale_type, zero_type = PARTNERS[half]
    for _ in range(20):
        shape = random_shape(rng, int(rng.integers(3, 6)))
        scales = (rng.choice([-1, 1], shape[-1]) * 2 ** rng.uniform(-6, 2, shape[-1])).astype(
            scale_type
        )
        zero_points = rng.integers(-20, 21, shape[-1])
        updates = (rng.uniform(-100, 100, shape) * scales.astype(F32)).astype(half)
        cache, back = Tensor(np.zeros(shape, I8), rng), Tensor(np.zeros(shape, half), rng)

        inputs = (Tensor(a, rng) for a in (updates, scales, zero_points.astype(zero_type)))
        run(V2, cache, zeros(shape[:1], I32), *inputs, 1, -1, 1, "rint")
        offsets = Tensor((-zero_points).astype(scale_type))
        run("aclnnAscendAntiQuant", cache, Tensor(scales), offsets, half, False, back)
        result, step = back.read().astype(float), abs(scales.astype(float))
        rounding = abs(result) * precision + step * 2**-15
        assert (abs(result - updates.astype(float)) <= step / 2 + rounding).all()
