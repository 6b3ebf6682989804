"""Classifies a JPEG with the acl module: DVPP decodes and scales it, dynamic AIPP normalises it,
and a callback on a thread of its own prints the result.

usage: acl_classify.py MODEL.om LABELS.txt PICTURE.jpg
"""

from __future__ import annotations

import sys
import threading
from array import array
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import acl

# The module has no constants, so each program names the numbers that it uses.
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2
MALLOC_HUGE_FIRST = 0
CALLBACK_BLOCK = 1
NV12 = 1  # For DVPP and for AIPP alike.
SIDE = 224

Value = TypeVar("Value")
cleanup = ExitStack()


def check(ret: int) -> None:
    if ret != 0:
        raise RuntimeError(f"{ret}: {acl.get_recent_err_msg()}")


def value_of(result: tuple[Value, int]) -> Value:
    check(result[1])
    return result[0]


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def dvpp_memory(size: int) -> int:
    ptr = value_of(acl.media.dvpp_malloc(size))
    cleanup.callback(acl.media.dvpp_free, ptr)
    return ptr


def device_memory(size: int) -> int:
    ptr = value_of(acl.rt.malloc(size, MALLOC_HUGE_FIRST))
    cleanup.callback(acl.rt.free, ptr)
    return ptr


def nv12_picture(width: int, height: int, width_stride: int, height_stride: int) -> int:
    size = width_stride * height_stride * 3 // 2
    picture = acl.media.dvpp_create_pic_desc()
    cleanup.callback(acl.media.dvpp_destroy_pic_desc, picture)
    check(acl.media.dvpp_set_pic_desc_data(picture, dvpp_memory(size)))
    check(acl.media.dvpp_set_pic_desc_size(picture, size))
    check(acl.media.dvpp_set_pic_desc_format(picture, NV12))
    check(acl.media.dvpp_set_pic_desc_width(picture, width))
    check(acl.media.dvpp_set_pic_desc_height(picture, height))
    check(acl.media.dvpp_set_pic_desc_width_stride(picture, width_stride))
    check(acl.media.dvpp_set_pic_desc_height_stride(picture, height_stride))
    return picture


def decode_and_scale(jpeg: bytes, stream: int) -> int:
    """Returns the middle of the picture, as ImageNet models were trained on it."""
    channel = acl.media.dvpp_create_channel_desc()
    cleanup.callback(acl.media.dvpp_destroy_channel_desc, channel)
    check(acl.media.dvpp_create_channel(channel))
    cleanup.callback(acl.media.dvpp_destroy_channel, channel)

    host, size = acl.util.bytes_to_ptr(jpeg), len(jpeg)
    width, height, _, ret = acl.media.dvpp_jpeg_get_image_info(host, size)
    check(ret)
    data = dvpp_memory(size)
    check(acl.rt.memcpy(data, size, host, size, HOST_TO_DEVICE))
    # A 310 aligns rows to 128 bytes, and later chips to 64.
    alignment = 128 if acl.get_soc_name() == "Ascend310" else 64
    decoded = nv12_picture(width, height, round_up(width, alignment), round_up(height, 16))
    check(acl.media.dvpp_jpeg_decode_async(channel, data, size, decoded, stream))

    side = min(width, height) * 7 // 16 * 2
    left, top = (width - side) // 4 * 2, (height - side) // 4 * 2
    area = acl.media.dvpp_create_roi_config(left, left + side - 1, top, top + side - 1)
    cleanup.callback(acl.media.dvpp_destroy_roi_config, area)
    scaled = nv12_picture(SIDE, SIDE, SIDE, SIDE)
    check(acl.media.dvpp_vpc_crop_async(channel, decoded, scaled, area, stream))
    return scaled


