// Kernels for rows of FLOAT, at any alignment. Every ISA sums in the same order: 16 partial sums by
// position modulo 16, which go into a DOUBLE after each 1,024 elements.
#pragma once

#include <stddef.h>

typedef struct sa_reduce_kernels {
    double (*sum_of_squares)(const void *x, size_t count);
    // out = x * factor * weights. `out` may be `x`.
    void (*scale)(void *out, const void *x, float factor, const void *weights, size_t count);
} sa_reduce_kernels;

extern const sa_reduce_kernels sa_reduce_scalar, sa_reduce_avx2, sa_reduce_avx512, sa_reduce_neon;
