// The loops of the vector levels. A level defines the names below, includes this file, and exports
// `choose` and `prepare`.
//
//   floats, LANES         a vector of FP32, and its length
//   block, BLOCK          four such vectors, in a member `v`
//   doubts                notes that a result may be wrong. That is allowed only where it is NaN,
//                         or has a magnitude from 32767 on.
//   no_doubts, in_doubt   make and test one. If its member `tame` is set, only the source brings
//                         in a NaN, and a level may look for it wherever that is cheapest.
//   load_block            widens a block. An infinity may come out as NaN.
//   E4M3_GAIN             how many times too small E4M3 comes out of it
//   store_block           narrows a block
//   round_floats          rounds down, up or towards zero
//   product_plus          a * b + c, rounded once; likewise product_minus and minus_product
//   reciprocal_vectors    how many of a block's four divisions go by way of the reciprocal
//
// Special values thus cost the hot loop only their detection: `mend_row` gives them to the scalar
// kernel afterwards.
#pragma once

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/quant.h"

// Where a block is. It moves by increments, which leaves the hot loop no addresses to work out.
typedef struct place {
    uint8_t *dst;
    const uint8_t *src;
    uintptr_t columns; // An sa_columns, moved on so that the block's columns are its first.
} place;

SA_INLINE place move(sa_recipe how, place at, size_t forward, size_t back)
{
    at.dst += (ptrdiff_t)(sa_number_bytes(how.to, forward) - sa_number_bytes(how.to, back));
    at.src += (ptrdiff_t)(sa_number_bytes(how.from, forward) - sa_number_bytes(how.from, back));
    at.columns += (forward - back) * sizeof(float);
    return at;
}

SA_INLINE place start_of_row(const sa_columns *columns, const sa_rows *rows, size_t row)
{
    return (place){rows->dst + row * rows->dst_step, rows->src + row * rows->src_step,
                   (uintptr_t)columns};
}

SA_INLINE floats load_floats(uintptr_t values, int i)
{
    floats vector;
    memcpy(&vector, (const float *)values + i * LANES, sizeof vector);
    return vector;
}

// Vector `i` of the block, from one of the arrays of sa_columns.
#define COLUMNS(at, array, i) load_floats((at).columns + offsetof(sa_columns, array), i)

// One correction makes x * (1 / scale) the rounded quotient for every pair of an 11-bit and a
// 24-bit significand; a test tries them all. The divider and the multipliers can then share the
// work. An infinite product gives NaN, which is mended.
SA_INLINE floats divide_by_reciprocal(floats x, floats scale, floats reciprocal)
{
    floats quotient = x * reciprocal;
    return minus_product(product_minus(quotient, scale, x), reciprocal, quotient);
}

static inline int is_zero_or_moderate(float value)
{
    return (value == 0) | ((fabsf(value) >= 0x1p-32F) & (fabsf(value) <= FLT_MAX));
}

// Tame columns are finite, and large enough that no dequantised value is subnormal. Divisors are
// also positive, or the reciprocal would lose the sign of zero. Its correction underflows for the
// least BF16 numbers, and the bounds on a divisor keep their quotients too small to move any
// result.
static void prepare(sa_columns *columns, sa_formula formula, size_t width)
{
    const bool divides = formula == SA_DIVIDE_ADD;
    const float least = divides ? 0x1p-32F : -FLT_MAX, most = divides ? 0x1p32F : FLT_MAX;
    int tame = 1;
    for (size_t i = 0; i < width; i++)
        tame &= (columns->scale[i] >= least) & (columns->scale[i] <= most) &
                is_zero_or_moderate(columns->scale[i]) & is_zero_or_moderate(columns->offset[i]);
    for (size_t i = 0; divides && i < width; i++)
        columns->reciprocal[i] = 1 / columns->scale[i];
    columns->tame = tame;
}

