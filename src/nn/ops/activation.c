// Activations. The expressions are in kernels/map/expressions.h.
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

static const sa_op tanh_op = SA_MAP_OP(TANH, SELF(NUMBERS), OUT);

aclnnStatus aclnnTanhGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&tanh_op, {self}, {out});
}

aclnnStatus aclnnTanh(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&tanh_op);
}

static const sa_op inplace_tanh = SA_MAP_OP(TANH, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceTanhGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_tanh, {selfRef});
}

aclnnStatus aclnnInplaceTanh(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_tanh);
}

static const sa_op sigmoid = SA_MAP_OP(SIGMOID, SELF(NUMBERS), OUT);

aclnnStatus aclnnSigmoidGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                         uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&sigmoid, {self}, {out});
}

aclnnStatus aclnnSigmoid(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&sigmoid);
}

static const sa_op inplace_sigmoid = SA_MAP_OP(SIGMOID, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceSigmoidGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                                aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_sigmoid, {selfRef});
}

aclnnStatus aclnnInplaceSigmoid(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                aclrtStream stream)
{
    return SA_LAUNCH(&inplace_sigmoid);
}

static const sa_op relu = SA_MAP_OP(RELU, SELF(NUMBERS), OUT);

aclnnStatus aclnnReluGetWorkspaceSize(const aclTensor *self, const aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&relu, {self}, {out});
}

aclnnStatus aclnnRelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&relu);
}

static const sa_op inplace_relu = SA_MAP_OP(RELU, SELF_REF(NUMBERS));

aclnnStatus aclnnInplaceReluGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_relu, {selfRef});
}

aclnnStatus aclnnInplaceRelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_relu);
}

static const sa_op silu = SA_MAP_OP(SILU, SELF(FLOATS), OUT);

aclnnStatus aclnnSiluGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&silu, {self}, {out});
}

aclnnStatus aclnnSilu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&silu);
}

static const sa_op gelu = SA_MAP_OP(GELU, SELF(FLOATS), OUT);

aclnnStatus aclnnGeluGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&gelu, {self}, {out});
}

aclnnStatus aclnnGelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&gelu);
}

static const sa_op hardsigmoid = SA_MAP_OP(HARDSIGMOID, SELF(FLOATS), OUT);

aclnnStatus aclnnHardsigmoidGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&hardsigmoid, {self}, {out});
}

aclnnStatus aclnnHardsigmoid(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&hardsigmoid);
}

static const sa_op inplace_hardsigmoid = SA_MAP_OP(HARDSIGMOID, SELF_REF(FLOATS));

aclnnStatus aclnnInplaceHardsigmoidGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                                    aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_hardsigmoid, {selfRef});
}

aclnnStatus aclnnInplaceHardsigmoid(void *workspace, uint64_t workspaceSize,
                                    aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&inplace_hardsigmoid);
}

static const sa_op hardswish = SA_MAP_OP(HARDSWISH, SELF(FLOATS), OUT);

aclnnStatus aclnnHardswishGetWorkspaceSize(const aclTensor *self, aclTensor *out,
                                           uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&hardswish, {self}, {out});
}

aclnnStatus aclnnHardswish(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&hardswish);
}

static const sa_op inplace_hardswish = SA_MAP_OP(HARDSWISH, SELF_REF(FLOATS));

aclnnStatus aclnnInplaceHardswishGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                                  aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_hardswish, {selfRef});
}

aclnnStatus aclnnInplaceHardswish(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream)
{
    return SA_LAUNCH(&inplace_hardswish);
}

static const sa_op leaky_relu = SA_MAP_OP(LEAKY_RELU, SELF(FLOATS), SCALAR("negativeSlope"), OUT);

aclnnStatus aclnnLeakyReluGetWorkspaceSize(const aclTensor *self, const aclScalar *negativeSlope,
                                           aclTensor *out, uint64_t *workspaceSize,
                                           aclOpExecutor **executor)
{
    return SA_PREPARE(&leaky_relu, {self}, {negativeSlope}, {out});
}

aclnnStatus aclnnLeakyRelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&leaky_relu);
}

static const sa_op inplace_leaky_relu =
    SA_MAP_OP(LEAKY_RELU, SELF_REF(FLOATS), SCALAR("negativeSlope"));

aclnnStatus aclnnInplaceLeakyReluGetWorkspaceSize(aclTensor *selfRef,
                                                  const aclScalar *negativeSlope,
                                                  uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_leaky_relu, {selfRef}, {negativeSlope});
}

aclnnStatus aclnnInplaceLeakyRelu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream)
{
    return SA_LAUNCH(&inplace_leaky_relu);
}

static const sa_op elu =
    SA_MAP_OP(ELU, SELF(FLOATS), SCALAR("alpha"), SCALAR("scale"), SCALAR("inputScale"), OUT);

aclnnStatus aclnnEluGetWorkspaceSize(const aclTensor *self, const aclScalar *alpha,
                                     const aclScalar *scale, const aclScalar *inputScale,
                                     aclTensor *out, uint64_t *workspaceSize,
                                     aclOpExecutor **executor)
{
    return SA_PREPARE(&elu, {self}, {alpha}, {scale}, {inputScale}, {out});
}

aclnnStatus aclnnElu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&elu);
}

static const sa_op inplace_elu =
    SA_MAP_OP(ELU, SELF_REF(FLOATS), SCALAR("alpha"), SCALAR("scale"), SCALAR("inputScale"));

aclnnStatus aclnnInplaceEluGetWorkspaceSize(aclTensor *selfRef, const aclScalar *alpha,
                                            const aclScalar *scale, const aclScalar *inputScale,
                                            uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_elu, {selfRef}, {alpha}, {scale}, {inputScale});
}

aclnnStatus aclnnInplaceElu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&inplace_elu);
}

static const sa_op softplus =
    SA_MAP_OP(SOFTPLUS, SELF(FLOATS), SCALAR("beta"), SCALAR("threshold"), OUT);

aclnnStatus aclnnSoftplusGetWorkspaceSize(const aclTensor *self, const aclScalar *beta,
                                          const aclScalar *threshold, aclTensor *out,
                                          uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&softplus, {self}, {beta}, {threshold}, {out});
}

aclnnStatus aclnnSoftplus(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&softplus);
}

static aclnnStatus prepare_gelu_v2(sa_plan *plan)
{
    enum { X, APPROXIMATE, Y };
    SA_TRY(sa_validate_integer(plan, APPROXIMATE, 0, 1));
    SA_TRY(sa_validate_same_type(plan->args[Y].view, plan->args[X].view));
    return sa_map_plan(plan, plan->args[APPROXIMATE].integer ? SA_MAP_GELU_TANH : SA_MAP_GELU);
}

static const sa_op gelu_v2 = {
    SA_PARAMS(INPUT("x", FLOATS), ATTRIBUTE("approximate"), OUTPUT("y", FLOATS)), &sa_map_driver,
    prepare_gelu_v2};

aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor *x, int64_t approximate, aclTensor *y,
                                        uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&gelu_v2, {x}, {.integer = approximate}, {y});
}

aclnnStatus aclnnGeluV2(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&gelu_v2);
}
