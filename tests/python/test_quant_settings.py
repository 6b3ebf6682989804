"""The operators under each chip, ISA and number of threads."""

import numpy as np
import pytest
import test_ascend_anti_quant as anti_quant
import test_ascend_quant_v3 as quant_v3
import test_quant_scatter as quant_scatter
import test_quantize as quantize
import test_scatter_update as scatter_update
from aclnn import INVALID, make_arguments, phase_1, random_values
from library import fails, in_new_process, lib, ok, open_device
from quant_reference import BF16, E4M3, F16, F32, HIF8, I4, I8, I32

CHIPS = {
    "950": "Ascend950DT_9581",
    "A3": "Ascend910_9391",
    "A2": "Ascend910B4",
    "310B": "Ascend310B1",
    "310P": "Ascend310P3",
    "310": "Ascend310",
    "910": "Ascend910B",
}
NEWER, QUANTISING = "950 A3 A2", "950 A3 A2 310P"


def scatter_of(width, half, scale):
    shape = (2, 3, 1, width)
    tensors = {"selfRef": (shape, I8), "updates": (shape, half), "quantScales": ((width,), scale)}
    return quant_scatter.VALID_V1 | tensors | {"quantZeroPoints": None}


def both(shape, dtype):
    return {"data": (shape, dtype), "updates": (shape, dtype)}


# An operator, its arguments, and the families that accept them.
SUPPORT = [
    (quant_scatter.V2, quant_scatter.VALID, "950"),
    (quant_scatter.V1, scatter_of(32, F16, F32), QUANTISING),
    (quant_scatter.V1, scatter_of(32, BF16, BF16), NEWER),
    (quant_scatter.V1, scatter_of(48, F16, F32), "950"),
    *[
        (module.OPERATOR, module.VALID | changes, families)
        for module, changes, families in [
            (anti_quant, {}, QUANTISING),
            (anti_quant, {"x": ((2, 8), I4)}, NEWER),
            (anti_quant, {"x": ((2, 1), I32)}, NEWER),
            (anti_quant, {"dstType": BF16, "y": ((2, 8), BF16)}, NEWER),
            (anti_quant, {"x": ((2, 8), HIF8)}, "950"),
            (quantize, {}, QUANTISING),
            (quantize, {"zeroPoints": ((3,), BF16)}, NEWER),
            (quantize, {"dtype": E4M3, "out": ((2, 3), E4M3)}, "950"),
            (quant_v3, {}, QUANTISING),
            (quant_v3, {"axis": -2, "scale": ((3,), F16), "offset": None}, NEWER),
            (quant_v3, quant_v3.output(I4), NEWER),
            (quant_v3, quant_v3.output(I32, (2, 3, 1)), NEWER),
            (quant_v3, quant_v3.output(HIF8), "950"),
            (scatter_update, {}, NEWER + " 910"),
            (scatter_update, both((2, 4), BF16), NEWER),
            (scatter_update, both((2, 4), E4M3), "950"),
        ]
    ],
]


def check_support(family):
    with open_device():
        for operator, arguments, families in SUPPORT:
            status, executor = phase_1(operator, *make_arguments(arguments))
            if family in families.split():
                ok(status)
                ok(lib.aclDestroyAclOpExecutor(executor))
            else:
                fails(status, INVALID, operator, CHIPS[family])


@pytest.mark.parametrize("family", CHIPS)
def test_each_chip_accepts_what_it_has(family):
    in_new_process(check_support, family, SOFTACL_SOC=CHIPS[family])


def check_large_work(seed):
    """Each shape is worth several threads, and is split in another way."""
    rng = np.random.default_rng(seed)
    with open_device():
        for shape, axis in [
            ((2, 9, 170, 128), 2),
            ((3, 700, 2, 80), 1),
            ((4, 40, 2500), 1),
            ((3000, 1, 128), 1),
            ((1, 1, 400_000), 1),
            ((2, 3, 5, 3, 5, 3, 5, 64), 4),
        ]:
            quant_scatter.check_random(rng, shape, axis)
        for shape, axis in [
            ((600, 700), 0),
            ((3, 150_000), 0),
            ((30, 900, 13), 1),
            ((400_001,), 0),
        ]:
            quantize.check_random(rng, shape, axis)
        for shape in [(600_000,), (3, 2, 100_000), (700, 900)]:
            anti_quant.check_random(rng, shape)
            quant_v3.check_random(rng, shape)
        scatter_update.check_random(rng, (3, 200_000), 1)
        check_overlapping_rows(rng)


def check_overlapping_rows(rng):
    updates = random_values(rng, (8, 500, 128), F16)
    indices = np.stack([rng.integers(2, size=8), rng.integers(301, size=8)], axis=1)
    cache = np.zeros((8, 800, 128), I8)
    quant_scatter.check(cache, indices, updates, np.ones(128, F32), None, 1, "rint")


@pytest.mark.parametrize(("threads", "isa"), [(1, ""), (3, ""), (7, "scalar")])
@pytest.mark.misuse("overlap")
def test_threads_and_isas_change_no_byte(threads, isa):
    in_new_process(check_large_work, threads, SOFTACL_THREADS=str(threads), SOFTACL_ISA=isa)
