"""What checked mode is told about models. Each mistake has a control case that gets no finding."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from control_cases import assert_only_mistakes_are_found, run_with_control
from library import NULL, ffi, lib, ok, out
from models import Dataset, Model, convert, identity, load, new_stream


def enqueue(model, inputs, outputs, stream=NULL):
    ok(lib.aclmdlExecuteAsync(model.id, inputs.handle, outputs.handle, stream))


def before_waiting(_, wrong, use):
    with load(identity(["n"])) as model:
        inputs, outputs = Dataset([16]), Dataset([16])
        inputs.describe(0, [2])
        enqueue(model, inputs, outputs)
        inputs.memory[0].read()  # Two reads need no order.
        if not wrong:
            ok(lib.aclrtSynchronizeStream(NULL))
        use(inputs, outputs)
        ok(lib.aclrtSynchronizeStream(NULL))


def clear_input(inputs, _):
    ok(lib.aclrtMemset(inputs.memory[0].address, 8, 0, 8))


def unloading_is_a_wait(_, wrong):
    with load(identity([4])) as model:
        inputs, outputs = model.inputs(), model.outputs()
        enqueue(model, inputs, outputs)
        if wrong:
            ffi.release(outputs.memory[0].address)
    ffi.release(inputs.memory[0].address)


def halves_on_two_streams(folder, wrong):
    """Only the bytes of the gear count, whatever size the buffers state."""
    with (
        Model(folder / "gears.om") as model,
        Model(folder / "gears.om") as twin,
        new_stream() as first,
        new_stream() as second,
    ):
        inputs, shared, upper = model.inputs(), model.outputs(), Dataset()
        upper.add(ffi.cast("char *", shared.memory[0].address) + 4, 8)
        ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 1, 2 if wrong else 1))
        enqueue(model, inputs, shared, first)
        enqueue(twin, inputs, upper, second)
        ok(lib.aclrtSynchronizeDevice())


def with_input(_, wrong, address_of):
    with load(identity([4])) as model:
        inputs, outputs = model.inputs(), model.outputs()
        address = address_of(outputs)
        if wrong:
            ok(lib.aclUpdateDataBuffer(inputs.buffers[0], address, 16))
        ok(lib.aclmdlExecute(model.id, inputs.handle, outputs.handle))


def fresh_block(_):
    address = out("void *", lambda result: lib.aclrtMalloc(result, 16, 0))
    return ffi.gc(address, lib.aclrtFree)


def after_unloading(_, wrong):
    with load(identity([4])) as model:
        pass
    lib.aclmdlGetDesc(model.desc, model.id) if wrong else lib.aclmdlGetNumInputs(model.desc)


def resizing(folder, wrong):
    with Model(folder / ("resize.om" if wrong else "crop.om")) as model:
        model.run(np.zeros(32 * 32, np.uint8))


CASES = [
    (partial(before_waiting, use=lambda _, o: o.memory[0].read()), "missing-sync", "aclrtMemcpy"),
    (partial(before_waiting, use=clear_input), "missing-sync", "aclrtMemset"),
    (
        partial(before_waiting, use=lambda _, o: lib.aclmdlGetDatasetTensorDesc(o.handle, 0)),
        "missing-sync",
        "GetDatasetTensorDesc",
    ),
    (
        partial(before_waiting, use=lambda _, o: ffi.release(o.handle)),
        "missing-sync",
        "DestroyDataset",
    ),
    (unloading_is_a_wait, "missing-sync", "aclrtFree"),
    (halves_on_two_streams, "stream-race", "output 0"),
    (partial(with_input, address_of=fresh_block), "uninitialised", "input 0"),
    (partial(with_input, address_of=lambda _: ffi.new("char[16]")), "host-access", "input 0"),
    (partial(with_input, address_of=lambda o: o.memory[0].address), "overlap", "output 0"),
    (after_unloading, "use-after-free", "was unloaded"),
    (resizing, "chip-limit", "AIPP resizes"),
]


def run_cases(folder):
    run_with_control(CASES, Path(folder))


@pytest.mark.misuse("host-access")
def test_mistakes_and_their_control_cases(tmp_path):
    gears = convert(tmp_path, identity([1]), input_shape="x0:-1", dynamic_batch_size="1,2,4")
    gears.rename(tmp_path / "gears.om")
    for stage in ("crop", "resize"):
        config = f"""aipp_op {{ aipp_mode: static input_format: YUV400_U8 {stage}: true
            src_image_size_w: 32 src_image_size_h: 32 }}"""
        convert(tmp_path, identity([1, 1, 16, 16]), config).rename(tmp_path / f"{stage}.om")
    assert_only_mistakes_are_found(CASES, run_cases, str(tmp_path))
