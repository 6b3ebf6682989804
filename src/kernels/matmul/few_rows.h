// The matrix kernel for a few rows, as in decoding. It uses each weight straight from memory.
#pragma once

#include "kernels/matmul/tile.h"

// A tile's operands, from some step on.
typedef struct direct_tile {
    const float *x;
    size_t x_pitch, part_pitch;
    const uint8_t *weights[COLUMNS];
    const float *scales[COLUMNS];
    const uint8_t *prefetch;
    size_t stride;
} direct_tile;

// Each step fetches as many bytes as it reads, from the four rows in turn.
SA_INLINE void prefetch_step(weight_format format, const direct_tile *tile, size_t step)
{
    const size_t bytes = sa_dtype_bytes(format.type, COLUMNS * STEP);
    SA_UNROLLED (line, bytes / CACHE_LINE)
        prefetch_at(tile->prefetch,
                    step % COLUMNS * tile->stride + step / COLUMNS * bytes + line * CACHE_LINE);
}

// Adds to the sums of `columns` columns from `first`, in `parts` parts from `first_part`.
SA_INLINE void direct_pass(weight_format format, size_t rows, size_t first, size_t columns,
                           size_t first_part, size_t parts, const direct_tile *tile, size_t steps,
                           partial_sums sums[][COLUMNS])
{
    floats acc[SA_MATMUL_FEW_ROWS][COLUMNS][PARTS];
    SA_UNROLLED (i, rows * columns * parts)
        acc[i / parts / columns][i / parts % columns][i % parts] =
            sums[i / parts / columns][first + i / parts % columns].part[first_part + i % parts];
    for (size_t step = 0; step < steps; step++) {
        if (first == 0 && first_part == 0)
            prefetch_step(format, tile, step);
        SA_UNROLLED (i, STEP / SUMS * parts) {
            const size_t part = first_part + i % parts, group = step * (STEP / SUMS) + i / parts;
            const float *x = tile->x + part * tile->part_pitch + group * LANES;
            SA_UNROLLED (column, columns) {
                floats w =
                    widen(format.type, tile->weights[first + column], group * SUMS + part * LANES);
                if (format.scaled)
                    w *= tile->scales[first + column][step];
                SA_UNROLLED (row, rows)
                    acc[row][column][i % parts] =
                        fmadd(load(x + row * tile->x_pitch), w, acc[row][column][i % parts]);
            }
        }
    }
    SA_UNROLLED (i, rows * columns * parts)
        sums[i / parts / columns][first + i / parts % columns].part[first_part + i % parts] =
            acc[i / parts / columns][i / parts % columns][i % parts];
}

// Each pass keeps half of the registers for its sums.
SA_INLINE void direct_steps(weight_format format, size_t rows, const direct_tile *tile,
                            size_t steps, partial_sums sums[][COLUMNS])
{
    const size_t room = REGISTERS / 2 / (rows == 3 ? 4 : rows), columns = sa_min(room, COLUMNS),
                 parts = sa_min(room / columns, PARTS);
    SA_UNROLLED (pass, COLUMNS / columns * (PARTS / parts))
        direct_pass(format, rows, pass / (PARTS / parts) * columns, columns,
                    pass % (PARTS / parts) * parts, parts, tile, steps, sums);
}

SA_INLINE void direct_tiles(weight_format format, size_t rows, float *out, size_t out_pitch,
                            const float *x, sa_weights weights, size_t length)
{
    direct_tile tile = {x, sa_matmul_pitch(length), part_pitch(length), .stride = weights.stride};
    for (size_t first = 0; first < weights.count; first += COLUMNS) {
        SA_UNROLLED (column, COLUMNS) {
            const size_t row = weight_row(&weights, first + column);
            tile.weights[column] = weights.data + row * weights.stride;
            if (format.scaled)
                tile.scales[column] = weights.scales + row * sa_matmul_steps(length);
        }
        tile.prefetch = (const uint8_t *)((uintptr_t)weights.prefetch + first * weights.stride);
        partial_sums sums[SA_MATMUL_FEW_ROWS][COLUMNS];
        SA_UNROLLED (i, rows * COLUMNS)
            sums[i / COLUMNS][i % COLUMNS] = (partial_sums){0};
        direct_steps(format, rows, &tile, length / STEP, sums);
        SA_UNROLLED (row, rows)
            store_totals(out + row * out_pitch + first, sums[row]);
    }
}

// The length is a whole number of steps, and there are no offsets.
SA_INLINE void multiply_few_rows(weight_format format, float *out, size_t out_pitch, const float *x,
                                 size_t rows, const sa_weights *weights, size_t length)
{
    if (rows == 1)
        direct_tiles(format, 1, out, out_pitch, x, *weights, length);
    else if (rows == 2)
        direct_tiles(format, 2, out, out_pitch, x, *weights, length);
    else if (rows == 3)
        direct_tiles(format, 3, out, out_pitch, x, *weights, length);
    else
        direct_tiles(format, 4, out, out_pitch, x, *weights, length);
}
