// Colour conversion and then a resize. A vector holds two groups of a step. Source pixels are
// converted to signed levels, p - 128 in the high byte, since the multiplier wants them signed.
#include "kernels/image/resize_plan.h"
#include "kernels/image/store_avx2.h"
#include "kernels/simd/load_avx2.h"

typedef struct matrix {
    __m256i first_bias, second_bias;
    __m256i by_first[3], by_second[3]; // Multiply the pairs (c0, 256) and (c1, c2).
} matrix;

SA_INLINE matrix matrix_of(const sa_image_params *params)
{
    const int16_t *bias = params->input_bias;
    matrix m = {.first_bias = _mm256_set1_epi32(word_pair(bias[0], -256)),
                .second_bias = _mm256_set1_epi32(word_pair(bias[1], bias[2]))};
    for (int k = 0; k < 3; k++) {
        const sa_image_channel *channel = &params->channel[k];
        m.by_first[k] =
            _mm256_set1_epi32(word_pair(channel->matrix[0], channel->output_bias - 128));
        m.by_second[k] = _mm256_set1_epi32(word_pair(channel->matrix[1], channel->matrix[2]));
    }
    return m;
}

SA_INLINE __m256i load(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

SA_INLINE __m256i pick(const sa_step_layer *layer, size_t group, const uint8_t *row, bool pairs)
{
    __m256i windows = load_two_128(row + layer->offsets[group + 1], row + layer->offsets[group]);
    return _mm256_shuffle_epi8(windows,
                               load(pairs ? layer->pair_picks[group] : layer->first_picks[group]));
}

SA_INLINE __m256i gather(const sa_resize_step *step, unsigned layers, size_t group,
                         const uint8_t *row, bool pairs)
{
    __m256i bytes = pick(&step->layers[0], group, row, pairs);
    return layers == 1 ? bytes : _mm256_or_si256(bytes, pick(&step->layers[1], group, row, pairs));
}

// Which of an output row's source rows differ.
typedef enum row_kind { ONE_ROW, ONE_CHROMA_ROW, TWO_ROWS } row_kind;

typedef struct row_work {
    row_kind kind;
    unsigned layers;
    sa_source_rows source;
    __m256i upper_weight, lower_weight; // In the high bytes.
} row_work;

// Each channel of the 16 source pixels of one row that lie behind 8 output pixels.
SA_INLINE void convert(variant v, const matrix *m, const sa_resize_step *step, unsigned layers,
                       size_t group, const uint8_t *first_row, const uint8_t *pair_row,
                       __m256i levels[3])
{
    __m256i first[2], pairs[2];
    for (size_t i = 0; i < 2; i++) {
        first[i] =
            _mm256_sub_epi16(gather(step, layers, group + 2 * i, first_row, false), m->first_bias);
        pairs[i] =
            _mm256_sub_epi16(gather(step, layers, group + 2 * i, pair_row, true), m->second_bias);
    }
    for (int k = 0; k < 3; k++) {
        __m256i sums[2];
        for (size_t i = 0; i < 2; i++)
            sums[i] =
                _mm256_add_epi32(_mm256_madd_epi16(first[i], m->by_first[shares_luma(v) ? 0 : k]),
                                 _mm256_madd_epi16(pairs[i], m->by_second[k]));
        levels[k] = _mm256_packs_epi32(sums[0], sums[1]);
    }
}

// Each channel of 8 output pixels, in 256ths and less 128, rounded down.
SA_INLINE void blend(variant v, const matrix *m, const row_work *row, const sa_resize_step *step,
                     size_t half, __m256i sums[3])
{
    const sa_row_pair first = row->source.first, pairs = has_chroma(v) ? row->source.pairs : first;
    __m256i upper[3], lower[3];
    convert(v, m, step, row->layers, 4 * half, first.upper, pairs.upper, upper);
    if (row->kind != ONE_ROW)
        convert(v, m, step, row->layers, 4 * half, first.lower,
                row->kind == ONE_CHROMA_ROW ? pairs.upper : pairs.lower, lower);
    for (int k = 0; k < 3; k++) {
        __m256i column = row->kind == ONE_ROW
                             ? _mm256_and_si256(upper[k], _mm256_set1_epi16((int16_t)0xFF00))
                             : _mm256_add_epi16(_mm256_maddubs_epi16(row->upper_weight, upper[k]),
                                                _mm256_maddubs_epi16(row->lower_weight, lower[k]));
        sums[k] = _mm256_srai_epi32(_mm256_madd_epi16(column, load(step->weights[8 * half])), 8);
    }
}

SA_INLINE void prefetch_source(variant v, const sa_source_rows *next, size_t offset)
{
    __builtin_prefetch(next->first.upper + offset);
    __builtin_prefetch(next->first.lower + offset);
    if (has_chroma(v)) {
        __builtin_prefetch(next->pairs.upper + offset);
        __builtin_prefetch(next->pairs.lower + offset);
    }
}

SA_INLINE void make_row(variant v, const matrix *m, const store_constants *c,
                        const sa_image_rows *rows, size_t y, row_kind kind, unsigned layers)
{
    const sa_source_rows source = sa_source_rows_at(rows, v.layout, rows->first_row + y);
    const sa_source_rows next = sa_source_rows_at(rows, v.layout, rows->first_row + y + 1);
    const unsigned vertical = source.first.vertical;
    const row_work row = {kind, layers, source, _mm256_set1_epi16((int16_t)((256 - vertical) << 8)),
                          _mm256_set1_epi16((int16_t)(vertical << 8))};
    const sa_resize_step *step = rows->resize->steps;
    const size_t width = rows->width, last = width - SA_STEP_PIXELS;
    uint8_t *out = rows->out + y * rows->out_stride;
    for (size_t x = 0; x < width; x += SA_STEP_PIXELS, step++) {
        __m256i sums[2][3], levels[3];
        for (size_t half = 0; half < 2; half++) {
            prefetch_source(v, &next, step->layers[0].offsets[4 * half]);
            blend(v, m, &row, step, half, sums[half]);
        }
        // Adding 0x8080 rounds, and makes the level unsigned again.
        for (int k = 0; k < 3; k++)
            levels[k] =
                _mm256_and_si256(_mm256_add_epi16(_mm256_packs_epi32(sums[0][k], sums[1][k]),
                                                  _mm256_set1_epi16((int16_t)0x8080)),
                                 _mm256_set1_epi16((int16_t)0xFF00));
        store_levels(v, c, out, x < last ? x : last, levels);
    }
}

SA_INLINE void convert_rows(variant v, const sa_image_params *params, const sa_image_rows *rows)
{
    const matrix m = matrix_of(params);
    store_constants c;
    prepare_stores(v, params, rows, &c);
    for (size_t y = 0; y < rows->rows; y++) {
        const sa_source_rows source = sa_source_rows_at(rows, v.layout, rows->first_row + y);
        const unsigned layers = rows->resize->layers;
        if (source.first.vertical == 0)
            make_row(v, &m, &c, rows, y, ONE_ROW, layers);
        else if (layers == 2)
            make_row(v, &m, &c, rows, y, TWO_ROWS, 2);
        else if (has_chroma(v) && source.pairs.upper == source.pairs.lower)
            make_row(v, &m, &c, rows, y, ONE_CHROMA_ROW, 1);
        else
            make_row(v, &m, &c, rows, y, TWO_ROWS, 1);
    }
}

void sa_image_resize_avx2(const sa_image_params *params, const sa_image_rows *rows)
{
    if (rows->resize->layers == 0)
        sa_image_convert_scalar(params, rows);
    else
        resize_by_params(params, rows);
}
