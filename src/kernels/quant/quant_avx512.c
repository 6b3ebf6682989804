// The number formats on AVX-512, for loops.h.
#include <immintrin.h>

#include "kernels/quant/decode_avx512.h"
#include "kernels/quant/vector.h"

enum { LANES = 16, BLOCK = 4 * LANES, E4M3_GAIN = 1 };

typedef __m512 floats;
typedef struct block {
    floats v[4];
} block;

// The flags are vectors, since a mask register that is carried between iterations would be the
// loop's longest dependency.
typedef struct fixup_flags {
    bool fast_path;
    __m512i least; // INT16_MIN needs a fix-up: x86 converts too large a float to it.
    __m512i most;  // A byte of 0xFF needs a fix-up.
    __m512i codes; // HiFloat8's NaN, which is the least signed byte, needs a fix-up.
} fixup_flags;

SA_INLINE fixup_flags clear_flags(bool fast_path)
{
    return (fixup_flags){.fast_path = fast_path};
}

SA_INLINE bool needs_fixup(fixup_flags flags)
{
    return _mm512_cmpeq_epi16_mask(flags.least, HALVES(INT16_MIN)) != 0 ||
           _mm512_cmpeq_epi8_mask(flags.most, BYTES(0xFF)) != 0 ||
           _mm512_cmpeq_epi8_mask(flags.codes, BYTES(SA_HIF8_NAN)) != 0;
}

SA_INLINE void flag_full_bytes(__m512i bytes, fixup_flags *flags)
{
    flags->most = _mm512_max_epu8(flags->most, bytes);
}

SA_INLINE void flag_lanes(__mmask16 lanes, fixup_flags *flags)
{
    flags->most = _mm512_mask_mov_epi32(flags->most, lanes, BYTES(0xFF));
}

SA_INLINE void flag_nans(block x, fixup_flags *flags)
{
    flag_lanes(_mm512_cmp_ps_mask(x.v[0], x.v[1], _CMP_UNORD_Q), flags);
    flag_lanes(_mm512_cmp_ps_mask(x.v[2], x.v[3], _CMP_UNORD_Q), flags);
}

SA_INLINE floats fmadd(floats a, floats b, floats c)
{
    return _mm512_fmadd_ps(a, b, c);
}

SA_INLINE floats fmsub(floats a, floats b, floats c)
{
    return _mm512_fmsub_ps(a, b, c);
}

SA_INLINE floats fnmadd(floats a, floats b, floats c)
{
    return _mm512_fnmadd_ps(a, b, c);
}

// Intel's divider is slower than any encoder here, and AMD's is as fast as the reciprocal.
SA_INLINE int reciprocal_vectors(aclDataType to)
{
    (void)to;
    return 2;
}

SA_INLINE floats round_floats(floats x, sa_round_mode rounding)
{
    if (rounding == SA_TRUNC)
        return _mm512_roundscale_ps(x, _MM_FROUND_TO_ZERO);
    return rounding == SA_FLOOR ? _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF)
                                : _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF);
}

SA_INLINE __m128i load_16(const uint8_t *src)
{
    return _mm_loadu_si128((const __m128i_u *)src);
}

SA_INLINE __m256i load_32(const uint8_t *src)
{
    return _mm256_loadu_si256((const __m256i_u *)src);
}

SA_INLINE __m512i look_up(const uint8_t table[64], __m512i index)
{
    return _mm512_permutexvar_epi8(index, load_64(table));
}

// For each byte of a vector of 32-bit lanes, the byte that belongs to its lane in vector `i`.
SA_INLINE __m512i lane_index(int i)
{
#define LANE(byte) ((byte) / 4)
    static const uint8_t lanes[] = {LIST_64(LANE, 0)};
    return _mm512_add_epi8(load_64(lanes), BYTES(LANES * i));
}

SA_INLINE floats widen_bf16(__m256i halves)
{
#define BF16_SOURCE(byte) ((byte) / 4 * 2 + (byte) % 2)
    static const uint8_t spread[] = {LIST_64(BF16_SOURCE, 0)};
    return _mm512_castsi512_ps(_mm512_maskz_permutexvar_epi8(0xCCCCCCCCCCCCCCCC, load_64(spread),
                                                             _mm512_castsi256_si512(halves)));
}

