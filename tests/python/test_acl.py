"""The acl module's names, arguments and results."""

import ast
import gc
import re
import sys
import threading
import weakref
from pathlib import Path

import acl
import numpy as np
import pytest
from library import lib
from models import convert, identity, make_model, node, tensor

each = pytest.mark.parametrize
TO_DEVICE, TO_HOST, INVALID_PARAM = 1, 2, 100000
MODULES = acl, acl.rt, acl.mdl, acl.media, acl.util


def value_of(result):
    assert result[-1] == 0, acl.get_recent_err_msg()
    return result[0] if len(result) == 2 else result[:-1]


@pytest.fixture
def stream():
    handle = value_of(acl.rt.create_stream())
    yield handle
    assert acl.rt.destroy_stream(handle) == 0


def load(folder, model, aipp=None, **flags):
    model_id = value_of(acl.mdl.load_from_file(str(convert(folder, model, aipp, **flags))))
    desc = acl.mdl.create_desc()
    assert acl.mdl.get_desc(desc, model_id) == 0
    return model_id, desc


def dataset_of(*arrays):
    dataset = acl.mdl.create_dataset()
    for array in arrays:
        ptr = value_of(acl.rt.malloc(array.nbytes, 0))
        source = acl.util.numpy_to_ptr(array)
        assert acl.rt.memcpy(ptr, array.nbytes, source, array.nbytes, TO_DEVICE) == 0
        buffer = acl.create_data_buffer(ptr, array.nbytes)
        assert acl.mdl.add_dataset_buffer(dataset, buffer) == (dataset, 0)
    return dataset


def first_floats(dataset):
    buffer = acl.mdl.get_dataset_buffer(dataset, 0)
    ptr, size = acl.get_data_buffer_addr(buffer), acl.get_data_buffer_size_v2(buffer)
    raw = bytes(size)
    assert acl.rt.memcpy(acl.util.bytes_to_ptr(raw), size, ptr, size, TO_HOST) == 0
    return np.frombuffer(raw, np.float32)


NAMES = """init finalize get_version get_soc_name app_log float16_to_float get_data_buffer_size_v2
    rt.memcpy2d_async rt.malloc_align32 rt.set_context rt.get_context rt.unsubscribe_report
    rt.get_task_id_from_exception_info mdl.set_aipp_csc_params mdl.set_dynamic_hw_size
    mdl.get_input_dims_v2 mdl.set_aipp_rbuv_swap_switch mdl.set_aipp_by_input_index
    media.dvpp_set_jpege_config_level media.dvpp_jpeg_get_image_info_v2 util.bytes_to_ptr
    media.vdec_set_channel_desc_entype media.venc_set_frame_config_force_i_frame"""


@each("name", NAMES.split())
def test_dir_lists_the_vendors_names(name):
    module, _, function = f"acl.{name}".rpartition(".")
    assert function in dir(sys.modules[module])


def test_there_are_no_constants_and_a_missing_name_is_explained():
    assert [n for m in MODULES for n in dir(m) if re.match("ACL_|NPY_", n)] == []
    for module in *MODULES, acl.op, acl.blas, acl.prof, acl.himpi:
        with pytest.raises(AttributeError, match=r"set_model_dir is unsupported.*porting\.md"):
            module.set_model_dir  # noqa: B018


def stubs():
    for name, module in zip(("top", "rt", "mdl", "media"), MODULES, strict=False):
        text = Path(acl.__file__).with_name(f"_{name}.pyi").read_text()
        for stub in ast.parse(text).body:
            if isinstance(stub, ast.FunctionDef):
                yield getattr(module, stub.name), stub


def test_every_generated_function_counts_and_checks_its_arguments():
    assert len(list(stubs())) > 250
    for function, stub in stubs():
        count = len(stub.args.posonlyargs)
        with pytest.raises(TypeError, match="argument"):
            function(*[0] * (count + 1))
        if count:
            with pytest.raises(TypeError):
                function(*[None] * count)


@each("wrong", [None, 1.0, b"1", "1", [1]])
def test_a_pointer_must_be_an_integer(wrong):
    with pytest.raises(TypeError, match="dev_ptr"):
        acl.rt.free(wrong)


def test_integers():
    assert acl.data_type_size(np.int8(lib.ACL_DOUBLE)) == 8
    assert acl.data_type_size(True) == 2
    assert acl.float16_to_float(0x3E00) == 1.5 and acl.float_to_float16(2) == 0x4000
    for call, value in (acl.rt.set_device, 2**31), (acl.rt.free, 2**64), (acl.float16_to_float, -1):
        with pytest.raises(OverflowError):
            call(value)
    with pytest.raises(TypeError):
        acl.rt.set_device(deviceId=0)


