"""What checked mode says about contexts, devices, lifetimes, slips and the named chip.

Each case runs right and then wrong, in a new process, and only the wrong run may get a remark.
"""

import multiprocessing
import os
import re
import tempfile
import threading
from functools import partial
from pathlib import Path

import acl
import aclnn
import numpy as np
import pytest
from command import softacl
from library import in_new_process
from models import atc, convert, identity, make_model, node, tensor
from test_acl import TO_DEVICE, TO_HOST, dataset_of, value_of
from video_support import ok

each = pytest.mark.parametrize
DYNAMIC = "aipp_op { aipp_mode: dynamic max_src_image_size: 99999 }"
YUV_TO_RGB = 256, 0, 359, 256, -88, -183, 256, 454, 0
RGB_TO_YUV = 77, 150, 29, -43, -85, 128, 128, -107, -21


def block(size=64):
    ptr = value_of(acl.rt.malloc(size, 0))
    ok(acl.rt.memset(ptr, size, 0, size))
    return ptr


def load(model, aipp=None, **flags):
    with tempfile.TemporaryDirectory() as folder:
        return value_of(acl.mdl.load_from_file(str(convert(Path(folder), model, aipp, **flags))))


def zeros(*sizes):
    return dataset_of(*(np.zeros(size, np.uint8) for size in sizes))


def on_a_new_thread(wrong, action):
    context, ptr, model = value_of(acl.rt.get_context()), block(), load(identity([4]))
    sets = zeros(16), zeros(16)
    actions = {
        "copy": lambda: acl.rt.memcpy(ptr, 8, ptr + 8, 8, 3),
        "set": lambda: acl.rt.memset(ptr, 8, 0, 8),
        "load": lambda: load(identity([4])),
        "run": lambda: acl.mdl.execute(model, *sets),
        "unload": lambda: acl.mdl.unload(model),
    }
    thread = threading.Thread(
        target=lambda: (wrong or acl.rt.set_context(context), actions[action]())
    )
    thread.start()
    thread.join()


def unload_elsewhere(wrong):
    model = load(identity([4]))
    ok(acl.rt.create_context(0)[1] if wrong else 0)
    ok(acl.mdl.unload(model) or acl.rt.set_device(0))


def one_model_on_two_streams(wrong):
    model, streams = load(identity([4])), [value_of(acl.rt.create_stream()) for _ in range(2)]
    for stream, sets in [(stream, (zeros(16), zeros(16))) for stream in streams]:
        ok(acl.mdl.execute_async(model, *sets, stream))
        ok(0 if wrong else acl.rt.synchronize_stream(stream))
    ok(acl.rt.synchronize_device())


def across_devices(wrong, use):
    ptr, event = block(), value_of(acl.rt.create_event())
    ok(acl.rt.set_device(1))
    if use == "memory":
        ok(0 if wrong else acl.rt.device_enable_peer_access(0, 0))
        ok(acl.rt.memset_async(ptr, 8, 0, 8, 0) or acl.rt.device_disable_peer_access(0))
    else:
        ok(acl.rt.record_event(event if wrong else value_of(acl.rt.create_event()), 0))
    ok(acl.rt.reset_device(1) or acl.rt.set_device(0))


def after_the_last_reset(wrong, use):
    ok(acl.rt.set_device(1) or acl.rt.set_device(1))
    ptr = block()
    ok(acl.rt.reset_device(1) or (acl.rt.reset_device(1) if wrong else 0) or acl.rt.set_device(0))
    ok(use(ptr) or (0 if wrong else acl.rt.reset_device(1)))


def after_finalize(wrong):
    ptr = value_of(acl.rt.malloc_host(8))
    ok(acl.finalize() if wrong else 0)
    ok(acl.rt.free_host(ptr) or (acl.init() or acl.rt.set_device(0) if wrong else 0))


