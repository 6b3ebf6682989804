"""Loading, and the .om file."""

import os
import zlib

import numpy as np
import pytest
from codes import BAD_ID, BAD_PATH, BAD_RUN, DAMAGED, INVALID, REFUSED
from library import NULL, ROOT, DeviceMemory, fails, ffi, lib, ok, out
from models import Model, convert, identity, make_model, node, tensor

import onnx

ADD = make_model([node("Add", "x w", "y")], [tensor("x", [3])], ["y"], w=np.float32([1, 2, 3]))
X = np.float32([10, 20, 30])


@pytest.fixture(scope="module")
def om(tmp_path_factory):
    return convert(tmp_path_factory.mktemp("add"), ADD).read_bytes()


def loaders(path, work=(NULL, 0), weights=(NULL, 0)):
    data, name = path.read_bytes(), bytes(path)
    return [
        lambda id: lib.aclmdlLoadFromFile(name, id),
        lambda id: lib.aclmdlLoadFromMem(data, len(data), id),
        lambda id: lib.aclmdlLoadFromFileWithMem(name, id, *work, *weights),
        lambda id: lib.aclmdlLoadFromMemWithMem(data, len(data), id, *work, *weights),
    ]


def saved(folder, data):
    (folder / "file").write_bytes(data)
    return folder / "file"


def assert_every_call_refuses(path, code, *fragments):
    id, size, data = ffi.new("uint32_t *", 77), ffi.new("size_t *", 77), path.read_bytes()
    desc = ffi.gc(lib.aclmdlCreateDesc(), lib.aclmdlDestroyDesc)
    for load in loaders(path):
        fails(load(id), code, *fragments)
    fails(lib.aclmdlGetDescFromFile(desc, bytes(path)), code, *fragments)
    fails(lib.aclmdlGetDescFromMem(desc, data, len(data)), code, *fragments)
    if code != REFUSED:
        fails(lib.aclmdlQuerySize(bytes(path), size, size), code, *fragments)
        fails(lib.aclmdlQuerySizeFromMem(data, len(data), size, size), code, *fragments)
    assert (id[0], size[0], lib.aclmdlGetNumInputs(desc)) == (77, 77, 0)


@pytest.mark.parametrize("plain", [False, True])
def test_each_load_call_gives_a_new_working_model(tmp_path, om, plain):
    path = saved(tmp_path, ADD.SerializeToString() if plain else om)
    work, weights = ffi.new("size_t *"), ffi.new("size_t *")
    ok(lib.aclmdlQuerySize(bytes(path), work, weights))
    assert (work[0], weights[0]) == (1024, 1024)
    assert out("size_t", lib.aclmdlQuerySizeFromMem, om, len(om), work) == 1024
    offer = DeviceMemory(np.full(1024, 7, np.uint8))
    ids = []
    for load in loaders(path, (offer.address, 1024), (NULL, 1)):
        with Model(out("uint32_t", load)) as model:
            assert model.run(X)[0].tolist() == [11, 22, 33]
            ids.append(model.id)
    assert ids == list(range(ids[0], ids[0] + 4))
    assert (offer.read() == 7).all()


def test_an_image_in_device_memory_may_be_freed_after_the_load(om):
    image = DeviceMemory(np.frombuffer(om, np.uint8))
    with Model(out("uint32_t", lib.aclmdlLoadFromMem, image.address, image.size)) as model:
        image.write(np.zeros(image.size, np.uint8))
        del image
        assert model.run(X)[0].tolist() == [11, 22, 33]


def test_bad_arguments(tmp_path, om):
    path, id, size = saved(tmp_path, om), ffi.new("uint32_t *"), ffi.new("size_t *")
    for load in loaders(path):
        fails(load(NULL), INVALID, "modelId must not be NULL")
    fails(lib.aclmdlLoadFromFile(NULL, id), INVALID, "modelPath")
    fails(lib.aclmdlLoadFromMem(NULL, 1, id), INVALID, "model must not be NULL")
    fails(lib.aclmdlLoadFromMem(om, 0, id), INVALID, "modelSize is 0")
    fails(lib.aclmdlLoadFromMem(om, 2**31, id), DAMAGED, "2 GiB")
    fails(lib.aclmdlQuerySizeFromMem(om, 0, size, size), INVALID, "modelSize is 0")
    fails(lib.aclmdlQuerySize(bytes(path), NULL, size), INVALID, "workSize")
    fails(lib.aclmdlQuerySize(bytes(path), size, NULL), INVALID, "weightSize")
    for load in loaders(path, work=(size, 1023))[2:]:
        fails(load(id), BAD_RUN, "workSize is 1023", "1024")
    for load in loaders(path, weights=(size, 0))[2:]:
        fails(load(id), BAD_RUN, "weightSize is 0", "1024")


@pytest.mark.misuse("use-after-free")
def test_unloading(tmp_path, om):
    with Model(saved(tmp_path, om)) as model:
        pass
    fails(lib.aclmdlUnload(model.id), BAD_ID, f"modelId is {model.id}", "was unloaded")
    fails(lib.aclmdlUnload(0), BAD_ID, "no load has returned")
    fails(lib.aclmdlGetDesc(model.desc, model.id), BAD_ID, "was unloaded")
    assert ffi.string(lib.aclmdlGetInputNameByIndex(model.desc, 0)) == b"x"


