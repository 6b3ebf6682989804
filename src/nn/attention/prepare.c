// Checks the arguments, and gives every tensor the dimensions of plan.h.
#include "nn/attention/prepare.h"

#include <string.h>

#include "base/arith.h"
#include "nn/attention/driver.h"
#include "nn/attention/scales.h"
#include "nn/validate.h"

typedef enum input_layout { BSH, BSND, BNSD, BNSD_BSND } input_layout;
typedef enum sparse_mode {
    DEFAULT_MASK,
    FULL_MASK,
    CAUSAL_FROM_START,
    CAUSAL_FROM_END,
    BAND
} sparse_mode;

enum { TRIANGLE_SIDE = 2048 };

typedef struct preparation {
    sa_plan *plan;
    sa_attention *self;
    const sa_attention_signature *at;
    input_layout layout;
    int64_t heads, cache_heads;
    int64_t longest; // Of the keys' lengths.
} preparation;

static sa_value argument(const preparation *work, size_t index)
{
    return index ? work->plan->args[index] : (sa_value){.array = {0}};
}

static sa_view *given(const preparation *work, size_t index)
{
    return index && work->plan->args[index].view->name ? work->plan->args[index].view : NULL;
}

static aclnnStatus read_layout(preparation *work)
{
    static const char *const names[] = {"BSH", "BSND", "BNSD", "BNSD_BSND"};
    const char *name = argument(work, work->at->layout).string;
    for (work->layout = BSH; work->layout <= BNSD_BSND; work->layout++)
        if (strcmp(name ? name : "BSH", names[work->layout]) == 0)
            return ACLNN_SUCCESS;
    return SA_NN_INVALID("inputLayout is \"%.32s\"; it must be BSH, BSND, BNSD or BNSD_BSND", name);
}

static aclnnStatus read_heads(preparation *work)
{
    SA_TRY(sa_validate_integer(work->plan, work->at->heads, 1, INT64_MAX));
    const int64_t cache_heads = argument(work, work->at->cache_heads).integer;
    work->heads = argument(work, work->at->heads).integer;
    work->cache_heads = cache_heads ? cache_heads : work->heads;
    if (cache_heads < 0 || work->heads % work->cache_heads != 0)
        return SA_NN_INVALID("numKeyValueHeads is %" PRId64
                             "; it must be 0, or divide numHeads, %" PRId64,
                             cache_heads, work->heads);
    work->self->group = (size_t)(work->heads / work->cache_heads);
    return ACLNN_SUCCESS;
}