def refill_a_source(wrong, size=64):
    host, device = value_of(acl.rt.malloc_host(size)), block(size)
    view, other = acl.util.ptr_to_numpy(host, (size,), 2), value_of(acl.rt.create_stream())
    # Queued work may fill the source, before the copy and after it.
    ok(acl.rt.memset_async(device, size, 1, size, 0))
    ok(acl.rt.memcpy_async(host, size, device, size, TO_HOST, 0))
    ok(acl.rt.memcpy_async(device, size, host, size, TO_DEVICE, 0))
    ok(acl.rt.memset_async(host, size, 2, size, 0) or acl.rt.synchronize_stream(0))
    ok(acl.rt.memcpy_async(device, size, host, size, TO_DEVICE, 0))
    ok(acl.rt.synchronize_stream(other if wrong else 0))
    view[size // 2 :] = 3
    ok(acl.rt.synchronize_stream(0))


def fill_a_source_behind_an_event(wrong):
    host, device = value_of(acl.rt.malloc_host(8)), block()
    event, other = value_of(acl.rt.create_event_with_flag(1)), value_of(acl.rt.create_stream())
    ok(0 if wrong else acl.rt.stream_wait_event(0, event))
    ok(acl.rt.memcpy_async(device, 8, host, 8, TO_DEVICE, 0))
    acl.util.ptr_to_numpy(host, (8,), 2)[:] = 3
    ok(acl.rt.record_event(event, other) or acl.rt.synchronize_device())


def outgrow_an_output(wrong):
    model = load(make_model([node("NonZero", "x", "y")], [tensor("x", [4])], ["y"]))
    outputs, ptr = acl.mdl.create_dataset(), value_of(acl.rt.malloc(64, 0))
    acl.mdl.add_dataset_buffer(outputs, acl.create_data_buffer(ptr, 8 if wrong else 32))
    ok(acl.mdl.execute(model, dataset_of(np.ones(4, np.float32)), outputs))


def partly_written(wrong, written, aipp=None):
    """Each of two images has 16 rows, of which AIPP uses the first 8."""
    size = 16 * 16 * (3 if aipp else 12)
    model, ptr = (
        load(identity([2, 3, 8 if aipp else 16, 16]), aipp),
        value_of(acl.rt.malloc(2 * size, 0)),
    )
    for start, end in written if wrong else [(0, 0.5), (1, 1.5)] if aipp else [(0, 2)]:
        ok(acl.rt.memset(ptr + int(start * size), size * 2, 0, int((end - start) * size)))
    inputs = acl.mdl.create_dataset()
    acl.mdl.add_dataset_buffer(inputs, acl.create_data_buffer(ptr, 2 * size))
    ok(acl.mdl.execute(model, inputs, zeros(1 << 13)))


CROPPED = """aipp_op { aipp_mode: static input_format: RGB888_U8 src_image_size_w: 16
    src_image_size_h: 16 crop: true crop_size_w: 16 crop_size_h: 8 }"""


def dynamic_aipp(wrong, slip, format=3, size=None, dtype=np.float32, **flags):
    model = load(identity([2, 3, 20, 20], dtype=dtype), DYNAMIC, **flags)
    inputs, aipp = zeros(size if wrong and size else 2400, 999), acl.mdl.create_aipp(2)
    ok(acl.mdl.set_aipp_input_format(aipp, format) or acl.mdl.set_aipp_src_image_size(aipp, 20, 20))
    if format == 1:
        ok(acl.mdl.set_aipp_csc_params(aipp, 1, *YUV_TO_RGB, 0, 0, 0, 0, 128, 128))
    for i in range(2 * (dtype == np.float32)):
        ok(acl.mdl.set_aipp_pixel_var_reci(aipp, 0.02, 0.02, 0.02, 0, i))
    for name, *values in slip if wrong else []:
        ok(getattr(acl.mdl, f"set_aipp_{name}")(aipp, *values))
    ok(
        acl.mdl.set_input_aipp(model, inputs, 1, aipp)
        or acl.mdl.execute(model, inputs, zeros(9600))
    )


def slip(*calls, **options):
    return partial(dynamic_aipp, slip=calls, **options)


def factors(*values):
    return [("pixel_var_reci", *values, i) for i in range(2)]


def quantise_by(wrong, scale):
    x, scales = aclnn.Tensor(np.ones(4, np.float32)), np.float32([1, 1, scale if wrong else 1, 1])
    result = aclnn.Tensor(np.zeros(4, np.int8))
    aclnn.run("aclnnQuantize", x, aclnn.Tensor(scales), None, 2, 0, result)


def convert_for(wrong, soc, **flags):
    load(identity([1, 3, 8, 8]), soc_version=soc, **flags if wrong else {})


CASES = [
    *[
        (partial(on_a_new_thread, action=action), "check[context]", "has no context")
        for action in ("copy", "set", "load", "run", "unload")
    ],
    (unload_elsewhere, "check[context]", "in another context"),
    (one_model_on_two_streams, "check[stream-race]", "the model's workspace"),
    (partial(across_devices, use="memory"), "check[wrong-device]", "is memory of device 0"),
    (partial(across_devices, use="event"), "check[wrong-device]", "event is of device 0"),
    (
        partial(after_the_last_reset, use=acl.rt.free),
        "check[lifetime]",
        "before device 1 was reset",
    ),
    (
        partial(after_the_last_reset, use=lambda p: acl.rt.memset(p, 1, 0, 1)),
        "check[lifetime]",
        "devPtr",
    ),
    (after_finalize, "check[lifetime]", "after aclFinalize"),
    (refill_a_source, "check[missing-sync]", "changed src"),
    (partial(refill_a_source, size=1 << 22), "check[missing-sync]", "changed src"),
    (fill_a_source_behind_an_event, "check[missing-sync]", "changed src"),
    (outgrow_an_output, "check[overrun]", "states 8 bytes"),
    (partial(partly_written, written=[(0, 1.25)], aipp=CROPPED), "check[uninitialised]", "192 of"),
    (
        partial(partly_written, written=[(0, 0.5)], aipp=CROPPED),
        "note[uninitialised]",
        "short last",
    ),
    (partial(partly_written, written=[(0, 1.25)]), "check[uninitialised]", "2304 of"),
    (partial(partly_written, written=[(0, 1)]), "note[uninitialised]", "short last"),
    *[
        (partial(quantise_by, scale=float(scale)), "note[suspicious]", f"scales[2] is {scale}")
        for scale in ("0", "inf", "nan")
    ],
    *[
        (case, "note[suspicious]", words)
        for words, case in {
            "image 0 is normalised, and image 1": slip(("pixel_var_reci", 1, 1, 1, 1, 1)),
            "count from 0": slip(*factors(1, 0.02, 0.02, 0.02)),
            "var_reci_chn_2 is left at 1": slip(*factors(0.02, 0.02, 1, 1)),
            "always 0": slip(*factors(0, 0, 0, 0)),
            "is 58, which multiplies": slip(*factors(58, 57, 57, 1)),
            "takes UINT8": slip(*factors(0.5, 0.5, 0.5, 1), dtype=np.uint8),
            "the source is RGB": slip(("csc_params", 1, *YUV_TO_RGB, 0, 0, 0, 0, 128, 128)),
            "the source is YUV": slip(
                ("csc_params", 1, *RGB_TO_YUV, 0, 128, 128, 0, 0, 0), format=1
            ),
            "input biases": slip(("csc_params", 1, *YUV_TO_RGB, 0, 128, 128, 0, 0, 0), format=1),
            "output biases": slip(("csc_params", 1, *RGB_TO_YUV, 0, 0, 0, 0, 128, 128)),
            "all zeros": slip(("csc_params", 1, *[0] * 15)),
            "ax_swap_switch has no effect": slip(("ax_swap_switch", 1)),
            "size of float32 data": slip(size=9600),
            "at strides 32x32": slip(size=2 * 32 * 48, format=1),
        }.items()
    ],
    (
        slip(*[("scf_params", 1, 20, 20, 20, 20, i) for i in (0, 1)], soc_version="Ascend310B4"),
        "check[chip-limit]",
        "resizes",
    ),
    (
        partial(convert_for, soc="Ascend310", input_shape="x0:1~2,3,8,8"),
        "check[chip-limit]",
        "range",
    ),
    (
        partial(convert_for, soc="Ascend310B4", input_shape="x0:1~2,3,8,8"),
        "note[chip-limit]",
        "9.2",
    ),
    (partial(convert_for, soc="Ascend950PR_9599", aipp=DYNAMIC), "check[chip-limit]", "950 lacks"),
]


def too_many(wrong, create, destroy, most):
    for handle in [value_of(create()) for _ in range(most + wrong)]:
        ok(destroy(handle))


def wait_for_an_event(wrong):
    event = value_of(acl.rt.create_event_with_flag(8 if wrong else 9))
    ok(acl.rt.record_event(event, 0) or acl.rt.stream_wait_event(0, event))


def reset_an_event(wrong):
    create = acl.rt.create_event_ex_with_flag if wrong else acl.rt.create_event_with_flag
    ok(acl.rt.reset_event(value_of(create(1)), 0))


CHIP_CASES = [
    (
        partial(too_many, create=acl.rt.create_stream, destroy=acl.rt.destroy_stream, most=1024),
        "1024 streams",
    ),
    (
        partial(too_many, create=acl.rt.create_event, destroy=acl.rt.destroy_event, most=1023),
        "1023 events",
    ),
    (wait_for_an_event, "without ACL_EVENT_SYNC"),
    (reset_an_event, "refuses to reset"),
    (lambda wrong: convert_for(False, "Ascend310" if wrong else "Ascend310P1"), "another family"),
]
CHIP_CASES = [(case, "check[chip-limit]", words) for case, words in CHIP_CASES]


def run_case(case):
    ok(acl.init() or acl.rt.set_device(0))
    for wrong in False, True:
        case(wrong)
        os.write(2, b"\f")


def run_cases(name):
    """Each case has a process of its own, since a process reports each call site only once."""
    for case, _, _ in globals()[name]:
        child = multiprocessing.get_context("fork").Process(target=run_case, args=[case])
        child.start()
        child.join()
        assert child.exitcode == 0


@each(("name", "soc"), [("CASES", ""), ("CHIP_CASES", "Ascend310P3")])
def test_only_the_mistakes_are_named(name, soc):
    settings = {"SOFTACL_CHECK": "warn", "SOFTACL_SOC": soc, "SOFTACL_DEVICE_COUNT": "2"}
    parts = in_new_process(run_cases, name, **settings).stderr.split("\f")
    for (_, kind, words), right, wrong in zip(
        globals()[name], parts[:-1:2], parts[1::2], strict=True
    ):
        assert (right, set(re.findall(r"softacl: (\w+\[.*?\])", wrong))) == ("", {kind}), words
        assert words in wrong, wrong


def leave_objects(config):
    ok(0 if config is None else acl.init(config))
    ok(acl.rt.set_device(0) if not config else 0)
    ok(acl.rt.memset(acl.rt.malloc_host(8)[0], 8, 0, 8))
    for _ in range(3):
        acl.media.dvpp_create_batch_pic_desc(4)
    load(identity([4]))


def test_initialising_a_default_device_and_leaks(tmp_path):
    (tmp_path / "acl.json").write_text('{"defaultDevice": {"default_device": "0"}}')
    for config in None, "", str(tmp_path / "acl.json"):
        said = in_new_process(leave_objects, config, SOFTACL_CHECK="warn").stderr
        assert re.findall(r"check\[.*", said) == [
            "check[lifetime]: aclrtSetDevice: it comes before aclInit"
        ] * (config is None)
        assert re.findall(r"note\[leak\].*: (\d) of the objects \((\w+)", said) == [
            ("3", "acldvppBatchPicDesc"),
            ("1", "model"),
        ]


STATIC = "aipp_mode: static input_format: YUV420SP_U8"


@each(
    ("settings", "words"),
    [
        ("csc_switch: true matrix_r0c0: 256", "only partly given, so matrix_r0c1 takes"),
        ("matrix_r0c0: 256", "no effect without csc_switch"),
        ("mean_chn_1: 1 mean_chn_2: 1 mean_chn_3: 1", "count from 0"),
        ("var_reci_chn_0: 58", "multiplies levels"),
    ],
)
def test_atc_and_the_command_warn_of_a_slip(settings, words, tmp_path):
    said = atc(tmp_path, identity([1, 3, 8, 8]), f"aipp_op {{ {STATIC} {settings} }}")
    assert said.returncode == 0 and words in said.stderr
    (tmp_path / "frame.nv12").write_bytes(bytes(96))
    shown = "aipp", "aipp.cfg", "frame.nv12", "--size", "8"
    assert words in softacl(*shown, cwd=tmp_path).stderr


@each(
    ("width", "settings", "words"),
    [
        (96, "src_image_size_w: 64 src_image_size_h: 16 padding: true left_padding_size: 32", ""),
        (
            98,
            "src_image_size_w: 64 src_image_size_h: 16 padding: true left_padding_size: 34",
            "by 34",
        ),
        (
            1082,
            "src_image_size_w: 1080 src_image_size_h: 16 padding: true left_padding_size: 2",
            "1082",
        ),
        (32, "src_image_size_w: 64 src_image_size_h: 16 resize: true", "AIPP resizes"),
    ],
)
def test_atc_warns_of_what_the_named_chip_refuses(width, settings, words, tmp_path):
    model, config = identity([1, 3, 16, width]), f"aipp_op {{ {STATIC} {settings} }}"
    assert atc(tmp_path, model, config).stderr == ""
    said = atc(tmp_path, model, config, soc_version="Ascend310P3").stderr
    assert words in said and bool(words) == bool(said)
    assert "no chip that softacl knows" in atc(tmp_path, model, config, soc_version="310P").stderr
