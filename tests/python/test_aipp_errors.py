"""Each way in which aclmdlSetInputAIPP, and a run with dynamic AIPP, can fail."""

from dataclasses import replace

import numpy as np
import pytest
from aipp_reference import BT601_TO_RGB, GREY, NV12, RGB, Settings
from aipp_support import dynamic_config, make_params
from codes import BAD_ID, BAD_RUN, INVALID, UNSUPPORTED, WRONG_LENGTH
from library import NULL, fails, ffi, in_new_process, lib, ok, open_device
from models import Dataset, Model, convert, identity

GOOD = Settings(NV12, (64, 48), crop=(0, 0, 32, 24))
LIMIT, BLOCK_SIZE, MARK = 40000, 64 + 2 * 96, 0xA5


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aipp")
    return convert(folder, identity([2, 3, 24, 32]), dynamic_config(LIMIT))


@pytest.fixture
def model(path):
    with Model(path) as loaded:
        yield loaded


def marked(size=BLOCK_SIZE):
    return Dataset([LIMIT, np.full(size, MARK, np.uint8)])


def assert_refused(model_id, inputs, index, params, code, *fragments):
    fails(lib.aclmdlSetInputAIPP(model_id, inputs.handle, index, params), code, *fragments)
    assert (inputs.memory[1].read() == MARK).all()


def both(**changes):
    return [replace(GOOD, **changes)] * 2


def second(**changes):
    return [GOOD, replace(GOOD, **changes)]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (both(format="YUV422SP_U8"), "inputFormat is YUV422SP_U8, which is not supported"),
        (both(format=GREY, matrix=BT601_TO_RGB), "cscSwitch is on; it must be off for YUV400_U8"),
        (both(source=(63, 48)), "srcImageSizeW is 63; it must be even"),
        (both(source=(64, 47)), "srcImageSizeH is 47; it must be even"),
        (both(format=RGB, source=(113, 59)), "takes 40002 bytes"),
        ([GOOD], "batchSize 1; it must equal the model's batch size"),
        ([GOOD] * 3, "batchSize 3"),
        (second(crop=(34, 0, 32, 24)), "image 1: cropSizeW is 32 and cropStartPosW is 34"),
        (second(crop=(0, 26, 32, 24)), "must not exceed srcImageSizeH, which is 48"),
        (second(crop=(1, 0, 32, 24)), "image 1: cropStartPosW is 1; it must be even"),
        (second(crop=(0, 3, 32, 24)), "image 1: cropStartPosH is 3; it must be even"),
        (both(source=(514, 16), crop=None, resize=(32, 24)), "is 32 and srcImageSizeW is 514"),
        (second(resize=(32, 385)), "scfOutputSizeH is 385 and cropSizeH is 24; neither may"),
        (both(source=(1080, 2), crop=None, padding=(0, 0, 1, 0)), "padding is 1081; it must be at"),
        (second(crop=(0, 0, 31, 24)), "image 1 is 31x24 after AIPP, and image 0 is 32x24"),
        (both(crop=(0, 0, 24, 32)), "24 wide and 32 high"),
        # Where two rules are broken, the earlier one speaks.
        ([replace(GOOD, source=(4095, 4096))], "must be even"),
        ([replace(GOOD, source=(4096, 4096))], "max_src_image_size 40000"),
        ([replace(GOOD, resize=(32, 385)), replace(GOOD, crop=(1, 0, 32, 24))], "cropStartPosW"),
    ],
)
def test_settings_that_break_a_rule(model, batch, message):
    fragments = ("aclmdlSetInputAIPP: ", message)
    assert_refused(model.id, marked(), 1, make_params(batch), INVALID, *fragments)


def test_settings_left_unset_or_at_odds(model):
    params = ffi.gc(lib.aclmdlCreateAIPP(2), lib.aclmdlDestroyAIPP)
    assert_refused(model.id, marked(), 1, params, INVALID, "call aclmdlSetAIPPInputFormat")
    ok(lib.aclmdlSetAIPPInputFormat(params, lib.ACL_RGB888_U8))
    assert_refused(model.id, marked(), 1, params, INVALID, "call aclmdlSetAIPPSrcImageSize")
    ok(lib.aclmdlSetAIPPSrcImageSize(params, 64, 48))
    ok(lib.aclmdlSetAIPPScfParams(params, 1, 64, 40, 32, 24, 0))
    message = "image 0: scfInputSizeH is 40; it must equal srcImageSizeH, which is 48"
    assert_refused(model.id, marked(), 1, params, INVALID, message)


