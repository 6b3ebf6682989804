// Matrix products with INT8 or INT4 weights.
#include "base/arith.h"
#include "nn/drivers/product.h"
#include "nn/ops/params.h"

enum { X, WEIGHT, SCALE, OFFSET, QUANT_SCALE, QUANT_OFFSET, BIAS, GROUP_SIZE, Y };

// Each row or column is a whole number of bytes.
static aclnnStatus check_nibbles(sa_view *weight)
{
    for (size_t i = 0; i < 2; i++)
        if (weight->dims[i] == 1)
            weight->strides[i] = 0;
    const size_t along = weight->strides[0] == 1 ? 0 : 1;
    if (weight->count > 0 && (weight->strides[along] != 1 || weight->dims[along] % 2 != 0 ||
                              weight->strides[!along] % 2 != 0 || weight->offset % 2 != 0))
        return SA_NN_INVALID(
            "weight is INT4 with shape %s, strides %s and offset %zu; one dimension must have "
            "stride 1 and an even length, and the other stride and the offset must be even",
            sa_view_shape(weight).text, sa_format_dims(weight->strides, 2).text, weight->offset);
    return ACLNN_SUCCESS;
}

// Gives the scales or offsets the shape [groups, N].
static aclnnStatus plan_groups(sa_view *given, const int64_t dims[2], bool grouped, sa_view *out)
{
    if (!given->name)
        return ACLNN_SUCCESS;
    SA_TRY(sa_validate_output_shape(given, 2,
                                    !grouped && given->count == 1 ? (int64_t[]){1, 1} : dims));
    *out = sa_view_broadcast(given, 2, dims);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_weight_quant(sa_plan *plan)
{
    const sa_value *args = plan->args;
    sa_product *product = plan->state;
    sa_view *x = args[X].view, *weight = args[WEIGHT].view, *y = args[Y].view;
    const int64_t length = x->dims[1], columns = weight->dims[1], size = args[GROUP_SIZE].integer;
    SA_TRY(sa_validate_same_type(y, x));
    SA_TRY(sa_validate_same_type(args[SCALE].view, x));
    SA_TRY(sa_validate_same_type(args[OFFSET].view, x));
    if (weight->dims[0] != length)
        return SA_NN_INVALID("weight has shape %s; it must have %" PRId64
                             " rows, as x's shape %s has columns",
                             sa_view_shape(weight).text, length, sa_view_shape(x).text);
    if (size < 0 || size % SA_MATMUL_STEP != 0)
        return SA_NN_INVALID("antiquantGroupSize is %" PRId64
                             "; it must be 0, or a positive multiple of %d",
                             size, SA_MATMUL_STEP);
    if (weight->type == ACL_INT4)
        SA_TRY(check_nibbles(weight));
    const int64_t groups[] = {size ? (int64_t)sa_div_up((size_t)length, (size_t)size) : 1, columns};
    SA_TRY(plan_groups(args[SCALE].view, groups, size > 0, &product->scale));
    SA_TRY(plan_groups(args[OFFSET].view, groups, size > 0, &product->offset));
    SA_TRY(sa_validate_output_shape(args[BIAS].view, 1, &columns));
    SA_TRY(sa_validate_output_shape(y, 2, (int64_t[]){x->dims[0], columns}));
    product->x = *x;
    product->weight = *weight;
    product->out = *y;
    product->bias = *args[BIAS].view;
    product->group_size = size ? (size_t)size : sa_matmul_steps((size_t)length) * SA_MATMUL_STEP;
    sa_product_init(product);
    sa_gemm_plan(plan, &product->gemm);
    return ACLNN_SUCCESS;
}

static const sa_op weight_quant = {
    SA_PARAMS(INPUT("x", SA_HALF_TYPES, RANKS(2, 2)),
              INPUT("weight", SA_TYPE(INT8) | SA_TYPE(INT4), RANKS(2, 2)),
              INPUT("antiquantScale", SA_HALF_TYPES),
              INPUT("antiquantOffset", SA_HALF_TYPES, .optional = true),
              UNSUPPORTED("quantScale", SA_INPUT), UNSUPPORTED("quantOffset", SA_INPUT),
              INPUT("bias", FLOATS, .optional = true), ATTRIBUTE("antiquantGroupSize"),
              OUTPUT("y", SA_HALF_TYPES)),
    &sa_product_driver, prepare_weight_quant};

aclnnStatus aclnnWeightQuantBatchMatmulV2GetWorkspaceSize(
    const aclTensor *x, const aclTensor *weight, const aclTensor *antiquantScale,
    const aclTensor *antiquantOffset, const aclTensor *quantScale, const aclTensor *quantOffset,
    const aclTensor *bias, int antiquantGroupSize, const aclTensor *y, uint64_t *workspaceSize,
    aclOpExecutor **executor)
{
    return SA_PREPARE(&weight_quant, {x}, {weight}, {antiquantScale}, {antiquantOffset},
                      {quantScale}, {quantOffset}, {bias}, {.integer = antiquantGroupSize}, {y});
}

aclnnStatus aclnnWeightQuantBatchMatmulV2(void *workspace, uint64_t workspaceSize,
                                          aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&weight_quant);
}
