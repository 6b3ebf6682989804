// The matrix kernel for many rows, as in a prompt. Each of the 16 sums is a matrix product of its
// own, over every 16th element, and is made by outer products: a lane belongs to a column. So the
// sums are added as whole vectors, and never across lanes.
//
// Packed operands are ordered by that residue of the element's index first.
#pragma once

#include "kernels/matmul/tile.h"

enum { TILE_ROWS = 6, VECTORS = REGISTERS / 8, WIDTH = VECTORS * LANES };

// The elements that share a residue.
static inline size_t depth_of(size_t length)
{
    return sa_matmul_steps(length) * (STEP / SUMS);
}

// The extra element keeps the residues from falling into the same sets of the cache.
static inline size_t residue_pitch(size_t length, size_t width)
{
    return (depth_of(length) + 1) * width;
}

static inline float *panel_row(float *panel, size_t pitch, size_t k)
{
    return panel + k % SUMS * pitch + k / SUMS * WIDTH;
}

// Writes element i of each of the four vectors, side by side, to `to + i * pitch`.
SA_INLINE void store_transposed(float *to, size_t pitch, const floats in[4])
{
    const floats a = zip_low(in[0], in[2]), b = zip_low(in[1], in[3]);
    const floats c = zip_high(in[0], in[2]), d = zip_high(in[1], in[3]);
    const floats out[] = {zip_low(a, b), zip_high(a, b), zip_low(c, d), zip_high(c, d)};
    SA_UNROLLED (i, LANES) {
        const floats all = out[i % 4];
        const size_t at = i / 4 * 4;
        const quad part = {all[at], all[at + 1], all[at + 2], all[at + 3]};
        memcpy(to + i * pitch, &part, sizeof part);
    }
}

static void pack_one_of_many(const sa_packed_rows *x, size_t index, const float *row)
{
    const size_t length = x->length, depth = depth_of(length),
                 pitch = residue_pitch(length, x->count);
    float *packed = x->data + index * depth;
    size_t k = 0;
    for (; k + 4 * SUMS <= length; k += 4 * SUMS) {
        SA_UNROLLED (part, PARTS) {
            floats in[4];
            SA_UNROLLED (i, 4)
                in[i] = load(row + k + i * SUMS + part * LANES);
            store_transposed(packed + part * LANES * pitch + k / SUMS, pitch, in);
        }
    }
    for (; k < depth * SUMS; k++)
        packed[k % SUMS * pitch + k / SUMS] = k < length ? row[k] : 0;
}

// Packs one step of four rows of weights. `scales_at` has the index of each row's scale.
SA_INLINE void pack_step(weight_format format, float *to, size_t pitch, const sa_weights *weights,
                         const uint8_t *const rows[4], size_t skipped, const size_t scales_at[4],
                         size_t step)
{
    SA_UNROLLED (vector, STEP / LANES) {
        floats in[4];
        SA_UNROLLED (i, 4) {
            in[i] = widen(format.type, rows[i] + skipped, vector * LANES);
            if (format.scaled)
                in[i] = (in[i] + (weights->offsets ? weights->offsets[scales_at[i] + step] : 0)) *
                        weights->scales[scales_at[i] + step];
        }
        store_transposed(panel_row(to, pitch, vector * LANES), pitch, in);
    }
}

SA_INLINE void pack_weights(weight_format format, float *restrict panel, sa_weights weights,
                            size_t first, size_t length)
{
    const size_t pitch = residue_pitch(length, WIDTH), whole = length / STEP;
    const size_t step_bytes = sa_dtype_bytes(format.type, STEP);
    for (size_t column = 0; column < WIDTH; column += 4) {
        const uint8_t *rows[4];
        size_t scales_at[4];
        SA_UNROLLED (i, 4) {
            const size_t row = weight_row(&weights, first + column + i);
            rows[i] = weights.data + row * weights.stride;
            scales_at[i] = row * sa_matmul_steps(length);
        }
        for (size_t step = 0; step < whole; step++)
            pack_step(format, panel_row(panel, pitch, step * STEP) + column, pitch, &weights, rows,
                      step * step_bytes, scales_at, step);
        if (length % STEP == 0)
            continue;
        uint8_t padded[4][STEP * sizeof(float)] = {0};
        SA_UNROLLED (i, 4)
            rows[i] = memcpy(padded[i], rows[i] + whole * step_bytes,
                             sa_dtype_bytes(format.type, length % STEP));
        pack_step(format, panel_row(panel, pitch, whole * STEP) + column, pitch, &weights, rows, 0,
                  scales_at, whole);
    }
}

