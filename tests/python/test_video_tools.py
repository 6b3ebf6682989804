"""Video in checked mode and in the command, and how FFmpeg is found."""

import os
import threading
from functools import partial
from pathlib import Path

import acl
import numpy as np
import pytest
import video_support as v
from acl import media
from command import refusal, report, save_model, softacl
from control_cases import assert_only_mistakes_are_found, run_with_control
from library import ROOT, in_new_process, open_device
from models import identity
from programs import SANITIZERS, succeed
from video_support import H264, H265, HEIGHT, WIDTH, Decoder, Encoder, channel, clip, ok

each = pytest.mark.parametrize


def ignore(*_):
    pass


def scale(picture):
    vpc = media.dvpp_create_channel_desc()
    target = v.new_picture(width=64, height=64, width_stride=64, height_stride=64)
    area = media.dvpp_create_roi_config(0, 63, 0, 63)
    ok(media.dvpp_create_channel(vpc) or media.dvpp_vpc_crop_async(vpc, picture, target, area, 0))
    ok(acl.rt.synchronize_stream(0))


def while_in_use(wrong, use):
    packet, picture = v.new_packet(clip(H264).packets[0]), v.new_picture()
    with channel(Decoder, entype=H264, callback=ignore) as decoder:
        ok(media.vdec_send_frame(decoder.desc, packet, picture, 0, None))
        ok(0 if wrong else decoder.try_to_end())
        use(decoder, packet, picture)


def free_the_packet(_, packet, picture):
    ok(media.dvpp_free(media.dvpp_get_stream_desc_data(packet)))


def read_the_frame(_, packet, picture):
    v.on_host(media.dvpp_get_pic_desc_data(picture), 8)


def destroy_the_picture(_, packet, picture):
    ok(media.dvpp_destroy_pic_desc(picture))


def send_again(decoder, packet, picture):
    ok(media.vdec_send_frame(decoder.desc, packet, picture, 0, None))


def in_the_encoders_callback(wrong, use):
    def callback(_, packet, user):
        user.append(media.dvpp_get_stream_desc_data(packet))
        use(user[0] if wrong else v.on_device(b"1"))

    with channel(Encoder, entype=H264, callback=callback) as encoder:
        ok(encoder.try_to_send(v.new_picture(), seen := []))
    return seen[0]


def after_the_encoders_callback(wrong):
    ptr = in_the_encoders_callback(False, ignore)
    acl.rt.memset(ptr if wrong else v.on_device(b"1"), 1, 0, 1)


def feed(wrong, packets, **fields):
    with channel(Decoder, entype=H264, **fields if wrong else {}) as decoder:
        decoder.decode(*packets() if wrong else clip(H264).packets)


def end_in_a_callback(wrong):
    codes = []

    def callback(*_):
        codes.append(wrong and decoder.try_to_end())

    with channel(Decoder, entype=H264, callback=callback) as decoder:
        decoder.send(clip(H264).packets[0])
    assert codes == [wrong * 100000]


def nobody_takes_callbacks(wrong):
    threading.Timer(5.5 * wrong, (gate := threading.Event()).set).start()
    with channel(Decoder, gate, entype=H264) as decoder:
        assert len(decoder.decode(clip(H264).packets[0])) == 1


def use_a_decoded_frame(wrong, data=None, **misread):
    layout = {"width": WIDTH, "height": HEIGHT, "width_stride": 208, "height_stride": HEIGHT}
    packet, picture = (
        v.new_packet(data if wrong and data else clip(H264).packets[0]),
        v.new_picture(),
    )
    with channel(Decoder, entype=H264, callback=ignore) as decoder:
        ok(media.vdec_send_frame(decoder.desc, packet, picture, 0, None))
    scale(
        v.set_fields("dvpp_set_pic_desc_", picture, format=1, **layout | (misread if wrong else {}))
    )


