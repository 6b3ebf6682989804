// The two phases of an operator. An operator's file describes it, checks its arguments into a plan,
// and leaves the rest to these functions.
#pragma once

#include "base/entry.h"
#include "base/error.h"
#include "nn/quant/driver.h"

typedef struct sa_parameter {
    const char *name;
    sa_role role; // Only SA_OFFSETS may be left out.
} sa_parameter;

typedef struct sa_operator {
    const char *name;
    unsigned families; // The sa_family bits of the chips that have it.
    // The tensor arguments, in the prototype's order. A destination that comes first is in place.
    sa_parameter tensors[SA_ROLE_COUNT];
    // Checks the views and `attributes`, and fills in the rest of the plan.
    aclnnStatus (*check)(sa_plan *plan, const void *attributes);
} sa_operator;

typedef struct sa_arguments {
    const aclTensor *tensors[SA_ROLE_COUNT]; // As in sa_operator.
    const void *attributes;
    const char *missing; // The name of another required argument that is NULL, if there is one.
} sa_arguments;

// Phase 1.
aclnnStatus sa_operator_prepare(const sa_operator *op, const sa_arguments *arguments,
                                uint64_t *workspaceSize, aclOpExecutor **executor);

// Phase 2.
aclnnStatus sa_operator_launch(const sa_operator *op, aclOpExecutor *executor, aclrtStream stream);

// In place of phase 2, for the Python binding, whose calls all wait for their work. It spends the
// executor and runs it on this thread, so it needs no context, and the process may still fork.
SA_TOOL_API aclnnStatus sa_operator_run_now(aclOpExecutor *executor);

// Phase 1 of aclnnInplaceQuantScatterV2 for the Python binding. It also takes FLOAT parameters with
// BF16 updates, since rounding the caller's numbers to BF16 would change the result.
SA_TOOL_API aclnnStatus sa_quant_scatter_prepare(aclTensor *const tensors[SA_ROLE_COUNT],
                                                 int64_t axis, const char *round_mode,
                                                 uint64_t *workspace_size,
                                                 aclOpExecutor **executor);

// Defines phase 2, which has the same prototype for every operator.
#define SA_DEFINE_LAUNCH(function, op)                                                     \
    aclnnStatus function(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, \
                         aclrtStream stream)                                               \
    {                                                                                      \
        SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);                                              \
        (void)workspace;                                                                   \
        (void)workspaceSize;                                                               \
        return sa_operator_launch(&(op), executor, stream);                                \
    }
