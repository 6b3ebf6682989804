// aclnnInplaceQuantScatterV2, and its first version, which is the same for INT8 alone.
#include "aclnnop/aclnn_quant_scatter.h"
#include "aclnnop/aclnn_quant_scatter_v2.h"
#include "base/entry.h"
#include "base/settings.h"
#include "nn/executor.h"
#include "nn/validate.h"

typedef struct attributes {
    int64_t axis, quant_axis, reduction;
    const char *round_mode;
    uint64_t cache_types;
    bool float_parameters; // BF16 updates may also have FLOAT scales and zero points.
} attributes;

static aclnnStatus check_types(const sa_view *views, const attributes *given)
{
    SA_TRY(sa_validate_type(&views[SA_DST], given->cache_types, ""));
    SA_TRY(sa_validate_type(&views[SA_INDICES], SA_INDEX_TYPES, ""));
    SA_TRY(sa_validate_type(&views[SA_SRC], SA_TYPE(FLOAT16) | SA_TYPE(BF16), ""));
    bool bf16 = views[SA_SRC].type == ACL_BF16;
    const char *when = bf16 ? "when updates is BF16" : "when updates is FLOAT16";
    uint64_t for_bf16 = SA_TYPE(BF16) | (given->float_parameters ? SA_TYPE(FLOAT) : 0);
    SA_TRY(sa_validate_type(&views[SA_SCALES], bf16 ? for_bf16 : SA_TYPE(FLOAT), when));
    return sa_validate_type(&views[SA_OFFSETS], bf16 ? for_bf16 : SA_TYPE(INT32), when);
}

static aclnnStatus check_layouts(const sa_view *views)
{
    SA_TRY(sa_validate_same_rank(&views[SA_SRC], &views[SA_DST]));
    SA_TRY(sa_validate_layout(&views[SA_DST], 3, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_layout(&views[SA_SRC], 3, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_layout(&views[SA_SCALES], 1, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_layout(&views[SA_OFFSETS], 1, SA_MAX_VIEW_RANK));
    return sa_validate_layout(&views[SA_INDICES], 0, SIZE_MAX); // Its rank comes with its shape.
}

static aclnnStatus check_attributes(sa_plan *plan, const attributes *given)
{
    int rank = (int)plan->views[SA_DST].rank;
    int64_t axis = given->axis < 0 ? given->axis + rank : given->axis;
    if (axis < 1 || axis > rank - 2)
        return SA_NN_INVALID("axis is %" PRId64
                             "; at rank %d it must be from 1 to %d or from %d to "
                             "-2, since the first dimension is the batch and the last is quantised",
                             given->axis, rank, rank - 2, 1 - rank);
    if (given->quant_axis != -1 && given->quant_axis != rank - 1)
        return SA_NN_INVALID("quantAxis is %" PRId64 "; it must be the last dimension, -1 or %d",
                             given->quant_axis, rank - 1);
    SA_TRY(sa_validate_round_mode(plan, given->round_mode, "rint", false));
    if (given->reduction != 1)
        return SA_NN_INVALID("reduction is %" PRId64 "; it must be 1, which overwrites",
                             given->reduction);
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

static aclnnStatus check(sa_plan *plan, const void *arguments)
{
    const attributes *given = arguments;
    sa_view *views = plan->views;
    SA_TRY(check_types(views, given));
    SA_TRY(check_layouts(views));
    SA_TRY(check_attributes(plan, given));
    if (views[SA_DST].count == 0) {
        views[SA_SRC].count = 0; // There is nothing to do, whatever the other shapes are.
        return ACLNN_SUCCESS;
    }
    SA_TRY(sa_validate_scatter(plan));
    int64_t channels = sa_view_last_dim(&views[SA_SRC]);
    SA_TRY(check_one_per_channel(&views[SA_SCALES], channels));
    SA_TRY(check_one_per_channel(&views[SA_OFFSETS], channels));
    SA_TRY(sa_validate_writable(&views[SA_DST]));
    // Only the first version gets this far on another chip.
    if (channels % 32 != 0 && sa_settings_get()->family != SA_FAMILY_950)
        return SA_NN_INVALID(
            "selfRef has shape %s; on %s its last dimension must be a multiple of 32",
            sa_view_shape(&views[SA_DST]).text, sa_settings_get()->soc_name);
    plan->params.from = views[SA_SRC].type;
    plan->params.formula = SA_DIVIDE_ADD;
    plan->params.to = views[SA_DST].type;
    return ACLNN_SUCCESS;
}

#define TENSORS                                                                                    \
    {"selfRef", SA_DST}, {"indices", SA_INDICES}, {"updates", SA_SRC}, {"quantScales", SA_SCALES}, \
        {"quantZeroPoints", SA_OFFSETS},

static const sa_operator version_1 = {
    "aclnnInplaceQuantScatter", SA_QUANTISING_CHIPS, {TENSORS}, check};
static const sa_operator version_2 = {
    "aclnnInplaceQuantScatterV2", SA_FAMILY_950, {TENSORS}, check};

aclnnStatus aclnnInplaceQuantScatterGetWorkspaceSize(
    aclTensor *selfRef, const aclTensor *indices, const aclTensor *updates,
    const aclTensor *quantScales, const aclTensor *quantZeroPoints, int64_t axis, int64_t quantAxis,
    int64_t reduction, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {
        .tensors = {selfRef, indices, updates, quantScales, quantZeroPoints},
        .attributes = &(attributes){axis, quantAxis, reduction, "rint", SA_TYPE(INT8), false},
    };
    return sa_operator_prepare(&version_1, &arguments, workspaceSize, executor);
}

aclnnStatus aclnnInplaceQuantScatterV2GetWorkspaceSize(
    aclTensor *selfRef, const aclTensor *indices, const aclTensor *updates,
    const aclTensor *quantScales, const aclTensor *quantZeroPoints, int64_t axis, int64_t quantAxis,
    int64_t reduction, const char *roundMode, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {
        .tensors = {selfRef, indices, updates, quantScales, quantZeroPoints},
        .attributes = &(attributes){axis, quantAxis, reduction, roundMode,
                                    SA_TYPE(INT8) | SA_FLOAT8_TYPES, false},
        .missing = roundMode ? NULL : "roundMode",
    };
    return sa_operator_prepare(&version_2, &arguments, workspaceSize, executor);
}

aclnnStatus sa_quant_scatter_prepare(aclTensor *const tensors[SA_ROLE_COUNT], int64_t axis,
                                     const char *round_mode, uint64_t *workspace_size,
                                     aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {
        .tensors = {tensors[0], tensors[1], tensors[2], tensors[3], tensors[4]},
        .attributes = &(attributes){axis, -1, 1, round_mode, SA_TYPE(INT8) | SA_FLOAT8_TYPES, true},
    };
    return sa_operator_prepare(&version_2, &arguments, workspace_size, executor);
}

SA_DEFINE_LAUNCH(aclnnInplaceQuantScatter, version_1)
SA_DEFINE_LAUNCH(aclnnInplaceQuantScatterV2, version_2)
