"""Small ONNX models, atc, and loaded models with their datasets."""

import subprocess
from contextlib import ExitStack, contextmanager

import ml_dtypes
import numpy as np
from library import BUILD, NULL, DeviceMemory, ffi, lib, ok, out
from programs import run

import onnx
from onnx import helper, numpy_helper

ATC = BUILD / "bin/atc"
HEAD = b"\x08\x08\x42\x02\x10\x11"  # IR version 8, and operator set 17.
DTYPES = {
    lib.ACL_FLOAT: np.float32,
    lib.ACL_FLOAT16: np.float16,
    lib.ACL_INT8: np.int8,
    lib.ACL_INT32: np.int32,
    lib.ACL_UINT8: np.uint8,
    lib.ACL_INT16: np.int16,
    lib.ACL_UINT16: np.uint16,
    lib.ACL_UINT32: np.uint32,
    lib.ACL_INT64: np.int64,
    lib.ACL_UINT64: np.uint64,
    lib.ACL_DOUBLE: np.float64,
    lib.ACL_BOOL: np.bool_,
    lib.ACL_BF16: ml_dtypes.bfloat16,
}


def tensor(name, shape=None, dtype=np.float32):
    """An input or output. A dim may be a number or a name."""
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, shape)


def node(op_type, inputs, outputs, **attributes):
    """`inputs` and `outputs` are names with spaces between them."""
    return helper.make_node(op_type, inputs.split(), outputs.split(), **attributes)


def graph(nodes, inputs, outputs, **weights):
    """An output may be a bare name."""
    outputs = [onnx.ValueInfoProto(name=o) if isinstance(o, str) else o for o in outputs]
    weights = [numpy_helper.from_array(np.asarray(w), name) for name, w in weights.items()]
    return helper.make_graph(nodes, "test", inputs, outputs, weights)


def make_model(nodes, inputs, outputs, **weights):
    opsets = [helper.make_opsetid("", 17)]
    body = graph(nodes, inputs, outputs, **weights)
    return helper.make_model(body, opset_imports=opsets, ir_version=8)


def identity(*shapes, dtype=np.float32):
    """Copies inputs x0, x1... to outputs y0, y1..., which shows what AIPP hands a model."""
    count = range(len(shapes))
    nodes = [node("Identity", f"x{i}", f"y{i}") for i in count]
    inputs = [tensor(f"x{i}", shapes[i], dtype) for i in count]
    return make_model(nodes, inputs, [tensor(f"y{i}", shapes[i], dtype) for i in count])


def header(number, length):
    """What precedes a string or a message in protobuf's wire format."""
    digits = [length >> shift & 0x7F | 0x80 for shift in range(0, 28, 7)]
    tag = number << 3 | 2
    return bytes([*([tag] if tag < 0x80 else [tag & 0x7F | 0x80, tag >> 7]), *digits, length >> 28])


def atc_within(mib, folder, source):
    """Runs atc on a model or its bytes, with a bound on what it may allocate."""
    data = source if isinstance(source, bytes) else source.SerializeToString()
    (folder / "m.onnx").write_bytes(data)
    return run(ATC, "--model=m.onnx", "--framework=5", "--output=m", cwd=folder, most_mib=mib)


def run_atc(*arguments, **options):
    command = [ATC, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=240, **options)


def atc(folder, model, /, aipp=None, **flags):
    """Runs atc on `model`, to make folder/model.om. `aipp` is a config's text or bytes."""
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    if aipp is not None:
        (folder / "aipp.cfg").write_bytes(aipp.encode() if isinstance(aipp, str) else aipp)
        flags["insert_op_conf"] = folder / "aipp.cfg"
    flags = {"model": folder / "model.onnx", "framework": 5, "output": folder / "model", **flags}
    return run_atc(*(f"--{name}={value}" for name, value in flags.items()))


def convert(folder, model, /, aipp=None, **flags):
    """As `atc`, which must succeed. Returns the file's path."""
    process = atc(folder, model, aipp, **flags)
    assert process.returncode == 0, process.stderr
    return folder / "model.om"


def refusal(folder, model, /, aipp=None, **flags):
    """As `atc`, which must fail in the proper way. Returns the reason."""
    process = atc(folder, model, aipp, **flags)
    assert process.returncode == 255, process.stdout + process.stderr
    assert process.stdout.startswith("ATC run failed")
    assert not list(folder.glob("*.om"))
    return process.stderr


def dims_of(getter, desc, index):
    dims = ffi.new("aclmdlIODims *")
    ok(getter(desc, index, dims))
    return list(dims.dims[0 : dims.dimCount])


def ranges_of(desc, index):
    ranges = ffi.new("aclmdlIODimsRange *")
    ok(lib.aclmdlGetInputDimsRange(desc, index, ranges))
    return [tuple(pair) for pair in ranges.range[0 : ranges.rangeCount]]


