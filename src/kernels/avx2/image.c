// A step takes 16 pixels. It first makes each channel's "levels": 16-bit lanes for the pixels 0-3,
// 8-11, 4-7 and 12-15, with the value in the high byte. A row's last step overlaps the one before.
// Each stage is done for all channels in turn, which keeps independent work close together.
#include <immintrin.h>

#include "kernels/image_loops.h"

enum { STEP = 16 };

// A shuffle index with its top bit set gives 0.
#define ZERO_ABOVE_BYTE ((int)0x80808000)
#define ZERO_ABOVE_WORDS ((int)0x80008000)

typedef struct channel_constants {
    __m256i by_first, by_second; // Multiply the pairs (c0, 256) and (c1, c2).
    __m256i mean;                // For bytes, in 16-bit lanes.
    __m256 offset, min, scale, coarse, exact;
} channel_constants;

typedef struct constants {
    // Shuffles for each half of the step, with one pixel in each 32-bit lane. [c] fetches channel
    // c; with colour conversion, [1] makes the pairs (c1, c2).
    __m256i picks[2][3];
    __m256i first_bias, second_bias;
    __m256i pairs_pick; // For make_paired_levels.
    channel_constants channel[3];
    __m128i byte_flip;
    unsigned channels;
    sa_element element;
    size_t plane_stride;
} constants;

// A pair of chroma bytes serves two pixels, so it need be multiplied only once.
SA_INLINE bool is_paired(variant v)
{
    return v.layout == SA_PIXELS_NV12 && shares_luma(v);
}

// Where the 8 pixels of a half start in the vector that load_pixels or load_chroma gives.
SA_INLINE __m256i places(sa_pixel_layout layout, bool chroma, int odd, int half)
{
    __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i pixel = _mm256_add_epi32(lanes, _mm256_set1_epi32(8 * half));
    if (layout == SA_PIXELS_QUAD)
        return _mm256_setr_epi32(0, 4, 8, 12, 0, 4, 8, 12);
    if (layout == SA_PIXELS_TRIPLE)
        return _mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13);
    if (!chroma)
        return pixel;
    if (layout == SA_PIXELS_NV24)
        return _mm256_add_epi32(lanes, lanes);
    pixel = _mm256_add_epi32(pixel, _mm256_set1_epi32(half ? -odd : odd));
    return _mm256_and_si256(pixel, _mm256_set1_epi32(~1));
}

SA_INLINE __m256i load_twice(const uint8_t *bytes)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
}

SA_INLINE __m256i load_pixels(variant v, const uint8_t *row, size_t x, size_t half)
{
    if (v.layout == SA_PIXELS_QUAD)
        return _mm256_loadu_si256((const __m256i *)(row + 4 * x + 32 * half));
    if (v.layout == SA_PIXELS_TRIPLE)
        return _mm256_loadu2_m128i((const __m128i *)(row + 3 * x + 24 * half + 8),
                                   (const __m128i *)(row + 3 * x + 24 * half));
    return load_twice(row + x);
}

// From an odd x, 16 pixels of NV12 have 9 pairs: each half loads the 8 at its end.
SA_INLINE __m256i load_chroma(variant v, const uint8_t *row, size_t x, size_t half)
{
    if (v.layout == SA_PIXELS_NV24)
        return load_twice(row + 2 * x + 16 * half);
    return load_twice(half ? row + x + x % 2 : row + x - x % 2);
}

SA_INLINE void make_picks(variant v, const uint8_t order[3], int odd, __m256i picks[2][3])
{
    for (int half = 0; half < 2; half++) {
        __m256i *pick = picks[half];
        for (int c = 0; c < 3; c++) {
            bool chroma = has_chroma(v) && c > 0;
            pick[c] = _mm256_add_epi32(places(v.layout, chroma, odd, half),
                                       _mm256_set1_epi32(ZERO_ABOVE_BYTE + order[c] - chroma));
            if (!v.csc) // Into the second byte.
                pick[c] = _mm256_or_si256(_mm256_slli_epi32(pick[c], 8), _mm256_set1_epi32(0x80));
        }
        if (v.csc)
            pick[1] = _mm256_blend_epi16(pick[1], _mm256_slli_epi32(pick[2], 16), 0xAA);
    }
}

