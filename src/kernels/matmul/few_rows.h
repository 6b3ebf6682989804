// The matrix kernel for a few rows, as in decoding. It uses each weight straight from memory, and
// keeps the 16 sums of a product in the lanes of vectors.
//
// The sums are independent, so an ISA with narrower vectors may make them in parts, one pass for
// each. A packed row of x holds all the elements of part 0, then those of part 1, and so on.
#pragma once

#include "kernels/matmul/tile.h"

enum { COLUMNS = 4 };

// The floats from one part of a packed row to the next.
static inline size_t part_pitch(size_t length)
{
    return length / PARTS;
}

static void pack_one_of_few(const sa_packed_rows *x, size_t index, const float *row)
{
    float *packed = x->data + index * sa_matmul_pitch(x->length);
    for (size_t at = 0; at < x->length; at += SUMS)
        SA_UNROLLED (part, PARTS)
            store(packed + part * part_pitch(x->length) + at / PARTS,
                  load(row + at + part * LANES));
}

SA_INLINE void store_totals(float *out, const partial_sums sums[COLUMNS])
{
    typedef int32_t mask __attribute__((vector_size(16)));
    const quad totals = totals_of(sums), nan = {NAN, NAN, NAN, NAN};
    const mask is_number = totals == totals; // NOLINT(misc-redundant-expression)
    const mask bits = (is_number & (mask)totals) | (~is_number & (mask)nan);
    memcpy(out, &bits, sizeof bits);
}

typedef struct direct_tile {
    const float *x;
    size_t x_pitch, part_pitch;
    const uint8_t *weights[COLUMNS];
    const float *scales[COLUMNS];
    size_t ahead; // From a weight to the one that is prefetched with it. It may wrap.
} direct_tile;

// Fetches as many bytes of a row as a step reads, which may be less than a line.
SA_INLINE void prefetch_step(weight_format format, const direct_tile *tile, size_t column,
                             size_t step)
{
    const size_t bytes = sa_dtype_bytes(format.type, STEP);
    sa_prefetch_bytes(tile->weights[column], tile->ahead + step * bytes, bytes);
}

SA_INLINE floats weights_at(weight_format format, const direct_tile *tile, size_t column,
                            size_t step, size_t at)
{
    const floats w = widen(format.type, tile->weights[column], step * STEP + at);
    return format.scaled ? w * tile->scales[column][step] : w;
}

// Makes the sums of `columns` columns from `first`, in `parts` parts from `first_part`.
SA_INLINE void direct_pass(weight_format format, size_t rows, size_t first, size_t columns,
                           size_t first_part, size_t parts, const direct_tile *tile, size_t steps,
                           partial_sums sums[][COLUMNS])
{
    floats acc[SA_MATMUL_FEW_ROWS][COLUMNS][PARTS];
    SA_UNROLLED (i, rows * columns * parts)
        acc[i / parts / columns][i / parts % columns][i % parts] = splat(0);
    const float *x = tile->x + first_part * tile->part_pitch;
    size_t step = 0;
    do {
        SA_UNROLLED (column, columns)
            if (first_part == 0)
                prefetch_step(format, tile, first + column, step);
        // One row's values stay in registers, and so only one scale need be in one at a time.
        const size_t vectors = STEP / SUMS * parts, together = rows == 1 ? 1 : columns;
        SA_UNROLLED (n, columns / together * vectors) {
            const size_t from = n / vectors * together, part = n % parts,
                         group = n % vectors / parts;
            floats w[COLUMNS];
            SA_UNROLLED (i, together)
                w[i] = weights_at(format, tile, first + from + i, step,
                                  group * SUMS + (first_part + part) * LANES);
            SA_UNROLLED (row, rows) {
                const floats value =
                    in_register(load(x + row * tile->x_pitch + part * tile->part_pitch +
                                     (step * (STEP / SUMS) + group) * LANES));
                SA_UNROLLED (i, together)
                    acc[row][from + i][part] =
                        in_register(fmadd(value, w[i], acc[row][from + i][part]));
            }
        }
    } while (++step < steps);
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

// For one or two rows of x, memory sets the pace. A tile then takes one row from each quarter of
// the weights, since a core reads four long streams half as fast again as it reads one.
SA_INLINE void direct_tiles(weight_format format, size_t rows, float *out, size_t out_pitch,
                            const float *x, sa_weights weights, size_t length)
{
    direct_tile tile = {x, sa_matmul_pitch(length), part_pitch(length),
                        .ahead = (uintptr_t)weights.prefetch - (uintptr_t)weights.data};
    const size_t tiles = sa_div_up(weights.count, COLUMNS), apart = rows <= 2 ? tiles : 1;
    for (size_t index = 0; index < tiles; index++) {
        const size_t first = rows <= 2 ? index : index * COLUMNS;
        SA_UNROLLED (column, COLUMNS) {
            const size_t row = weight_row(&weights, first + column * apart);
            tile.weights[column] = weights.data + row * weights.stride;
            if (format.scaled)
                tile.scales[column] = weights.scales + row * sa_matmul_steps(length);
        }
        partial_sums sums[SA_MATMUL_FEW_ROWS][COLUMNS];
        direct_steps(format, rows, &tile, length / STEP, sums);
        SA_UNROLLED (row, rows) {
            float totals[COLUMNS];
            store_totals(rows <= 2 ? totals : out + row * out_pitch + first, sums[row]);
            if (rows > 2)
                continue;
            SA_UNROLLED (column, COLUMNS)
                out[row * out_pitch + first + column * apart] = totals[column];
        }
    }
}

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
