// A step takes 16 pixels, one in each 32-bit lane. It first makes each channel's floats, 32768 + p.
// A row's last step is masked.
#include <immintrin.h>

#include "kernels/image/interleave.h"
#include "kernels/image/loops.h"

enum { STEP = 16 };

#define FIRST_BYTES 0x1111111111111111ULL
#define SECOND_BYTES 0x2222222222222222ULL
#define LOW_BYTES_OF_WORDS 0x5555555555555555ULL

typedef struct channel_constants {
    __m512i by_first, by_second; // Multiply the pairs (c0, 256) and (c1, c2).
    __m512 offset, min, scale, coarse, exact;
    __m128i mean; // For bytes, less 128.
} channel_constants;

typedef struct constants {
    // Permutations. [c] fetches channel c; with colour conversion, [1] makes the pairs (c1, c2).
    __m512i picks[3];
    __m512i first_bias, second_bias;
    channel_constants channel[3];
    __m128i byte_flip;
    unsigned channels;
    aclDataType element;
    bool non_temporal;
    size_t plane_stride;
} constants;

// Where each pixel starts in the bytes that a step loads.
SA_INLINE __m512i places(sa_pixel_layout layout, bool chroma)
{
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    if (chroma && layout == SA_PIXELS_NV12)
        return _mm512_and_si512(lanes, _mm512_set1_epi32(~1));
    return _mm512_mullo_epi32(lanes, _mm512_set1_epi32(chroma ? 2 : (int)sa_pixel_size(layout)));
}

// Non-temporal stores help only if each fills a whole cache line, and are known to help only on
// Intel's processors.
SA_INLINE bool can_stream(const sa_image_params *params, const sa_image_rows *rows)
{
    size_t edges = (uintptr_t)rows->out | rows->out_stride | rows->plane_stride | rows->width * 4;
    return rows->non_temporal && params->element == ACL_FLOAT && edges % 64 == 0 &&
           __builtin_cpu_is("intel");
}

SA_INLINE void prepare_channel(variant v, const sa_image_params *params, int index, constants *c)
{
    const sa_image_channel *channel = &params->channel[index];
    channel_constants *k = &c->channel[index];
    bool chroma = has_chroma(v) && index > 0;
    __m512i pick = _mm512_add_epi32(places(v.layout, chroma),
                                    _mm512_set1_epi32(params->order[index] - chroma));
    c->picks[index] = v.csc ? pick : _mm512_slli_epi32(pick, 8);
    k->by_first = _mm512_set1_epi32(word_pair(channel->matrix[0], channel->output_bias));
    k->by_second = _mm512_set1_epi32(word_pair(channel->matrix[1], channel->matrix[2]));
    k->offset = _mm512_set1_ps(carrier_offset(v, channel));
    k->min = _mm512_set1_ps(channel->min);
    k->scale = _mm512_set1_ps(channel->scale);
    k->coarse = _mm512_set1_ps(channel->scale * ROUND_COARSE);
    k->exact = _mm512_set1_ps(channel->scale * ROUND_EXACT);
    k->mean = _mm_set1_epi8((char)(params->element == ACL_UINT8 ? 0 : channel->mean - 128));
}

SA_INLINE void prepare(variant v, const sa_image_params *params, const sa_image_rows *rows,
                       constants *c)
{
    prepare_channel(v, params, 0, c);
    prepare_channel(v, params, 1, c);
    prepare_channel(v, params, 2, c);
    if (v.csc)
        c->picks[1] = _mm512_or_si512(c->picks[1], _mm512_slli_epi32(c->picks[2], 16));
    c->first_bias = _mm512_set1_epi32(word_pair(params->input_bias[0], -256));
    c->second_bias = _mm512_set1_epi32(word_pair(params->input_bias[1], params->input_bias[2]));
    c->byte_flip = _mm_set1_epi8(params->element == ACL_UINT8 ? INT8_MIN : 0);
    c->channels = params->channels;
    c->element = params->element;
    c->plane_stride = rows->plane_stride;
    c->non_temporal = can_stream(params, rows);
}

// `size` is from 1 to 64. The rest of the vector is unspecified. A load that is no wider than it
// need be straddles fewer cache lines.
SA_INLINE __m512i load_bytes(const uint8_t *bytes, size_t size, bool whole)
{
    if (whole && size == 16)
        return _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)bytes));
    if (whole && size == 32)
        return _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)bytes));
    return _mm512_maskz_loadu_epi8(~0ULL >> (64 - size), bytes);
}

