/* Halves `dim` into a and b. out = gelu(a) * b if `activateLeft`, and otherwise a * gelu(b). */
#ifndef SOFTACL_ACLNN_GEGLU_H
#define SOFTACL_ACLNN_GEGLU_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor *self, int64_t dim,
                                                             int64_t approximate, bool activateLeft,
                                                             aclTensor *out, aclTensor *outGelu,
                                                             uint64_t *workspaceSize,
                                                             aclOpExecutor **executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnGeGluV3(void *workspace, uint64_t workspaceSize,
                                             aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