SA_INLINE floats widen_i4(const uint8_t *src)
{
    __m128i bytes = _mm_loadu_si64(src);
    __m512i twice = _mm512_cvtepu8_epi32(_mm_unpacklo_epi8(bytes, bytes));
    __m512i on_top = _mm512_sllv_epi32(twice, _mm512_set1_epi64(24LL << 32 | 28));
    return _mm512_cvtepi32_ps(_mm512_srai_epi32(on_top, 28));
}

SA_INLINE floats widen(aclDataType from, const uint8_t *src)
{
    switch (from) {
    case ACL_FLOAT:
        return _mm512_castsi512_ps(load_64(src));
    case ACL_FLOAT16:
        return _mm512_cvtph_ps(load_32(src));
    case ACL_BF16:
        return widen_bf16(load_32(src));
    case ACL_INT32:
        return _mm512_cvtepi32_ps(load_64(src));
    case ACL_INT8:
        return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(load_16(src)));
    case ACL_UINT8:
        return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(load_16(src)));
    default:
        return widen_i4(src);
    }
}

SA_INLINE block load_block(aclDataType from, const uint8_t *src, fixup_flags *flags)
{
    block x;
    if (sa_dtype_in(from, SA_FLOAT8_TYPES)) {
        __m512i codes = decode_float8(from, src, !flags->fast_path, x.v);
        if (from == ACL_HIFLOAT8)
            flags->codes = _mm512_min_epi8(flags->codes, codes);
        return x;
    }
    SA_EACH_VECTOR (i)
        x.v[i] = widen(from, src + sa_dtype_bytes(from, LANES) * i);
    return x;
}

SA_INLINE void store_32(uint8_t *dst, __m256i bytes, sa_stores stores)
{
    if (stores != SA_CACHED) {
        _mm_stream_si128((__m128i *)dst, _mm256_castsi256_si128(bytes));
        _mm_stream_si128((__m128i *)dst + 1, _mm256_extracti128_si256(bytes, 1));
    } else {
        _mm256_storeu_si256((__m256i_u *)dst, bytes);
    }
}

SA_INLINE void store_64(uint8_t *dst, __m512i bytes, sa_stores stores)
{
    if (stores == SA_CACHED) {
        _mm512_storeu_si512(dst, bytes);
    } else if (stores == SA_NON_TEMPORAL) {
        _mm512_stream_si512((__m512i *)dst, bytes);
    } else {
        store_32(dst, _mm512_castsi512_si256(bytes), stores);
        store_32(dst + 32, _mm512_extracti64x4_epi64(bytes, 1), stores);
    }
}

// Packing works within 128-bit quarters; this puts the bytes of four packed vectors in order.
SA_INLINE __m512i order_packed(__m512i bytes)
{
    return _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), bytes);
}

SA_INLINE __m512i narrow_to_bytes(block x, bool is_signed, fixup_flags *flags)
{
    __m512i low = _mm512_packs_epi32(_mm512_cvtps_epi32(x.v[0]), _mm512_cvtps_epi32(x.v[1]));
    __m512i high = _mm512_packs_epi32(_mm512_cvtps_epi32(x.v[2]), _mm512_cvtps_epi32(x.v[3]));
    flags->least = _mm512_min_epi16(flags->least, _mm512_min_epi16(low, high));
    return order_packed(is_signed ? _mm512_packs_epi16(low, high) : _mm512_packus_epi16(low, high));
}

SA_INLINE __m256i narrow_to_i4(block x, fixup_flags *flags)
{
    __m512i bytes = narrow_to_bytes(x, true, flags);
    bytes = _mm512_min_epi8(_mm512_max_epi8(bytes, BYTES(-8)), BYTES(7)) & BYTES(15);
    return _mm512_cvtepi16_epi8(_mm512_maddubs_epi16(bytes, _mm512_set1_epi16(0x1001)));
}

SA_INLINE __m512i narrow_to_i32(floats x, fixup_flags *flags)
{
    __m512i words = _mm512_cvtps_epi32(x);
    flag_lanes(_mm512_cmpeq_epi32_mask(words, WORDS(INT32_MIN)), flags);
    return words;
}