static aclnnStatus to_bnsd(sa_view *view, input_layout layout, int64_t heads)
{
    SA_TRY(sa_validate_rank(view, layout == BSH ? 3 : 4, layout == BSH ? 3 : 4));
    if (layout == BSH ? view->dims[2] % heads != 0 : view->dims[layout == BSND ? 2 : 1] != heads)
        return SA_NN_INVALID("%s has shape %s; dimension %d must be %s%" PRId64
                             ", as numHeads and numKeyValueHeads say",
                             view->name, sa_view_shape(view).text, layout <= BSND ? 2 : 1,
                             layout == BSH ? "a multiple of " : "", heads);
    if (layout == BSH)
        *view = sa_view_split(view, 2, heads, view->dims[2] / heads);
    if (layout <= BSND)
        *view = sa_view_move_axis(view, 2, SA_HEAD);
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_query(preparation *work)
{
    sa_view *query = work->plan->views, *out = given(work, work->at->out);
    SA_TRY(sa_validate_same_type(out, query));
    const sa_view shape =
        work->layout == BNSD_BSND && query->rank == 4 ? sa_view_move_axis(query, 1, 2) : *query;
    SA_TRY(to_bnsd(query, work->layout, work->heads));
    SA_TRY(sa_validate_output_shape(out, shape.rank, shape.dims));
    SA_TRY(to_bnsd(out, work->layout == BNSD_BSND ? BSND : work->layout, work->heads));
    if (work->at->one_query && query->dims[SA_TOKEN] != 1)
        return SA_NN_INVALID("query has %" PRId64 " tokens; it must have 1", query->dims[SA_TOKEN]);
    work->self->query = *query;
    work->self->out = *out;
    sa_view *lse = given(work, work->at->lse);
    if (!argument(work, work->at->wants_lse).integer) {
        if (lse)
            lse->count = 0;
        return ACLNN_SUCCESS;
    }
    if (!lse)
        return SA_FAIL(ACLNN_ERR_PARAM_NULLPTR,
                       "softmaxLse must not be NULL if softmaxLseFlag is set");
    SA_TRY(sa_validate_type(lse, SA_TYPE(FLOAT), ""));
    SA_TRY(sa_validate_output_shape(
        lse, 4, (int64_t[]){query->dims[SA_BATCH], work->heads, query->dims[SA_TOKEN], 1}));
    work->self->lse = *lse;
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_member(const preparation *work, sa_view *key, sa_view *value, int64_t batch)
{
    const sa_view *query = &work->self->query;
    const bool paged = given(work, work->at->block_table);
    const uint64_t plain = work->at->lenient ? SA_HALF_TYPES : UINT64_C(1) << query->type;
    SA_TRY(sa_validate_type(
        key, plain | (work->at->scales || work->at->lenient ? SA_TYPE(INT8) | SA_FLOAT8_TYPES : 0),
        ""));
    SA_TRY(sa_validate_same_type(key, work->self->keys.views));
    SA_TRY(sa_validate_like(value, key));
    const sa_view original = *key;
    const input_layout layout = !paged ? work->layout : key->rank == 3 ? BSH : BNSD;
    SA_TRY(to_bnsd(key, layout, work->cache_heads));
    SA_TRY(to_bnsd(value, layout, work->cache_heads));
    if (key->dims[SA_CHANNEL] != query->dims[SA_CHANNEL] ||
        (!paged && key->dims[SA_BATCH] != batch))
        return SA_NN_INVALID("key has shape %s; it must have heads of %" PRId64
                             " channels, as query has, and unless it is paged a batch of %" PRId64,
                             sa_view_shape(&original).text, query->dims[SA_CHANNEL], batch);
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_caches(preparation *work)
{
    const bool lists = work->plan->op->params[work->at->key].kind == SA_INPUT_LIST;
    const sa_value key = argument(work, work->at->key), value = argument(work, work->at->value);
    sa_view *keys = lists ? key.list.views : key.view,
            *values = lists ? value.list.views : value.view;
    const size_t count = lists ? key.list.count : 1,
                 batch = (size_t)work->self->query.dims[SA_BATCH];
    if (lists && (count == 0 || value.list.count != count ||
                  (count > 1 && (count != batch || given(work, work->at->block_table)))))
        return SA_NN_INVALID("key and value have %zu and %zu members; each must have 1, or unless "
                             "they are paged one for each of the %zu batches",
                             count, value.list.count, batch);
    work->self->keys = (sa_cache){keys, count};
    work->self->values = (sa_cache){values, count};
    for (size_t i = 0; i < count; i++)
        SA_TRY(plan_member(work, &keys[i], &values[i], count > 1 ? 1 : (int64_t)batch));
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_pages(preparation *work)
{
    sa_attention *self = work->self;
    const sa_view *table = given(work, work->at->block_table);
    if (!table)
        return ACLNN_SUCCESS;
    const int64_t size = self->keys.views->dims[SA_TOKEN];
    if (argument(work, work->at->block_size).integer != size || size == 0)
        return SA_NN_INVALID("blockSize is %" PRId64
                             "; it must be positive, and that of key's blocks, %" PRId64,
                             argument(work, work->at->block_size).integer, size);
    if (table->dims[0] != self->query.dims[SA_BATCH])
        return SA_NN_INVALID("%s has shape %s; it must have a row for each of the %" PRId64
                             " batches",
                             table->name, sa_view_shape(table).text, self->query.dims[SA_BATCH]);
    if (argument(work, work->at->key_lengths).array.count == 0)
        return SA_NN_INVALID("%s is NULL or empty; a paged cache needs the lengths of its keys",
                             work->plan->op->params[work->at->key_lengths].name);
    self->block_table = *table;
    self->block_size = (size_t)size;
    return ACLNN_SUCCESS;
}

static aclnnStatus check_length(const preparation *work, size_t index, size_t batch, int64_t most)
{
    const sa_array lengths = argument(work, index).array;
    const char *name = work->plan->op->params[index].name;
    const size_t batches = (size_t)work->self->query.dims[SA_BATCH],
                 at = lengths.count > 1 ? batch : 0;
    if (lengths.count > 1 && lengths.count < batches)
        return SA_NN_INVALID(
            "%s has %zu values; it must have 1, or one for each of the %zu batches", name,
            lengths.count, batches);
    if (lengths.count > 0 && (lengths.values[at] < 0 || lengths.values[at] > most))
        return SA_NN_INVALID("%s[%zu] is %" PRId64 "; it must be from 0 to %" PRId64
                             ", the tokens that there is room for",
                             name, at, lengths.values[at], most);
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_lengths(preparation *work)
{
    sa_attention *self = work->self;
    const size_t query_index = self->query.dims[SA_TOKEN] == 1 ? 0 : work->at->query_lengths;
    self->query_lengths = argument(work, query_index).array;
    self->key_lengths = argument(work, work->at->key_lengths).array;
    // Batches that are all alike are checked once, however many there are.
    const size_t distinct =
        sa_max(sa_max(self->query_lengths.count, self->key_lengths.count), self->keys.view_count);
    for (size_t batch = 0; batch < sa_min(distinct, (size_t)self->query.dims[SA_BATCH]); batch++) {
        const int64_t room =
            self->block_table.name
                ? sa_dim_of(sa_mul_saturating((size_t)self->block_table.dims[1], self->block_size))
                : sa_cache_view(&self->keys, batch)->dims[SA_TOKEN];
        SA_TRY(check_length(work, query_index, batch, self->query.dims[SA_TOKEN]));
        SA_TRY(check_length(work, work->at->key_lengths, batch, room));
        work->longest = (int64_t)sa_max((size_t)work->longest, sa_key_length(self, batch));
    }
    return ACLNN_SUCCESS;
}

// The view has rank 4, and may have more queries and keys than are used.
static aclnnStatus plan_bias(const preparation *work, const sa_view *original, sa_view view,
                             sa_view *out)
{
    const int64_t *query = work->self->query.dims;
    const int64_t dims[] = {query[SA_BATCH], query[SA_HEAD], view.dims[2], view.dims[3]};
    if (view.rank != 4 || (view.dims[0] != 1 && view.dims[0] != dims[0]) ||
        (view.dims[1] != 1 && view.dims[1] != dims[1]) || view.dims[2] < query[SA_TOKEN] ||
        view.dims[3] < work->longest)
        return SA_NN_INVALID("%s has shape %s; it must cover %" PRId64 " batches or 1, %" PRId64
                             " heads or 1, and at least %" PRId64 " queries and %" PRId64 " keys",
                             original->name, sa_view_shape(original).text, query[SA_BATCH], dims[1],
                             query[SA_TOKEN], work->longest);
    *out = sa_view_broadcast(&view, 4, dims);
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_mask(const preparation *work, const sa_view *mask)
{
    const int64_t *query = work->self->query.dims;
    sa_view view = *mask;
    if (view.rank == 2)
        view = sa_view_unsqueeze(&view, query[SA_TOKEN] == 1 && view.dims[0] == query[SA_BATCH]);
    if (view.rank == 3)
        view = sa_view_unsqueeze(&view, 1);
    return plan_bias(work, mask, view, &work->self->mask);
}

static int64_t bounded(int64_t tokens)
{
    return tokens > SA_UNBOUNDED ? SA_UNBOUNDED : tokens < -SA_UNBOUNDED ? -SA_UNBOUNDED : tokens;
}

static aclnnStatus plan_sparsity(preparation *work)
{
    sa_attention *self = work->self;
    sa_view *mask = given(work, work->at->mask);
    self->before = self->after = SA_UNBOUNDED;
    if (work->at->sparse_mode)
        SA_TRY(sa_validate_integer(work->plan, work->at->sparse_mode, DEFAULT_MASK, BAND));
    const sparse_mode mode = (sparse_mode)argument(work, work->at->sparse_mode).integer;
    if (self->query.dims[SA_TOKEN] == 1 || (mode == DEFAULT_MASK && !mask))
        return mask ? plan_mask(work, mask) : ACLNN_SUCCESS;
    if (!mask && !work->at->lenient)
        return SA_NN_INVALID("attenMask is NULL; sparseMode %d needs one", mode);
    if (mode == DEFAULT_MASK || mode == BAND) {
        self->before = bounded(argument(work, work->at->before).integer);
        self->after = bounded(argument(work, work->at->after).integer);
    } else if (mode != FULL_MASK) {
        self->after = 0;
    }
    self->ends_aligned = mode >= CAUSAL_FROM_END;
    if (!mask)
        return ACLNN_SUCCESS;
    if (mode <= FULL_MASK)
        return plan_mask(work, mask);
    SA_TRY(sa_validate_output_shape(mask, 2, (int64_t[]){TRIANGLE_SIDE, TRIANGLE_SIDE}));
    mask->count = 0; // Its content is fixed, so it is never read.
    return ACLNN_SUCCESS;
}

aclnnStatus sa_attention_prepare(sa_plan *plan, const sa_attention_signature *signature)
{
    preparation work = {plan, plan->state, signature};
    if (signature->precision)
        SA_TRY(sa_validate_integer(plan, signature->precision, 0, 3));
    SA_TRY(read_layout(&work));
    SA_TRY(read_heads(&work));
    SA_TRY(plan_query(&work));
    SA_TRY(plan_caches(&work));
    SA_TRY(plan_pages(&work));
    SA_TRY(plan_lengths(&work));
    const sa_view *pse = given(&work, signature->pse);
    if (pse) {
        SA_TRY(sa_validate_same_type(pse, &work.self->query));
        SA_TRY(plan_bias(&work, pse, *pse, &work.self->pse));
    }
    SA_TRY(plan_sparsity(&work));
    SA_TRY(sa_attention_plan_scales(plan, signature, work.longest));
    work.self->scale = (float)plan->args[signature->scale].real;
    plan->is_empty = work.self->out.count == 0;
    sa_attention_plan_work(plan, (size_t)work.longest);
    return ACLNN_SUCCESS;
}
