"""What depends on SOFTACL_SOC: the decoder's geometry, VPC's rules, and each warning."""

import os

import dvpp_support as d
import numpy as np
import pytest
from dvpp_support import nv12
from library import NULL, DeviceMemory, ffi, in_new_process, lib, ok, open_device

FIRST, SECOND, NO_CHIP = "Ascend310", "Ascend310P3", ""
CHIPS, ALWAYS = {FIRST, SECOND}, {FIRST, SECOND, NO_CHIP}


def outside_the_mode():
    channel, source, target = d.channel(), nv12(), nv12()
    ok(lib.acldvppSetChannelDescMode(channel, lib.DVPP_CHNMODE_JPEGD))
    ok(lib.acldvppVpcCropAsync(channel, source.desc, target.desc, d.roi(0, 31, 0, 31), NULL))
    return lib.aclrtSynchronizeStream(NULL)


def from_aclrt_malloc():
    memory = DeviceMemory(d.noise(9000))
    return d.resize(nv12().set(Data=memory.address), nv12())


def freed_wrongly():
    address = ffi.new("void **")
    ok(lib.aclrtMalloc(address, 100, 0))
    return lib.acldvppFree(address[0])


def unaligned():
    source = nv12()
    return d.resize(source.set(Data=source.buffer.address + 8), nv12())


def info_from_device():
    file = d.Buffer(d.jpeg(32, 32))
    return lib.acldvppJpegGetImageInfo(file.address, file.size, NULL, NULL, NULL)


def paste(*bounds):
    return d.run("VpcCropAndPaste", nv12(), nv12(), d.roi(0, 31, 0, 31), d.roi(*bounds))


def correct_program():
    decoded = d.decode(d.jpeg(100, 50))
    return d.resize(decoded, nv12()) or paste(16, 47, 0, 9) or d.encode(nv12(hs=32))[0]


# A call that succeeds, the words of its one warning, and where it gets that.
CASES = [
    (correct_program, "", set()),
    (from_aclrt_malloc, "9000 bytes from aclrtMalloc, called at", ALWAYS),
    (freed_wrongly, "Free it with aclrtFree", ALWAYS),
    (info_from_device, "host's copy", ALWAYS),
    (unaligned, "offset 136", CHIPS),
    (outside_the_mode, "DVPP_CHNMODE_VPC", CHIPS),
    (lambda: d.decode_into(d.jpeg(64, 32), nv12(ws=128, hs=32)), "strides 64x32", {SECOND}),
    (lambda: d.decode_into(d.jpeg(64, 32), nv12(ws=64, hs=32)), "strides 128x32", {FIRST}),
    (lambda: d.resize(nv12(40, ws=40), nv12()), "at least 48", CHIPS),
    (lambda: d.resize(nv12(ws=16400), nv12()), "width stride 16400", CHIPS),
    (lambda: d.resize(nv12(hs=16386), nv12()), "height stride 16386", CHIPS),
    (lambda: d.resize(d.Picture(d.RGB, 32, 33, hs=33), nv12()), "an even one", {FIRST}),
    (lambda: d.resize(d.Picture(d.GREY, 32, 32, 32, 32), nv12()), "Allocate 1536", {FIRST}),
    (lambda: d.resize(nv12(8), nv12()), "inputDesc is 8x32", CHIPS),
    (lambda: d.resize(nv12(33), nv12()), "33x32", {SECOND}),
    (lambda: d.resize(d.Picture(d.YUYV, 4098, 8), nv12(512)), "beyond 4096", {FIRST}),
    (lambda: d.resize(nv12(512), nv12(4098)), "at most 4096x4096", CHIPS),
    (lambda: d.resize(nv12(), d.Picture(d.RGB, 32, 32)), "only NV12 and NV21", {FIRST}),
    (lambda: d.resize(nv12(322), nv12(10)), "322x32 is scaled to 10x32", {FIRST}),
    (lambda: d.resize(nv12(10), nv12(162)), "two steps", {FIRST}),
    (lambda: d.resize(nv12(320, 6), nv12(10, 96)), "", set()),
    (lambda: d.resize(nv12(), nv12(), 3), "interpolation 3", {SECOND}),
    (lambda: d.resize(nv12(), nv12(), 4), "interpolation 4", {SECOND}),
    (lambda: d.resize(nv12(), nv12(), 5), "interpolation 5", CHIPS),
    (lambda: paste(0, 30, 0, 31), "right and bottom odd", {FIRST}),
    (lambda: paste(18, 49, 0, 31), "Move it to 16", CHIPS),
    (lambda: paste(0, 7, 0, 31), "pasteArea is 8x32", CHIPS),
    (lambda: d.run("VpcConvertColor", nv12(), nv12()), "does not have this call", {FIRST}),
    (lambda: d.run("VpcMakeBorder", nv12(), nv12(), d.config("Border")), "this call", {FIRST}),
    (lambda: d.encode(nv12(ws=72, hs=32))[0], "width stride 72", CHIPS),
    (lambda: d.encode(nv12(hs=48))[0], "height stride 48", CHIPS),
    (lambda: d.encode(nv12(33, hs=32))[0], "rounded down", CHIPS),
]


