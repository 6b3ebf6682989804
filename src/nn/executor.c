// The exported calls on executors.
#include "nn/executor.h"

#include <string.h>

#include "aclnn/aclnn_base.h"
#include "base/entry.h"
#include "nn/validate.h"

aclnnStatus aclnnInit(const char *configPath)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    (void)configPath;
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnFinalize(void)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return ACLNN_SUCCESS;
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(executor, ACLNN_ERR_INNER_NULLPTR);
    SA_SCOPED sa_executor *self = sa_handle_get(executor, &sa_executor_type, "executor");
    if (!self)
        return sa_executor_refuse();
    atomic_store(&self->repeatable, true);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    if (!executor || sa_handle_close(executor, &sa_executor_type, "executor"))
        return ACLNN_SUCCESS;
    return sa_executor_refuse();
}

typedef enum numbering { INPUTS, OUTPUTS, ALL_TENSORS } numbering;

// Inputs are numbered first, and then outputs. A tensor that is both has a number among each.
static aclnnStatus find_view(sa_executor *self, numbering among, size_t index, sa_view **out_view)
{
    static const char *const nouns[] = {"inputs", "outputs", "inputs and outputs"};
    size_t number = 0;
    for (numbering side = INPUTS; side <= OUTPUTS; side++) {
        for (size_t i = 0; i < self->plan.view_count && (among == side || among == ALL_TENSORS);
             i++) {
            *out_view = &self->plan.views[i];
            if ((side == INPUTS ? sa_param_is_read : sa_param_is_written)(self->params[i]) &&
                number++ == index)
                return ACLNN_SUCCESS;
        }
    }
    return SA_NN_INVALID("index is %zu; %.*s numbers its %s from 0 to %td", index,
                         SA_OPERATOR_NAME(self), nouns[among], (ptrdiff_t)number - 1);
}

static aclnnStatus rebind(sa_executor *self, numbering among, size_t index, aclTensor *tensor,
                          void *address)
{
    if (!atomic_load(&self->repeatable))
        return SA_NN_INVALID(
            "executor is not repeatable; call aclSetAclOpExecutorRepeatable first");
    sa_view *view = NULL;
    SA_TRY(find_view(self, among, index, &view));
    if (!view->name)
        return SA_NN_INVALID(
            "index is %zu; that tensor was NULL in phase 1, and cannot be added later", index);
    if (!sa_tensor_set_base(tensor, "tensor", address))
        return ACLNN_ERR_PARAM_INVALID;
    sa_lock(self);
    view->base = address;
    sa_unlock(self);
    return ACLNN_SUCCESS;
}

static aclnnStatus set_address(aclOpExecutor *executor, numbering among, size_t index,
                               aclTensor *tensor, void *address)
{
    SA_REQUIRE_OR(executor, ACLNN_ERR_INNER_NULLPTR);
    SA_REQUIRE_OR(tensor, ACLNN_ERR_INNER_NULLPTR);
    SA_SCOPED sa_executor *self = sa_handle_get(executor, &sa_executor_type, "executor");
    if (!self)
        return sa_executor_refuse();
    return rebind(self, among, index, tensor, address);
}

#define DEFINE_SETTER(function, among)                                                   \
    aclnnStatus function(aclOpExecutor *executor, const size_t index, aclTensor *tensor, \
                         void *addr)                                                     \
    {                                                                                    \
        SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);                                            \
        return set_address(executor, among, index, tensor, addr);                        \
    }
DEFINE_SETTER(aclSetInputTensorAddr, INPUTS)
DEFINE_SETTER(AclSetInputTensorAddr, INPUTS)
DEFINE_SETTER(aclSetOutputTensorAddr, OUTPUTS)
DEFINE_SETTER(AclSetOutputTensorAddr, OUTPUTS)
DEFINE_SETTER(aclSetTensorAddr, ALL_TENSORS)
DEFINE_SETTER(AclSetTensorAddr, ALL_TENSORS)
