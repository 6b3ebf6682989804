#include "engine/hook.h"

#include <string.h>

#include "base/resource.h"
#include "engine/exit_gate.h"
#include "engine/library.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

typedef struct kernel {
    sa_engine_hook *hook;
    size_t id;
} kernel;

struct sa_hook_registration {
    sa_ort_custom_op op;
    OrtCustomOpDomain *domain;
    kernel kernels[]; // One for each ID, and one more for a node without a valid ID.
};

static bool succeeds(OrtStatus *status)
{
    if (status)
        sa_ort.api.ReleaseStatus(status);
    return !status;
}

static void *create_kernel(const OrtCustomOp *op, const OrtApi *api, const OrtKernelInfo *info)
{
    (void)api;
    kernel *kernels = ((struct sa_hook_registration *)op)->kernels;
    const size_t count = kernels->hook->id_count;
    int64_t id;
    const bool is_valid =
        succeeds(sa_ort.api.KernelInfoGetAttribute_int64(info, "id", &id)) && (uint64_t)id < count;
    return &kernels[is_valid ? (size_t)id : count];
}

typedef struct tensor {
    ONNXTensorElementDataType type;
    size_t rank, count;
    int64_t dims[ACL_MAX_DIM_CNT];
} tensor;

static bool describe(const OrtValue *value, tensor *out)
{
    OrtTensorTypeAndShapeInfo *info;
    if (!value || !succeeds(sa_ort.api.GetTensorTypeAndShape(value, &info)))
        return false;
    const bool known = succeeds(sa_ort.api.GetTensorElementType(info, &out->type)) &&
                       succeeds(sa_ort.api.GetDimensionsCount(info, &out->rank)) &&
                       out->rank <= ACL_MAX_DIM_CNT &&
                       succeeds(sa_ort.api.GetDimensions(info, out->dims, out->rank));
    sa_ort.api.ReleaseTensorTypeAndShapeInfo(info);
    out->count = 1;
    for (size_t i = 0; known && i < out->rank; i++)
        out->count *= (size_t)out->dims[i];
    return known;
}

static bool try_to_compute(const kernel *self, OrtKernelContext *context)
{
    const OrtValue *input;
    OrtValue *output;
    tensor shape;
    void *in, *out;
    if (self->id == self->hook->id_count ||
        !succeeds(sa_ort.api.KernelContext_GetInput(context, 0, &input)) ||
        !describe(input, &shape) ||
        !succeeds(
            sa_ort.api.KernelContext_GetOutput(context, 0, shape.dims, shape.rank, &output)) ||
        !succeeds(sa_ort.api.GetTensorMutableData((OrtValue *)input, &in)) ||
        !succeeds(sa_ort.api.GetTensorMutableData(output, &out)))
        return false;
    const aclDataType type = sa_onnx_type_to_acl((uint64_t)shape.type);
    const int64_t bytes =
        sa_onnx_dense_bytes((uint64_t)shape.type, &(sa_onnx_dims){1, {(int64_t)shape.count}});
    if (bytes > 0 && (type == ACL_FLOAT || type == ACL_FLOAT16))
        self->hook->apply(self->hook, self->id, type, in, out, shape.count);
    else if (bytes > 0)
        memcpy(out, in, (size_t)bytes);
    return bytes >= 0;
}

static void compute(void *self, OrtKernelContext *context)
{
    if (!try_to_compute(self, context))
        ((kernel *)self)->hook->failures++;
}

static const char *name(const OrtCustomOp *op)
{
    (void)op;
    return SA_HOOK_OP;
}

static const char *default_provider(const OrtCustomOp *op)
{
    (void)op;
    return NULL;
}

// As a type this means any, and as a characteristic it means required.
static int zero(const OrtCustomOp *op, size_t index)
{
    (void)op, (void)index;
    return 0;
}

static size_t one(const OrtCustomOp *op)
{
    (void)op;
    return 1;
}

static void keep_kernel(void *self)
{
    (void)self;
}

aclError sa_hook_register(sa_engine_hook *hook, void *options)
{
    struct sa_hook_registration *self =
        sa_calloc(1, sizeof *self + (hook->id_count + 1) * sizeof(kernel));
    if (!(hook->registration = self))
        return SA_NO_MEMORY_FOR("the rounding operator");
    self->op = (sa_ort_custom_op){SA_ORT_CUSTOM_OP_VERSION,
                                  create_kernel,
                                  name,
                                  default_provider,
                                  zero,
                                  one,
                                  zero,
                                  one,
                                  compute,
                                  keep_kernel,
                                  zero,
                                  zero};
    for (size_t id = 0; id <= hook->id_count; id++)
        self->kernels[id] = (kernel){hook, id};
    SA_TRY_TO_LOAD(sa_ort.api.CreateCustomOpDomain(SA_HOOK_DOMAIN, &self->domain));
    SA_TRY_TO_LOAD(sa_ort.api.CustomOpDomain_Add(self->domain, (const OrtCustomOp *)&self->op));
    SA_TRY_TO_LOAD(sa_ort.api.AddCustomOpDomain(options, self->domain));
    return ACL_SUCCESS;
}

void sa_hook_unregister(sa_engine_hook *hook)
{
    if (hook->registration && hook->registration->domain && sa_exit_gate_enter()) {
        sa_ort.api.ReleaseCustomOpDomain(hook->registration->domain);
        sa_exit_gate_leave();
    }
    sa_free(hook->registration);
    hook->registration = NULL;
}
