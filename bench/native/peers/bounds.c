// The bandwidth bounds: each moves the bytes that its case must move, and computes nothing.
// Built once for each choice of STREAM (stores bypass the caches) and PREFETCH.
#include <string.h>
#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "../scatter.h"

#if defined(__AVX512F__)
enum { WIDTH = 64 };
#elif defined(__AVX2__)
enum { WIDTH = 32 };
#else
enum { WIDTH = 16 };
#endif
enum { LINE = 64, READ_AHEAD = 4096, WRITE_AHEAD = 1024 };

typedef long long vector __attribute__((vector_size(WIDTH)));

static vector load(const void *from)
{
    vector value;
    memcpy(&value, from, sizeof value);
    return value;
}

static vector load_line(const uint8_t *from)
{
    if (PREFETCH)
        __builtin_prefetch(from + READ_AHEAD);
    vector mixed = load(from);
    for (int i = WIDTH; i < LINE; i += WIDTH)
        mixed ^= load(from + i);
    return mixed;
}

static void store(vector *to, vector value)
{
#if STREAM && defined(__AVX512F__)
    _mm512_stream_si512((void *)to, value);
#elif STREAM && defined(__AVX2__)
    _mm256_stream_si256(to, value);
#else
    *to = value;
#endif
}

// Every case's rows are whole, aligned cache lines.
static void store_line(uint8_t *to, vector value)
{
    if (PREFETCH && !STREAM)
        __builtin_prefetch(to + WRITE_AHEAD, 1);
    for (int i = 0; i < LINE; i += WIDTH)
        store((vector *)(to + i), value);
}

static bool finish_stores(void)
{
#if STREAM && defined(__AVX2__)
    _mm_sfence();
#endif
    return true;
}

static void narrow_head(const scatter_work *work, head_run head)
{
    (void)work;
    const uint8_t *from = (const uint8_t *)head.from;
    for (int64_t i = 0; i < head.tokens * head.dim; i += LINE)
        store_line(head.to + i, load_line(from + 2 * i) ^ load_line(from + 2 * i + LINE));
}

static bool scatter_step(const void *work, turn part)
{
    for_each_head(work, part, narrow_head);
    return finish_stores();
}

double time_scatter_bound(const scatter_work *work, batch run)
{
    return repeat(scatter_step, work, run);
}

static bool dequant_step(const void *context, turn part)
{
    const dequant_work *work = context;
    const uint8_t *from = work->codes.data;
    uint8_t *to = work->values.data;
    const range lines = share_of(work->codes.shape[0] * work->codes.strides[0] / LINE, part);
    for (int64_t i = lines.begin * LINE; i < lines.end * LINE; i += LINE) {
        const vector value = load_line(from + i);
        store_line(to + 2 * i, value);
        store_line(to + 2 * i + LINE, value);
    }
    return finish_stores();
}

double time_dequant_bound(const dequant_work *work, batch run)
{
    return repeat(dequant_step, work, run);
}

// Here STREAM says whether the caches are read in one stream each, or in four.
static bool attention_step(const void *context, turn part)
{
    enum { STREAMS = STREAM ? 4 : 1 };
    const attention_work *work = context;
    const uint8_t *keys = work->keys.data, *values = work->values.data;
    const int64_t lines = work->keys.shape[0] * work->keys.strides[0] / LINE / STREAMS;
    const range own = share_of(lines, part);
    vector mixed = {0};
    for (int64_t line = own.begin; line < own.end; line++)
        for (int64_t at = line; at < STREAMS * lines; at += lines)
            mixed ^= load_line(keys + at * LINE) ^ load_line(values + at * LINE);
    memcpy(work->out.data, &mixed, sizeof mixed);
    return true;
}

double time_attention_bound(const attention_work *work, batch run)
{
    return repeat(attention_step, work, run);
}

static vector load_row(const uint8_t *from, int64_t bytes)
{
    vector mixed = {0};
    for (int64_t i = 0; i + LINE <= bytes; i += LINE)
        mixed ^= load_line(from + i);
    return mixed ^ load(from + bytes - WIDTH);
}

// The source rows that have a weight in row `y` of the picture.
static range rows_under(const image_work *work, int64_t y)
{
    const int64_t from = work->crop.height, to = work->picture.height;
    const int64_t scaled = (2 * y + 1) * from - to, position = scaled > 0 ? scaled : 0;
    const int64_t first = position / (2 * to);
    const bool two = position % (2 * to) != 0 && first + 1 < from;
    return (range){work->crop.top + first, work->crop.top + first + 1 + two};
}

// Loads those of `rows` that come after `*last`, the row that was loaded before.
static vector load_rows(const image_work *work, int64_t image, range rows, int64_t *last)
{
    const int64_t pixel = work->is_nv12 ? 1 : 3, stride = work->source_width * pixel;
    const int64_t plane = stride * work->source_height, bytes = work->crop.width * pixel;
    const uint8_t *source =
        work->source + image * (work->is_nv12 ? plane * 3 / 2 : plane) + work->crop.left * pixel;
    vector mixed = {0};
    for (int64_t y = rows.begin > *last ? rows.begin : *last + 1; y < rows.end; *last = y++) {
        mixed ^= load_row(source + y * stride, bytes);
        if (work->is_nv12 && (*last < 0 || y / 2 != *last / 2))
            mixed ^= load_row(source + plane + y / 2 * stride, bytes);
    }
    return mixed;
}

static bool image_step(const void *context, turn part)
{
    const image_work *work = context;
    const int64_t stride = work->output_width * (int64_t)sizeof(float);
    const int64_t plane = stride * work->output_height;
    const range rows = share_of(work->output_height, part);
    vector mixed = {0};
    for (int64_t image = 0; image < work->images; image++) {
        uint8_t *output = (uint8_t *)work->output + image * 3 * plane;
        int64_t last = -1;
        for (int64_t y = rows.begin; y < rows.end; y++) {
            const int64_t inner = y - work->picture.top;
            if (inner >= 0 && inner < work->picture.height)
                mixed ^= load_rows(work, image, rows_under(work, inner), &last);
            for (int64_t x = y * stride; x < (y + 1) * stride; x += LINE)
                for (int channel = 0; channel < 3; channel++)
                    store_line(output + channel * plane + x, mixed);
        }
    }
    return finish_stores();
}

double time_image_bound(const image_work *work, batch run)
{
    return repeat(image_step, work, run);
}
