// A vector holds two groups of a plan, and makes 16 output bytes.
#include <immintrin.h>
#include <string.h>

#include "kernels/resize/loops.h"
#include "kernels/simd/load_avx2.h"

enum { WINDOW = 16, RUN_GROUPS = 4, MOST_KEPT_LAYERS = 2 };

SA_INLINE __m256i load(const uint8_t *bytes)
{
    return _mm256_loadu_si256((const __m256i_u *)bytes);
}

// Each byte comes from one layer, and is 0 in the others. The result is XORed with `flip`.
SA_INLINE __m256i pick_pairs(const sa_resize_plan *plan, unsigned layers, const uint8_t *row,
                             size_t group, __m256i flip)
{
    __m256i pairs = flip;
    for (size_t layer = 0, at = group; layer < layers; layer++, at += plan->groups) {
        __m256i windows = load_two_128(row + plan->offsets[at + 1], row + plan->offsets[at]);
        pairs =
            _mm256_xor_si256(pairs, _mm256_shuffle_epi8(windows, load(plan->picks + at * WINDOW)));
    }
    return pairs;
}

// The horizontal sums, less 32768: the multiplier wants its pixels signed.
SA_INLINE __m256i blend_across(const sa_resize_plan *plan, unsigned layers, const uint8_t *row,
                               size_t group)
{
    return _mm256_maddubs_epi16(load(plan->weights + group * WINDOW),
                                pick_pairs(plan, layers, row, group, _mm256_set1_epi8(INT8_MIN)));
}

// The results, less 128, as 16-bit numbers. mulhrs(v, 2^(15 - n)) is v / 2^n, rounded half up.
SA_INLINE __m256i blend(const sa_resize_plan *plan, unsigned layers, sa_row_pair rows, size_t group)
{
    __m256i above = blend_across(plan, layers, rows.upper, group);
    if (rows.vertical == 0)
        return _mm256_mulhrs_epi16(above, _mm256_set1_epi16(1 << 7));
    __m256i below = blend_across(plan, layers, rows.lower, group);
    __m256i weights = _mm256_set1_epi32((int)(rows.vertical << 16 | (256 - rows.vertical)));
    __m256i low = _mm256_madd_epi16(_mm256_unpacklo_epi16(above, below), weights);
    __m256i high = _mm256_madd_epi16(_mm256_unpackhi_epi16(above, below), weights);
    __m256i sums = _mm256_packs_epi32(_mm256_srai_epi32(low, 8), _mm256_srai_epi32(high, 8));
    return _mm256_mulhrs_epi16(sums, _mm256_set1_epi16(1 << 7));
}

SA_INLINE __m256i make_run(const sa_resize_plan *plan, unsigned layers, sa_row_pair rows,
                           size_t group)
{
    if (plan->copies) {
        __m256i first = pick_pairs(plan, layers, rows.upper, group, _mm256_setzero_si256());
        __m256i second = pick_pairs(plan, layers, rows.upper, group + 2, _mm256_setzero_si256());
        return _mm256_packus_epi16(_mm256_srli_epi16(first, 8), _mm256_srli_epi16(second, 8));
    }
    __m256i bytes =
        _mm256_packs_epi16(blend(plan, layers, rows, group), blend(plan, layers, rows, group + 2));
    return _mm256_xor_si256(bytes, _mm256_set1_epi8(INT8_MIN));
}

// Makes the runs that repeat the first, from a copy of it that no store can alias, and returns how
// many. Loading the plan would otherwise take more time than loading the pixels.
SA_INLINE size_t make_repeating_runs(sa_resize_plan plan, unsigned layers, uint8_t *out,
                                     sa_row_pair rows, sa_row_pair next)
{
    if (layers > MOST_KEPT_LAYERS || plan.repeating_runs < 2)
        return 0;
    __m256i weights[2] = {load(plan.weights), load(plan.weights + 32)}, picks[MOST_KEPT_LAYERS][2];
    uint32_t offsets[MOST_KEPT_LAYERS * RUN_GROUPS];
    for (size_t layer = 0; layer < layers; layer++) {
        for (size_t half = 0; half < 2; half++)
            picks[layer][half] = load(plan.picks + layer * plan.groups * WINDOW + 32 * half);
        for (size_t i = 0; i < RUN_GROUPS; i++)
            offsets[layer * RUN_GROUPS + i] = plan.offsets[layer * plan.groups + i];
    }
    plan.weights = (const uint8_t *)weights;
    plan.picks = (const uint8_t *)picks;
    plan.offsets = offsets;
    plan.groups = RUN_GROUPS;
    for (size_t run = 0, at = 0; run < plan.repeating_runs; run++, at += plan.run_step) {
        for (size_t line = 0; line < 64 * layers; line += 64) {
            __builtin_prefetch(next.upper + at + line);
            if (!plan.copies)
                __builtin_prefetch(next.lower + at + line);
        }
        sa_row_pair moved = {rows.upper + at, rows.lower + at, rows.vertical};
        _mm256_storeu_si256((__m256i *)(out + 32 * run), make_run(&plan, layers, moved, 0));
    }
    return plan.repeating_runs;
}

SA_INLINE void make_row(sa_resize_plan plan, unsigned layers, uint8_t *out, sa_row_pair rows,
                        sa_row_pair next)
{
    const size_t size = plan.shape.to * plan.shape.out_bytes;
    size_t runs = make_repeating_runs(plan, layers, out, rows, next);
    for (size_t done = 32 * runs, group = RUN_GROUPS * runs; done < size;
         done += 32, group += RUN_GROUPS) {
        prefetch_group(&plan, layers, next, group);
        prefetch_group(&plan, layers, next, group + 2);
        __m256i bytes = make_run(&plan, layers, rows, group);
        if (__builtin_expect(done + 32 > size, 0)) {
            uint8_t last[32];
            _mm256_storeu_si256((__m256i *)last, bytes);
            memcpy(out + done, last, size - done);
            return;
        }
        _mm256_storeu_si256((__m256i *)(out + done), bytes);
    }
}

static void resize_row(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                       const sa_row_pair *next)
{
    if (plan->window == WINDOW)
        make_row_by_plan(plan, out, rows, next);
    else
        sa_resize_row_scalar(plan, out, rows, next);
}

const sa_resize_kernels sa_resize_avx2 = {SA_NARROW_WINDOW, resize_row};
