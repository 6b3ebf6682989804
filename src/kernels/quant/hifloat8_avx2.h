// HiFloat8 on 32 byte lanes. A shuffle looks up only 16 entries, so the tables here go by the
// exponent's magnitude. From 16 on they give 0, and what remains of the format is arithmetic.
#pragma once

#include <immintrin.h>

#include "kernels/quant/vector.h"

#define BYTES(value) _mm256_set1_epi8((char)(value))
#define TABLE(...) _mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__)
// One value for each width of the mantissa: 3, 2 and 1 bits.
#define BY_WIDTH(a, b, c) TABLE(a, a, a, a, b, b, b, b, c, c, c, c, c, c, c, c)
#define CODE_OF_NEGATIVE(e) SA_HIF8_CODE(-(e))

SA_INLINE __m256i table_index(__m256i exponent)
{
    return _mm256_adds_epu8(_mm256_abs_epi8(exponent), BYTES(0x70));
}

// Interleaves 16 bits of each lane of `even` and `odd`, from bit `lowest` up.
SA_INLINE __m256i interleave_words(__m256i even, __m256i odd, int lowest)
{
    return _mm256_blend_epi16(_mm256_srli_epi32(even, lowest), _mm256_slli_epi32(odd, 16 - lowest),
                              0xAA);
}

SA_INLINE __m256i merge_bytes(__m256i even, __m256i odd)
{
    return _mm256_blendv_epi8(even, odd, _mm256_set1_epi16((short)0xFF00));
}

// Whether hybrid rounding goes up, in 16-bit lanes. `factor` shifts the kept bits out. At the
// exponent -23, the hidden bit is dropped too.
SA_INLINE __m256i reaches_threshold(__m256i even, __m256i odd, __m256i factor, bool any_least)
{
    __m256i mantissa = interleave_words(even, odd, 7);
    __m256i threshold = _mm256_slli_epi16(interleave_words(even, odd, 0), 2);
    __m256i dropped = _mm256_mullo_epi16(mantissa, factor);
    if (__builtin_expect(any_least, 0)) {
        __m256i field = interleave_words(even, odd, 16) & _mm256_set1_epi16(0x7F80);
        dropped = _mm256_blendv_epi8(dropped, _mm256_avg_epu16(mantissa, BYTES(-1)),
                                     _mm256_cmpeq_epi16(field, _mm256_set1_epi16((127 - 23) << 7)));
    }
    return _mm256_cmpeq_epi16(_mm256_max_epu16(dropped, threshold), dropped);
}

// What hybrid rounding adds to the top 7 mantissa bits.
SA_INLINE __m256i hybrid_increment(const __m256i x[4], __m256i exponent)
{
    __m256i index = table_index(exponent);
    __m256i factor = _mm256_add_epi8(_mm256_shuffle_epi8(BY_WIDTH(0, 3, 1), index), BYTES(1));
    bool any_least = _mm256_movemask_epi8(_mm256_cmpeq_epi8(exponent, BYTES(-23))) != 0;
    __m256i up =
        merge_bytes(reaches_threshold(x[0], x[2], factor & _mm256_set1_epi16(0xFF), any_least),
                    reaches_threshold(x[1], x[3], _mm256_srli_epi16(factor, 8), any_least));
    // Three-bit mantissas always get half a step, and so round to nearest.
    up |= _mm256_cmpgt_epi8(BYTES(4), _mm256_abs_epi8(exponent));
    __m256i step = _mm256_shuffle_epi8(BY_WIDTH(0x08 - 0x80, 0x20 - 0x80, 0x40 - 0x80), index);
    return up & (step ^ BYTES(0x80));
}

// The top 3, 2 or 1 of 7 mantissa bits. The three shifts share one table of 16 entries.
SA_INLINE __m256i kept_bits(__m256i mantissa, __m256i index)
{
    __m256i top = _mm256_srli_epi16(mantissa, 4) & _mm256_shuffle_epi8(BY_WIDTH(7, 6, 4), index);
    return _mm256_shuffle_epi8(TABLE(0, 0, 1, 0, 2, 1, 3, 0, 0, 1, 2, 3, 4, 5, 6, 7),
                               top | _mm256_shuffle_epi8(BY_WIDTH(8, 0, 1), index));
}

