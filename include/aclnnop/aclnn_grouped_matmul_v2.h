/* As aclnnGroupedMatmulV3, but `groupList` is a host array. */
#ifndef SOFTACL_ACLNN_GROUPED_MATMUL_V2_H
#define SOFTACL_ACLNN_GROUPED_MATMUL_V2_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnGroupedMatmulV2GetWorkspaceSize(
    const aclTensorList *x, const aclTensorList *weight, const aclTensorList *bias,
    const aclTensorList *scale, const aclTensorList *offset, const aclTensorList *antiquantScale,
    const aclTensorList *antiquantOffset, const aclIntArray *groupList, int64_t splitItem,
    int64_t groupType, const aclTensorList *y, uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnGroupedMatmulV2(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
