#include "kernels/matmul/loops.h"

const sa_matmul_kernels sa_matmul_scalar = MATMUL_KERNELS;