// The first half of the work on a block. It includes the formula if that divides, which is slow.
SA_INLINE block begin_block(sa_recipe how, place at, doubts *doubt)
{
    block x = load_block(how.from, at.src, doubt);
    if (how.formula != SA_DIVIDE_ADD)
        return x;
    SA_EACH_VECTOR (i) {
        if (doubt->tame && i >= 4 - reciprocal_vectors(how.to))
            x.v[i] =
                divide_by_reciprocal(x.v[i], COLUMNS(at, scale, i), COLUMNS(at, reciprocal, i));
        else
            x.v[i] /= COLUMNS(at, scale, i);
        x.v[i] += COLUMNS(at, offset, i);
    }
    return x;
}

SA_INLINE floats finish_vector(sa_recipe how, floats x, place at, int i)
{
    const floats gain = (floats){0} + E4M3_GAIN;
    const bool gains = how.from == SA_E4M3 && E4M3_GAIN != 1;
    floats value = x;
    if (gains)
        value *= gain;
    if (how.formula == SA_UNCHANGED || how.formula == SA_DIVIDE_ADD)
        return value;
    floats scale = COLUMNS(at, scale, i), offset = COLUMNS(at, offset, i);
    switch (how.formula) {
    case SA_SCALE_ADD:
        return value * scale + offset;
    case SA_SCALE_TWICE_ADD:
        return value * scale * scale + offset;
    case SA_ADD_SCALE:
        if (gains) // The gain is exact, so fusing it changes nothing.
            return product_plus(x, gain, offset) * scale;
        return (x + offset) * scale;
    default:
        return (value + offset) * scale * scale;
    }
}

// The rest, up to the narrowing.
SA_INLINE block finish_block(sa_recipe how, block x, place at)
{
    SA_EACH_VECTOR (i)
        x.v[i] = finish_vector(how, x.v[i], at, i);
    if (how.rounding >= SA_FLOOR) {
        SA_EACH_VECTOR (i)
            x.v[i] = round_floats(x.v[i], how.rounding);
    }
    return x;
}

__attribute__((noinline)) static void mend_row(const sa_recipe *recipe, const sa_columns *columns,
                                               const sa_rows *rows, size_t row)
{
    const place first = start_of_row(columns, rows, row);
    doubts unused = no_doubts(false);
    for (size_t start = 0; start < rows->width; start += BLOCK) {
        size_t column = sa_min(start, rows->width - BLOCK);
        place at = move(*recipe, first, column, 0);
        block x = finish_block(*recipe, begin_block(*recipe, at, &unused), at);
        float values[BLOCK];
        memcpy(values, &x, sizeof values);
        for (size_t i = 0; i < BLOCK; i += 2) // In pairs, since INT4 shares bytes.
            if (!(fabsf(values[i]) < 32767 && fabsf(values[i + 1]) < 32767))
                sa_quant_scalar(recipe, columns, first.dst, first.src, column + i, 2);
    }
}

// What lies `ahead` may be past the end of the tensor.
SA_INLINE void prefetch_block(sa_number number, const uint8_t *block_start, size_t ahead)
{
    for (size_t line = 0; line < sa_number_bytes(number, BLOCK); line += 64)
        __builtin_prefetch((const void *)((uintptr_t)block_start + ahead + line));
}

// Converts the rows from `row` up to `end`, which have at least one block, and returns whether they
// need mending. The last block of a row may overlap the one before it. Each turn finishes a block
// and begins the next, since a processor cannot look far enough ahead to hide a block's latency.
SA_INLINE bool convert_group(sa_recipe how, bool tame, const sa_columns *columns, sa_rows rows,
                             sa_stores stores, size_t row, size_t end)
{
    const uintptr_t last_block = (uintptr_t)columns + (rows.width - BLOCK) * sizeof(float);
    doubts doubt = no_doubts(tame);
    place at = start_of_row(columns, &rows, row);
    block x = begin_block(how, at, &doubt);
    for (;;) {
        uint8_t *dst = at.dst;
        prefetch_block(how.from, at.src, rows.rows_ahead * rows.src_step);
        x = finish_block(how, x, at);
        at = move(how, at, BLOCK, 0);
        if (__builtin_expect(at.columns > last_block, 0)) {
            size_t excess = (at.columns - last_block) / sizeof(float);
            if (excess < BLOCK) {
                at = move(how, at, 0, excess);
            } else if (++row < end) {
                at = start_of_row(columns, &rows, row);
            } else {
                store_block(how, dst, x, stores, &doubt);
                return in_doubt(doubt);
            }
        }
        // Otherwise gcc keeps a register for each address that the two paths above have in common.
        __asm__("" : "+r"(at.src), "+r"(at.columns));
        block next = begin_block(how, at, &doubt);
        store_block(how, dst, x, stores, &doubt);
        if (stores == SA_CACHED)
            prefetch_block(how.to, dst, rows.rows_ahead * rows.dst_step);
        x = next;
    }
}

