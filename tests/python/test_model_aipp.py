"""AIPP as a model presents it: descriptions, the calls that take a model, gears and ranges."""

import numpy as np
import pytest
from aipp_reference import BT601_TO_RGB, GREY, NV12, RGB, XRGB, Settings, preprocess
from aipp_support import dynamic_config, make_params
from codes import BAD_ID, BAD_RUN, INVALID, NO_AIPP, WRONG_LENGTH
from library import NULL, fails, ffi, lib, ok
from models import (
    Dataset,
    Model,
    convert,
    dims_of,
    identity,
    make_model,
    node,
    ranges_of,
    refusal,
    tensor,
)

DYNAMIC = dynamic_config(4000)
BATCH_GEARS = {"input_shape": "x0:-1,3,4,6", "dynamic_batch_size": "1,3,2"}
SIZE_GEARS = {"input_shape": "x0:2,3,-1,-1", "dynamic_image_size": "4,6;2,8"}
SOURCE = identity([1, 3, 4, 6])


def static(image_format, fields=""):
    return f"aipp_op {{ aipp_mode: static input_format: {image_format} {fields} }}"


def rgb_params(batch, source):
    return make_params([Settings(RGB, source)] * batch)


def images_and_tensor(*each):
    rng = np.random.default_rng([len(each), *each[0].source])
    images = [rng.integers(0, 256, s.source_bytes, np.uint8) for s in each]
    tensors = [preprocess(s, image, np.float32, 3) for s, image in zip(each, images, strict=True)]
    return np.concatenate(images), np.stack(tensors).tolist()


def image_input(model):
    both = [dims_of(g, model.desc, 0) for g in (lib.aclmdlGetInputDims, lib.aclmdlGetInputDimsV2)]
    assert lib.aclmdlGetInputDataType(model.desc, 0) == lib.ACL_UINT8
    assert lib.aclmdlGetInputFormat(model.desc, 0) == lib.ACL_FORMAT_NHWC
    return *both, lib.aclmdlGetInputSizeByIndex(model.desc, 0)


def info_of(model, index=0):
    info = ffi.new("aclAippInfo *", {"singleLineMode": 1, "meanChn3": 9})
    ok(lib.aclmdlGetFirstAippInfo(model.id, index, info))
    return info


