// Operators for the Python binding, whose calls all wait for their work.
#pragma once

#include "aclnn/acl_meta.h"
#include "base/attributes.h"

// In place of phase 2 of the operator `name`, a literal. It spends the executor and runs the
// command on this thread, so it needs no context, and the process may still fork.
SA_TOOL_API aclnnStatus sa_op_run_now(const char *name, aclOpExecutor *executor);

// Phase 1 of aclnnInplaceQuantScatterV2, with its five tensors. It also takes FLOAT updates, and
// FLOAT parameters with any updates, since rounding the caller's numbers would change the result.
SA_TOOL_API aclnnStatus sa_quant_scatter_prepare(aclTensor *const *tensors, int64_t axis,
                                                 const char *round_mode, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor);

// Phase 1 of aclnnDynamicQuant on x, yOut and scaleOut. It also takes FLOAT.
SA_TOOL_API aclnnStatus sa_dynamic_quant_prepare(aclTensor *const *tensors, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor);

// Attention in the layout BNSD, whose query may be FLOAT too.
typedef struct sa_attention_call {
    const aclTensor *out, *query, *keys, *values, *key_scale, *value_scale, *block_table;
    const aclIntArray *counts, *lengths; // Of each sequence's queries, and of its keys.
    int64_t heads, cache_heads, block_size;
    int64_t key_mode, value_mode; // As keyAntiquantMode.
    double scale;
    bool causal; // The last query lines up with the last key.
} sa_attention_call;

SA_TOOL_API aclnnStatus sa_attention_call_prepare(const sa_attention_call *call,
                                                  uint64_t *workspaceSize,
                                                  aclOpExecutor **executor);
