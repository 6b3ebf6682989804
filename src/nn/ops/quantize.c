// Quantising and dequantising whole tensors.
#include "aclnnop/aclnn_ops_nn.h"
#include "nn/quant/validate.h"

#define QUANTISED_INTEGERS (SA_TYPE(INT8) | SA_TYPE(UINT8) | SA_TYPE(INT32))
// An INT32 among these holds eight INT4 values.
#define CODE_TYPES (SA_TYPE(INT8) | SA_TYPE(INT4) | SA_TYPE(INT32) | SA_FLOAT8_TYPES)

static aclnnStatus prepare_quantize(sa_plan *whole)
{
    enum { X, SCALES, ZERO_POINTS, DTYPE, AXIS, OUT };
    const sa_value *args = whole->args;
    sa_quant_plan *plan = sa_quant_begin(
        whole, &(sa_quant_plan){args[OUT].view, args[X].view, args[SCALES].view,
                                args[ZERO_POINTS].view, .params.formula = SA_DIVIDE_ADD});
    if (plan->scales->type == ACL_BF16) {
        SA_TRY(sa_validate_type(plan->src, SA_TYPE(BF16), "when scales is BF16"));
        SA_TRY(sa_validate_type(plan->offsets, SA_TYPE(BF16), "when scales is BF16"));
    }
    SA_TRY(sa_validate_output_type("dtype", args[DTYPE].integer,
                                   QUANTISED_INTEGERS | SA_FLOAT8_TYPES, plan->dst));
    if (plan->scales->count != 1)
        SA_TRY(sa_validate_axis("axis", args[AXIS].integer, plan->src, &plan->channel_axis));
    SA_TRY(sa_validate_channels(plan, plan->src));
    if (plan->offsets->name)
        SA_TRY(sa_validate_shape(plan->offsets, plan->scales, false));
    return sa_validate_shape(plan->dst, plan->src, false);
}

static const sa_op quantize = {
    SA_PARAMS({"x", SA_INPUT, SA_FLOAT_TYPES, .least_rank = 1},
              {"scales", SA_INPUT, SA_FLOAT_TYPES, .least_rank = 1, .most_rank = 1},
              {"zeroPoints", SA_INPUT, QUANTISED_INTEGERS | SA_TYPE(BF16), .optional = true},
              {"dtype", SA_ATTRIBUTE}, {"axis", SA_ATTRIBUTE}, {"out", SA_OUTPUT}),
    &sa_quant_driver, prepare_quantize, .families = SA_QUANTISING_CHIPS};

aclnnStatus aclnnQuantizeGetWorkspaceSize(const aclTensor *x, const aclTensor *scales,
                                          const aclTensor *zeroPoints, aclDataType dtype,
                                          int32_t axis, aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor)
{
    return SA_PREPARE(&quantize, {x}, {scales}, {zeroPoints}, {.integer = dtype}, {.integer = axis},
                      {out});
}

aclnnStatus aclnnQuantize(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&quantize);
}

static aclnnStatus check_axis(sa_quant_plan *plan, int32_t axis)
{
    const sa_view *x = plan->src;
    SA_TRY(sa_validate_axis("axis", axis, x, &plan->channel_axis));
    if (plan->channel_axis + 2 < x->rank)
        return SA_NN_INVALID("axis is %d; it must be one of the last two of x's %zu dimensions",
                             axis, x->rank);
    return plan->channel_axis + 1 < x->rank
               ? sa_validate_chip(SA_FULL_CHIPS, "an axis other than the last")
               : ACLNN_SUCCESS;
}