def dataset_of(*blocks: tuple[int, int]) -> int:
    dataset = acl.mdl.create_dataset()
    cleanup.callback(acl.mdl.destroy_dataset, dataset)
    for ptr, size in blocks:
        buffer = acl.create_data_buffer(ptr, size)
        cleanup.callback(acl.destroy_data_buffer, buffer)
        value_of(acl.mdl.add_dataset_buffer(dataset, buffer))
    return dataset


def make_inputs(model: int, desc: int, picture: int) -> int:
    index = value_of(acl.mdl.get_input_index_by_name(desc, "ascend_dynamic_aipp_data"))
    size = acl.mdl.get_input_size_by_index(desc, index)
    pixels = acl.media.dvpp_get_pic_desc_data(picture), acl.media.dvpp_get_pic_desc_size(picture)
    inputs = dataset_of(pixels, (device_memory(size), size))
    aipp = acl.mdl.create_aipp(1)
    cleanup.callback(acl.mdl.destroy_aipp, aipp)
    check(acl.mdl.set_aipp_input_format(aipp, NV12))
    check(acl.mdl.set_aipp_src_image_size(aipp, SIDE, SIDE))
    # Full-range BT.601, times 256; then the output's biases and the input's.
    matrix = 256, 0, 359, 256, -88, -183, 256, 454, 0
    check(acl.mdl.set_aipp_csc_params(aipp, 1, *matrix, 0, 0, 0, 0, 128, 128))
    check(acl.mdl.set_aipp_dtc_pixel_min(aipp, 123.675, 116.28, 103.53, 0, 0))
    check(acl.mdl.set_aipp_pixel_var_reci(aipp, 1 / 58.395, 1 / 57.12, 1 / 57.375, 1, 0))
    check(acl.mdl.set_input_aipp(model, inputs, index, aipp))
    return inputs


def print_best(args: list[Any]) -> None:
    ptr, size, labels = args
    raw = bytes(size)
    check(acl.rt.memcpy(acl.util.bytes_to_ptr(raw), size, ptr, size, DEVICE_TO_HOST))
    for score, label in sorted(zip(array("f", raw), labels), reverse=True)[:5]:
        print(f"  {score:7.2%}  {label}")


def serve_callbacks(args: list[Any]) -> None:
    context, done = args
    check(acl.rt.set_context(context))
    while not done.is_set():
        acl.rt.process_report(50)


def open_stream() -> int:
    """Returns a stream with a thread that runs its callbacks."""
    check(acl.init())
    cleanup.callback(acl.finalize)
    check(acl.rt.set_device(0))
    cleanup.callback(acl.rt.reset_device, 0)
    stream = value_of(acl.rt.create_stream())
    cleanup.callback(acl.rt.destroy_stream, stream)
    done = threading.Event()
    thread = value_of(
        acl.util.start_thread(serve_callbacks, [value_of(acl.rt.get_context()), done])
    )
    cleanup.callback(acl.util.stop_thread, thread)
    cleanup.callback(done.set)
    check(acl.rt.subscribe_report(thread, stream))
    cleanup.callback(acl.rt.unsubscribe_report, thread, stream)
    return stream


def main(model_path: str, labels_path: str, picture_path: str) -> None:
    stream = open_stream()
    model = value_of(acl.mdl.load_from_file(model_path))
    cleanup.callback(acl.mdl.unload, model)
    desc = acl.mdl.create_desc()
    cleanup.callback(acl.mdl.destroy_desc, desc)
    check(acl.mdl.get_desc(desc, model))

    inputs = make_inputs(model, desc, decode_and_scale(Path(picture_path).read_bytes(), stream))
    size = acl.mdl.get_output_size_by_index(desc, 0)
    scores = device_memory(size)
    check(acl.mdl.execute_async(model, inputs, dataset_of((scores, size)), stream))
    labels = Path(labels_path).read_text("utf-8").splitlines()
    check(acl.rt.launch_callback(print_best, [scores, size, labels], CALLBACK_BLOCK, stream))
    check(acl.rt.synchronize_stream(stream))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with cleanup:
        main(*sys.argv[1:])
