// Matrix products of floats.
#include "base/arith.h"
#include "base/entry.h"
#include "nn/drivers/product.h"
#include "nn/ops/params.h"

// As torch.matmul: a vector counts as a row on the left, and as a column on the right.
static aclnnStatus plan_product(sa_plan *plan, sa_product *product, const sa_view *left,
                                const sa_view *right, sa_view *out)
{
    sa_view x = left->rank == 1 ? sa_view_unsqueeze(left, 0) : *left,
            weight = right->rank == 1 ? sa_view_unsqueeze(right, 1) : *right;
    if (sa_view_last_dim(&x) != weight.dims[weight.rank - 2])
        return SA_NN_INVALID("%s has shape %s; it must have %" PRId64
                             " rows, as %s's shape %s has columns",
                             right->name, sa_view_shape(right).text, sa_view_last_dim(&x),
                             left->name, sa_view_shape(left).text);
    SA_TRY(sa_validate_batches(&x, &weight));
    sa_view result = x;
    result.dims[x.rank - 1] = sa_view_last_dim(&weight);
    SA_TRY(sa_validate_output_shape(out, result.rank, result.dims));
    *product = (sa_product){.x = x, .weight = weight, .out = *out};
    sa_product_init(product);
    sa_gemm_plan(plan, &product->gemm);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_matmul(sa_plan *plan)
{
    sa_view *views = plan->views;
    SA_TRY(sa_validate_math_type(plan, 3));
    return plan_product(plan, plan->state, &views[0], &views[1], &views[2]);
}

#define MATMUL_OP(least, most, ...)                                                     \
    {                                                                                   \
        SA_PARAMS(SELF(FLOATS, RANKS(least, most)), __VA_ARGS__, OUTPUT("out", FLOATS), \
                  ATTRIBUTE("cubeMathType")),                                           \
            &sa_product_driver, prepare_matmul                                          \
    }

static const sa_op mm = MATMUL_OP(2, 2, INPUT("mat2", FLOATS, RANKS(2, 2), .takes_nz = true));

aclnnStatus aclnnMmGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2, aclTensor *out,
                                    int8_t cubeMathType, uint64_t *workspaceSize,
                                    aclOpExecutor **executor)
{
    return SA_PREPARE(&mm, {self}, {mat2}, {out}, {.integer = cubeMathType});
}

aclnnStatus aclnnMm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                    aclrtStream stream)
{
    return SA_LAUNCH(&mm);
}

static const sa_op batch_mat_mul =
    MATMUL_OP(3, 3, INPUT("mat2", FLOATS, RANKS(3, 3), .takes_nz = true));

aclnnStatus aclnnBatchMatMulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
                                             aclTensor *out, int8_t cubeMathType,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&batch_mat_mul, {self}, {mat2}, {out}, {.integer = cubeMathType});
}

aclnnStatus aclnnBatchMatMul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&batch_mat_mul);
}

static const sa_op matmul = MATMUL_OP(1, 6, INPUT("mat2", FLOATS, RANKS(1, 6), .takes_nz = true));

aclnnStatus aclnnMatmulGetWorkspaceSize(const aclTensor *self, const aclTensor *mat2,
                                        aclTensor *out, int8_t cubeMathType,
                                        uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&matmul, {self}, {mat2}, {out}, {.integer = cubeMathType});
}

aclnnStatus aclnnMatmul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&matmul);
}

static const sa_op mv = MATMUL_OP(2, 2, INPUT("vec", FLOATS, RANKS(1, 1)));

aclnnStatus aclnnMvGetWorkspaceSize(const aclTensor *self, const aclTensor *vec, aclTensor *out,
                                    int8_t cubeMathType, uint64_t *workspaceSize,
                                    aclOpExecutor **executor)
{
    return SA_PREPARE(&mv, {self}, {vec}, {out}, {.integer = cubeMathType});
}

aclnnStatus aclnnMv(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                    aclrtStream stream)
{
    return SA_LAUNCH(&mv);
}

enum { MOST_GROUPS = 128 };
enum { XS, WEIGHTS, SPLIT_ITEM = 8, GROUP_TYPE, YS };

static aclnnStatus prepare_grouped(sa_plan *plan)
{
    const sa_value *args = plan->args;
    const size_t count = args[XS].list.count;
    SA_TRY(sa_validate_integer(plan, SPLIT_ITEM, 0, 0));
    SA_TRY(sa_validate_integer(plan, GROUP_TYPE, -1, -1));
    if (count < 1 || count > MOST_GROUPS || args[WEIGHTS].list.count != count ||
        args[YS].list.count != count)
        return SA_NN_INVALID("x, weight and y have %zu, %zu and %zu members; they must have "
                             "equally many, from 1 to %d",
                             count, args[WEIGHTS].list.count, args[YS].list.count, MOST_GROUPS);
    sa_product product;
    for (size_t i = 0; i < count; i++)
        SA_TRY(plan_product(plan, &product, &args[XS].list.views[i], &args[WEIGHTS].list.views[i],
                            &args[YS].list.views[i]));
    return ACLNN_SUCCESS;
}

