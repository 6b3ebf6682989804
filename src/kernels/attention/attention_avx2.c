#include "kernels/attention/loops.h"

const sa_attention_kernels sa_attention_avx2 = ATTENTION_KERNELS;
