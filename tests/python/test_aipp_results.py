"""What a model gets from AIPP, bit for bit against the NumPy version."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from aipp_reference import BT601_TO_RGB, FORMATS, GREY, NV12, RGB, XRGB, Settings
from aipp_support import (
    DTYPES,
    assert_preprocessed,
    dynamic_config,
    integers,
    make_params,
    random_crop,
    random_images,
    random_normalisation,
    random_source,
    run_dynamic,
    static_config,
)
from library import NULL, ffi, in_new_process, lib, ok, open_device, out
from models import Model, convert, identity

# Crop, resize and padding: the eight rows of the documented table of sizes.
STAGES = list(itertools.product([False, True], repeat=3))


def random_settings(rng, pixel_format, stages, largest=150):
    settings = replace(random_source(rng, pixel_format, 16, largest), **random_normalisation(rng))
    crop, resize, padding = stages
    settings.crop = random_crop(rng, settings) if crop else None
    settings.resize = (
        integers(rng, max(16, largest // 15), min(largest, 256), 2) if resize else None
    )
    settings.padding = integers(rng, 0, 32, 4) if padding else None
    return settings


def any_size_model(folder, dtype=np.float32, channels=3, batch=1):
    shape = [batch, channels, "h", "w"]
    return convert(folder, identity(shape, dtype=dtype), dynamic_config())


def check_dynamic(model, rng, batch):
    images = random_images(rng, batch)
    assert_preprocessed(run_dynamic(model, batch, images), batch, images)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", DTYPES)
def test_random_dynamic_settings(tmp_path, dtype, channels):
    rng = np.random.default_rng([DTYPES.index(dtype), channels])
    with Model(any_size_model(tmp_path, dtype, channels)) as model:
        for stages, pixel_format in itertools.product(
            STAGES * (3 if channels == 3 else 1), FORMATS
        ):
            check_dynamic(model, rng, [random_settings(rng, pixel_format, stages)])


@pytest.mark.parametrize(
    ("crop", "resize", "padding", "size"),
    [
        (None, None, None, (70, 50)),
        ((2, 4, 41, 33), None, None, (41, 33)),
        ((2, 4, 41, 33), (25, 19), None, (25, 19)),
        ((2, 4, 41, 33), None, (1, 2, 3, 4), (48, 36)),
        (None, None, (1, 2, 3, 4), (77, 53)),
        (None, (25, 19), (1, 2, 3, 4), (32, 22)),
        (None, (25, 19), None, (25, 19)),
        ((2, 4, 41, 33), (25, 19), (1, 2, 3, 4), (32, 22)),
    ],
)
def test_each_size_row_on_a_fixed_model(tmp_path, crop, resize, padding, size):
    settings = Settings(NV12, (70, 50), matrix=BT601_TO_RGB, input_bias=(16, 128, 128))
    settings = replace(settings, crop=crop, resize=resize, padding=padding)
    with Model(convert(tmp_path, identity([1, 3, *size[::-1]]), dynamic_config())) as model:
        check_dynamic(model, np.random.default_rng(1), [settings])


@pytest.mark.parametrize(
    "settings",
    [
        Settings(GREY, (2, 1)),
        Settings(NV12, (2, 2), crop=(0, 0, 1, 1), padding=(32, 32, 32, 32)),
        Settings(RGB, (4096, 2), crop=(4095, 1, 1, 1)),
        Settings(XRGB, (3, 4096)),
        Settings(NV12, (4096, 16), resize=(256, 256)),
        Settings(RGB, (16, 256), resize=(256, 16)),
        Settings(GREY, (120, 16), resize=(1920, 17)),
        Settings(NV12, (96, 54), resize=(32, 18)),
        Settings(NV12, (40, 30), crop=(2, 2, 17, 17), resize=(17, 17)),
        Settings(RGB, (1016, 2), padding=(0, 0, 32, 32)),
    ],
    ids=lambda s: f"{s.source}-{s.output}",
)
def test_the_ends_of_the_ranges(tmp_path, settings):
    with Model(any_size_model(tmp_path)) as model:
        check_dynamic(model, np.random.default_rng(2), [settings])


def differing_batch(rng, pixel_format, size, count):
    """Each image reaches `size` in its own way."""
    source, batch = random_source(rng, pixel_format, max(size), 2 * max(size)), []
    for _ in range(count):
        image = replace(source, **random_normalisation(rng))
        image.padding = integers(rng, 0, 8, 4) if rng.integers(2) else None
        top, bottom, left, right = image.padding or (0, 0, 0, 0)
        inner = (size[0] - left - right, size[1] - top - bottom)
        if way := rng.integers(3):
            image.crop = random_crop(rng, source, inner if way == 1 else None)
        if way != 1:
            image.resize = inner
            if any(a > 16 * b for a, b in zip(inner, image.cropped, strict=True)):
                image.crop = None
        batch.append(image)
    return batch


@pytest.mark.parametrize("pixel_format", FORMATS)
def test_settings_that_differ_within_a_batch(tmp_path, pixel_format):
    rng = np.random.default_rng(FORMATS.index(pixel_format))
    with Model(convert(tmp_path, identity([7, 3, 37, 51]), dynamic_config())) as model:
        for _ in range(4):
            check_dynamic(model, rng, differing_batch(rng, pixel_format, (51, 37), 7))


def test_a_batch_that_overflows_the_blocks_own_count(tmp_path):
    batch = [Settings(GREY, (2, 1), mean=(i % 256, 0, 0, 0)) for i in range(300)]
    with Model(convert(tmp_path, identity([300, 1, 1, 2]), dynamic_config())) as model:
        check_dynamic(model, np.random.default_rng(3), batch)


@pytest.mark.parametrize("seed", range(32))
def test_random_static_settings(tmp_path, seed):
    rng = np.random.default_rng(seed)
    settings = random_settings(rng, FORMATS[seed // 8], STAGES[seed % 8])
    dtype, channels = DTYPES[(seed + seed // 8) % 4], int(rng.choice([1, 2, 3, 3, 4, 4]))
    low = 0 if dtype == np.uint8 else -128
    settings.padding_value, settings.cpadding_value = rng.uniform(low, 127, 2).round(3).tolist()
    if settings.padding:
        settings.padding = integers(rng, 0, 200, 4)
    model = identity([2, channels, *settings.output[::-1]], dtype=dtype)
    images = random_images(rng, [settings] * 2)
    with Model(convert(tmp_path, model, static_config(settings))) as loaded:
        assert_preprocessed(loaded.execute(loaded.inputs(images))[0], [settings] * 2, images)


def load(call, path):
    source = (bytes(path),) if "File" in call else (data := path.read_bytes(), len(data))
    model_id = ffi.new("uint32_t *")
    ok(getattr(lib, call)(*source, model_id, *((NULL, 0, NULL, 0) if "WithMem" in call else ())))
    return Model(model_id[0])


def parameter_index(model, image_index):
    kind, index = ffi.new("aclmdlInputAippType *"), ffi.new("size_t *")
    ok(lib.aclmdlGetAippType(model.id, image_index, kind, index))
    assert kind[0] == lib.ACL_DATA_WITH_DYNAMIC_AIPP
    return index[0]


@pytest.mark.parametrize("way", ["name", "type", "image"])
@pytest.mark.parametrize("call", ["File", "Mem", "FileWithMem", "MemWithMem"])
def test_each_load_call_and_each_way_to_the_index(tmp_path, call, way):
    rng = np.random.default_rng(4)
    batch = differing_batch(rng, NV12, (45, 33), 2)
    images, params = random_images(rng, batch), make_params(batch)
    path = convert(tmp_path, identity([2, 3, 33, 45]), dynamic_config())
    with load(f"aclmdlLoadFrom{call}", path) as model:
        inputs = model.inputs(images)
        if way == "image":
            ok(lib.aclmdlSetAIPPByInputIndex(model.id, inputs.handle, 0, params))
        else:
            by_name = model.index_of("ascend_dynamic_aipp_data")
            index = by_name if way == "name" else parameter_index(model, 0)
            ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, index, params))
        ffi.release(params)  # The block alone serves, and serves more than once.
        for _ in range(2):
            assert_preprocessed(model.execute(inputs)[0], batch, images)


def test_several_inputs_in_both_modes(tmp_path):
    rng = np.random.default_rng(5)
    batches = [[random_settings(rng, each, STAGES[-1])] for each in (NV12, RGB, XRGB)]
    plain = rng.random((2, 5), np.float32)
    shapes = [[1, 3, *batch[0].output[::-1]] for batch in batches]
    config = dynamic_config(rank=2) + static_config(batches[1][0], rank=1) + dynamic_config(rank=0)
    images = [random_images(rng, batch) for batch in batches]
    with Model(convert(tmp_path, identity(*shapes, plain.shape), config)) as model:
        inputs = model.inputs(*images, plain)
        assert [parameter_index(model, i) for i in (2, 0)] == [4, 5]
        for image, index in ((2, 4), (0, 5)):
            ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, index, make_params(batches[image])))
        *tensors, copied = model.execute(inputs)
    for tensor, batch, data in zip(tensors, batches, images, strict=True):
        assert_preprocessed(tensor, batch, data)
    assert np.array_equal(copied, plain)


def test_a_copied_block_works(tmp_path):
    rng = np.random.default_rng(6)
    batch = [random_settings(rng, RGB, STAGES[-1])]
    images = random_images(rng, batch)
    with Model(any_size_model(tmp_path)) as model:
        first = model.inputs(images)
        ok(lib.aclmdlSetInputAIPP(model.id, first.handle, 1, make_params(batch)))
        block = first.memory[1].read()
        assert block.size == out("size_t", lib.aclmdlGetAippDataSize, 1)
        assert_preprocessed(model.execute(model.inputs(images, block))[0], batch, images)


def check_large_batches(path):
    rng = np.random.default_rng(7)
    with open_device(), Model(Path(path)) as model:
        for pixel_format in FORMATS:
            check_dynamic(model, rng, differing_batch(rng, pixel_format, (301, 199), 3))


@pytest.mark.parametrize(("level", "threads"), [("scalar", "1"), ("", "4")])
def test_other_isas_and_thread_counts(tmp_path, level, threads):
    path = str(any_size_model(tmp_path, batch=3))
    in_new_process(check_large_batches, path, SOFTACL_ISA=level, SOFTACL_THREADS=threads)
