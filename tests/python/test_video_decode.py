"""Decoding: frames, their order and layout, damaged packets, and the rules of a channel."""

import threading
import time

import acl
import cv2
import numpy as np
import pytest
import video_support as v
from acl import media
from video_support import FAILED, H264, H265, HEIGHT, NO_PICTURE, WIDTH, Decoder, channel, clip, ok

each = pytest.mark.parametrize
both = each("codec", [H264, H265], ids=["h264", "h265"])
INVALID = 100000
UNTOUCHED = b"\xa5" * (1 << 17)


def fails(status, code, words):
    assert (status, words in (text := acl.get_recent_err_msg() or "")) == (code, True), text


def pictures(results):
    return [result.data for result in results if result.ret_code == 0]


def wanted(frames, **layout):
    return [v.semi_planar(planes, **layout) for planes in frames]


def assert_failed(result, code=FAILED):
    assert [getattr(result, name) for name in v.PIC_FIELDS] == [0] * 5 + [len(UNTOUCHED), code]
    assert result.data == UNTOUCHED


@both
@each("format", [v.NV12, v.NV21])
def test_frames_equal_the_encoders_own_in_display_order(codec, format):
    made = clip(codec)
    with channel(Decoder, entype=codec, out_pic_format=format) as decoder:
        for _ in range(2):  # After the end of a stream, another may follow.
            results = decoder.decode(*made.packets)
            assert [result.user for result in results] == made.order != sorted(made.order)
            assert pictures(results) == wanted(made.frames, format=format)
    layout = [format, WIDTH, HEIGHT, 208, HEIGHT, 208 * HEIGHT * 3 // 2, 0]
    assert [getattr(results[0], name) for name in v.PIC_FIELDS] == layout


def test_ten_bits_are_rounded_to_eight():
    made = clip(H265, pixels="yuv420p10le")
    frames = [[np.minimum(255, (plane + 2) >> 2) for plane in planes] for planes in made.frames]
    assert pictures(v.decode(H265, *made.packets)) == wanted(frames)


def test_a_picture_with_its_own_format_and_strides():
    made, fields = clip(H264), {"width_stride": 256, "height_stride": 144, "format": v.NV21}
    results = v.decode(H264, *made.packets, width=WIDTH, height=HEIGHT, **fields)
    assert pictures(results) == wanted(made.frames, format=v.NV21, stride=256, rows=144)


def test_scaling_is_bilinear():
    made, size = clip(H264), {"width": 96, "height": 64, "width_stride": 96, "height_stride": 64}
    y, u, w = made.frames[0]
    planes = cv2.resize(y, (96, 64)), cv2.resize(u, (48, 32)), cv2.resize(w, (48, 32))
    (result,) = v.decode(H264, made.packets[0], **size)
    error = np.frombuffer(result.data, np.uint8) - np.int16(list(v.semi_planar(planes)))
    assert abs(error).max() <= 1


@each(("format", "matrix"), [(v.RGB, 0), (v.BGR, 3)])
def test_rgb_follows_the_channels_matrix(format, matrix):
    y, *chroma = (plane.astype(float) for plane in clip(H264).frames[0])
    cb, cr = (np.kron(plane, np.ones((2, 2))) - 128 for plane in chroma)
    kr, kb = (0.2126, 0.0722) if matrix else (0.299, 0.114)
    if matrix:
        y, cb, cr = (y - 16) * 255 / 219, cb * 255 / 224, cr * 255 / 224
    r, b = y + 2 * (1 - kr) * cr, y + 2 * (1 - kb) * cb
    rgb = np.dstack([r, (y - kr * r - kb * b) / (1 - kr - kb), b]).clip(0, 255)
    with channel(Decoder, entype=H264, out_pic_format=format, matrix=matrix) as decoder:
        (result,) = decoder.decode(clip(H264).packets[0])
    rows = np.frombuffer(result.data, np.uint8).reshape(HEIGHT, 208, 3)
    assert abs(rows[:, :WIDTH, :: 1 if format == v.RGB else -1] - rgb).max() <= 0.51
    assert not rows[:, WIDTH:].any()


@both
@pytest.mark.misuse("video-stream")
def test_only_the_first_of_several_frames_is_decoded(codec):
    made = clip(codec)
    assert pictures(v.decode(codec, b"".join(made.packets))) == wanted(made.frames[:1])


@both
def test_the_same_key_frame_again_and_again(codec):
    made = clip(codec)
    assert pictures(v.decode(codec, *made.packets[:1] * 10)) == wanted(made.frames[:1]) * 10


def split_off_headers(packet):
    at = packet.rindex(b"\0\0\1")
    return packet[:at], packet[at:]


@both
def test_a_packet_without_a_slice_goes_in_front_of_the_next(codec):
    made = clip(codec)
    results = v.decode(codec, *split_off_headers(made.packets[0]), *made.packets[1:])
    assert_failed(results[0], NO_PICTURE)
    assert pictures(results) == wanted(made.frames)


def test_at_most_a_mebibyte_is_kept():
    filler = b"\0\0\1\x0c" + b"\xff" * 600_000 + b"\x80"
    results = v.decode(H264, filler, filler, clip(H264).packets[0])
    assert [result.ret_code for result in results] == [NO_PICTURE, FAILED, 0]


def with_lengths(packet):
    units = [unit.rstrip(b"\0") for unit in packet.split(b"\0\0\1")[1:]]
    return b"".join(len(unit).to_bytes(4, "big") + unit for unit in units)


BAD_PACKETS = {
    "no start code": lambda codec: b"\x55" * 99,
    "another codec": lambda codec: clip(H264 - codec).packets[0],
    "another codec than": lambda codec: clip(H264 - codec).packets[1],
    "length prefixes": lambda codec: with_lengths(clip(codec).packets[0]),
    "damaged": lambda codec: (p := clip(codec).packets[0])[: len(p) * 2 // 3],
    "must be 4:2:0": lambda codec: clip(codec, pixels="yuv444p").packets[0],
    "needs 184320 bytes": lambda codec: clip(codec, 384, 320).packets[0],
}


@both
@each("cause", BAD_PACKETS)
@pytest.mark.misuse("video-stream")
def test_a_bad_packet_costs_only_its_own_frame(codec, cause, capfd):
    made = clip(codec)
    results = v.decode(codec, *made.packets[:12], BAD_PACKETS[cause](codec), *made.packets[12:])
    assert sorted(result.user for result in results) == list(range(15))
    assert_failed(next(result for result in results if result.user == 12))
    assert pictures(results) == wanted(made.frames)
    (line,) = [line for line in capfd.readouterr().err.splitlines() if "error" in line]
    assert "packet 12 gets RetCode 1" in line and cause in line


@both
@each("number", [4, 6], ids=["P", "B"])
def test_damage_spares_the_frames_that_wait_for_display(codec, number):
    made = clip(codec)
    packets = made.packets * 4
    number += 3 * v.FRAMES
    packets[number] = packets[number][: len(packets[number]) // 2]
    results = {result.user: result for result in v.decode(codec, *packets)}
    assert_failed(results[number])
    for earlier in [*range(number), 54, 55]:
        planes = made.frames[made.order.index(earlier % v.FRAMES)]
        assert results[earlier].data == v.semi_planar(planes), earlier


@both
def test_a_stream_that_is_joined_late_starts_at_its_next_key_frame(codec):
    made = clip(codec)
    headers = split_off_headers(made.packets[0])[0]
    results = v.decode(codec, headers + made.packets[1], *made.packets[2:])
    assert sorted(r.user for r in results if r.ret_code == FAILED) == list(range(11))
    assert pictures(results) == wanted(made.frames[12:])


def test_a_packet_with_no_picture_32_packets_later_has_failed(capfd):
    made, delimiter = clip(H264), b"\0\0\1\x09\xf0"
    results = v.decode(H264, made.packets[0], *[delimiter] * 40)  # B-frames hold the first back.
    assert [result.user for result in results] == [*range(1, 33), 0, *range(33, 41)]
    assert_failed(results[32])
    assert "32 packets later" in capfd.readouterr().err


@both
def test_a_new_resolution(codec):
    first, second = clip(codec), clip(codec, 144, 176)
    results = v.decode(codec, *first.packets, *second.packets)
    assert pictures(results) == wanted(first.frames + second.frames)


def test_a_skipped_frame_is_decoded_and_keeps_its_place():
    made = clip(H264)
    with channel(Decoder, entype=H264) as decoder:
        ok(media.vdec_send_skipped_frame(decoder.desc, v.new_packet(made.packets[0]), 0, "key"))
        decoder.send(*made.packets[1:])
        end = v.set_fields("dvpp_set_stream_desc_", media.dvpp_create_stream_desc(), eos=9)
        assert media.dvpp_get_stream_desc_eos(end) == 1
        fails(media.vdec_send_skipped_frame(decoder.desc, end, 0, None), 200006, "Eos")
        ok(media.dvpp_destroy_stream_desc(end))
    assert (decoder.results[0].user, decoder.results[0].skipped) == ("key", True)
    assert pictures(decoder.results[1:]) == wanted(made.frames[1:])


@each("mode", [0, 1])
def test_mode_0_keeps_its_newest_callback(mode):
    with channel(Decoder, entype=H264, out_mode=mode) as decoder:
        decoder.send(*clip(H264, bframes=0).packets[:3])
        deadline = time.monotonic() + 30
        while len(decoder.results) < 2 + mode and time.monotonic() < deadline:
            time.sleep(0.01)
        time.sleep(0.05)
        assert len(decoder.results) == 2 + mode
    assert len(decoder.results) == 3


def test_a_send_waits_while_32_callbacks_are_queued():
    gate, sent = threading.Event(), []
    with channel(Decoder, gate, entype=H264, out_mode=1) as decoder:
        frames = [(v.new_packet(b"\0\0\1\x09\xf0"), v.new_picture()) for _ in range(50)]

        def send_all():
            for frame in frames:
                sent.append(media.vdec_send_frame(decoder.desc, *frame, 0, None))

        sender = threading.Thread(target=send_all)
        sender.start()
        while len(sent) < 32:
            time.sleep(0.01)
        time.sleep(0.1)
        before = len(sent)
        gate.set()
        sender.join()
    assert (before, sent, len(decoder.results)) == (32, [0] * 50, 50)


@each(
    ("fields", "code", "words"),
    [
        ({"width": 200}, INVALID, "set all four"),
        ({"format": 0}, 507018, "format 0"),
        ({"data": 0}, INVALID, "NULL data"),
        ({"size": 0}, INVALID, "size 0"),
        (
            {"width": 64, "height": 64, "width_stride": 48, "height_stride": 64},
            INVALID,
            "stride 48",
        ),
        (
            {"width": 640, "height": 64, "width_stride": 640, "height_stride": 640},
            INVALID,
            "614400",
        ),
    ],
)
@pytest.mark.misuse("video-stream")
def test_a_refused_send_gets_no_callback(fields, code, words):
    with channel(Decoder, entype=H264) as decoder:
        frame = v.new_packet(clip(H264).packets[0]), v.new_picture(**fields)
        fails(media.vdec_send_frame(decoder.desc, *frame, 0, None), code, words)
        empty = media.dvpp_create_stream_desc()
        fails(media.vdec_send_skipped_frame(decoder.desc, empty, 0, None), INVALID, "size 0")
    assert decoder.results == []


def test_the_rules_of_a_channel():
    with channel(Decoder, channel_id=7) as first:
        thread = media.vdec_get_channel_desc_thread_id(first.desc)
        assert media.vdec_get_channel_desc_callback(first.desc) == first.callback
        assert media.vdec_get_channel_desc_param(first.desc, 4) == (7, 0)
        fails(media.vdec_destroy_channel_desc(first.desc), INVALID, "has a channel")
        fails(media.vdec_create_channel(first.desc), INVALID, "has a channel")
        fails(media.vdec_set_channel_desc_out_mode(first.desc, 2), INVALID, "OutMode is 2")
        fails(media.vdec_set_channel_desc_channel_id(first.desc, 256), INVALID, "ChannelId is 256")
        fails(
            media.vdec_set_channel_desc_out_pic_format(first.desc, 3), 100027, "OutPicFormat is 3"
        )
        wrong = {
            "ChannelId 7": {"channel_id": 7},
            "EnType 4": {"entype": 4},
            "ThreadId": {"thread_id": 0},
        }
        for words, fields in wrong.items():
            second = Decoder(thread, **fields)
            fails(media.vdec_create_channel(second.desc), INVALID, words)
            fails(media.vdec_destroy_channel(second.desc), INVALID, "no channel")
            ok(media.vdec_destroy_channel_desc(second.desc))
    ok(media.vdec_destroy_channel_desc(0) or media.vdec_destroy_frame_config(0))


def test_destroying_the_context_drops_callbacks_that_nobody_takes():
    context, _ = acl.rt.create_context(0)
    with v.callback_thread(gate := threading.Event()) as thread:
        decoder = Decoder(thread, entype=H264, out_mode=1)
        ok(media.vdec_create_channel(decoder.desc))
        decoder.send(b"\0\0\1\x09\xf0")
        ok(acl.rt.destroy_context(context))
        gate.set()
        fails(media.vdec_destroy_channel(decoder.desc), 107012, "never got their callback")
    assert decoder.results == [] and media.vdec_destroy_channel_desc(decoder.desc) == 0
