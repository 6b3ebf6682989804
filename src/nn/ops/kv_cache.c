// What fills a cache that attention reads: scales for each token, and paged writes.
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/kernels.h"
#include "nn/drivers/map.h"
#include "nn/drivers/rows.h"
#include "nn/drivers/strided.h"
#include "nn/immediate.h"
#include "nn/ops/params.h"

enum { X, SMOOTH, CODES, SCALE, BUFFER };

static void quantise_row(const sa_plan *plan, void *const *rows, size_t length)
{
    (void)plan;
    const sa_kernels *kernels = sa_kernels_get();
    const float *x = rows[X];
    if (rows[SMOOTH]) {
        kernels->reduce->normalise(rows[BUFFER], x, length, 0, 1, rows[SMOOTH], NULL);
        x = rows[BUFFER];
    }
    *(float *)rows[SCALE] = kernels->attention->quantise_row(rows[CODES], x, length);
}

static aclnnStatus prepare_dynamic_quant(sa_plan *plan)
{
    sa_view *views = plan->views, *x = &views[X];
    SA_TRY(sa_validate_output_shape(&views[SMOOTH], 1, &x->dims[x->rank - 1]));
    SA_TRY(sa_validate_output_shape(&views[CODES], x->rank, x->dims));
    SA_TRY(sa_validate_output_shape(&views[SCALE], x->rank - 1, x->dims));
    sa_rows_begin(plan, sa_view_count(x, 0, x->rank - 1), quantise_row);
    sa_rows_add_input(plan, x);
    sa_rows_add_constant(plan, &views[SMOOTH]);
    sa_rows_compute_in(plan, ACL_INT8);
    sa_rows_add_output(plan, &views[CODES]);
    sa_rows_compute_in(plan, ACL_FLOAT);
    sa_rows_add_output(plan, &views[SCALE]);
    sa_rows_add_buffer(plan, (size_t)sa_view_last_dim(x), sizeof(float));
    return ACLNN_SUCCESS;
}

#define DYNAMIC_QUANT(types)                                                                      \
    {                                                                                             \
        SA_PARAMS(INPUT("x", types, .least_rank = 2),                                             \
                  INPUT("smoothScales", FLOATS, .optional = true), OUTPUT("yOut", SA_TYPE(INT8)), \
                  OUTPUT("scaleOut", SA_TYPE(FLOAT))),                                            \
            &sa_rows_driver, prepare_dynamic_quant                                                \
    }
static const sa_op dynamic_quant = DYNAMIC_QUANT(SA_HALF_TYPES), for_python = DYNAMIC_QUANT(FLOATS);

aclnnStatus sa_dynamic_quant_prepare(aclTensor *const *tensors, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&for_python, {tensors[0]}, {NULL}, {tensors[1]}, {tensors[2]});
}

aclnnStatus aclnnDynamicQuantGetWorkspaceSize(const aclTensor *x, const aclTensor *smoothScales,
                                              const aclTensor *yOut, const aclTensor *scaleOut,
                                              uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&dynamic_quant, {x}, {smoothScales}, {yOut}, {scaleOut});
}

aclnnStatus aclnnDynamicQuant(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                              aclrtStream stream)
{
    return SA_LAUNCH(&dynamic_quant);
}

enum { KEY, KEY_CACHE, SLOTS, VALUE, VALUE_CACHE, CACHE_MODE = 8, SCATTER_MODE };

static aclnnStatus check_pair(const sa_view *tokens, const sa_view *cache, const sa_plan *plan)
{
    const sa_view *slots = &plan->views[SLOTS], *pages = &plan->views[KEY_CACHE];
    SA_TRY(sa_validate_same_type(tokens, &plan->views[KEY]));
    SA_TRY(sa_validate_same_type(cache, tokens));
    if (tokens->dims[0] != slots->dims[0])
        return SA_NN_INVALID(
            "%s has shape %s; it must have a token for each of slotMapping's %" PRId64 " slots",
            tokens->name, sa_view_shape(tokens).text, slots->dims[0]);
    const int64_t dims[] = {pages->dims[0], pages->dims[1], tokens->dims[1], tokens->dims[2]};
    if (memcmp(cache->dims, dims, sizeof dims) != 0)
        return SA_NN_INVALID("%s has shape %s; it must be %s: blocks, tokens of a block, and the "
                             "heads and channels of %s",
                             cache->name, sa_view_shape(cache).text, sa_format_dims(dims, 4).text,
                             tokens->name);
    return ACLNN_SUCCESS;
}

