"""Decoding 1080p to NV12, beside the ffmpeg program; and two channels beside one."""

import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import numpy as np

from bench.cases.common import whole_trial
from bench.cases.python import package
from bench.device import Device
from bench.options import AVX2, ONE_THREAD
from bench.trial import Candidate, Comparison, Missing, Trial

EN_TYPES = {"h264": 3, "hevc": 0}
BUFFERS = 8  # More than the frames that reordering holds back.


def ffmpeg(*arguments: object, program: str = "ffmpeg") -> subprocess.CompletedProcess[bytes]:
    if not shutil.which(program):
        raise Missing(f"{program} is not installed")
    command = [program, "-hide_banner", *map(str, arguments)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)


class Clip:
    def __init__(self, device: Device, codec: str) -> None:
        self.device, self.codec = device, codec
        size, frames = ("256x144", 4) if device.options.tiny else ("1920x1080", 60)
        self.path = device.options.build / f"bench/clip-{size}.{codec}"
        if not self.path.exists():
            source = "-f", "lavfi", "-i", f"testsrc2={size}", "-frames:v", frames
            self.path.write_bytes(ffmpeg(*source, "-preset", "veryfast", "-f", codec, "-").stdout)
        query = "-show_entries", "packet=size", "-of", "csv=p=0", self.path
        ends = np.cumsum(list(map(int, ffmpeg(*query, program="ffprobe").stdout.split())))
        data = np.frombuffer(self.path.read_bytes(), np.uint8)
        self.packets = [device.copy_of(packet) for packet in np.split(data, ends[:-1])]
        last = "-vf", f"select=eq(n\\,{frames - 1})", "-frames:v", 1, "-pix_fmt", "nv12"
        self.last_frame = ffmpeg("-i", self.path, *last, "-f", "rawvideo", "-").stdout


class Channel:
    """Decodes as a program does, through the acl module and a callback thread."""

    def __init__(self, clip: Clip, number: int) -> None:
        self.clip, self.acl = clip, package(clip.device, "acl")
        self.buffers = [
            clip.device.zeros((len(clip.last_frame),), np.uint8) for _ in range(BUFFERS)
        ]
        self.number, self.newest, self.done = number, self.buffers[0], threading.Event()

    def serve(self, _: object) -> None:
        while not self.done.is_set():
            self.acl.rt.process_report(20)

    def on_frame(self, packet: int, picture: int, buffer: Any) -> None:
        self.newest = buffer
        self.acl.media.dvpp_destroy_stream_desc(packet)
        self.acl.media.dvpp_destroy_pic_desc(picture)

    def send(self, desc: int, data: Any, buffer: Any) -> None:
        media = self.acl.media
        packet, picture = media.dvpp_create_stream_desc(), media.dvpp_create_pic_desc()
        media.dvpp_set_stream_desc_data(packet, data.ctypes.data)
        media.dvpp_set_stream_desc_size(packet, data.size)
        media.dvpp_set_pic_desc_data(picture, buffer.ctypes.data)
        media.dvpp_set_pic_desc_size(picture, buffer.size)
        self.clip.device.require(media.vdec_send_frame(desc, packet, picture, 0, buffer))

    def decode(self) -> float:
        """Returns the time at which the last frame has had its callback."""
        media, require = self.acl.media, self.clip.device.require
        self.done.clear()
        require(self.acl.rt.set_device(0))
        desc, thread = (
            media.vdec_create_channel_desc(),
            self.acl.util.start_thread(self.serve, [])[0],
        )
        media.vdec_set_channel_desc_channel_id(desc, self.number)
        media.vdec_set_channel_desc_thread_id(desc, thread)
        media.vdec_set_channel_desc_callback(desc, self.on_frame)
        media.vdec_set_channel_desc_entype(desc, EN_TYPES[self.clip.codec])
        require(media.vdec_create_channel(desc))
        for i, data in enumerate(self.clip.packets):
            self.send(desc, data, self.buffers[i % BUFFERS])
        require(media.vdec_destroy_channel(desc) or media.vdec_destroy_channel_desc(desc))
        ended = time.perf_counter()
        self.done.set()
        require(self.acl.util.stop_thread(thread) or self.acl.rt.reset_device(0))
        return ended


def softacl(clip: Callable[[], Clip], count: int) -> list[Candidate]:
    channels = [Channel(clip(), number) for number in range(count)]

    def once() -> float:
        with ThreadPoolExecutor(count) as pool:
            start = time.perf_counter()
            return max(pool.map(Channel.decode, channels)) - start

    def is_right() -> bool:
        once()
        return all(channel.newest.tobytes() == clip().last_frame for channel in channels)

    return [Candidate(lambda calls: sum(once() for _ in range(calls)), is_right)]


def program(clip: Callable[[], Clip]) -> list[Candidate]:
    """Its own report of the time leaves out loading its libraries and probing the file."""

    def once() -> float:
        threads = "-filter_threads", 1, "-threads", 1
        said = ffmpeg(
            "-benchmark", *threads, "-i", clip().path, "-pix_fmt", "nv12", "-f", "null", "-"
        )
        return max(float(re.findall(rb"rtime=([\d.]+)", said.stderr)[-1]), 0.001)

    clip()
    return [Candidate(lambda calls: sum(once() for _ in range(calls)), None)]


def trials(device: Device) -> Iterator[Trial]:
    part = device.options.part
    for codec in EN_TYPES if part != AVX2 else ():
        clip, case = cache(partial(Clip, device, codec)), f"{part.prefix}video/{codec}"
        one = partial(softacl, clip, 1)
        if part == ONE_THREAD:
            yield whole_trial(case, one, "ffmpeg", partial(program, clip), at_most=1.1, effort=10)
            continue
        trial = Trial(case, effort=10)
        sides = trial.add("softacl", one), trial.add("two channels", partial(softacl, clip, 2))
        column = "Frames of two channels ÷ one"
        trial.comparisons = [Comparison("whole", case, column, *sides, at_least=1.8, scale=2)]
        yield trial
