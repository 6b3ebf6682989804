#include "aclnnop/aclnn_ascend_anti_quant.h"
#include "base/entry.h"
#include "nn/executor.h"
#include "nn/validate.h"

typedef struct attributes {
    int64_t dst_type;
    bool sqrt_mode;
} attributes;

static aclnnStatus check(sa_plan *plan, const void *arguments)
{
    const attributes *given = arguments;
    const sa_view *x = &plan->views[SA_SRC], *y = &plan->views[SA_DST];
    const sa_view *scale = &plan->views[SA_SCALES];
    bool packed = x->type == ACL_INT32;

    SA_TRY(
        sa_validate_type(x, SA_TYPE(INT8) | SA_TYPE(INT4) | SA_TYPE(INT32) | SA_FLOAT8_TYPES, ""));
    if (packed)
        SA_TRY(sa_validate_chip(SA_FULL_CHIPS, "INT32 as the type of x"));
    if (sa_dtype_in(x->type, SA_FLOAT8_TYPES))
        SA_TRY(sa_validate_type(scale, SA_TYPE(FLOAT), "when x is an 8-bit float"));
    SA_TRY(sa_validate_type(scale, SA_TYPE(FLOAT) | SA_TYPE(BF16), ""));
    SA_TRY(
        sa_validate_output_type("dstType", given->dst_type, SA_TYPE(FLOAT16) | SA_TYPE(BF16), y));

    SA_TRY(sa_validate_layout(y, 0, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_shape(x, y, packed));
    SA_TRY(sa_validate_layout(scale, 1, 1));
    plan->channel_axis = y->rank > 0 ? y->rank - 1 : 0;
    SA_TRY(sa_validate_channels(plan, y));
    SA_TRY(sa_validate_like(&plan->views[SA_OFFSETS], scale));
    SA_TRY(sa_validate_writable(y));

    plan->params =
        (sa_quant_params){.from = packed ? ACL_INT4 : x->type,
                          .formula = given->sqrt_mode ? SA_ADD_SCALE_TWICE : SA_ADD_SCALE,
                          .to = y->type};
    return ACLNN_SUCCESS;
}

static const sa_operator anti_quant = {
    .name = "aclnnAscendAntiQuant",
    .families = SA_QUANTISING_CHIPS,
    .tensors = {{"x", SA_SRC}, {"scale", SA_SCALES}, {"offset", SA_OFFSETS}, {"y", SA_DST}},
    .check = check,
};

aclnnStatus aclnnAscendAntiQuantGetWorkspaceSize(const aclTensor *x, const aclTensor *scale,
                                                 const aclTensor *offset, int64_t dstType,
                                                 bool sqrtMode, const aclTensor *y,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {.tensors = {x, scale, offset, y},
                              .attributes = &(attributes){dstType, sqrtMode}};
    return sa_operator_prepare(&anti_quant, &arguments, workspaceSize, executor);
}

SA_DEFINE_LAUNCH(aclnnAscendAntiQuant, anti_quant)
