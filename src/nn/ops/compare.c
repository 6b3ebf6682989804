// Comparisons and clamping. The expressions are in kernels/map/expressions.h.
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

// clang-format off
#define BOUND(name) {name, SA_SCALAR, NUMBERS, .optional = true}
// clang-format on

static const sa_op eq_tensor = SA_MAP_OP(EQ, SELF(NUMBERS), INPUT("other", NUMBERS), OUT);

aclnnStatus aclnnEqTensorGetWorkspaceSize(const aclTensor *self, const aclTensor *other,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor)
{
    return SA_PREPARE(&eq_tensor, {self}, {other}, {out});
}

aclnnStatus aclnnEqTensor(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&eq_tensor);
}

static const sa_op inplace_eq_tensor = SA_MAP_OP(EQ, SELF_REF(NUMBERS), INPUT("other", NUMBERS));

aclnnStatus aclnnInplaceEqTensorGetWorkspaceSize(const aclTensor *selfRef, const aclTensor *other,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_eq_tensor, {selfRef}, {other});
}

aclnnStatus aclnnInplaceEqTensor(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&inplace_eq_tensor);
}

static const sa_op gt_scalar = SA_MAP_OP(GT_SCALAR, SELF(NUMBERS), SCALAR("other"), OUT);

aclnnStatus aclnnGtScalarGetWorkspaceSize(const aclTensor *self, const aclScalar *other,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor)
{
    return SA_PREPARE(&gt_scalar, {self}, {other}, {out});
}

aclnnStatus aclnnGtScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&gt_scalar);
}

static const sa_op inplace_gt_scalar = SA_MAP_OP(GT_SCALAR, SELF_REF(NUMBERS), SCALAR("other"));

aclnnStatus aclnnInplaceGtScalarGetWorkspaceSize(aclTensor *selfRef, const aclScalar *other,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_gt_scalar, {selfRef}, {other});
}

aclnnStatus aclnnInplaceGtScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&inplace_gt_scalar);
}

static const sa_op threshold_op =
    SA_MAP_OP(THRESHOLD, SELF(NUMBERS), SCALAR("threshold"), SCALAR("value"), OUT);

aclnnStatus aclnnThresholdGetWorkspaceSize(const aclTensor *self, const aclScalar *threshold,
                                           const aclScalar *value, aclTensor *out,
                                           uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&threshold_op, {self}, {threshold}, {value}, {out});
}

aclnnStatus aclnnThreshold(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&threshold_op);
}

static const sa_op inplace_threshold =
    SA_MAP_OP(THRESHOLD, SELF_REF(NUMBERS), SCALAR("threshold"), SCALAR("value"));

aclnnStatus aclnnInplaceThresholdGetWorkspaceSize(aclTensor *selfRef, const aclScalar *threshold,
                                                  const aclScalar *value, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_threshold, {selfRef}, {threshold}, {value});
}

aclnnStatus aclnnInplaceThreshold(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream)
{
    return SA_LAUNCH(&inplace_threshold);
}

static const sa_op clamp = SA_MAP_OP(CLAMP, SELF(NUMBERS), BOUND("min"), BOUND("max"), OUT);

aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor *self, const aclScalar *min,
                                       const aclScalar *max, aclTensor *out,
                                       uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&clamp, {self}, {min}, {max}, {out});
}

aclnnStatus aclnnClamp(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                       aclrtStream stream)
{
    return SA_LAUNCH(&clamp);
}

static const sa_op clamp_min = SA_MAP_OP(CLAMP_MIN, SELF(NUMBERS), SCALAR("min"), OUT);

aclnnStatus aclnnClampMinGetWorkspaceSize(const aclTensor *self, const aclScalar *min,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor)
{
    return SA_PREPARE(&clamp_min, {self}, {min}, {out});
}

aclnnStatus aclnnClampMin(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&clamp_min);
}

static const sa_op inplace_clamp_min = SA_MAP_OP(CLAMP_MIN, SELF_REF(NUMBERS), SCALAR("min"));

aclnnStatus aclnnInplaceClampMinGetWorkspaceSize(aclTensor *selfRef, const aclScalar *min,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_clamp_min, {selfRef}, {min});
}

aclnnStatus aclnnInplaceClampMin(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&inplace_clamp_min);
}

static const sa_op clamp_max = SA_MAP_OP(CLAMP_MAX, SELF(NUMBERS), SCALAR("max"), OUT);

aclnnStatus aclnnClampMaxGetWorkspaceSize(const aclTensor *self, const aclScalar *max,
                                          aclTensor *out, uint64_t *workspaceSize,
                                          aclOpExecutor **executor)
{
    return SA_PREPARE(&clamp_max, {self}, {max}, {out});
}

aclnnStatus aclnnClampMax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&clamp_max);
}

static const sa_op inplace_clamp_max = SA_MAP_OP(CLAMP_MAX, SELF_REF(NUMBERS), SCALAR("max"));

aclnnStatus aclnnInplaceClampMaxGetWorkspaceSize(const aclTensor *selfRef, const aclScalar *max,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_clamp_max, {selfRef}, {max});
}

aclnnStatus aclnnInplaceClampMax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&inplace_clamp_max);
}
