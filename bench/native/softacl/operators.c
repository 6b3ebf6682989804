// The operators of a language model, as a program calls them: both phases, then the wait.
#include <math.h>

#include "aclnnop/aclnn_ops_nn.h"
#include "tensors.h"

typedef struct operator_job {
    const operator_work *work;
    aclTensor *self, *other, *out, *statistics;
    aclScalar *one;
} operator_job;

#define CALL(name, ...)                                                      \
    (name##GetWorkspaceSize(__VA_ARGS__, &size, &executor) == ACL_SUCCESS && \
     name(NULL, size, executor, job->work->stream) == ACL_SUCCESS &&         \
     aclrtSynchronizeStream(job->work->stream) == ACL_SUCCESS)

static bool operator_step(const void *context, turn part)
{
    (void)part;
    const operator_job *job = context;
    uint64_t size;
    aclOpExecutor *executor;
    switch (job->work->name) {
    case ADD:
        return CALL(aclnnAdd, job->self, job->other, job->one, job->out);
    case CAST:
        return CALL(aclnnCast, job->self, job->work->out.type, job->out);
    case SILU:
        return CALL(aclnnSilu, job->self, job->out);
    case SOFTMAX:
        return CALL(aclnnSoftmax, job->self, -1, job->out);
    case RMS_NORM:
        return CALL(aclnnRmsNorm, job->self, job->other, 1e-5, job->out, job->statistics);
    default:
        return CALL(aclnnMm, job->self, job->other, job->out, 0);
    }
}

double time_softacl_operator(const operator_work *work, batch run)
{
    const operator_job job = {work,
                              tensor_of(&work->self),
                              tensor_of(&work->other),
                              tensor_of(&work->out),
                              tensor_of(&work->statistics),
                              aclCreateScalar(&(float){1}, ACL_FLOAT)};
    const double seconds = repeat(operator_step, &job, run);
    destroy_tensors((aclTensor *[]){job.self, job.other, job.out, job.statistics}, 4);
    aclDestroyScalar(job.one);
    return seconds;
}

typedef struct attention_job {
    const attention_work *work;
    aclTensor *query, *key_scales, *value_scales, *block_table, *mask, *out;
    aclTensorList *keys, *values;
    aclIntArray *lengths;
} attention_job;

static bool attention_step(const void *context, turn part)
{
    (void)part;
    enum { CAUSAL = 3 };
    const attention_job *job = context;
    const attention_work *work = job->work;
    uint64_t size;
    aclOpExecutor *executor;
    return CALL(aclnnFusedInferAttentionScoreV2, job->query, job->keys, job->values, NULL,
                job->mask, NULL, job->lengths, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                job->block_table, NULL, NULL, job->key_scales, NULL, job->value_scales, NULL, NULL,
                NULL, NULL, work->query.shape[1], 1 / sqrt((double)work->query.shape[3]), INT32_MAX,
                INT32_MAX, "BNSD", work->keys.shape[1], job->mask ? CAUSAL : 0, 0,
                job->block_table ? work->keys.shape[2] : 0, 0, false, work->scale_mode,
                work->scale_mode, job->out, NULL);
}

static aclTensorList *list_of(const view *from)
{
    return aclCreateTensorList((const aclTensor *[]){tensor_of(from)}, 1);
}

double time_softacl_attention(const attention_work *work, batch run)
{
    const attention_job job = {work,
                               tensor_of(&work->query),
                               tensor_of(&work->key_scales),
                               tensor_of(&work->value_scales),
                               tensor_of(&work->block_table),
                               tensor_of(&work->causal_mask),
                               tensor_of(&work->out),
                               list_of(&work->keys),
                               list_of(&work->values),
                               aclCreateIntArray(&work->length, 1)};
    const double seconds = repeat(attention_step, &job, run);
    destroy_tensors((aclTensor *[]){job.query, job.key_scales, job.value_scales, job.block_table,
                                    job.mask, job.out},
                    6);
    aclDestroyTensorList(job.keys);
    aclDestroyTensorList(job.values);
    aclDestroyIntArray(job.lengths);
    return seconds;
}
