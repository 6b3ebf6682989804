// Kernels for rows of FLOAT. Every ISA sums in the same order: that of simd/sums.h, with the total
// going into a DOUBLE after each 1,024 elements. An output may be one of the inputs.
#pragma once

#include <stddef.h>

// What rotary embedding pairs each element with. The values are aclnnRotaryPositionEmbedding's.
typedef enum sa_rotary_mode {
    SA_ROTARY_HALF,
    SA_ROTARY_INTERLEAVE,
    SA_ROTARY_QUARTER,
    SA_ROTARY_INTERLEAVE_HALF,
} sa_rotary_mode;

typedef struct sa_reduce_kernels {
    double (*sum)(const float *x, size_t count);
    // Of x - center.
    double (*sum_of_squares)(const float *x, size_t count, float center);
    // It passes over NaN, and gives -Inf if there is nothing else.
    float (*maximum)(const float *x, size_t count);
    // out = exp(x - center), where no x is above the center. Returns their sum.
    double (*exp_and_sum)(float *out, const float *x, size_t count, float center);
    // out = (x - center) * factor * weights + biases. The last two may be NULL.
    void (*normalise)(float *out, const float *x, size_t count, float center, float factor,
                      const float *weights, const float *biases);
    // `buffer` has room for 2 * `count` values.
    void (*rotate)(float *out, const float *x, const float *cos, const float *sin, size_t count,
                   sa_rotary_mode mode, float *buffer);
} sa_reduce_kernels;

extern const sa_reduce_kernels sa_reduce_scalar, sa_reduce_avx2, sa_reduce_avx512, sa_reduce_neon;
