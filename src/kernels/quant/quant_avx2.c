// The number formats on AVX2, for loops.h.
#include <immintrin.h>
#include <string.h>

#include "kernels/quant/hifloat8_avx2.h"
#include "kernels/quant/vector.h"

enum { LANES = 8, BLOCK = 4 * LANES, E4M3_GAIN = 256 };

typedef __m256 floats;
typedef struct block {
    floats v[4];
} block;

// Each encoder and decoder detects special values in whichever field costs it the fewest
// operations.
typedef struct fixup_flags {
    bool fast_path;
    __m256i least; // INT16_MIN needs a fix-up: x86 converts too large a float to it.
    __m256i most;  // A byte of 0xFF needs a fix-up.
} fixup_flags;

SA_INLINE fixup_flags clear_flags(bool fast_path)
{
    return (fixup_flags){fast_path, _mm256_setzero_si256(), _mm256_setzero_si256()};
}

SA_INLINE bool needs_fixup(fixup_flags flags)
{
    return _mm256_movemask_epi8(_mm256_cmpeq_epi16(flags.least, _mm256_set1_epi16(INT16_MIN)) |
                                _mm256_cmpeq_epi8(flags.most, BYTES(0xFF))) != 0;
}

SA_INLINE void flag_full_bytes(__m256i bytes, fixup_flags *flags)
{
    flags->most = _mm256_max_epu8(flags->most, bytes);
}

SA_INLINE void flag_nans(block x, fixup_flags *flags)
{
    flag_full_bytes(_mm256_castps_si256(_mm256_cmp_ps(x.v[0], x.v[1], _CMP_UNORD_Q)), flags);
    flag_full_bytes(_mm256_castps_si256(_mm256_cmp_ps(x.v[2], x.v[3], _CMP_UNORD_Q)), flags);
}

// Looks for the codes of NaN and of the infinities.
SA_INLINE void flag_codes(aclDataType from, __m256i codes, fixup_flags *flags)
{
    if (from == ACL_HIFLOAT8) {
        flag_full_bytes(codes ^ BYTES(~SA_HIF8_NAN), flags);
        codes ^= BYTES(0x7F ^ SA_HIF8_INFINITY);
    }
    flag_full_bytes(codes | BYTES(from == ACL_FLOAT8_E5M2 ? 0x83 : 0x80), flags);
}

SA_INLINE floats fmadd(floats a, floats b, floats c)
{
    return _mm256_fmadd_ps(a, b, c);
}

SA_INLINE floats fmsub(floats a, floats b, floats c)
{
    return _mm256_fmsub_ps(a, b, c);
}

SA_INLINE floats fnmadd(floats a, floats b, floats c)
{
    return _mm256_fnmadd_ps(a, b, c);
}

// The float encoders take as long as four divisions, so only INT8 waits for the divider.
SA_INLINE int reciprocal_vectors(aclDataType to)
{
    return to == ACL_INT8 ? 2 : 0;
}

SA_INLINE floats round_floats(floats x, sa_round_mode rounding)
{
    if (rounding == SA_TRUNC)
        return _mm256_round_ps(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
    return rounding == SA_FLOOR ? _mm256_floor_ps(x) : _mm256_ceil_ps(x);
}

SA_INLINE __m128i load_8(const uint8_t *src)
{
    return _mm_loadu_si64(src);
}

SA_INLINE __m128i load_16(const uint8_t *src)
{
    return _mm_loadu_si128((const __m128i_u *)src);
}

SA_INLINE __m256i load_32(const uint8_t *src)
{
    return _mm256_loadu_si256((const __m256i_u *)src);
}

SA_INLINE floats widen_bf16(__m128i halves)
{
    const __m256i spread = _mm256_setr_epi16(-1, 0x0100, -1, 0x0302, -1, 0x0504, -1, 0x0706, -1,
                                             0x0908, -1, 0x0B0A, -1, 0x0D0C, -1, 0x0F0E);
    return _mm256_castsi256_ps(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(halves), spread));
}

SA_INLINE floats widen_i4(const uint8_t *src)
{
    int32_t packed;
    memcpy(&packed, src, sizeof packed);
    __m256i nibbles = _mm256_set1_epi32(packed);
    __m256i on_top = _mm256_sllv_epi32(nibbles, _mm256_setr_epi32(28, 24, 20, 16, 12, 8, 4, 0));
    return _mm256_cvtepi32_ps(_mm256_srai_epi32(on_top, 28));
}

// Sign extension leaves a copy of the sign in FLOAT16's top exponent bit. Only a NaN carries into
// that bit, so the exclusive or sets it for a NaN and clears it for the rest.
SA_INLINE floats widen_e4m3(const uint8_t *src, int i, bool may_be_nan)
{
    const __m256i top = _mm256_set1_epi16(0x4000);
    __m256i bits = _mm256_slli_epi16(_mm256_cvtepi8_epi16(load_16(src + i / 2 * 16)), 7);
    if (may_be_nan)
        bits ^= _mm256_add_epi16(bits, _mm256_set1_epi16(0x80)) & top;
    else
        bits &= ~top;
    return _mm256_cvtph_ps(i % 2 ? _mm256_extracti128_si256(bits, 1)
                                 : _mm256_castsi256_si128(bits));
}

