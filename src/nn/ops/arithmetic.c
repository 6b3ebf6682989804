// Arithmetic with two operands. The expressions are in kernels/map/expressions.h.
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

// clang-format off
#define ALPHA {"alpha", SA_SCALAR, NUMBERS, .is_factor = true}
// clang-format on

static const sa_op add = SA_MAP_OP(ADD, SELF(NUMBERS), INPUT("other", NUMBERS), ALPHA, OUT);

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                     const aclScalar *alpha, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&add, {self}, {other}, {alpha}, {out});
}

aclnnStatus aclnnAdd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&add);
}

static const sa_op inplace_add = SA_MAP_OP(ADD, SELF_REF(NUMBERS), INPUT("other", NUMBERS), ALPHA);

aclnnStatus aclnnInplaceAddGetWorkspaceSize(const aclTensor *selfRef, const aclTensor *other,
                                            const aclScalar *alpha, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_add, {selfRef}, {other}, {alpha});
}

aclnnStatus aclnnInplaceAdd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_add);
}

static const sa_op adds = SA_MAP_OP(ADD_SCALAR, SELF(NUMBERS), SCALAR("other"), ALPHA, OUT);

aclnnStatus aclnnAddsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                      const aclScalar *alpha, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&adds, {self}, {other}, {alpha}, {out});
}

aclnnStatus aclnnAdds(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&adds);
}

static const sa_op inplace_adds = SA_MAP_OP(ADD_SCALAR, SELF_REF(NUMBERS), SCALAR("other"), ALPHA);

aclnnStatus aclnnInplaceAddsGetWorkspaceSize(const aclTensor *selfRef, const aclScalar *other,
                                             const aclScalar *alpha, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_adds, {selfRef}, {other}, {alpha});
}

aclnnStatus aclnnInplaceAdds(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_adds);
}

static const sa_op sub = SA_MAP_OP(SUB, SELF(NUMBERS), INPUT("other", NUMBERS), ALPHA, OUT);

aclnnStatus aclnnSubGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                     const aclScalar *alpha, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&sub, {self}, {other}, {alpha}, {out});
}

aclnnStatus aclnnSub(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&sub);
}

static const sa_op inplace_sub = SA_MAP_OP(SUB, SELF_REF(NUMBERS), INPUT("other", NUMBERS), ALPHA);

aclnnStatus aclnnInplaceSubGetWorkspaceSize(aclTensor *selfRef, const aclTensor *other,
                                            const aclScalar *alpha, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_sub, {selfRef}, {other}, {alpha});
}

aclnnStatus aclnnInplaceSub(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_sub);
}

static const sa_op subs = SA_MAP_OP(SUB_SCALAR, SELF(NUMBERS), SCALAR("other"), ALPHA, OUT);

aclnnStatus aclnnSubsGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                      const aclScalar *alpha, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&subs, {self}, {other}, {alpha}, {out});
}

aclnnStatus aclnnSubs(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&subs);
}

static const sa_op inplace_subs = SA_MAP_OP(SUB_SCALAR, SELF_REF(NUMBERS), SCALAR("other"), ALPHA);

aclnnStatus aclnnInplaceSubsGetWorkspaceSize(aclTensor *selfRef, const aclScalar *other,
                                             const aclScalar *alpha, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_subs, {selfRef}, {other}, {alpha});
}

aclnnStatus aclnnInplaceSubs(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_subs);
}

static const sa_op mul = SA_MAP_OP(MUL, SELF(NUMBERS), INPUT("other", NUMBERS), OUT);

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&mul, {self}, {other}, {out});
}

aclnnStatus aclnnMul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&mul);
}

static const sa_op inplace_mul = SA_MAP_OP(MUL, SELF_REF(NUMBERS), INPUT("other", NUMBERS));

aclnnStatus aclnnInplaceMulGetWorkspaceSize(aclTensor *selfRef, const aclTensor *other,
                                            uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_mul, {selfRef}, {other});
}

aclnnStatus aclnnInplaceMul(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_mul);
}

static const sa_op muls = SA_MAP_OP(MUL_SCALAR, SELF(NUMBERS), SCALAR("other"), OUT);