// See sa_float8_rounder.
SA_INLINE __m512i narrow_to_float8(block x, sa_float8 format, fixup_flags *flags)
{
    const unsigned spare_bits = 7 - format.mantissa_bits;
    __m512i bits[4], codes[4];
    SA_EACH_VECTOR (i) {
        bits[i] = _mm512_castps_si512(x.v[i]);
        __m512i binade =
            _mm512_max_epi32(bits[i] & WORDS(0x7F800000), WORDS(format.least_exponent << 23));
        floats sum =
            _mm512_fmadd_ps(_mm512_castsi512_ps(binade), _mm512_set1_ps(sa_float8_rounder(format)),
                            _mm512_abs_ps(x.v[i]));
        codes[i] = _mm512_madd_epi16(_mm512_castps_si512(sum), WORDS(1 << 16 | 1 << spare_bits));
    }
    __m512i low = _mm512_srli_epi16(_mm512_packs_epi32(codes[0], codes[1]), spare_bits);
    __m512i high = _mm512_srli_epi16(_mm512_packs_epi32(codes[2], codes[3]), spare_bits);
    __m512i magnitudes = _mm512_packus_epi16(low, high);
    flag_full_bytes(magnitudes, flags); // A NaN with a 16-bit type's payload comes out as 0xFF.
    magnitudes = _mm512_min_epu8(magnitudes, BYTES(format.largest));
    __m512i signs = _mm512_packs_epi16(_mm512_packs_epi32(bits[0], bits[1]),
                                       _mm512_packs_epi32(bits[2], bits[3]));
    return order_packed(_mm512_ternarylogic_epi32(signs, BYTES(0x80), magnitudes, AND_OR));
}

// The top byte of each of a block's numbers, and the byte below it.
SA_INLINE void split_bytes(const __m512i bits[4], __m512i *high, __m512i *low)
{
#define TOP_BYTES(byte) ((byte) % 32 * 4 + 3 - (byte) / 32)
    static const uint8_t top_bytes[] = {LIST_64(TOP_BYTES, 0)};
    __m512i front = _mm512_permutex2var_epi8(bits[0], load_64(top_bytes), bits[1]);
    __m512i back = _mm512_permutex2var_epi8(bits[2], load_64(top_bytes), bits[3]);
    *high = _mm512_shuffle_i64x2(front, back, 0x44);
    *low = _mm512_shuffle_i64x2(front, back, 0xEE);
}

SA_INLINE __m512i hybrid_increment(const __m512i bits[4], __m512i binade)
{
    __m512i shifts = look_up(sa_hif8.shift, binade);
    __mmask16 up[4];
    SA_EACH_VECTOR (i) {
        __m512i shift = _mm512_maskz_permutexvar_epi8(0x1111111111111111, lane_index(i), shifts);
        __m512i dropped = _mm512_srlv_epi32(bits[i] | WORDS(0x800000), shift);
        up[i] = _mm512_cmpge_epu32_mask(dropped & WORDS(0x3FFF), bits[i] & WORDS(0x3FFF));
    }
    __mmask64 all = _mm512_kunpackd(_mm512_kunpackw(up[3], up[2]), _mm512_kunpackw(up[1], up[0]));
    __m512i step = look_up(sa_hif8.step, binade);
    return _mm512_mask_mov_epi8(_mm512_maskz_mov_epi8(all, step),
                                _mm512_testn_epi8_mask(step, step),
                                look_up(sa_hif8.half_step, binade));
}

// sa_f32_to_hif8, on 64 byte lanes.
SA_INLINE __m512i narrow_to_hif8(block x, bool hybrid, fixup_flags *flags)
{
    // There is no shift of bytes. Bits 4 and 3 of this table's index say how many of the rest stay.
#define KEPT_BITS(index) ((index) % 8 >> (3 - (index) / 8 % 4))
    static const uint8_t kept_bits[] = {LIST_64(KEPT_BITS, 0)};
    __m512i bits[4], high, low;
    SA_EACH_VECTOR (i)
        bits[i] = _mm512_castps_si512(x.v[i]);
    split_bytes(bits, &high, &low);
    __m512i field = _mm512_add_epi8(high, high);
    field = _mm512_mask_add_epi8(field, _mm512_movepi8_mask(low), field, BYTES(1));
    flag_full_bytes(field, flags);
    __m512i binade =
        _mm512_min_epu8(_mm512_subs_epu8(field, BYTES(SA_HIF8_FLOOR)), BYTES(SA_HIF8_TOP));

    __m512i increment =
        hybrid ? hybrid_increment(bits, binade) : look_up(sa_hif8.half_step, binade);
    __m512i mantissa = _mm512_add_epi8(low & BYTES(0x7F), increment);
    __m512i width = _mm512_permutexvar_epi8(binade, _mm512_slli_epi16(load_64(sa_hif8.bits), 3));
    __m512i kept = look_up(kept_bits, _mm512_ternarylogic_epi32(_mm512_srli_epi16(mantissa, 4),
                                                                BYTES(7), width, AND_OR));
    binade = _mm512_mask_add_epi8(binade, _mm512_movepi8_mask(mantissa), binade, BYTES(1));
    __m512i code = look_up(sa_hif8.code, binade) | kept;
    return _mm512_maskz_add_epi8(_mm512_test_epi8_mask(code, code), code, high & BYTES(0x80));
}