SA_INLINE block widen_hif8(const uint8_t *src, bool may_be_nan)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i halves[2];
    decode_hif8(
        _mm256_permutevar8x32_epi32(load_32(src), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7)),
        may_be_nan, halves);
    block x;
    SA_EACH_VECTOR (i)
        x.v[i] = _mm256_castsi256_ps(i % 2 ? _mm256_unpackhi_epi16(zero, halves[i / 2])
                                           : _mm256_unpacklo_epi16(zero, halves[i / 2]));
    return x;
}

SA_INLINE floats widen(aclDataType from, const uint8_t *src, int i, bool may_be_nan)
{
    switch (from) {
    case ACL_FLOAT:
        return _mm256_castsi256_ps(load_32(src + 32 * i));
    case ACL_FLOAT16:
        return _mm256_cvtph_ps(load_16(src + 16 * i));
    case ACL_BF16:
        return widen_bf16(load_16(src + 16 * i));
    case ACL_INT32:
        return _mm256_cvtepi32_ps(load_32(src + 32 * i));
    case ACL_INT8:
        return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(load_8(src + 8 * i)));
    case ACL_UINT8:
        return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(load_8(src + 8 * i)));
    case ACL_INT4:
        return widen_i4(src + 4 * i);
    case ACL_FLOAT8_E4M3FN:
        return widen_e4m3(src, i, may_be_nan);
    default:
        return _mm256_cvtph_ps(_mm_unpacklo_epi8(_mm_setzero_si128(), load_8(src + 8 * i)));
    }
}

SA_INLINE block load_block(aclDataType from, const uint8_t *src, fixup_flags *flags)
{
    if (flags->fast_path && sa_dtype_in(from, SA_FLOAT8_TYPES))
        flag_codes(from, load_32(src), flags);
    if (from == ACL_HIFLOAT8)
        return widen_hif8(src, !flags->fast_path);
    block x;
    SA_EACH_VECTOR (i)
        x.v[i] = widen(from, src, i, !flags->fast_path);
    return x;
}

SA_INLINE void store_16(uint8_t *dst, __m128i bytes, sa_stores stores)
{
    if (stores == SA_CACHED)
        _mm_storeu_si128((__m128i_u *)dst, bytes);
    else
        _mm_stream_si128((__m128i *)dst, bytes);
}

SA_INLINE void store_32(uint8_t *dst, __m256i bytes, sa_stores stores)
{
    if (__builtin_expect(stores == SA_NON_TEMPORAL, 1)) {
        _mm256_stream_si256((__m256i *)dst, bytes);
    } else if (stores == SA_NON_TEMPORAL_BY_16) {
        store_16(dst, _mm256_castsi256_si128(bytes), stores);
        store_16(dst + 16, _mm256_extracti128_si256(bytes, 1), stores);
    } else {
        _mm256_storeu_si256((__m256i_u *)dst, bytes);
    }
}

