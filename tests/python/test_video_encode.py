"""Encoding, judged by ffprobe and by the distance from the source."""

import threading

import acl
import numpy as np
import pytest
import video_support as v
from acl import media
from video_support import H264, H265, HEIGHT, WIDTH, Encoder, channel, ok

each = pytest.mark.parametrize


def sources():
    return v.planes_of(
        v.tool("ffmpeg", *v.source(WIDTH, HEIGHT), "-f", "rawvideo", "-"), WIDTH, HEIGHT
    )


@each("format", [v.NV12, v.NV21])
@each(("codec", "profile"), [(H265, "Main"), (1, "Constrained Baseline"), (2, "Main"), (3, "High")])
def test_ffprobe_accepts_the_stream_at_30_db(codec, profile, format, tmp_path):
    frames = sources()
    with channel(Encoder, entype=codec, pic_format=format, key_frame_interval=5) as encoder:
        for i, planes in enumerate(frames):
            if i == 12:
                ok(encoder.try_to_send(0, eos=1))
                assert len(encoder.results) == 12
            # The height stride does not count.
            picture = v.new_picture(v.semi_planar(planes, format), height_stride=144)
            ok(encoder.try_to_send(picture, i, force_i_frame=i == 3))
    assert [(result.user, result.ret_code) for result in encoder.results] == [
        (i, 0) for i in range(14)
    ]

    path = tmp_path / ("out.h264" if codec else "out.h265")
    path.write_bytes(b"".join(result.data for result in encoder.results))
    found = v.probe(path, "stream=profile,width,height,has_b_frames:frame=key_frame")
    assert found["streams"] == [
        {"profile": profile, "width": WIDTH, "height": HEIGHT, "has_b_frames": 0}
    ]
    assert [i for i, frame in enumerate(found["frames"]) if frame["key_frame"]] == [0, 3, 8, 12]
    decoded = v.planes_of(v.tool("ffmpeg", "-i", path, "-f", "rawvideo", "-"), WIDTH, HEIGHT)
    for ours, theirs in zip(sum(decoded, ()), sum(frames, ()), strict=True):
        assert np.mean((ours - theirs.astype(float)) ** 2) < 255**2 / 1000

    path.write_bytes(encoder.results[8].data)  # A key frame carries the parameter sets.
    assert len(v.probe(path, "frame=key_frame")["frames"]) == 1


def test_the_rate_is_what_is_asked_for():
    def bytes_at(rate):
        noise = np.random.default_rng(0).integers(0, 256, (30, 208 * HEIGHT * 3 // 2), np.uint8)
        with channel(Encoder, entype=H264, max_bit_rate=rate, src_rate=10) as encoder:
            for frame in noise:
                ok(encoder.try_to_send(v.new_picture(frame.tobytes())))
        return sum(len(result.data) for result in encoder.results)

    for rate in 200, 800:
        assert 0.6 < bytes_at(rate) / (rate * 1000 / 8 * 3) < 1.4


def test_packets_lie_in_the_programs_buffer():
    size = 5 << 20
    buffer, _ = media.dvpp_malloc(size)
    outputs = []
    for fields in {}, {"buf_addr": buffer, "buf_size": size}:
        with channel(Encoder, entype=H264, **fields) as encoder:
            for planes in sources():
                ok(encoder.try_to_send(v.new_picture(v.semi_planar(planes))))
        outputs.append([result.data for result in encoder.results])
    assert outputs[0] == outputs[1] and {result.ptr for result in encoder.results} == {buffer}
    ok(media.dvpp_free(buffer))


@pytest.mark.misuse("missing-sync")
def test_the_input_may_be_freed_right_after_the_send():
    outputs = [], []
    for early, output in enumerate(outputs):

        def keep(_, packet, output):
            size = media.dvpp_get_stream_desc_size(packet)
            output.append(v.on_host(media.dvpp_get_stream_desc_data(packet), size))

        with channel(Encoder, gate := threading.Event(), entype=H264, callback=keep) as encoder:
            for planes in sources():
                ok(encoder.try_to_send(picture := v.new_picture(v.semi_planar(planes)), output))
                if early:
                    v.free_picture(picture)
            gate.set()
    assert outputs[0] == outputs[1] and len(outputs[0]) == v.FRAMES


@each(
    ("fields", "words"),
    [
        ({"pic_width": 201}, "PicWidth 201"),
        ({"pic_height": 0}, "PicHeight 0"),
        ({"pic_width": 8194}, "PicWidth 8194"),
        ({"key_frame_interval": 65537}, "KeyFrameInterval 65537"),
        ({"src_rate": 241}, "SrcRate 241"),
        ({"max_bit_rate": 1}, "MaxBitRate 1"),
        ({"buf_size": 5 << 20}, "both or neither"),
    ],
)
def test_a_wrong_setting_is_named(fields, words):
    encoder = Encoder(1, **fields)
    assert media.venc_create_channel(encoder.desc) == 100000 and words in acl.get_recent_err_msg()
    assert media.venc_set_channel_desc_buf_size(encoder.desc, 5 << 19) == 100000
    assert media.venc_set_channel_desc_rc_mode(encoder.desc, 3) == 100000
    assert media.venc_set_channel_desc_pic_format(encoder.desc, v.RGB) == 100027
    ok(media.venc_destroy_channel_desc(encoder.desc))


def test_a_wrong_picture_is_named():
    with channel(Encoder, entype=H264) as encoder:
        wrong = {
            "is 64x0": {"width": 64},
            "needs 40560": {"size": 40559},
            "stride 64": {"width_stride": 64},
        }
        for words, fields in wrong.items():
            assert encoder.try_to_send(v.new_picture(**fields)) == 100000
            assert words in acl.get_recent_err_msg()
        assert media.venc_send_frame(encoder.desc, v.new_picture(), 0, 0, None) == 100000
    assert encoder.results == []
