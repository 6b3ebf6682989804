#include "kernels/reduce/loops.h"

const sa_reduce_kernels sa_reduce_scalar = REDUCE_KERNELS;
