// Operators for the Python binding, whose calls all wait for their work.
#pragma once

#include "aclnn/acl_meta.h"
#include "base/attributes.h"

// In place of phase 2 of the operator `name`, a literal. It spends the executor and runs the
// command on this thread, so it needs no context, and the process may still fork.
SA_TOOL_API aclnnStatus sa_op_run_now(const char *name, aclOpExecutor *executor);

// Phase 1 of aclnnInplaceQuantScatterV2, with its five tensors. It also takes FLOAT parameters with
// BF16 updates, since rounding the caller's numbers to BF16 would change the result.
SA_TOOL_API aclnnStatus sa_quant_scatter_prepare(aclTensor *const *tensors, int64_t axis,
                                                 const char *round_mode, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor);