static aclnnStatus check_scale_shape(const sa_quant_plan *plan)
{
    const sa_view *x = plan->src, *scale = plan->scales;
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

static aclnnStatus prepare_quant_v3(sa_plan *whole)
{
    enum { X, SCALE, OFFSET, SQRT_MODE, ROUND_MODE, DST_TYPE, AXIS, Y };
    const sa_value *args = whole->args;
    sa_quant_plan *plan = sa_quant_begin(
        whole, &(sa_quant_plan){args[Y].view, args[X].view, args[SCALE].view, args[OFFSET].view,
                                .params.formula =
                                    args[SQRT_MODE].integer ? SA_SCALE_TWICE_ADD : SA_SCALE_ADD});
    if (plan->src->type != ACL_FLOAT)
        SA_TRY(sa_validate_type(plan->scales, UINT64_C(1) << plan->src->type, "as x is"));
    SA_TRY(sa_validate_output_type("dstType", args[DST_TYPE].integer, CODE_TYPES, plan->dst));
    bool packed = plan->dst->type == ACL_INT32;
    if (packed) {
        SA_TRY(sa_validate_chip(SA_FULL_CHIPS, "INT32 as the type of y"));
        plan->params.to = ACL_INT4;
    }
    SA_TRY(sa_validate_round_mode(plan, args[ROUND_MODE].string, "round", true));
    SA_TRY(check_axis(plan, (int32_t)args[AXIS].integer));
    SA_TRY(check_scale_shape(plan));
    SA_TRY(sa_validate_like(plan->offsets, plan->scales));
    return sa_validate_shape(plan->dst, plan->src, packed);
}

static const sa_op quant_v3 = {SA_PARAMS({"x", SA_INPUT, SA_FLOAT_TYPES, .least_rank = 1},
                                         {"scale", SA_INPUT, SA_FLOAT_TYPES, .least_rank = 1},
                                         {"offset", SA_INPUT, .optional = true},
                                         {"sqrtMode", SA_ATTRIBUTE}, {"roundMode", SA_STRING},
                                         {"dstType", SA_ATTRIBUTE}, {"axis", SA_ATTRIBUTE},
                                         {"y", SA_OUTPUT}),
                               &sa_quant_driver, prepare_quant_v3, .families = SA_QUANTISING_CHIPS};

aclnnStatus aclnnAscendQuantV3GetWorkspaceSize(const aclTensor *x, const aclTensor *scale,
                                               const aclTensor *offset, bool sqrtMode,
                                               const char *roundMode, int32_t dstType, int32_t axis,
                                               const aclTensor *y, uint64_t *workspaceSize,
                                               aclOpExecutor **executor)
{
    return SA_PREPARE(&quant_v3, {x}, {scale}, {offset}, {.integer = sqrtMode}, {roundMode},
                      {.integer = dstType}, {.integer = axis}, {y});
}

aclnnStatus aclnnAscendQuantV3(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                               aclrtStream stream)
{
    return SA_LAUNCH(&quant_v3);
}

static aclnnStatus prepare_anti_quant(sa_plan *whole)
{
    enum { X, SCALE, OFFSET, DST_TYPE, SQRT_MODE, Y };
    const sa_value *args = whole->args;
    const sa_view *x = args[X].view, *y = args[Y].view;
    sa_quant_plan *plan = sa_quant_begin(
        whole, &(sa_quant_plan){y, x, args[SCALE].view, args[OFFSET].view,
                                .params.formula =
                                    args[SQRT_MODE].integer ? SA_ADD_SCALE_TWICE : SA_ADD_SCALE});
    bool packed = x->type == ACL_INT32;
    if (packed) {
        SA_TRY(sa_validate_chip(SA_FULL_CHIPS, "INT32 as the type of x"));
        plan->params.from = ACL_INT4;
    }
    if (sa_dtype_in(x->type, SA_FLOAT8_TYPES))
        SA_TRY(sa_validate_type(plan->scales, SA_TYPE(FLOAT), "when x is an 8-bit float"));
    SA_TRY(sa_validate_output_type("dstType", args[DST_TYPE].integer,
                                   SA_TYPE(FLOAT16) | SA_TYPE(BF16), y));
    SA_TRY(sa_validate_shape(x, y, packed));
    plan->channel_axis = y->rank > 0 ? y->rank - 1 : 0;
    SA_TRY(sa_validate_channels(plan, y));
    return sa_validate_like(plan->offsets, plan->scales);
}

static const sa_op anti_quant = {
    SA_PARAMS({"x", SA_INPUT, CODE_TYPES},
              {"scale", SA_INPUT, SA_TYPE(FLOAT) | SA_TYPE(BF16), .least_rank = 1, .most_rank = 1},
              {"offset", SA_INPUT, .optional = true}, {"dstType", SA_ATTRIBUTE},
              {"sqrtMode", SA_ATTRIBUTE}, {"y", SA_OUTPUT}),
    &sa_quant_driver, prepare_anti_quant, .families = SA_QUANTISING_CHIPS};

aclnnStatus aclnnAscendAntiQuantGetWorkspaceSize(const aclTensor *x, const aclTensor *scale,
                                                 const aclTensor *offset, int64_t dstType,
                                                 bool sqrtMode, const aclTensor *y,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&anti_quant, {x}, {scale}, {offset}, {.integer = dstType},
                      {.integer = sqrtMode}, {y});
}

aclnnStatus aclnnAscendAntiQuant(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&anti_quant);
}
