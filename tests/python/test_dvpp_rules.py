"""DVPP's objects, its memory, and each rule whose breach is an error."""

import math
import re
from concurrent.futures import ThreadPoolExecutor

import dvpp_support as d
import pytest
from library import NULL, ROOT, fails, ffi, lib, message, ok

HEADER = (ROOT / "include/acl/ops/acl_dvpp.h").read_text()
PICTURE_CALLS = re.findall(r"(acl\w+)\(", HEADER.split("/* Video.")[0])


def call_with_zeros(name):
    function = getattr(lib, name)
    return function(*(ffi.cast(kind, 0) for kind in ffi.typeof(function).args))


def test_video_calls_take_null():
    """Only creating and destroying an object succeed."""
    for name in re.findall(r" \*?(acl\w+)\(", HEADER.split("/* Video.")[1]):
        result = call_with_zeros(name)
        if re.search("Create.*(Desc|Config)", name):
            ok(getattr(lib, name.replace("Create", "Destroy"))(result))
        else:
            assert message().startswith(f"{name}: ") != bool(
                re.search("Destroy.*(Desc|Config)", name)
            )


def test_every_call_refuses_null():
    makers = re.compile(r"Create(ChannelDesc|PicDesc|\w+Config)")
    for name in (name for name in PICTURE_CALLS if not makers.search(name)):
        result = ffi.typeof(getattr(lib, name)).result
        wanted = {"int": d.INVALID, "acldvppPixelFormat": d.UNKNOWN}.get(result.cname, 0)
        assert call_with_zeros(name) == (NULL if result.kind == "pointer" else wanted), name
        assert message().startswith(name)


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("PicDesc", "Size Width Height WidthStride HeightStride RetCode"),
        ("BorderConfig", "Top Bottom BorderType Left Right"),
        ("ResizeConfig", "Interpolation"),
        ("JpegeConfig", "Level"),
    ],
)
@pytest.mark.misuse("use-after-free")
def test_objects_start_at_zero_store_and_die(kind, fields):
    handle, names = getattr(lib, f"acldvppCreate{kind}")(), fields.split()
    getters = [getattr(lib, f"acldvppGet{kind}{name}") for name in names]
    setters = [getattr(lib, f"acldvppSet{kind}{name}") for name in names]
    assert not any(get(handle) for get in getters)
    for value, store in enumerate(setters, start=1):
        ok(store(handle, value))
    assert [get(handle) for get in getters] == list(range(1, len(names) + 1))
    destroy = getattr(lib, f"acldvppDestroy{kind}")
    ok(destroy(handle))
    fails(setters[0](handle, 1), d.INVALID, "was destroyed")
    fails(destroy(handle), d.INVALID, "was destroyed")
    assert getters[0](handle) == 0


def test_setters_with_limits():
    border = d.config("Border")
    for call, words in [
        (lambda: lib.acldvppSetResizeConfigInterpolation(d.config("Resize"), 6), "is 6"),
        (lambda: lib.acldvppSetJpegeConfigLevel(d.config("Jpege"), 101), "is 101"),
        (lambda: lib.acldvppSetChannelDescMode(d.channel(), 16), "mode is 16"),
        (lambda: lib.acldvppSetBorderConfigBorderType(border, 4), "borderType is 4"),
        (lambda: lib.acldvppSetBorderConfigValue(border, 4, 1), "index is 4"),
        (lambda: lib.acldvppSetBorderConfigValue(border, 0, math.nan), "NaN"),
    ]:
        fails(call(), d.INVALID, words)
    ok(lib.acldvppSetBorderConfigValue(border, 2, 1.5))
    assert [lib.acldvppGetBorderConfigValue(border, i) for i in range(5)] == [0, 0, 1.5, 0, 0]


@pytest.mark.misuse("use-after-free")
def test_a_batch_owns_its_members():
    batch = lib.acldvppCreateBatchPicDesc(2)
    member = lib.acldvppGetPicDesc(batch, 1)
    assert lib.acldvppGetPicDescFormat(member) == d.NV12
    assert lib.acldvppGetPicDesc(batch, 2) == NULL and "index is 2" in message()
    for size in 65537, 2**32 - 1:
        assert lib.acldvppCreateBatchPicDesc(size) == NULL and "65536" in message()
    ok(lib.acldvppDestroyBatchPicDesc(lib.acldvppCreateBatchPicDesc(65536)))
    fails(lib.acldvppDestroyPicDesc(member), d.INVALID, "belongs to a batch")
    ok(lib.acldvppDestroyBatchPicDesc(batch))
    fails(lib.acldvppSetPicDescWidth(member, 1), d.INVALID, "was destroyed")


