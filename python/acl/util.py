"""Addresses of bytes and arrays, and threads. These have no C counterpart."""

from __future__ import annotations

import math
import sys
import threading
import warnings
from collections.abc import Callable
from operator import index as as_int
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, SupportsIndex

from acl import _native, _support
from acl._native import bytes_to_ptr as bytes_to_ptr
from acl._native import ptr_to_bytes as ptr_to_bytes

# By NumPy's type numbers.
_TYPES = {**dict(enumerate("?bBhHiIlLlLfd")), 23: "e"}
_threads: dict[int, threading.Thread] = {}


def _checked_array(array: object) -> Any:
    import numpy

    if not isinstance(array, numpy.ndarray):
        raise TypeError(f"array is of {type(array)}; it must be a NumPy array")
    return array


def numpy_to_ptr(array: Any, /) -> int:
    """The address is valid while the caller keeps the array."""
    if not _checked_array(array).flags.c_contiguous:
        _native.note_strided_array()
        warnings.warn(
            "the array is not C-contiguous; use acl.util.numpy_contiguous_to_ptr", stacklevel=2
        )
    return int(array.ctypes.data)


def numpy_contiguous_to_ptr(array: Any, /) -> tuple[int, Any]:
    """Also returns the array, or a C-contiguous copy of it, which the caller must keep."""
    dense = array if _checked_array(array).flags.c_contiguous else array.copy()
    return dense.ctypes.data, dense


def ptr_to_numpy(
    ptr: SupportsIndex, shape: tuple[SupportsIndex, ...], type_number: SupportsIndex, /
) -> Any:
    """A writable view that owns nothing. The type is NumPy's number, not an aclDataType."""
    import numpy

    sizes = tuple(_support.c_array("q", "shape", shape))
    if as_int(type_number) not in _TYPES:
        raise ValueError(f"the type is {type_number}; it must be one of NumPy's {list(_TYPES)}")
    dtype = numpy.dtype(_TYPES[as_int(type_number)])
    if min(sizes, default=0) < 0:
        raise ValueError(f"shape is {sizes}; no size may be negative")
    _native.check_view(ptr, math.prod(sizes) * dtype.itemsize)
    if 0 in sizes:
        return numpy.empty(sizes, dtype)
    interface = {"version": 3, "data": (as_int(ptr), False), "shape": sizes, "typestr": dtype.str}
    return numpy.asarray(SimpleNamespace(__array_interface__=interface))


def start_thread(function: Callable[[Any], object], args: Any, /) -> tuple[int, int]:
    """Runs `function(args)`. The thread does not hold up the exit."""
    _support.check_callable(function)
    thread = threading.Thread(target=_native.call_unraisable, args=(function, args), daemon=True)
    try:
        thread.start()
    except RuntimeError:
        return 0, 500000  # ACL_ERROR_FAILURE
    # A thread that has ended may have had this ID; stop_thread then has nothing to wait for.
    _threads[thread.ident or 0] = thread
    return thread.ident or 0, 0


def stop_thread(thread_id: SupportsIndex, /) -> int:
    """Waits for the thread's function to return."""
    thread = _threads.get(as_int(thread_id))
    if thread is None or as_int(thread_id) == threading.get_ident():
        return _support.INVALID_PARAM
    if not sys.is_finalizing():  # By then the interpreter has stopped it.
        thread.join()
    if _threads.get(as_int(thread_id)) is thread:
        del _threads[as_int(thread_id)]
    return 0


if not TYPE_CHECKING:
    __getattr__ = _support.unsupported(__name__)