// Adds 0x7FFF, and 1 more if the half that is kept is odd.
SA_INLINE __m512i round_to_bf16(floats x)
{
    __m512i bits = _mm512_castps_si512(x);
    __m512i addends = _mm512_ternarylogic_epi32(bits, WORDS(0x10000), WORDS(0x7FFF), AND_OR);
    return _mm512_dpwssd_epi32(bits, addends, HALVES(1));
}

#if defined(__clang__) || __GNUC__ >= 10
#define HAS_BF16 __builtin_cpu_supports("avx512bf16")
#else
#define HAS_BF16 0 // GCC 9 cannot ask for it.
#endif

SA_INLINE __m512i narrow_to_bf16(floats low, floats high, bool fast_path)
{
    // The instruction flushes subnormals, which the fast path never produces. Ice Lake lacks it, so
    // this file is not compiled for it.
    if (fast_path && __builtin_expect(HAS_BF16, 1)) {
        __m512i halves;
        __asm__ volatile("vcvtne2ps2bf16 %1, %2, %0" : "=v"(halves) : "v"(low), "v"(high));
        return halves;
    }
#define HIGH_HALVES(byte) ((byte) / 2 * 4 + 2 + (byte) % 2)
    static const uint8_t high_halves[] = {LIST_64(HIGH_HALVES, 0)};
    return _mm512_permutex2var_epi8(round_to_bf16(low), load_64(high_halves), round_to_bf16(high));
}

SA_INLINE __m512i narrow_to_f16(floats low, floats high)
{
    __m512i halves = _mm512_castsi256_si512(_mm512_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT));
    return _mm512_inserti64x4(halves, _mm512_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT), 1);
}

SA_INLINE void store_block(sa_quant_params how, uint8_t *dst, block x, sa_stores stores,
                           fixup_flags *flags)
{
    switch (how.to) {
    case ACL_INT32:
        SA_EACH_VECTOR (i)
            store_64(dst + 64 * i, narrow_to_i32(x.v[i], flags), stores);
        return;
    case ACL_INT8:
    case ACL_UINT8:
        store_64(dst, narrow_to_bytes(x, how.to == ACL_INT8, flags), stores);
        return;
    case ACL_INT4:
        store_32(dst, narrow_to_i4(x, flags), stores);
        return;
    case ACL_FLOAT:
        SA_EACH_VECTOR (i)
            store_64(dst + 64 * i, _mm512_castps_si512(x.v[i]), stores);
        break;
    case ACL_FLOAT16:
        store_64(dst, narrow_to_f16(x.v[0], x.v[1]), stores);
        store_64(dst + 64, narrow_to_f16(x.v[2], x.v[3]), stores);
        break;
    case ACL_BF16:
        store_64(dst, narrow_to_bf16(x.v[0], x.v[1], flags->fast_path), stores);
        store_64(dst + 64, narrow_to_bf16(x.v[2], x.v[3], flags->fast_path), stores);
        break;
    case ACL_FLOAT8_E4M3FN:
        store_64(dst, narrow_to_float8(x, SA_FLOAT8_E4M3, flags), stores);
        break;
    case ACL_FLOAT8_E5M2:
        store_64(dst, narrow_to_float8(x, SA_FLOAT8_E5M2, flags), stores);
        break;
    default:
        store_64(dst, narrow_to_hif8(x, how.rounding == SA_HYBRID, flags), stores);
        return;
    }
    if (!flags->fast_path)
        flag_nans(x, flags);
}

#include "kernels/quant/loops.h"

const sa_quant_kernels sa_quant_avx512 = {choose, prepare};