def encode_a_decoded_frame(wrong, rows=HEIGHT, format=v.NV12):
    layout = {"width": WIDTH, "height": HEIGHT, "width_stride": 208}
    picture = v.new_picture(**layout, height_stride=rows if wrong else HEIGHT)
    with channel(Decoder, entype=H264, callback=ignore) as decoder:
        ok(
            media.vdec_send_frame(
                decoder.desc, v.new_packet(clip(H264).packets[0]), picture, 0, None
            )
        )
    with channel(Encoder, entype=H264, pic_format=format if wrong else v.NV12) as encoder:
        ok(encoder.try_to_send(picture))


def encode_small(wrong):
    with channel(Encoder, entype=H264, pic_width=64 if wrong else 128):
        pass


WAITS = "that frame's callback has not started"
CASES = [
    *[
        (partial(while_in_use, use=use), "missing-sync", WAITS)
        for use in (free_the_packet, read_the_frame, destroy_the_picture, send_again)
    ],
    (partial(in_the_encoders_callback, use=media.dvpp_free), "use-after-free", "encoder's output"),
    (after_the_encoders_callback, "use-after-free", "aclvencSendFrame"),
    (
        partial(feed, packets=lambda: [b"".join(clip(H264).packets)]),
        "video-stream",
        "several frames",
    ),
    (partial(feed, packets=lambda: [b"\0\0\0\2\x65\x88"]), "video-stream", "h264_mp4toannexb"),
    (partial(feed, packets=lambda: clip(H265).packets), "video-stream", "the packet is H.265"),
    (partial(feed, packets=lambda: clip(H264).packets, out_mode=1), "video-stream", "reorders"),
    (partial(feed, packets=lambda: clip(H264, 384, 320).packets), "video-stream", "184320 bytes"),
    (end_in_a_callback, "video-callback", "wait for itself"),
    (nobody_takes_callbacks, "video-callback", "takes no callbacks"),
    (partial(use_a_decoded_frame, data=b"damaged"), "uninitialised", "RetCode"),
    (
        partial(use_a_decoded_frame, height_stride=144, size=1 << 17),
        "picture-mismatch",
        "stride 208x130",
    ),
    (partial(encode_a_decoded_frame, rows=144), "picture-mismatch", "ignores the height stride"),
    (partial(encode_a_decoded_frame, format=v.NV21), "picture-mismatch", "PicFormat"),
    (partial(feed, packets=lambda: clip(H264, 64, 64).packets), "chip-limit", "from 128x128"),
    (encode_small, "chip-limit", "from 128 to 4096"),
]


def run_cases():
    run_with_control(CASES)


def test_checked_mode_finds_each_mistake():
    assert_only_mistakes_are_found(CASES, run_cases)


def leave_a_frame_pending():
    with open_device(), v.callback_thread() as thread:
        decoder, packet = Decoder(thread, entype=H264), v.new_packet(clip(H264).packets[0])
        ok(media.vdec_create_channel(decoder.desc))
        ok(media.vdec_send_frame(decoder.desc, packet, v.new_picture(), 0, None))
        ok(media.dvpp_destroy_stream_desc(packet))


def test_untidiness_is_a_note():
    said = in_new_process(leave_a_frame_pending, SOFTACL_CHECK="1").stderr
    assert "note[missing-sync]" in said and "note[video-callback]" in said


def create_without_ffmpeg():
    with open_device():
        assert media.vdec_create_channel(Decoder(1).desc) == 200006
        print(acl.get_recent_err_msg())


@each(("path", "words"), [("/absent.so", "the package ffmpeg"), ("libm.so.6", "not FFmpeg's")])
def test_without_ffmpeg_a_channel_names_the_cause(path, words):
    settings = {"SOFTACL_AVCODEC": path, "SOFTACL_CHECK": "0"}
    assert words in in_new_process(create_without_ffmpeg, **settings).stdout
    assert words in report("info", SOFTACL_AVCODEC=path)["video"]["error"]


def test_info_shows_the_library():
    found = report("info")["video"]
    major, minor, micro = map(int, found["version"].split("."))
    assert f"libavcodec {major:6}.{minor:3}.{micro:3}".encode() in v.tool("ffmpeg", "-version")
    assert "GPL" in found["licence"] and {"libx264", "libx265"} <= set(found["encoders"])
    assert found["path"] in softacl("info").stdout


