#include "nn/attention/scales.h"

#include "base/arith.h"
#include "nn/validate.h"

// The values of antiquantMode and its relatives.
typedef enum scale_mode {
    BY_CHANNEL,
    BY_TOKEN,
    BY_HEAD,
    BY_TOKEN_AND_HEAD,
    PAGED,
    PAGED_BY_HEAD
} scale_mode;

static bool has(const sa_plan *plan, size_t index)
{
    return index && plan->args[index].view->name;
}

static bool varies_by_token(scale_mode mode)
{
    return mode != BY_CHANNEL && mode != BY_HEAD;
}

// The shape that the scales of one side must have, but for dimensions of length 1.
static void shape_for(const sa_attention *self, scale_mode mode, const sa_view *given,
                      int64_t longest, int64_t dims[4])
{
    const sa_view *cache = self->keys.views;
    const bool whole = mode == BY_CHANNEL && given->count == 1, paged = mode >= PAGED;
    const int64_t tokens = sa_view_last_dim(given) > longest ? sa_view_last_dim(given) : longest;
    dims[SA_BATCH] = paged                   ? cache->dims[SA_BATCH]
                     : varies_by_token(mode) ? self->query.dims[SA_BATCH]
                                             : 1;
    dims[SA_HEAD] = whole || mode == BY_TOKEN || mode == PAGED ? 1 : cache->dims[SA_HEAD];
    dims[SA_TOKEN] = paged ? cache->dims[SA_TOKEN] : varies_by_token(mode) ? tokens : 1;
    dims[SA_CHANNEL] = whole || mode != BY_CHANNEL ? 1 : cache->dims[SA_CHANNEL];
}

static bool adopt(sa_view *view, const int64_t dims[4])
{
    const size_t hidden = sa_mul_saturating((size_t)dims[SA_HEAD], (size_t)dims[SA_CHANNEL]);
    const int64_t merged = sa_dim_of(hidden);
    if (dims[SA_CHANNEL] > 1 && sa_view_adopt_shape(view, 1, &merged))
        *view = sa_view_split(view, 0, dims[SA_HEAD], dims[SA_CHANNEL]);
    return sa_view_adopt_shape(view, 4, dims);
}

// `side` is 0 for the keys and 1 for the values. If `together`, the views hold both.
static aclnnStatus plan_side(sa_plan *plan, size_t side, bool together, const sa_view *scale,
                             const sa_view *offset, scale_mode mode, int64_t longest)
{
    sa_attention *self = plan->state;
    sa_cache *cache = side ? &self->values : &self->keys;
    SA_TRY(sa_validate_type(
        scale, SA_TYPE(FLOAT) | (varies_by_token(mode) ? 0 : UINT64_C(1) << self->query.type),
        "in this mode"));
    SA_TRY(sa_validate_like(offset, scale));
    if (together && (scale->rank == 0 || scale->dims[0] != 2))
        return SA_NN_INVALID(
            "%s has shape %s; its first dimension must be 2, for the keys and the values",
            scale->name, sa_view_shape(scale).text);
    if (mode >= PAGED && !self->block_table.name)
        return SA_NN_INVALID("%s has mode %d, which is for a paged cache; it needs a block table",
                             scale->name, mode);
    cache->scale = together ? sa_view_select(scale, 0, (int64_t)side) : *scale;
    cache->offset = together && offset->name ? sa_view_select(offset, 0, (int64_t)side) : *offset;
    int64_t dims[4];
    shape_for(self, mode, &cache->scale, longest, dims);
    if (!adopt(&cache->scale, dims) || (offset->name && !adopt(&cache->offset, dims)))
        return SA_NN_INVALID("%s has shape %s; in mode %d, %s must be %s by batch or block, head, "
                             "token and channel, but for dimensions of length 1",
                             scale->name, sa_view_shape(scale).text, mode,
                             together ? "each of its halves" : "it", sa_format_dims(dims, 4).text);
    cache->by_token = varies_by_token(mode);
    cache->paged_scales = mode >= PAGED;
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_apart(sa_plan *plan, const sa_attention_signature *signature,
                              int64_t longest)
{
    int64_t modes[2];
    for (size_t side = 0; side < 2; side++) {
        if (!has(plan, signature->apart[side].scales))
            return SA_NN_INVALID("%s is NULL; the keys and the values must both have scales",
                                 plan->op->params[signature->apart[side].scales].name);
        SA_TRY(sa_validate_integer(plan, signature->apart[side].mode, BY_CHANNEL, PAGED_BY_HEAD));
        modes[side] = plan->args[signature->apart[side].mode].integer;
    }
    if (!signature->lenient && modes[0] != modes[1] &&
        (modes[0] != BY_CHANNEL || modes[1] != BY_TOKEN))
        return SA_NN_INVALID("keyAntiquantMode is %" PRId64 " and valueAntiquantMode is %" PRId64
                             "; they must be equal, or 0 and 1",
                             modes[0], modes[1]);
    for (size_t side = 0; side < 2; side++)
        SA_TRY(plan_side(plan, side, false, plan->args[signature->apart[side].scales].view,
                         signature->apart[side].offsets
                             ? plan->args[signature->apart[side].offsets].view
                             : &(sa_view){0},
                         (scale_mode)modes[side], longest));
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_together(sa_plan *plan, const sa_attention_signature *signature,
                                 int64_t longest)
{
    if (signature->mode)
        SA_TRY(sa_validate_integer(plan, signature->mode, BY_CHANNEL, BY_TOKEN));
    const scale_mode mode =
        signature->mode ? (scale_mode)plan->args[signature->mode].integer : BY_CHANNEL;
    for (size_t side = 0; side < 2; side++)
        SA_TRY(plan_side(plan, side, true, plan->args[signature->scales].view,
                         plan->args[signature->offsets].view, mode, longest));
    return ACLNN_SUCCESS;
}

aclnnStatus sa_attention_plan_scales(sa_plan *plan, const sa_attention_signature *signature,
                                     int64_t longest)
{
    const sa_view *keys = ((sa_attention *)plan->state)->keys.views;
    const uint8_t pairs[][2] = {{signature->apart[0].scales, signature->apart[0].offsets},
                                {signature->apart[1].scales, signature->apart[1].offsets},
                                {signature->scales, signature->offsets}};
    const bool quantised = sa_dtype_size(keys->type) == 1;
    for (size_t i = 0; i < SA_COUNT(pairs); i++) {
        if (has(plan, pairs[i][1]) && !has(plan, pairs[i][0]))
            return SA_NN_INVALID("%s is given; it needs %s too", plan->op->params[pairs[i][1]].name,
                                 plan->op->params[pairs[i][0]].name);
        if (has(plan, pairs[i][0]) && !quantised)
            return SA_NN_INVALID("%s is given, and key has type %s; it must be NULL unless the "
                                 "cache has an 8-bit type",
                                 plan->op->params[pairs[i][0]].name, sa_dtype_name(keys->type));
    }
    if (has(plan, pairs[0][0]) || has(plan, pairs[1][0]))
        return plan_apart(plan, signature, longest);
    if (has(plan, signature->scales))
        return plan_together(plan, signature, longest);
    return quantised
               ? SA_NN_INVALID(
                     "key has type %s, and antiquantScale is NULL; an 8-bit cache needs its scales",
                     sa_dtype_name(keys->type))
               : ACLNN_SUCCESS;
}
