#include "aclnnop/aclnn_quantize.h"
#include "base/entry.h"
#include "nn/executor.h"
#include "nn/validate.h"

typedef struct attributes {
    aclDataType dtype;
    int32_t axis;
} attributes;

static aclnnStatus check_types(const sa_view *views, aclDataType dtype)
{
    const uint64_t integers = SA_TYPE(INT8) | SA_TYPE(UINT8) | SA_TYPE(INT32);
    SA_TRY(sa_validate_type(&views[SA_SRC], SA_FLOAT_TYPES, ""));
    SA_TRY(sa_validate_type(&views[SA_SCALES], SA_FLOAT_TYPES, ""));
    SA_TRY(sa_validate_type(&views[SA_OFFSETS], integers | SA_TYPE(BF16), ""));
    if (views[SA_SCALES].type == ACL_BF16) {
        SA_TRY(sa_validate_type(&views[SA_SRC], SA_TYPE(BF16), "when scales is BF16"));
        SA_TRY(sa_validate_type(&views[SA_OFFSETS], SA_TYPE(BF16), "when scales is BF16"));
    }
    return sa_validate_output_type("dtype", dtype, integers | SA_FLOAT8_TYPES, &views[SA_DST]);
}

static aclnnStatus check(sa_plan *plan, const void *arguments)
{
    const attributes *given = arguments;
    const sa_view *x = &plan->views[SA_SRC], *out = &plan->views[SA_DST];
    const sa_view *scales = &plan->views[SA_SCALES], *zero_points = &plan->views[SA_OFFSETS];

    SA_TRY(check_types(plan->views, given->dtype));
    SA_TRY(sa_validate_layout(x, 1, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_layout(scales, 1, 1));
    if (scales->count != 1)
        SA_TRY(sa_validate_axis(given->axis, x, &plan->channel_axis));
    SA_TRY(sa_validate_channels(plan, x));
    if (zero_points->name)
        SA_TRY(sa_validate_shape(zero_points, scales, false));
    SA_TRY(sa_validate_shape(out, x, false));
    SA_TRY(sa_validate_writable(out));

    plan->params = (sa_quant_params){.from = x->type, .formula = SA_DIVIDE_ADD, .to = out->type};
    return ACLNN_SUCCESS;
}

static const sa_operator quantize = {
    .name = "aclnnQuantize",
    .families = SA_QUANTISING_CHIPS,
    .tensors = {{"x", SA_SRC}, {"scales", SA_SCALES}, {"zeroPoints", SA_OFFSETS}, {"out", SA_DST}},
    .check = check,
};

aclnnStatus aclnnQuantizeGetWorkspaceSize(const aclTensor *x, const aclTensor *scales,
                                          const aclTensor *zeroPoints, aclDataType dtype,
                                          int32_t axis, aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {.tensors = {x, scales, zeroPoints, out},
                              .attributes = &(attributes){dtype, axis}};
    return sa_operator_prepare(&quantize, &arguments, workspaceSize, executor);
}

SA_DEFINE_LAUNCH(aclnnQuantize, quantize)