SA_INLINE __m512i make_carriers(variant v, const constants *c, int index, __m512i first,
                                __m512i second)
{
    const __m512i biased = _mm512_set1_epi32(FLOAT_BIAS_BITS);
    if (!v.csc)
        return _mm512_mask_permutexvar_epi8(biased, SECOND_BYTES, c->picks[index],
                                            index ? second : first);
    // Saturating a sum to 16 bits and taking the high byte is the shift and the clamp.
    __m512i luma = _mm512_madd_epi16(first, c->channel[shares_luma(v) ? 0 : index].by_first);
    __m512i sums = _mm512_dpwssd_epi32(luma, second, c->channel[index].by_second);
    __m512i high_bytes = _mm512_broadcast_i32x4(_mm_setr_epi32(0x100, 0x300, 0x500, 0x700));
    return _mm512_mask_shuffle_epi8(biased, SECOND_BYTES, _mm512_packus_epi32(sums, sums),
                                    high_bytes);
}

// INT8 is (p - 128) - (mean - 128), saturated. UINT8 has a mean of 128, and its top bit flipped.
SA_INLINE __m128i to_bytes(const constants *c, const channel_constants *k, __m512i carriers)
{
    const __m512i second_bytes =
        _mm512_setr_epi64(0x1D1915110D090501, 0x3D3935312D292521, 0, 0, 0, 0, 0, 0);
    __m128i bytes = _mm512_castsi512_si128(_mm512_permutexvar_epi8(second_bytes, carriers));
    bytes = _mm_subs_epi8(_mm_xor_si128(bytes, _mm_set1_epi8(INT8_MIN)), k->mean);
    return _mm_xor_si128(bytes, c->byte_flip);
}

SA_INLINE __m256i to_halves(variant v, const channel_constants *k, __m512 value)
{
    if (v.output == OUTPUT_ANY)
        value = _mm512_sub_ps(value, k->min);
    value = _mm512_mul_ps(value, k->scale);
    if (v.output == OUTPUT_ANY)
        value = _mm512_min_ps(_mm512_max_ps(value, _mm512_set1_ps(-65504)), _mm512_set1_ps(65504));
    return _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
}

SA_INLINE void make_channel(variant v, const constants *c, int index, uint8_t *out, size_t x,
                            __mmask16 lanes, __m512i first, __m512i second)
{
    const channel_constants *k = &c->channel[index];
    size_t size = output_size(v, c->element);
    __m512i carriers = make_carriers(v, c, index, first, second);
    __m512 value = _mm512_sub_ps(_mm512_castsi512_ps(carriers), k->offset);
    out += index * c->plane_stride + x * size;
    if (size == 1) {
        _mm_mask_storeu_epi8(out, lanes, to_bytes(c, k, carriers));
    } else if (size == 2) {
        prefetch_output(out);
        _mm256_mask_storeu_epi16(out, lanes, to_halves(v, k, value));
    } else {
        value = v.output == OUTPUT_F32
                    ? _mm512_fmadd_ps(value, k->exact, _mm512_mul_ps(value, k->coarse))
                    : _mm512_cvtph_ps(to_halves(v, k, value));
        if (c->non_temporal) { // Every step is whole.
            _mm512_stream_ps((float *)out, value);
        } else {
            prefetch_output(out);
            _mm512_mask_storeu_ps(out, lanes, value);
        }
    }
}

SA_INLINE void step(variant v, const constants *c, const uint8_t *pixels, const uint8_t *chroma,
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
        first = _mm512_maskz_permutexvar_epi8(FIRST_BYTES, c->picks[0], first);
        second = _mm512_maskz_permutexvar_epi8(LOW_BYTES_OF_WORDS, c->picks[1], second);
        first = _mm512_sub_epi16(first, c->first_bias);
        second = _mm512_sub_epi16(second, c->second_bias);
    }
    make_channel(v, c, 0, out, x, lanes, first, second);
    if (writes(v, c->channels, 1))
        make_channel(v, c, 1, out, x, lanes, first, second);
    if (writes(v, c->channels, 2))
        make_channel(v, c, 2, out, x, lanes, first, second);
}

SA_INLINE void convert_rows(variant v, const sa_image_params *params, const sa_image_rows *rows)
{
    constants c;
    prepare(v, params, rows, &c);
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
    if (c.non_temporal)
        _mm_sfence();
}

static void convert_avx512(const sa_image_params *params, const sa_image_rows *rows)
{
    convert_by_params(params, rows);
}

static void fill_avx512(uint8_t *out, size_t size, uint32_t pattern)
{
    const __m512i run = _mm512_set1_epi32((int)pattern);
    size_t done = 64 - (uintptr_t)out % 64;
    if (size < 64) {
        _mm512_mask_storeu_epi8(out, (1ULL << size) - 1, run);
        return;
    }
    _mm512_storeu_si512(out, run);
    for (; done + 64 < size; done += 64) {
        prefetch_output(out + done);
        _mm512_store_si512(out + done, run);
    }
    _mm512_storeu_si512(out + size - 64, run);
}

const sa_image_kernels sa_image_avx512 = {convert_avx512, sa_image_resize_avx2, fill_avx512,
                                          interleave_planes, NULL};
