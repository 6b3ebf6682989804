// The loops that the vector ISAs share. An ISA's file defines these names and then includes this.
//
//   floats, LANES         a vector of FP32, and its length
//   block, BLOCK          four such vectors, in a member `v`
//   fixup_flags           record that a result may be wrong. That is allowed only where it is NaN,
//                         or has a magnitude from 32767 on. On the fast path only the source brings
//                         in a NaN, so an ISA may look for it wherever that is cheapest.
//   clear_flags, needs_fixup
//   load_block            widens a block. An 8-bit infinity may come out as NaN.
//   E4M3_GAIN             how many times too small E4M3 comes out of it
//   store_block           narrows a block. Finite values of the output's own range are exact.
//   round_floats          rounds down, up or towards zero
//   fmadd, fmsub, fnmadd  fused multiply-adds
//   reciprocal_vectors    how many of a block's four divisions use the reciprocal
//
// Special values thus cost the hot loop only their detection. A row that has any is done again.
#pragma once

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "base/prefetch.h"
#include "kernels/quant/division.h"
#include "kernels/quant/quant.h"

// Where a block is. It moves by increments, which leaves the hot loop no addresses to work out.
typedef struct place {
    uint8_t *dst;
    const uint8_t *src;
    uintptr_t channels; // An sa_channel_params, moved on so that the block's columns are its first.
} place;

SA_INLINE place move(sa_quant_params how, place at, size_t forward, size_t back)
{
    at.dst += (ptrdiff_t)(sa_dtype_bytes(how.to, forward) - sa_dtype_bytes(how.to, back));
    at.src += (ptrdiff_t)(sa_dtype_bytes(how.from, forward) - sa_dtype_bytes(how.from, back));
    at.channels += (forward - back) * sizeof(float);
    return at;
}

SA_INLINE place start_of_row(const sa_channel_params *channels, const sa_rows *rows, size_t row)
{
    return (place){rows->dst + row * rows->dst_step, rows->src + row * rows->src_step,
                   (uintptr_t)channels};
}

SA_INLINE floats load_floats(uintptr_t values, int i)
{
    floats vector;
    memcpy(&vector, (const float *)values + i * LANES, sizeof vector);
    return vector;
}

// Vector `i` of the block, from one of the arrays of sa_channel_params.
#define CHANNELS(at, array, i) load_floats((at).channels + offsetof(sa_channel_params, array), i)

static inline int is_zero_or_moderate(float value)
{
    return (value == 0) | ((fabsf(value) >= 0x1p-32F) & (fabsf(value) <= FLT_MAX));
}

// The fast path needs scales that are finite, and large enough that no dequantised value is
// subnormal. Divisors are also positive, or the reciprocal would lose the sign of zero. Its
// correction underflows for the least BF16 numbers, and the bounds on a divisor keep their
// quotients too small to move any result.
static void prepare(sa_channel_params *channels, sa_formula formula, size_t width)
{
    const bool divides = formula == SA_DIVIDE_ADD;
    const float least = divides ? 0x1p-32F : -FLT_MAX, most = divides ? 0x1p32F : FLT_MAX;
    int fast_path = 1;
    for (size_t i = 0; i < width; i++)
        fast_path &= (channels->scale[i] >= least) & (channels->scale[i] <= most) &
                     is_zero_or_moderate(channels->scale[i]) &
                     is_zero_or_moderate(channels->offset[i]);
    for (size_t i = 0; divides && i < width; i++)
        channels->reciprocal[i] = 1 / channels->scale[i];
    channels->fast_path = fast_path;
}

// The first half of the work on a block. It includes the formula if that divides, which is slow.
SA_INLINE block begin_block(sa_quant_params how, place at, fixup_flags *flags)
{
    block x = load_block(how.from, at.src, flags);
    if (how.formula != SA_DIVIDE_ADD)
        return x;
    SA_EACH_VECTOR (i) {
        if (flags->fast_path && i >= 4 - reciprocal_vectors(how.to))
            x.v[i] =
                divide_by_reciprocal(x.v[i], CHANNELS(at, scale, i), CHANNELS(at, reciprocal, i));
        else
            x.v[i] /= CHANNELS(at, scale, i);
        x.v[i] += CHANNELS(at, offset, i);
    }
    return x;
}

