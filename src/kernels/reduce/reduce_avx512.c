#include "kernels/reduce/loops.h"

const sa_reduce_kernels sa_reduce_avx512 = REDUCE_KERNELS;
