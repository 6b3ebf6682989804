"""The library under test, bound from its own public headers.

Functions, enumerators and numeric macros are all attributes of `lib`.
"""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import cffi
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SOFTACL_BUILD", ROOT / "build/dev"))
LIBRARY = BUILD / "lib64/libsoftacl.so.1"
HEADERS = sorted((ROOT / "include").rglob("*.h"))
# Third-party material that is not part of the project. Tests that need it skip without it.
SHARED = ROOT.parent / "shared"


def declarations():
    """The public headers, preprocessed into the plain C that cffi reads."""
    source = "#define __attribute__(x)\n" + "".join(f'#include "{h}"\n' for h in HEADERS)
    command = ["cc", "-E", "-dD", "-x", "c", "-"]
    output = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    ours, lines = False, []
    for line in output.stdout.splitlines():
        if marker := re.match(r'# \d+ "(.*)"( [12])?( 3)?', line):
            ours = marker[1].startswith(str(ROOT))
        elif ours and (line[:1] != "#" or re.fullmatch(r"#define \w+ \d\w*", line)):
            lines.append(line)
    return "\n".join(lines)


ffi = cffi.FFI()
ffi.cdef(declarations())
lib = ffi.dlopen(str(LIBRARY))
NULL = ffi.NULL


def message():
    """Returns and clears this thread's failure messages."""
    text = lib.aclGetRecentErrMsg()
    return ffi.string(text).decode() if text else ""


def ok(status):
    assert status == 0, f"status {status}: {message()}"


def fails(status, code, *fragments):
    """Asserts the status, and that the messages contain each fragment."""
    text = message()
    assert status == code, f"status {status}, expected {code}: {text}"
    assert text, "the failure left no message"
    for fragment in fragments:
        assert fragment in text


def out(c_type, function, *arguments):
    """Calls a function whose last parameter is its result, and returns that."""
    result = ffi.new(f"{c_type} *")
    ok(function(*arguments, result))
    return result[0]


class DeviceMemory:
    """A device block that starts as a copy of `array`, and is freed with this object."""

    def __init__(self, array):
        array = np.ascontiguousarray(array)
        self.dtype, self.shape, self.size = array.dtype, array.shape, array.nbytes
        address = ffi.new("void **")
        ok(lib.aclrtMalloc(address, max(self.size, 1), lib.ACL_MEM_MALLOC_HUGE_FIRST))
        self.address = ffi.gc(address[0], lib.aclrtFree)
        self.write(array)

    def write(self, array):
        array = np.ascontiguousarray(array)
        host, kind = ffi.cast("void *", array.ctypes.data), lib.ACL_MEMCPY_HOST_TO_DEVICE
        ok(lib.aclrtMemcpy(self.address, self.size, host, array.nbytes, kind))

    def read(self):
        array = np.empty(self.shape, self.dtype)
        host, kind = ffi.cast("void *", array.ctypes.data), lib.ACL_MEMCPY_DEVICE_TO_HOST
        ok(lib.aclrtMemcpy(host, self.size, self.address, self.size, kind))
        return array


@contextmanager
def open_device():
    if lib.aclInit(NULL) != 0:
        message()  # It was called before.
    ok(lib.aclrtSetDevice(0))
    try:
        yield
    finally:
        ok(lib.aclrtResetDevice(0))


def in_new_process(function, *arguments, **environment):
    """Runs a module-level function under other settings, which a process reads only once.

    The arguments must survive `repr`. Returns the finished process, which has succeeded.
    """
    name = function.__name__
    code = f"from {function.__module__} import {name}; {name}(*{arguments!r})"
    if "SOFTACL_CHECK" in environment:  # Its findings are then the test's own business.
        environment["SOFTACL_CHECK_REPORT"] = ""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **environment}
    process = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=240
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process
