/* Quantises into a cache of INT8. */
#ifndef SOFTACL_ACLNN_QUANT_SCATTER_H
#define SOFTACL_ACLNN_QUANT_SCATTER_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As aclnnInplaceQuantScatterV2, for an INT8 selfRef and the mode "rint". */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceQuantScatterGetWorkspaceSize(
    aclTensor *selfRef, const aclTensor *indices, const aclTensor *updates,
    const aclTensor *quantScales, const aclTensor *quantZeroPoints, int64_t axis, int64_t quantAxis,
    int64_t reduction, uint64_t *workspaceSize, aclOpExecutor **executor);

/* Queues the work. It needs no workspace. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceQuantScatter(void *workspace, uint64_t workspaceSize,
                                                         aclOpExecutor *executor,
                                                         aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
