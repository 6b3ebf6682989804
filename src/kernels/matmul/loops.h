// An ISA's file includes this, and defines its table as MATMUL_KERNELS.
#pragma once

#include "kernels/matmul/few_rows.h"
#include "kernels/matmul/many_rows.h"

static void pack(float *packed, const float *row, size_t length)
{
    const size_t pitch = part_pitch(length);
    size_t at = 0;
    for (; at + SUMS <= length; at += SUMS)
        SA_UNROLLED (part, PARTS)
            store(packed + part * pitch + at / PARTS, load(row + at + part * LANES));
    for (; at < PARTS * pitch; at += LANES)
        store(packed + at % SUMS / LANES * pitch + at / SUMS * LANES,
              at < length ? load_part(row + at, sa_min(length - at, LANES)) : splat(0));
}

static void multiply(float *out, size_t out_pitch, const float *packed, size_t rows,
                     const sa_weights *weights, size_t length)
{
    if (rows <= SA_MATMUL_FEW_ROWS && length % STEP == 0 && !weights->offsets)
        EACH_FORMAT(weights, multiply_few_rows, out, out_pitch, packed, rows, weights, length);
    else
        multiply_many_rows(out, out_pitch, packed, rows, weights, length);
}

#define MATMUL_KERNELS \
    {                  \
        pack, multiply \
    }
