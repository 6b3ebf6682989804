"""Descriptions and datasets."""

import numpy as np
import pytest
from codes import INVALID, UNSUPPORTED
from library import NULL, fails, ffi, lib, ok, out
from models import (
    DTYPES,
    Dataset,
    Model,
    convert,
    dims_of,
    identity,
    load,
    make_model,
    node,
    tensor,
)


def ports(desc, side):
    """Name, type, format, dims and size of each input or output."""

    def get(what, index):
        return getattr(lib, f"aclmdlGet{side}{what}")(desc, index)

    return [
        (
            ffi.string(get("NameByIndex", i)).decode(),
            get("DataType", i),
            get("Format", i),
            dims_of(getattr(lib, f"aclmdlGet{side}Dims"), desc, i),
            get("SizeByIndex", i),
        )
        for i in range(getattr(lib, f"aclmdlGetNum{side}s")(desc))
    ]


def name_in_dims(getter, desc, index):
    dims = ffi.new("aclmdlIODims *")
    ok(getter(desc, index, dims))
    return ffi.string(dims.name)


def test_struct_layouts():
    sizes = {"aclmdlIODims": 1160, "aclmdlIODimsRange": 2056, "aclmdlBatch": 1032}
    sizes |= {"aclmdlHW": 2056, "aclAippDims": 2336, "aclAippInfo": 299216}
    assert {name: ffi.sizeof(name) for name in sizes} == sizes
    assert ffi.offsetof("aclAippInfo", "outDims") == 200


@pytest.mark.parametrize("ir_version", [3, 8])
def test_inputs_and_outputs(ir_version):
    source = make_model(
        [node("Add", "image w", "sum", name="Add_7"), node("Split", "sum", "a b", axis=1)],
        [tensor("image", [1, 2, 3, 4]), tensor("w", []), tensor("n", [], np.int64)],
        [tensor("b", [9, 9]), "sum", "n", "w", "b"],
        w=np.float32(1),
    )
    source.ir_version = ir_version
    with load(source) as model:
        nd, nchw = lib.ACL_FORMAT_ND, lib.ACL_FORMAT_NCHW
        assert ports(model.desc, "Input") == [
            ("image", lib.ACL_FLOAT, nchw, [1, 2, 3, 4], 96),
            ("n", lib.ACL_INT64, nd, [], 8),
        ]
        assert ports(model.desc, "Output") == [
            ("Split_1:1:b", lib.ACL_FLOAT, nd, [1, 1, 3, 4], 48),
            ("Add_7:0:sum", lib.ACL_FLOAT, nd, [1, 2, 3, 4], 96),
            ("n:0:n", lib.ACL_INT64, nd, [], 8),
            ("w:0:w", lib.ACL_FLOAT, nd, [], 4),
            ("Split_1:1:b", lib.ACL_FLOAT, nd, [1, 1, 3, 4], 48),
        ]
        for name in (b"Add_7:0:sum", b"sum"):
            assert out("size_t", lib.aclmdlGetOutputIndexByName, model.desc, name) == 1
        x = np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4)
        got = model.execute(model.inputs(x, np.array(5, np.int64)))
        want = [x[:, 1:] + 1, x + 1, np.array(5), np.array(1), x[:, 1:] + 1]
        assert [a.tolist() for a in got] == [a.tolist() for a in want]


@pytest.mark.parametrize("acl_type", DTYPES)
def test_every_element_type(acl_type):
    x = np.array([0, 1, 100]).astype(DTYPES[acl_type])
    with load(identity([3], dtype=x.dtype)) as model:
        assert ports(model.desc, "Input")[0][1::3] == (acl_type, x.nbytes)
        assert ports(model.desc, "Output")[0][1::3] == (acl_type, x.nbytes)
        assert model.run(x)[0].tobytes() == x.tobytes()


