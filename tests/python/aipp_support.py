"""Settings of the NumPy version, as the library takes them: through the setters, or as a config."""

import numpy as np
from aipp_reference import BT601_TO_RGB, BT601_TO_YUV, GREY, NV12, Settings, preprocess
from library import ffi, lib, ok

DTYPES = (np.float32, np.float16, np.int8, np.uint8)


def dynamic_config(limit=1 << 24, rank=0):
    fields = f"aipp_mode: dynamic related_input_rank: {rank} max_src_image_size: {limit}"
    return f"aipp_op {{ {fields} }}\n"


def config_fields(s):
    yield from {"input_format": s.format, "padding_value": s.padding_value}.items()
    yield from {"cpadding_value": s.cpadding_value, "csc_switch": bool(s.matrix)}.items()
    yield from {"rbuv_swap_switch": s.rbuv_swap, "ax_swap_switch": s.ax_swap}.items()
    yield from ((stage, bool(getattr(s, stage))) for stage in ("crop", "resize", "padding"))
    for field, names in FIELD_NAMES.items():
        yield from zip(names, getattr(s, field) or (), strict=False)


FIELD_NAMES = {
    "source": ["src_image_size_w", "src_image_size_h"],
    "matrix": [f"matrix_r{r}c{c}" for r in range(3) for c in range(3)],
    "input_bias": [f"input_bias_{k}" for k in range(3)],
    "output_bias": [f"output_bias_{k}" for k in range(3)],
    "crop": ["load_start_pos_w", "load_start_pos_h", "crop_size_w", "crop_size_h"],
    "resize": ["resize_output_w", "resize_output_h"],
    "padding": [f"{side}_padding_size" for side in ("top", "bottom", "left", "right")],
    "mean": [f"mean_chn_{k}" for k in range(4)],
    "min": [f"min_chn_{k}" for k in range(4)],
    "var_reci": [f"var_reci_chn_{k}" for k in range(4)],
}


def static_config(settings, rank=0):
    lines = "".join(f"  {name}: {value}\n" for name, value in config_fields(settings))
    return f"aipp_op {{\n  aipp_mode: static\n  related_input_rank: {rank}\n{lines}}}\n"


def make_params(batch):
    """An aclmdlAIPP for a list of Settings. The first gives what the batch shares."""
    params = ffi.gc(lib.aclmdlCreateAIPP(len(batch)), lib.aclmdlDestroyAIPP)
    first = batch[0]
    ok(lib.aclmdlSetAIPPInputFormat(params, getattr(lib, f"ACL_{first.format}")))
    ok(lib.aclmdlSetAIPPSrcImageSize(params, *first.source))
    ok(lib.aclmdlSetAIPPRbuvSwapSwitch(params, first.rbuv_swap))
    ok(lib.aclmdlSetAIPPAxSwapSwitch(params, first.ax_swap))
    if first.matrix:
        biases = (*first.output_bias, *first.input_bias)
        ok(lib.aclmdlSetAIPPCscParams(params, 1, *first.matrix, *biases))
    for index, image in enumerate(batch):
        if image.crop:
            ok(lib.aclmdlSetAIPPCropParams(params, 1, *image.crop, index))
        if image.resize:
            ok(lib.aclmdlSetAIPPScfParams(params, 1, *image.cropped, *image.resize, index))
        if image.padding:
            ok(lib.aclmdlSetAIPPPaddingParams(params, 1, *image.padding, index))
        ok(lib.aclmdlSetAIPPDtcPixelMean(params, *image.mean, index))
        ok(lib.aclmdlSetAIPPDtcPixelMin(params, *image.min, index))
        ok(lib.aclmdlSetAIPPPixelVarReci(params, *image.var_reci, index))
    return params


def integers(rng, low, high, count):
    return tuple(rng.integers(low, high, count, endpoint=True).tolist())


def random_source(rng, pixel_format, smallest=16, largest=150):
    """The settings that a batch shares."""
    size = integers(rng, smallest, largest, 2)
    if pixel_format == NV12:
        size = tuple(side + side % 2 for side in size)
    settings = Settings(pixel_format, size, *map(bool, integers(rng, 0, 1, 2)))
    if pixel_format != GREY:
        usual = BT601_TO_RGB if pixel_format == NV12 else BT601_TO_YUV
        wild = [integers(rng, -300, 300, 9), integers(rng, -32677, 32676, 9)]
        settings.matrix = [None, None, usual, usual, usual, *wild][rng.integers(7)]
        settings.input_bias = integers(rng, 0, 255, 3)
        settings.output_bias = integers(rng, 0, 255, 3)
    return settings


def random_normalisation(rng):
    """Everyday numbers, or ones that give subnormals, saturation and negative zeros."""
    if rng.integers(3):
        mean, low, scale = (0,) * 4, rng.uniform(64, 192, 4), 1 / rng.uniform(1, 255, 4)
    else:
        mean, low = integers(rng, 0, 255, 4), rng.choice([0, 1e-6, 0.3, 254.9], 4)
        scale = rng.choice([-1, 0, 1, 1], 4) * 2 ** rng.uniform(-26, 15.9, 4)
    low, scale = (tuple(np.float32(values).tolist()) for values in (low, scale))
    return {"mean": mean, "min": low, "var_reci": scale}


def random_crop(rng, source, size=None):
    size = size or tuple(int(rng.integers(16, side, endpoint=True)) for side in source.source)
    start = (int(rng.integers(a - b + 1)) for a, b in zip(source.source, size, strict=True))
    return (*(at - at % 2 if source.format == NV12 else at for at in start), *size)


def random_images(rng, batch):
    return rng.integers(0, 256, sum(image.source_bytes for image in batch), np.uint8)


def assert_preprocessed(tensor, batch, images):
    """Asserts that an NCHW tensor has the very bits that the NumPy version gives."""
    assert len(tensor) == len(batch)
    for got, settings, data in zip(tensor, batch, np.split(images, len(batch)), strict=True):
        want = preprocess(settings, data, tensor.dtype, tensor.shape[1])
        bits = f"u{tensor.itemsize}"
        assert got.shape == want.shape, settings
        assert np.array_equal(got.view(bits), want.view(bits)), settings


def run_dynamic(model, batch, images):
    """For a model with one image input."""
    inputs = model.inputs(images)
    ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 1, make_params(batch)))
    return model.execute(inputs)[0]
