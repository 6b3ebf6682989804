/* y[i] = x[i] @ weight[i]. The other tensors are NULL, splitItem is 0, and groupType is -1. */
#ifndef SOFTACL_ACLNN_GROUPED_MATMUL_V3_H
#define SOFTACL_ACLNN_GROUPED_MATMUL_V3_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnGroupedMatmulV3GetWorkspaceSize(
    const aclTensorList *x, const aclTensorList *weight, const aclTensorList *bias,
    const aclTensorList *scale, const aclTensorList *offset, const aclTensorList *antiquantScale,
    const aclTensorList *antiquantOffset, const aclTensor *groupList, int64_t splitItem,
    int64_t groupType, const aclTensorList *y, uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnGroupedMatmulV3(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
