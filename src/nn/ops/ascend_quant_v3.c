#include "aclnnop/aclnn_ascend_quant_v3.h"
#include "base/entry.h"
#include "nn/executor.h"
#include "nn/validate.h"

typedef struct attributes {
    bool sqrt_mode;
    const char *round_mode;
    int32_t dst_type, axis;
} attributes;

static aclnnStatus check_types(const sa_view *views, int32_t dst_type)
{
    const sa_view *x = &views[SA_SRC];
    SA_TRY(sa_validate_type(x, SA_FLOAT_TYPES, ""));
    SA_TRY(sa_validate_type(&views[SA_SCALES], SA_FLOAT_TYPES, ""));
    if (x->type != ACL_FLOAT)
        SA_TRY(sa_validate_type(&views[SA_SCALES], UINT64_C(1) << x->type, "as x is"));
    uint64_t outputs = SA_TYPE(INT8) | SA_TYPE(INT4) | SA_TYPE(INT32) | SA_FLOAT8_TYPES;
    SA_TRY(sa_validate_output_type("dstType", dst_type, outputs, &views[SA_DST]));
    return dst_type == ACL_INT32 ? sa_validate_chip(SA_FULL_CHIPS, "INT32 as the type of y")
                                 : ACLNN_SUCCESS;
}

static aclnnStatus check_axis(sa_plan *plan, int32_t axis)
{
    const sa_view *x = &plan->views[SA_SRC];
    SA_TRY(sa_validate_axis(axis, x, &plan->channel_axis));
    if (plan->channel_axis + 2 < x->rank)
        return SA_NN_INVALID("axis is %d; it must be one of the last two of x's %zu dimensions",
                             axis, x->rank);
    return plan->channel_axis + 1 < x->rank
               ? sa_validate_chip(SA_FULL_CHIPS, "an axis other than the last")
               : ACLNN_SUCCESS;
}

static aclnnStatus check_scale_shape(const sa_plan *plan)
{
    const sa_view *x = &plan->views[SA_SRC], *scale = &plan->views[SA_SCALES];
    SA_TRY(sa_validate_layout(scale, 1, SA_MAX_VIEW_RANK));
    bool fits = scale->rank == x->rank;
    for (size_t i = 0; i < scale->rank; i++)
        fits = fits && (i == plan->channel_axis || scale->dims[i] == 1);
    if (!fits && scale->rank != 1)
        return SA_NN_INVALID(
            "scale has shape %s; it must have rank 1, or x's rank %zu with 1 in every "
            "dimension but %zu",
            sa_view_shape(scale).text, x->rank, plan->channel_axis);
    return sa_validate_channels(plan, x);
}

static aclnnStatus check(sa_plan *plan, const void *arguments)
{
    const attributes *given = arguments;
    const sa_view *x = &plan->views[SA_SRC], *y = &plan->views[SA_DST];
    bool packed = y->type == ACL_INT32;

    SA_TRY(check_types(plan->views, given->dst_type));
    SA_TRY(sa_validate_round_mode(plan, given->round_mode, "round", true));
    SA_TRY(sa_validate_layout(x, 1, SA_MAX_VIEW_RANK));
    SA_TRY(check_axis(plan, given->axis));
    SA_TRY(check_scale_shape(plan));
    SA_TRY(sa_validate_like(&plan->views[SA_OFFSETS], &plan->views[SA_SCALES]));
    SA_TRY(sa_validate_shape(y, x, packed));
    SA_TRY(sa_validate_writable(y));

    plan->params.from = x->type;
    plan->params.formula = given->sqrt_mode ? SA_SCALE_TWICE_ADD : SA_SCALE_ADD;
    plan->params.to = packed ? ACL_INT4 : y->type;
    return ACLNN_SUCCESS;
}

static const sa_operator quant_v3 = {
    .name = "aclnnAscendQuantV3",
    .families = SA_QUANTISING_CHIPS,
    .tensors = {{"x", SA_SRC}, {"scale", SA_SCALES}, {"offset", SA_OFFSETS}, {"y", SA_DST}},
    .check = check,
};

aclnnStatus aclnnAscendQuantV3GetWorkspaceSize(const aclTensor *x, const aclTensor *scale,
                                               const aclTensor *offset, bool sqrtMode,
                                               const char *roundMode, int32_t dstType, int32_t axis,
                                               const aclTensor *y, uint64_t *workspaceSize,
                                               aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {
        .tensors = {x, scale, offset, y},
        .attributes = &(attributes){sqrtMode, roundMode, dstType, axis},
        .missing = roundMode ? NULL : "roundMode",
    };
    return sa_operator_prepare(&quant_v3, &arguments, workspaceSize, executor);
}

SA_DEFINE_LAUNCH(aclnnAscendQuantV3, quant_v3)
