"""Dynamic batch, image size and dims."""

import numpy as np
import pytest
from codes import BAD_ID, BAD_RUN, INVALID, NOT_A_GEAR, WRONG_LENGTH
from library import NULL, DeviceMemory, fails, ffi, lib, ok, out
from models import (
    Dataset,
    Model,
    convert,
    dims_of,
    identity,
    make_model,
    new_stream,
    node,
    ranges_of,
    refusal,
    tensor,
)

ALL = 2**64 - 1
WEIGHTS = np.random.default_rng(1).integers(-9, 9, (3, 2)).astype(np.float32)
MATMUL = make_model(
    [node("MatMul", "x w", "y")], [tensor("x", [1, 3])], [tensor("y", [1, 2])], w=WEIGHTS
)
PAIR = make_model(
    [node("MatMul", "a b", "y"), node("Neg", "c", "z")],
    [tensor("a", ["m", 3]), tensor("b", [3, "n"]), tensor("c", [2])],
    ["y", "z"],
)


def loaded(factory, source, **flags):
    with Model(convert(factory.mktemp("gears"), source, **flags)) as model:
        yield model


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    yield from loaded(tmp_path_factory, MATMUL, input_shape="x:-1,3", dynamic_batch_size="2,8,1,")


@pytest.fixture(scope="module")
def size(tmp_path_factory):
    pool = node("MaxPool", "x", "y", kernel_shape=[2, 2], strides=[2, 2])
    source = make_model([pool], [tensor("x", [1, 2, 8, 8])], [tensor("y", [1, 2, 4, 4])])
    flags = {"input_shape": "x:1,2,-1,-1", "dynamic_image_size": "2,4; 4,6; 6,4"}
    yield from loaded(tmp_path_factory, source, **flags)


@pytest.fixture(scope="module")
def dims(tmp_path_factory):
    yield from loaded(tmp_path_factory, PAIR, input_shape="b:3,-1;a:-1,3", dynamic_dims="4,1;2,5")


def random(*shape):
    return np.random.default_rng(shape).integers(-9, 9, shape).astype(np.float32)


def io_dims(*numbers):
    return ffi.new("aclmdlIODims *", {"dimCount": len(numbers), "dims": numbers})


def test_batch_gears(batch):
    gears = ffi.new("aclmdlBatch *")
    ok(lib.aclmdlGetDynamicBatch(batch.desc, gears))
    assert list(gears.batch[0 : gears.batchCount]) == [2, 8, 1]
    assert batch.index_of("ascend_mbatch_shape_data") == 1
    assert lib.aclmdlGetInputDataType(batch.desc, 1) == lib.ACL_INT32
    assert [dims_of(lib.aclmdlGetInputDims, batch.desc, i) for i in (0, 1)] == [[-1, 3], [1]]
    assert [lib.aclmdlGetInputSizeByIndex(batch.desc, i) for i in (0, 1)] == [96, 4]
    assert ranges_of(batch.desc, 0) == []
    assert lib.aclmdlGetOutputSizeByIndex(batch.desc, 0) == 64
    for count in (1, 8, 2):
        inputs = batch.inputs(x := random(count, 3))
        ok(lib.aclmdlSetDynamicBatchSize(batch.id, inputs.handle, 1, count))
        assert inputs.read(1, 1, np.int32) == [count]
        assert dims_of(lib.aclmdlGetCurOutputDims, batch.desc, 0) == [count, 2]
        assert dims_of(lib.aclmdlGetOutputDims, batch.desc, 0) == [8, 2]
        assert batch.execute(inputs)[0].tolist() == (x @ WEIGHTS).tolist()