SA_INLINE void prepare_channel(variant v, const sa_image_recipe *recipe, int index,
                               channel_constants *k)
{
    const sa_image_channel *channel = &recipe->channel[index];
    k->by_first = _mm256_set1_epi32(word_pair(channel->matrix[0], channel->output_bias));
    k->by_second = _mm256_set1_epi32(word_pair(channel->matrix[1], channel->matrix[2]));
    k->mean = _mm256_set1_epi16((int16_t)(recipe->element == SA_ELEMENT_U8 ? 128 : channel->mean));
    k->offset = _mm256_set1_ps(carrier_offset(v, channel));
    k->min = _mm256_set1_ps(channel->min);
    k->scale = _mm256_set1_ps(channel->scale);
    k->coarse = _mm256_set1_ps(channel->scale * ROUND_COARSE);
    k->exact = _mm256_set1_ps(channel->scale * ROUND_EXACT);
}

SA_INLINE void prepare(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows,
                       constants *c)
{
    const int16_t *bias = recipe->input_bias;
    make_picks(v, recipe->order, 0, c->picks);
    c->first_bias = _mm256_set1_epi32(word_pair(bias[0], -256));
    c->second_bias = _mm256_set1_epi32(word_pair(bias[1], bias[2]));
    c->pairs_pick =
        _mm256_add_epi16(_mm256_setr_epi16(0, 0, 2, 2, 8, 8, 10, 10, 4, 4, 6, 6, 12, 12, 14, 14),
                         _mm256_set1_epi32(ZERO_ABOVE_WORDS |
                                           word_pair(recipe->order[1] - 1, recipe->order[2] - 1)));
    c->byte_flip = _mm_set1_epi8(recipe->element == SA_ELEMENT_U8 ? INT8_MIN : 0);
    prepare_channel(v, recipe, 0, &c->channel[0]);
    prepare_channel(v, recipe, 1, &c->channel[1]);
    prepare_channel(v, recipe, 2, &c->channel[2]);
    c->channels = recipe->channels;
    c->element = recipe->element;
    c->plane_stride = rows->plane_stride;
}

SA_INLINE __m256i luma_term(const constants *c, int k, __m256i bytes, __m256i pick)
{
    return _mm256_madd_epi16(_mm256_sub_epi16(_mm256_shuffle_epi8(bytes, pick), c->first_bias),
                             c->channel[k].by_first);
}

// Saturating a sum to 16 bits and taking the high byte is the shift and the clamp.
SA_INLINE void make_levels(variant v, const constants *c, const __m256i picks[2][3],
                           const uint8_t *pixels, const uint8_t *chroma, size_t x,
                           __m256i levels[3])
{
    __m256i sums[2][3];
    for (int half = 0; half < 2; half++) {
        __m256i first = load_pixels(v, pixels, x, half);
        __m256i second = has_chroma(v) ? load_chroma(v, chroma, x, half) : first;
        __m256i pairs =
            _mm256_sub_epi16(_mm256_shuffle_epi8(second, picks[half][1]), c->second_bias);
        for (int k = 0; k < computed(v); k++)
            sums[half][k] =
                v.csc
                    ? _mm256_add_epi32(luma_term(c, shares_luma(v) ? 0 : k, first, picks[half][0]),
                                       _mm256_madd_epi16(pairs, c->channel[k].by_second))
                    : _mm256_shuffle_epi8(k ? second : first, picks[half][k]);
    }
    for (int k = 0; k < computed(v); k++) {
        levels[k] = _mm256_packus_epi32(sums[0][k], sums[1][k]);
        if (v.csc && v.output != OUTPUT_BYTES)
            levels[k] = _mm256_and_si256(levels[k], _mm256_set1_epi16((int16_t)0xFF00));
    }
}

// The same from an even x, with the even pixels in one vector and the odd ones in another.
SA_INLINE void make_paired_levels(const constants *c, const uint8_t *pixels, const uint8_t *chroma,
                                  size_t x, __m256i levels[3])
{
    const __m256i evens = _mm256_add_epi32(_mm256_setr_epi32(0, 2, 8, 10, 4, 6, 12, 14),
                                           _mm256_set1_epi32(ZERO_ABOVE_BYTE));
    const __m256i interleave = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(-1, 1, -1, 9, -1, 3, -1, 11, -1, 5, -1, 13, -1, 7, -1, 15));
    __m256i luma = load_twice(pixels + x);
    __m256i even = luma_term(c, 0, luma, evens);
    __m256i odd = luma_term(c, 0, luma, _mm256_add_epi32(evens, _mm256_set1_epi32(1)));
    __m256i pairs = _mm256_sub_epi16(_mm256_shuffle_epi8(load_twice(chroma + x), c->pairs_pick),
                                     c->second_bias);
    for (int k = 0; k < 3; k++)
        levels[k] = _mm256_madd_epi16(pairs, c->channel[k].by_second);
    for (int k = 0; k < 3; k++)
        levels[k] = _mm256_packus_epi32(_mm256_add_epi32(levels[k], even),
                                        _mm256_add_epi32(levels[k], odd));
    for (int k = 0; k < 3; k++)
        levels[k] = _mm256_shuffle_epi8(levels[k], interleave);
}