class Dataset:
    """One device buffer for each item: an array, a size, or None for an empty buffer."""

    def __init__(self, items=()):
        self.handle = ffi.gc(lib.aclmdlCreateDataset(), lib.aclmdlDestroyDataset)
        self.memory, self.buffers = [], []
        for item in items:
            array = np.zeros(item, np.uint8) if isinstance(item, int) else item
            memory = None if item is None else DeviceMemory(array)
            self.memory.append(memory)
            self.add(*((memory.address, memory.size) if memory else (NULL, 0)))

    def add(self, address, size):
        self.buffers.append(
            ffi.gc(lib.aclCreateDataBuffer(address, size), lib.aclDestroyDataBuffer)
        )
        ok(lib.aclmdlAddDatasetBuffer(self.handle, self.buffers[-1]))

    def describe(self, index, shape):
        desc = lib.aclCreateTensorDesc(lib.ACL_FLOAT, len(shape), list(shape), lib.ACL_FORMAT_ND)
        ok(lib.aclmdlSetDatasetTensorDesc(self.handle, desc, index))
        lib.aclDestroyTensorDesc(desc)

    def described_shape(self, index):
        """The dims of the slot's description, or None if it has none."""
        if not (desc := lib.aclmdlGetDatasetTensorDesc(self.handle, index)):
            return None
        rank = lib.aclGetTensorDescNumDims(desc)
        return [out("int64_t", lib.aclGetTensorDescDimV2, desc, i) for i in range(rank)]

    def read(self, index, shape, dtype):
        array = np.empty(shape, dtype)
        address = lib.aclGetDataBufferAddr(self.buffers[index])
        host, kind = ffi.cast("void *", array.ctypes.data), lib.ACL_MEMCPY_DEVICE_TO_HOST
        if array.size:
            ok(lib.aclrtMemcpy(host, array.nbytes, address, array.nbytes, kind))
        return array


class Model:
    """A loaded model, from a path or from the ID of any load call. Use it in a `with`."""

    def __init__(self, source):
        loaded = isinstance(source, int)
        self.id = source if loaded else out("uint32_t", lib.aclmdlLoadFromFile, bytes(source))
        self.desc = ffi.gc(lib.aclmdlCreateDesc(), lib.aclmdlDestroyDesc)
        ok(lib.aclmdlGetDesc(self.desc, self.id))
        self.input_count = lib.aclmdlGetNumInputs(self.desc)
        self.output_count = lib.aclmdlGetNumOutputs(self.desc)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        ok(lib.aclmdlUnload(self.id))

    def index_of(self, name):
        return out("size_t", lib.aclmdlGetInputIndexByName, self.desc, name.encode())

    def inputs(self, *arrays):
        """A dataset of these arrays, then a zeroed buffer for each input that is left."""
        rest = range(len(arrays), self.input_count)
        return Dataset([*arrays, *(lib.aclmdlGetInputSizeByIndex(self.desc, i) for i in rest)])

    def outputs(self):
        """A dataset of the stated sizes, in which unsized outputs have empty buffers."""
        count = range(self.output_count)
        return Dataset([lib.aclmdlGetOutputSizeByIndex(self.desc, i) or None for i in count])

    def results(self, outputs):
        arrays = []
        for i in range(self.output_count):
            shape = outputs.described_shape(i)
            if shape is None:
                shape = dims_of(lib.aclmdlGetCurOutputDims, self.desc, i)
            arrays.append(outputs.read(i, shape, DTYPES[lib.aclmdlGetOutputDataType(self.desc, i)]))
        return arrays

    def execute(self, inputs):
        """Runs a dataset, and returns the outputs as arrays."""
        outputs = self.outputs()
        ok(lib.aclmdlExecute(self.id, inputs.handle, outputs.handle))
        with ExitStack() as stack:
            for memory, buffer in zip(outputs.memory, outputs.buffers, strict=True):
                if not memory and (allocated := lib.aclGetDataBufferAddr(buffer)):
                    stack.callback(lambda address: ok(lib.aclrtFree(address)), allocated)
            return self.results(outputs)

    def run(self, *arrays):
        """Runs arrays, each described by its own shape."""
        inputs = self.inputs(*arrays)
        for i, array in enumerate(arrays):
            inputs.describe(i, array.shape)
        return self.execute(inputs)


def load(model):
    """A Model of plain ONNX, which is quicker to come by than one from atc."""
    data = model.SerializeToString()
    return Model(out("uint32_t", lib.aclmdlLoadFromMem, data, len(data)))


@contextmanager
def new_stream():
    stream = out("aclrtStream", lib.aclrtCreateStream)
    try:
        yield stream
    finally:
        ok(lib.aclrtDestroyStream(stream))