def test_image_size_gears(size):
    gears = ffi.new("aclmdlHW *")
    ok(lib.aclmdlGetDynamicHW(size.desc, 99, gears))
    assert [tuple(hw) for hw in gears.hw[0 : gears.hwCount]] == [(2, 4), (4, 6), (6, 4)]
    assert ranges_of(size.desc, 0) == []
    assert [lib.aclmdlGetInputSizeByIndex(size.desc, i) for i in (0, 1)] == [192, 8]
    assert dims_of(lib.aclmdlGetOutputDims, size.desc, 0) == [1, 2, 2, 3]
    for height, width in [(6, 4), (2, 4), (4, 6)]:
        inputs = size.inputs(x := random(1, 2, height, width))
        ok(lib.aclmdlSetDynamicHWSize(size.id, inputs.handle, 1, height, width))
        assert inputs.read(1, 2, np.int32).tolist() == [height, width]
        want = x.reshape(1, 2, height // 2, 2, width // 2, 2).max(axis=(3, 5))
        assert size.execute(inputs)[0].tolist() == want.tolist()


def test_dims_gears_follow_the_order_of_input_shape(dims):
    assert out("size_t", lib.aclmdlGetInputDynamicGearCount, dims.desc, ALL) == 2
    gears = ffi.new("aclmdlIODims[2]")
    ok(lib.aclmdlGetInputDynamicDims(dims.desc, ALL, gears, 2))
    assert [list(gear.dims[0 : gear.dimCount]) for gear in gears] == [[3, 4, 1, 3], [3, 2, 5, 3]]
    for gear, (n, m) in enumerate([(4, 1), (2, 5)]):
        inputs = dims.inputs(a := random(m, 3), b := random(3, n), c := random(2))
        ok(lib.aclmdlSetInputDynamicDims(dims.id, inputs.handle, 3, gears + gear))
        assert inputs.read(3, 2, np.int32).tolist() == [n, m]
        assert [y.tolist() for y in dims.execute(inputs)] == [(a @ b).tolist(), (-c).tolist()]


def test_getters_of_another_kind_count_nothing(batch, dims):
    assert out("aclmdlBatch", lib.aclmdlGetDynamicBatch, dims.desc).batchCount == 0
    assert out("aclmdlHW", lib.aclmdlGetDynamicHW, batch.desc, ALL).hwCount == 0
    assert out("size_t", lib.aclmdlGetInputDynamicGearCount, batch.desc, ALL) == 0
    gears, count = ffi.new("aclmdlIODims[2]"), ffi.new("size_t *")
    fails(lib.aclmdlGetInputDynamicGearCount(dims.desc, 0, count), INVALID, "(size_t)-1")
    fails(lib.aclmdlGetInputDynamicDims(dims.desc, 0, gears, 2), INVALID, "(size_t)-1")
    fails(lib.aclmdlGetInputDynamicDims(dims.desc, ALL, gears, 1), INVALID, "gearCount is 1")
    assert gears[0].dimCount == 0


def test_setter_failures_in_order(batch, size, dims):
    dataset = Dataset([64, 8, None, 8, 3])
    small = Dataset([64, 3])
    handle, set_batch = dataset.handle, lib.aclmdlSetDynamicBatchSize
    set_size, set_dims = lib.aclmdlSetDynamicHWSize, lib.aclmdlSetInputDynamicDims
    fails(set_batch(0, NULL, 1, 2), INVALID, "dataset")
    fails(set_batch(0, handle, 1, 0), INVALID, "batchSize is 0")
    fails(set_size(0, handle, 1, 2, 0), INVALID, "width is 0")
    fails(set_dims(0, handle, 1, NULL), INVALID, "dims")
    fails(set_dims(0, handle, 1, io_dims()), INVALID, "dimCount is 0")
    fails(set_dims(0, handle, 1, ffi.new("aclmdlIODims *", {"dimCount": 129})), INVALID, "129")
    fails(set_batch(0, handle, 5, 2), INVALID, "index is 5")
    fails(set_batch(0, handle, 2, 2), INVALID, "NULL")
    fails(set_batch(0, handle, 0, 3), BAD_ID, "modelId is 0")
    fails(set_batch(size.id, handle, 0, 3), NOT_A_GEAR, "needs --dynamic_batch_size")
    fails(set_size(dims.id, handle, 0, 2, 4), NOT_A_GEAR, "needs --dynamic_image_size")
    fails(set_dims(batch.id, handle, 0, io_dims(2, 3)), NOT_A_GEAR, "needs --dynamic_dims")
    fails(set_batch(batch.id, handle, 4, 3), INVALID, "index is 4; it must be 1")
    fails(set_batch(batch.id, small.handle, 1, 3), WRONG_LENGTH, "has 3 bytes", "at least 4")
    fails(set_dims(dims.id, handle, 3, io_dims(4, 1)), WRONG_LENGTH, "[4, 1]", "[3, -1, -1, 3]")
    fails(set_dims(dims.id, handle, 3, io_dims(2, 4, 1, 3)), WRONG_LENGTH, "[2, 4, 1, 3]")
    fails(set_batch(batch.id, handle, 1, 3), NOT_A_GEAR, "[3] is not a gear", "2,8,1")
    fails(set_batch(batch.id, handle, 1, 2**32 + 2), NOT_A_GEAR, "not a gear")
    fails(set_size(size.id, handle, 1, 4, 2), NOT_A_GEAR, "[4, 2]", "2,4;4,6;6,4")
    fails(set_dims(dims.id, handle, 3, io_dims(3, 4, 5, 3)), NOT_A_GEAR, "[4, 5]", "4,1;2,5")
    assert not any(memory.read().any() for memory in dataset.memory if memory)


def test_a_run_takes_its_gear_from_the_buffer(batch):
    x, outputs = random(2, 3), Dataset([16])
    for inputs, code, *fragments in [
        (Dataset([x]), BAD_RUN, "must have 2", "ascend_mbatch_shape_data"),
        (Dataset([x, 2]), NOT_A_GEAR, "has 2 bytes"),
        (Dataset([x, 4]), NOT_A_GEAR, "holds [0]", "aclmdlSetDynamicBatchSize"),
        (Dataset([x, np.int32([8])]), BAD_RUN, "has 24 bytes", "needs 96"),
    ]:
        fails(lib.aclmdlExecute(batch.id, inputs.handle, outputs.handle), code, *fragments)
    inputs, gear = Dataset([x, 4]), DeviceMemory(np.int32([2]))
    with new_stream() as stream:
        kind = lib.ACL_MEMCPY_DEVICE_TO_DEVICE
        ok(lib.aclrtMemcpyAsync(inputs.memory[1].address, 4, gear.address, 4, kind, stream))
        ok(lib.aclmdlExecuteAsync(batch.id, inputs.handle, outputs.handle, stream))
        ok(lib.aclrtSynchronizeStream(stream))
    assert outputs.read(0, (2, 2), np.float32).tolist() == (x @ WEIGHTS).tolist()


@pytest.mark.misuse("use-after-free")
def test_current_dims_before_any_gear_and_without_a_model(tmp_path):
    """Squeeze drops a batch of 1, so even the rank differs between the gears."""
    source = make_model([node("Squeeze", "x", "y")], [tensor("x", ["n", 3])], ["y"])
    path = convert(tmp_path, source, input_shape="x:-1,3", dynamic_batch_size="1,2")
    with Model(path) as model:
        assert dims_of(lib.aclmdlGetCurOutputDims, model.desc, 0) == [2, 3]
        inputs = model.inputs(x := random(1, 3))
        ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 1, 1))
        assert model.execute(inputs)[0].tolist() == x[0].tolist()
    fails(lib.aclmdlGetCurOutputDims(model.desc, 0, io_dims()), BAD_ID, "unloaded")
    ok(lib.aclmdlGetDescFromFile(model.desc, bytes(path)))
    assert dims_of(lib.aclmdlGetCurOutputDims, model.desc, 0) == [2, 3]


