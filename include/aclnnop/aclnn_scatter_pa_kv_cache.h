/* Copies tokens into paged caches of [blocks, blockSize, heads, channels]. A negative slot is
 * skipped. */
#ifndef SOFTACL_ACLNN_SCATTER_PA_KV_CACHE_H
#define SOFTACL_ACLNN_SCATTER_PA_KV_CACHE_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnScatterPaKvCacheGetWorkspaceSize(
    const aclTensor *key, const aclTensor *keyCacheRef, const aclTensor *slotMapping,
    const aclTensor *value, const aclTensor *valueCacheRef, const aclTensor *compressLens,
    const aclTensor *compressSeqOffset, const aclTensor *seqLens, char *cacheMode,
    char *scatterMode, const aclIntArray *strides, const aclIntArray *offsets,
    uint64_t *workspaceSize, aclOpExecutor **executor);
ACL_FUNC_VISIBILITY aclnnStatus aclnnScatterPaKvCache(void *workspace, uint64_t workspaceSize,
                                                      aclOpExecutor *executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
