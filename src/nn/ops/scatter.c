// Writing rows into a KV cache, quantised or as they are.
#include "aclnnop/aclnn_ops_nn.h"
#include "base/settings.h"
#include "nn/immediate.h"
#include "nn/quant/validate.h"

enum { CACHE, INDICES, UPDATES, SCALES, ZERO_POINTS, AXIS, QUANT_AXIS, REDUCTION, ROUND_MODE };

static aclnnStatus check_ranks(const sa_plan *plan)
{
    return sa_validate_same_rank(plan->args[UPDATES].view, plan->args[CACHE].view);
}

static aclnnStatus check_combination(const sa_plan *plan)
{
    const sa_value *args = plan->args;
    bool bf16 = args[UPDATES].view->type == ACL_BF16;
    const char *when = bf16 ? "when updates is BF16" : "when updates is FLOAT16";
    SA_TRY(sa_validate_type(args[SCALES].view, bf16 ? SA_TYPE(BF16) : SA_TYPE(FLOAT), when));
    SA_TRY(sa_validate_type(args[ZERO_POINTS].view, bf16 ? SA_TYPE(BF16) : SA_TYPE(INT32), when));
    return check_ranks(plan);
}

static aclnnStatus check_attributes(sa_quant_plan *plan, const sa_value *args)
{
    int rank = (int)plan->dst->rank;
    int64_t axis = args[AXIS].integer < 0 ? args[AXIS].integer + rank : args[AXIS].integer;
    if (axis < 1 || axis > rank - 2)
        return SA_NN_INVALID("axis is %" PRId64
                             "; at rank %d it must be from 1 to %d or from %d to "
                             "-2, since the first dimension is the batch and the last is quantised",
                             args[AXIS].integer, rank, rank - 2, 1 - rank);
    if (args[QUANT_AXIS].integer != -1 && args[QUANT_AXIS].integer != rank - 1)
        return SA_NN_INVALID("quantAxis is %" PRId64 "; it must be the last dimension, -1 or %d",
                             args[QUANT_AXIS].integer, rank - 1);
    SA_TRY(sa_validate_round_mode(plan, args[ROUND_MODE].string, "rint", false));
    if (args[REDUCTION].integer != 1)
        return SA_NN_INVALID("reduction is %" PRId64 "; it must be 1, which overwrites",
                             args[REDUCTION].integer);
    plan->scatter_axis = (size_t)axis;
    plan->channel_axis = (size_t)rank - 1;
    return ACLNN_SUCCESS;
}

static aclnnStatus check_one_per_channel(const sa_view *view, int64_t channels)
{
    if (view->name && view->count != (size_t)channels)
        return SA_NN_INVALID("%s has %zu elements; it must have %" PRId64
                             ", one for each position in the last dimension of updates",
                             view->name, view->count, channels);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_quant_scatter(sa_plan *whole)
{
    const sa_value *args = whole->args;
    sa_quant_plan *plan = sa_quant_begin(
        whole, &(sa_quant_plan){args[CACHE].view, args[UPDATES].view, args[SCALES].view,
                                args[ZERO_POINTS].view, args[INDICES].view,
                                .params.formula = SA_DIVIDE_ADD});
    SA_TRY(check_attributes(plan, args));
    if (plan->dst->count == 0)
        return ACLNN_SUCCESS; // There is nothing to do, whatever the other shapes are.
    SA_TRY(sa_validate_scatter(plan));
    int64_t channels = sa_view_last_dim(plan->src);
    SA_TRY(check_one_per_channel(plan->scales, channels));
    SA_TRY(check_one_per_channel(plan->offsets, channels));
    // Only the first version gets this far on another chip.
    if (channels % 32 != 0 && sa_settings_get()->family != SA_FAMILY_950)
        return SA_NN_INVALID(
            "selfRef has shape %s; on %s its last dimension must be a multiple of 32",
            sa_view_shape(plan->dst).text, sa_settings_get()->soc_name);
    return ACLNN_SUCCESS;
}

#define QUANT_SCATTER(cache_types, update_types)                                                \
    SA_PARAMS({"selfRef", SA_IN_OUT, cache_types, .least_rank = 3, .indexed = true},            \
              {"indices", SA_INPUT, SA_INDEX_TYPES}, {"updates", SA_INPUT, update_types},       \
              {"quantScales", SA_INPUT, .least_rank = 1},                                       \
              {"quantZeroPoints", SA_INPUT, .least_rank = 1, .optional = true},                 \
              {"axis", SA_ATTRIBUTE}, {"quantAxis", SA_ATTRIBUTE}, {"reduction", SA_ATTRIBUTE}, \
              {"roundMode", SA_STRING}),                                                        \
        &sa_quant_driver, prepare_quant_scatter

static const sa_op version_1 = {QUANT_SCATTER(SA_TYPE(INT8), SA_HALF_TYPES),
                                .check_first = check_combination, .families = SA_QUANTISING_CHIPS};
static const sa_op version_2 = {QUANT_SCATTER(SA_TYPE(INT8) | SA_FLOAT8_TYPES, SA_HALF_TYPES),
                                .check_first = check_combination, .families = SA_FAMILY_950};
static const sa_op for_python = {QUANT_SCATTER(SA_TYPE(INT8) | SA_FLOAT8_TYPES, SA_FLOAT_TYPES),
                                 .check_first = check_ranks, .families = SA_FAMILY_950};

aclnnStatus aclnnInplaceQuantScatterGetWorkspaceSize(
    aclTensor *selfRef, const aclTensor *indices, const aclTensor *updates,
    const aclTensor *quantScales, const aclTensor *quantZeroPoints, int64_t axis, int64_t quantAxis,
    int64_t reduction, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&version_1, {selfRef}, {indices}, {updates}, {quantScales}, {quantZeroPoints},
                      {.integer = axis}, {.integer = quantAxis}, {.integer = reduction}, {"rint"});
}