SA_INLINE floats finish_vector(sa_quant_params how, floats x, place at, int i)
{
    const floats gain = (floats){0} + E4M3_GAIN;
    const bool gains = how.from == ACL_FLOAT8_E4M3FN && E4M3_GAIN != 1;
    floats value = x;
    if (gains)
        value *= gain;
    if (how.formula == SA_UNCHANGED || how.formula == SA_DIVIDE_ADD)
        return value;
    floats scale = CHANNELS(at, scale, i), offset = CHANNELS(at, offset, i);
    switch (how.formula) {
    case SA_SCALE_ADD:
        return value * scale + offset;
    case SA_SCALE_TWICE_ADD:
        return value * scale * scale + offset;
    case SA_ADD_SCALE:
        if (gains) // The gain is exact, so fusing it changes nothing.
            return fmadd(x, gain, offset) * scale;
        return (x + offset) * scale;
    default:
        return (value + offset) * scale * scale;
    }
}

// The rest, up to the narrowing.
SA_INLINE block finish_block(sa_quant_params how, block x, place at)
{
    SA_EACH_VECTOR (i)
        x.v[i] = finish_vector(how, x.v[i], at, i);
    if (how.rounding >= SA_FLOOR) {
        SA_EACH_VECTOR (i)
            x.v[i] = round_floats(x.v[i], how.rounding);
    }
    return x;
}

__attribute__((noinline)) static void fix_up_row(const sa_quant_params *params,
                                                 const sa_channel_params *channels,
                                                 const sa_rows *rows, size_t row)
{
    const place first = start_of_row(channels, rows, row);
    fixup_flags unused = clear_flags(false);
    for (size_t start = 0; start < rows->width; start += BLOCK) {
        size_t channel = sa_min(start, rows->width - BLOCK);
        place at = move(*params, first, channel, 0);
        block x = finish_block(*params, begin_block(*params, at, &unused), at);
        float values[BLOCK];
        memcpy(values, &x, sizeof values);
        for (size_t i = 0; i < BLOCK; i += 2) // In pairs, since INT4 shares bytes.
            if (!(fabsf(values[i]) < 32767 && fabsf(values[i + 1]) < 32767))
                sa_quant_elements(params, channels, first.dst, first.src, channel + i, 2);
    }
}

typedef int32_t masks __attribute__((vector_size(sizeof(floats))));

SA_INLINE floats blend(masks mask, floats yes, floats no)
{
    return (floats)((mask & (masks)yes) | (~mask & (masks)no));
}

SA_INLINE bool quantises_to_bytes(sa_quant_params how)
{
    return sa_dtype_in(how.from, SA_FLOAT_TYPES) &&
           sa_dtype_in(how.to, SA_TYPE(INT8) | SA_TYPE(UINT8) | SA_FLOAT8_TYPES);
}

// Clamps before it narrows, and so needs no fix-up. A NaN is narrowed as 0, and then gets its code.
SA_INLINE void saturate_block(sa_quant_params how, place at)
{
    const bool e4m3 = how.to == ACL_FLOAT8_E4M3FN, e5m2 = how.to == ACL_FLOAT8_E5M2;
    const bool hif8 = how.to == ACL_HIFLOAT8;
    // HiFloat8's bound is the float below 32768, which rounds up to it in both modes.
    const floats zero = {0}, most = zero + (e5m2 ? 57344.0F : hif8 ? 0x1.FFFFFEp14F : 448.0F);
    const floats nan_code = zero + (float)(e4m3   ? SA_FLOAT8_E4M3.nan
                                           : e5m2 ? SA_FLOAT8_E5M2.nan
                                                  : SA_HIF8_NAN);
    fixup_flags unused = clear_flags(false);
    block x = finish_block(how, begin_block(how, at, &unused), at), nans;
    SA_EACH_VECTOR (i) {
        masks is_number = (x.v[i] <= most) | (x.v[i] > most);
        floats clamped = blend(x.v[i] > most, most, blend(x.v[i] < -most, -most, x.v[i]));
        x.v[i] = blend(is_number, clamped, zero);
        nans.v[i] = blend(is_number, zero, nan_code);
    }
    block codes, nan_codes = {{zero}}; // The bytes of a block fill the first vector.
    store_block(how, (uint8_t *)&codes, x, SA_CACHED, &unused);
    if (e4m3 || e5m2 || hif8)
        store_block((sa_quant_params){.to = ACL_UINT8}, (uint8_t *)&nan_codes, nans, SA_CACHED,
                    &unused);
    masks bytes = (masks)codes.v[0] | (masks)nan_codes.v[0];
    memcpy(at.dst, &bytes, BLOCK);
}

