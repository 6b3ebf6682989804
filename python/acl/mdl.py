"""Models, datasets, gears and dynamic AIPP: the aclmdl calls."""

from __future__ import annotations

from array import array
from operator import index as as_int
from typing import TYPE_CHECKING, Any, SupportsIndex

from acl import _raw, _support
from acl._mdl import *

_Int = SupportsIndex
# An aclmdlIODims in words of 8 bytes: the name, the count and the dims.
_NAME, _MOST_DIMS = 16, 128
_WORDS = _NAME + 1 + _MOST_DIMS
_MOST_GEARS = 100


def add_dataset_buffer(dataset: _Int, buffer: _Int, /) -> tuple[int, int]:
    status = _raw.aclmdlAddDatasetBuffer(dataset, buffer)
    return as_int(dataset), status


def set_dataset_tensor_desc(dataset: _Int, desc: _Int, index: _Int, /) -> tuple[int, int]:
    status = _raw.aclmdlSetDatasetTensorDesc(dataset, desc, index)
    return as_int(dataset), status


def get_input_dynamic_dims(
    desc: _Int, index: _Int, count: _Int, /
) -> tuple[list[dict[str, Any]], int]:
    room = min(max(as_int(count), 0), _MOST_GEARS)
    words = array("q", [0]) * (_WORDS * max(room, 1))
    status = _raw.aclmdlGetInputDynamicDims(desc, index, _support.address(words), room)
    starts = range(_NAME + 1, 0 if status else len(words), _WORDS)
    gears = [list(words[at : at + words[at - 1]]) for at in starts if words[at - 1]]
    return [{"name": "", "dimCount": len(dims), "dims": dims} for dims in gears], status


def set_input_dynamic_dims(
    model_id: _Int, dataset: _Int, index: _Int, dims: dict[str, Any], /
) -> int:
    if not isinstance(dims, dict):
        raise TypeError(f"dims is of {type(dims)}; it must be a dict")
    if not {"dimCount", "dims"} <= dims.keys():
        raise ValueError(f"dims has the keys {list(dims)}; it needs 'dimCount' and 'dims'")
    count, sizes = as_int(dims["dimCount"]), _support.c_array("q", "dims['dims']", dims["dims"])
    if not 0 <= count <= min(len(sizes), _MOST_DIMS):
        raise ValueError(f"dimCount is {count}; it must be from 0 to {min(len(sizes), _MOST_DIMS)}")
    words = array("q", [*[0] * _NAME, count, *sizes[:count], *[0] * (_MOST_DIMS - count)])
    return _raw.aclmdlSetInputDynamicDims(model_id, dataset, index, _support.address(words))


if not TYPE_CHECKING:
    __getattr__ = _support.unsupported(__name__)