def test_paths_that_hold_no_model(tmp_path):
    (tmp_path / "empty").touch()
    os.mkfifo(tmp_path / "pipe")
    id, size = ffi.new("uint32_t *"), ffi.new("size_t *")
    reasons = {"missing": "No such file", "empty": "empty", ".": "directory", "pipe": "regular"}
    for name, reason in reasons.items():
        path = bytes(tmp_path / name)
        fails(lib.aclmdlLoadFromFile(path, id), BAD_PATH, path.decode(), reason)
        fails(lib.aclmdlQuerySize(path, size, size), BAD_PATH, "fileName", reason)
    os.truncate(tmp_path / "empty", 2**31)
    fails(lib.aclmdlLoadFromFile(bytes(tmp_path / "empty"), id), DAMAGED, "2 GiB")


@pytest.mark.misuse("unsupported")
def test_files_that_are_refused(tmp_path, om):
    edited = onnx.load_from_string(om)
    edited.doc_string = "edited"
    unmarked = onnx.load_from_string(om)
    del unmarked.metadata_props[:]
    renamed = onnx.load_from_string(om)
    renamed.producer_name = "another tool"
    unknown = make_model([node("Nonesuch", "x", "y")], [tensor("x", [1])], ["y"])
    for data, *expected in [
        (b"IMOD\0\1\0\0", 100013, "NPU code", "convert the ONNX model again"),
        (b"plain words", DAMAGED, "neither ONNX nor a .om"),
        (ADD.SerializeToString()[:-6], DAMAGED, "truncated"),
        (om[:-1], DAMAGED, f"has {len(om) - 1} bytes but was written with {len(om)}"),
        (om.replace(b"Add", b"Sub"), DAMAGED, "checksum"),
        (om.replace(b"version 0001", b"version 0002"), DAMAGED, "version 2", "upgrade softacl"),
        (edited.SerializeToString(), DAMAGED, "edited by another tool", "convert"),
        (unmarked.SerializeToString(), DAMAGED, "edited by another tool"),
        (renamed.SerializeToString(), DAMAGED, "edited by another tool"),
        (unknown.SerializeToString(), REFUSED, "ONNX Runtime refuses", "Nonesuch"),
        (identity(None).SerializeToString(), REFUSED, '"x0"', "--input_shape"),
        (identity([1], dtype=np.complex64).SerializeToString(), REFUSED, "unsupported type"),
    ]:
        assert_every_call_refuses(saved(tmp_path, data), *expected)


def test_only_a_load_asks_the_engine():
    data = make_model([node("Nonesuch", "x", "y")], [tensor("x", [1])], ["y"]).SerializeToString()
    assert out("size_t", lib.aclmdlQuerySizeFromMem, data, len(data), ffi.new("size_t *")) == 1024


def test_the_file_is_valid_onnx_with_two_marks_and_a_crc(om):
    model = onnx.load_from_string(om)
    onnx.checker.check_model(model, full_check=True)
    assert model.producer_name == "softacl atc"
    (entry,) = model.metadata_props
    at = om.index(b"crc ") + 4
    crc = zlib.crc32(om[:at] + om[at + 8 :])
    assert entry.key == "softacl.om"
    assert entry.value.startswith(f"version 0001\nlength {len(om):010}\ncrc {crc:08x}\n")


def test_no_flipped_bit_and_no_cut_goes_unnoticed(tmp_path):
    config = "aipp_op { aipp_mode: static input_format: YUV400_U8 }"
    data = bytearray(convert(tmp_path, identity([1, 1, 2, 2]), config).read_bytes())
    image, id = ffi.from_buffer(data), ffi.new("uint32_t *")
    for bit in range(8 * len(data)):
        data[bit // 8] ^= 1 << bit % 8
        assert lib.aclmdlLoadFromMem(image, len(data), id) == DAMAGED, bit
        data[bit // 8] ^= 1 << bit % 8
    for length in range(1, len(data)):
        assert lib.aclmdlLoadFromMem(image, length, id) == DAMAGED, length
    ok(lib.aclmdlUnload(out("uint32_t", lib.aclmdlLoadFromMem, image, len(data))))


# The files in tests/models are never made again: they stand for those that users have.
def test_format_1_with_gears_aipp_and_casts():
    """y = a + b + c, as FLOAT16, in batches of 1 or 2. Input a is grey, with a static crop of its
    right half and a mean of 1; b has dynamic AIPP; c is supplied as FLOAT16."""
    with Model(ROOT / "tests/models/format1-gears.om") as model:
        a = np.arange(16, dtype=np.uint8).reshape(2, 1, 2, 4)
        b = np.arange(8, dtype=np.uint8).reshape(2, 1, 2, 2) * 10
        c = np.full((2, 1, 2, 2), 0.5, np.float16)
        inputs = model.inputs(a, b, c)
        params = ffi.gc(lib.aclmdlCreateAIPP(2), lib.aclmdlDestroyAIPP)
        ok(lib.aclmdlSetAIPPInputFormat(params, lib.ACL_YUV400_U8))
        ok(lib.aclmdlSetAIPPSrcImageSize(params, 2, 2))
        ok(lib.aclmdlSetInputAIPP(model.id, inputs.handle, 4, params))
        for batch in (1, 2):
            ok(lib.aclmdlSetDynamicBatchSize(model.id, inputs.handle, 3, batch))
            (y,) = model.execute(inputs)
            assert y.dtype == np.float16
            assert y.tolist() == (a[..., 2:] - 1 + b + c)[:batch].tolist()


def test_format_1_with_a_range_and_an_unsized_output():
    """y = NonZero("x 100%"), which has 1 to 8 elements."""
    with Model(ROOT / "tests/models/format1-ranges.om") as model:
        assert model.index_of("x 100%") == 0
        assert lib.aclmdlGetInputSizeByIndex(model.desc, 0) == 32
        assert model.run(np.float32([0, 5, 0, 7, 9]))[0].tolist() == [[1, 3, 4]]