// Packing works within 128-bit halves; this puts the bytes of four packed vectors in order.
SA_INLINE __m256i order_packed(__m256i bytes)
{
    return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

SA_INLINE __m256i narrow_to_bytes(block x, bool is_signed, fixup_flags *flags)
{
    __m256i low = _mm256_packs_epi32(_mm256_cvtps_epi32(x.v[0]), _mm256_cvtps_epi32(x.v[1]));
    __m256i high = _mm256_packs_epi32(_mm256_cvtps_epi32(x.v[2]), _mm256_cvtps_epi32(x.v[3]));
    flags->least = _mm256_min_epi16(flags->least, _mm256_min_epi16(low, high));
    return order_packed(is_signed ? _mm256_packs_epi16(low, high) : _mm256_packus_epi16(low, high));
}

SA_INLINE __m128i narrow_to_i4(block x, fixup_flags *flags)
{
    __m256i bytes = narrow_to_bytes(x, true, flags);
    bytes = _mm256_min_epi8(_mm256_max_epi8(bytes, BYTES(-8)), BYTES(7)) & BYTES(15);
    __m256i pairs = _mm256_maddubs_epi16(bytes, _mm256_set1_epi16(0x1001));
    return _mm_packus_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
}

SA_INLINE __m256i narrow_to_i32(floats x, fixup_flags *flags)
{
    __m256i words = _mm256_cvtps_epi32(x);
    flag_full_bytes(_mm256_cmpeq_epi32(words, _mm256_set1_epi32(INT32_MIN)), flags);
    return words;
}

// See sa_float8_rounder.
SA_INLINE __m256i narrow_to_float8(block x, sa_float8 format, fixup_flags *flags)
{
    const int spare_bits = 7 - (int)format.mantissa_bits;
    __m256i bits[4], codes[4];
    SA_EACH_VECTOR (i) {
        bits[i] = _mm256_castps_si256(x.v[i]);
        __m256i binade = _mm256_max_epi32(bits[i] & _mm256_set1_epi32(0x7F800000),
                                          _mm256_set1_epi32((int)format.least_exponent << 23));
        floats sum =
            _mm256_fmadd_ps(_mm256_castsi256_ps(binade), _mm256_set1_ps(sa_float8_rounder(format)),
                            _mm256_castsi256_ps(bits[i] & _mm256_set1_epi32(INT32_MAX)));
        codes[i] = _mm256_madd_epi16(_mm256_castps_si256(sum),
                                     _mm256_set1_epi32(1 << 16 | 1 << spare_bits));
    }
    __m256i low = _mm256_srli_epi16(_mm256_packs_epi32(codes[0], codes[1]), spare_bits);
    __m256i high = _mm256_srli_epi16(_mm256_packs_epi32(codes[2], codes[3]), spare_bits);
    __m256i magnitudes = _mm256_packus_epi16(low, high);
    flag_full_bytes(magnitudes, flags); // A NaN with a 16-bit type's payload comes out as 0xFF.
    magnitudes = _mm256_min_epu8(magnitudes, BYTES(format.largest));
    __m256i signs = _mm256_packs_epi16(_mm256_packs_epi32(bits[0], bits[1]),
                                       _mm256_packs_epi32(bits[2], bits[3]));
    return order_packed(magnitudes | (signs & BYTES(0x80)));
}

SA_INLINE __m256i narrow_to_hif8(block x, bool hybrid, fixup_flags *flags)
{
    __m256i bits[4];
    SA_EACH_VECTOR (i)
        bits[i] = _mm256_castps_si256(x.v[i]);
    const __m256i transpose = TABLE(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m256i too_large, codes = encode_hif8_interleaved(bits, hybrid, &too_large);
    flag_full_bytes(too_large, flags);
    return order_packed(_mm256_shuffle_epi8(codes, transpose));
}

// Rounds half up, and then clears the last bit after a tie, which leaves a low half of 0.
SA_INLINE __m256i narrow_to_bf16(floats first, floats second)
{
    const __m256i half = _mm256_set1_epi32(0x8000);
    const __m256i split = TABLE(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    __m256i a = _mm256_shuffle_epi8(_mm256_add_epi32(_mm256_castps_si256(first), half), split);
    __m256i b = _mm256_shuffle_epi8(_mm256_add_epi32(_mm256_castps_si256(second), half), split);
    __m256i keep = _mm256_adds_epu16(_mm256_unpacklo_epi64(a, b), _mm256_set1_epi16(-2));
    return _mm256_permute4x64_epi64(_mm256_unpackhi_epi64(a, b) & keep, 0xD8);
}

SA_INLINE __m256i narrow_to_f16(floats first, floats second)
{
    return _mm256_set_m128i(_mm256_cvtps_ph(second, _MM_FROUND_TO_NEAREST_INT),
                            _mm256_cvtps_ph(first, _MM_FROUND_TO_NEAREST_INT));
}

SA_INLINE void store_block(sa_quant_params how, uint8_t *dst, block x, sa_stores stores,
                           fixup_flags *flags)
{
    switch (how.to) {
    case ACL_INT32:
        SA_EACH_VECTOR (i)
            store_32(dst + 32 * i, narrow_to_i32(x.v[i], flags), stores);
        return;
    case ACL_INT8:
    case ACL_UINT8:
        store_32(dst, narrow_to_bytes(x, how.to == ACL_INT8, flags), stores);
        return;
    case ACL_INT4:
        store_16(dst, narrow_to_i4(x, flags), stores);
        return;
    case ACL_FLOAT:
        SA_EACH_VECTOR (i)
            store_32(dst + 32 * i, _mm256_castps_si256(x.v[i]), stores);
        break;
    case ACL_FLOAT16:
        store_32(dst, narrow_to_f16(x.v[0], x.v[1]), stores);
        store_32(dst + 32, narrow_to_f16(x.v[2], x.v[3]), stores);
        break;
    case ACL_BF16:
        store_32(dst, narrow_to_bf16(x.v[0], x.v[1]), stores);
        store_32(dst + 32, narrow_to_bf16(x.v[2], x.v[3]), stores);
        break;
    case ACL_FLOAT8_E4M3FN:
        store_32(dst, narrow_to_float8(x, SA_FLOAT8_E4M3, flags), stores);
        break;
    case ACL_FLOAT8_E5M2:
        store_32(dst, narrow_to_float8(x, SA_FLOAT8_E5M2, flags), stores);
        break;
    default:
        store_32(dst, narrow_to_hif8(x, how.rounding == SA_HYBRID, flags), stores);
        return;
    }
    if (!flags->fast_path)
        flag_nans(x, flags);
}

#include "kernels/quant/loops.h"

const sa_quant_kernels sa_quant_avx2 = {choose, prepare};