static inline size_t panel_size(size_t length)
{
    return SUMS * residue_pitch(length, WIDTH);
}

// Each visit to a row misses the cache, so a visit serves several panels.
SA_INLINE void pack_transposed(weight_format format, float *restrict panels, sa_weights weights,
                               size_t first, size_t length)
{
    enum { ROWS_AHEAD = 8, COLUMNS_AT_ONCE = SA_MATMUL_WIDEST_TILE };
    const size_t pitch = residue_pitch(length, WIDTH), size = sa_dtype_bytes(format.type, 1);
    const size_t count = sa_min(weights.count - first, COLUMNS_AT_ONCE);
    uint8_t padded[COLUMNS_AT_ONCE * sizeof(float)] = {0};
    for (size_t k = 0; k < length; k++) {
        const uint8_t *row = weights.data + k * weights.stride + first * size;
        sa_prefetch_bytes(row, ROWS_AHEAD * weights.stride, count * size);
        if (count % WIDTH != 0)
            row = memcpy(padded, row, count * size);
        float *to = panel_row(panels, pitch, k);
        for (size_t column = 0; column < count; column += WIDTH, to += panel_size(length))
            SA_UNROLLED (i, VECTORS)
                store(to + i * LANES, widen(format.type, row, column + i * LANES));
    }
}

// Returns the panel of the WIDTH rows of weights from `first`. Call it for each panel in turn.
static const float *pack_panel(float *panels, const sa_weights *weights, size_t first,
                               size_t length)
{
    float *panel = panels;
    if (!weights->transposed)
        EACH_FORMAT(weights, pack_weights, panel, *weights, first, length);
    else if (first % SA_MATMUL_WIDEST_TILE != 0)
        panel += first % SA_MATMUL_WIDEST_TILE / WIDTH * panel_size(length);
    else if (weights->type == ACL_FLOAT)
        pack_transposed((weight_format){ACL_FLOAT}, panels, *weights, first, length);
    else if (weights->type == ACL_FLOAT16)
        pack_transposed((weight_format){ACL_FLOAT16}, panels, *weights, first, length);
    else
        pack_transposed((weight_format){ACL_BF16}, panels, *weights, first, length);
    // Padding times an infinite scale would be a NaN.
    for (size_t k = length; k < depth_of(length) * SUMS; k++)
        memset(panel_row(panel, residue_pitch(length, WIDTH), k), 0, WIDTH * sizeof(float));
    return panel;
}

// The sums are added pairwise, as a binary counter carries: a pass adds the sums that wait at the
// lowest `carries` levels, and stores the result one level higher. The last level gets the totals.
typedef struct residue_pass {
    const float *x, *panel;
    float *levels;
    size_t residues, x_pitch, panel_pitch; // A pass may take several residues, so far apart.
    size_t depth, level_pitch, carries;
} residue_pass;

SA_INLINE void add_products(size_t rows, floats acc[][VECTORS], const float *x, const float *panel,
                            size_t depth)
{
    size_t k = 0;
    do {
        sa_prefetch(x, (depth + k) * TILE_ROWS * sizeof(float));
        SA_UNROLLED (twice, STEP / SUMS) {
            floats w[VECTORS];
            SA_UNROLLED (i, VECTORS)
                w[i] = in_register(load(panel + (k + twice) * WIDTH + i * LANES));
            SA_UNROLLED (row, rows) {
                const floats value = splat(x[row * depth + k + twice]);
                SA_UNROLLED (i, VECTORS)
                    acc[row][i] = in_register(fmadd(value, w[i], acc[row][i]));
            }
        }
    } while ((k += STEP / SUMS) < depth);
}

