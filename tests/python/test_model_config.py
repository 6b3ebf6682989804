"""Loading and running through configuration handles."""

import numpy as np
import pytest
from library import NULL, fails, ffi, lib, ok, out
from models import Model, identity, new_stream

INVALID = lib.ACL_ERROR_INVALID_PARAM
ONNX = identity([2, 3]).SerializeToString()


def config(**attributes):
    handle = ffi.gc(lib.aclmdlCreateConfigHandle(), lib.aclmdlDestroyConfigHandle)
    for name, value in attributes.items():
        cell = ffi.new("void **" if name.endswith("PTR") else "size_t *", value)
        ok(lib.aclmdlSetConfigOpt(handle, getattr(lib, f"ACL_MDL_{name}"), cell, 8))
    return handle


@pytest.mark.parametrize("load_type", [1, 2, 3, 4])
def test_each_load_type_gives_a_model_that_runs(load_type, tmp_path):
    (tmp_path / "m.onnx").write_bytes(ONNX)
    path, data = ffi.new("char[]", bytes(tmp_path / "m.onnx")), ffi.from_buffer(ONNX)
    source = {"PATH_PTR": path} if load_type < 3 else {"MEM_ADDR_PTR": data, "MEM_SIZET": len(ONNX)}
    handle = config(LOAD_TYPE_SIZET=load_type, **source)
    options = ffi.gc(lib.aclmdlCreateExecConfigHandle(), lib.aclmdlDestroyExecConfigHandle)
    ok(
        lib.aclmdlSetExecConfigOpt(
            options, lib.ACL_MDL_STREAM_SYNC_TIMEOUT, ffi.new("int32_t *", 60000), 4
        )
    )
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    with Model(out("uint32_t", lib.aclmdlLoadWithConfig, handle)) as model, new_stream() as stream:
        inputs, first, second = model.inputs(x), model.outputs(), model.outputs()
        ok(lib.aclmdlExecuteV2(model.id, inputs.handle, first.handle, stream, options))
        assert (model.results(first)[0] == x).all()
        ok(lib.aclmdlExecuteAsyncV2(model.id, inputs.handle, second.handle, stream, options))
        ok(lib.aclrtSynchronizeStream(stream))
        assert (model.results(second)[0] == x).all()


@pytest.mark.misuse("unsupported")
def test_refusals():
    number, handle = ffi.new("uint32_t *"), config()
    fails(lib.aclmdlLoadWithConfig(handle, number), INVALID, "ACL_MDL_LOAD_TYPE_SIZET")
    fails(lib.aclmdlLoadWithConfig(config(LOAD_TYPE_SIZET=1), number), INVALID, "ACL_MDL_PATH_PTR")
    fails(lib.aclmdlLoadWithConfig(config(LOAD_TYPE_SIZET=5), number), 200006, "queue")
    fails(lib.aclmdlSetConfigOpt(handle, 99, number, 4), INVALID, "attr is 99")
    fails(
        lib.aclmdlSetConfigOpt(handle, lib.ACL_MDL_MEM_SIZET, number, 4), INVALID, "valueSize is 4"
    )
    fails(lib.aclmdlSetConfigOpt(handle, lib.ACL_MDL_MEM_SIZET, NULL, 8), INVALID, "attrValue")
