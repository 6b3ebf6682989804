// What attention needs besides the matrix kernel, which makes its scores, and the row kernels.
#pragma once

#include "kernels/matmul/matmul.h"

static inline aclDataType sa_decoded_type(aclDataType type)
{
    return type == ACL_HIFLOAT8 ? ACL_BF16 : ACL_FLOAT16;
}

// How many times too small the decoded values are.
static inline float sa_decoding_gain(aclDataType type)
{
    return type == ACL_FLOAT8_E4M3FN ? 256 : 1;
}

// The keys of a block that a bias does not mask with -Inf.
typedef struct sa_unmasked {
    uint32_t first, end, count;
} sa_unmasked;

typedef struct sa_attention_kernels {
    sa_unmasked (*find_unmasked)(const float *bias, size_t count);
    // scores = (scores + shift * offsets) * factors + bias, but -Inf wherever the bias is. The
    // arrays have room for a multiple of 16 values.
    void (*adjust)(float *scores, size_t count, float shift, const float *offsets,
                   const float *factors, const float *bias);
    // out = weights * factors, but 0 wherever the weight is. The arrays are as above.
    void (*weigh)(float *out, const float *weights, const float *factors, size_t count);
    // Adds weights[i][j] * values[j] to row i of `sums`, by fused multiply-adds in rising j. The
    // values are FLOAT, FLOAT16, BF16 or INT8, with no scales. `length` is a multiple of 16.
    void (*accumulate)(float *sums, const float *weights, size_t weights_pitch, size_t rows,
                       const sa_weights *values, size_t length);
    // Turns rows of 8-bit floats into dense ones of sa_decoded_type. HiFloat8's infinities become
    // NaN.
    void (*decode)(uint16_t *out, const sa_weights *codes, size_t length);
    // Returns max(abs(x)) / 127, and writes x divided by that, rounded to even. A NaN gives 0.
    float (*quantise_row)(int8_t *codes, const float *x, size_t count);
} sa_attention_kernels;

extern const sa_attention_kernels sa_attention_scalar, sa_attention_avx2, sa_attention_avx512,
    sa_attention_neon;