def test_image_size_gears_in_nhwc(tmp_path):
    flags = {"input_shape": "x0:1,-1,-1,3", "dynamic_image_size": "1,2;3,4", "input_format": "NHWC"}
    with Model(convert(tmp_path, identity([1, 2, 2, 3]), **flags)) as model:
        assert dims_of(lib.aclmdlGetOutputDims, model.desc, 0) == [1, 3, 4, 3]


def test_a_model_may_have_100_gears(tmp_path):
    sizes = [*range(1, 100), 2**31 - 1]
    flags = {"input_shape": "x0:-1", "dynamic_batch_size": ",".join(map(str, sizes))}
    with Model(convert(tmp_path, identity([1], dtype=np.uint8), **flags)) as model:
        gears = ffi.new("aclmdlBatch *")
        ok(lib.aclmdlGetDynamicBatch(model.desc, gears))
        assert list(gears.batch[0 : gears.batchCount]) == sizes


@pytest.mark.parametrize(
    ("shape", "flags", "reason"),
    [
        ("", {"dynamic_batch_size": "1,2"}, "needs an --input_shape with at least one -1"),
        ("a:1,3;b:3,1", {"dynamic_dims": "1;2"}, "at least one -1"),
        ("a:-1,3", {"dynamic_batch_size": "1,2"}, '"b" has the open shape [3, -1]'),
        ("a:1~4,3;b:3,1", {"dynamic_batch_size": "1,2"}, "a range"),
        ("a:-1,3;b:3,-1", {"dynamic_batch_size": "1,2"}, "only the first dim"),
        ("a:-1,-1;b:3,1", {"dynamic_image_size": "1,3;2,3"}, "rank 4"),
        ("a:-1,3;b:3,1", {"dynamic_image_size": "1,3;2,3", "input_format": "ND"}, "NCHW or NHWC"),
        ("a:-1,3;b:3,1", {"dynamic_batch_size": "1,2", "dynamic_dims": "1;2"}, "together"),
        ("a:-1,3;b:3,1", {"dynamic_batch_size": "4"}, "lists 1 gears"),
        ("a:-1,3;b:3,1", {"dynamic_dims": ";".join(map(str, range(1, 102)))}, "101 gears"),
        ("a:-1,3;b:3,1", {"dynamic_batch_size": "1,2,1"}, '"1" twice'),
        ("a:-1,3;b:3,1", {"dynamic_batch_size": "1,0"}, 'value "0"'),
        ("a:-1,3;b:3,1", {"dynamic_batch_size": "1,2,,"}, 'gear ""'),
        ("a:-1,3;b:3,1", {"dynamic_batch_size": "1,2147483648"}, "from 1 to 2147483647"),
        ("a:-1,3;b:3,-1", {"dynamic_dims": "1,2;3"}, "must have 2 numbers"),
        ("a:1,-1;b:3,1", {"dynamic_dims": "3;4"}, "in the gear [4], ONNX Runtime refuses"),
    ],
)
def test_wrong_gears_are_refused(tmp_path, shape, flags, reason):
    assert reason in refusal(tmp_path, PAIR, input_shape=shape, **flags)
