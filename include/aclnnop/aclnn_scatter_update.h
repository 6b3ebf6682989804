/* Copies rows into a cache. */
#ifndef SOFTACL_ACLNN_SCATTER_UPDATE_H
#define SOFTACL_ACLNN_SCATTER_UPDATE_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Copies updates into data. Row i starts at position indices[i] along `axis` of batch i; 2-D
 * indices give the batch and the position. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceScatterUpdateGetWorkspaceSize(
    aclTensor *data, const aclTensor *indices, const aclTensor *updates, int64_t axis,
    uint64_t *workspaceSize, aclOpExecutor **executor);

/* Queues the work. It needs no workspace. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnInplaceScatterUpdate(void *workspace, uint64_t workspaceSize,
                                                          aclOpExecutor *executor,
                                                          aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