SA_INLINE void saturate_rows(sa_quant_params how, const sa_channel_params *channels, sa_rows rows,
                             size_t first)
{
    for (size_t row = first; row < rows.count; row++)
        for (size_t start = 0; start < rows.width; start += BLOCK)
            saturate_block(how, move(how, start_of_row(channels, &rows, row),
                                     sa_min(start, rows.width - BLOCK), 0));
}

// Converts the rows from `row` up to `end`, which have at least one block, and returns whether they
// need a fix-up. The last block of a row may overlap the one before it. The loop is software-
// pipelined, since a processor cannot look far enough ahead to hide a block's latency.
SA_INLINE bool convert_group(sa_quant_params how, bool fast_path, const sa_channel_params *channels,
                             sa_rows rows, sa_stores stores, size_t row, size_t end)
{
    const uintptr_t last_block = (uintptr_t)channels + (rows.width - BLOCK) * sizeof(float);
    fixup_flags flags = clear_flags(fast_path);
    place at = start_of_row(channels, &rows, row);
    block x = begin_block(how, at, &flags);
    for (;;) {
        uint8_t *dst = at.dst;
        sa_prefetch_bytes(at.src, rows.rows_ahead * rows.src_step, sa_dtype_bytes(how.from, BLOCK));
        x = finish_block(how, x, at);
        at = move(how, at, BLOCK, 0);
        if (__builtin_expect(at.channels > last_block, 0)) {
            size_t excess = (at.channels - last_block) / sizeof(float);
            if (excess < BLOCK) {
                at = move(how, at, 0, excess);
            } else if (++row < end) {
                at = start_of_row(channels, &rows, row);
            } else {
                store_block(how, dst, x, stores, &flags);
                return needs_fixup(flags);
            }
        }
        // Otherwise gcc keeps a register for each address that the two paths above have in common.
        __asm__("" : "+r"(at.src), "+r"(at.channels));
        block next = begin_block(how, at, &flags);
        store_block(how, dst, x, stores, &flags);
        if (stores == SA_CACHED)
            sa_prefetch_bytes(dst, rows.rows_ahead * rows.dst_step, sa_dtype_bytes(how.to, BLOCK));
        x = next;
    }
}

SA_INLINE sa_stores stores_for(aclDataType to, const sa_rows *rows)
{
    uintptr_t edges = (uintptr_t)rows->dst | rows->dst_step | sa_dtype_bytes(to, rows->width);
    if (!rows->non_temporal || edges % 16 != 0)
        return SA_CACHED;
    return edges % sizeof(floats) == 0 ? SA_NON_TEMPORAL : SA_NON_TEMPORAL_BY_16;
}

SA_INLINE void convert_rows(sa_quant_params how, bool fast_path, const sa_quant_params *params,
                            const sa_channel_params *channels, const sa_rows *rows)
{
    // A group is long enough to repay its set-up, and is still in the cache for its fix-up.
    const size_t group_rows = (size_t)8192 >> (63 - __builtin_clzll(rows->width));
    const sa_rows copy = *rows; // Stores could alias the original.
    const sa_stores stores = stores_for(how.to, rows);
    const bool usable = !fast_path || how.formula == SA_UNCHANGED || channels->fast_path;
    size_t first = 0;
    for (; usable && first < copy.count; first += group_rows) {
        size_t end = sa_min(first + group_rows, copy.count);
        if (!convert_group(how, fast_path, channels, copy, stores, first, end))
            continue;
        if (quantises_to_bytes(how))
            break; // Special values usually repeat: a scale of 0 puts one in every row.
        for (size_t row = first; row < end; row++)
            fix_up_row(params, channels, rows, row);
    }
    if (quantises_to_bytes(how))
        saturate_rows(how, channels, copy, first);
}