static aclError run_grouped(const sa_op_run *run)
{
    const sa_value *args = run->plan->args;
    for (size_t i = 0; i < args[XS].list.count; i++) {
        sa_product product = {.x = args[XS].list.views[i],
                              .weight = args[WEIGHTS].list.views[i],
                              .out = args[YS].list.views[i]};
        sa_product_init(&product);
        product.gemm.run = run;
        sa_gemm_run(&product.gemm);
    }
    return ACL_SUCCESS;
}

// The versions differ only in the kind of `groupList`.
#define GROUPED_PARAMS(group_list_kind)                                                            \
    SA_PARAMS(                                                                                     \
        {"x", SA_INPUT_LIST, FLOATS, RANKS(2, 2)}, {"weight", SA_INPUT_LIST, FLOATS, RANKS(2, 2)}, \
        UNSUPPORTED("bias", SA_INPUT_LIST), UNSUPPORTED("scale", SA_INPUT_LIST),                   \
        UNSUPPORTED("offset", SA_INPUT_LIST), UNSUPPORTED("antiquantScale", SA_INPUT_LIST),        \
        UNSUPPORTED("antiquantOffset", SA_INPUT_LIST), UNSUPPORTED("groupList", group_list_kind),  \
        ATTRIBUTE("splitItem"), ATTRIBUTE("groupType"), {"y", SA_OUTPUT_LIST, FLOATS})

static const sa_op grouped_matmul_v2 = {GROUPED_PARAMS(SA_ARRAY), SA_RUN(run_grouped),
                                        prepare_grouped};

aclnnStatus aclnnGroupedMatmulV2GetWorkspaceSize(
    const aclTensorList *x, const aclTensorList *weight, const aclTensorList *bias,
    const aclTensorList *scale, const aclTensorList *offset, const aclTensorList *antiquantScale,
    const aclTensorList *antiquantOffset, const aclIntArray *groupList, int64_t splitItem,
    int64_t groupType, const aclTensorList *y, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&grouped_matmul_v2, {x}, {weight}, {bias}, {scale}, {offset},
                      {antiquantScale}, {antiquantOffset}, {groupList}, {.integer = splitItem},
                      {.integer = groupType}, {y});
}

aclnnStatus aclnnGroupedMatmulV2(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&grouped_matmul_v2);
}

static const sa_op grouped_matmul_v3 = {GROUPED_PARAMS(SA_INPUT), SA_RUN(run_grouped),
                                        prepare_grouped};

aclnnStatus aclnnGroupedMatmulV3GetWorkspaceSize(
    const aclTensorList *x, const aclTensorList *weight, const aclTensorList *bias,
    const aclTensorList *scale, const aclTensorList *offset, const aclTensorList *antiquantScale,
    const aclTensorList *antiquantOffset, const aclTensor *groupList, int64_t splitItem,
    int64_t groupType, const aclTensorList *y, uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&grouped_matmul_v3, {x}, {weight}, {bias}, {scale}, {offset},
                      {antiquantScale}, {antiquantOffset}, {groupList}, {.integer = splitItem},
                      {.integer = groupType}, {y});
}

aclnnStatus aclnnGroupedMatmulV3(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&grouped_matmul_v3);
}

// The vendor's library may choose between ND and a layout of its own. softacl chooses ND.
static aclnnStatus prepare_nothing(sa_plan *plan)
{
    plan->is_empty = true;
    return ACLNN_SUCCESS;
}

#define WEIGHT_TYPES (FLOATS | SA_TYPE(INT8))

static const sa_op trans_matmul_weight = {
    SA_PARAMS({"mmWeightRef", SA_IN_OUT, WEIGHT_TYPES, RANKS(2, 6), .takes_nz = true}),
    SA_RUN(NULL), prepare_nothing};

aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor *mmWeightRef, uint64_t *workspaceSize,
                                                   aclOpExecutor **executor)
{
    return SA_PREPARE(&trans_matmul_weight, {mmWeightRef});
}

aclnnStatus aclnnTransMatmulWeight(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream)
{
    return SA_LAUNCH(&trans_matmul_weight);
}

static aclnnStatus count_tiled(const sa_array *shape, aclDataType type, uint64_t *out_count)
{
    if (shape->count < 2 || shape->count > 6)
        return SA_NN_INVALID("tensorShape has %zu values; it must have from 2 to 6", shape->count);
    SA_TRY(sa_validate_scalar_type("dataType", type, WEIGHT_TYPES));
    size_t count = 1;
    for (size_t i = 0, length; i < shape->count; i++) {
        const size_t tile = i + 2 < shape->count                        ? 1
                            : i + 1 == shape->count && type == ACL_INT8 ? 32
                                                                        : 16;
        if (shape->values[i] < 0 || !sa_size_round_up((size_t)shape->values[i], tile, &length) ||
            !sa_size_mul(count, length, &count))
            return SA_NN_INVALID("tensorShape is %s; its values must not be negative, and their "
                                 "product must fit in 64 bits",
                                 sa_format_dims(shape->values, shape->count).text);
    }
    *out_count = count;
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray *tensorShape, aclDataType dataType,
                                             uint64_t *weightTensorSize)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(weightTensorSize, ACLNN_ERR_PARAM_NULLPTR);
    SA_SCOPED sa_array shape = {0};
    if (!sa_int_array_get(tensorShape, "tensorShape", &shape))
        return sa_nn_handle_error(tensorShape);
    return count_tiled(&shape, dataType, weightTensorSize);
}
