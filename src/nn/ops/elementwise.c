// Element-wise operators. Their arithmetic is in kernels/map/expressions.h.
#include "aclnnop/aclnn_ops_nn.h"
#include "nn/drivers/map.h"
#include "nn/validate.h"

#define NUMBERS(name)                   \
    {                                   \
        name, SA_INPUT, SA_NUMBER_TYPES \
    }
#define SCALAR(name)                     \
    {                                    \
        name, SA_SCALAR, SA_NUMBER_TYPES \
    }
#define OUT              \
    {                    \
        "out", SA_OUTPUT \
    }

static const sa_op add = SA_MAP_OP(ADD, NUMBERS("self"), NUMBERS("other"), SCALAR("alpha"), OUT);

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

static aclnnStatus prepare_cast(sa_plan *plan)
{
    sa_view *self = plan->args[0].view, *out = plan->args[2].view;
    SA_TRY(sa_validate_output_type("dtype", plan->args[1].integer, SA_NUMBER_TYPES, out));
    SA_TRY(sa_validate_output_shape(out, self->rank, self->dims));
    sa_map_plan_copy(plan, out, self);
    return ACLNN_SUCCESS;
}

static const sa_op cast = {SA_PARAMS(NUMBERS("self"), {"dtype", SA_ATTRIBUTE}, OUT), &sa_map_driver,
                           prepare_cast};

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, const aclDataType dtype,
                                      aclTensor *out, uint64_t *workspaceSize,
                                      aclOpExecutor **executor)
{
    return SA_PREPARE(&cast, {self}, {.integer = dtype}, {out});
}

aclnnStatus aclnnCast(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&cast);
}
