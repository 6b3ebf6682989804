// Row kernels for DVPP. Every ISA gives the same bytes. Outputs never overlap inputs.
//
// AIPP's resize is defined with 8-bit weights, whose error alone reaches a whole level. VPC must
// stay within one level of OpenCV, so it has kernels of its own, with OpenCV's 11 bits.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SA_VPC_WEIGHT_BITS = 11, SA_VPC_ONE = 1 << SA_VPC_WEIGHT_BITS };
enum { SA_VPC_WIDE_LOAD = 5 }; // The bytes that a vector kernel may load at a tap's offset.

// Output i mixes the byte at offsets[i] with the one `step` later, which has weights[i] parts in
// SA_VPC_ONE. With a weight of 0, the later byte need not exist.
typedef struct sa_vpc_taps {
    int32_t *offsets;
    int32_t *weights;
    size_t count;
    size_t wide_count; // So many taps at the start have SA_VPC_WIDE_LOAD bytes to read.
    unsigned step;     // 1 to 4.
} sa_vpc_taps;

enum { SA_VPC_MATRIX_BITS = 20 };

// Each row is three weights and an offset, with that many bits after the point.
typedef struct sa_vpc_matrix {
    int32_t rows[3][4];
} sa_vpc_matrix;

typedef struct sa_vpc_kernels {
    // The horizontal half of a resize. It does not round.
    void (*mix_columns)(int32_t *out, const uint8_t *row, const sa_vpc_taps *taps);
    // The vertical half, in which `lower` has `weight`. It rounds half up.
    void (*mix_rows)(uint8_t *out, const int32_t *upper, const int32_t *lower, int32_t weight,
                     size_t count);
    // out[i] = row[i * step], for a step of 1 to 4.
    void (*pick)(uint8_t *out, const uint8_t *row, unsigned step, size_t count);
    // out[i * step + j] = rows[j][i], for a step of 1 to 4.
    void (*interleave)(uint8_t *out, const uint8_t *const *rows, unsigned step, size_t count);
    // The rounded means of `count` blocks, two rows high and `width` (1 or 2) bytes wide.
    void (*average)(uint8_t *out, const uint8_t *upper, const uint8_t *lower, unsigned width,
                    size_t count);
    // Full-range BT.601, exactly rounded, in place on three rows.
    void (*rgb_to_yuv)(uint8_t *r, uint8_t *g, uint8_t *b, size_t count);
    void (*yuv_to_rgb)(uint8_t *y, uint8_t *u, uint8_t *v, size_t count);
    // Any other conversion, in the same way. It rounds down, and clamps.
    void (*apply_matrix)(uint8_t *a, uint8_t *b, uint8_t *c, size_t count,
                         const sa_vpc_matrix *matrix);
} sa_vpc_kernels;

extern const sa_vpc_kernels sa_vpc_scalar, sa_vpc_avx2, sa_vpc_neon;