static aclnnStatus check_mode(const sa_plan *plan, size_t index, const char *plain)
{
    const char *mode = plan->args[index].string;
    if (mode && *mode && strcmp(mode, plain) != 0)
        return SA_NN_INVALID("%s is \"%.32s\"; it must be NULL or \"%s\"",
                             plan->op->params[index].name, mode, plain);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_paged_scatter(sa_plan *plan)
{
    const sa_view *views = plan->views;
    SA_TRY(check_mode(plan, CACHE_MODE, "Norm"));
    SA_TRY(check_mode(plan, SCATTER_MODE, "None"));
    SA_TRY(check_pair(&views[KEY], &views[KEY_CACHE], plan));
    SA_TRY(check_pair(&views[VALUE], &views[VALUE_CACHE], plan));
    plan->is_empty = views[SLOTS].count == 0;
    plan->cost = 2 * (views[KEY].count + views[VALUE].count) * sa_dtype_size(views[KEY].type);
    return ACLNN_SUCCESS;
}

static int64_t slot_of(const sa_op_run *run, size_t token)
{
    const sa_view *slots = &run->plan->views[SLOTS];
    return sa_load_index(slots->type, sa_op_data(run, slots), (size_t)slots->strides[0], token);
}

// Tokens that follow each other in one block are copied together.
static void copy_tokens(const sa_op_run *run, const sa_view *cache, const sa_view *tokens,
                        int64_t room)
{
    const int64_t block_size = cache->dims[1];
    for (int64_t token = 0, count; token < tokens->dims[0]; token += count) {
        const int64_t slot = slot_of(run, (size_t)token);
        count = 1;
        if (slot < 0 || slot >= room) // The program may have changed a slot since it was checked.
            continue;
        while (token + count < tokens->dims[0] && (slot + count) % block_size != 0 &&
               slot_of(run, (size_t)(token + count)) == slot + count)
            count++;
        const sa_view block = sa_view_select(cache, 0, slot / block_size),
                      to = sa_view_slice(&block, 0, slot % block_size, count),
                      from = sa_view_slice(tokens, 0, token, count);
        if (run->accesses)
            sa_op_note_part(run, &to, false);
        sa_map_copy(run, &to, &from);
    }
}

static aclError run_paged_scatter(const sa_op_run *run)
{
    const sa_view *views = run->plan->views, *cache = &views[KEY_CACHE];
    const int64_t room = sa_dim_of(sa_view_count(cache, 0, 2));
    for (size_t token = 0; token < views[SLOTS].count; token++)
        if (slot_of(run, token) >= room)
            return SA_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                           "slotMapping[%zu] is %" PRId64 "; it must be below %" PRId64
                           ", since the cache has %" PRId64 " blocks of %" PRId64
                           " tokens. Nothing was written",
                           token, slot_of(run, token), room, cache->dims[0], cache->dims[1]);
    copy_tokens(run, cache, &views[KEY], room);
    copy_tokens(run, &views[VALUE_CACHE], &views[VALUE], room);
    return ACL_SUCCESS;
}

static const sa_op scatter_pa_kv_cache = {
    SA_PARAMS(INPUT("key", BYTES, RANKS(3, 3)),
              {"keyCacheRef", SA_IN_OUT, BYTES, RANKS(4, 4), .indexed = true},
              INPUT("slotMapping", SA_INDEX_TYPES, RANKS(1, 1)), INPUT("value", BYTES, RANKS(3, 3)),
              {"valueCacheRef", SA_IN_OUT, BYTES, RANKS(4, 4), .indexed = true},
              UNSUPPORTED("compressLens", SA_INPUT), UNSUPPORTED("compressSeqOffset", SA_INPUT),
              UNSUPPORTED("seqLens", SA_INPUT), {"cacheMode", SA_STRING, .optional = true},
              {"scatterMode", SA_STRING, .optional = true}, UNSUPPORTED("strides", SA_ARRAY),
              UNSUPPORTED("offsets", SA_ARRAY)),
    SA_RUN(run_paged_scatter), prepare_paged_scatter};

aclnnStatus aclnnScatterPaKvCacheGetWorkspaceSize(
    const aclTensor *key, const aclTensor *keyCacheRef, const aclTensor *slotMapping,
    const aclTensor *value, const aclTensor *valueCacheRef, const aclTensor *compressLens,
    const aclTensor *compressSeqOffset, const aclTensor *seqLens, char *cacheMode,
    char *scatterMode, const aclIntArray *strides, const aclIntArray *offsets,
    uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&scatter_pa_kv_cache, {key}, {keyCacheRef}, {slotMapping}, {value},
                      {valueCacheRef}, {compressLens}, {compressSeqOffset}, {seqLens}, {cacheMode},
                      {scatterMode}, {strides}, {offsets});
}

aclnnStatus aclnnScatterPaKvCache(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream)
{
    return SA_LAUNCH(&scatter_pa_kv_cache);
}
