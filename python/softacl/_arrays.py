"""Views of callers' arrays and tensors, and new ones for results.

PyTorch, ml_dtypes and en_dtypes are recognised by name, so that none of them need be installed.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softacl import _native

# A NumPy array, a CPU PyTorch tensor, or another object that shares its memory.
Array = Any
# A view of such memory, and the aclDataType of its elements. The view's own type may be a stand-in.
Operand = tuple[NDArray[Any], int]

_NUMPY_TYPES = {
    "float16": _native.FLOAT16,
    "float32": _native.FLOAT,
    "float64": _native.DOUBLE,
    "bool": _native.BOOL,
    "int8": _native.INT8,
    "int16": _native.INT16,
    "int32": _native.INT32,
    "int64": _native.INT64,
    "uint8": _native.UINT8,
    "uint16": _native.UINT16,
    "uint32": _native.UINT32,
    "uint64": _native.UINT64,
}
# Each with the package that gives it to NumPy, and NumPy's own type of the same size.
_OTHER_TYPES = {
    "bfloat16": (_native.BF16, "ml_dtypes", "int16"),
    "float8_e4m3fn": (_native.FLOAT8_E4M3FN, "ml_dtypes", "uint8"),
    "float8_e5m2": (_native.FLOAT8_E5M2, "ml_dtypes", "uint8"),
    "hifloat8": (_native.HIFLOAT8, "en_dtypes", "uint8"),
}
TYPES = _NUMPY_TYPES | {name: code for name, (code, _, _) in _OTHER_TYPES.items()}
NAMES = {code: name for name, code in TYPES.items()}

# NumPy is slow to name a type, so the answers are kept.
_known: dict[object, int] = {}


def is_tensor(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_plain(value: object) -> bool:
    """Whether this is Python's own numbers, which have no element type yet."""
    return isinstance(value, (int, float, list, tuple, range))


def type_code(dtype: Any, name: str) -> int:
    """The aclDataType of a type of NumPy's or PyTorch's, or of its name."""
    if type(dtype).__module__ == "torch":
        spelling = str(dtype).removeprefix("torch.")
    elif isinstance(dtype, str) and dtype in TYPES:
        spelling = dtype
    else:
        dtype = np.dtype(dtype)
        spelling = dtype.name if dtype.isnative else dtype.str
    if spelling not in TYPES:
        raise TypeError(f"{name} has the type {spelling}; it must be one of {', '.join(TYPES)}")
    return TYPES[spelling]


def _tensor_view(tensor: Any, name: str) -> Operand:
    code = _known.get(tensor.dtype)
    if code is None:
        code = _known[tensor.dtype] = type_code(tensor.dtype, name)
    try:
        if NAMES[code] in _OTHER_TYPES:
            tensor = tensor.view(getattr(sys.modules["torch"], _OTHER_TYPES[NAMES[code]][2]))
        # This also fixes the storage's size, so no other thread can move it under a call.
        return tensor.numpy(), code
    except (TypeError, RuntimeError) as error:
        raise ValueError(f"{name} must be a plain tensor in CPU memory: {error}") from error


def _dlpack_view(value: Any, writes: bool) -> NDArray[Any]:
    view = np.from_dlpack(value)
    # An exporter may hand out a copy, which lies elsewhere each time while the last is held.
    if writes and view.size and not np.may_share_memory(view, np.from_dlpack(value)):
        raise BufferError(
            f"this {type(value).__name__} exports only copies of itself, so it cannot be written"
        )
    return view


def _shared_view(value: Any, writes: bool = False) -> NDArray[Any] | None:
    """Only protocols that share memory count. `__array__` may well make a copy."""
    if isinstance(value, np.ndarray):
        return value.view(np.ndarray)
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        pass
    if hasattr(value, "__dlpack__"):
        return _dlpack_view(value, writes)
    return np.asarray(value) if hasattr(value, "__array_interface__") else None


def source(value: Array, name: str) -> Operand:
    """An argument that is only read."""
    if type(value) is not np.ndarray:
        if is_tensor(value):
            return _tensor_view(value.detach() if value.requires_grad else value, name)
        view = None if isinstance(value, np.generic) else _shared_view(value)
        value = np.asarray(value) if view is None else view
    try:
        return value, _known[value.dtype]
    except KeyError:
        return value, _known.setdefault(value.dtype, type_code(value.dtype, name))


