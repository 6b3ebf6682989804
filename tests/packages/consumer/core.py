"""What core.c does, through the Python package."""

import sys

import acl
import numpy as np
import softacl

assert acl.rt.get_device_count() == (1, 0)
print(softacl.__version__)
cache = np.full((1, 2, 2), 9, np.int8)
print(*softacl.quant_scatter_(cache, [1], np.float16([[[1, 1000]]]), [0.5, 2]).flat)
print(*softacl.Model(sys.argv[1])(np.uint8([[10, 200]]), mean=100).astype(int).flat)
