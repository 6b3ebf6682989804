"""Tensors in device memory, random data for them, and operators called as programs call them."""

import math

import numpy as np
from library import NULL, DeviceMemory, fails, ffi, lib, ok
from quant_reference import BF16, E4M3, E5M2, F16, F32, HIF8, I4, I8, I32, I64, U8, bits, pack

NULLPTR, INVALID, BAD_INDEX = 161001, 161002, 507035
F64, I16, BOOL = map(np.dtype, (np.float64, np.int16, np.bool_))
TYPES = {
    F64: lib.ACL_DOUBLE,
    I16: lib.ACL_INT16,
    BOOL: lib.ACL_BOOL,
    F32: lib.ACL_FLOAT,
    F16: lib.ACL_FLOAT16,
    BF16: lib.ACL_BF16,
    I64: lib.ACL_INT64,
    I32: lib.ACL_INT32,
    I8: lib.ACL_INT8,
    U8: lib.ACL_UINT8,
    I4: lib.ACL_INT4,
    E4M3: lib.ACL_FLOAT8_E4M3FN,
    E5M2: lib.ACL_FLOAT8_E5M2,
    HIF8: lib.ACL_HIFLOAT8,
}
NZ = {"tensor_format": lib.ACL_FORMAT_FRACTAL_NZ}


def create_tensor(shape, dtype, address, strides=NULL, offset=0, tensor_format=lib.ACL_FORMAT_ND):
    handle = lib.aclCreateTensor(
        list(shape), len(shape), TYPES[dtype], strides, offset, tensor_format, NULL, 0, address
    )
    assert handle
    return ffi.gc(handle, lib.aclDestroyTensor)


def random_layout(rng, shape):
    """Strides and an offset: contiguous, a slice of something larger, or in any order with gaps."""
    kind = rng.integers(3)
    order = rng.permutation(len(shape)) if kind == 2 else range(len(shape))
    strides, stride = [0] * len(shape), int(rng.integers(1, 3)) if kind == 2 else 1
    for axis in reversed(order):
        strides[axis] = stride
        stride = stride * max(shape[axis], 1) + (int(rng.choice([0, 0, 1, 16])) if kind else 0)
    return strides, int(rng.choice([0, 3, 64]))