def test_a_channels_life():
    source, target = d.Picture(1, 32, 32), d.Picture(1, 32, 32)
    earlier = lib.acldvppGetChannelDescChannelId(d.channel())
    channel = ffi.gc(lib.acldvppCreateChannelDesc(), lib.acldvppDestroyChannelDesc)
    arguments = channel, source.desc, target.desc, NULL
    fails(lib.acldvppVpcConvertColorAsync(*arguments), d.INVALID, "acldvppCreateChannel")
    ok(lib.acldvppCreateChannel(channel))
    assert lib.acldvppGetChannelDescChannelId(channel) == earlier + 1
    fails(lib.acldvppCreateChannel(channel), d.INVALID, "already")
    ok(lib.acldvppDestroyChannel(channel))
    fails(lib.acldvppDestroyChannel(channel), d.INVALID, "no channel")
    fails(lib.acldvppVpcConvertColorAsync(*arguments), d.INVALID, "no channel")


def test_a_thread_without_a_context():
    channel, file = d.channel(), d.jpeg(32, 32)
    source, target = d.Picture(1, 32, 32), d.Picture(1, 32, 32)

    def work():
        ok(lib.acldvppJpegGetImageInfo(file, len(file), NULL, NULL, NULL))
        fails(lib.acldvppMalloc(ffi.new("void **"), 1), 107002, "aclrtSetCurrentContext")
        fails(lib.acldvppCreateChannel(channel), 107002)
        fails(lib.acldvppVpcConvertColorAsync(channel, source.desc, target.desc, NULL), 107002)

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()


@pytest.mark.misuse("use-after-free")
def test_memory():
    address = ffi.new("void **")
    fails(lib.acldvppMalloc(address, 0), d.INVALID, "size is 0")
    fails(lib.acldvppMalloc(address, 2**63), 200000)
    ok(lib.acldvppMalloc(address, 33))
    assert int(ffi.cast("uintptr_t", address[0])) % 128 == 0
    ok(lib.aclrtMemset(address[0], 96, 0, 96))
    fails(lib.aclrtMemset(address[0], 97, 0, 97), d.INVALID)
    ok(lib.acldvppFree(address[0]))
    source = d.Picture(d.GREY, 2, 2, 2, 2).set(Data=address[0])
    fails(d.resize(source, d.Picture(1, 32, 32)), d.INVALID, "freed")


HOST = ffi.new("char[]", 10000)


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"Format": 18}, d.WRONG_FORMAT, "format 18"),
        ({"Format": d.UNKNOWN}, d.WRONG_FORMAT, "format 10000"),
        ({"Width": 0}, d.INVALID, "0x32"),
        ({"Width": 8193}, d.INVALID, "from 1 to 8192"),
        ({"Height": 8194}, d.INVALID, "from 1 to 8192"),
        ({"WidthStride": 62}, d.INVALID, "at least 64"),
        ({"Format": d.RGB}, d.INVALID, "counts bytes, and must be at least 192"),
        ({"HeightStride": 30}, d.INVALID, "at least the height, 32"),
        ({"HeightStride": 33}, d.INVALID, "must be even"),
        ({"Size": 3071}, d.INVALID, "needs 3072 bytes"),
        ({"Format": d.NV16}, d.INVALID, "needs 4096 bytes"),
        ({"WidthStride": 2**31, "HeightStride": 32}, d.INVALID, "needs 103079215104 bytes"),
        ({"Format": 5, "WidthStride": 2**32 - 1, "HeightStride": 2**32 - 1}, d.INVALID, "needs"),
        ({"Size": 4000}, d.INVALID, "inside the block"),
        ({"Data": NULL}, d.INVALID, "NULL data"),
        ({"Data": HOST}, d.INVALID, "not device memory"),
    ],
)
@pytest.mark.parametrize("argument", ["inputDesc", "outputDesc"])
@pytest.mark.misuse("host-access", "wrong-allocator")
@pytest.mark.misuse("unsupported")
def test_bad_pictures(argument, fields, code, words):
    pictures = {
        name: d.Picture(1, 64, 32, 64, 32, seed=len(name)) for name in ("inputDesc", "outputDesc")
    }
    pictures[argument].set(**fields)
    fails(d.resize(*pictures.values()), code, argument, words)
    assert pictures["outputDesc"].buffer.untouched()
    assert pictures["outputDesc"].get("RetCode") == (7,)