def test_a_failure_keeps_the_length_of_its_tuple():
    assert acl.rt.malloc(0, 0) == (0, INVALID_PARAM)
    assert "aclrtMalloc" in acl.get_recent_err_msg() and acl.get_recent_err_msg() is None
    assert acl.media.dvpp_jpeg_get_image_info(0, 0) == (0, 0, 0, INVALID_PARAM)
    assert acl.mdl.get_input_dims(0, 0) == ({"name": "", "dimCount": 0, "dims": []}, INVALID_PARAM)
    assert acl.mdl.get_dynamic_hw(0, -1) == ({"hwCount": 0, "hw": []}, INVALID_PARAM)
    assert acl.mdl.add_dataset_buffer(0, 0) == (0, INVALID_PARAM)
    assert acl.mdl.create_aipp(0) == 0


def test_tensor_descriptions_take_lists():
    for dims in [2, 3], (4,), []:
        desc = acl.create_tensor_desc(lib.ACL_FLOAT, dims, lib.ACL_FORMAT_ND)
        count = acl.get_tensor_desc_num_dims(desc)
        assert [value_of(acl.get_tensor_desc_dim_v2(desc, i)) for i in range(count)] == list(dims)
        assert acl.destroy_tensor_desc(desc) is None


def test_structs_are_dicts(tmp_path):
    gears = {"input_shape": "x0:1,3,-1,-1", "dynamic_image_size": "2,4;6,8"}
    config = "aipp_op { aipp_mode: static input_format: RGB888_U8 mean_chn_1: 7 }"
    model_id, desc = load(tmp_path, identity([1, 3, "h", "w"]), config, **gears)
    assert acl.mdl.get_dynamic_hw(desc, -1) == ({"hwCount": 2, "hw": [[2, 4], [6, 8]]}, 0)
    assert acl.mdl.get_input_index_by_name(desc, "ascend_mbatch_shape_data") == (1, 0)
    assert acl.mdl.get_input_name_by_index(desc, 0) == "x0"
    info = value_of(acl.mdl.get_first_aipp_info(model_id, 0))
    assert (info["inputFormat"], info["meanChn1"], info["shapeCount"]) == (3, 7, 2)
    assert [out["aippOutdims"]["dims"] for out in info["outDims"]] == [[1, 3, 2, 4], [1, 3, 6, 8]]
    assert acl.mdl.unload(model_id) == 0


def test_a_gear_is_chosen_by_a_dict(tmp_path):
    gears = {"input_shape": "x0:-1,2", "dynamic_dims": "1;3", "input_format": "ND"}
    model_id, desc = load(tmp_path, identity(["n", 2]), **gears)
    count = value_of(acl.mdl.get_input_dynamic_gear_count(desc, -1))
    found = value_of(acl.mdl.get_input_dynamic_dims(desc, -1, count))
    assert found == [{"name": "", "dimCount": 2, "dims": [n, 2]} for n in (1, 3)]
    size = acl.mdl.get_input_size_by_index(desc, 1)
    inputs = dataset_of(np.ones(6, np.float32), np.zeros(size, np.uint8))
    assert acl.mdl.set_input_dynamic_dims(model_id, inputs, 1, found[0]) == 0
    assert value_of(acl.mdl.get_cur_output_dims(desc, 0))["dims"] == [1, 2]
    for wrong in {"dims": [1]}, {"dimCount": 3, "dims": [1]}, {"dimCount": 129, "dims": [1] * 129}:
        with pytest.raises(ValueError, match="dimCount"):
            acl.mdl.set_input_dynamic_dims(model_id, inputs, 1, wrong)
    assert acl.mdl.unload(model_id) == 0


def test_bytes_and_arrays_give_their_own_storage():
    array = np.arange(6, dtype=np.int16).reshape(2, 3)
    ptr = acl.util.numpy_to_ptr(array)
    assert acl.util.ptr_to_bytes(ptr + 2, 4) == b"\1\0\2\0"
    acl.util.ptr_to_numpy(ptr, (3, 2), np.dtype(np.int16).num)[2, 1] = 9
    assert array[1, 2] == 9 and acl.util.ptr_to_bytes(0, 0) == b""
    assert acl.util.numpy_contiguous_to_ptr(array)[1] is array
    ptr, dense = acl.util.numpy_contiguous_to_ptr(array.T)
    assert acl.util.ptr_to_bytes(ptr, 12) == array.T.tobytes() == dense.tobytes()
    with pytest.warns(UserWarning, match="numpy_contiguous_to_ptr"):
        assert acl.util.numpy_to_ptr(array.T) == array.ctypes.data
    for arguments in (0, 1), (ptr, -1):
        with pytest.raises(ValueError, match=r"NULL|negative"):
            acl.util.ptr_to_bytes(*arguments)
    with pytest.raises(TypeError):
        acl.util.bytes_to_ptr(bytearray(1))
    with pytest.raises(TypeError):
        acl.util.ptr_to_numpy(ptr, (1,), array.dtype)


