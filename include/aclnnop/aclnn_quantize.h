/* Quantises by dividing. */
#ifndef SOFTACL_ACLNN_QUANTIZE_H
#define SOFTACL_ACLNN_QUANTIZE_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = x / scales + zeroPoints along `axis`, rounded and saturated. zeroPoints may be NULL. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnQuantizeGetWorkspaceSize(
    const aclTensor *x, const aclTensor *scales, const aclTensor *zeroPoints, aclDataType dtype,
    int32_t axis, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);

/* Queues the work. It needs no workspace. */
ACL_FUNC_VISIBILITY aclnnStatus aclnnQuantize(void *workspace, uint64_t workspaceSize,
                                              aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
