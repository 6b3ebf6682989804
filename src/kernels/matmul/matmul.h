// The matrix kernel: out[i][j] is the dot product of row i of x and row j of the weights, which are
// widened to FP32 as they are loaded.
//
// Each product is 16 chains of fused multiply-adds, which are added as simd/sums.h says. So a
// result depends neither on the ISA nor on which other rows are computed with it.
#pragma once

#include "tensor/dtype.h"

enum {
    SA_MATMUL_STEP = 32,    // Rows are padded to this many elements, and each scale serves as many.
    SA_MATMUL_FEW_ROWS = 4, // Up to here the time goes into reading the weights.
    SA_MATMUL_WIDEST_TILE = 64,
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
    // For floats: the rows lie side by side, and `stride` leads from one element to the next.
    bool transposed;
} sa_weights;

static inline size_t sa_matmul_steps(size_t length)
{
    return length / SA_MATMUL_STEP + (length % SA_MATMUL_STEP != 0);
}

// The floats that each packed row of x needs. The extra line spreads rows over the cache's sets.
static inline size_t sa_matmul_pitch(size_t length)
{
    return sa_matmul_steps(length) * SA_MATMUL_STEP + 16;
}

// The rows of x, in the order that the kernel reads.
typedef struct sa_packed_rows {
    float *data;          // Aligned to 64 bytes.
    size_t count, length; // Neither is 0.
    bool direct; // Weights are used straight from memory. They then have no offsets, and are not
                 // transposed.
    // Unless `direct`: each product is one chain of fused multiply-adds, which is faster on short
    // rows. The chain takes the elements by their index modulo 16 first.
    bool one_chain;
} sa_packed_rows;

static inline bool sa_matmul_can_be_direct(size_t rows, size_t length)
{
    return rows <= SA_MATMUL_FEW_ROWS && length % SA_MATMUL_STEP == 0;
}

// The size of `multiply`'s buffer, in units of SA_MATMUL_WIDEST_TILE floats.
static inline size_t sa_matmul_buffer_rows(size_t rows, size_t length)
{
    return sa_matmul_pitch(length) + 5 * rows;
}

typedef struct sa_matmul_kernels {
    void (*pack)(const sa_packed_rows *x, size_t index, const float *row);
    // Each row of `out` needs room for the weights' count, rounded up to a multiple of 4. `buffer`
    // is aligned to 64 bytes, and unused if `x` is direct.
    void (*multiply)(float *out, size_t out_pitch, const sa_packed_rows *x,
                     const sa_weights *weights, float *buffer);
} sa_matmul_kernels;

extern const sa_matmul_kernels sa_matmul_scalar, sa_matmul_avx2, sa_matmul_avx512, sa_matmul_neon;
