"""What checked mode is told about DVPP. Each mistake has a control case that gets no finding."""

from functools import partial

import dvpp_support as d
import numpy as np
import pytest
from control_cases import assert_only_mistakes_are_found, run_with_control
from dvpp_support import nv12
from library import NULL, DeviceMemory, ffi, in_new_process, lib, ok, open_device, out

FILE = d.jpeg(100, 67)


def unwritten(picture):
    address = ffi.new("void **")
    ok(lib.acldvppMalloc(address, picture.buffer.size))
    picture.fresh = ffi.gc(address[0], lib.acldvppFree)
    return picture.set(Data=picture.fresh)


def read_as(wrong, **fields):
    decoded = d.decode(FILE)
    # Rounding an odd size up is fine, whatever the chip wrote back.
    ok(d.resize(decoded.set(Height=68).set(**fields if wrong else {}), nv12()))


def from_aclrt_malloc(wrong):
    memory, source = DeviceMemory(d.noise(9000)), nv12()
    ok(d.resize(source.set(Data=memory.address) if wrong else source, nv12()))


def info_from_device(wrong):
    file = d.Buffer(FILE)
    ok(lib.acldvppJpegGetImageInfo(file.address if wrong else FILE, len(FILE), NULL, NULL, NULL))


def beyond_the_chip(wrong):
    ok(d.resize(nv12(), nv12(), 3 if wrong else 1))


def before_waiting(wrong, use):
    file, picture = d.Buffer(FILE), nv12(0, 0, ws=0, hs=0, size=128 * 80 * 3 // 2)
    ok(lib.acldvppJpegDecodeAsync(d.channel(), file.address, file.size, picture.desc, NULL))
    picture.get("Data Format Size")  # The task leaves these as they are.
    if not wrong:
        ok(lib.aclrtSynchronizeStream(NULL))
    use(picture)
    ok(lib.aclrtSynchronizeStream(NULL))


def as_input(picture):
    size = ffi.new("uint32_t *")
    lib.acldvppJpegPredictEncSize(picture.desc, d.config("Jpege"), size)


def crop_of_a_paste(wrong):
    canvas, area = unwritten(nv12()), d.roi(16, 47, 8, 23)
    ok(d.run("VpcCropAndPaste", nv12(), canvas, area, area))
    ok(d.run("VpcCrop", canvas, nv12(), d.roi(16, 47, 8, 25) if wrong else area))


def unwritten_file(wrong):
    file, data = unwritten(nv12(200, 200)), d.Buffer(FILE)
    if not wrong:
        kind = lib.ACL_MEMCPY_DEVICE_TO_DEVICE
        ok(lib.aclrtMemcpy(file.fresh, data.size, data.address, data.size, kind))
    d.run("JpegDecode", file.fresh, data.size + 64, nv12(ws=128, hs=80))


def two_streams_on_a_canvas(wrong):
    source, canvas, channel = nv12(), nv12(), d.channel()
    streams = [out("aclrtStream", lib.aclrtCreateStream) for _ in range(2)]
    areas = d.roi(0, 31, 0, 31), d.roi(16 if wrong else 32, 63, 0, 31)
    for stream, area in zip(streams, areas, strict=True):
        ok(lib.acldvppVpcCropAndPasteAsync(channel, source.desc, canvas.desc, area, area, stream))
    for stream in streams:
        ok(lib.aclrtDestroyStream(stream))


def encoded_too_early(wrong):
    source, file, size = nv12(hs=32), d.Buffer(bytes(20000)), ffi.new("uint32_t *", 20000)
    settings = d.config("Jpege")
    ok(lib.acldvppJpegEncodeAsync(d.channel(), source.desc, file.address, size, settings, NULL))
    if not wrong:
        ok(lib.aclrtSynchronizeStream(NULL))
    file.read()
    ok(lib.aclrtSynchronizeStream(NULL))


CASES = [
    (partial(read_as, Height=80), "picture-mismatch", "padding rows"),
    (partial(read_as, Format=d.NV21), "picture-mismatch", "(NV21)"),
    (partial(read_as, WidthStride=112), "picture-mismatch", "112x80"),
    (from_aclrt_malloc, "wrong-allocator", "acldvppMalloc"),
    (info_from_device, "host-access", "acldvppJpegGetImageInfo"),
    (beyond_the_chip, "chip-limit", "interpolation 3"),
    (partial(before_waiting, use=lambda p: p.get("Width")), "missing-sync", "GetPicDescWidth"),
    (partial(before_waiting, use=lambda p: p.get("RetCode")), "missing-sync", "RetCode"),
    (partial(before_waiting, use=lambda p: p.set(Height=68)), "missing-sync", "SetPicDescHeight"),
    (partial(before_waiting, use=lambda p: ffi.release(p.desc)), "missing-sync", "DestroyPicDesc"),
    (partial(before_waiting, use=as_input), "missing-sync", "PredictEncSize"),
    (crop_of_a_paste, "uninitialised", "inputDesc"),
    (unwritten_file, "uninitialised", "acldvppJpegDecodeAsync"),
    (two_streams_on_a_canvas, "stream-race", "outputDesc"),
    (encoded_too_early, "missing-sync", "acldvppJpegEncodeAsync"),
]


def run_cases():
    run_with_control(CASES)


@pytest.mark.misuse("host-access")
def test_mistakes_and_their_control_cases():
    assert_only_mistakes_are_found(CASES, run_cases)


def refill_a_pooled_buffer():
    with open_device():
        black = d.decode(d.saved(np.zeros((64, 128, 3), np.uint8)))
        ffi.memmove(ffi.cast("char *", black.buffer.address) + 1024, d.noise(4096), 4096)
        ok(d.resize(black.set(Width=64, WidthStride=64), nv12()))


def test_a_picture_that_the_program_has_replaced_is_forgotten():
    settings = {"SOFTACL_CHECK": "warn", "SOFTACL_RUN_MODE": "device"}
    assert "picture-mismatch" not in in_new_process(refill_a_pooled_buffer, **settings).stderr