aclnnStatus aclnnInplaceQuantScatter(void *workspace, uint64_t workspaceSize,
                                     aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&version_1);
}

aclnnStatus aclnnInplaceQuantScatterV2GetWorkspaceSize(
    aclTensor *selfRef, const aclTensor *indices, const aclTensor *updates,
    const aclTensor *quantScales, const aclTensor *quantZeroPoints, int64_t axis, int64_t quantAxis,
    int64_t reduction, const char *roundMode, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&version_2, {selfRef}, {indices}, {updates}, {quantScales}, {quantZeroPoints},
                      {.integer = axis}, {.integer = quantAxis}, {.integer = reduction},
                      {roundMode});
}

aclnnStatus aclnnInplaceQuantScatterV2(void *workspace, uint64_t workspaceSize,
                                       aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&version_2);
}

aclnnStatus sa_quant_scatter_prepare(aclTensor *const *tensors, int64_t axis,
                                     const char *round_mode, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&for_python, {tensors[CACHE]}, {tensors[INDICES]}, {tensors[UPDATES]},
                      {tensors[SCALES]}, {tensors[ZERO_POINTS]}, {.integer = axis}, {.integer = -1},
                      {.integer = 1}, {round_mode});
}

static aclnnStatus check_not_empty(const sa_view *view)
{
    if (view->count == 0)
        return SA_NN_INVALID("%s has shape %s; it must not be empty", view->name,
                             sa_view_shape(view).text);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_scatter_update(sa_plan *whole)
{
    sa_view *data = whole->args[CACHE].view, *indices = whole->args[INDICES].view,
            *updates = whole->args[UPDATES].view;
    int64_t axis = whole->args[UPDATES + 1].integer;
    sa_quant_plan *plan =
        sa_quant_begin(whole, &(sa_quant_plan){data, updates, .indices = indices});
    SA_TRY(sa_validate_type(updates, UINT64_C(1) << data->type, "as data is"));
    SA_TRY(sa_validate_same_rank(updates, data));
    SA_TRY(sa_validate_axis("axis", axis, data, &plan->scatter_axis));
    if (plan->scatter_axis == 0)
        return SA_NN_INVALID(
            "axis is %" PRId64 "; it must not be the first dimension, which is the batch", axis);
    SA_TRY(check_not_empty(data));
    SA_TRY(check_not_empty(updates));
    if (indices->rank == 0 && updates->dims[0] == 1) // The one index of a batch of one.
        sa_view_adopt_shape(indices, 1, updates->dims);
    return sa_validate_scatter(plan);
}

static const sa_op scatter_update = {
    SA_PARAMS({"data", SA_IN_OUT,
               SA_TYPE(INT8) | SA_TYPE(UINT8) | SA_TYPE(INT32) | SA_FLOAT_TYPES | SA_FLOAT8_TYPES,
               .least_rank = 2, .indexed = true},
              {"indices", SA_INPUT, SA_INDEX_TYPES}, {"updates", SA_INPUT}, {"axis", SA_ATTRIBUTE}),
    &sa_quant_driver, prepare_scatter_update, .families = SA_FULL_CHIPS | SA_FAMILY_910};

aclnnStatus aclnnInplaceScatterUpdateGetWorkspaceSize(aclTensor *data, const aclTensor *indices,
                                                      const aclTensor *updates, int64_t axis,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor)
{
    return SA_PREPARE(&scatter_update, {data}, {indices}, {updates}, {.integer = axis});
}

aclnnStatus aclnnInplaceScatterUpdate(void *workspace, uint64_t workspaceSize,
                                      aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&scatter_update);
}
