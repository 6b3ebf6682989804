"""aclmdlExecute and aclmdlExecuteAsync on models of fixed shape."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from codes import BAD_ID, BAD_RUN, INVALID, RUN_FAILED
from library import NULL, DeviceMemory, fails, ffi, lib, message, ok, open_device
from models import Dataset, Model, convert, identity, load, make_model, new_stream, node, tensor

TABLE = np.float32([10, 20, 30, 40])
PICKS = np.int32([3, 1, 0, 2])


@pytest.fixture
def gather():
    """Looks four indexes up in TABLE. An index past its end makes the engine fail."""
    nodes, inputs = [node("Gather", "w x", "y")], [tensor("x", [4], np.int32)]
    with load(make_model(nodes, inputs, ["y"], w=TABLE)) as model:
        yield model


def window(memory, offset, size):
    dataset = Dataset()
    dataset.add(ffi.cast("char *", memory.address) + offset, size)
    return dataset


def execute(model, inputs, outputs):
    return lib.aclmdlExecute(model.id, inputs.handle, outputs.handle)


def enqueue(model, inputs, outputs, stream=NULL):
    return lib.aclmdlExecuteAsync(model.id, inputs.handle, outputs.handle, stream)


@pytest.mark.parametrize(("input_at", "output_at"), [(0, 32), (1, 35), (0, 0), (4, 0), (2, 9)])
@pytest.mark.misuse("overlap")
def test_any_alignment_and_overlap_and_nothing_else_is_written(gather, input_at, output_at):
    before = np.full(64, 0xA5, np.uint8)
    before[input_at : input_at + 16] = PICKS.view(np.uint8)
    memory = DeviceMemory(before)
    ok(execute(gather, window(memory, input_at, 20), outputs := window(memory, output_at, 24)))
    before[output_at : output_at + 16] = TABLE[PICKS].view(np.uint8)
    assert memory.read().tolist() == before.tolist()
    assert outputs.described_shape(0) is None


@pytest.mark.misuse("host-access", "context")
def test_host_memory_is_accepted_and_no_context_is_needed(gather):
    result = np.zeros(4, np.float32)
    inputs, outputs = Dataset(), Dataset()
    inputs.add(ffi.from_buffer(PICKS), 16)
    outputs.add(ffi.from_buffer(result), 16)
    with ThreadPoolExecutor(1) as bare_thread:
        ok(bare_thread.submit(execute, gather, inputs, outputs).result())
        assert bare_thread.submit(enqueue, gather, inputs, outputs).result() == 107002
    assert result.tolist() == TABLE[PICKS].tolist()


def test_an_updated_buffer_shows_through(gather):
    inputs, other = Dataset([None]), DeviceMemory(PICKS)
    ok(lib.aclUpdateDataBuffer(inputs.buffers[0], other.address, 16))
    assert gather.execute(inputs)[0].tolist() == TABLE[PICKS].tolist()


def test_tensors_of_no_bytes_need_no_address():
    with load(identity([0, 3])) as model:
        ok(execute(model, Dataset([None]), Dataset([None])))


def test_a_model_with_many_tensors():
    with load(identity(*[[1]] * 40)) as model:
        assert [y[0] for y in model.run(*np.arange(40, dtype="f")[:, None])] == list(range(40))


@pytest.mark.parametrize("call", [execute, enqueue])
@pytest.mark.misuse("use-after-free")
def test_checks_that_both_calls_make(gather, call):
    good, outputs = Dataset([PICKS]), Dataset([16])
    missing = type("Missing", (), {"handle": NULL, "id": 0})
    fails(call(missing, missing, outputs), INVALID, "input must not be NULL")
    fails(call(missing, good, missing), INVALID, "output must not be NULL")
    fails(call(missing, good, outputs), BAD_ID, "modelId is 0")
    fails(call(gather, Dataset(), outputs), BAD_RUN, "input has 0 buffers; it must have 1")
    fails(call(gather, good, Dataset([16, 16])), BAD_RUN, "output has 2 buffers; it must have 1")
    fails(call(gather, Dataset([None]), outputs), BAD_RUN, 'input 0 ("x")', "NULL")
    fails(call(gather, good, Dataset([None])), BAD_RUN, 'output 0 ("Gather_0:0:y")', "NULL")
    ffi.release(good.memory[0].address)
    fails(call(gather, good, outputs), BAD_RUN, 'input 0 ("x")', "freed")
    ffi.release(good.buffers[0])
    fails(call(gather, good, outputs), BAD_RUN, 'input 0 ("x")', "destroyed")
    assert not outputs.memory[0].read().any()


def test_checks_that_a_queued_run_leaves_to_the_synchronisation(gather):
    good, outputs, block = Dataset([PICKS]), Dataset([16]), DeviceMemory(np.zeros(32, np.uint8))
    for inputs, results, code, *fragments in [
        (Dataset([15]), outputs, BAD_RUN, 'input 0 ("x") has 15 bytes', "needs 16"),
        (good, Dataset([12]), BAD_RUN, "output 0", "has 12 bytes", "needs 16"),
        (window(block, 56, 16), outputs, BAD_RUN, "input 0", "stay inside the block"),
        (good, window(block, 56, 16), BAD_RUN, "output 0", "stay inside the block"),
        (Dataset([PICKS + 9]), Dataset([16]), RUN_FAILED, "ONNX Runtime", "out of data bounds"),
    ]:
        fails(execute(gather, inputs, results), code, *fragments)
        with new_stream() as stream:
            ok(enqueue(gather, inputs, results, stream))
            fails(lib.aclrtSynchronizeStream(stream), RUN_FAILED, *fragments)
    assert not outputs.memory[0].read().any()


def test_a_stated_size_may_pass_the_end_of_the_block(gather):
    block = DeviceMemory(PICKS)
    assert gather.execute(window(block, 0, 1 << 30))[0].tolist() == TABLE[PICKS].tolist()


def test_a_frame_given_to_a_model_without_aipp_is_explained():
    with load(identity([1, 3, 300, 300])) as model:
        status = execute(model, Dataset([175104]), model.outputs())
        fails(status, BAD_RUN, "175104", "1080000", "--insert_op_conf may be missing")


def test_a_queued_run_sees_earlier_copies_and_needs_no_dataset(gather):
    source, target, result = DeviceMemory(PICKS), DeviceMemory(PICKS * 0), DeviceMemory(TABLE * 0)
    with new_stream() as stream:
        kind = lib.ACL_MEMCPY_DEVICE_TO_DEVICE
        ok(lib.aclrtMemcpyAsync(target.address, 16, source.address, 16, kind, stream))
        ok(enqueue(gather, window(target, 0, 16), window(result, 0, 16), stream))
        ok(lib.aclrtSynchronizeStream(stream))
    assert result.read().tolist() == TABLE[PICKS].tolist()


def test_unloading_waits_for_queued_runs():
    size = 1 << 16
    one = np.float32(1)
    counter = make_model([node("Add", "x w", "y")], [tensor("x", [size])], ["y"], w=one)
    first, second = Dataset([4 * size]), Dataset([4 * size])
    with new_stream() as stream:
        with load(counter) as model:
            for _ in range(100):
                ok(enqueue(model, first, second, stream))
                ok(enqueue(model, second, first, stream))
        assert (first.read(0, size, np.float32) == 200).all()


def test_a_callback_that_holds_up_a_run_cannot_unload_its_model(gather):
    inputs, outputs, answers = Dataset([PICKS]), Dataset([16]), []
    unload = ffi.callback(
        "aclrtCallback", lambda _: answers.append((lib.aclmdlUnload(gather.id), message()))
    )
    with new_stream() as stream:
        ok(lib.aclrtSubscribeReport(threading.get_ident(), stream))
        ok(lib.aclrtLaunchCallback(unload, NULL, lib.ACL_CALLBACK_BLOCK, stream))
        ok(enqueue(gather, inputs, outputs, stream))
        ok(lib.aclrtProcessReport(-1))
        ok(lib.aclrtSynchronizeStream(stream))
    ((status, text),) = answers
    assert status == INVALID and "outside the callback" in text
    assert gather.results(outputs)[0].tolist() == TABLE[PICKS].tolist()


def test_concurrent_runs_have_aipp_tensors_of_their_own(tmp_path):
    config = "aipp_op { aipp_mode: static input_format: YUV400_U8 }"

    def work(level):
        with open_device():
            inputs = model.inputs(np.full((256, 256), level, np.uint8))
            return all((model.execute(inputs)[0] == level).all() for _ in range(100))

    path = convert(tmp_path, identity([1, 1, 256, 256]), config)
    with Model(path) as model, ThreadPoolExecutor(4) as threads:
        assert all(threads.map(work, range(1, 5)))
