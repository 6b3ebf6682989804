// A step takes 16 pixels, as two vectors with one pixel in each 32-bit lane. A row's last step
// overlaps the one before it.
#include <immintrin.h>

#include "kernels/image_loops.h"

enum { STEP = 16, WRITE_AHEAD = 512 };

// A shuffle index with its top bit set gives 0.
#define ZERO_ABOVE_BYTE ((int)0x80808000)
#define ZERO_ABOVE_WORDS ((int)0x80008000)

typedef struct channel_constants {
    __m256i by_first, by_second; // Multiply the pairs (c0, 256) and (c1, c2).
    __m256i mean_words, mean;
    __m256 min, scale, shift;
} channel_constants;

typedef struct constants {
    // Shuffles, by the parity of x and the half of the step. [c] widens channel c to 32 bits;
    // with colour conversion, [1] makes the pairs (c1, c2).
    __m256i picks[2][2][3];
    __m256i first_bias, second_bias;
    channel_constants channel[3];
    unsigned channels;
    sa_element element;
    bool plain, streaming;
    size_t plane_stride;
} constants;

// Where the 8 pixels of a half start in the vector that load_pixels or load_chroma gives.
INLINE __m256i places(sa_pixel_layout layout, bool chroma, int odd, int half)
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

INLINE __m256i load_twice(const uint8_t *bytes)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
}

INLINE __m256i load_pixels(variant v, const uint8_t *row, size_t x, size_t half)
{
    if (v.layout == SA_PIXELS_QUAD)
        return _mm256_loadu_si256((const __m256i *)(row + 4 * x + 32 * half));
    if (v.layout == SA_PIXELS_TRIPLE)
        return _mm256_loadu2_m128i((const __m128i *)(row + 3 * x + 24 * half + 8),
                                   (const __m128i *)(row + 3 * x + 24 * half));
    return load_twice(row + x);
}

// From an odd x, 16 pixels of NV12 have 9 pairs: each half loads the 8 at its end.
INLINE __m256i load_chroma(variant v, const uint8_t *row, size_t x, size_t odd, size_t half)
{
    if (v.layout == SA_PIXELS_NV24)
        return load_twice(row + 2 * x + 16 * half);
    return load_twice(half ? row + x + odd : row + x - odd);
}

INLINE void make_picks(variant v, const uint8_t order[3], int odd, int half, __m256i picks[3])
{
    for (int c = 0; c < 3; c++) {
        bool chroma = has_chroma(v) && c > 0;
        picks[c] = _mm256_add_epi32(places(v.layout, chroma, odd, half),
                                    _mm256_set1_epi32(ZERO_ABOVE_BYTE + order[c] - chroma));
    }
    if (v.csc) {
        __m256i both = _mm256_blend_epi16(picks[1], _mm256_slli_epi32(picks[2], 16), 0xAA);
        picks[1] = _mm256_or_si256(both, _mm256_set1_epi32(ZERO_ABOVE_WORDS));
    }
}

INLINE void prepare(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows,
                    constants *c)
{
    for (int half = 0; half < 2; half++) {
        make_picks(v, recipe->order, 0, half, c->picks[0][half]);
        make_picks(v, recipe->order, 1, half, c->picks[1][half]);
    }
    c->first_bias = _mm256_set1_epi32(word_pair(recipe->input_bias[0], -256));
    c->second_bias = _mm256_set1_epi32(word_pair(recipe->input_bias[1], recipe->input_bias[2]));
    for (int k = 0; k < 3; k++) {
        const sa_image_channel *channel = &recipe->channel[k];
        c->channel[k] = (channel_constants){
            .by_first = _mm256_set1_epi32(word_pair(channel->matrix[0], channel->output_bias)),
            .by_second = _mm256_set1_epi32(word_pair(channel->matrix[1], channel->matrix[2])),
            .mean_words = _mm256_set1_epi16(channel->mean),
            .mean = _mm256_set1_epi32(channel->mean),
            .min = _mm256_set1_ps(channel->min),
            .scale = _mm256_set1_ps(channel->scale),
            .shift = _mm256_set1_ps(channel->shift),
        };
    }
    c->channels = recipe->channels;
    c->element = recipe->element;
    c->plain = recipe->plain;
    c->plane_stride = rows->plane_stride;
    c->streaming = can_stream(recipe, rows);
}

// Rounds to 11 significant bits, ties to even, which is FLOAT16's rounding for a plain recipe.
// The product drops the low 13 bits, and the difference is exact.
INLINE __m256 round_plain(__m256 value)
{
    __m256 coarse = _mm256_mul_ps(value, _mm256_set1_ps(-8191));
    return _mm256_fmadd_ps(value, _mm256_set1_ps(8192), coarse);
}

INLINE __m256 normalise(const channel_constants *k, bool plain, __m256i values)
{
    if (plain)
        return _mm256_fmadd_ps(_mm256_cvtepi32_ps(values), k->scale, k->shift);
    __m256 centred = _mm256_sub_ps(_mm256_cvtepi32_ps(_mm256_sub_epi32(values, k->mean)), k->min);
    __m256 result = _mm256_max_ps(_mm256_mul_ps(centred, k->scale), _mm256_set1_ps(-65504));
    return _mm256_min_ps(result, _mm256_set1_ps(65504));
}

INLINE void store_floats(const constants *c, uint8_t *out, __m256 low, __m256 high)
{
    if (c->streaming) {
        _mm256_stream_ps((float *)out, low);
        _mm256_stream_ps((float *)out + 8, high);
    } else {
        __builtin_prefetch((const void *)((uintptr_t)out + WRITE_AHEAD), 1);
        _mm256_storeu_ps((float *)out, low);
        _mm256_storeu_ps((float *)out + 8, high);
    }
}

