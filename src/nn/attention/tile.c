#include "nn/attention/tile.h"

#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "nn/attention/mask.h"
#include "nn/drivers/strided.h"

// The two forms of the matrix kernel sum in different orders here, so the choice must not depend on
// the tile, whose size depends on the number of threads.
static bool is_direct(const sa_attention *plan)
{
    return sa_matmul_can_be_direct(plan->group * (size_t)plan->query.dims[SA_TOKEN],
                                   (size_t)plan->query.dims[SA_CHANNEL]);
}

// Lays the arrays out after the struct, and returns the size of it all. `work` may be NULL.
static size_t lay_out(sa_attention_work *work, size_t rows, size_t channels)
{
    const size_t pitch = sa_matmul_pitch(sa_min(channels, PTRDIFF_MAX));
    sa_plan parts = {0};
    sa_plan_add_scratch(&parts, 1, sizeof *work);
    const size_t counts[] = {rows, rows, 1, 1, 1, SA_KEY_BLOCK, SA_KEY_BLOCK / 2};
    float *arrays[SA_COUNT(counts)];
    for (size_t i = 0; i < SA_COUNT(counts); i++) {
        const size_t offset = sa_plan_add_scratch(&parts, pitch, counts[i] * sizeof(float));
        arrays[i] = work ? (float *)((uint8_t *)work + offset) : NULL;
    }
    const size_t buffer_at = sa_plan_add_scratch(&parts, sa_matmul_buffer_rows(rows, pitch),
                                                 SA_MATMUL_WIDEST_TILE * sizeof(float));
    if (work) {
        work->buffer = (float *)((uint8_t *)work + buffer_at);
        work->queries = (sa_packed_rows){arrays[0], work->rows, channels, is_direct(work->plan),
                                         .one_chain = true};
        work->sums = arrays[1];
        work->row = arrays[2];
        work->scales = arrays[3];
        work->offsets = arrays[4];
        work->staged = arrays[5];
        work->decoded = (uint16_t *)arrays[6];
    }
    return parts.scratch;
}

size_t sa_attention_tile_scratch(size_t rows, size_t channels)
{
    return lay_out(NULL, rows, channels);
}

static void fill(float *values, size_t count, float value)
{
    for (size_t i = 0; i < count; i++)
        values[i] = value;
}

static void load_channel_params(sa_attention_work *work, const sa_cache_head *head)
{
    const sa_cache *cache = head->cache;
    fill(work->scales, work->channels, 1);
    fill(work->offsets, work->channels, 0);
    if (cache->scale.name && !cache->by_token)
        sa_cache_load_by_channel(head, &cache->scale, work->scales);
    if (cache->offset.name && !cache->by_token)
        sa_cache_load_by_channel(head, &cache->offset, work->offsets);
}

static uint8_t *row_of(const sa_attention_work *work, const sa_view *view, size_t row)
{
    const sa_attention_tile *tile = &work->tile;
    return sa_attention_element(work->run, view, tile->batch, tile->first_head + row % tile->heads,
                                tile->first_token + row / tile->heads);
}

// The keys' scales go into the query if they vary by channel, and their offsets into one number.
static void load_queries(sa_attention_work *work)
{
    const sa_view *query = &work->plan->query;
    const sa_cache *keys = &work->plan->keys;
    const sa_reduce_kernels *kernels = work->kernels->reduce;
    const size_t count = work->channels;
    const float gain = sa_decoding_gain(keys->views->type);
    if (keys->scale.name)
        load_channel_params(work, &work->keys);
    for (size_t row = 0; row < work->rows; row++) {
        float *q = work->row;
        sa_load_floats(q, query->type, row_of(work, query, row), (size_t)query->strides[SA_CHANNEL],
                       count);
        if (keys->scale.name)
            kernels->normalise(q, q, count, 0, gain, work->scales, NULL);
        work->kernels->matmul->pack(&work->queries, row, q);
        if (keys->offset.name)
            kernels->normalise(q, q, count, 0, 1 / gain, keys->by_token ? NULL : work->offsets,
                               NULL);
        work->states[row] = (sa_row_state){
            -INFINITY, .key_shift = keys->offset.name ? (float)kernels->sum(q, count) : 0};
    }
}

