// The loops of the vector levels. A level defines the names below, includes this file, and exports
// `choose` and `invert`.
//
//   floats, LANES         a vector of FP32, and its length
//   block, BLOCK          four such vectors, in a member `v`
//   load_block            widens a block. It may give NaN for an infinity.
//   store_block           narrows a block, and adds to a `doubts` if that may have gone wrong. It
//                         may go wrong only for NaN and for magnitudes from 32767 on.
//   no_doubts, in_doubt   make and test a `doubts`
//   round_floats          rounds down, up or towards zero
//   product_minus         a * b - c, rounded once
//   minus_product         c - a * b, rounded once
//   reciprocal_vectors    how many of a block's four divisions go by way of the reciprocal
//   STREAM_ALIGNMENT      what streaming stores need
//
// Special values thus cost the hot loop only their detection: `mend_row` gives them to the scalar
// kernel afterwards.
#pragma once

#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/quant.h"

SA_INLINE floats load_floats(const float *values)
{
    floats vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

// One correction makes x * (1 / scale) the rounded quotient for every pair of an 11-bit and a
// 24-bit significand; a test tries them all. The divider and the multipliers can then share the
// work. An infinite product gives NaN, which is mended.
SA_INLINE floats divide_by_reciprocal(floats x, floats scale, floats reciprocal)
{
    floats quotient = x * reciprocal;
    return minus_product(product_minus(quotient, scale, x), reciprocal, quotient);
}

// A negative scale would lose the sign of zero. The correction underflows for the least BF16
// numbers, and these bounds keep their quotients too small to move any result.
static void invert(sa_columns *columns, size_t width)
{
    int outside = 0;
    for (size_t i = 0; i < width; i++) {
        float scale = columns->scale[i];
        outside |= !(scale >= 0x1p-32F) | !(scale <= 0x1p32F);
        columns->reciprocal[i] = 1 / scale;
    }
    columns->inverted = !outside;
}

SA_INLINE floats apply(sa_formula formula, bool by_reciprocal, floats x, const sa_columns *columns,
                       size_t column)
{
    floats scale = load_floats(&columns->scale[column]);
    floats offset = load_floats(&columns->offset[column]);
    if (by_reciprocal)
        return divide_by_reciprocal(x, scale, load_floats(&columns->reciprocal[column])) + offset;
    switch (formula) {
    case SA_DIVIDE_ADD:
        return x / scale + offset;
    case SA_SCALE_ADD:
        return x * scale + offset;
    case SA_SCALE_TWICE_ADD:
        return x * scale * scale + offset;
    case SA_ADD_SCALE:
        return (x + offset) * scale;
    default:
        return (x + offset) * scale * scale;
    }
}

// The block that starts at `column` of a row, before it is narrowed.
SA_INLINE block compute(sa_recipe how, int reciprocals, const sa_columns *columns,
                        const uint8_t *src, size_t column)
{
    block x = load_block(how.from, src + sa_number_bytes(how.from, column));
    if (how.formula != SA_UNCHANGED) {
        SA_EACH_VECTOR (i)
            x.v[i] = apply(how.formula, i >= 4 - reciprocals, x.v[i], columns, column + i * LANES);
    }
    if (how.rounding >= SA_FLOOR) {
        SA_EACH_VECTOR (i)
            x.v[i] = round_floats(x.v[i], how.rounding);
    }
    return x;
}

__attribute__((noinline)) static void mend_row(const sa_recipe *recipe, const sa_columns *columns,
                                               uint8_t *dst, const uint8_t *src, size_t width)
{
    for (size_t start = 0; start < width; start += BLOCK) {
        size_t column = sa_min(start, width - BLOCK);
        block x = compute(*recipe, 0, columns, src, column);
        float values[BLOCK];
        memcpy(values, &x, sizeof values);
        for (size_t i = 0; i < BLOCK; i += 2) // In pairs, since INT4 shares bytes.
            if (!(fabsf(values[i]) < 32767 && fabsf(values[i + 1]) < 32767))
                sa_quant_scalar(recipe, columns, dst, src, column + i, 2);
    }
}

SA_INLINE void prefetch(const uint8_t *row, size_t distance, size_t bytes)
{
    for (size_t line = 0; line < bytes; line += 64)
        __builtin_prefetch((const void *)((uintptr_t)row + distance + line));
}

// Rows of at least one block. The last block of a row may overlap the one before it.
SA_INLINE void convert_rows(sa_recipe how, int reciprocals, const sa_recipe *recipe,
                            const sa_columns *columns, const sa_rows *given)
{
    const sa_rows rows = *given; // Stores could alias the original.
    const size_t last = rows.width - BLOCK;
    const bool stream = rows.stream && rows.width % BLOCK == 0 &&
                        ((uintptr_t)rows.dst | rows.dst_step) % STREAM_ALIGNMENT == 0;
    for (size_t row = 0; row < rows.count; row++) {
        const uint8_t *src = rows.src + row * rows.src_step;
        uint8_t *dst = rows.dst + row * rows.dst_step;
        doubts doubt = no_doubts();
        for (size_t column = 0;; column = sa_min(column + BLOCK, last)) {
            uint8_t *out = dst + sa_number_bytes(how.to, column);
            prefetch(src + sa_number_bytes(how.from, column), rows.rows_ahead * rows.src_step,
                     sa_number_bytes(how.from, BLOCK));
            if (!stream)
                prefetch(out, rows.rows_ahead * rows.dst_step, sa_number_bytes(how.to, BLOCK));
            store_block(how, out, compute(how, reciprocals, columns, src, column), stream, &doubt);
            if (column == last)
                break;
        }
        if (__builtin_expect(in_doubt(doubt), 0))
            mend_row(recipe, columns, dst, src, rows.width);
    }
}

__attribute__((noinline)) static void convert_wide(const sa_recipe *recipe,
                                                   const sa_columns *columns, const sa_rows *rows)
{
    convert_rows(*recipe, 0, recipe, columns, rows);
}

static void convert_any(const sa_recipe *recipe, const sa_columns *columns, const sa_rows *rows)
{
    if (rows->width >= BLOCK) {
        convert_wide(recipe, columns, rows);
        return;
    }
    uint8_t src[sizeof(block)] = {0}, dst[sizeof(block)];
    const sa_rows padded = {.dst = dst, .src = src, .count = 1, .width = BLOCK};
    for (size_t row = 0; row < rows->count; row++) {
        memcpy(src, rows->src + row * rows->src_step, sa_number_bytes(recipe->from, rows->width));
        convert_wide(recipe, columns, &padded);
        memcpy(rows->dst + row * rows->dst_step, dst, sa_number_bytes(recipe->to, rows->width));
    }
}

SA_INLINE void convert_as(sa_recipe how, const sa_recipe *recipe, const sa_columns *columns,
                          const sa_rows *rows)
{
    int reciprocals = how.formula == SA_DIVIDE_ADD ? reciprocal_vectors(how.to) : 0;
    if (rows->width < BLOCK || (reciprocals > 0 && !columns->inverted))
        convert_any(recipe, columns, rows);
    else
        convert_rows(how, reciprocals, recipe, columns, rows);
}

// The recipes that fill and read a KV cache get a loop of their own, with no branch on the recipe.
#define CACHE_RECIPES(X, half)         \
    X(half, DIVIDE_ADD, I8, NEAREST)   \
    X(half, DIVIDE_ADD, E4M3, NEAREST) \
    X(half, DIVIDE_ADD, E5M2, NEAREST) \
    X(half, DIVIDE_ADD, HIF8, NEAREST) \
    X(half, DIVIDE_ADD, HIF8, HYBRID)  \
    X(I8, ADD_SCALE, half, NEAREST)    \
    X(E4M3, ADD_SCALE, half, NEAREST)  \
    X(E5M2, ADD_SCALE, half, NEAREST)  \
    X(HIF8, ADD_SCALE, half, NEAREST)

#define DEFINE_KERNEL(from, formula, to, rounding)                                                \
    static void from##_to_##to##_##rounding(const sa_recipe *recipe, const sa_columns *columns,   \
                                            const sa_rows *rows)                                  \
    {                                                                                             \
        convert_as((sa_recipe){SA_##from, SA_##formula, SA_##to, SA_##rounding}, recipe, columns, \
                   rows);                                                                         \
    }
CACHE_RECIPES(DEFINE_KERNEL, F16)
CACHE_RECIPES(DEFINE_KERNEL, BF16)

#define LIST_KERNEL(from, formula, to, rounding) \
    {{SA_##from, SA_##formula, SA_##to, SA_##rounding}, from##_to_##to##_##rounding},
static const struct {
    sa_recipe recipe;
    sa_quant_kernel *kernel;
} cache_kernels[] = {CACHE_RECIPES(LIST_KERNEL, F16) CACHE_RECIPES(LIST_KERNEL, BF16)};

static sa_quant_kernel *choose(const sa_recipe *recipe)
{
    for (size_t i = 0; i < SA_COUNT(cache_kernels); i++)
        if (memcmp(recipe, &cache_kernels[i].recipe, sizeof *recipe) == 0)
            return cache_kernels[i].kernel;
    return convert_any;
}