def destination(value: Array, name: str) -> Operand:
    """An argument that is written. The extension refuses a view that it cannot write through."""
    if type(value) is np.ndarray:
        return source(value, name)
    if is_tensor(value):
        if value.requires_grad:
            raise ValueError(f"{name} requires grad, and autograd would not see it being written")
        operand = _tensor_view(value, name)
        # Autograd then refuses to use the old content, if it has saved the tensor.
        sys.modules["torch"].autograd.graph.increment_version(value)
        return operand
    view = _shared_view(value, writes=True)
    if view is None:
        raise TypeError(
            f"{name} is a {type(value).__name__}; it must be an array or a CPU tensor, since it "
            "is written in place"
        )
    return source(view, name)


def as_floats(value: Any, name: str, dtype: Any) -> NDArray[Any]:
    """The numbers, rounded to this type. Those that are too large for it are refused."""
    with np.errstate(over="ignore"):
        converted: NDArray[Any] = np.asarray(value, dtype)
    if (
        converted is not value
        and not np.isfinite(converted).all()
        and np.any(np.isfinite(np.asarray(value, np.float64)) & ~np.isfinite(converted))
    ):
        raise ValueError(f"{name} is {value!r:.200}; it must fit {converted.dtype}")
    return converted


def check_floats(operand: Operand, name: str) -> None:
    if operand[1] not in (_native.FLOAT, _native.FLOAT16, _native.BF16):
        raise TypeError(
            f"{name} has the type {NAMES[operand[1]]}; it must be float32, float16 or bfloat16"
        )


def widened(operand: Operand) -> NDArray[np.float32]:
    """The numbers as float32, which is exact for the 16-bit types."""
    array, code = operand
    if code == _native.FLOAT:
        return array
    wide = np.empty(array.shape, np.float32)
    _native.cast((wide, _native.FLOAT), operand)
    return wide


def plain_source(value: Any, name: str, code: int) -> Operand:
    """Python's numbers as this type."""
    dtype = _numpy_type(NAMES[code])
    if dtype.kind not in "iub":
        return as_floats(value, name, dtype), code
    numbers = np.asarray(value)
    if numbers.dtype == dtype:
        return numbers, code
    with np.errstate(invalid="ignore"):
        converted = numbers.astype(dtype) if numbers.dtype.kind in "iubf" else None
    if converted is None or not np.array_equal(converted, numbers):
        raise ValueError(f"{name} is {value!r:.200}; it must be whole numbers that fit {dtype}")
    return converted, code


def _numpy_type(name: str) -> np.dtype[Any]:
    if name in _NUMPY_TYPES:
        return np.dtype(name)
    package = _OTHER_TYPES[name][1]
    try:
        scalar: type[np.generic] = getattr(importlib.import_module(package), name)
    except ImportError as error:
        raise TypeError(f"a NumPy array of {name} needs the package {package}") from error
    return np.dtype(scalar)


def _torch_type(name: str) -> Any:
    if not hasattr(sys.modules["torch"], name):
        raise TypeError(f'PyTorch has no type {name}; use uint8 with format="{name}"')
    return getattr(sys.modules["torch"], name)


def empty(shape: tuple[int, ...], code: int, like: Array) -> Array:
    """A tensor if `like` is one, and otherwise an array."""
    if is_tensor(like):
        return like.new_empty(shape, dtype=_torch_type(NAMES[code]))
    return np.empty(shape, _numpy_type(NAMES[code]))


def from_bytes(content: bytearray, shape: tuple[int, ...], code: int, like: Array) -> Array:
    if not content:
        return empty(shape, code, like)
    if is_tensor(like):
        dtype = _torch_type(NAMES[code])
        return sys.modules["torch"].frombuffer(content, dtype=dtype).reshape(shape)
    return np.frombuffer(content, _numpy_type(NAMES[code])).reshape(shape)


def result(
    out: Array, dtype: Any, default: int, shape: tuple[int, ...], like: Array
) -> tuple[Array, Operand]:
    """What a function with the keywords `out` and `dtype` returns, and the view to fill."""
    code = default if dtype is None else type_code(dtype, "dtype")
    if out is None:
        out = empty(shape, code, like)
    operand = destination(out, "out")
    if dtype is not None and operand[1] != code:
        raise TypeError(f"out has the type {NAMES[operand[1]]}; it must be dtype, {NAMES[code]}")
    return out, operand
