"""Pictures and video: the acldvpp, aclvdec and aclvenc calls."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from operator import index as as_int
from typing import TYPE_CHECKING, Any, SupportsIndex

from acl import _native, _raw, _support
from acl._media import *
from acl._support import Numbers

_Int = SupportsIndex
_Callback = Callable[[int, int, Any], object]


def dvpp_jpeg_encode_async(
    channel: _Int, src: _Int, data: _Int, size_ptr: _Int, config: _Int, stream: _Int, /
) -> int:
    """`size_ptr` is the address of 4 bytes that hold the capacity, and later the length."""
    return _raw.acldvppJpegEncodeAsync(channel, src, data, size_ptr, config, stream)


def _batch(
    call: Callable[..., int],
    channel: _Int,
    src: _Int,
    roi_counts: Numbers,
    dst: _Int,
    lists: list[Numbers],
    *rest: _Int,
) -> tuple[int, int]:
    counts = _support.c_array("I", "roi_counts", roi_counts)
    arrays = [_support.c_array("Q", "a list of areas or borders", handles) for handles in lists]
    # The library refuses NULL in the place of a list that is too short.
    addresses = [_support.address(a) if len(a) >= sum(counts) else 0 for a in arrays]
    status = call(channel, src, _support.address(counts), len(counts), dst, *addresses, *rest)
    return as_int(dst), status


def dvpp_vpc_batch_crop_async(
    channel: _Int, src: _Int, roi_counts: Numbers, dst: _Int, crops: Numbers, stream: _Int, /
) -> tuple[int, int]:
    return _batch(_raw.acldvppVpcBatchCropAsync, channel, src, roi_counts, dst, [crops], stream)


def dvpp_vpc_batch_crop_and_paste_async(
    channel: _Int,
    src: _Int,
    roi_counts: Numbers,
    dst: _Int,
    crops: Numbers,
    pastes: Numbers,
    stream: _Int,
    /,
) -> tuple[int, int]:
    call = _raw.acldvppVpcBatchCropAndPasteAsync
    return _batch(call, channel, src, roi_counts, dst, [crops, pastes], stream)


def dvpp_vpc_batch_crop_resize_async(
    channel: _Int,
    src: _Int,
    roi_counts: Numbers,
    dst: _Int,
    crops: Numbers,
    config: _Int,
    stream: _Int,
    /,
) -> tuple[int, int]:
    call = _raw.acldvppVpcBatchCropResizeAsync
    return _batch(call, channel, src, roi_counts, dst, [crops], config, stream)


def dvpp_vpc_batch_crop_resize_paste_async(
    channel: _Int,
    src: _Int,
    roi_counts: Numbers,
    dst: _Int,
    crops: Numbers,
    pastes: Numbers,
    config: _Int,
    stream: _Int,
    /,
) -> int:
    call = _raw.acldvppVpcBatchCropResizePasteAsync
    return _batch(call, channel, src, roi_counts, dst, [crops, pastes], config, stream)[1]


def dvpp_vpc_batch_crop_resize_make_border_async(
    channel: _Int,
    src: _Int,
    roi_counts: Numbers,
    dst: _Int,
    crops: Numbers,
    borders: Numbers,
    config: _Int,
    stream: _Int,
    /,
) -> tuple[int, int]:
    call = _raw.acldvppVpcBatchCropResizeMakeBorderAsync
    return _batch(call, channel, src, roi_counts, dst, [crops, borders], config, stream)


def _get_param(get: Callable[..., int], desc: _Int, number: _Int) -> tuple[int, int, int]:
    """Returns the value, its size and the status."""
    value, size = array("Q", [0]), array("Q", [0])
    status = get(desc, number, value.itemsize, _support.address(size), _support.address(value))
    return value[0], size[0], status


def _set_param(
    get: Callable[..., int], put: Callable[..., int], desc: _Int, number: _Int, value: _Int
) -> int:
    _, size, status = _get_param(get, desc, number)
    given = _support.c_array("I" if size == 4 else "Q", "value", [value])
    return status or put(desc, number, size, _support.address(given))


def dvpp_get_channel_desc_param(desc: _Int, param_type: _Int, /) -> tuple[int, int]:
    return _get_param(_raw.acldvppGetChannelDescParam, desc, param_type)[::2]


def dvpp_set_channel_desc_param(desc: _Int, param_type: _Int, value: _Int, /) -> int:
    calls = _raw.acldvppGetChannelDescParam, _raw.acldvppSetChannelDescParam
    return _set_param(*calls, desc, param_type, value)


# Video --------------------------------------------------------------------------------------------

_VDEC_CALLBACK_PTR, _VENC_CALLBACK_PTR = 3, 1

# The function of each channel description. A handle is never used again.
_callbacks: dict[int, _Callback] = {}


def _set_callback(put: Callable[..., int], native: int, desc: _Int, function: _Callback) -> int:
    _support.check_callable(function)
    status = put(desc, native)
    if not status:
        _callbacks[as_int(desc)] = function
    return status


def _destroyed(desc: _Int, status: int) -> int:
    if not status:
        _callbacks.pop(as_int(desc), None)
    return status


def _send(send: Callable[..., int], desc: _Int, *arguments: _Int, user_data: object) -> int:
    function = _callbacks.get(as_int(desc))
    return _support.with_callback(
        lambda source, result: function and function(source, result, user_data),
        lambda key: send(desc, *arguments, key),
    )


def vdec_set_channel_desc_callback(desc: _Int, function: _Callback, /) -> int:
    """It is called as `function(stream_desc, pic_desc, user_data)`."""
    return _set_callback(_raw.aclvdecSetChannelDescCallback, _native.ON_DECODED, desc, function)


def venc_set_channel_desc_callback(desc: _Int, function: _Callback, /) -> int:
    """It is called as `function(pic_desc, stream_desc, user_data)`."""
    return _set_callback(_raw.aclvencSetChannelDescCallback, _native.ON_ENCODED, desc, function)


def vdec_get_channel_desc_callback(desc: _Int, /) -> Any:
    return vdec_get_channel_desc_param(desc, _VDEC_CALLBACK_PTR)[0] or None


def venc_get_channel_desc_callback(desc: _Int, /) -> Any:
    return venc_get_channel_desc_param(desc, _VENC_CALLBACK_PTR)[0] or None


def vdec_get_channel_desc_param(desc: _Int, param_type: _Int, /) -> tuple[Any, int]:
    value, _, status = _get_param(_raw.aclvdecGetChannelDescParam, desc, param_type)
    is_function = value and param_type == _VDEC_CALLBACK_PTR
    return _callbacks.get(as_int(desc)) if is_function else value, status


def venc_get_channel_desc_param(desc: _Int, param_type: _Int, /) -> tuple[Any, int]:
    value, _, status = _get_param(_raw.aclvencGetChannelDescParam, desc, param_type)
    is_function = value and param_type == _VENC_CALLBACK_PTR
    return _callbacks.get(as_int(desc)) if is_function else value, status


def vdec_set_channel_desc_param(desc: _Int, param_type: _Int, value: Any, /) -> int:
    if as_int(param_type) == _VDEC_CALLBACK_PTR:
        return vdec_set_channel_desc_callback(desc, value)
    calls = _raw.aclvdecGetChannelDescParam, _raw.aclvdecSetChannelDescParam
    return _set_param(*calls, desc, param_type, value)


def venc_set_channel_desc_param(desc: _Int, param_type: _Int, value: Any, /) -> int:
    if as_int(param_type) == _VENC_CALLBACK_PTR:
        return venc_set_channel_desc_callback(desc, value)
    calls = _raw.aclvencGetChannelDescParam, _raw.aclvencSetChannelDescParam
    return _set_param(*calls, desc, param_type, value)


def vdec_destroy_channel_desc(desc: _Int, /) -> int:
    return _destroyed(desc, _raw.aclvdecDestroyChannelDesc(desc))


def venc_destroy_channel_desc(desc: _Int, /) -> int:
    return _destroyed(desc, _raw.aclvencDestroyChannelDesc(desc))


def vdec_send_frame(
    desc: _Int, stream_desc: _Int, pic_desc: _Int, config: _Int, user_data: object, /
) -> int:
    return _send(_raw.aclvdecSendFrame, desc, stream_desc, pic_desc, config, user_data=user_data)


def vdec_send_skipped_frame(
    desc: _Int, stream_desc: _Int, config: _Int, user_data: object, /
) -> int:
    return _send(_raw.aclvdecSendSkippedFrame, desc, stream_desc, config, user_data=user_data)


def venc_send_frame(
    desc: _Int, pic_desc: _Int, reserve: _Int, config: _Int, user_data: object, /
) -> int:
    return _send(_raw.aclvencSendFrame, desc, pic_desc, reserve, config, user_data=user_data)


if not TYPE_CHECKING:
    __getattr__ = _support.unsupported(__name__)
