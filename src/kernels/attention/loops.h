// An ISA's file includes this, and defines its table as ATTENTION_KERNELS.
#pragma once

#include "kernels/attention/decode.h"

static sa_unmasked find_unmasked(const float *bias, size_t count)
{
    uint32_t from_end = 0, end = 0, found = 0;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        const uint32_t used = -(uint32_t)(bias[i] != -INFINITY);
        const uint32_t back = ((uint32_t)count - i) & used, next = (i + 1) & used;
        from_end = back > from_end ? back : from_end;
        end = next > end ? next : end;
        found -= used;
    }
    return (sa_unmasked){(uint32_t)count - from_end, end, found};
}

static void adjust(float *scores, size_t count, float shift, const float *offsets,
                   const float *factors, const float *bias)
{
    for (size_t at = 0; at < count; at += LANES) {
        const floats b = load(bias + at),
                     s = fmadd(splat(shift), load(offsets + at), load(scores + at));
        store(scores + at, blend(b == -INFINITY, b, fmadd(s, load(factors + at), b)));
    }
}

static void weigh(float *out, const float *weights, const float *factors, size_t count)
{
    for (size_t at = 0; at < count; at += LANES) {
        const floats w = load(weights + at);
        store(out + at, (floats)((w != 0) & (ints)(w * load(factors + at))));
    }
}

enum { MOST_ROWS = 6, MOST_VECTORS = 8 };

// Goes through the rows that come next, as fast as the current ones are read.
typedef struct row_prefetcher {
    uintptr_t row;
    size_t offset, row_bytes, stride;
} row_prefetcher;

SA_INLINE void prefetch_next(row_prefetcher *self, size_t bytes)
{
    sa_prefetch_bytes((const void *)self->row, self->offset, bytes);
    self->offset += bytes;
    if (self->offset >= self->row_bytes) {
        self->offset = 0;
        self->row += self->stride;
    }
}

SA_INLINE void accumulate_tile(aclDataType type, size_t rows, size_t vectors, float *sums,
                               const float *weights, size_t weights_pitch, const sa_weights *values,
                               size_t at, size_t length, row_prefetcher *prefetcher)
{
    floats acc[MOST_ROWS][MOST_VECTORS];
    SA_UNROLLED (i, rows * vectors)
        acc[i / vectors][i % vectors] =
            load(sums + i / vectors * length + at + i % vectors * LANES);
    const uint8_t *row = values->data + sa_dtype_bytes(type, at);
    const size_t count = values->count, stride = values->stride;
    for (size_t j = 0; j < count; j++) {
        floats v[MOST_VECTORS];
        if (type != ACL_FLOAT)
            prefetch_next(prefetcher, sa_dtype_bytes(type, vectors * LANES));
        SA_UNROLLED (i, vectors)
            v[i] = widen(type, row + j * stride, i * LANES);
        SA_UNROLLED (r, rows) {
            const floats w = splat(weights[r * weights_pitch + j]);
            SA_UNROLLED (i, vectors)
                acc[r][i] = fmadd(w, v[i], acc[r][i]);
        }
    }
    SA_UNROLLED (i, rows * vectors)
        store(sums + i / vectors * length + at + i % vectors * LANES,
              acc[i / vectors][i % vectors]);
}

// `rows` is a constant, and `tiles` such groups of rows follow each other.
SA_INLINE void accumulate_rows(aclDataType type, size_t rows, size_t tiles, float *sums,
                               const float *weights, size_t pitch, const sa_weights *values,
                               size_t length)
{
    const size_t vectors = rows == 1 ? MOST_VECTORS : rows == 2 || REGISTERS == 32 ? 4 : 2;
    row_prefetcher prefetcher = {(uintptr_t)values->prefetch, 0, sa_dtype_bytes(type, length),
                                 values->stride};
    size_t at = 0;
    for (; at + vectors * LANES <= length; at += vectors * LANES)
        for (size_t row = 0; row < tiles * rows; row += rows)
            accumulate_tile(type, rows, vectors, sums + row * length, weights + row * pitch, pitch,
                            values, at, length, &prefetcher);
    for (; at < length; at += SUMS)
        for (size_t row = 0; row < tiles * rows; row += rows)
            accumulate_tile(type, rows, PARTS, sums + row * length, weights + row * pitch, pitch,
                            values, at, length, &prefetcher);
}

SA_INLINE void accumulate_type(aclDataType type, float *sums, const float *weights, size_t pitch,
                               size_t rows, const sa_weights *values, size_t length)
{
    const size_t tall = type == ACL_FLOAT ? MOST_ROWS : 4;
    for (size_t done = 0; done < rows;) {
        float *into = sums + done * length;
        const float *from = weights + done * pitch;
        const size_t left = rows - done;
        if (left >= tall)
            accumulate_rows(type, tall, left / tall, into, from, pitch, values, length);
        else if (left >= 3)
            accumulate_rows(type, 3, 1, into, from, pitch, values, length);
        else if (left == 2)
            accumulate_rows(type, 2, 1, into, from, pitch, values, length);
        else
            accumulate_rows(type, 1, 1, into, from, pitch, values, length);
        done += left >= tall ? left / tall * tall : sa_min(left, 3);
    }
}

static void accumulate(float *sums, const float *weights, size_t weights_pitch, size_t rows,
                       const sa_weights *values, size_t length)
{
    if (values->type == ACL_FLOAT)
        accumulate_type(ACL_FLOAT, sums, weights, weights_pitch, rows, values, length);
    else if (values->type == ACL_FLOAT16)
        accumulate_type(ACL_FLOAT16, sums, weights, weights_pitch, rows, values, length);
    else if (values->type == ACL_BF16)
        accumulate_type(ACL_BF16, sums, weights, weights_pitch, rows, values, length);
    else
        accumulate_type(ACL_INT8, sums, weights, weights_pitch, rows, values, length);
}

static float quantise_row(int8_t *restrict codes, const float *restrict x, size_t count)
{
    // As integers, magnitudes keep their order, and a NaN is the largest.
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t size = (int32_t)(sa_f32_to_bits(x[i]) & 0x7FFFFFFF);
        largest = size > largest ? size : largest;
    }
    const float scale = sa_f32_from_bits((uint32_t)largest) / 127, rounder = 0x1.8p23F;
    for (size_t at = 0; at < count; at += LANES) {
        const size_t part = sa_min(count - at, LANES);
        floats y = (part == LANES ? load(x + at) : load_part(x + at, part)) / scale;
        y = (floats)(~is_nan(y) & (ints)larger(smaller(y, splat(127)), splat(-128))) + rounder;
        typedef int8_t bytes __attribute__((vector_size(LANES)));
        const bytes narrow =
            __builtin_convertvector(__builtin_convertvector((words)y & 0xFF, halves), bytes);
        if (part == LANES)
            memcpy(codes + at, &narrow, LANES);
        else
            memcpy(codes + at, &narrow, part);
    }
    return isnan(scale) ? NAN : scale;
}

#define ATTENTION_KERNELS                                              \
    {                                                                  \
        find_unmasked, adjust, weigh, accumulate, decode, quantise_row \
    }