// Returns rows that the kernels can read: with contiguous channels, and of a type that they widen.
static sa_weights readable(const sa_attention_work *work, const sa_cache_head *head,
                           sa_weights rows)
{
    const size_t size = sa_dtype_size(rows.type), row_bytes = work->channels * size;
    const size_t step = (size_t)sa_cache_view(head->cache, head->batch)->strides[SA_CHANNEL] * size;
    const bool decodes = sa_dtype_in(rows.type, SA_FLOAT8_TYPES);
    if (step != size && work->channels > 1) {
        uint8_t *dense = decodes ? (uint8_t *)work->staged : (uint8_t *)work->decoded;
        for (size_t j = 0; j < rows.count; j++)
            sa_copy_items(dense + j * row_bytes, size, rows.data + j * rows.stride, step,
                          work->channels, size);
        rows = (sa_weights){rows.type, dense, row_bytes, rows.count, .prefetch = dense};
    }
    if (!decodes)
        return rows;
    work->kernels->attention->decode(work->decoded, &rows, work->channels);
    return (sa_weights){sa_decoded_type(rows.type), (const uint8_t *)work->decoded,
                        work->channels * sizeof(uint16_t), rows.count, .prefetch = rows.prefetch};
}

// While the keys of a block are read, its values are prefetched, and then the next block's keys.
static void make_scores(sa_attention_work *work, const sa_key_block *block)
{
    const size_t end = block->start + block->end;
    sa_weights rows;
    for (size_t key = block->start + block->first; key < end; key += rows.count) {
        rows = sa_cache_rows(&work->keys, key, end);
        rows.prefetch = sa_cache_rows(&work->values, key, end).data;
        rows = readable(work, &work->keys, rows);
        work->kernels->matmul->multiply(work->scores[0] + (key - block->start), SA_SCORE_PITCH,
                                        &work->queries, &rows, work->buffer);
    }
}

static void load_token_params(sa_attention_work *work, const sa_key_block *block)
{
    const size_t first = block->start + block->first, end = block->start + block->end;
    const sa_cache *keys = &work->plan->keys, *values = &work->plan->values;
    if (keys->by_token) {
        float *factors = work->key_factors + block->first;
        sa_cache_load_by_token(&work->keys, &keys->scale, first, end, factors);
        work->kernels->reduce->normalise(factors, factors, end - first, 0, work->plan->scale, NULL,
                                         NULL);
    }
    if (keys->by_token && keys->offset.name)
        sa_cache_load_by_token(&work->keys, &keys->offset, first, end,
                               work->key_offsets + block->first);
    if (values->by_token)
        sa_cache_load_by_token(&work->values, &values->scale, first, end,
                               work->value_factors + block->first);
    if (values->by_token && values->offset.name)
        sa_cache_load_by_token(&work->values, &values->offset, first, end,
                               work->value_offsets + block->first);
}

// Turns a row's scores into the weights of its values.
static void soften_row(sa_attention_work *work, size_t row, size_t count)
{
    const sa_reduce_kernels *reduce = work->kernels->reduce;
    const sa_attention_kernels *kernels = work->kernels->attention;
    sa_row_state *state = &work->states[row];
    float *scores = work->scores[row], *sums = work->sums + row * work->width;
    kernels->adjust(scores, count, state->key_shift, work->key_offsets, work->key_factors,
                    state->bias);
    const float maximum = reduce->maximum(scores, count);
    if (maximum > state->maximum && state->maximum > -INFINITY) {
        const float factor = (float)sa_math_exp((double)state->maximum - maximum);
        reduce->normalise(sums, sums, work->width, 0, factor, NULL, NULL);
        state->sum *= factor;
        state->value_shift *= factor;
    }
    state->maximum = maximum > state->maximum ? maximum : state->maximum;
    state->sum +=
        reduce->exp_and_sum(scores, scores, count, state->maximum > -INFINITY ? state->maximum : 0);
    if (work->plan->values.by_token)
        kernels->weigh(scores, scores, work->value_factors, count);
    if (work->plan->values.by_token && work->plan->values.offset.name) {
        kernels->weigh(work->products, scores, work->value_offsets, count);
        state->value_shift += reduce->sum(work->products, count);
    }
}

static sa_weights stage_as_floats(const sa_attention_work *work, const sa_weights *rows)
{
    const size_t pitch = sa_matmul_pitch(work->channels);
    for (size_t j = 0; j < rows->count; j++) {
        float *row = work->staged + j * pitch;
        work->kernels->map->convert(ACL_FLOAT, row, rows->type, rows->data + j * rows->stride,
                                    work->channels);
        fill(row + work->channels, work->width - work->channels, 0);
    }
    return (sa_weights){ACL_FLOAT, (const uint8_t *)work->staged, pitch * sizeof(float),
                        rows->count};
}

static bool are_finite(const sa_attention_work *work, const sa_weights *staged)
{
    double total = 0;
    for (size_t j = 0; j < staged->count; j++)
        total += work->kernels->reduce->sum((const float *)(staged->data + j * staged->stride),
                                            work->width);
    return isfinite(total);
}

