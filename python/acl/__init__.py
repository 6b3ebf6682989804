"""AscendCL for Python, on softacl. Each function mirrors a C call: see docs/acl.md."""

from __future__ import annotations

import atexit
import sys
from array import array
from types import ModuleType
from typing import TYPE_CHECKING, SupportsIndex

from acl import _native  # It makes the generated modules, so it comes first.

# isort: split
from acl import _raw, _support, mdl, media, rt, util  # noqa: F401
from acl._support import Numbers, address, c_array
from acl._top import *

_Int = SupportsIndex


def init(path: str | None = None, /) -> int:
    return _raw.aclInit("" if path is None else path)


def app_log(level: _Int, message: str, /) -> None:
    caller = sys._getframe(1)
    _raw.aclAppLog(
        level, caller.f_code.co_name, caller.f_code.co_filename, caller.f_lineno, "%s", message
    )


def create_tensor_desc(data_type: _Int, dims: Numbers, format: _Int, /) -> int:
    sizes = c_array("q", "dims", dims)
    return _raw.aclCreateTensorDesc(data_type, len(sizes), address(sizes), format)


def set_tensor_shape(desc: _Int, dims: Numbers, /) -> int:
    sizes = c_array("q", "dims", dims)
    return _raw.aclSetTensorShape(desc, len(sizes), address(sizes))


def set_tensor_shape_range(desc: _Int, ranges: list[Numbers], /) -> int:
    ends = c_array("q", "ranges", [end for low, high in ranges for end in (low, high)])
    return _raw.aclSetTensorShapeRange(desc, len(ranges), address(ends))


def get_tensor_desc_dim_range(desc: _Int, index: _Int, count: _Int, /) -> tuple[list[int], int]:
    ends = array("q", [0, 0])
    status = _raw.aclGetTensorDescDimRange(desc, index, count, address(ends))
    return [] if status else list(ends), status


def _left_out(name: str) -> ModuleType:
    module = sys.modules[f"acl.{name}"] = ModuleType(f"acl.{name}")
    vars(module)["__getattr__"] = _support.unsupported(module.__name__)
    return module


op, blas, prof, himpi = map(_left_out, ("op", "blas", "prof", "himpi"))


@atexit.register
def _prepare_for_shutdown() -> None:
    _native.stop_callbacks()
    # Python empties the modules in sys.modules before the last objects die, and programs call
    # these from __del__. The native module keeps its dict for ever.
    modules = [sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "acl"]
    _native.pending.clear()
    _native.pending[-1] = lambda *_: modules


if not TYPE_CHECKING:
    __getattr__ = _support.unsupported(__name__)
