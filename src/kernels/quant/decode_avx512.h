// The three 8-bit floats to FP32, 64 at a time. Every code equals some BF16, so a byte permutation
// can look it up. NaNs come out quiet and with no payload, so arithmetic and narrowing then give
// the scalar kernel's bytes.
#pragma once

#include <immintrin.h>

#include "kernels/quant/vector.h"

#define BYTES(value) _mm512_set1_epi8((char)(value))
#define HALVES(value) _mm512_set1_epi16((short)(value))
#define WORDS(value) _mm512_set1_epi32((int)(value))
#define LIST_64(f, first)                                                           \
    SA_LIST_16(f, first), SA_LIST_16(f, (first) + 16), SA_LIST_16(f, (first) + 32), \
        SA_LIST_16(f, (first) + 48)
// vpternlog's truth table for (a & b) | c.
enum { AND_OR = 0xEA };

// The BF16 of a finite code with no sign. `least` is BF16's exponent field at the least normal.
#define LOG2(steps) ((steps) >= 4 ? 2 : (steps) / 2)
#define FINITE(code, bits, least)                                                               \
    ((code) >> (bits) ? ((code) << (7 - (bits))) + (((least)-1) << 7)                           \
     : (code)         ? ((code) << (7 - LOG2(code))) + (((least)-1 - (bits) + LOG2(code)) << 7) \
                      : 0)
#define E4M3(code) ((code) == 0x7F ? 0x7FC0 : FINITE(code, 3, 127 - 6))
#define E5M2(code) ((code) > 0x7C ? 0x7FC0 : (code) == 0x7C ? 0x7F80 : FINITE(code, 2, 127 - 14))
#define HIGH_E4M3(code) (uint8_t)(E4M3(code) >> 8)
#define LOW_E4M3(code) (uint8_t) E4M3(code)
#define HIGH_E5M2(code) (uint8_t)(E5M2(code) >> 8)
#define LOW_E5M2(code) (uint8_t) E5M2(code)
#define TABLE(f)                      \
    {                                 \
        LIST_64(f, 0), LIST_64(f, 64) \
    }

SA_INLINE __m512i load_64(const uint8_t *src)
{
    return _mm512_loadu_si512(src);
}

SA_INLINE __m512i look_up_128(const uint8_t table[128], __m512i index)
{
    return _mm512_permutex2var_epi8(load_64(table), index, load_64(table + 64));
}

SA_INLINE void decode_bytes(aclDataType from, __m512i codes, bool may_be_nan, __m512i *high,
                            __m512i *low)
{
    static const uint8_t e4m3[2][128] = {TABLE(HIGH_E4M3), TABLE(LOW_E4M3)};
    static const uint8_t e5m2[2][128] = {TABLE(HIGH_E5M2), TABLE(LOW_E5M2)};
    const uint8_t(*tables)[128] = from == ACL_FLOAT8_E4M3FN ? e4m3 : e5m2;
    *high = look_up_128(from == ACL_HIFLOAT8 ? sa_hif8_high_byte : tables[0], codes);
    *low = look_up_128(from == ACL_HIFLOAT8 ? sa_hif8_low_byte : tables[1], codes);
    *high = _mm512_ternarylogic_epi32(codes, BYTES(0x80), *high, AND_OR);
    if (from == ACL_HIFLOAT8 && may_be_nan) {
        __mmask64 nan = _mm512_cmpeq_epi8_mask(codes, BYTES(SA_HIF8_NAN));
        *high = _mm512_mask_mov_epi8(*high, nan, BYTES(0x7F));
        *low = _mm512_mask_mov_epi8(*low, nan, BYTES(0xC0));
    }
}

// Unless `may_be_nan`, HiFloat8's NaN comes out as -0. Returns the codes, in another order.
SA_INLINE __m512i decode_float8(aclDataType from, const uint8_t *src, bool may_be_nan,
                                __m512 out[4])
{
    // Puts the codes where the unpacking, which stays within 128-bit quarters, expects them.
#define UNPACKED_TO(byte) ((byte) / 16 * 4 + (byte) % 8 / 2 + (byte) % 2 * 16 + (byte) / 8 % 2 * 32)
    static const uint8_t order[] = {LIST_64(UNPACKED_TO, 0)};
    __m512i codes = _mm512_permutexvar_epi8(load_64(order), load_64(src)), high, low;
    decode_bytes(from, codes, may_be_nan, &high, &low);
    const __m512i pairs[2] = {_mm512_unpacklo_epi8(low, high), _mm512_unpackhi_epi8(low, high)};
    SA_EACH_VECTOR (i)
        out[i] = _mm512_castsi512_ps(i % 2 ? _mm512_and_si512(pairs[i / 2], WORDS(0xFFFF0000))
                                           : _mm512_slli_epi32(pairs[i / 2], 16));
    return codes;
}
