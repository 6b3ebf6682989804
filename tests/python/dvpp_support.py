"""DVPP objects as the tests use them, and the pixel formats written out independently."""

import io

import cv2
import numpy as np
from library import NULL, ffi, lib, ok, out
from PIL import Image

INVALID, WRONG_FORMAT, UNSUPPORTED_JPEG, TASK_FAILED = 100000, 100027, 148052, 507018
GREY, NV12, NV21, NV16, NV61, NV24, NV42, YUYV = range(8)
RGB, BGR, RGBA, UNKNOWN = 12, 13, 16, 10000
PACKED = dict(enumerate(["YUYV", "UYVY", "YVYU", "VYUY", "YUV", "RGB", "BGR"], start=7))
PACKED |= dict(enumerate(["ARGB", "ABGR", "RGBA", "BGRA"], start=14))
FORMATS = range(18)
GUARD = 128  # Bytes on both sides of every buffer, which nothing may write.


def up(value, multiple):
    return -(-value // multiple) * multiple


def subsampling(format):
    """Pixels for each chroma sample: across, and down."""
    return (2 if format in (1, 2, 3, 4, 7, 8, 9, 10) else 1, 2 if format in (1, 2) else 1)


def pixel_bytes(format):
    return 1 if format < 7 else 2 if format < 11 else len(PACKED[format])


def byte_count(format, ws, hs):
    return ws * hs * {1: 3, 2: 3, 3: 4, 4: 4, 5: 6, 6: 6}.get(format, 2) // 2


def components(data, format, ws, hs):
    """Views of Y, U and V, or of R, G, B and any alpha, padding included."""
    first = data[: ws * hs].reshape(hs, ws)
    if format == GREY:
        return [first]
    if format < 7:
        rows = data[ws * hs : byte_count(format, ws, hs)].reshape(hs // subsampling(format)[1], -1)
        pairs = rows[:, : rows.shape[1] // 2 * 2]
        return [first, pairs[:, 1 - format % 2 :: 2], pairs[:, format % 2 :: 2]]
    order = PACKED[format]
    return [
        first[:, order.index(name) :: len(order) // order.count(name)]
        for name in "YUVRGBA"
        if name in order
    ]


def noise(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).integers(0, 256, shape, dtype=np.uint8)


def scene(width, height):
    """RGB with noisy luma, and colours that change by a few levels a pixel."""
    y, x = np.mgrid[:height, :width]
    waves = np.stack([np.sin(x / 23 + y / 41), np.cos(y / 19), np.sin(x / 29 - y / 31)], axis=-1)
    return (96 + 70 * waves + noise(height, width, 1) / 4).astype(np.uint8)


def saved(pixels, kind="JPEG", mode=None, **options):
    file = io.BytesIO()
    image = Image.fromarray(pixels)
    image.convert(mode or image.mode).save(file, kind, **options)
    return file.getvalue()


def jpeg(width, height, sampling="420", restart=0):
    pixels, options = scene(width, height), [cv2.IMWRITE_JPEG_RST_INTERVAL, restart]
    if sampling == "grey":
        return cv2.imencode(".jpg", pixels[..., 0], options)[1].tobytes()
    factors = getattr(cv2, f"IMWRITE_JPEG_SAMPLING_FACTOR_{sampling}")
    options += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, factors]
    return cv2.imencode(".jpg", pixels, options)[1].tobytes()


def ycbcr(file, reduction=1):
    """Pillow's planes, with no trip through RGB."""
    image = Image.open(io.BytesIO(file))
    image.draft("YCbCr", (image.width // reduction, image.height // reduction))
    return list(np.atleast_3d(np.asarray(image)).transpose(2, 0, 1))


def distance(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).max()


def block_means(plane, across, down):
    plane = np.pad(plane, [(0, -plane.shape[0] % down), (0, -plane.shape[1] % across)], "edge")
    sums = plane.reshape(-1, down, plane.shape[1] // across, across).sum(axis=(1, 3))
    return (sums + across * down // 2) // (across * down)


class Buffer:
    """DVPP memory that starts as `content`, between two guards."""

    def __init__(self, content):
        self.before = np.frombuffer(bytes(content), np.uint8)
        self.size = self.before.size
        whole = np.pad(self.before, GUARD, constant_values=0xA5)
        address = ffi.new("void **")
        ok(lib.acldvppMalloc(address, whole.size))
        self.block = ffi.gc(address[0], lib.acldvppFree)
        self.address = ffi.cast("char *", self.block) + GUARD
        kind = lib.ACL_MEMCPY_HOST_TO_DEVICE
        ok(lib.aclrtMemcpy(self.block, whole.size, ffi.from_buffer(whole), whole.size, kind))

    def read(self):
        whole = np.empty(self.size + 2 * GUARD, np.uint8)
        kind = lib.ACL_MEMCPY_DEVICE_TO_HOST
        ok(lib.aclrtMemcpy(ffi.from_buffer(whole), whole.size, self.block, whole.size, kind))
        assert (whole[:GUARD] == 0xA5).all() and (whole[-GUARD:] == 0xA5).all()
        return whole[GUARD:-GUARD]

    def untouched(self):
        return (self.read() == self.before).all()


class Picture:
    """A description with a buffer of noise. Strides default to legal ones with some padding."""

    def __init__(self, format, width, height, ws=None, hs=None, size=None, desc=None, seed=0):
        ws = (up(width, 16) + 32) * pixel_bytes(format) if ws is None else ws
        hs = up(height, 2) + 6 if hs is None else hs
        self.buffer = Buffer(noise(size or byte_count(format, ws, hs), seed=seed))
        self.desc = desc or ffi.gc(lib.acldvppCreatePicDesc(), lib.acldvppDestroyPicDesc)
        self.set(Data=self.buffer.address, Size=self.buffer.size, Format=format, RetCode=7)
        self.set(Width=width, Height=height, WidthStride=ws, HeightStride=hs)

    def set(self, **fields):
        for name, value in fields.items():
            ok(getattr(lib, f"acldvppSetPicDesc{name}")(self.desc, value))
        return self

    def get(self, names):
        return tuple(getattr(lib, f"acldvppGetPicDesc{name}")(self.desc) for name in names.split())

    def padded(self, data=None):
        data = self.buffer.read() if data is None else data
        return components(data, *self.get("Format WidthStride HeightStride"))

    def planes(self, data=None):
        format, width, height = self.get("Format Width Height")
        grids = [(1, 1), subsampling(format), subsampling(format), (1, 1)]
        return [
            plane[: -(-height // down), : -(-width // across)]
            for plane, (across, down) in zip(self.padded(data), grids, strict=False)
        ]


def nv12(width=64, height=32, **options):
    return Picture(NV12, width, height, **options)


def channel():
    desc = ffi.gc(lib.acldvppCreateChannelDesc(), lib.acldvppDestroyChannelDesc)
    ok(lib.acldvppCreateChannel(desc))
    return desc


def batch(count):
    return ffi.gc(lib.acldvppCreateBatchPicDesc(count), lib.acldvppDestroyBatchPicDesc)


def roi(*bounds):
    return ffi.gc(lib.acldvppCreateRoiConfig(*bounds), lib.acldvppDestroyRoiConfig)


def config(kind, **fields):
    """`kind` is Resize, Border or Jpege."""
    create, destroy = (getattr(lib, f"acldvpp{verb}{kind}Config") for verb in ("Create", "Destroy"))
    handle = ffi.gc(create(), destroy)
    for name, value in fields.items():
        ok(getattr(lib, f"acldvppSet{kind}Config{name}")(handle, value))
    return handle


def run(name, *arguments):
    """The status of the queuing call or, if that succeeds, of the synchronisation."""
    handles = [each.desc if isinstance(each, Picture) else each for each in arguments]
    status = getattr(lib, f"acldvpp{name}Async")(channel(), *handles, NULL)
    return status or lib.aclrtSynchronizeStream(NULL)


def resize(source, target, code=0):
    return run("VpcResize", source, target, config("Resize", Interpolation=code))


def decode_into(file, picture, kind="Jpeg"):
    data = Buffer(file)
    return run(f"{kind}Decode", data.address, data.size, picture)


def decode(file, format=NV12, kind="Jpeg"):
    """As programs do that set only the data, the format and the predicted size."""
    size = out("uint32_t", getattr(lib, f"acldvpp{kind}PredictDecSize"), file, len(file), format)
    picture = Picture(format, 0, 0, 0, 0, size)
    ok(decode_into(file, picture, kind))
    assert picture.get("Size RetCode") == (size, 0)
    return picture


def encode(picture, level=0, capacity=None):
    """Returns the status, the output buffer, and the size as it was left."""
    settings, size = config("Jpege", Level=level), ffi.new("uint32_t *", capacity or 0)
    if not capacity:
        ok(lib.acldvppJpegPredictEncSize(picture.desc, settings, size))
    file = Buffer(noise(size[0]))
    return run("JpegEncode", picture, file.address, size, settings), file, size[0]
