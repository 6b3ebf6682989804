// Quantising and dequantising, as a program calls them: both phases, then the synchronisation.
#include <string.h>

#include "../repeat.h"
#include "acl/acl.h"
#include "aclnnop/aclnn_ascend_anti_quant.h"
#include "aclnnop/aclnn_quant_scatter_v2.h"
#include "tensors.h"

typedef struct scatter_job {
    const scatter_work *work;
    aclTensor *cache, *indices, *updates, *scales, *zero_points;
} scatter_job;

static bool scatter_step(const void *context, turn part)
{
    const scatter_job *job = context;
    const scatter_work *work = job->work;
    const int64_t count = work->indices.shape[0] * work->indices.strides[0];
    memcpy(work->indices.data, work->schedule + part.call % work->steps * count,
           count * sizeof *work->schedule);
    uint64_t workspace_size;
    aclOpExecutor *executor;
    return aclnnInplaceQuantScatterV2GetWorkspaceSize(
               job->cache, job->indices, job->updates, job->scales, job->zero_points, work->axis,
               -1, 1, work->round_mode, &workspace_size, &executor) == ACL_SUCCESS &&
           aclnnInplaceQuantScatterV2(NULL, workspace_size, executor, work->stream) ==
               ACL_SUCCESS &&
           aclrtSynchronizeStream(work->stream) == ACL_SUCCESS;
}

double time_softacl_scatter(const scatter_work *work, batch run)
{
    const scatter_job job = {work,
                             tensor_of(&work->cache),
                             tensor_of(&work->indices),
                             tensor_of(&work->updates),
                             tensor_of(&work->scales),
                             tensor_of(&work->zero_points)};
    const double seconds = repeat(scatter_step, &job, run);
    destroy_tensors(
        (aclTensor *[]){job.cache, job.indices, job.updates, job.scales, job.zero_points}, 5);
    return seconds;
}

typedef struct dequant_job {
    aclTensor *codes, *scales, *offsets, *values;
    int type;
    aclrtStream stream;
} dequant_job;

static bool dequant_step(const void *context, turn part)
{
    (void)part;
    const dequant_job *job = context;
    uint64_t workspace_size;
    aclOpExecutor *executor;
    return aclnnAscendAntiQuantGetWorkspaceSize(job->codes, job->scales, job->offsets, job->type,
                                                false, job->values, &workspace_size,
                                                &executor) == ACL_SUCCESS &&
           aclnnAscendAntiQuant(NULL, workspace_size, executor, job->stream) == ACL_SUCCESS &&
           aclrtSynchronizeStream(job->stream) == ACL_SUCCESS;
}

double time_softacl_dequant(const dequant_work *work, batch run)
{
    const dequant_job job = {
        .codes = tensor_of(&work->codes),
        .scales = tensor_of(&work->scales),
        .offsets = tensor_of(&work->offsets),
        .values = tensor_of(&work->values),
        .type = work->values.type,
        .stream = work->stream,
    };
    const double seconds = repeat(dequant_step, &job, run);
    destroy_tensors((aclTensor *[]){job.codes, job.scales, job.offsets, job.values}, 4);
    return seconds;
}