class Tensor:
    """A copy of `array` in a block whose other bytes are known. `rng` picks its layout."""

    def __init__(self, array, rng=None, *, strides=None, offset=0, tensor_format=lib.ACL_FORMAT_ND):
        self.dtype, self.shape = array.dtype, array.shape
        if rng is not None and self.dtype == I4:
            offset = 2 * int(rng.integers(4))
        elif rng is not None:
            strides, offset = random_layout(rng, self.shape)
        self.strides = strides or [math.prod(self.shape[i + 1 :]) for i in range(array.ndim)]
        self.offset = offset
        reach = sum(max(n - 1, 0) * s for n, s in zip(self.shape, self.strides, strict=True))
        self.initial = self.placed(array, np.full((offset + reach + 70) * array.itemsize, 0xA5, U8))
        self.memory = DeviceMemory(self.initial)
        self.handle = create_tensor(
            self.shape, self.dtype, self.memory.address, strides or NULL, offset, tensor_format
        )

    def view(self, storage):
        size = self.dtype.itemsize
        strides = [stride * size for stride in self.strides]
        return np.ndarray(self.shape, f"u{size}", storage, self.offset * size, strides)

    def placed(self, array, storage):
        if self.dtype != I4:
            self.view(storage)[...] = bits(array)
        elif array.size % 2 == 0:
            storage[self.offset // 2 :][: array.size // 2] = pack(array.ravel())
        return storage

    def read(self):
        return self.view(self.memory.read()).copy().view(self.dtype)

    def assert_holds(self, array):
        """The view has these bits, and no other byte of the block has changed."""
        assert (array.shape, array.dtype) == (self.shape, self.dtype)
        self.assert_storage(self.placed(array, self.initial.copy()))

    def assert_unchanged(self):
        self.assert_storage(self.initial)

    def assert_storage(self, expected):
        actual = self.memory.read()
        if not np.array_equal(actual, expected):
            np.testing.assert_array_equal(actual, expected, f"{self.shape} by {self.strides}")


def zeros(shape, dtype, **layout):
    return Tensor(np.zeros(shape, dtype), **layout)


def random_bits(rng, shape, dtype):
    if dtype == I4:
        return rng.integers(-8, 8, shape, I8).astype(I4)
    return np.frombuffer(rng.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)


def random_values(rng, shape, dtype, least=-8, most=8):
    """Numbers from 2**least to 2**most, or now and then any bit patterns."""
    if rng.integers(5) == 0:
        return random_bits(rng, shape, dtype)
    if dtype.kind in "iu":
        return rng.integers(-9, 10, shape).astype(dtype)
    return np.asarray(rng.choice([-1, 1], shape) * 2 ** rng.uniform(least, most, shape), dtype)


def random_scales(rng, shape, dtype):
    scales = random_values(rng, shape, dtype, -5, 2)
    return (bits(scales) << 1 >> 1).view(dtype) if rng.integers(4) else scales


def random_shape(rng, rank):
    """Small, with a last dimension on either side of the kernels' blocks and tables."""
    shape = [int(n) for n in rng.integers(1, 6 if rank < 5 else 3, rank)]
    if shape:
        shape[-1] = int(rng.choice([1, 2, 7, 31, 33, 64, 80, 100, 128, 129, 600, 1024, 1025, 2100]))
    return tuple(shape)


def random_scatter(rng, update_shape, axis):
    """The shape of a cache for these updates, and indices into it; 2-D ones may overlap."""
    shape, rows = list(update_shape), update_shape[0]
    shape[0] += int(rng.integers(3))
    shape[axis] += int(rng.integers(5))
    indices = rng.integers(shape[axis] - update_shape[axis] + 1, size=rows)
    if rng.integers(2):
        indices = np.stack([rng.integers(shape[0], size=rows), indices], axis=1)
    return tuple(shape), indices.astype(pick(rng, I32, I64))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def optional(array, rng=None):
    return None if array is None else Tensor(array, rng)


class Scalar:
    def __init__(self, value, dtype):
        self.value = np.array(value, dtype)
        handle = lib.aclCreateScalar(ffi.cast("void *", self.value.ctypes.data), TYPES[dtype])
        self.handle = ffi.gc(handle, lib.aclDestroyScalar)


class Integers:
    def __init__(self, values):
        handle = lib.aclCreateIntArray([int(n) for n in values], len(values))
        self.handle = ffi.gc(handle, lib.aclDestroyIntArray)


class Tensors(list):
    """An aclTensorList. It takes over its members' handles, since it destroys them."""

    def __init__(self, members):
        super().__init__(members)
        for member in self:
            ffi.gc(member.handle, None)
        handle = lib.aclCreateTensorList([member.handle for member in self], len(self))
        self.handle = ffi.gc(handle, lib.aclDestroyTensorList)


def to_c(argument):
    if isinstance(argument, Tensor | Scalar | Integers | Tensors):
        return argument.handle
    if isinstance(argument, np.dtype):
        return TYPES[argument]
    if isinstance(argument, str):
        return argument.encode()
    return NULL if argument is None else argument


def phase_1(operator, *arguments):
    """Returns the status and the executor."""
    size, executor = ffi.new("uint64_t *", 7), ffi.new("aclOpExecutor **")
    executor[0] = ffi.cast("aclOpExecutor *", 16)
    status = getattr(lib, f"{operator}GetWorkspaceSize")(*map(to_c, arguments), size, executor)
    assert size[0] == 0
    assert bool(executor[0]) == (status == 0)
    return status, executor[0]


def prepare(operator, *arguments):
    status, executor = phase_1(operator, *arguments)
    ok(status)
    return executor


def launch(operator, executor, stream=NULL):
    return getattr(lib, operator)(NULL, 0, executor, stream)


def run(operator, *arguments):
    ok(launch(operator, prepare(operator, *arguments)))
    ok(lib.aclrtSynchronizeStream(NULL))


def refuses(operator, arguments, code, *fragments):
    fails(phase_1(operator, *arguments)[0], code, f"{operator}GetWorkspaceSize: ", *fragments)
    ok(lib.aclrtSynchronizeStream(NULL))
    for argument in arguments:
        if isinstance(argument, Tensor):
            argument.assert_unchanged()


def refuses_with(operator, valid, changes, code, *fragments):
    """`valid` names arguments that pass. A (shape, type) in `changes` stands for a tensor."""
    ok(lib.aclDestroyAclOpExecutor(prepare(operator, *make_arguments(valid))))
    assert set(changes) <= set(valid)
    refuses(operator, make_arguments(valid | changes), code, *fragments)


def make_arguments(described):
    """Makes a tensor of each (shape, type) or (shape, type, layout)."""
    return [
        zeros(*value[:2], **dict(*value[2:])) if isinstance(value, tuple) else value
        for value in described.values()
    ]
