"""Clips whose frames are known without a decoder, and channels driven through the acl module."""

import json
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import acl
import numpy as np
from acl import media
from programs import clean_environment

H265, H264 = 0, 3
NV12, NV21, RGB, BGR = 1, 2, 12, 13
WIDTH, HEIGHT, FRAMES = 200, 130, 14
FAILED, NO_PICTURE = 1, 0x20000
PIC_FIELDS = ["format", "width", "height", "width_stride", "height_stride", "size", "ret_code"]


def ok(status):
    assert status == 0, f"status {status}: {acl.get_recent_err_msg()}"


def tool(name, *arguments):
    command = [name, "-v", "error", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, env=clean_environment()).stdout


def probe(path, entries):
    return json.loads(tool("ffprobe", "-show_entries", entries, "-of", "json", path))


def planes_of(raw, width, height, dtype=np.uint8):
    """Each frame of raw 4:2:0, as Y, U and V."""
    frames = np.frombuffer(raw, dtype).reshape(-1, width * height * 3 // 2)
    luma = frames[:, : width * height].reshape(-1, height, width)
    chroma = frames[:, width * height :].reshape(-1, 2, height // 2, width // 2)
    return [(y, *uv) for y, uv in zip(luma, chroma, strict=True)]


def source(width, height, frames=FRAMES, pixels="yuv420p"):
    return (
        "-f",
        "lavfi",
        "-i",
        f"testsrc2={width}x{height}",
        "-frames:v",
        frames,
        "-pix_fmt",
        pixels,
    )


@cache
def clip(codec, width=WIDTH, height=HEIGHT, pixels="yuv420p", bframes=2):
    """x264 writes out its own reconstruction, and lossless x265 must give back its source."""
    common = f"bframes={bframes}:b-adapt=0:keyint=12:scenecut=0"
    made = source(width, height, pixels=pixels)
    with tempfile.TemporaryDirectory() as folder:
        path, raw = Path(folder, "clip.h264" if codec else "clip.h265"), Path(folder, "raw")
        if codec == H264:
            tool(
                "ffmpeg", *made, "-c:v", "libx264", "-x264-params", f"{common}:dump-yuv={raw}", path
            )
        else:
            options = f"{common}:lossless=1:open-gop=0:log-level=none"
            tool("ffmpeg", *made, "-c:v", "libx265", "-x265-params", options, path)
            tool("ffmpeg", *made, "-f", "rawvideo", raw)
        found = probe(path, "packet=size:frame=pkt_pos")["packets_and_frames"]
        data, raw = path.read_bytes(), raw.read_bytes()
    ends = np.cumsum([int(item["size"]) for item in found if item["type"] == "packet"])
    starts = [0, *ends[:-1]]
    dtype = np.uint16 if "10" in pixels else np.uint8
    return SimpleNamespace(
        packets=[data[a:b] for a, b in zip(starts, ends, strict=True)],
        order=[starts.index(int(item["pkt_pos"])) for item in found if item["type"] == "frame"],
        frames=planes_of(raw, width, height, dtype) if "420" in pixels else None,
    )


def semi_planar(planes, format=NV12, stride=None, rows=None):
    y, u, v = planes
    stride, rows = stride or -(-y.shape[1] // 16) * 16, rows or len(y)
    out = np.zeros((rows * 3 // 2, stride), np.uint8)
    out[: len(y), : y.shape[1]] = y
    pairs = np.dstack([u, v] if format == NV12 else [v, u]).reshape(len(u), -1)
    out[rows : rows + len(u), : y.shape[1]] = pairs
    return out.tobytes()


def on_device(data):
    ptr, status = media.dvpp_malloc(len(data))
    ok(status or acl.rt.memcpy(ptr, len(data), acl.util.bytes_to_ptr(data), len(data), 1))
    return ptr


def on_host(ptr, size):
    data = bytes(size)
    ok(acl.rt.memcpy(acl.util.bytes_to_ptr(data), size, ptr, size, 2))
    return data


def set_fields(prefix, desc, **fields):
    for name, value in fields.items():
        ok(getattr(media, prefix + name)(desc, value))
    return desc


def new_packet(data):
    desc = media.dvpp_create_stream_desc()
    return set_fields("dvpp_set_stream_desc_", desc, data=on_device(data), size=len(data))


def new_picture(content=b"\xa5" * (1 << 17), **fields):
    fields = {"data": on_device(content), "size": len(content), **fields}
    return set_fields("dvpp_set_pic_desc_", media.dvpp_create_pic_desc(), **fields)


def free_packet(desc):
    ok(
        media.dvpp_free(media.dvpp_get_stream_desc_data(desc))
        or media.dvpp_destroy_stream_desc(desc)
    )


def free_picture(desc):
    ok(media.dvpp_free(media.dvpp_get_pic_desc_data(desc)) or media.dvpp_destroy_pic_desc(desc))


@contextmanager
def callback_thread(gate=None):
    """It takes no callback until `gate` is set."""
    done, context = threading.Event(), acl.rt.get_context()[0]

    def serve(_):
        ok(acl.rt.set_context(context))
        assert not gate or gate.wait(60)
        while not done.is_set():
            acl.rt.process_report(5)

    thread, _ = acl.util.start_thread(serve, [])
    try:
        yield thread
    finally:
        done.set()
        ok(acl.util.stop_thread(thread))


class Channel:
    """`results` gets one item for each callback."""

    def __init__(self, kind, thread, **fields):
        self.kind, self.results = kind, []
        self.desc = self.call("create_channel_desc")
        self.set(**{"thread_id": thread, "callback": self.callback, **fields})

    def call(self, name, *arguments):
        return getattr(media, f"{self.kind}_{name}")(*arguments)

    def set(self, **fields):
        set_fields(f"{self.kind}_set_channel_desc_", self.desc, **fields)


class Decoder(Channel):
    def __init__(self, thread, matrix=0, **fields):
        super().__init__("vdec", thread, **fields)
        ok(media.vdec_set_channel_desc_param(self.desc, 0, matrix))

    def callback(self, packet, picture, user):
        result = SimpleNamespace(user=user, skipped=not picture)
        if picture:
            for name in PIC_FIELDS:
                setattr(result, name, getattr(media, f"dvpp_get_pic_desc_{name}")(picture))
            result.data = on_host(media.dvpp_get_pic_desc_data(picture), result.size)
            free_picture(picture)
        free_packet(packet)
        self.results.append(result)

    def send(self, *packets, **fields):
        for number, data in enumerate(packets):
            ok(media.vdec_send_frame(self.desc, new_packet(data), new_picture(**fields), 0, number))

    def try_to_end(self):
        end = set_fields("dvpp_set_stream_desc_", media.dvpp_create_stream_desc(), eos=1)
        return media.vdec_send_frame(self.desc, end, 0, 0, None) + media.dvpp_destroy_stream_desc(
            end
        )

    def decode(self, *packets, **fields):
        self.results = []
        self.send(*packets, **fields)
        ok(self.try_to_end())
        return self.results


class Encoder(Channel):
    def __init__(self, thread, **fields):
        super().__init__("venc", thread, **{"pic_width": WIDTH, "pic_height": HEIGHT, **fields})

    def callback(self, picture, packet, user):
        ptr, size = media.dvpp_get_stream_desc_data(packet), media.dvpp_get_stream_desc_size(packet)
        code = media.dvpp_get_stream_desc_ret_code(packet)
        self.results.append(
            SimpleNamespace(user=user, ret_code=code, ptr=ptr, data=on_host(ptr, size))
        )
        free_picture(picture)

    def try_to_send(self, picture, user=None, **flags):
        config = set_fields("venc_set_frame_config_", media.venc_create_frame_config(), **flags)
        status = media.venc_send_frame(self.desc, picture, 0, config, user)
        return status + media.venc_destroy_frame_config(config)


@contextmanager
def channel(kind, gate=None, **fields):
    with callback_thread(gate) as thread:
        self = kind(thread, **fields)
        ok(self.call("create_channel", self.desc))
        try:
            yield self
        finally:
            ok(
                self.call("destroy_channel", self.desc)
                or self.call("destroy_channel_desc", self.desc)
            )


def decode(codec, *packets, **fields):
    with channel(Decoder, entype=codec) as decoder:
        return decoder.decode(*packets, **fields)
