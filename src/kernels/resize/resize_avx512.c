// A vector holds one group of a plan, and makes 32 output bytes.
#include <immintrin.h>

#include "kernels/resize/loops.h"

enum { WINDOW = 64 };

// The first layer fills every byte, and the others replace those that are theirs.
SA_INLINE __m512i pick_pairs(const sa_resize_plan *plan, unsigned layers, const uint8_t *row,
                             size_t group)
{
    __m512i pairs = _mm512_permutexvar_epi8(_mm512_loadu_si512(plan->picks + group * WINDOW),
                                            _mm512_loadu_si512(row + plan->offsets[group]));
    for (size_t layer = 1; layer < layers; layer++) {
        size_t at = layer * plan->groups + group;
        __m512i picks = _mm512_loadu_si512(plan->picks + at * WINDOW);
        // Not a comparison, which would compete with the permutation for one port.
        __mmask64 wanted = _knot_mask64(_mm512_movepi8_mask(picks));
        pairs = _mm512_mask_permutexvar_epi8(pairs, wanted, picks,
                                             _mm512_loadu_si512(row + plan->offsets[at]));
    }
    return pairs;
}

// The horizontal sums, less 32768: the multiplier wants its pixels signed.
SA_INLINE __m512i blend_across(const sa_resize_plan *plan, unsigned layers, const uint8_t *row,
                               size_t group)
{
    return _mm512_maddubs_epi16(
        _mm512_loadu_si512(plan->weights + group * WINDOW),
        _mm512_xor_si512(pick_pairs(plan, layers, row, group), _mm512_set1_epi8(INT8_MIN)));
}

// Indices for a permutation: each 32-bit lane of `pattern`, plus `step` for each lane before it.
SA_INLINE __m512i ramp(int pattern, int step)
{
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm512_add_epi32(_mm512_set1_epi32(pattern),
                            _mm512_mullo_epi32(lanes, _mm512_set1_epi32(step)));
}

SA_INLINE void make_row(sa_resize_plan plan, unsigned layers, uint8_t *out, sa_row_pair rows,
                        sa_row_pair next)
{
    const size_t size = plan.shape.to * plan.shape.out_bytes;
    const __m512i weights = _mm512_set1_epi32((int)(rows.vertical << 16 | (256 - rows.vertical)));
    const __m512i high_bytes = ramp(0x07050301, 0x08080808);
    // Byte 2 of each sum. Four of the lower halves alternate with four of the upper halves.
    const __m512i third_bytes = _mm512_setr_epi64(
        0x4E4A46420E0A0602, 0x5E5A56521E1A1612, 0x6E6A66622E2A2622, 0x7E7A76723E3A3632, 0, 0, 0, 0);
    for (size_t done = 0, group = 0; done < size; done += 32, group++) {
        prefetch_group(&plan, layers, next, group);
        __m512i above = blend_across(&plan, layers, rows.upper, group), bytes;
        if (plan.copies) {
            bytes =
                _mm512_permutexvar_epi8(high_bytes, pick_pairs(&plan, layers, rows.upper, group));
        } else if (rows.vertical == 0) {
            bytes = _mm512_permutexvar_epi8(
                high_bytes, _mm512_add_epi16(above, _mm512_set1_epi16(INT16_MIN + 128)));
        } else {
            __m512i below = blend_across(&plan, layers, rows.lower, group);
            __m512i start = _mm512_set1_epi32(32768 * 256 + 32768);
            bytes = _mm512_permutex2var_epi8(
                _mm512_dpwssd_epi32(start, _mm512_unpacklo_epi16(above, below), weights),
                third_bytes,
                _mm512_dpwssd_epi32(start, _mm512_unpackhi_epi16(above, below), weights));
        }
        if (__builtin_expect(done + 32 <= size, 1))
            _mm256_storeu_si256((__m256i *)(out + done), _mm512_castsi512_si256(bytes));
        else
            _mm256_mask_storeu_epi8(out + done, (1U << (size - done)) - 1,
                                    _mm512_castsi512_si256(bytes));
    }
}

static void resize_row(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                       const sa_row_pair *next)
{
    if (plan->window == WINDOW)
        make_row_by_plan(plan, out, rows, next);
    else
        sa_resize_avx2.row(plan, out, rows, next);
}

const sa_resize_kernels sa_resize_avx512 = {SA_WIDE_WINDOW, resize_row};
