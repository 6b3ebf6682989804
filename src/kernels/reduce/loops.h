// An ISA's file includes this, and defines its table as REDUCE_KERNELS.
#pragma once

#include "base/arith.h"
#include "kernels/reduce/reduce.h"
#include "kernels/simd/elementary.h"
#include "kernels/simd/sums.h"

enum { CHUNK = 1024 };

typedef enum term { VALUE, SQUARE, EXPONENTIAL } term;

SA_INLINE floats term_of(term kind, floats x, float center)
{
    return kind == VALUE    ? x
           : kind == SQUARE ? (x - center) * (x - center)
                            : exp_of_negative(x - center);
}

// Only the exponentials are stored.
SA_INLINE double sum_terms(term kind, float *out, const float *x, size_t count, float center)
{
    double total = 0;
    for (size_t at = 0; at < count;) {
        const size_t end = sa_min(at + CHUNK, count);
        partial_sums sums = {0};
        for (; at + SUMS <= end; at += SUMS) {
            SA_UNROLLED (i, PARTS) {
                floats terms = term_of(kind, load(x + at + i * LANES), center);
                if (kind == EXPONENTIAL)
                    store(out + at + i * LANES, terms);
                sums.part[i] += terms;
            }
        }
        SA_UNROLLED (i, PARTS) {
            const size_t rest = sa_min(end - at, LANES);
            if (rest == 0)
                break;
            floats terms = term_of(kind, load_part(x + at, rest), center);
            if (kind == EXPONENTIAL)
                store_part(out + at, terms, rest);
            sums.part[i] += (floats)((ints)terms & first_lanes(rest));
            at += rest;
        }
        total += total_of(&sums);
    }
    return total;
}

static double sum(const float *x, size_t count)
{
    return sum_terms(VALUE, NULL, x, count, 0);
}

static double sum_of_squares(const float *x, size_t count, float center)
{
    return sum_terms(SQUARE, NULL, x, count, center);
}

static double exp_and_sum(float *out, const float *x, size_t count, float center)
{
    return sum_terms(EXPONENTIAL, out, x, count, center);
}

static float maximum(const float *x, size_t count)
{
    floats most[4] = {splat(-INFINITY), splat(-INFINITY), splat(-INFINITY), splat(-INFINITY)};
    size_t at = 0;
    for (; at + 4 * LANES <= count; at += 4 * LANES)
        SA_UNROLLED (i, 4)
            most[i] = larger(load(x + at + i * LANES), most[i]);
    for (; at + LANES <= count; at += LANES)
        most[0] = larger(load(x + at), most[0]);
    const floats all = larger(larger(most[0], most[1]), larger(most[2], most[3]));
    float result = -INFINITY;
    SA_UNROLLED (i, LANES)
        result = all[i] > result ? all[i] : result;
    for (; at < count; at++)
        result = x[at] > result ? x[at] : result;
    return result + 0.0F; // Which zero is the larger would otherwise depend on the order.
}

SA_INLINE void normalise_part(float *out, const float *x, size_t at, size_t count, float center,
                              float factor, const float *weights, const float *biases)
{
    floats y = (load_part(x + at, count) - center) * factor;
    if (weights)
        y *= load_part(weights + at, count);
    if (biases)
        y += load_part(biases + at, count);
    store_part(out + at, canonical(y), count);
}

static void normalise(float *out, const float *x, size_t count, float center, float factor,
                      const float *weights, const float *biases)
{
    size_t at = 0;
    for (; at + LANES <= count; at += LANES)
        normalise_part(out, x, at, LANES, center, factor, weights, biases);
    if (at < count)
        normalise_part(out, x, at, count - at, center, factor, weights, biases);
}

// Halves a, b become -b, a.
static inline void rotate_halves(float *restrict out, const float *restrict x, size_t half)
{
    for (size_t i = 0; i < half; i++) {
        out[i] = -x[half + i];
        out[half + i] = x[i];
    }
}

static void rotate(float *out, const float *x, const float *cos, const float *sin, size_t count,
                   sa_rotary_mode mode, float *buffer)
{
    const size_t half = count / 2;
    float *restrict rotated = buffer, *restrict sorted = buffer + count;
    if (mode == SA_ROTARY_INTERLEAVE_HALF) {
        for (size_t i = 0; i < half; i++) {
            sorted[i] = x[2 * i];
            sorted[half + i] = x[2 * i + 1];
        }
        x = sorted;
    }
    if (mode == SA_ROTARY_INTERLEAVE) {
        for (size_t i = 0; i < half; i++) {
            rotated[2 * i] = -x[2 * i + 1];
            rotated[2 * i + 1] = x[2 * i];
        }
    } else if (mode == SA_ROTARY_QUARTER) {
        rotate_halves(rotated, x, half / 2);
        rotate_halves(rotated + half, x + half, half / 2);
    } else {
        rotate_halves(rotated, x, half);
    }
    for (size_t i = 0; i < count; i++) {
        float y = x[i] * cos[i] + rotated[i] * sin[i];
        out[i] = isnan(y) ? NAN : y;
    }
}

#define REDUCE_KERNELS                                               \
    {                                                                \
        sum, sum_of_squares, maximum, exp_and_sum, normalise, rotate \
    }