// A weight of 0 does not hide an infinity or a NaN, which a stale row of the cache may hold.
static void add_seen_values(sa_attention_work *work, sa_weights staged, size_t first)
{
    const size_t end = first + staged.count;
    staged.count = 1;
    for (size_t j = first; j < end; j++, staged.data += staged.stride)
        for (size_t row = 0; row < work->rows; row++)
            if (work->states[row].bias[j] != -INFINITY)
                work->kernels->attention->accumulate(work->sums + row * work->width,
                                                     &work->scores[row][j], 0, 1, &staged,
                                                     work->width);
}

static void add_values(sa_attention_work *work, const sa_key_block *block)
{
    const size_t end = block->start + block->end;
    sa_weights rows;
    for (size_t key = block->start + block->first; key < end; key += rows.count) {
        rows = sa_cache_rows(&work->values, key, end);
        const size_t next = key + SA_KEY_BLOCK;
        rows.prefetch =
            next < work->key_length ? sa_cache_rows(&work->keys, next, next + 1).data : rows.data;
        rows = readable(work, &work->values, rows);
        const bool may_be_stale = block->has_gaps && rows.type != ACL_INT8;
        if (may_be_stale || work->rows > 2 * SA_MATMUL_FEW_ROWS || work->width != work->channels)
            rows = stage_as_floats(work, &rows);
        if (may_be_stale && !are_finite(work, &rows))
            add_seen_values(work, rows, key - block->start);
        else
            work->kernels->attention->accumulate(work->sums, work->scores[0] + (key - block->start),
                                                 SA_SCORE_PITCH, work->rows, &rows, work->width);
    }
}

static void store_rows(sa_attention_work *work)
{
    const sa_attention *plan = work->plan;
    const sa_reduce_kernels *kernels = work->kernels->reduce;
    const float gain = sa_decoding_gain(plan->values.views->type);
    load_channel_params(work, &work->values);
    for (size_t row = 0; row < work->tile.heads * work->tile.tokens; row++) {
        const sa_row_state *state = &work->states[row];
        float *out = work->row, lse = -INFINITY;
        if (row < work->rows && state->sum != 0) {
            // Adding the offsets, even of 0, also makes a zero positive, however it came about.
            kernels->normalise(out, work->sums + row * work->width, work->channels,
                               (float)(-state->value_shift / gain), (float)(gain / state->sum),
                               NULL, work->offsets);
            kernels->normalise(out, out, work->channels, 0, 1, work->scales, NULL);
            lse = plan->lse.name ? (float)(state->maximum + sa_math_log(state->sum)) : 0;
        } else {
            fill(out, work->channels, 0);
        }
        sa_store_floats(plan->out.type, row_of(work, &plan->out, row),
                        (size_t)plan->out.strides[SA_CHANNEL], out, work->channels);
        if (plan->lse.name)
            sa_store_floats(ACL_FLOAT, row_of(work, &plan->lse, row), 1,
                            (float[]){isnan(lse) ? NAN : lse}, 1);
    }
}

static void attend(sa_attention_work *work)
{
    load_queries(work);
    memset(work->sums, 0, work->rows * work->width * sizeof(float));
    fill(work->zeros, SA_KEY_BLOCK, 0);
    fill(work->key_factors, SA_KEY_BLOCK, work->plan->scale);
    fill(work->key_offsets, SA_KEY_BLOCK, 1);
    const sa_key_block window = sa_attention_window(work);
    for (size_t start = window.first / SA_KEY_BLOCK * SA_KEY_BLOCK; start < window.end;
         start += SA_KEY_BLOCK) {
        const sa_key_block block = sa_attention_mask_block(work, start);
        if (block.first >= block.end)
            continue;
        make_scores(work, &block);
        load_token_params(work, &block);
        for (size_t row = 0; row < work->rows; row++)
            soften_row(work, row, block.end);
        add_values(work, &block);
    }
}

void sa_attention_run_tile(const sa_op_run *run, sa_attention_tile tile, uint8_t *scratch)
{
    const sa_attention *plan = run->plan->state;
    sa_attention_work *work = (sa_attention_work *)scratch;
    const size_t length = sa_query_length(plan, tile.batch), head = tile.first_head / plan->group;
    work->run = run;
    work->plan = plan;
    work->kernels = sa_kernels_get();
    work->tile = tile;
    work->keys = (sa_cache_head){run, &plan->keys, tile.batch, head};
    work->values = (sa_cache_head){run, &plan->values, tile.batch, head};
    work->rows = tile.heads * sa_min(tile.tokens, length - sa_min(length, tile.first_token));
    work->key_length = sa_key_length(plan, tile.batch);
    work->channels = (size_t)plan->query.dims[SA_CHANNEL];
    work->width = sa_div_up(work->channels, 16) * 16;
    lay_out(work, tile.heads * tile.tokens, work->channels);
    if (work->rows > 0)
        attend(work);
    store_rows(work);
}