@pytest.mark.misuse("use-after-free")
def test_bad_arguments(model):
    params, bad = make_params(both()), make_params([GOOD])
    fails(lib.aclmdlSetInputAIPP(0, NULL, 1, params), INVALID, "dataset must not be NULL")
    assert_refused(0, marked(), 1, NULL, INVALID, "aippParmsSet must not be NULL")
    assert_refused(model.id + 1, marked(), 0, bad, BAD_ID, str(model.id + 1))
    assert_refused(model.id, marked(), 0, bad, INVALID, "index is 0")
    assert_refused(model.id, marked(), 2, bad, INVALID, "index is 2")
    assert_refused(model.id, marked(BLOCK_SIZE - 1), 1, bad, INVALID, "batchSize")
    assert_refused(model.id, marked(BLOCK_SIZE - 1), 1, params, WRONG_LENGTH, "255 bytes", "256")
    for inputs in (Dataset([LIMIT]), Dataset([LIMIT, None])):
        fails(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, params), INVALID, "buffer")
    dead = lib.aclmdlCreateAIPP(2)
    ok(lib.aclmdlDestroyAIPP(dead))
    assert_refused(model.id, marked(), 1, dead, INVALID, "aippParmsSet")


def test_only_the_block_is_written_and_the_image_is_not_looked_at(model):
    inputs = Dataset([None, np.full(BLOCK_SIZE + 8, MARK, np.uint8)])
    ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, make_params(both())))
    assert inputs.memory[1].read()[BLOCK_SIZE - 2 :].tolist() == [0, 0] + [MARK] * 8


def assert_run_refused(model, inputs, *fragments):
    outputs = Dataset([np.full(2 * 3 * 24 * 32 * 4, MARK, np.uint8)])
    fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, *fragments)
    assert (outputs.memory[0].read() == MARK).all()


def test_a_run_checks_the_block_again(model):
    inputs = model.inputs()
    assert_run_refused(model, inputs, "call aclmdlSetInputAIPP")
    ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, make_params(both())))
    block = inputs.memory[1].read()
    assert_run_refused(model, Dataset([2 * GOOD.source_bytes - 1, block]), "9215", "9216")
    assert_run_refused(model, Dataset([LIMIT, block[:-1]]), "255", "256")
    first_width, second_width = 64 + 16, 64 + 96 + 16
    block[second_width] = 65
    assert_run_refused(model, Dataset([LIMIT, block]), "image 1: cropSizeW is 65")
    block[[first_width, second_width]] = 30
    assert_run_refused(model, Dataset([LIMIT, block]), "30 wide and 24 high")


def check_chip(path, supported):
    with open_device(), Model(path) as model:
        params, inputs = make_params(both()), marked()
        for call, index in ((lib.aclmdlSetInputAIPP, 1), (lib.aclmdlSetAIPPByInputIndex, 0)):
            fails(call(model.id, inputs.handle, index, NULL), INVALID, "aippParmsSet")
            if supported:
                ok(call(model.id, inputs.handle, index, params))
            else:
                fails(
                    call(0, inputs.handle, index, params), UNSUPPORTED, "SOFTACL_SOC is Ascend950"
                )
        assert (inputs.memory[1].read() == MARK).all() != supported


PRODUCTS = {
    "Atlas 350": ("Ascend950PR_9599", False),
    "Atlas A3": ("Ascend910_9391", True),
    "Atlas A2": ("Ascend910B4", True),
    "Atlas 200I/500 A2": ("Ascend310B1", True),
    "Atlas inference": ("Ascend310P3", True),
    "Atlas training": ("Ascend910A", True),
}


@pytest.mark.parametrize("product", PRODUCTS)
@pytest.mark.misuse("chip-limit", "lifetime")
def test_each_product(path, product):
    chip, supported = PRODUCTS[product]
    in_new_process(check_chip, bytes(path), supported, SOFTACL_SOC=chip)
