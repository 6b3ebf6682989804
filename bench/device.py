"""softacl as the cases need it: device memory, a stream, and models converted by atc."""

import math
import subprocess
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bench.native import CallCounter, ffi, loop
from bench.options import Options

Array = NDArray[Any]

ffi.cdef("""
    int aclrtSetDevice(int32_t device);
    int aclrtCreateStream(void **stream);
    int aclrtMalloc(void **address, size_t size, int policy);
    int aclrtFree(void *address);
    int aclmdlLoadFromFile(const char *path, uint32_t *model);
    int aclmdlUnload(uint32_t model);
    const char *aclGetRecentErrMsg(void);
    const char *softaclGetIsa(void);
    const char *softaclGetVersion(void);
""")

# Values of aclDataType, by the names that NumPy and its extensions use.
DATA_TYPES = {"float32": 0, "float16": 1, "int8": 2, "int32": 3, "int64": 9, "bfloat16": 27}
DATA_TYPES |= {"hifloat8": 34, "float8_e5m2": 35, "float8_e4m3fn": 36}


def address_of(array: Array) -> Any:
    return ffi.cast("void *", array.ctypes.data)


def view_of(array: Array) -> dict[str, Any]:
    """The fields of a `view` of work.h."""
    strides = [stride // array.itemsize for stride in array.strides]
    fields = {"type": DATA_TYPES[array.dtype.name], "rank": array.ndim, "shape": array.shape}
    return {"data": address_of(array), "strides": strides, **fields}


class Device:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.acl = ffi.dlopen(str(options.build / "lib64/libsoftacl.so.1"))
        self.loops = ffi.dlopen(str(options.build / "bench/softacl_loops.so"))
        self.require(self.acl.aclrtSetDevice(0))
        stream = ffi.new("void **")
        self.require(self.acl.aclrtCreateStream(stream))
        self.stream = stream[0]
        self.isa: str = ffi.string(self.acl.softaclGetIsa()).decode()
        self.version: str = ffi.string(self.acl.softaclGetVersion()).decode()

    def message(self) -> str:
        text = self.acl.aclGetRecentErrMsg()
        return str(ffi.string(text).decode()) if text else "no message"

    def require(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(f"softacl returned {status}: {self.message()}")

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        """Device memory that every candidate shares, with its pages already mapped."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        address = ffi.new("void **")
        self.require(self.acl.aclrtMalloc(address, size, 0))
        block = np.frombuffer(ffi.buffer(ffi.gc(address[0], self.acl.aclrtFree), size), np.uint8)
        block.fill(0)
        return block.view(dtype).reshape(shape)

    def tiled(self, shape: tuple[int, ...], pattern: Array) -> Array:
        """Device memory filled by repeating `pattern`, which is quicker than making it all up."""
        array = self.zeros(shape, pattern.dtype)
        flat, pattern = array.reshape(-1).view(np.uint8), pattern.reshape(-1).view(np.uint8)
        for start in range(0, flat.size, pattern.size):
            flat[start : start + pattern.size] = pattern[: flat.size - start]
        return array

    def copy_of(self, array: Array) -> Array:
        return self.tiled(array.shape, array)

    def loop(
        self, function: Any, work: Any, counter: CallCounter | None = None
    ) -> Callable[[int], float]:
        """One of softacl's timing loops. It has one caller, since the threads are softacl's own."""
        timed = loop(function, work, 1, counter)

        def run(calls: int) -> float:
            try:
                return timed(calls)
            except RuntimeError as error:
                raise RuntimeError(self.message()) from error

        return run


class Model:
    """An ONNX model with AIPP attached to its input, loaded for as long as this object lives."""

    def __init__(
        self, device: Device, onnx_model: bytes, aipp_fields: str, layout: str = "NCHW"
    ) -> None:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "model.onnx").write_bytes(onnx_model)
            (folder / "aipp.cfg").write_text(f"aipp_op {{\n{aipp_fields}\n}}\n")
            command = [str(device.options.build / "bin/atc"), "--framework=5", "--output=model"]
            command += ["--model=model.onnx", "--insert_op_conf=aipp.cfg"]
            command += ["--soc_version=Ascend310P3", f"--input_format={layout}"]
            atc = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if atc.returncode != 0:
                raise RuntimeError(atc.stdout + atc.stderr)
            number = ffi.new("uint32_t *")
            device.require(device.acl.aclmdlLoadFromFile(bytes(folder / "model.om"), number))
        self.number: int = number[0]
        weakref.finalize(self, device.acl.aclmdlUnload, self.number)

    def work(self, source: Array, output: Array, dynamic_aipp: Any = ffi.NULL) -> Any:
        buffers = (address_of(source), address_of(output), source.nbytes, output.nbytes)
        return ffi.new("model_work *", (self.number, *buffers, dynamic_aipp))
