#include "model/load.h"

#include "base/entry.h"
#include "base/fpenv.h"
#include "base/resource.h"
#include "compiler/convert.h"
#include "model/model.h"
#include "om/om.h"
#include "onnx/onnx.h"
#include "onnx/status.h"
#include "runtime/direct.h"

// We need no memory from the program, but programs pass these sizes to aclrtMalloc, which refuses
// 0.
enum { NOMINAL_SIZE = 1024 };

// With neither result asked for, the model is only checked, which needs no engine.
typedef struct request {
    const char *path;
    uint32_t *out_id;
    sa_signature **out_signature;
    sa_arithmetic arithmetic;
} request;

static aclError deliver(const request *self, sa_bytes image, sa_signature *signature)
{
    if (self->out_signature)
        *self->out_signature = sa_retain(signature);
    return self->out_id ? sa_model_add(image, signature, (sa_loading){self->arithmetic, self->path},
                                       self->out_id)
                        : ACL_SUCCESS;
}

static aclError serve_om(const request *self, const sa_model_source *source)
{
    sa_bytes image = source->bytes;
    SA_SCOPED sa_signature *signature = NULL;
    SA_TRY(sa_om_read(image, &signature));
    // A right CRC does not prove that atc wrote it, and the engine would open any file it names.
    aclError status = sa_onnx_check(image, NULL);
    if (status == ACL_SUCCESS)
        status = deliver(self, image, signature);
    return status;
}

static aclError serve_onnx(const request *self, const sa_model_source *source)
{
    if (!self->out_id && !self->out_signature)
        return sa_onnx_check(source->bytes, source->path);
    sa_converted converted;
    aclError status = sa_convert(source, &(sa_convert_options){0}, &converted);
    if (status == ACL_SUCCESS)
        status = deliver(self, (sa_bytes){converted.image.data, converted.image.size},
                         converted.signature);
    sa_converted_free(&converted);
    return status == ACL_ERROR_INVALID_PARAM ? ACL_ERROR_GE_LOAD_MODEL : status;
}

static aclError serve(const request *self, const sa_model_source *source)
{
    sa_model_kind kind = sa_om_recognise(source->bytes);
    if (kind == SA_VENDOR_OM)
        return sa_om_refuse_vendor();
    return kind == SA_OUR_OM ? serve_om(self, source) : serve_onnx(self, source);
}

static aclError from_file(request self, const char *argument)
{
    sa_model_source source;
    aclError status = sa_model_source_read(self.path, argument, &source);
    sa_fpenv before = sa_fpenv_push(); // AIPP settings are parsed from decimals.
    if (status == ACL_SUCCESS)
        status = serve(&self, &source);
    sa_fpenv_pop(before);
    sa_free((void *)source.bytes.data);
    return status;
}

static aclError serve_span(const sa_span *span, void *self)
{
    return serve(self, &(sa_model_source){.bytes = {span->data, span->size}});
}

static aclError from_memory(request self, const void *model, size_t size)
{
    if (size == 0)
        return SA_INVALID("modelSize is 0; it must be the size of the model's file");
    if (size > SA_MAX_MODEL_BYTES)
        return SA_DAMAGED("modelSize is %zu; the limit is 2 GiB", size);
    sa_span span = {.name = "model", .address = model, .size = size, .access = SA_READ};
    return sa_access_now(span, SA_NO_MEMORY, serve_span, &self);
}

aclError sa_describe_file(const char *path, sa_signature **out_signature)
{
    return from_file((request){path, NULL, out_signature}, "modelPath");
}

aclError sa_describe_memory(const void *model, size_t size, sa_signature **out_signature)
{
    return from_memory((request){NULL, NULL, out_signature}, model, size);
}

static aclError check_offer(const char *name, const void *memory, size_t size)
{
    if (memory && size < NOMINAL_SIZE)
        return SA_FAIL(ACL_ERROR_GE_PARAM_INVALID,
                       "%s is %zu; it must be at least %d, as aclmdlQuerySize says", name, size,
                       NOMINAL_SIZE);
    return ACL_SUCCESS;
}

aclError sa_load_check_memory(const void *work, size_t work_size, const void *weights,
                              size_t weights_size)
{
    SA_TRY(check_offer("workSize", work, work_size));
    return check_offer("weightSize", weights, weights_size);
}

aclError sa_load_file(const char *path, uint32_t *out_id)
{
    return from_file((request){path, out_id, NULL}, "modelPath");
}

aclError sa_load_file_as(const char *path, sa_arithmetic arithmetic, uint32_t *out_id)
{
    return from_file((request){path, out_id, NULL, arithmetic}, "modelPath");
}

aclError sa_model_rounding(uint32_t id, sa_rounding **out_rounding)
{
    sa_model *model;
    SA_TRY(sa_model_use(id, &model));
    *out_rounding = model->rounding;
    sa_model_end_use(model);
    return ACL_SUCCESS;
}

aclError sa_load_memory(const void *model, size_t size, uint32_t *out_id)
{
    return from_memory((request){NULL, out_id, NULL}, model, size);
}

aclError aclmdlLoadFromFile(const char *modelPath, uint32_t *modelId)
{
    SA_ENTER();
    SA_REQUIRE(modelPath);
    SA_REQUIRE(modelId);
    return sa_load_file(modelPath, modelId);
}

aclError aclmdlLoadFromMem(const void *model, size_t modelSize, uint32_t *modelId)
{
    SA_ENTER();
    SA_REQUIRE(model);
    SA_REQUIRE(modelId);
    return sa_load_memory(model, modelSize, modelId);
}

aclError aclmdlLoadFromFileWithMem(const char *modelPath, uint32_t *modelId, void *workPtr,
                                   size_t workSize, void *weightPtr, size_t weightSize)
{
    SA_ENTER();
    SA_REQUIRE(modelPath);
    SA_REQUIRE(modelId);
    SA_TRY(sa_load_check_memory(workPtr, workSize, weightPtr, weightSize));
    return sa_load_file(modelPath, modelId);
}

aclError aclmdlLoadFromMemWithMem(const void *model, size_t modelSize, uint32_t *modelId,
                                  void *workPtr, size_t workSize, void *weightPtr,
                                  size_t weightSize)
{
    SA_ENTER();
    SA_REQUIRE(model);
    SA_REQUIRE(modelId);
    SA_TRY(sa_load_check_memory(workPtr, workSize, weightPtr, weightSize));
    return sa_load_memory(model, modelSize, modelId);
}

aclError aclmdlQuerySize(const char *fileName, size_t *workSize, size_t *weightSize)
{
    SA_ENTER();
    SA_REQUIRE(fileName);
    SA_REQUIRE(workSize);
    SA_REQUIRE(weightSize);
    SA_TRY(from_file((request){.path = fileName}, "fileName"));
    *workSize = *weightSize = NOMINAL_SIZE;
    return ACL_SUCCESS;
}

aclError aclmdlQuerySizeFromMem(const void *model, size_t modelSize, size_t *workSize,
                                size_t *weightSize)
{
    SA_ENTER();
    SA_REQUIRE(model);
    SA_REQUIRE(workSize);
    SA_REQUIRE(weightSize);
    SA_TRY(from_memory((request){0}, model, modelSize));
    *workSize = *weightSize = NOMINAL_SIZE;
    return ACL_SUCCESS;
}
