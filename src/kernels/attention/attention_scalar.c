#include "kernels/attention/loops.h"

const sa_attention_kernels sa_attention_scalar = ATTENTION_KERNELS;
