// The inside of an aclOpExecutor.
#pragma once

#include "nn/operator.h"

typedef struct sa_executor {
    sa_object object;    // Its lock guards the `base` of the plan's views; the rest is constant.
    const char *made_by; // The name of the function of phase 1.
    size_t size;         // In bytes, with the arrays and the state that follow it.
    atomic_bool repeatable;
    const sa_param **params; // For each view.
    sa_plan plan;
} sa_executor;

extern const sa_object_type sa_executor_type;

// Phase 1, after the checks for NULL.
aclnnStatus sa_executor_new(const sa_op *op, const sa_argument *arguments,
                            sa_executor **out_executor);

static inline bool sa_param_is_read(const sa_param *param)
{
    return param->kind != SA_OUTPUT && param->kind != SA_OUTPUT_LIST;
}

static inline bool sa_param_is_written(const sa_param *param)
{
    return param->kind != SA_INPUT && param->kind != SA_INPUT_LIST;
}

// For after the handle table's own message.
static inline aclnnStatus sa_executor_refuse(void)
{
    return SA_FAIL(ACLNN_ERR_PARAM_INVALID,
                   "executor is spent or unknown; phase 2 frees an executor, unless "
                   "aclSetAclOpExecutorRepeatable was called first");
}

// The name of the operator, for "%.*s".
#define SA_OPERATOR_NAME(executor) \
    (int)(strlen((executor)->made_by) - strlen("GetWorkspaceSize")), (executor)->made_by