def check_decoder(chip):
    file = d.jpeg(129, 49, "444")
    geometry = "Width Height WidthStride HeightStride"
    picture = d.decode(file, d.NV12)
    assert picture.get(geometry) == ((128, 48, 128, 48) if chip == SECOND else (129, 49, 256, 64))
    assert d.distance(picture.planes()[0][:48, :128], d.ycbcr(file)[0][:48, :128]) <= 1
    assert d.decode(file, d.NV24).get(geometry) == (129, 49, 192 if chip == SECOND else 256, 64)
    # Where the strides have room, the pixels beyond a rounded size are stored all the same.
    file = d.jpeg(45, 35)
    assert d.distance(d.decode(file).padded()[0][:35, :45], d.ycbcr(file)[0]) <= 1
    png = d.saved(d.scene(33, 33), "PNG")
    assert d.decode(png, d.RGB, "Png").get(geometry) == (33, 33, 384, 48)


def check_vpc(chip):
    source, target = nv12(33, 21, seed=1), nv12(32, 20)
    ok(d.resize(source, target))
    assert (target.planes()[0] == source.planes()[0][:20, :32]).all() == (chip == FIRST)

    source, target = nv12(40, 20, seed=1), nv12(64, 20)
    ok(d.resize(source, target, 3))
    positions = np.arange(64) * 40 / 64 if chip == FIRST else (np.arange(64) + 0.5) * 40 / 64 - 0.5
    wanted = np.array([np.interp(positions, np.arange(40), row) for row in source.planes()[0]])
    assert d.distance(target.planes()[0], wanted) <= 0.5

    target = d.Picture(d.RGB, 32, 7, 0, 0, 999)
    ok(d.resize(source, target))
    assert target.get("HeightStride") == (8 if chip == FIRST else 7,)


def run_cases(chip):
    with open_device():
        for case, _, _ in CASES:
            ok(case())
            os.write(2, b"\f")
        check_decoder(chip)
        check_vpc(chip)


@pytest.mark.parametrize("chip", sorted(ALWAYS))
@pytest.mark.misuse("wrong-allocator")
def test_profile(chip):
    settings = {"SOFTACL_SOC": chip, "SOFTACL_CHECK": "0", "ASCEND_GLOBAL_LOG_LEVEL": "2"}
    log = in_new_process(run_cases, chip, **settings).stderr
    for text, (_, words, chips) in zip(log.split("\f")[:-1], CASES, strict=True):
        if chip in chips:
            kind = "wrong-allocator" if chips == ALWAYS else "chip-limit"
            assert text.count("\n") == 1 and f": {kind}: " in text and words in text
        else:
            assert text == "", words
