/* Quantises into a cache of INT8, FP8 or HiFloat8. */
#ifndef SOFTACL_ACLNN_QUANT_SCATTER_V2_H
#define SOFTACL_ACLNN_QUANT_SCATTER_V2_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes updates / quantScales + quantZeroPoints, rounded and saturated, into selfRef. Row i starts
 * at position indices[i] along `axis` of batch i; 2-D indices give the batch and the position.
 * quantZeroPoints may be NULL. roundMode is "rint", or for HiFloat8 "round" or "hybrid". */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceQuantScatterV2GetWorkspaceSize(
    aclTensor *selfRef, const aclTensor *indices, const aclTensor *updates,
    const aclTensor *quantScales, const aclTensor *quantZeroPoints, int64_t axis, int64_t quantAxis,
    int64_t reduction, const char *roundMode, uint64_t *workspaceSize, aclOpExecutor **executor);

/* Queues the work. It needs no workspace. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceQuantScatterV2(void *workspace, uint64_t workspaceSize,
                                                           aclOpExecutor *executor,
                                                           aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
