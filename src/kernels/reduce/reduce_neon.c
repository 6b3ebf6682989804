#include "kernels/reduce/loops.h"

const sa_reduce_kernels sa_reduce_neon = REDUCE_KERNELS;
