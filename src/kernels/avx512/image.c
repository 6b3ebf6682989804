// A step takes 16 pixels, one in each 32-bit lane. A row's last step is masked.
#include <immintrin.h>

#include "kernels/image_loops.h"

enum { STEP = 16, WRITE_AHEAD = 512 };

#define LOW_BYTES 0x1111111111111111ULL
#define LOW_BYTES_OF_WORDS 0x5555555555555555ULL

typedef struct channel_constants {
    __m512i by_first, by_second; // Multiply the pairs (c0, 256) and (c1, c2).
    __m512i mean;
    __m512 min, scale, shift;
} channel_constants;

typedef struct constants {
    // Permutations. [c] fetches channel c; with colour conversion, [1] makes the pairs (c1, c2).
    __m512i picks[3];
    __m512i first_bias, second_bias;
    channel_constants channel[3];
    unsigned channels;
    sa_element element;
    bool plain, streaming;
    size_t plane_stride;
} constants;

// Where each pixel starts in the bytes that a step loads.
INLINE __m512i places(sa_pixel_layout layout, bool chroma)
{
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    if (chroma && layout == SA_PIXELS_NV12)
        return _mm512_and_si512(lanes, _mm512_set1_epi32(~1));
    return _mm512_mullo_epi32(lanes, _mm512_set1_epi32(chroma ? 2 : (int)sa_pixel_size(layout)));
}

INLINE void prepare(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows,
                    constants *c)
{
    for (int k = 0; k < 3; k++) {
        const sa_image_channel *channel = &recipe->channel[k];
        bool chroma = has_chroma(v) && k > 0;
        c->picks[k] = _mm512_add_epi32(places(v.layout, chroma),
                                       _mm512_set1_epi32(recipe->order[k] - chroma));
        c->channel[k] = (channel_constants){
            .by_first = _mm512_set1_epi32(word_pair(channel->matrix[0], channel->output_bias)),
            .by_second = _mm512_set1_epi32(word_pair(channel->matrix[1], channel->matrix[2])),
            .mean = _mm512_set1_epi32(channel->mean),
            .min = _mm512_set1_ps(channel->min),
            .scale = _mm512_set1_ps(channel->scale),
            .shift = _mm512_set1_ps(channel->shift),
        };
    }
    if (v.csc)
        c->picks[1] = _mm512_or_si512(c->picks[1], _mm512_slli_epi32(c->picks[2], 16));
    c->first_bias = _mm512_set1_epi32(word_pair(recipe->input_bias[0], -256));
    c->second_bias = _mm512_set1_epi32(word_pair(recipe->input_bias[1], recipe->input_bias[2]));
    c->channels = recipe->channels;
    c->element = recipe->element;
    c->plain = recipe->plain;
    c->plane_stride = rows->plane_stride;
    c->streaming = can_stream(recipe, rows);
}

// `size` is from 1 to 64. The rest of the vector is unspecified. A load that is no wider than it
// need be straddles fewer cache lines.
INLINE __m512i load_bytes(const uint8_t *bytes, size_t size, bool whole)
{
    if (whole && size == 16)
        return _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)bytes));
    if (whole && size == 32)
        return _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)bytes));
    return _mm512_maskz_loadu_epi8(~0ULL >> (64 - size), bytes);
}

// Rounds to 11 significant bits, ties to even, which is FLOAT16's rounding for a plain recipe.
// The product drops the low 13 bits, and the difference is exact.
INLINE __m512 round_plain(__m512 value)
{
    __m512 coarse = _mm512_mul_ps(value, _mm512_set1_ps(-8191));
    return _mm512_fmadd_ps(value, _mm512_set1_ps(8192), coarse);
}

INLINE __m512 normalise(const channel_constants *k, bool plain, __m512i values)
{
    if (plain)
        return _mm512_fmadd_ps(_mm512_cvtepi32_ps(values), k->scale, k->shift);
    __m512 centred = _mm512_sub_ps(_mm512_cvtepi32_ps(_mm512_sub_epi32(values, k->mean)), k->min);
    __m512 result = _mm512_max_ps(_mm512_mul_ps(centred, k->scale), _mm512_set1_ps(-65504));
    return _mm512_min_ps(result, _mm512_set1_ps(65504));
}

INLINE void store_floats(const constants *c, uint8_t *out, __mmask16 lanes, __m512 values)
{
    if (c->streaming) { // Every step is whole.
        _mm512_stream_ps((float *)out, values);
    } else {
        __builtin_prefetch((const void *)((uintptr_t)out + WRITE_AHEAD), 1);
        _mm512_mask_storeu_ps(out, lanes, values);
    }
}

