// A step takes 16 pixels, and first makes each channel's levels. A row's last step overlaps the one
// before. Each stage is done for all channels in turn, which keeps independent work close together.
#include "kernels/image/resize_plan.h"
#include "kernels/image/store_avx2.h"
#include "kernels/simd/load_avx2.h"

enum { STEP = 16 };

// A shuffle index with its top bit set gives 0.
#define ZERO_ABOVE_BYTE ((int)0x80808000)
#define ZERO_ABOVE_WORDS ((int)0x80008000)

typedef struct constants {
    // Shuffles for each half of the step, with one pixel in each 32-bit lane. [c] fetches channel
    // c; with colour conversion, [1] makes the pairs (c1, c2).
    __m256i picks[2][3];
    __m256i first_bias, second_bias;
    __m256i pairs_pick;                // For make_paired_levels.
    __m256i by_first[3], by_second[3]; // Multiply the pairs (c0, 256) and (c1, c2).
    store_constants stores;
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
        return load_two_128(row + 3 * x + 24 * half + 8, row + 3 * x + 24 * half);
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

SA_INLINE void prepare(variant v, const sa_image_params *params, const sa_image_rows *rows,
                       constants *c)
{
    const int16_t *bias = params->input_bias;
    make_picks(v, params->order, 0, c->picks);
    c->first_bias = _mm256_set1_epi32(word_pair(bias[0], -256));
    c->second_bias = _mm256_set1_epi32(word_pair(bias[1], bias[2]));
    c->pairs_pick =
        _mm256_add_epi16(_mm256_setr_epi16(0, 0, 2, 2, 8, 8, 10, 10, 4, 4, 6, 6, 12, 12, 14, 14),
                         _mm256_set1_epi32(ZERO_ABOVE_WORDS |
                                           word_pair(params->order[1] - 1, params->order[2] - 1)));
    for (int k = 0; k < 3; k++) {
        const sa_image_channel *channel = &params->channel[k];
        c->by_first[k] = _mm256_set1_epi32(word_pair(channel->matrix[0], channel->output_bias));
        c->by_second[k] = _mm256_set1_epi32(word_pair(channel->matrix[1], channel->matrix[2]));
    }
    prepare_stores(v, params, rows, &c->stores);
}

SA_INLINE __m256i luma_term(const constants *c, int k, __m256i bytes, __m256i pick)
{
    return _mm256_madd_epi16(_mm256_sub_epi16(_mm256_shuffle_epi8(bytes, pick), c->first_bias),
                             c->by_first[k]);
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
                                       _mm256_madd_epi16(pairs, c->by_second[k]))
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
        levels[k] = _mm256_madd_epi16(pairs, c->by_second[k]);
    for (int k = 0; k < 3; k++)
        levels[k] = _mm256_packus_epi32(_mm256_add_epi32(levels[k], even),
                                        _mm256_add_epi32(levels[k], odd));
    for (int k = 0; k < 3; k++)
        levels[k] = _mm256_shuffle_epi8(levels[k], interleave);
}

SA_INLINE void make_even_levels(variant v, const constants *c, const uint8_t *pixels,
                                const uint8_t *chroma, size_t x, __m256i levels[3])
{
    if (is_paired(v))
        make_paired_levels(c, pixels, chroma, x, levels);
    else
        make_levels(v, c, c->picks, pixels, chroma, x & ~(size_t)1, levels);
}

SA_INLINE void convert_rows(variant v, const sa_image_params *params, const sa_image_rows *rows)
{
    const sa_image_rows work = *rows; // A copy, which the stores cannot alias.
    const size_t last = work.width - STEP;
    constants c;
    __m256i last_picks[2][3];
    prepare(v, params, rows, &c);
    make_picks(v, params->order, (int)(last % 2), last_picks);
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
            store_levels(v, &c.stores, out, x, levels);
            for (int k = 0; k < computed(v); k++)
                levels[k] = next[k];
        }
        store_levels(v, &c.stores, out, x, levels);
        x += STEP;
        if (x < work.width) {
            make_levels(v, &c, (const __m256i(*)[3])last_picks, pixels, chroma, last, levels);
            store_levels(v, &c.stores, out, last, levels);
        }
    }
}

static void convert_avx2(const sa_image_params *params, const sa_image_rows *rows)
{
    if (rows->width < STEP)
        sa_image_convert_scalar(params, rows);
    else
        convert_by_params(params, rows);
}

static void fill_avx2(uint8_t *out, size_t size, uint32_t pattern)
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

static bool can_interleave(const sa_image_params *params, size_t width,
                           const sa_image_resize *resize)
{
    const variant v = {params->layout, params->csc, OUTPUT_ANY};
    return width >= STEP && (!resize || resize->layers > 0) && computed(v) == 3 &&
           output_of(v, params) == OUTPUT_F32;
}

const sa_image_kernels sa_image_avx2 = {convert_avx2, sa_image_resize_avx2, fill_avx2,
                                        interleave_planes, can_interleave};