def test_our_declarations_match_the_real_headers():
    folder = os.environ.get("SOFTACL_TEST_FFMPEG_HEADERS", "/usr/include")
    source = ROOT / "tests/programs/avcodec_layout.c"
    succeed("cc", "-fsyntax-only", f"-I{ROOT}/src", f"-I{folder}", source)


@pytest.fixture
def model(tmp_path):
    return save_model(tmp_path / "model.onnx", identity([1, 3, HEIGHT, WIDTH]))


@each(("codec", "space"), [("libx264", "bt709"), ("libx265", "bt470bg")])
def test_run_takes_each_frame_in_the_streams_own_colours(codec, space, model, tmp_path):
    path = tmp_path / "clip.264"
    colours = "-vf", f"scale=out_color_matrix={space}", "-colorspace", space
    kind = "h264" if codec == "libx264" else "hevc"
    v.tool("ffmpeg", *v.source(WIDTH, HEIGHT, 6), *colours, "-c:v", codec, "-f", kind, path)
    found = report("run", model, path, "--range", "255", "-o", tmp_path / "out")
    assert [run["frame"] for run in found["runs"]] == list(range(6))
    raw = v.tool("ffmpeg", "-f", kind, "-i", path, "-pix_fmt", "rgb24", "-f", "rawvideo", "-")
    for i, frame in enumerate(np.frombuffer(raw, np.uint8).reshape(6, HEIGHT, WIDTH, 3)):
        ours = np.load(tmp_path / f"out/clip.264#{i:06}.0.npy")[0].transpose(1, 2, 0)
        assert abs(ours - frame).mean() < 1.5
    softacl("run", model, path, "--range", "255", "--expect", tmp_path / "out", "--tolerance", "0")


def test_run_names_a_bad_frame_and_goes_on(model, tmp_path):
    packets = clip(H264).packets
    (tmp_path / "clip.h264").write_bytes(b"".join([packets[0][:-900], *packets[12:]]))
    process = softacl("run", model, "clip.h264", "--range", "1", cwd=tmp_path, status=1)
    assert "clip.h264#000000: it is damaged" in process.stderr and "1 of 3 runs" in process.stderr
    assert "clip.h264#000002" in process.stdout


def test_run_refuses_what_cannot_serve_a_clip(model, tmp_path):
    (tmp_path / "clip.h264").write_bytes(b"\0\0\0\x20ftypisom")
    (tmp_path / "out").mkdir()
    run = partial(refusal, "run", model, "clip.h264", cwd=tmp_path)
    assert "an MP4" in run(status=1)
    assert "name a folder" in run("-o", "one.npy")
    assert "one folder" in run("--expect", "one.npy")
    assert "would replace" in run("-o", "out", "--expect", "out/")


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def run_many_frames():
    """Each packet that is encoded is decoded."""

    def on_encoded(_, packet, user):
        ptr, size = media.dvpp_get_stream_desc_data(packet), media.dvpp_get_stream_desc_size(packet)
        decoder.send(v.on_host(ptr, size), content=bytes(128 * 192))
        decoder.results.clear()

    resident, small = [], {"pic_width": 128, "pic_height": 128}
    encoding = channel(Encoder, entype=H264, callback=on_encoded, **small)
    with open_device(), channel(Decoder, entype=H264) as decoder, encoding as encoder:
        picture = v.new_picture()
        for i in range(12_000):
            ok(encoder.try_to_send(picture))
            resident += [resident_bytes()] if i in (2000, 11_999) else []
    assert resident[1] - resident[0] < 4 << 20


@pytest.mark.skipif(bool(SANITIZERS), reason="the sanitizer keeps freed memory")
@each("check", ["0", "1"])
def test_memory_is_flat_over_10000_frames(check):
    in_new_process(run_many_frames, SOFTACL_CHECK=check)