SA_INLINE sa_stores stores_for(sa_number to, const sa_rows *rows)
{
    uintptr_t edges = (uintptr_t)rows->dst | rows->dst_step | sa_number_bytes(to, rows->width);
    if (!rows->stream || edges % 16 != 0)
        return SA_CACHED;
    return edges % sizeof(floats) == 0 ? SA_STREAMED : SA_STREAMED_BY_16;
}

SA_INLINE void convert_rows(sa_recipe how, bool tame, const sa_recipe *recipe,
                            const sa_columns *columns, const sa_rows *rows)
{
    // A group is long enough to be worth its start, and is still in the cache when it is mended.
    const size_t group_rows = (size_t)8192 >> (63 - __builtin_clzll(rows->width));
    const sa_rows copy = *rows; // Stores could alias the original.
    const sa_stores stores = stores_for(how.to, rows);
    for (size_t first = 0; first < copy.count; first += group_rows) {
        size_t end = sa_min(first + group_rows, copy.count);
        if (convert_group(how, tame, columns, copy, stores, first, end))
            for (size_t row = first; row < end; row++)
                mend_row(recipe, columns, rows, row);
    }
}

__attribute__((noinline)) static void convert_wide(const sa_recipe *recipe,
                                                   const sa_columns *columns, const sa_rows *rows)
{
    convert_rows(*recipe, false, recipe, columns, rows);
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
    if (rows->width >= BLOCK && (how.formula == SA_UNCHANGED || columns->tame))
        convert_rows(how, true, recipe, columns, rows);
    else
        convert_any(recipe, columns, rows);
}

// The recipes that fill and read a KV cache, or widen its scales and zero points, get a loop of
// their own, with no branch on the recipe.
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

#define OWN_LOOPS(X)                \
    X(F32, UNCHANGED, F32, NEAREST) \
    X(I32, UNCHANGED, F32, NEAREST) \
    X(BF16, UNCHANGED, F32, NEAREST) CACHE_RECIPES(X, F16) CACHE_RECIPES(X, BF16)

#define DEFINE_KERNEL(from, formula, to, rounding)                                                \
    static void from##_to_##to##_##rounding(const sa_recipe *recipe, const sa_columns *columns,   \
                                            const sa_rows *rows)                                  \
    {                                                                                             \
        convert_as((sa_recipe){SA_##from, SA_##formula, SA_##to, SA_##rounding}, recipe, columns, \
                   rows);                                                                         \
    }
OWN_LOOPS(DEFINE_KERNEL)

#define LIST_KERNEL(from, formula, to, rounding) \
    {{SA_##from, SA_##formula, SA_##to, SA_##rounding}, from##_to_##to##_##rounding},
static const struct {
    sa_recipe recipe;
    sa_quant_kernel *kernel;
} own_loops[] = {OWN_LOOPS(LIST_KERNEL)};

static sa_quant_kernel *choose(const sa_recipe *recipe)
{
    for (size_t i = 0; i < SA_COUNT(own_loops); i++)
        if (memcmp(recipe, &own_loops[i].recipe, sizeof *recipe) == 0)
            return own_loops[i].kernel;
    return convert_any;
}
