#include "nn/attention/cache.h"

#include <inttypes.h>

#include "base/arith.h"
#include "nn/drivers/strided.h"

uint8_t *sa_attention_element(const sa_op_run *run, const sa_view *view, size_t batch, size_t head,
                              size_t token)
{
    const size_t offset = batch * (size_t)view->strides[SA_BATCH] +
                          head * (size_t)view->strides[SA_HEAD] +
                          token * (size_t)view->strides[SA_TOKEN];
    return sa_op_data(run, view) + sa_dtype_bytes(view->type, offset);
}

static int64_t table_entry(const sa_op_run *run, size_t batch, size_t index)
{
    const sa_view *table = &((const sa_attention *)run->plan->state)->block_table;
    return sa_load_index(ACL_INT32, sa_op_data(run, table), 1,
                         batch * (size_t)table->strides[0] + index * (size_t)table->strides[1]);
}

// Tokens that are neighbours in a cache.
typedef struct segment {
    size_t outer; // The batch, or the block.
    size_t token, count;
} segment;

static segment segment_at(const sa_op_run *run, bool paged, size_t batch, size_t token, size_t end)
{
    const sa_attention *plan = run->plan->state;
    if (!paged)
        return (segment){batch, token, end - token};
    // The program may have changed the entry since it was checked.
    const size_t block = sa_min((size_t)table_entry(run, batch, token / plan->block_size),
                                (size_t)plan->keys.views->dims[SA_BATCH] - 1);
    return (segment){block, token % plan->block_size,
                     sa_min(end - token, plan->block_size - token % plan->block_size)};
}

static segment rows_at(const sa_op_run *run, const sa_cache *cache, size_t batch, size_t token,
                       size_t end)
{
    const sa_attention *plan = run->plan->state;
    return segment_at(run, plan->block_table.name, cache->view_count > 1 ? 0 : batch, token, end);
}

sa_weights sa_cache_rows(const sa_cache_head *self, size_t token, size_t end)
{
    const sa_view *view = sa_cache_view(self->cache, self->batch);
    const segment rows = rows_at(self->run, self->cache, self->batch, token, end);
    return (sa_weights){view->type,
                        sa_attention_element(self->run, view, rows.outer, self->head, rows.token),
                        sa_dtype_bytes(view->type, (size_t)view->strides[SA_TOKEN]), rows.count};
}

void sa_cache_load_by_token(const sa_cache_head *self, const sa_view *view, size_t token,
                            size_t end, float *out)
{
    for (segment part; token < end; token += part.count, out += part.count) {
        part = segment_at(self->run, self->cache->paged_scales, self->batch, token, end);
        sa_load_floats(out, view->type,
                       sa_attention_element(self->run, view, part.outer, self->head, part.token),
                       (size_t)view->strides[SA_TOKEN], part.count);
    }
}

void sa_cache_load_by_channel(const sa_cache_head *self, const sa_view *view, float *out)
{
    sa_load_floats(out, view->type, sa_attention_element(self->run, view, 0, self->head, 0),
                   (size_t)view->strides[SA_CHANNEL], (size_t)self->cache->views->dims[SA_CHANNEL]);
}

static void note_segment(const sa_op_run *run, const sa_view *view, segment part)
{
    const sa_attention *plan = run->plan->state;
    sa_view used = sa_view_slice(view, SA_BATCH, (int64_t)part.outer, 1);
    used = sa_view_slice(&used, SA_TOKEN, (int64_t)part.token, (int64_t)part.count);
    const bool some_are_left_out = plan->mask.name || plan->pse.name ||
                                   plan->before < SA_UNBOUNDED || plan->after < SA_UNBOUNDED;
    sa_op_note_part(run, &used, some_are_left_out);
}

static void note_cache(const sa_op_run *run, const sa_cache *cache, size_t batch, size_t length)
{
    segment part;
    for (size_t token = 0; token < length; token += part.count)
        note_segment(run, sa_cache_view(cache, batch),
                     part = rows_at(run, cache, batch, token, length));
    const sa_view *factors[] = {&cache->scale, &cache->offset};
    for (size_t i = 0; i < SA_COUNT(factors) && factors[i]->name; i++) {
        if (!cache->by_token && batch == 0)
            sa_op_note_part(run, factors[i], false);
        for (size_t token = 0; cache->by_token && token < length; token += part.count)
            note_segment(run, factors[i],
                         part = segment_at(run, cache->paged_scales, batch, token, length));
    }
}

static void note_batch(const sa_op_run *run, size_t batch)
{
    const sa_attention *plan = run->plan->state;
    const size_t length = sa_key_length(plan, batch);
    note_cache(run, &plan->keys, batch, length);
    note_cache(run, &plan->values, batch, length);
    const sa_view *by_query[] = {&plan->query, &plan->pse, &plan->mask};
    for (size_t i = 0; i < SA_COUNT(by_query); i++) {
        if (!by_query[i]->name)
            continue;
        sa_view used = sa_view_slice(by_query[i], SA_BATCH, (int64_t)batch, 1);
        used = sa_view_slice(&used, SA_TOKEN, 0, (int64_t)sa_query_length(plan, batch));
        if (i > 0)
            used = sa_view_slice(&used, SA_CHANNEL, 0, (int64_t)length);
        sa_op_note_part(run, &used, false);
    }
    if (plan->block_table.name) {
        sa_view row = sa_view_select(&plan->block_table, 0, (int64_t)batch);
        row = sa_view_slice(&row, 0, 0, (int64_t)sa_div_up(length, plan->block_size));
        sa_op_note_part(run, &row, false);
    }
}

aclError sa_cache_check(const sa_op_run *run)
{
    const sa_attention *plan = run->plan->state;
    const size_t batches = (size_t)plan->query.dims[SA_BATCH];
    const int64_t blocks = plan->keys.views->dims[SA_BATCH];
    for (size_t batch = 0; plan->block_table.name && batch < batches; batch++) {
        for (size_t i = 0; i < sa_div_up(sa_key_length(plan, batch), plan->block_size); i++) {
            const int64_t block = table_entry(run, batch, i);
            if (block < 0 || block >= blocks)
                return SA_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                               "%s[%zu][%zu] is %" PRId64 "; it must be from 0 to %" PRId64
                               ", since the cache has %" PRId64 " blocks. Nothing was written",
                               plan->block_table.name, batch, i, block, blocks - 1, blocks);
        }
    }
    for (size_t batch = 0; run->accesses && batch < batches; batch++)
        note_batch(run, batch);
    return ACL_SUCCESS;
}