def test_bad_geometry():
    source, target = d.Picture(1, 64, 32), d.Picture(1, 32, 32)
    good = d.roi(0, 31, 0, 31)
    for bounds, words in [
        ((9, 8, 0, 9), "left 9, right 8"),
        ((0, 9, 9, 8), "top 9 and bottom 8"),
        ((0, 64, 0, 9), "right 64"),
        ((0, 9, 0, 32), "inclusive"),
        ((0, 2**32 - 1, 0, 9), "leaves"),
    ]:
        bad = d.roi(*bounds)
        fails(d.run("VpcCropAndPaste", source, target, bad, good), d.INVALID, "cropArea", words)
        fails(d.run("VpcCropAndPaste", source, target, good, bad), d.INVALID, "pasteArea", words)
    fails(d.run("VpcCrop", source, target, NULL), d.INVALID, "cropArea must not")
    fails(d.run("VpcResize", source, target, NULL), d.INVALID, "resizeConfig must not")
    fails(d.resize(source, d.Picture(1, 32, 31)), d.INVALID, "32x31", "must be even")
    fails(d.resize(source, d.Picture(7, 31, 32)), d.INVALID, "31x32", "must be even")
    fails(d.resize(source, source), d.INVALID, "overlaps")
    fails(d.run("VpcConvertColor", source, target), d.INVALID, "must be 64x32")
    border = d.config("Border", Left=2**32 - 32)
    fails(d.run("VpcMakeBorder", source, target, border), d.INVALID, "must be 4294967328x32")
    assert target.buffer.untouched()


def test_roi_setters():
    source, target, bounds = d.Picture(1, 32, 32), d.Picture(1, 32, 32), d.roi(0, 0, 0, 0)
    ok(lib.acldvppSetRoiConfig(bounds, 4, 3, 2, 1))
    fails(
        d.run("VpcCrop", source, target, bounds), d.INVALID, "left 4, right 3, top 2 and bottom 1"
    )
    for value, name in enumerate(["Bottom", "Top", "Right", "Left"], start=5):
        ok(getattr(lib, f"acldvppSetRoiConfig{name}")(bounds, value))
    fails(
        d.run("VpcCrop", source, target, bounds), d.INVALID, "left 8, right 7, top 6 and bottom 5"
    )


def test_a_bad_batch_does_nothing():
    inputs, outputs, crop = d.batch(1), d.batch(2), d.roi(0, 15, 0, 15)
    source = d.Picture(1, 32, 32, desc=lib.acldvppGetPicDesc(inputs, 0), seed=1)
    targets = [d.Picture(1, 32, 32, desc=lib.acldvppGetPicDesc(outputs, i)) for i in range(2)]
    for arguments, words in [
        ((inputs, [2, 0], 2, outputs, [crop] * 2), "size is 2"),
        ((inputs, [1], 1, outputs, [crop]), "add up to 1"),
        ((d.batch(2), [2**32 - 1, 3], 2, outputs, [crop]), "add up to 4294967298"),
        ((inputs, [257], 1, d.batch(257), [crop] * 257), "at most 256"),
        ((d.batch(257), [1] * 257, 257, outputs, [crop]), "at most 256"),
        ((inputs, NULL, 1, outputs, [crop]), "roiNums must not"),
        ((inputs, [2], 1, NULL, [crop]), "dstBatchPicDescs must not"),
        ((inputs, [2], 1, outputs, [crop, NULL]), "cropAreas[1] must not"),
    ]:
        fails(d.run("VpcBatchCrop", *arguments), d.INVALID, words)
    targets[1].set(Data=source.buffer.address)
    status = d.run("VpcBatchCrop", inputs, [2], 1, outputs, [crop] * 2)
    fails(status, d.INVALID, "dstBatchPicDescs[1]", "overlaps srcBatchPicDescs[0]")
    assert targets[0].buffer.untouched()