__attribute__((noinline)) static void
convert_wide(const sa_quant_params *params, const sa_channel_params *channels, const sa_rows *rows)
{
    convert_rows(*params, false, params, channels, rows);
}

static void convert_any(const sa_quant_params *params, const sa_channel_params *channels,
                        const sa_rows *rows)
{
    if (rows->width >= BLOCK) {
        convert_wide(params, channels, rows);
        return;
    }
    uint8_t src[sizeof(block)] = {0}, dst[sizeof(block)];
    const sa_rows padded = {.dst = dst, .src = src, .count = 1, .width = BLOCK};
    for (size_t row = 0; row < rows->count; row++) {
        memcpy(src, rows->src + row * rows->src_step, sa_dtype_bytes(params->from, rows->width));
        convert_wide(params, channels, &padded);
        memcpy(rows->dst + row * rows->dst_step, dst, sa_dtype_bytes(params->to, rows->width));
    }
}

SA_INLINE void convert_as(sa_quant_params how, const sa_quant_params *params,
                          const sa_channel_params *channels, const sa_rows *rows)
{
    if (rows->width >= BLOCK &&
        (how.formula == SA_UNCHANGED || channels->fast_path || quantises_to_bytes(how)))
        convert_rows(how, true, params, channels, rows);
    else
        convert_any(params, channels, rows);
}

// The conversions that fill and read a KV cache, or widen its scales and zero points, each get a
// specialised loop with no branch on the parameters.
#define CACHE_CONVERSIONS(X, half)              \
    X(half, DIVIDE_ADD, INT8, NEAREST)          \
    X(half, DIVIDE_ADD, FLOAT8_E4M3FN, NEAREST) \
    X(half, DIVIDE_ADD, FLOAT8_E5M2, NEAREST)   \
    X(half, DIVIDE_ADD, HIFLOAT8, NEAREST)      \
    X(half, DIVIDE_ADD, HIFLOAT8, HYBRID)       \
    X(INT8, ADD_SCALE, half, NEAREST)           \
    X(FLOAT8_E4M3FN, ADD_SCALE, half, NEAREST)  \
    X(FLOAT8_E5M2, ADD_SCALE, half, NEAREST)    \
    X(HIFLOAT8, ADD_SCALE, half, NEAREST)

#define OWN_LOOPS(X)                    \
    X(FLOAT, UNCHANGED, FLOAT, NEAREST) \
    X(INT32, UNCHANGED, FLOAT, NEAREST) \
    X(BF16, UNCHANGED, FLOAT, NEAREST) CACHE_CONVERSIONS(X, FLOAT16) CACHE_CONVERSIONS(X, BF16)

#define DEFINE_KERNEL(from, formula, to, rounding)                                               \
    static void from##_to_##to##_##rounding(                                                     \
        const sa_quant_params *params, const sa_channel_params *channels, const sa_rows *rows)   \
    {                                                                                            \
        convert_as((sa_quant_params){ACL_##from, SA_##formula, ACL_##to, SA_##rounding}, params, \
                   channels, rows);                                                              \
    }
OWN_LOOPS(DEFINE_KERNEL)

#define LIST_KERNEL(from, formula, to, rounding) \
    {{ACL_##from, SA_##formula, ACL_##to, SA_##rounding}, from##_to_##to##_##rounding},
static const struct {
    sa_quant_params params;
    sa_quant_kernel *kernel;
} own_loops[] = {OWN_LOOPS(LIST_KERNEL)};

static sa_quant_kernel *choose(const sa_quant_params *params)
{
    for (size_t i = 0; i < SA_COUNT(own_loops); i++)
        if (memcmp(params, &own_loops[i].params, sizeof *params) == 0)
            return own_loops[i].kernel;
    return convert_any;
}
