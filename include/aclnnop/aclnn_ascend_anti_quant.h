/* Dequantises to FLOAT16 or BF16. */
#ifndef SOFTACL_ACLNN_ASCEND_ANTI_QUANT_H
#define SOFTACL_ACLNN_ASCEND_ANTI_QUANT_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* y = (x + offset) * scale, along the last dimension; sqrtMode multiplies by scale once more.
 * offset may be NULL. To undo a quantisation, it is the negated zero point. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnAscendAntiQuantGetWorkspaceSize(
    const aclTensor *x, const aclTensor *scale, const aclTensor *offset, int64_t dstType,
    bool sqrtMode, const aclTensor *y, uint64_t *workspaceSize, aclOpExecutor **executor);

/* Queues the work. It needs no workspace. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnAscendAntiQuant(void *workspace, uint64_t workspaceSize,
                                                     aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
