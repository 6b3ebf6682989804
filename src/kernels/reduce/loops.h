// An ISA's file includes this, and defines its table as REDUCE_KERNELS.
#pragma once

#include "base/arith.h"
#include "kernels/reduce/reduce.h"
#include "kernels/simd/simd.h"

enum { SUMS = 16, VECTORS = SUMS / LANES, CHUNK = 1024 };

static inline float add_lanes(const floats sums[VECTORS])
{
    float lanes[SUMS];
    memcpy(lanes, sums, sizeof lanes);
    for (size_t apart = SUMS / 2; apart > 0; apart /= 2)
        for (size_t i = 0; i < apart; i++)
            lanes[i] += lanes[i + apart];
    return lanes[0];
}

static double sum_of_squares(const void *row, size_t count)
{
    const uint8_t *x = row;
    double total = 0;
    for (size_t at = 0; at < count;) {
        floats sums[VECTORS] = {0}, values[VECTORS];
        for (size_t end = sa_min(at + CHUNK, count); at < end; at += SUMS) {
            if (end - at >= SUMS)
                SA_UNROLLED (i, VECTORS)
                    values[i] = load(x + (at + i * LANES) * sizeof(float));
            else
                memcpy(memset(values, 0, sizeof values), x + at * sizeof(float),
                       (end - at) * sizeof(float));
            SA_UNROLLED (i, VECTORS)
                sums[i] += values[i] * values[i];
        }
        total += add_lanes(sums);
    }
    return total;
}

static void scale(void *out, const void *x, float factor, const void *weights, size_t count)
{
    const size_t rest = count % LANES, end = (count - rest) * sizeof(float);
    const uint8_t *a = x, *b = weights;
    for (size_t at = 0; at < end; at += sizeof(floats))
        store((uint8_t *)out + at, canonical(load(a + at) * factor * load(b + at)));
    store_part((uint8_t *)out + end,
               canonical(load_part(a + end, rest) * factor * load_part(b + end, rest)), rest);
}

#define REDUCE_KERNELS        \
    {                         \
        sum_of_squares, scale \
    }