def test_bad_descriptions_indexes_and_names():
    dims, index = ffi.new("aclmdlIODims *"), ffi.new("size_t *", 77)
    fresh = ffi.gc(lib.aclmdlCreateDesc(), lib.aclmdlDestroyDesc)
    with load(identity([1])) as model:
        for desc, why in [(NULL, "modelDesc"), (fresh, "index is 1"), (model.desc, "index is 1")]:
            for side in ("Input", "Output"):
                assert getattr(lib, f"aclmdlGetNum{side}s")(desc) == (desc == model.desc)
                assert getattr(lib, f"aclmdlGet{side}SizeByIndex")(desc, 1) == 0
                assert ffi.string(getattr(lib, f"aclmdlGet{side}NameByIndex")(desc, 1)) == b""
                assert getattr(lib, f"aclmdlGet{side}Format")(desc, 1) == -1
                assert getattr(lib, f"aclmdlGet{side}DataType")(desc, 1) == -1
            for getter in ("InputDims", "InputDimsV2", "OutputDims", "CurOutputDims"):
                fails(getattr(lib, f"aclmdlGet{getter}")(desc, 1, dims), INVALID, why)
            fails(
                lib.aclmdlGetInputDimsRange(desc, 1, ffi.new("aclmdlIODimsRange *")), INVALID, why
            )
        fails(lib.aclmdlGetInputIndexByName(model.desc, b"q", index), INVALID, '"q"', '"x0"')
        fails(lib.aclmdlGetOutputIndexByName(model.desc, b"x0", index), INVALID, "Identity_0:0:y0")
        fails(lib.aclmdlGetInputIndexByName(model.desc, NULL, index), INVALID, "name")
        fails(lib.aclmdlGetInputDims(model.desc, 0, NULL), INVALID, "dims")
        fails(lib.aclmdlGetDesc(NULL, 0), INVALID, "modelDesc")
        fails(lib.aclmdlDestroyDesc(NULL), INVALID, "modelDesc")
        assert index[0] == 77


def test_long_names_get_aliases(tmp_path):
    fits, long = "f" * 127, "l" * 128
    taken = ["acl_modelId_0_input_1", "acl_modelId_0_input_1_a"]
    names = [fits, long, *taken]
    source = make_model(
        [node("Sum", " ".join(names), long + "y")], [tensor(n, [1]) for n in names], [long + "y"]
    )
    path = convert(tmp_path, source)
    desc = ffi.gc(lib.aclmdlCreateDesc(), lib.aclmdlDestroyDesc)
    ok(lib.aclmdlGetDescFromFile(desc, bytes(path)))
    assert name_in_dims(lib.aclmdlGetInputDims, desc, 0) == fits.encode()
    assert name_in_dims(lib.aclmdlGetInputDims, desc, 1) == b"acl_modelId_0_input_1_b"
    for name, real in [("acl_modelId_0_input_1_b", long), (long, long), (taken[0], taken[0])]:
        assert ffi.string(lib.aclmdlGetTensorRealName(desc, name.encode())).decode() == real
    assert lib.aclmdlGetTensorRealName(desc, b"acl_modelId_0_input_0") == NULL
    with Model(path) as model:
        ok(lib.aclmdlGetDesc(desc, model.id))
        alias = name_in_dims(lib.aclmdlGetOutputDims, desc, 0)
        assert alias.decode() == f"acl_modelId_{model.id}_output_0"
        assert ffi.string(lib.aclmdlGetTensorRealName(desc, alias)).decode() == f"Sum_0:0:{long}y"


def test_a_dataset_lists_buffers_that_it_does_not_own():
    dataset = Dataset([4, None])
    assert lib.aclmdlGetDatasetNumBuffers(dataset.handle) == 2
    assert lib.aclmdlGetDatasetBuffer(dataset.handle, 1) == dataset.buffers[1]
    assert lib.aclmdlGetDatasetBuffer(dataset.handle, 2) == NULL
    assert lib.aclmdlGetDatasetBuffer(NULL, 0) == NULL
    assert lib.aclmdlGetDatasetNumBuffers(NULL) == 0
    fails(lib.aclmdlAddDatasetBuffer(dataset.handle, NULL), INVALID, "dataBuffer")
    fails(lib.aclmdlAddDatasetBuffer(NULL, dataset.buffers[0]), INVALID, "dataset")
    fails(lib.aclmdlDestroyDataset(NULL), INVALID, "dataset")
    ffi.release(dataset.buffers[1])
    ffi.release(dataset.handle)
    assert lib.aclGetDataBufferSizeV2(dataset.buffers[0]) == 4


def test_a_dataset_keeps_copies_of_descriptions():
    dataset = Dataset([4])
    assert dataset.described_shape(0) is None
    dataset.describe(0, [2, 3])
    dataset.describe(0, [4])
    assert dataset.described_shape(0) == [4]
    fails(lib.aclmdlSetDatasetTensorDesc(dataset.handle, NULL, 1), INVALID, "index is 1")
    assert lib.aclmdlGetDatasetTensorDesc(dataset.handle, 1) == NULL
    ok(lib.aclmdlSetDatasetTensorDesc(dataset.handle, NULL, 0))
    assert dataset.described_shape(0) is None


@pytest.mark.misuse("unsupported")
def test_there_is_no_faulting_kernel_to_describe():
    status = lib.aclmdlCreateAndGetOpDesc(0, 1, 2, NULL, 0, NULL, NULL, NULL, NULL)
    fails(status, UNSUPPORTED, "no NPU kernel")
