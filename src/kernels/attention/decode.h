// 8-bit floats to the 16-bit type that holds them, for loops.h.
#pragma once

#include "kernels/attention/attention.h"
#include "kernels/matmul/tile.h"
#include "tensor/hifloat8.h"

#if defined(__AVX512F__)
#include "kernels/quant/decode_avx512.h"
#elif defined(__AVX2__)
#include "kernels/quant/hifloat8_avx2.h"
#endif

// Returns how many codes it has decoded.
static inline size_t decode_hif8_vectors(uint16_t *out, const uint8_t *codes, size_t count)
{
    size_t at = 0;
#if defined(__AVX512F__)
    for (; at + 64 <= count; at += 64) {
        // Unpacking stays within 128-bit quarters.
        __m512i x = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7),
                                             load_64(codes + at)),
                high, low;
        x = _mm512_mask_mov_epi8(x,
                                 _mm512_cmpeq_epi8_mask(x & BYTES(0x7F), BYTES(SA_HIF8_INFINITY)),
                                 BYTES(SA_HIF8_NAN));
        decode_bytes(ACL_HIFLOAT8, x, true, &high, &low);
        _mm512_storeu_si512(out + at, _mm512_unpacklo_epi8(low, high));
        _mm512_storeu_si512(out + at + 32, _mm512_unpackhi_epi8(low, high));
    }
#elif defined(__AVX2__)
    for (; at + 32 <= count; at += 32) {
        __m256i x = _mm256_permute4x64_epi64(_mm256_loadu_si256((const void *)(codes + at)), 0xD8),
                pair[2];
        const __m256i special = _mm256_cmpeq_epi8(x, BYTES(SA_HIF8_NAN)) |
                                _mm256_cmpeq_epi8(x & BYTES(0x7F), BYTES(SA_HIF8_INFINITY));
        if (__builtin_expect(_mm256_movemask_epi8(special), 0))
            break;
        decode_hif8(x, false, pair);
        _mm256_storeu_si256((void *)(out + at), pair[0]);
        _mm256_storeu_si256((void *)(out + at + 16), pair[1]);
    }
#elif defined(__aarch64__)
    const uint8x16x4_t tables[] = {
        vld1q_u8_x4(sa_hif8_low_byte), vld1q_u8_x4(sa_hif8_low_byte + 64),
        vld1q_u8_x4(sa_hif8_high_byte), vld1q_u8_x4(sa_hif8_high_byte + 64)};
    for (; at + 16 <= count; at += 16) {
        const uint8x16_t x = vld1q_u8(codes + at), size = x & 0x7F;
        if (vmaxvq_u8(vceqq_u8(x, vdupq_n_u8(SA_HIF8_NAN)) |
                      vceqq_u8(size, vdupq_n_u8(SA_HIF8_INFINITY))))
            break;
        const uint8x16x2_t bytes = {
            {vqtbx4q_u8(vqtbl4q_u8(tables[0], size), tables[1], size - 64),
             vqtbx4q_u8(vqtbl4q_u8(tables[2], size), tables[3], size - 64) | (x & 0x80)}};
        vst2q_u8((uint8_t *)(out + at), bytes);
    }
#else
    (void)out, (void)codes, (void)count;
#endif
    return at;
}

SA_INLINE void decode_row(aclDataType type, uint16_t *restrict out, const uint8_t *restrict codes,
                          size_t count)
{
    size_t at = type == ACL_HIFLOAT8 ? decode_hif8_vectors(out, codes, count) : 0;
    for (; type == ACL_HIFLOAT8 && at < count; at++)
        out[at] = (codes[at] & 0x7F) == SA_HIF8_INFINITY
                      ? 0x7FC0
                      : (uint16_t)(sa_f32_to_bits(sa_hif8_to_f32(codes[at])) >> 16);
    for (; type == ACL_FLOAT8_E5M2 && at < count; at++)
        out[at] = (uint16_t)(codes[at] << 8);
    for (; type == ACL_FLOAT8_E4M3FN && at < count; at++) {
        // Sign extension leaves a copy of the sign in the top exponent bit, and only a NaN carries
        // into that bit. So the exclusive or sets it for a NaN, and clears it for the rest.
        const uint16_t bits = (uint16_t)((uint16_t)(int8_t)codes[at] << 7);
        out[at] = bits ^ ((uint16_t)(bits + 0x80) & 0x4000);
    }
}

SA_INLINE void decode_rows(aclDataType type, uint16_t *out, const sa_weights *codes, size_t length)
{
    const sa_weights rows = *codes;
    for (size_t row = 0; row < rows.count; row++)
        decode_row(type, out + row * length, rows.data + row * rows.stride, length);
}

static void decode(uint16_t *out, const sa_weights *codes, size_t length)
{
    if (codes->type == ACL_HIFLOAT8)
        decode_rows(ACL_HIFLOAT8, out, codes, length);
    else if (codes->type == ACL_FLOAT8_E5M2)
        decode_rows(ACL_FLOAT8_E5M2, out, codes, length);
    else
        decode_rows(ACL_FLOAT8_E4M3FN, out, codes, length);
}
