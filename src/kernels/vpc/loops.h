// The DVPP kernels as plain loops, shaped so that compilers vectorise them. Each ISA's file
// includes this.
#pragma once

#include <string.h>

#include "kernels/vpc/vpc.h"

static inline void mix_columns_from(size_t first, int32_t *restrict out, const uint8_t *row,
                                    const sa_vpc_taps *taps)
{
    for (size_t i = first; i < taps->count; i++) {
        const uint8_t *pair = row + taps->offsets[i];
        int32_t weight = taps->weights[i];
        out[i] = pair[0] * (SA_VPC_ONE - weight) + pair[weight ? taps->step : 0] * weight;
    }
}

static inline void mix_columns(int32_t *out, const uint8_t *row, const sa_vpc_taps *taps)
{
    mix_columns_from(0, out, row, taps);
}

static void mix_rows(uint8_t *restrict out, const int32_t *upper, const int32_t *lower,
                     int32_t weight, size_t count)
{
    enum { BITS = 2 * SA_VPC_WEIGHT_BITS, HALF = 1 << (BITS - 1) };
    for (size_t i = 0; i < count; i++)
        out[i] = (upper[i] * SA_VPC_ONE + (lower[i] - upper[i]) * weight + HALF) >> BITS;
}

static inline void pick_every(uint8_t *restrict out, const uint8_t *row, size_t step, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = row[i * step];
}

// Only loops with a constant step are vectorised.
static void pick(uint8_t *out, const uint8_t *row, unsigned step, size_t count)
{
    if (step == 1)
        memcpy(out, row, count);
    else if (step == 2)
        pick_every(out, row, 2, count);
    else if (step == 3)
        pick_every(out, row, 3, count);
    else
        pick_every(out, row, 4, count);
}

static inline void interleave_every(uint8_t *restrict out, const uint8_t *const *rows, size_t step,
                                    size_t count)
{
    const uint8_t *a = rows[0], *b = rows[1];
    const uint8_t *c = step > 2 ? rows[2] : NULL, *d = step > 3 ? rows[3] : NULL;
    for (size_t i = 0; i < count; i++) {
        out[i * step] = a[i];
        out[i * step + 1] = b[i];
        if (step > 2)
            out[i * step + 2] = c[i];
        if (step > 3)
            out[i * step + 3] = d[i];
    }
}

static void interleave(uint8_t *out, const uint8_t *const *rows, unsigned step, size_t count)
{
    if (step == 1)
        memcpy(out, rows[0], count);
    else if (step == 2)
        interleave_every(out, rows, 2, count);
    else if (step == 3)
        interleave_every(out, rows, 3, count);
    else
        interleave_every(out, rows, 4, count);
}

static void average(uint8_t *restrict out, const uint8_t *upper, const uint8_t *lower,
                    unsigned width, size_t count)
{
    if (width == 1) {
        for (size_t i = 0; i < count; i++)
            out[i] = (upper[i] + lower[i] + 1) >> 1;
    } else {
        for (size_t i = 0; i < count; i++)
            out[i] = (upper[2 * i] + upper[2 * i + 1] + lower[2 * i] + lower[2 * i + 1] + 2) >> 2;
    }
}

// The standard's coefficients are whole thousandths, so integer division is exact. The quotient
// must be above -256; the bias keeps the dividend positive, so that division rounds down.
static inline uint8_t level_of(int32_t numerator, int32_t denominator)
{
    uint32_t biased = (uint32_t)(numerator + 256 * denominator + denominator / 2);
    int32_t level = (int32_t)(biased / (uint32_t)denominator) - 256;
    level = level < 0 ? 0 : level;
    return level > 255 ? 255 : level;
}

static void rgb_to_yuv(uint8_t *restrict r, uint8_t *restrict g, uint8_t *restrict b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int32_t red = r[i], blue = b[i], luma = 299 * red + 587 * g[i] + 114 * blue;
        r[i] = level_of(luma, 1000);
        g[i] = level_of(128 * 1772 + 1000 * blue - luma, 1772);
        b[i] = level_of(128 * 1402 + 1000 * red - luma, 1402);
    }
}

static void yuv_to_rgb(uint8_t *restrict y, uint8_t *restrict u, uint8_t *restrict v, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int32_t luma = 1000 * y[i], blue = 1772 * (u[i] - 128), red = 1402 * (v[i] - 128);
        y[i] = level_of(luma + red, 1000);
        u[i] = level_of(587 * luma - 299 * red - 114 * blue, 587 * 1000);
        v[i] = level_of(luma + blue, 1000);
    }
}

static inline uint8_t matrix_row(const int32_t row[4], int32_t a, int32_t b, int32_t c)
{
    const int32_t level = (row[0] * a + row[1] * b + row[2] * c + row[3]) >> SA_VPC_MATRIX_BITS;
    return level < 0 ? 0 : level > 255 ? 255 : level;
}

static void apply_matrix(uint8_t *restrict a, uint8_t *restrict b, uint8_t *restrict c,
                         size_t count, const sa_vpc_matrix *matrix)
{
    const sa_vpc_matrix own = *matrix;
    for (size_t i = 0; i < count; i++) {
        const int32_t first = a[i], second = b[i], third = c[i];
        a[i] = matrix_row(own.rows[0], first, second, third);
        b[i] = matrix_row(own.rows[1], first, second, third);
        c[i] = matrix_row(own.rows[2], first, second, third);
    }
}

#define VPC_KERNELS(mix_columns)                                                               \
    {                                                                                          \
        mix_columns, mix_rows, pick, interleave, average, rgb_to_yuv, yuv_to_rgb, apply_matrix \
    }
