// The matrix kernel: out[i][j] is the dot product of row i of x and row j of the weights, which are
// widened to FP32 as they are loaded.
//
// Each product is 16 chains of fused multiply-adds, which are added as simd/sums.h says. So a
// result depends neither on the ISA nor on which other rows are computed with it.
#pragma once

#include "tensor/dtype.h"

enum {
    SA_MATMUL_STEP = 32, // Rows are padded to this many elements, and each scale serves as many.
    SA_MATMUL_MAX_ROWS = 96, // Of x, in one call.
    SA_MATMUL_FEW_ROWS = 4,  // Up to here the time goes into reading the weights.
};

// Rows of contiguous elements, at any alignment.
typedef struct sa_weights {
    aclDataType type; // FLOAT, FLOAT16, BF16, INT8 or INT4.
    const uint8_t *data;
    size_t stride; // In bytes.
    size_t count;  // Of rows.
    // For integers: a weight counts as (element + offset) * scale. INT4 needs scales. Each row has
    // one of each for every step.
    const float *scales, *offsets;
    const uint8_t *prefetch; // Rows of the same stride that will be read soon. It may be invalid.
} sa_weights;

static inline size_t sa_matmul_steps(size_t length)
{
    return length / SA_MATMUL_STEP + (length % SA_MATMUL_STEP != 0);
}

// The floats from one packed row of x to the next. The extra line spreads rows over the cache's
// sets.
static inline size_t sa_matmul_pitch(size_t length)
{
    return sa_matmul_steps(length) * SA_MATMUL_STEP + 16;
}

typedef struct sa_matmul_kernels {
    // Puts one row of x into the order that `multiply` reads. `packed` is aligned to 64 bytes.
    void (*pack)(float *packed, const float *row, size_t length);
    // Each row of `out` needs room for the weights' count, rounded up to a multiple of 4. `length`
    // is not 0.
    void (*multiply)(float *out, size_t out_pitch, const float *packed, size_t rows,
                     const sa_weights *weights, size_t length);
} sa_matmul_kernels;

extern const sa_matmul_kernels sa_matmul_scalar, sa_matmul_avx2, sa_matmul_avx512, sa_matmul_neon;