SA_INLINE __m256i code_of_power(__m256i exponent)
{
    __m256i index = table_index(exponent);
    __m256i normal = _mm256_blendv_epi8(
        _mm256_shuffle_epi8(TABLE(SA_LIST_16(SA_HIF8_CODE, 0)), index),
        _mm256_shuffle_epi8(TABLE(SA_LIST_16(CODE_OF_NEGATIVE, 0)), index), exponent);
    return _mm256_max_epi8(normal, _mm256_min_epi8(_mm256_add_epi8(exponent, BYTES(23)), BYTES(7)));
}

// Byte 4 * i + k of the result belongs to lane i of x[k]. It is wrong from 32768 on, and for NaN;
// `too_large` has 0xFF there.
SA_INLINE __m256i encode_hif8_interleaved(const __m256i x[4], bool hybrid, __m256i *too_large)
{
    __m256i even = interleave_words(x[0], x[2], 16), odd = interleave_words(x[1], x[3], 16);
    __m256i high = merge_bytes(_mm256_srli_epi16(even, 8), odd);
    __m256i low = merge_bytes(even, _mm256_slli_epi16(odd, 8));
    __m256i field = _mm256_sub_epi8(_mm256_add_epi8(high, high), _mm256_cmpgt_epi8(BYTES(0), low));
    __m256i exponent = _mm256_sub_epi8(field, BYTES(127));
    *too_large = _mm256_adds_epu8(field, BYTES(0xFF - (127 + 15)));
    __m256i index = table_index(exponent);

    __m256i increment =
        hybrid
            ? hybrid_increment(x, exponent)
            : _mm256_xor_si256(_mm256_shuffle_epi8(BY_WIDTH(0x48, 0x50, 0x60), index), BYTES(0x40));
    __m256i mantissa = _mm256_add_epi8(low & BYTES(0x7F), increment);
    __m256i carry = _mm256_cmpgt_epi8(BYTES(0), mantissa);
    if (!hybrid)
        carry |= _mm256_cmpeq_epi8(exponent, BYTES(-23));
    __m256i code = code_of_power(_mm256_sub_epi8(exponent, carry)) | kept_bits(mantissa, index);
    return code | _mm256_sign_epi8(high & BYTES(0x80), code); // Zero has no sign.
}

// Gives the BF16 of the low and the high 8 codes of each 128-bit half. If `may_be_nan`, it
// gives NaN for a NaN or an infinity.
// Eight codes in a row are evenly spaced BF16 patterns, once `flip` has put their binades in order.
SA_INLINE void decode_hif8(__m256i codes, bool may_be_nan, __m256i out[2])
{
    __m256i group = _mm256_srli_epi16(codes, 3) & BYTES(15);
    __m256i first = _mm256_shuffle_epi8(
        TABLE(-23, 0, 1, -1, 2, 3, -2, -3, 4, 6, -5, -7, 8, 12, -11, -15), group);
    __m256i flip =
        _mm256_shuffle_epi8(TABLE(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 4, 0, 0, 6, 6), group);
    __m256i step = _mm256_shuffle_epi8(
        TABLE(-128, 16, 16, 16, 16, 16, 16, 16, 32, 32, 32, 32, 64, 64, 64, 64), group);
    __m256i steps = (codes & BYTES(7)) ^ flip;

    __m256i zero = _mm256_cmpeq_epi8(codes, BYTES(0));
    first = _mm256_blendv_epi8(first, BYTES(-127), zero);
    if (may_be_nan) {
        __m256i special = _mm256_cmpeq_epi8(codes, BYTES(SA_HIF8_NAN)) |
                          _mm256_cmpeq_epi8(codes & BYTES(0x7F), BYTES(SA_HIF8_INFINITY));
        // Exponent 127 and three half binades make a NaN.
        first = _mm256_blendv_epi8(first, BYTES(127), special);
        steps = _mm256_blendv_epi8(steps, BYTES(3), special);
        step = _mm256_blendv_epi8(step, BYTES(64), special);
    }

    __m256i sign_and_bias = (codes & BYTES(0x80)) | BYTES(0x3F);
    out[0] = _mm256_add_epi16(_mm256_maddubs_epi16(_mm256_unpacklo_epi8(step, BYTES(128)),
                                                   _mm256_unpacklo_epi8(steps, first)),
                              _mm256_unpacklo_epi8(BYTES(0x80), sign_and_bias));
    out[1] = _mm256_add_epi16(_mm256_maddubs_epi16(_mm256_unpackhi_epi8(step, BYTES(128)),
                                                   _mm256_unpackhi_epi8(steps, first)),
                              _mm256_unpackhi_epi8(BYTES(0x80), sign_and_bias));
}
