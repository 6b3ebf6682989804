// Making and filling descriptions.

#include "model/desc.h"

#include <string.h>

#include "base/entry.h"
#include "check/check.h"
#include "model/load.h"
#include "model/model.h"

typedef struct desc {
    sa_object object;
    sa_described content;
} desc;

static void finalize(void *self)
{
    sa_release(((desc *)self)->content.signature);
}

static const sa_object_type desc_type = {.name = "aclmdlDesc", .finalize = finalize};

aclError sa_desc_read(const aclmdlDesc *handle, sa_described *out_described)
{
    SA_SCOPED desc *self = sa_handle_get(handle, &desc_type, "modelDesc");
    if (!self)
        return sa_handle_error(handle);
    sa_lock(self);
    *out_described = self->content;
    sa_retain(self->content.signature);
    sa_unlock(self);
    return ACL_SUCCESS;
}

void sa_fill_dims(aclmdlIODims *out_dims, const char *name, const int64_t *dims, size_t rank)
{
    memset(out_dims, 0, sizeof *out_dims);
    memcpy(out_dims->name, name, strnlen(name, sizeof out_dims->name - 1));
    memcpy(out_dims->dims, dims, rank * sizeof *dims);
    out_dims->dimCount = rank;
}

// Takes over the reference to the signature, even on failure.
static aclError refill(aclmdlDesc *handle, sa_described content)
{
    SA_SCOPED desc *self = sa_handle_get(handle, &desc_type, "modelDesc");
    sa_signature *unwanted = content.signature;
    if (self) {
        sa_lock(self);
        unwanted = self->content.signature;
        self->content = content;
        sa_unlock(self);
    }
    aclError status = self ? ACL_SUCCESS : sa_handle_error(handle);
    sa_release(unwanted);
    return status;
}

aclmdlDesc *aclmdlCreateDesc(void)
{
    SA_ENTER_OR(NULL);
    desc *self = sa_object_new(&desc_type, sizeof *self);
    if (self && !(self->content.signature = sa_signature_new())) {
        sa_release(self);
        return NULL;
    }
    return sa_handle_open(self);
}

aclError aclmdlDestroyDesc(aclmdlDesc *modelDesc)
{
    SA_ENTER();
    return sa_handle_destroy(modelDesc, &desc_type, "modelDesc");
}

aclError aclmdlGetDesc(aclmdlDesc *modelDesc, uint32_t modelId)
{
    SA_ENTER();
    SA_REQUIRE(modelDesc);
    sa_model *model;
    SA_TRY(sa_model_use(modelId, &model));
    sa_described content = {sa_retain(model->signature), modelId};
    sa_model_end_use(model);
    return refill(modelDesc, content);
}

aclError aclmdlGetDescFromFile(aclmdlDesc *modelDesc, const char *modelPath)
{
    SA_ENTER();
    SA_REQUIRE(modelDesc);
    SA_REQUIRE(modelPath);
    sa_described content = {0};
    SA_TRY(sa_describe_file(modelPath, &content.signature));
    return refill(modelDesc, content);
}

aclError aclmdlGetDescFromMem(aclmdlDesc *modelDesc, const void *model, size_t modelSize)
{
    SA_ENTER();
    SA_REQUIRE(modelDesc);
    SA_REQUIRE(model);
    sa_described content = {0};
    SA_TRY(sa_describe_memory(model, modelSize, &content.signature));
    return refill(modelDesc, content);
}

aclError aclmdlCreateAndGetOpDesc(uint32_t deviceId, uint32_t streamId, uint32_t taskId,
                                  char *opName, size_t opNameLen, aclTensorDesc **inputDesc,
                                  size_t *numInputs, aclTensorDesc **outputDesc, size_t *numOutputs)
{
    SA_ENTER();
    (void)opName, (void)opNameLen, (void)inputDesc, (void)numInputs, (void)outputDesc,
        (void)numOutputs;
    return SA_UNSUPPORTED(
        ACL_ERROR_FEATURE_UNSUPPORTED,
        "task %u of stream %u on device %u ran no NPU kernel, so there is none to "
        "describe; aclGetRecentErrMsg after the synchronisation says why a task failed",
        taskId, streamId, deviceId);
}
