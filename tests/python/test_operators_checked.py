"""What checked mode is told about operators. Each mistake has a control case with no finding."""

import numpy as np
from aclnn import Tensor, create_tensor, launch, prepare, run
from control_cases import assert_only_mistakes_are_found, run_with_control
from library import NULL, DeviceMemory, ffi, lib, ok, out
from models import new_stream
from quant_reference import F32, I32

COUNT = 1000


def unwritten(size):
    return ffi.gc(out("void *", lambda p: lib.aclrtMalloc(p, size, 0)), lib.aclrtFree)


def every_other(address, first):
    return create_tensor([COUNT], F32, address, [2], first)


def dense(address, first=0):
    return create_tensor([COUNT], F32, address, offset=first)


def written():
    return DeviceMemory(np.zeros(2 * COUNT, F32))


def reading_between_the_written_elements(wrong):
    source, block = written(), unwritten(8 * COUNT)
    run("aclnnCast", dense(source.address), F32, every_other(block, 0))
    run("aclnnCast", every_other(block, int(wrong)), F32, dense(source.address))


def interleaved_views_on_two_streams(wrong):
    source, block = written(), written()
    with new_stream() as first, new_stream() as second:
        for stream, start in (first, 0), (second, int(not wrong)):
            views = dense(source.address), F32, every_other(block.address, start)
            ok(launch("aclnnCast", prepare("aclnnCast", *views), stream))
        ok(lib.aclrtSynchronizeDevice())


def in_place_or_shifted(wrong):
    block = written()
    run("aclnnCast", dense(block.address), F32, dense(block.address, int(wrong)))


def reading_before_the_wait(wrong):
    source, block = written(), written()
    views = dense(source.address), F32, every_other(block.address, 0)
    ok(launch("aclnnCast", prepare("aclnnCast", *views)))
    element = ffi.cast("float *", block.address) + (2 if wrong else 3)
    ok(lib.aclrtMemcpy(ffi.new("float *"), 4, element, 4, lib.ACL_MEMCPY_DEVICE_TO_HOST))
    ok(lib.aclrtSynchronizeStream(NULL))


def reading_a_row_that_was_not_copied(wrong):
    block = unwritten(64)
    cache, row = create_tensor([4, 4], F32, block), Tensor(np.ones((1, 4), F32))
    run("aclnnInplaceIndexCopy", cache, 0, Tensor(np.array([2], I32)), row)
    run("aclnnIndexSelect", cache, 0, Tensor(np.array([1 if wrong else 2], I32)), row)


def replaying_a_graph_on_freed_memory(wrong):
    block = written()
    with new_stream() as stream:
        ok(lib.aclmdlRICaptureBegin(stream, lib.ACL_MODEL_RI_CAPTURE_MODE_RELAXED))
        ok(launch("aclnnInplaceZero", prepare("aclnnInplaceZero", dense(block.address)), stream))
        graph = out("aclmdlRI", lib.aclmdlRICaptureEnd, stream)
        if wrong:
            ffi.release(block.address)
        ok(lib.aclmdlRIExecuteAsync(graph, stream))
        ok(lib.aclrtSynchronizeStream(stream))
        ok(lib.aclmdlRIDestroy(graph))


def allocating_in_a_host_function(wrong):
    context = out("aclrtContext", lib.aclrtGetCurrentContext)

    @ffi.callback("aclrtHostFunc")
    def function(_):
        ok(lib.aclrtSetCurrentContext(context))
        if wrong:
            unwritten(8)

    ok(lib.aclrtLaunchHostFunc(NULL, function, NULL))
    ok(lib.aclrtSynchronizeStream(NULL))


CASES = [
    (reading_a_row_that_was_not_copied, "uninitialised", "self"),
    (replaying_a_graph_on_freed_memory, "use-after-free", "selfRef"),
    (allocating_in_a_host_function, "chip-limit", "host function"),
    (reading_between_the_written_elements, "uninitialised", "self"),
    (interleaved_views_on_two_streams, "stream-race", "out"),
    (in_place_or_shifted, "overlap", "self"),
    (reading_before_the_wait, "missing-sync", "aclnnCast"),
]


def run_cases():
    run_with_control(CASES)


def test_only_the_mistakes_are_found():
    assert_only_mistakes_are_found(CASES, run_cases)
