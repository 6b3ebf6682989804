// The matrix kernel for many rows, as in a prompt. It widens four rows of weights into the
// first-level cache, and streams the rows of x past them.
#pragma once

#include "kernels/matmul/tile.h"

enum { TILE_ROWS = REGISTERS == 32 ? 6 : 3, BLOCK_STEPS = 32 };

// The four rows of weights, for some of the steps.
typedef struct weight_block {
    floats values[PARTS][BLOCK_STEPS * STEP / SUMS][COLUMNS];
} weight_block;

SA_INLINE void widen_step(weight_format format, weight_block *block, size_t column, size_t step,
                          const uint8_t *from, const sa_weights *weights, size_t scale_index)
{
    const float scale = format.scaled ? weights->scales[scale_index] : 1;
    const float offset = format.scaled && weights->offsets ? weights->offsets[scale_index] : 0;
    SA_UNROLLED (i, STEP / LANES) {
        floats w = widen(format.type, from, i * LANES);
        block->values[i % PARTS][step * (STEP / SUMS) + i / PARTS][column] =
            format.scaled ? (w + offset) * scale : w;
    }
}

SA_INLINE void widen_block(weight_format format, weight_block *restrict block,
                           const sa_weights *weights, size_t first, size_t first_step, size_t steps,
                           size_t length)
{
    const size_t whole = sa_min(steps, length / STEP - first_step);
    for (size_t column = 0; column < COLUMNS; column++) {
        const size_t index = weight_row(weights, first + column);
        const size_t scale_index = index * sa_matmul_steps(length) + first_step;
        const uint8_t *row = weights->data + index * weights->stride;
        for (size_t step = 0; step < whole; step++)
            widen_step(format, block, column, step,
                       row + sa_dtype_bytes(format.type, (first_step + step) * STEP), weights,
                       scale_index + step);
        if (whole == steps)
            continue;
        padded_step padded;
        pad_last_step(&padded, format.type, row, length);
        widen_step(format, block, column, whole, padded.bytes, weights, scale_index + whole);
        // A padding of 0 times an infinite scale would be a NaN.
        for (size_t at = length % STEP; format.scaled && at < STEP; at++)
            block
                ->values[at % SUMS / LANES][whole * (STEP / SUMS) + at / SUMS][column][at % LANES] =
                0;
    }
}

// Adds a block's products to the sums of a tile, or starts them.
SA_INLINE void multiply_tile(size_t rows, partial_sums sums[][COLUMNS], bool resumes,
                             const float *x, size_t length, const weight_block *block, size_t steps)
{
    const size_t x_pitch = sa_matmul_pitch(length);
#pragma GCC unroll 1
    for (size_t part = 0; part < PARTS; part++, x += part_pitch(length)) {
        floats acc[TILE_ROWS][COLUMNS];
        SA_UNROLLED (i, rows * COLUMNS)
            acc[i / COLUMNS][i % COLUMNS] =
                resumes ? sums[i / COLUMNS][i % COLUMNS].part[part] : splat(0);
#pragma GCC unroll 2
        for (size_t group = 0; group < steps * (STEP / SUMS); group++) {
            floats values[TILE_ROWS];
            SA_UNROLLED (row, rows)
                values[row] = load(x + row * x_pitch + group * LANES);
            SA_UNROLLED (column, COLUMNS) {
                const floats w = in_register(block->values[part][group][column]);
                SA_UNROLLED (row, rows)
                    acc[row][column] = fmadd(values[row], w, acc[row][column]);
            }
        }
        SA_UNROLLED (i, rows * COLUMNS)
            sums[i / COLUMNS][i % COLUMNS].part[part] = acc[i / COLUMNS][i % COLUMNS];
    }
}

// Spreads the prefetches of the next tile's weights over this one's work.
typedef struct weight_prefetcher {
    const uint8_t *rows;
    size_t stride, offset, end, bytes_per_call;
} weight_prefetcher;

static inline void prefetch_some(weight_prefetcher *self)
{
    for (size_t end = sa_min(self->offset + self->bytes_per_call, self->end); self->offset < end;
         self->offset += CACHE_LINE)
        SA_UNROLLED (column, COLUMNS)
            prefetch_at(self->rows, column * self->stride + self->offset);
}

// `out` is NULL unless this is the last block.
static void multiply_block(float *out, size_t out_pitch, partial_sums sums[][COLUMNS], bool resumes,
                           const float *x, size_t rows, size_t length, const weight_block *block,
                           size_t steps, weight_prefetcher *prefetcher)
{
    for (size_t row = 0, count; row < rows; row += count) {
        // A product of one block needs no sums but those of the current tile.
        partial_sums(*own)[COLUMNS] = out && !resumes ? sums : sums + row;
        const float *first = x + row * sa_matmul_pitch(length);
        prefetch_some(prefetcher);
        if (rows - row >= TILE_ROWS)
            multiply_tile(count = TILE_ROWS, own, resumes, first, length, block, steps);
        else if (rows - row >= 2)
            multiply_tile(count = 2, own, resumes, first, length, block, steps);
        else
            multiply_tile(count = 1, own, resumes, first, length, block, steps);
        for (size_t i = 0; out && i < count; i++)
            store_totals(out + (row + i) * out_pitch, own[i]);
    }
}

static void multiply_many_rows(float *out, size_t out_pitch, const float *x, size_t rows,
                               const sa_weights *weights, size_t length)
{
    weight_block block;
    partial_sums sums[SA_MATMUL_MAX_ROWS][COLUMNS];
    const size_t all_steps = sa_matmul_steps(length);
    const size_t blocks = sa_div_up(all_steps, BLOCK_STEPS),
                 most_steps = sa_div_up(all_steps, blocks);
    weight_prefetcher prefetcher = {.stride = weights->stride,
                                    .end = sa_dtype_bytes(weights->type, length)};
    prefetcher.bytes_per_call = sa_div_up(prefetcher.end, blocks * sa_div_up(rows, TILE_ROWS));
    for (size_t first = 0; first < weights->count; first += COLUMNS) {
        prefetcher.rows = (const uint8_t *)((uintptr_t)weights->prefetch + first * weights->stride);
        prefetcher.offset = 0;
        for (size_t step = 0; step < all_steps; step += most_steps) {
            const size_t steps = sa_min(all_steps - step, most_steps);
            EACH_FORMAT(weights, widen_block, &block, weights, first, step, steps, length);
            multiply_block(step + steps == all_steps ? out + first : NULL, out_pitch, sums,
                           step > 0, x + step * (STEP / PARTS), rows, length, &block, steps,
                           &prefetcher);
        }
    }
}
