from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

# An array, and the aclDataType of its elements.
_Operand: TypeAlias = tuple[NDArray[Any], int]
_Shape: TypeAlias = tuple[int, ...]
# The name, the type, the AIPP, the shape in each gear, the graph's type, and whether
# the channels come last.
_TensorInfo: TypeAlias = tuple[
    bytes, int, Literal["static", "dynamic"] | None, list[_Shape], int, int
]

VERSION: str
FLOAT: int
FLOAT16: int
BF16: int
DOUBLE: int
BOOL: int
INT8: int
INT16: int
INT32: int
INT64: int
UINT8: int
UINT16: int
UINT32: int
UINT64: int
FLOAT8_E4M3FN: int
FLOAT8_E5M2: int
HIFLOAT8: int
YUV420SP_U8: int
XRGB8888_U8: int
RGB888_U8: int
YUV400_U8: int
JPEG: int
BT601: int
BT709: int
BT709_FULL: int

def quant_scatter(
    cache: _Operand,
    indices: _Operand,
    updates: _Operand,
    scale: _Operand,
    zero_point: _Operand | None,
    axis: int,
    round_mode: str,
    /,
) -> None: ...
def scatter(cache: _Operand, indices: _Operand, updates: _Operand, axis: int, /) -> None: ...
def quantize(
    out: _Operand, x: _Operand, scale: _Operand, zero_point: _Operand | None, axis: int, /
) -> None: ...
def dequantize(out: _Operand, x: _Operand, scale: _Operand, offset: _Operand | None, /) -> None: ...
def cast(out: _Operand, x: _Operand, /) -> None: ...
def dynamic_quant(out: _Operand, scale: _Operand, x: _Operand, /) -> None: ...

# The fields of sa_attention_call. `counts` and `lengths` hold int64 values.
def attention(
    out: _Operand,
    query: _Operand,
    keys: _Operand,
    values: _Operand,
    key_scale: _Operand | None,
    value_scale: _Operand | None,
    block_table: _Operand | None,
    counts: bytes,
    lengths: bytes,
    heads: int,
    cache_heads: int,
    block_size: int,
    key_mode: int,
    value_mode: int,
    scale: float,
    causal: bool,
    /,
) -> None: ...

# Gives the checked settings, and the height and width that they produce.
def aipp_settings(
    format: str,
    width: int,
    height: int,
    order: int,
    matrix: list[int],
    bias: list[int],
    images: list[tuple[Any, ...]],
    /,
) -> tuple[object, int, int]: ...

# The format's main name, and its aclAippInputFormat.
def frame_format(name: object, /) -> tuple[str, int]: ...

# `images` is (N, H, W, C), as its bytes lie.
# `geometries` holds the `geometry` of pipeline.c for each image.
def aipp(
    out: _Operand, images: _Operand, settings: object, geometries: bytes, channels_last: bool, /
) -> None: ...

# The four pairs of an sa_placement.
def place(fit: int, size: _Shape, to: _Shape, /) -> tuple[_Shape, _Shape, _Shape, _Shape]: ...

# The matrix to RGB, the matrix to YUV, and the biases.
def colour_standard(standard: int, /) -> tuple[list[int], list[int], list[int]]: ...
def load(path_or_content: bytes, is_path: bool, /) -> int: ...
def unload(model: int, /) -> None: ...

# The graph's inputs, its outputs, the gears, and the sizes of the AIPP parameter inputs.
def describe(
    model: int, /
) -> tuple[list[_TensorInfo], list[_TensorInfo], list[_Shape], list[int]]: ...

# `operands` are all the inputs and then the outputs. `settings` has an item for each input. An
# output that is given as None comes back as its shape and its bytes.
def execute(
    model: int, operands: tuple[_Operand | None, ...], settings: tuple[object, ...], /
) -> list[tuple[_Shape, bytearray] | None]: ...