aclnnStatus aclnnMulsGetWorkspaceSize(const aclTensor *self, const aclScalar *other, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&muls, {self}, {other}, {out});
}

aclnnStatus aclnnMuls(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&muls);
}

static const sa_op inplace_muls = SA_MAP_OP(MUL_SCALAR, SELF_REF(NUMBERS), SCALAR("other"));

aclnnStatus aclnnInplaceMulsGetWorkspaceSize(aclTensor *selfRef, const aclScalar *other,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_muls, {selfRef}, {other});
}

aclnnStatus aclnnInplaceMuls(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_muls);
}

static const sa_op div_op = SA_MAP_OP(DIV, SELF(NUMBERS), INPUT("other", NUMBERS), OUT);

aclnnStatus aclnnDivGetWorkspaceSize(const aclTensor *self, const aclTensor *other, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&div_op, {self}, {other}, {out});
}

aclnnStatus aclnnDiv(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&div_op);
}

static const sa_op inplace_div = SA_MAP_OP(DIV, SELF_REF(NUMBERS), INPUT("other", NUMBERS));

aclnnStatus aclnnInplaceDivGetWorkspaceSize(aclTensor *selfRef, const aclTensor *other,
                                            uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_div, {selfRef}, {other});
}

aclnnStatus aclnnInplaceDiv(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_div);
}

static const sa_op divs = SA_MAP_OP(DIV_SCALAR, SELF(NUMBERS), SCALAR("other"), OUT);

aclnnStatus aclnnDivsGetWorkspaceSize(const aclTensor *self, const aclScalar *other, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&divs, {self}, {other}, {out});
}

aclnnStatus aclnnDivs(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&divs);
}

static const sa_op inplace_divs = SA_MAP_OP(DIV_SCALAR, SELF_REF(NUMBERS), SCALAR("other"));

aclnnStatus aclnnInplaceDivsGetWorkspaceSize(aclTensor *selfRef, const aclScalar *other,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_divs, {selfRef}, {other});
}

aclnnStatus aclnnInplaceDivs(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_divs);
}

static const sa_op pow_scalar_tensor =
    SA_MAP_OP(POW_OF_SCALAR, SCALAR("self"), INPUT("exponent", NUMBERS), OUT);

aclnnStatus aclnnPowScalarTensorGetWorkspaceSize(const aclScalar *self, const aclTensor *exponent,
                                                 const aclTensor *out, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor)
{
    return SA_PREPARE(&pow_scalar_tensor, {self}, {exponent}, {out});
}

aclnnStatus aclnnPowScalarTensor(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&pow_scalar_tensor);
}

static const sa_op pow_tensor_tensor =
    SA_MAP_OP(POW, SELF(NUMBERS), INPUT("exponent", NUMBERS), OUT);

aclnnStatus aclnnPowTensorTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *exponent,
                                                 aclTensor *out, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor)
{
    return SA_PREPARE(&pow_tensor_tensor, {self}, {exponent}, {out});
}

aclnnStatus aclnnPowTensorTensor(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&pow_tensor_tensor);
}

static const sa_op inplace_pow_tensor_tensor =
    SA_MAP_OP(POW, SELF_REF(NUMBERS), INPUT("exponent", NUMBERS));

aclnnStatus aclnnInplacePowTensorTensorGetWorkspaceSize(const aclTensor *selfRef,
                                                        const aclTensor *exponent,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_pow_tensor_tensor, {selfRef}, {exponent});
}

aclnnStatus aclnnInplacePowTensorTensor(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&inplace_pow_tensor_tensor);
}

// The outer product is a column times a row.
static aclnnStatus prepare_ger(sa_plan *plan)
{
    plan->views[0] = sa_view_unsqueeze(&plan->views[0], 1);
    return sa_map_plan(plan, SA_MAP_MUL);
}

static const sa_op ger = {
    SA_PARAMS(SELF(NUMBERS, RANKS(1, 1)), INPUT("vec2", NUMBERS, RANKS(1, 1)), OUT), &sa_map_driver,
    prepare_ger};

aclnnStatus aclnnGerGetWorkspaceSize(const aclTensor *self, const aclTensor *vec2, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&ger, {self}, {vec2}, {out});
}

aclnnStatus aclnnGer(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&ger);
}
