"""The Python package among threads, forks and other libraries; and the docs' Python blocks."""

import gc
import os
import re
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
import softacl
from library import ROOT
from models import convert, identity, make_model, node, tensor

PRELUDE = """
import multiprocessing, os, sys, threading
import numpy as np
import softacl

def step(value, tokens=1):
    cache = np.zeros((1, tokens + 1, 64), np.int8)
    softacl.quant_scatter_(cache, [1], np.full((1, tokens, 64), value, np.float16), 0.5)
    return int(softacl.dequantize(cache, 0.5)[0, -1, 0])

def in_forked_child():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            return pool.apply(step, [7])
        except softacl.Error as error:
            return error
"""


def run_python(script, folder=None, **variables):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", script]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"} | variables
    process = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout


def save_nonzero(folder):
    model = make_model([node("NonZero", "x", "y")], [tensor("x", [4])], ["y"])
    (folder / "nonzero.onnx").write_bytes(model.SerializeToString())


def test_the_last_reference_may_go_while_another_thread_computes():
    """This thread runs only when the other lets go of the GIL, so it also shows that it does."""
    size = (1, 1 << 16, 256)  # Large enough that freeing it unmaps it.
    cache, arrays = np.zeros(size, np.int8), [np.ones(size, np.float16)]
    alive, scale, indices = weakref.ref(arrays[0]), np.ones(256, np.float32), np.zeros(1, int)
    softacl.quant_scatter_(cache[:, :1], indices, arrays[0][:, :1], scale)
    finished = []

    def compute():
        for _ in range(200):
            if arrays:
                softacl.quant_scatter_(cache, indices, arrays[0], scale)
        finished.append(True)

    interval, thread = sys.getswitchinterval(), threading.Thread(target=compute)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        arrays.clear()
        during = (bool(finished), alive() is not None)
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    gc.collect()
    assert during == (False, True)
    assert alive() is None
    assert (cache == 1).all()


def test_calls_keep_no_reference():
    x, out = np.ones((1, 4), np.float32), np.zeros((1, 4), np.int8)
    model = softacl.Model(identity([1, 4]).SerializeToString())
    before = sys.getrefcount(x), sys.getrefcount(out)
    softacl.quantize(x, 1.0, out=out)
    model(x)
    with pytest.raises(softacl.Error):
        softacl.quantize(x, [1, 2, 3], out=out)
    with pytest.raises(ValueError, match="negative"):
        softacl.quantize(x, 1.0, out=out[:, ::-1])
    assert (sys.getrefcount(x), sys.getrefcount(out)) == before


def test_threads_in_checked_mode_give_no_finding(tmp_path):
    save_nonzero(tmp_path)
    config = "aipp_op { aipp_mode: dynamic max_src_image_size: 1000 }"
    flags = {"input_shape": "x0:-1,3,4,4", "dynamic_batch_size": "1,2"}
    convert(tmp_path, identity(["n", 3, 4, 4]), config, **flags)
    script = """
from concurrent.futures import ThreadPoolExecutor
nonzero, picture = softacl.Model("nonzero.onnx"), softacl.Model("model.om")
shared, ones = np.zeros((40, 2, 8), np.int8), np.ones((1, 1, 8), np.float16)

def work(n):
    softacl.quant_scatter_(shared, [[n, 1]], ones, 1.0)
    image = np.full((4, 4, 3), n, np.uint8)
    same = (picture(image) == n).all() and (softacl.aipp(image) == n).all()
    return same and step(n) == n and nonzero([0, n + 1, 0, 1]).tolist() == [[1, 3]]

with ThreadPoolExecutor(4) as pool:
    print(all(pool.map(work, range(40))), shared.sum())
"""
    assert run_python(PRELUDE + script, tmp_path, SOFTACL_CHECK="1") == "True 320\n"


def test_a_forked_child_works_until_the_library_has_threads():
    script = """
print(step(3), in_forked_child())
step(3, tokens=1 << 17)
print(in_forked_child())
"""
    first, second = run_python(PRELUDE + script, SOFTACL_THREADS="2").splitlines()
    assert first == "3 7"
    assert re.search('was forked .* "spawn"', second)


def test_a_child_forked_during_another_threads_call_works():
    script = """
x, done = np.ones(1 << 24, np.float32), []
out = softacl.quantize(x, 1.0)
def compute():
    while not done:
        softacl.quantize(x, x[:1], out=out)
sys.setswitchinterval(1000)
thread = threading.Thread(target=compute)
thread.start()
if os.fork() == 0:
    print(softacl.quantize(x[:2], 0.5), flush=True)
    os._exit(0)
done.append(os.wait())
"""
    assert run_python(PRELUDE + script, SOFTACL_THREADS="1") == "[2 2]\n"


@pytest.mark.parametrize("imports", ["onnxruntime, softacl", "softacl, onnxruntime"])
def test_beside_onnx_runtime(tmp_path, imports):
    save_nonzero(tmp_path)
    script = f"""
import {imports}
theirs, ours = onnxruntime.InferenceSession("nonzero.onnx"), softacl.Model("nonzero.onnx")
print(theirs.run(None, {{"x": [0, 1, 0, 1]}})[0], ours([1, 0, 1, 0]))
"""
    assert run_python(script, tmp_path) == "[[1 3]] [[0 2]]\n"


def test_an_array_over_device_memory_is_used_without_a_loan():
    script = """
import ctypes, numpy as np, softacl
acl, address = ctypes.CDLL("libsoftacl.so.1"), ctypes.c_void_p()
assert acl.aclInit(None) == 0
assert acl.aclrtSetDevice(0) == acl.aclrtMalloc(ctypes.byref(address), ctypes.c_size_t(2), 0) == 0
out = np.frombuffer((ctypes.c_int8 * 2).from_address(address.value), np.int8)
print(softacl.quantize(np.float32([2, 4]), 2.0, out=out))
assert acl.aclrtFree(address) == acl.aclrtResetDevice(0) == 0
"""
    assert run_python(script, SOFTACL_RUN_MODE="device") == "[1 2]\n"


def test_numpy_is_all_that_it_needs():
    absent = "import sys; sys.modules.update(dict.fromkeys(['ml_dtypes', 'en_dtypes', 'torch']))"
    script = """
print(step(5), softacl.quantize(np.ones(1, np.float32), 1.0, format="e4m3"))
try:
    softacl.quantize(np.ones(1, np.float32), 1.0, dtype="float8_e4m3fn")
except TypeError as error:
    print(error)
"""
    first, second = run_python(absent + PRELUDE + script).splitlines()
    assert first == "5 [56]"
    assert "needs the package ml_dtypes" in second


@pytest.mark.parametrize(
    "page", [*ROOT.glob("README.md"), ROOT / "docs/python.md"], ids=lambda p: p.name
)
def test_the_python_blocks_of_the_docs(tmp_path, page):
    """A page's blocks run as one program. A comment after a `print` is what it prints."""
    script = "".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S))
    promised = re.findall(r"^ *print\(.*\)  # (.*)$", script, re.M)
    assert promised
    config = "aipp_op { aipp_mode: dynamic max_src_image_size: 4000000 }"
    convert(tmp_path, identity([1, 3, 224, 224]), config)
    assert run_python(script, tmp_path).splitlines() == promised


def test_a_model_runs_in_an_exit_handler(tmp_path):
    save_nonzero(tmp_path)
    script = """
import atexit
atexit.register(lambda: print(model([0, 1, 0, 1])))
import softacl
model = softacl.Model("nonzero.onnx")
"""
    assert run_python(script, tmp_path) == "[[1 3]]\n"