SA_INLINE __m256 centred(const channel_constants *k, __m256i levels, int half)
{
    const __m256i exponent = _mm256_set1_epi16(CARRIER_BITS >> 16);
    __m256i carrier =
        half ? _mm256_unpackhi_epi16(levels, exponent) : _mm256_unpacklo_epi16(levels, exponent);
    return _mm256_sub_ps(_mm256_castsi256_ps(carrier), k->offset);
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

// Streaming stores to three planes at once took up to three times as long on Zen 3.
SA_INLINE void store_floats(uint8_t *out, __m256 low, __m256 high)
{
    prefetch_output(out);
    _mm256_storeu_ps((float *)out, low);
    _mm256_storeu_ps((float *)out + 8, high);
}

SA_INLINE void store_plain_floats(variant v, const constants *c, uint8_t *out,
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
    for (int k = 0; k < computed(v); k++)
        store_floats(out + k * c->plane_stride, values[k][0], values[k][1]);
}

// UINT8 takes INT8's path with a mean of 128, and then has its top bit flipped.
SA_INLINE void store_bytes(const constants *c, const channel_constants *k, uint8_t *out,
                           __m256i levels)
{
    __m256i words = _mm256_sub_epi16(_mm256_srli_epi16(levels, 8), k->mean);
    words = _mm256_packs_epi16(words, words);
    __m128i bytes =
        _mm_unpacklo_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
    _mm_storeu_si128((__m128i *)out, _mm_xor_si128(bytes, c->byte_flip));
}

SA_INLINE void store_channel(variant v, const constants *c, int index, uint8_t *out, size_t x,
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

SA_INLINE void store_levels(variant v, const constants *c, uint8_t *out, size_t x,
                            const __m256i levels[3])
{
    if (v.output == OUTPUT_F32) {
        store_plain_floats(v, c, out + 4 * x, levels);
        return;
    }
    store_channel(v, c, 0, out, x, levels[0]);
    if (writes(v, c->channels, 1))
        store_channel(v, c, 1, out, x, levels[1]);
    if (writes(v, c->channels, 2))
        store_channel(v, c, 2, out, x, levels[2]);
}

SA_INLINE void make_even_levels(variant v, const constants *c, const uint8_t *pixels,
                                const uint8_t *chroma, size_t x, __m256i levels[3])
{
    if (is_paired(v))
        make_paired_levels(c, pixels, chroma, x, levels);
    else
        make_levels(v, c, c->picks, pixels, chroma, x & ~(size_t)1, levels);
}

SA_INLINE void convert_rows(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    const sa_image_rows work = *rows; // A copy, which the stores cannot alias.
    const size_t last = work.width - STEP;
    constants c;
    __m256i last_picks[2][3];
    prepare(v, recipe, rows, &c);
    make_picks(v, recipe->order, (int)(last % 2), last_picks);
    for (size_t row = 0; row < work.rows; row++) {
        const uint8_t *pixels = work.pixels + (work.first_row + row) * work.stride;
        const uint8_t *chroma = sa_chroma_row(&work, v.layout, work.first_row + row);
        uint8_t *out = work.out + row * work.out_stride;
        __m256i levels[3];
        size_t x = 0;
        // Levels are made one step ahead, so that two short chains overlap instead of one long.
        make_even_levels(v, &c, pixels, chroma, 0, levels);
        for (; x + STEP <= last; x += STEP) {
            __m256i next[3];
            make_even_levels(v, &c, pixels, chroma, x + STEP, next);
            store_levels(v, &c, out, x, levels);
            for (int k = 0; k < computed(v); k++)
                levels[k] = next[k];
        }
        store_levels(v, &c, out, x, levels);
        x += STEP;
        if (x < work.width) {
            make_levels(v, &c, (const __m256i(*)[3])last_picks, pixels, chroma, last, levels);
            store_levels(v, &c, out, last, levels);
        }
    }
}

void sa_image_convert_avx2(const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    if (rows->width < STEP)
        sa_image_convert_scalar(recipe, rows);
    else
        convert_by_recipe(recipe, rows);
}

void sa_image_fill_avx2(uint8_t *out, size_t size, uint32_t pattern)
{
    if (size < 32) {
        sa_image_fill_scalar(out, size, pattern);
        return;
    }
    const __m256i run = _mm256_set1_epi32((int)pattern);
    _mm256_storeu_si256((__m256i *)out, run);
    for (size_t done = 32 - (uintptr_t)out % 32; done + 32 < size; done += 32)
        _mm256_store_si256((__m256i *)(out + done), run);
    _mm256_storeu_si256((__m256i *)(out + size - 32), run);
}