def shapes_in(info):
    for gear in info.outDims[0 : info.shapeCount]:
        assert (ffi.string(gear.srcDims.name), gear.srcDims.dimCount) == (b"x0", 4)
        assert ffi.string(gear.aippOutdims.name) == b"features"
        assert list(gear.aippOutdims.dims) == list(gear.srcDims.dims)
        assert gear.aippOutSize == gear.srcSize
        yield list(gear.srcDims.dims[0:4]), gear.srcSize


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Inputs: static, dynamic, plain, dynamic; then the parameters of x3 and of x1."""
    config = """aipp_op { aipp_mode: dynamic related_input_name: "x3" max_src_image_size: 144 }
        aipp_op { aipp_mode: static related_input_name: "x0" input_format: RGB888_U8 }
        aipp_op { aipp_mode: dynamic related_input_name: "x1" max_src_image_size: 999 }"""
    source = identity([1, 3, 4, 6], [1, 3, 4, 6], [1], [2, 3, 4, 6])
    with Model(convert(tmp_path_factory.mktemp("mixed"), source, config)) as model:
        yield model


@pytest.mark.parametrize(
    ("image_format", "expected"),
    [
        (NV12, ([1, 8, 10, 3], [1, 12, 10, 1], 120)),
        (RGB, ([1, 8, 10, 3], [1, 8, 10, 3], 240)),
        (XRGB, ([1, 8, 10, 4], [1, 8, 10, 4], 320)),
        (GREY, ([1, 8, 10, 1], [1, 8, 10, 1], 80)),
    ],
)
def test_a_static_input_is_described_by_its_source(tmp_path, image_format, expected):
    config = static(image_format, "src_image_size_w: 10 src_image_size_h: 8 crop: true")
    with Model(convert(tmp_path, SOURCE, config)) as model:
        assert (model.input_count, image_input(model)) == (1, expected)


def test_parameter_inputs_follow_the_order_of_the_config(mixed):
    assert mixed.index_of("ascend_dynamic_aipp_data") == 4
    assert mixed.index_of("ascend_dynamic_aipp_data_x1_0_huawei_aipp") == 5
    assert [dims_of(lib.aclmdlGetInputDims, mixed.desc, i) for i in (3, 4)] == [
        [2, -1, -1, -1],
        [256],
    ]
    assert [lib.aclmdlGetInputSizeByIndex(mixed.desc, i) for i in range(6)] == [
        72,
        999,
        4,
        144,
        256,
        160,
    ]
    kind, attached, found = ffi.new("aclmdlInputAippType *"), ffi.new("size_t *"), []
    for i in range(6):
        ok(lib.aclmdlGetAippType(mixed.id, i, kind, attached))
        found.append((kind[0], attached[0]))
    none = 0xFFFFFFFF
    assert found == [(1, none), (2, 5), (0, none), (2, 4), (3, none), (3, none)]
    fails(lib.aclmdlGetAippType(mixed.id, 6, kind, attached), INVALID, "index is 6")
    fails(lib.aclmdlGetAippType(mixed.id, 0, NULL, attached), INVALID, "type")
    fails(lib.aclmdlGetAippType(0, 0, kind, attached), BAD_ID, "modelId")


def test_the_setters_check_the_model_and_the_dataset(mixed):
    good, inputs = rgb_params(1, (6, 4)), mixed.inputs()
    by_parameters, by_image = lib.aclmdlSetInputAIPP, lib.aclmdlSetAIPPByInputIndex
    for setter, index in [(by_parameters, 5), (by_image, 1)]:
        fails(setter(0, NULL, index, good), INVALID, "dataset")
        fails(setter(0, inputs.handle, index, NULL), INVALID, "aippParmsSet")
        fails(setter(0, inputs.handle, index, good), BAD_ID, "modelId")
        fails(setter(mixed.id, inputs.handle, 6, good), INVALID, "index is 6")
        fails(setter(mixed.id, inputs.handle, index, rgb_params(2, (6, 4))), INVALID, "batch")
        fails(
            setter(mixed.id, inputs.handle, index, rgb_params(1, (4, 6))),
            INVALID,
            "4 wide and 6 high",
            "6 wide and 4 high",
        )
        for rest, *expected in [
            ([], INVALID, "index is 5"),
            ([None], INVALID, "NULL"),
            ([159], WRONG_LENGTH, "159", "160"),
        ]:
            dataset = Dataset([1] * 5 + rest)
            fails(setter(mixed.id, dataset.handle, index, good), *expected)
    fails(by_parameters(mixed.id, inputs.handle, 1, good), INVALID, "its parameter input, 5")
    fails(by_parameters(mixed.id, inputs.handle, 2, good), INVALID, "aclmdlGetAippType")
    fails(by_image(mixed.id, (short := Dataset([1])).handle, 2, good), INVALID, "index is 2")
    for index in (0, 2, 5):
        fails(by_image(mixed.id, inputs.handle, index, good), 500001, "dynamic AIPP")
    assert not any(memory.read().any() for memory in inputs.memory + short.memory)


def test_static_settings_are_reported_resolved(tmp_path):
    fields = """crop: true load_start_pos_w: 2 load_start_pos_h: 4 csc_switch: true
        rbuv_swap_switch: true matrix_r2c1: 7 input_bias_2: 9 output_bias_0: 11
        padding: true left_padding_size: 1 right_padding_size: 3 bottom_padding_size: 2
        mean_chn_3: 5 min_chn_1: 0.1 var_reci_chn_2: 0.3"""
    with Model(convert(tmp_path, SOURCE, static(NV12, fields))) as model:
        info = info_of(model)
    expected = {
        **{"inputFormat": 1, "srcImageSizeW": 4, "srcImageSizeH": 6, "singleLineMode": 0},
        **{"cropSwitch": 1, "loadStartPosW": 2, "loadStartPosH": 4, "cropSizeW": 2, "cropSizeH": 2},
        **{"paddingSwitch": 1, "leftPaddingSize": 1, "rightPaddingSize": 3, "resizeSwitch": 0},
        **{"topPaddingSize": 0, "bottomPaddingSize": 2, "rbuvSwapSwitch": 1, "axSwapSwitch": 0},
        **{"cscSwitch": 1, "matrixR0C1": 516, "matrixR2C1": 7, "inputBias0": 16, "inputBias2": 9},
        **{"outputBias0": 11, "meanChn3": 5, "minChn1": np.float32(0.1), "varReciChn3": 1},
        **{"varReciChn2": np.float32(0.3), "srcFormat": 0, "srcDatatype": 0, "srcDimNum": 4},
    }
    assert {name: getattr(info, name) for name in expected} == expected
    assert list(shapes_in(info)) == [([1, 3, 4, 6], 288)]


def test_only_images_with_aipp_have_information(mixed):
    info = info_of(mixed, 1)
    assert (info.inputFormat, info.meanChn3, info.varReciChn0, info.shapeCount) == (0, 0, 0, 1)
    for index in (2, 4):
        fails(lib.aclmdlGetFirstAippInfo(mixed.id, index, info), NO_AIPP, f"input {index}")
    fails(lib.aclmdlGetFirstAippInfo(mixed.id, 6, info), INVALID, "index is 6")
    fails(lib.aclmdlGetFirstAippInfo(mixed.id, 0, NULL), INVALID, "aippInfo")
    fails(lib.aclmdlGetFirstAippInfo(0, 0, info), BAD_ID, "modelId")


def test_static_aipp_with_batch_gears(tmp_path):
    with Model(convert(tmp_path, SOURCE, static(NV12), **BATCH_GEARS)) as model:
        assert image_input(model) == ([-1, 4, 6, 3], [-1, 6, 6, 1], 108)
        assert [size for _, size in shapes_in(info_of(model))] == [288, 864, 576]
        for batch in (2, 3, 1):
            images, want = images_and_tensor(*[Settings(NV12, (6, 4))] * batch)
            inputs = model.inputs(images)
            ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 1, batch))
            assert model.execute(inputs)[0].tolist() == want


def test_static_aipp_with_image_size_gears(tmp_path):
    matrix = " ".join(f"matrix_r{i // 3}c{i % 3}: {m}" for i, m in enumerate(BT601_TO_RGB))
    config = static(NV12, f"csc_switch: true {matrix}")
    with Model(convert(tmp_path, SOURCE, config, **SIZE_GEARS)) as model:
        assert image_input(model) == ([2, -1, -1, 3], [2, -1, -1, 1], 72)
        assert ranges_of(model.desc, 0) == []
        info = info_of(model)
        assert (info.srcImageSizeW, info.srcImageSizeH, info.matrixR0C2) == (0, 0, 409)
        assert list(shapes_in(info)) == [([2, 3, 4, 6], 576), ([2, 3, 2, 8], 384)]
        for height, width in [(2, 8), (4, 6)]:
            settings = Settings(
                NV12, (width, height), matrix=BT601_TO_RGB, input_bias=(16, 128, 128)
            )
            images, want = images_and_tensor(settings, settings)
            inputs = model.inputs(images)
            ok(lib.aclmdlSetDynamicHWSize(model.id, inputs.handle, 1, height, width))
            assert model.execute(inputs)[0].tolist() == want


def test_dynamic_aipp_with_batch_gears_uses_the_first_records(tmp_path):
    each = [Settings(RGB, (9, 7), crop=(x, y, 6, 4)) for x, y in [(0, 0), (1, 2), (3, 1)]]
    with Model(convert(tmp_path, SOURCE, DYNAMIC, **BATCH_GEARS)) as model:
        assert image_input(model) == ([-1] * 4, [-1] * 4, 4000)
        assert lib.aclmdlGetInputSizeByIndex(model.desc, 2) == 64 + 96 * 3
        for batch in (1, 3, 2):
            images, want = images_and_tensor(*each[:batch])
            inputs = model.inputs(images)
            ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 2, make_params(each)))
            ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 1, batch))
            assert model.execute(inputs)[0].tolist() == want
        status = lib.aclmdlSetInputAIPP(model.id, inputs.handle, 2, rgb_params(2, (6, 4)))
        fails(status, INVALID, "batchSize 2", "3")
        ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 1, 3))
        outputs = model.outputs()
        fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, "378", "567")


def test_dynamic_aipp_must_produce_the_selected_image_size(tmp_path):
    with Model(convert(tmp_path, SOURCE, DYNAMIC, **SIZE_GEARS)) as model:
        images, want = images_and_tensor(*[Settings(RGB, (8, 2))] * 2)
        inputs, outputs = model.inputs(images), model.outputs()
        status = lib.aclmdlSetInputAIPP(model.id, inputs.handle, 2, rgb_params(2, (8, 4)))
        fails(status, INVALID, "8 wide and 4 high", "4,6;2,8")
        ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 2, rgb_params(2, (8, 2))))
        ok(lib.aclmdlSetDynamicHWSize(model.id, inputs.handle, 1, 4, 6))
        fails(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle), BAD_RUN, "selected gear")
        ok(lib.aclmdlSetDynamicHWSize(model.id, inputs.handle, 1, 2, 8))
        assert model.execute(inputs)[0].tolist() == want


def test_dynamic_aipp_gives_a_ranged_input_its_shape(tmp_path):
    with Model(convert(tmp_path, SOURCE, DYNAMIC, input_shape="x0:1,3,2~9,-1")) as model:
        assert list(shapes_in(info_of(model))) == [([1, 3, -1, -1], 0)]
        for source in [(5, 2), (100, 9)]:
            images, want = images_and_tensor(Settings(RGB, source))
            inputs = model.inputs(images)
            inputs.describe(0, [7])  # Ignored.
            ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, rgb_params(1, source)))
            assert model.execute(inputs)[0].tolist() == want
        status = lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, rgb_params(1, (5, 10)))
        fails(status, INVALID, "10 high", "2~9")


@pytest.mark.parametrize(
    ("config", "flags", "reason"),
    [
        (static(RGB), {"input_shape": "x0:1,3,2~9,6"}, "range"),
        (DYNAMIC, {"input_shape": "x0:1~2,3,4,6"}, "range"),
        (DYNAMIC, {"input_shape": "x0:-1,3,4,6", "dynamic_dims": "1;2"}, "--dynamic_dims"),
        (DYNAMIC, {"input_shape": "x0:65537,3,4,6"}, "65536"),
        (DYNAMIC, {"input_format": "NHWC"}, "NCHW"),
        (DYNAMIC, {"input_fp16_nodes": "x0"}, "--input_fp16_nodes"),
        (static(RGB, "crop: true"), SIZE_GEARS, "crop"),
        (static(NV12), {**SIZE_GEARS, "dynamic_image_size": "4,6;3,8"}, "even"),
    ],
)
def test_combinations_that_are_refused(tmp_path, config, flags, reason):
    assert reason in refusal(tmp_path, SOURCE, config, **flags)


def test_an_edge_index_needs_a_single_consumer(tmp_path):
    config = static(RGB, "input_edge_idx: 0")
    twice = make_model(
        [node("Neg", "x", "y"), node("Abs", "x", "z")], [tensor("x", [1, 3, 4, 6])], ["y", "z"]
    )
    assert "input_edge_idx" in refusal(tmp_path, twice, config)
    convert(tmp_path, SOURCE, config, input_format="ND")


def test_static_constants_are_right_as_runs_and_gears_change(tmp_path):
    """A model writes the border and the missing channels only when its tensor lacks them."""
    rng = np.random.default_rng(2)
    padded = "padding: true top_padding_size: 1 left_padding_size: 2 padding_value: 7"
    config = static("YUV400_U8", f"{padded} cpadding_value: 9")
    with Model(convert(tmp_path, SOURCE, config, **BATCH_GEARS)) as model:
        for batch in 1, 1, 2, 1, 3, 2, 3:
            images = rng.integers(0, 256, (batch, 3, 4), np.uint8)
            expected = np.full((batch, 3, 4, 6), 9, np.float32)
            expected[:, 0] = np.pad(images, ((0, 0), (1, 0), (2, 0)), constant_values=7)
            inputs = model.inputs(images)
            ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 1, batch))
            assert np.array_equal(model.execute(inputs)[0], expected)

    config = static("YUV400_U8", "cpadding_value: 9")
    with Model(convert(tmp_path, SOURCE, config, **SIZE_GEARS)) as model:
        for size in (4, 6), (2, 8), (2, 8), (4, 6):
            images = rng.integers(0, 256, (2, *size), np.uint8)
            expected = np.full((2, 3, *size), 9, np.float32)
            expected[:, 0] = images
            inputs = model.inputs(images)
            ok(lib.aclmdlSetDynamicHWSize(model.id, inputs.handle, 1, *size))
            assert np.array_equal(model.execute(inputs)[0], expected)
