"""AscendCL's quantised KV cache, image pre-processing and models, on an ordinary CPU.

Every function takes NumPy arrays and CPU PyTorch tensors where they lie, and releases the GIL
while it works. A result is a tensor if the main argument is one, and otherwise an array.
"""

from softacl._aipp import AippOptions, Image, aipp
from softacl._cache import KVCache, PagedKVCache
from softacl._error import Error
from softacl._feeds import TensorInfo
from softacl._geometry import PictureMap
from softacl._model import Model
from softacl._native import VERSION
from softacl._quant import dequantize, quant_scatter_, quantize, scatter_

__version__ = VERSION
__all__ = [
    "AippOptions",
    "Error",
    "Image",
    "KVCache",
    "Model",
    "PagedKVCache",
    "PictureMap",
    "TensorInfo",
    "aipp",
    "dequantize",
    "quant_scatter_",
    "quantize",
    "scatter_",
]