SA_INLINE void multiply_tile(size_t rows, const residue_pass *pass, size_t first_row)
{
    const float *x = pass->x + first_row * pass->depth;
    floats acc[TILE_ROWS][VECTORS];
    SA_UNROLLED (i, rows * VECTORS)
        acc[i / VECTORS][i % VECTORS] = splat(0);
    size_t residue = 0;
    do
        add_products(rows, acc, x + residue * pass->x_pitch,
                     pass->panel + residue * pass->panel_pitch, pass->depth);
    while (++residue < pass->residues);
    float *sums = pass->levels + first_row * WIDTH;
    for (size_t level = 0; level < pass->carries; level++, sums += pass->level_pitch)
        SA_UNROLLED (i, rows * VECTORS)
            acc[i / VECTORS][i % VECTORS] += load(sums + i * LANES);
    SA_UNROLLED (i, rows * VECTORS)
        store(sums + i * LANES, acc[i / VECTORS][i % VECTORS]);
}

static void multiply_residue(residue_pass pass, size_t rows)
{
    size_t row = 0;
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS)
        multiply_tile(TILE_ROWS, &pass, row);
    if (rows - row >= 4) {
        multiply_tile(4, &pass, row);
        row += 4;
    }
    if (rows - row >= 2) {
        multiply_tile(2, &pass, row);
        row += 2;
    }
    if (row < rows)
        multiply_tile(1, &pass, row);
}

// Fetches some sixteenths of the next panel's rows.
static inline void prefetch_rows(const sa_weights *weights, size_t first, size_t from, size_t count,
                                 size_t length)
{
    const size_t bytes = weights->transposed ? 0 : sa_dtype_bytes(weights->type, length);
    for (size_t row = from * WIDTH / SUMS; row < (from + count) * WIDTH / SUMS; row++)
        sa_prefetch_bytes(weights->data, (first + WIDTH + row) * weights->stride, bytes);
    __asm__ volatile(""); // Without an effect of its own, the function would be dropped.
}

static void store_columns(float *out, size_t out_pitch, const float *totals, size_t rows,
                          size_t columns)
{
    for (size_t row = 0; row < rows; row++, out += out_pitch, totals += WIDTH) {
        size_t at = 0;
        for (; at + LANES <= columns; at += LANES)
            store(out + at, canonical(load(totals + at)));
        if (at < columns)
            store_part(out + at, canonical(load(totals + at)), columns - at);
    }
}

static void multiply_many_rows(float *out, size_t out_pitch, const sa_packed_rows *x,
                               const sa_weights *weights, float *buffer)
{
    static const uint8_t residues[SUMS] = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    const size_t length = x->length;
    residue_pass pass = {.residues = x->one_chain ? SUMS : 1,
                         .x_pitch = residue_pitch(length, x->count),
                         .panel_pitch = residue_pitch(length, WIDTH),
                         .depth = depth_of(length),
                         .level_pitch = x->count * WIDTH};
    pass.levels = buffer + SA_MATMUL_WIDEST_TILE / WIDTH * panel_size(length);
    for (size_t first = 0; first < weights->count; first += WIDTH) {
        const float *panel = pack_panel(buffer, weights, first, length);
        for (size_t i = 0; i < SUMS; i += pass.residues) {
            prefetch_rows(weights, first, i, pass.residues, length);
            pass.x = x->data + residues[i] * pass.x_pitch;
            pass.panel = panel + residues[i] * pass.panel_pitch;
            pass.carries = (size_t)__builtin_ctzll(~i);
            multiply_residue(pass, x->count);
        }
        store_columns(out + first, out_pitch, pass.levels + pass.carries * pass.level_pitch,
                      x->count, sa_min(weights->count - first, WIDTH));
    }
}