@each("kind", "?bBhHiIlLqQfde")
def test_type_numbers_are_numpys(kind):
    array = np.ones(2, kind)
    view = acl.util.ptr_to_numpy(array.ctypes.data, (2,), array.dtype.num)
    assert view.dtype == array.dtype and view.all()


class Data(list):
    """Unlike a list, it can be referred to weakly."""


@pytest.fixture
def served(stream):
    """A stream with a thread that runs its callbacks."""
    done = threading.Event()

    def serve(args):
        assert acl.rt.set_context(args[0]) == 0
        while not done.is_set():
            acl.rt.process_report(10)

    thread = value_of(acl.util.start_thread(serve, [value_of(acl.rt.get_context())]))
    assert acl.rt.subscribe_report(thread, stream) == 0
    yield stream
    assert acl.rt.unsubscribe_report(thread, stream) == 0
    done.set()
    assert acl.util.stop_thread(thread) == 0 and acl.util.stop_thread(thread) == INVALID_PARAM


def test_a_callback_runs_while_another_thread_waits_for_the_stream(served):
    data = Data()
    assert acl.rt.launch_callback(lambda d: d.append(threading.get_ident()), data, 1, served) == 0
    assert acl.rt.synchronize_stream(served) == 0
    assert len(data) == 1 and data != [threading.get_ident()]
    reference = weakref.ref(data)
    del data
    assert reference() is None


def test_an_exception_in_a_callback_is_unraisable(served, monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: seen.append(report.exc_type))
    assert acl.rt.launch_callback(lambda _: 1 / 0, [], 1, served) == 0
    assert acl.rt.synchronize_stream(served) == 0 and seen == [ZeroDivisionError]


@each("subscribed", [False, True], ids=["refused", "dropped"])
def test_a_callback_that_never_runs_is_released(subscribed):
    context, data = value_of(acl.rt.create_context(0)), Data()
    handle = value_of(acl.rt.create_stream())
    assert not subscribed or acl.rt.subscribe_report(threading.get_ident(), handle) == 0
    assert (acl.rt.launch_callback(pytest.fail, data, 0, handle) == 0) == subscribed
    reference = weakref.ref(data)
    del data
    assert (reference() is not None) == subscribed
    assert acl.rt.destroy_context(context) == 0
    gc.collect()
    assert reference() is None


def test_two_threads_run_two_models_at_once(tmp_path):
    """The first model does not end until its thread has seen the second one run."""
    loop = [node("MatMul", f"x{i} w", f"x{i + 1}") for i in range(60)]
    weights = np.eye(512, dtype=np.float32)
    slow = make_model(loop, [tensor("x0", [512, 512])], ["x60"], w=weights)
    context, events = value_of(acl.rt.get_context()), []
    x = np.arange(512 * 512, dtype=np.float32)
    runs = [
        (load(tmp_path, model)[0], dataset_of(data), dataset_of(data * 0))
        for model, data in ((slow, x), (identity([4]), x[:4]))
    ]

    def run_slow(_):
        assert acl.rt.set_context(context) == 0
        events.append("begin")
        events.append(acl.mdl.execute(*runs[0]))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # Only a call that releases the GIL now lets the other thread run.
    try:
        thread = value_of(acl.util.start_thread(run_slow, []))
        while not events:
            acl.rt.synchronize_device()
        during = list(events)
        assert acl.mdl.execute(*runs[1]) == 0 and acl.util.stop_thread(thread) == 0
    finally:
        sys.setswitchinterval(interval)
    assert during == ["begin"] and events == ["begin", 0]
    assert (first_floats(runs[0][2]) == x).all() and (first_floats(runs[1][2]) == x[:4]).all()
    assert [acl.mdl.unload(run[0]) for run in runs] == [0, 0]


def test_a_million_calls_leak_nothing():
    def calls(count):
        for _ in range(count // 5):
            acl.rt.get_context()
            acl.get_soc_name()
            acl.data_type_size(np.int32(1))
            acl.destroy_tensor_desc(acl.create_tensor_desc(0, [1000, 2000], 2))
        gc.collect()
        return sys.getallocatedblocks(), sys.getrefcount(0)

    before, after = calls(1000), calls(1_000_000)
    assert after[0] - before[0] < 100 and abs(after[1] - before[1]) < 100
