/* Quantises by multiplying. */
#ifndef SOFTACL_ACLNN_ASCEND_QUANT_V3_H
#define SOFTACL_ACLNN_ASCEND_QUANT_V3_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* y = x * scale + offset along `axis`, rounded and saturated; sqrtMode multiplies by scale twice.
 * offset may be NULL. roundMode is "round"; for integers also "floor", "ceil" or "trunc", and for
 * HiFloat8 also "hybrid". */
ACL_FUNC_VISIBILITY aclnnStatus aclnnAscendQuantV3GetWorkspaceSize(
    const aclTensor *x, const aclTensor *scale, const aclTensor *offset, bool sqrtMode,
    const char *roundMode, int32_t dstType, int32_t axis, const aclTensor *y,
    uint64_t *workspaceSize, aclOpExecutor **executor);

/* Queues the work. It needs no workspace. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnAscendQuantV3(void *workspace, uint64_t workspaceSize,
                                                   aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