INLINE void store_channel(variant v, const constants *c, const channel_constants *k, uint8_t *row,
                          size_t x, __mmask16 lanes, __m512i values)
{
    if (v.output == OUTPUT_BYTES) {
        _mm_mask_storeu_epi8(row + x, lanes,
                             c->element == SA_ELEMENT_I8
                                 ? _mm512_cvtsepi32_epi8(_mm512_sub_epi32(values, k->mean))
                                 : _mm512_cvtepi32_epi8(values));
    } else if (v.output == OUTPUT_PLAIN_F32) {
        store_floats(c, row + 4 * x, lanes, round_plain(normalise(k, true, values)));
    } else {
        __m256i halves = _mm512_cvtps_ph(normalise(k, c->plain, values), _MM_FROUND_TO_NEAREST_INT);
        if (c->element == SA_ELEMENT_F32)
            store_floats(c, row + 4 * x, lanes, _mm512_cvtph_ps(halves));
        else
            _mm256_mask_storeu_epi16(row + 2 * x, lanes, halves);
    }
}

INLINE void make_channel(variant v, const constants *c, int channel, uint8_t *out, size_t x,
                         __mmask16 lanes, __m512i first, __m512i second)
{
    const channel_constants *k = &c->channel[channel];
    __m512i values;
    if (v.csc) {
        // Saturating to 16 bits and taking the high byte is the shift and the clamp.
        __m512i sums =
            _mm512_dpwssd_epi32(_mm512_madd_epi16(first, k->by_first), second, k->by_second);
        __m512i high_bytes = _mm512_broadcast_i32x4(_mm_setr_epi32(-255, -253, -251, -249));
        values = _mm512_shuffle_epi8(_mm512_packus_epi32(sums, sums), high_bytes);
    } else {
        values =
            _mm512_maskz_permutexvar_epi8(LOW_BYTES, c->picks[channel], channel ? second : first);
    }
    store_channel(v, c, k, out + channel * c->plane_stride, x, lanes, values);
}

INLINE void step(variant v, const constants *c, const uint8_t *pixels, const uint8_t *chroma,
                 uint8_t *out, size_t x, size_t count, bool whole)
{
    size_t size = sa_pixel_size(v.layout);
    __mmask16 lanes = (__mmask16)((1U << count) - 1);
    __m512i first = load_bytes(pixels + x * size, count * size, whole), second = first;
    if (v.layout == SA_PIXELS_NV12)
        second = load_bytes(chroma + x, count + count % 2, whole);
    else if (v.layout == SA_PIXELS_NV24)
        second = load_bytes(chroma + 2 * x, 2 * count, whole);
    if (v.csc) {
        first = _mm512_maskz_permutexvar_epi8(LOW_BYTES, c->picks[0], first);
        second = _mm512_maskz_permutexvar_epi8(LOW_BYTES_OF_WORDS, c->picks[1], second);
        first = _mm512_sub_epi16(first, c->first_bias);
        second = _mm512_sub_epi16(second, c->second_bias);
    }
    make_channel(v, c, 0, out, x, lanes, first, second);
    if (v.layout != SA_PIXELS_GREY && c->channels > 1)
        make_channel(v, c, 1, out, x, lanes, first, second);
    if (v.layout != SA_PIXELS_GREY && c->channels > 2)
        make_channel(v, c, 2, out, x, lanes, first, second);
}

INLINE void convert_rows(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    constants c;
    prepare(v, recipe, rows, &c);
    const sa_image_rows work = *rows; // A copy, which the stores cannot alias.
    for (size_t row = 0; row < work.rows; row++) {
        const uint8_t *pixels = work.pixels + (work.first_row + row) * work.stride;
        const uint8_t *chroma = sa_chroma_row(&work, v.layout, work.first_row + row);
        uint8_t *out = work.out + row * work.out_stride;
        size_t x = 0;
        for (; x + STEP <= work.width; x += STEP)
            step(v, &c, pixels, chroma, out, x, STEP, true);
        if (x < work.width)
            step(v, &c, pixels, chroma, out, x, work.width - x, false);
    }
    if (c.streaming)
        _mm_sfence();
}

void sa_image_convert_avx512(const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    convert_by_recipe(recipe, rows);
}

void sa_image_fill_avx512(uint8_t *out, size_t size, uint32_t pattern)
{
    const __m512i run = _mm512_set1_epi32((int)pattern);
    size_t done = 64 - (uintptr_t)out % 64;
    if (size < 64) {
        _mm512_mask_storeu_epi8(out, (1ULL << size) - 1, run);
        return;
    }
    _mm512_storeu_si512(out, run);
    for (; done + 64 < size; done += 64) {
        __builtin_prefetch((const void *)((uintptr_t)out + done + WRITE_AHEAD), 1);
        _mm512_store_si512(out + done, run);
    }
    _mm512_storeu_si512(out + size - 64, run);
}
