// Normalises and stores 16 pixels from each channel's "levels": 16-bit lanes for the pixels 0-3,
// 8-11, 4-7 and 12-15, with the value in the high byte.
#pragma once

#include <immintrin.h>

#include "kernels/image/interleave.h"
#include "kernels/image/loops.h"

typedef struct channel_constants {
    __m256i mean; // For bytes, in 16-bit lanes.
    __m256 offset, min, scale, coarse, exact;
} channel_constants;

typedef struct store_constants {
    channel_constants channel[3];
    __m128i byte_flip;
    unsigned channels;
    aclDataType element;
    size_t plane_stride;
    bool channels_last;
} store_constants;

SA_INLINE void prepare_channel(variant v, const sa_image_params *params, int index,
                               channel_constants *k)
{
    const sa_image_channel *channel = &params->channel[index];
    k->mean = _mm256_set1_epi16((int16_t)(params->element == ACL_UINT8 ? 128 : channel->mean));
    k->offset = _mm256_set1_ps(carrier_offset(v, channel));
    k->min = _mm256_set1_ps(channel->min);
    k->scale = _mm256_set1_ps(channel->scale);
    k->coarse = _mm256_set1_ps(channel->scale * ROUND_COARSE);
    k->exact = _mm256_set1_ps(channel->scale * ROUND_EXACT);
}

SA_INLINE void prepare_stores(variant v, const sa_image_params *params, const sa_image_rows *rows,
                              store_constants *c)
{
    c->byte_flip = _mm_set1_epi8(params->element == ACL_UINT8 ? INT8_MIN : 0);
    prepare_channel(v, params, 0, &c->channel[0]);
    prepare_channel(v, params, 1, &c->channel[1]);
    prepare_channel(v, params, 2, &c->channel[2]);
    c->channels = params->channels;
    c->element = params->element;
    c->plane_stride = rows->plane_stride;
    c->channels_last = rows->channels_last;
}

SA_INLINE __m256 centred(const channel_constants *k, __m256i levels, int half)
{
    const __m256i exponent = _mm256_set1_epi16(FLOAT_BIAS_BITS >> 16);
    __m256i biased =
        half ? _mm256_unpackhi_epi16(levels, exponent) : _mm256_unpacklo_epi16(levels, exponent);
    return _mm256_sub_ps(_mm256_castsi256_ps(biased), k->offset);
}

SA_INLINE __m128i to_halves(variant v, const channel_constants *k, __m256i levels, int half)
{
    __m256 value = centred(k, levels, half);
    if (v.output == OUTPUT_ANY)
        value = _mm256_sub_ps(value, k->min);
    value = _mm256_mul_ps(value, k->scale);
    if (v.output == OUTPUT_ANY)
        value = _mm256_min_ps(_mm256_max_ps(value, _mm256_set1_ps(-65504)), _mm256_set1_ps(65504));
    return _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
}

// Non-temporal stores to three planes at once took up to three times as long on Zen 3.
SA_INLINE void store_floats(uint8_t *out, __m256 low, __m256 high)
{
    prefetch_output(out);
    _mm256_storeu_ps((float *)out, low);
    _mm256_storeu_ps((float *)out + 8, high);
}

SA_INLINE void store_plain_floats(variant v, const store_constants *c, uint8_t *out, size_t x,
                                  const __m256i levels[3])
{
    __m256 values[3][2];
    for (int i = 0; i < 2 * computed(v); i++)
        values[i / 2][i % 2] = centred(&c->channel[i / 2], levels[i / 2], i % 2);
    for (int i = 0; i < 2 * computed(v); i++) {
        const channel_constants *k = &c->channel[i / 2];
        __m256 *value = &values[i / 2][i % 2];
        *value = _mm256_fmadd_ps(*value, k->exact, _mm256_mul_ps(*value, k->coarse));
    }
    if (computed(v) == 3 && c->channels_last) {
        float *pixels = (float *)out + 3 * x;
        for (size_t line = 0; line < 3; line++)
            prefetch_output((const uint8_t *)pixels + 1024 + 64 * line);
        store_triples(pixels, values[0][0], values[1][0], values[2][0]);
        store_triples(pixels + 24, values[0][1], values[1][1], values[2][1]);
        return;
    }
    for (int k = 0; k < computed(v); k++)
        store_floats(out + k * c->plane_stride + 4 * x, values[k][0], values[k][1]);
}

// UINT8 takes INT8's path with a mean of 128, and then has its top bit flipped.
SA_INLINE void store_bytes(const store_constants *c, const channel_constants *k, uint8_t *out,
                           __m256i levels)
{
    __m256i words = _mm256_sub_epi16(_mm256_srli_epi16(levels, 8), k->mean);
    words = _mm256_packs_epi16(words, words);
    __m128i bytes =
        _mm_unpacklo_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128((__m128i *)out, _mm_xor_si128(bytes, c->byte_flip));
}

SA_INLINE void store_channel(variant v, const store_constants *c, int index, uint8_t *out, size_t x,
                             __m256i levels)
{
    const channel_constants *k = &c->channel[index];
    size_t size = output_size(v, c->element);
    out += index * c->plane_stride + x * size;
    if (size == 1) {
        store_bytes(c, k, out, levels);
        return;
    }
    __m128i low = to_halves(v, k, levels, 0), high = to_halves(v, k, levels, 1);
    if (size == 4) {
        store_floats(out, _mm256_cvtph_ps(low), _mm256_cvtph_ps(high));
    } else {
        prefetch_output(out);
        _mm_storeu_si128((__m128i *)out, low);
        _mm_storeu_si128((__m128i *)out + 1, high);
    }
}

SA_INLINE void store_levels(variant v, const store_constants *c, uint8_t *out, size_t x,
                            const __m256i levels[3])
{
    if (v.output == OUTPUT_F32) {
        store_plain_floats(v, c, out, x, levels);
        return;
    }
    store_channel(v, c, 0, out, x, levels[0]);
    if (writes(v, c->channels, 1))
        store_channel(v, c, 1, out, x, levels[1]);
    if (writes(v, c->channels, 2))
        store_channel(v, c, 2, out, x, levels[2]);
}