// `words` holds the pixels 0-3, 8-11, 4-7 and 12-15.
INLINE void store_bytes(const constants *c, const channel_constants *k, uint8_t *out, __m256i words)
{
    if (c->element == SA_ELEMENT_I8) {
        words = _mm256_sub_epi16(words, k->mean_words);
        words = _mm256_packs_epi16(words, words);
    } else {
        words = _mm256_packus_epi16(words, words);
    }
    _mm_storeu_si128((__m128i *)out, _mm_unpacklo_epi32(_mm256_castsi256_si128(words),
                                                        _mm256_extracti128_si256(words, 1)));
}

INLINE void store_channel(variant v, const constants *c, const channel_constants *k, uint8_t *row,
                          size_t x, __m256i low, __m256i high)
{
    if (v.output == OUTPUT_BYTES) {
        store_bytes(c, k, row + x, _mm256_packus_epi32(low, high));
    } else if (v.output == OUTPUT_PLAIN_F32) {
        store_floats(c, row + 4 * x, round_plain(normalise(k, true, low)),
                     round_plain(normalise(k, true, high)));
    } else {
        __m128i first = _mm256_cvtps_ph(normalise(k, c->plain, low), _MM_FROUND_TO_NEAREST_INT);
        __m128i second = _mm256_cvtps_ph(normalise(k, c->plain, high), _MM_FROUND_TO_NEAREST_INT);
        if (c->element == SA_ELEMENT_F32) {
            store_floats(c, row + 4 * x, _mm256_cvtph_ps(first), _mm256_cvtph_ps(second));
        } else {
            _mm_storeu_si128((__m128i *)(row + 2 * x), first);
            _mm_storeu_si128((__m128i *)(row + 2 * x) + 1, second);
        }
    }
}

// What a half of the step has loaded: with colour conversion, already as pairs.
typedef struct half_step {
    __m256i first, second;
} half_step;

INLINE half_step load_half(variant v, const constants *c, const uint8_t *pixels,
                           const uint8_t *chroma, size_t x, size_t odd, size_t half)
{
    __m256i first = load_pixels(v, pixels, x, half);
    __m256i second = has_chroma(v) ? load_chroma(v, chroma, x, odd, half) : first;
    if (!v.csc)
        return (half_step){first, second};
    const __m256i *picks = c->picks[odd][half];
    return (half_step){_mm256_sub_epi16(_mm256_shuffle_epi8(first, picks[0]), c->first_bias),
                       _mm256_sub_epi16(_mm256_shuffle_epi8(second, picks[1]), c->second_bias)};
}

INLINE __m256i matrix_row(const channel_constants *k, half_step pairs)
{
    return _mm256_add_epi32(_mm256_madd_epi16(pairs.first, k->by_first),
                            _mm256_madd_epi16(pairs.second, k->by_second));
}

INLINE void make_channel(variant v, const constants *c, int channel, uint8_t *out, size_t x,
                         size_t odd, half_step low, half_step high)
{
    const channel_constants *k = &c->channel[channel];
    out += channel * c->plane_stride;
    if (!v.csc) {
        store_channel(
            v, c, k, out, x,
            _mm256_shuffle_epi8(channel ? low.second : low.first, c->picks[odd][0][channel]),
            _mm256_shuffle_epi8(channel ? high.second : high.first, c->picks[odd][1][channel]));
        return;
    }
    // Saturating to 16 bits and taking the high byte is the shift and the clamp.
    __m256i sums = _mm256_packus_epi32(matrix_row(k, low), matrix_row(k, high));
    __m256i high_bytes = _mm256_add_epi32(_mm256_setr_epi32(1, 3, 5, 7, 1, 3, 5, 7),
                                          _mm256_set1_epi32(ZERO_ABOVE_BYTE));
    if (v.output == OUTPUT_BYTES)
        store_bytes(c, k, out + x, _mm256_srli_epi16(sums, 8));
    else
        store_channel(
            v, c, k, out, x, _mm256_shuffle_epi8(sums, high_bytes),
            _mm256_shuffle_epi8(sums, _mm256_add_epi32(high_bytes, _mm256_set1_epi32(8))));
}

INLINE void step(variant v, const constants *c, const uint8_t *pixels, const uint8_t *chroma,
                 uint8_t *out, size_t x, size_t odd)
{
    half_step low = load_half(v, c, pixels, chroma, x, odd, 0);
    half_step high = load_half(v, c, pixels, chroma, x, odd, 1);
    make_channel(v, c, 0, out, x, odd, low, high);
    if (v.layout != SA_PIXELS_GREY && c->channels > 1)
        make_channel(v, c, 1, out, x, odd, low, high);
    if (v.layout != SA_PIXELS_GREY && c->channels > 2)
        make_channel(v, c, 2, out, x, odd, low, high);
}

INLINE void convert_rows(variant v, const sa_image_recipe *recipe, const sa_image_rows *rows)
{
    constants c;
    prepare(v, recipe, rows, &c);
    const sa_image_rows work = *rows; // A copy, which the stores cannot alias.
    const size_t last = work.width - STEP;
    for (size_t row = 0; row < work.rows; row++) {
        const uint8_t *pixels = work.pixels + (work.first_row + row) * work.stride;
        const uint8_t *chroma = sa_chroma_row(&work, v.layout, work.first_row + row);
        uint8_t *out = work.out + row * work.out_stride;
        for (size_t x = 0; x < last; x += STEP)
            step(v, &c, pixels, chroma, out, x, 0);
        step(v, &c, pixels, chroma, out, last, v.layout == SA_PIXELS_NV12 ? last % 2 : 0);
    }
    if (c.streaming)
        _mm_sfence();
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
