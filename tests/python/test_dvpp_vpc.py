"""VPC's pixels, against OpenCV and the colour formulas."""

import cv2
import dvpp_support as d
import numpy as np
import pytest
from library import NULL, ffi, in_new_process, lib, ok, open_device


def linear(plane, width, height):
    return cv2.resize(np.ascontiguousarray(plane), (width, height), interpolation=cv2.INTER_LINEAR)


def nearest(plane, width, height):
    rows, columns = plane.shape
    return plane[np.arange(height) * rows // height][:, np.arange(width) * columns // width]


def levels(planes):
    return [np.floor(plane + 0.5 + 1e-9).clip(0, 255).astype(np.uint8) for plane in planes]


def to_yuv(r, g, b):
    y = 0.299 * r + 0.587 * g + 0.114 * b
    return levels([y, 128 + (b - y) / 1.772, 128 + (r - y) / 1.402])


def to_rgb(y, u, v):
    r, b = y + 1.402 * (v - 128.0), y + 1.772 * (u - 128.0)
    return levels([r, (y - 0.299 * r - 0.114 * b) / 0.587, b])


def window(plane, bounds, grid=(1, 1)):
    (left, right, top, bottom), (across, down) = bounds, grid
    return plane[top // down : bottom // down + 1, left // across : right // across + 1]


def whole(picture):
    width, height = picture.get("Width Height")
    return 0, width - 1, 0, height - 1


def full_size(source, crop, paste, target_format, scale):
    """Where either side is RGB: repeat chroma, scale, convert, average."""
    (format,), planes = source.get("Format"), source.padded()[:3]
    across, down = d.subsampling(format)
    chroma = [plane.repeat(down, 0).repeat(across, 1) for plane in planes[1:]]
    planes = [planes[0], *(chroma or [np.full_like(planes[0], 128)] * 2)]
    left, right, top, bottom = paste
    planes = [scale(window(plane, crop), right - left + 1, bottom - top + 1) for plane in planes]
    if target_format >= d.RGB:
        return [*(planes if format >= d.RGB else to_rgb(*planes)), 0]
    luma, *chroma = to_yuv(*planes)
    across, down = d.subsampling(target_format)
    before = [(top % down, 0), (left % across, 0)]
    return [luma, *(d.block_means(np.pad(plane, before, "edge"), across, down) for plane in chroma)]


def paint(canvas, source, target, crop=None, paste=None, scale=linear):
    """Does to `canvas`, a copy of the target's bytes, what VPC must do."""
    crop, paste = crop or whole(source), paste or whole(target)
    (start,), (end,) = source.get("Format"), target.get("Format")
    inputs = source.padded()
    converted = max(start, end) >= d.RGB and full_size(source, crop, paste, end, scale)
    for index, plane in enumerate(target.planes(canvas)):
        area = window(plane, paste, d.subsampling(end) if index else (1, 1))
        if converted:
            area[:] = converted[index]
        elif index >= len(inputs):
            area[:] = 128
        else:
            part = window(inputs[index], crop, d.subsampling(start) if index else (1, 1))
            area[:] = scale(part, *area.shape[::-1])


def check(target, *steps, scale=linear, bound=1):
    """Each step is a source, a crop and a paste. All other bytes must be exactly as they were."""
    wanted, changed = target.buffer.before.copy(), np.zeros(target.buffer.size, np.uint8)
    for source, crop, paste in steps:
        paint(wanted, source, target, crop, paste, scale)
        grids = [(1, 1), *[d.subsampling(*target.get("Format"))] * 2]
        for plane, grid in zip(target.planes(changed), grids, strict=False):
            window(plane, paste or whole(target), grid)[:] = bound
    assert (np.abs(target.buffer.read().astype(int) - wanted) <= changed).all()
    assert target.get("RetCode") == (0,)


@pytest.mark.parametrize("start", d.FORMATS)
def test_every_pair_of_formats(start):
    source, crop, paste = d.Picture(start, 70, 50, seed=1), (3, 66, 5, 47), (5, 50, 1, 36)
    for end in d.FORMATS:
        # Nearest leaves no slack: the layouts, the conversion and the averaging must be exact.
        target, settings = d.Picture(end, 54, 40), d.config("Resize", Interpolation=2)
        ok(d.run("VpcCropResizePaste", source, target, d.roi(*crop), d.roi(*paste), settings))
        check(target, (source, crop, paste), scale=nearest, bound=0)

        # A level of difference in Y and one in U make up to 2.8 in blue.
        target = d.Picture(end, 54, 40)
        ok(d.run("VpcCropAndPaste", source, target, d.roi(*crop), d.roi(*paste)))
        check(target, (source, crop, paste), bound=3 if 0 < start < d.RGB <= end else 1)


@pytest.mark.parametrize("format", [d.GREY, d.NV12, d.NV61, d.NV24, d.YUYV, d.BGR, d.RGBA])
def test_resize_is_within_a_level_of_opencv(format):
    random = np.random.default_rng(format)
    sizes = [(1920, 1080, 224, 224), (10, 6, 700, 500), (2, 2, 20, 10), (90, 70, 2, 2)]
    for width, height, *new in [*sizes, *random.integers(1, 120, (12, 4)).tolist()]:
        across, down = d.subsampling(format)
        source = d.Picture(format, width, height, seed=1)
        target = d.Picture(format, d.up(new[0], across), d.up(new[1], down))
        ok(d.resize(source, target, int(random.choice([0, 1, 3, 5]))))
        check(target, (source, None, None))


def test_halves_round_up():
    source, target = d.Picture(d.GREY, 64, 40, seed=1), d.Picture(d.GREY, 32, 20)
    ok(d.resize(source, target))
    assert (target.planes()[0] == d.block_means(source.planes()[0], 2, 2)).all()


@pytest.mark.parametrize("format", d.FORMATS)
def test_equal_sizes_and_formats_copy_exactly(format):
    source, target = d.Picture(format, 50, 34, seed=1), d.Picture(format, 50, 34, hs=34)
    ok(d.resize(source, target))
    assert max(map(d.distance, source.planes(), target.planes())) == 0


def test_crops_scale_too():
    source, crop = d.Picture(d.NV12, 100, 80, seed=1), (10, 69, 20, 59)
    for size, bound in [((60, 40), 0), ((32, 50), 1)]:
        target = d.Picture(d.NV21, *size)
        ok(d.run("VpcCrop", source, target, d.roi(*crop)))
        check(target, (source, crop, None), bound=bound)
    ok(d.run("VpcCropResize", source, target, d.roi(*crop), d.config("Resize", Interpolation=4)))
    check(target, (source, crop, None), scale=nearest, bound=0)


def test_an_odd_size_counts_as_rounded_up():
    bounds = d.roi(0, 33, 0, 21)
    source, target = d.Picture(d.NV12, 33, 21, seed=1), d.Picture(d.NV12, 34, 22)
    ok(d.run("VpcCrop", source, target, bounds))
    check(target, (source, (0, 33, 0, 21), None), bound=0)
    # With no room in the strides, the last column and row stand in.
    source, target = d.Picture(d.RGB, 33, 21, 99, 21, seed=1), d.Picture(d.RGB, 34, 22)
    ok(d.run("VpcCrop", source, target, bounds))
    assert (target.planes()[0] == np.pad(source.planes()[0], (0, 1), "edge")).all()
    # A paste is cut off at the picture's edge.
    small = d.Picture(d.RGB, 33, 21, seed=2)
    ok(d.run("VpcCropAndPaste", target, small, bounds, bounds))
    check(small, (source, None, None), bound=0)


@pytest.mark.parametrize("name", ["Crop", "CropResize", "CropAndPaste", "CropResizePaste"])
def test_batches(name):
    inputs, outputs = d.batch(3), d.batch(3)
    first = d.Picture(d.NV12, 64, 48, desc=lib.acldvppGetPicDesc(inputs, 0), seed=1)
    last = d.Picture(d.YUYV, 80, 30, desc=lib.acldvppGetPicDesc(inputs, 2), seed=2)
    targets = [d.Picture(1, 48, 40, desc=lib.acldvppGetPicDesc(outputs, i)) for i in range(3)]
    targets[2].set(Data=targets[1].buffer.address)  # A shared canvas, on which the later one wins.
    crops = [(0, 31, 0, 47), (20, 63, 10, 29), (2, 77, 4, 25)]
    pastes = [(16, 47, 0, 19), (0, 31, 0, 29), (16, 47, 20, 39)] if "Paste" in name else None
    arguments = [[d.roi(*each) for each in areas] for areas in (crops, pastes) if areas]
    arguments += [d.config("Resize", Interpolation=2)] if "Resize" in name else []
    ok(d.run(f"VpcBatch{name}", inputs, [2, 0, 1], 3, outputs, *arguments))
    steps = list(zip([first, first, last], crops, pastes or [None] * 3, strict=True))
    scale = nearest if "Resize" in name else linear
    check(targets[0], steps[0], scale=scale)
    check(targets[1], *steps[1:], scale=scale)


@pytest.mark.parametrize(
    ("format", "size", "strides"),
    [(1, (200, 200), (208, 200)), (12, (33, 7), (144, 7)), (1, (10, 4), (32, 6))],
)
def test_zero_strides_become_the_smallest_legal_ones(format, size, strides):
    source, target = d.Picture(format, 40, 40, seed=1), d.Picture(format, *size, 0, 0, 70000)
    ok(d.resize(source, target))
    assert target.get("WidthStride HeightStride Size") == (*strides, 70000)
    check(target, (source, None, None))


def test_convert_colour_takes_the_inputs_size():
    source, target = d.Picture(d.RGB, 250, 60, seed=1), d.Picture(d.NV24, 0, 9, 7, 7, 50000)
    ok(d.run("VpcConvertColor", source, target))
    assert target.get("Width Height WidthStride HeightStride") == (250, 60, 256, 60)
    check(target, (source, None, None), bound=0)
    y, v, u = cv2.split(cv2.cvtColor(np.dstack(source.planes()), cv2.COLOR_RGB2YCrCb))
    assert max(map(d.distance, target.planes(), [y, u, v])) <= 1


@pytest.mark.parametrize("kind", ["CONSTANT", "REPLICATE", "REFLECT", "REFLECT_101"])
@pytest.mark.parametrize(("start", "end"), [(1, 1), (0, 0), (7, 8), (13, 12), (12, 5), (5, 14)])
def test_borders_as_opencv(kind, start, end):
    margins = {"Top": 2, "Bottom": 30, "Left": 44, "Right": 0}  # Wider than the picture.
    border = d.config("Border", BorderType=getattr(lib, f"BORDER_{kind}"), **margins)
    for index, value in enumerate([199.6, -3, 300, 77]):
        ok(lib.acldvppSetBorderConfigValue(border, index, value))
    values = np.array([200, 0, 255])
    values = [*(to_yuv(*values) if start >= d.RGB > end else values), 0]
    source = d.Picture(start, 16, 10, seed=1)
    inner, target = d.Picture(end, 16, 10), d.Picture(end, 60, 42)
    ok(d.run("VpcConvertColor", source, inner))
    ok(d.run("VpcMakeBorder", source, target, border))
    wanted = target.buffer.before.copy()
    for plane, part, value in zip(target.planes(wanted), inner.planes(), values, strict=False):
        down, across = 10 // part.shape[0], 16 // part.shape[1]
        sides, mode = (2 // down, 30 // down, 44 // across, 0), getattr(cv2, f"BORDER_{kind}")
        plane[:] = cv2.copyMakeBorder(np.ascontiguousarray(part), *sides, mode, value=int(value))
    assert (target.buffer.read() == wanted).all()


def test_a_letterbox_is_a_crop_and_resize_and_then_a_border():
    sources, targets = d.batch(1), d.batch(2)
    source = d.Picture(d.NV12, 90, 60, desc=lib.acldvppGetPicDesc(sources, 0), seed=1)
    boxes = [d.Picture(d.NV12, 64, 48, desc=lib.acldvppGetPicDesc(targets, i)) for i in range(2)]
    areas, resize = (
        [d.roi(0, 89, 0, 59), d.roi(10, 41, 20, 39)],
        d.config("Resize", Interpolation=1),
    )
    borders = [d.config("Border", Top=4, Bottom=8, Left=2, BorderType=kind) for kind in (0, 1)]
    ok(d.run("VpcBatchCropResizeMakeBorder", sources, [2], 1, targets, areas, borders, resize))
    for box, area, border in zip(boxes, areas, borders, strict=True):
        inner, wanted = d.nv12(62, 36), d.nv12(64, 48)
        ok(d.run("VpcCropResize", source, inner, area, resize))
        ok(d.run("VpcMakeBorder", inner, wanted, border))
        assert (box.buffer.read() == wanted.buffer.read()).all()


@pytest.mark.parametrize("matrix", range(6))
def test_a_channels_matrix_converts_as_its_standard_says(matrix):
    red, blue = [(0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)][matrix // 2]
    black, luma, chroma = (16, 219 / 255, 224 / 255) if matrix % 2 else (0, 1, 1)
    channel, value = d.channel(), ffi.new("uint32_t *", matrix)
    ok(lib.acldvppSetChannelDescParam(channel, lib.ACL_DVPP_CSC_MATRIX_UINT32, 4, value))
    ok(
        lib.acldvppGetChannelDescParam(
            channel, lib.ACL_DVPP_CSC_MATRIX_UINT32, 4, ffi.new("size_t *"), value
        )
    )
    assert value[0] == matrix
    rgb, yuv, back = d.Picture(d.RGB, 32, 8, seed=1), d.Picture(5, 32, 8), d.Picture(d.RGB, 32, 8)
    for source, target in (rgb, yuv), (yuv, back):
        ok(lib.acldvppVpcConvertColorAsync(channel, source.desc, target.desc, NULL))
    ok(lib.aclrtSynchronizeStream(NULL))
    r, g, b = rgb.planes()
    y = red * r + (1 - red - blue) * g + blue * b
    exact = (
        black + luma * y,
        128 + chroma * (b - y) / (2 - 2 * blue),
        128 + chroma * (r - y) / (2 - 2 * red),
    )
    assert abs(np.array(yuv.planes()) - exact).max() <= 0.55
    assert d.distance(np.array(back.planes()), np.array(rgb.planes())) <= 2


def print_digest():
    with open_device():
        source = d.decode(d.jpeg(641, 479, "444"))
        for format in d.NV12, d.BGR:
            target = d.Picture(format, 700, 400)
            ok(d.resize(source, target))
            print(hash(target.buffer.read().tobytes()))
        del source, target


def test_results_depend_on_neither_isa_nor_threads():
    settings = [{"SOFTACL_ISA": "scalar", "SOFTACL_THREADS": "1"}, {"SOFTACL_THREADS": "4"}]
    first, second = (in_new_process(print_digest, PYTHONHASHSEED="0", **s) for s in settings)
    assert first.stdout == second.stdout != ""
