// Mathematical functions of one operand. The expressions are in kernels/map/expressions.h.
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

static const sa_op abs_op = SA_MAP_OP(ABS, SELF(NUMBERS), OUT);

aclnnStatus aclnnAbsGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&abs_op, {self}, {out});
}

aclnnStatus aclnnAbs(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&abs_op);
}

static const sa_op neg = SA_MAP_OP(NEG, SELF(NUMBERS & ~SA_TYPE(BOOL)), OUT);

aclnnStatus aclnnNegGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&neg, {self}, {out});
}

aclnnStatus aclnnNeg(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&neg);
}

static const sa_op inplace_neg = SA_MAP_OP(NEG, SELF_REF(NUMBERS & ~SA_TYPE(BOOL)));

aclnnStatus aclnnInplaceNegGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_neg, {selfRef});
}

aclnnStatus aclnnInplaceNeg(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_neg);
}

static const sa_op sign = SA_MAP_OP(SIGN, SELF(NUMBERS), OUT);

aclnnStatus aclnnSignGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&sign, {self}, {out});
}

aclnnStatus aclnnSign(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&sign);
}

static const sa_op exp_op = SA_MAP_OP(EXP, SELF(NUMBERS), OUT);

aclnnStatus aclnnExpGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&exp_op, {self}, {out});
}

aclnnStatus aclnnExp(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&exp_op);
}

static const sa_op inplace_exp = SA_MAP_OP(EXP, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceExpGetWorkspaceSize(const aclTensor *selfRef, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_exp, {selfRef});
}

aclnnStatus aclnnInplaceExp(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_exp);
}

static const sa_op log_op = SA_MAP_OP(LOG, SELF(NUMBERS), OUT);

aclnnStatus aclnnLogGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&log_op, {self}, {out});
}

aclnnStatus aclnnLog(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&log_op);
}

static const sa_op inplace_log = SA_MAP_OP(LOG, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceLogGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_log, {selfRef});
}

aclnnStatus aclnnInplaceLog(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_log);
}

static const sa_op sqrt_op = SA_MAP_OP(SQRT, SELF(NUMBERS), OUT);

aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&sqrt_op, {self}, {out});
}

aclnnStatus aclnnSqrt(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&sqrt_op);
}

static const sa_op inplace_sqrt = SA_MAP_OP(SQRT, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceSqrtGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_sqrt, {selfRef});
}

aclnnStatus aclnnInplaceSqrt(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_sqrt);
}

static const sa_op sin_op = SA_MAP_OP(SIN, SELF(NUMBERS), OUT);

aclnnStatus aclnnSinGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&sin_op, {self}, {out});
}

aclnnStatus aclnnSin(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&sin_op);
}

static const sa_op inplace_sin = SA_MAP_OP(SIN, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceSinGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_sin, {selfRef});
}

aclnnStatus aclnnInplaceSin(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_sin);
}

static const sa_op cos_op = SA_MAP_OP(COS, SELF(NUMBERS), OUT);

aclnnStatus aclnnCosGetWorkspaceSize(const aclTensor *self, aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&cos_op, {self}, {out});
}

aclnnStatus aclnnCos(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&cos_op);
}

static const sa_op inplace_cos = SA_MAP_OP(COS, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceCosGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_cos, {selfRef});
}

aclnnStatus aclnnInplaceCos(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_cos);
}
