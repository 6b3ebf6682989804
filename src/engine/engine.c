#include "engine/engine.h"

#include "base/fpenv.h"
#include "base/resource.h"
#include "base/tsan.h"
#include "engine/exit_gate.h"
#include "engine/library.h"
#include "engine/options.h"
#include "onnx/onnx.h"
#include "onnx/status.h"
#include "onnx/unsigned_products.h"
#include "tensor/dtype.h"

#define TRY_TO_RUN(call) \
    SA_TRY(sa_engine_status(call, ACL_ERROR_RT_MODEL_EXECUTE, "failed to run the model"))

// Gives `status` the value of `work`, done with the default floating-point state, unless the
// process is exiting.
#define WITH_ENGINE(status, refusal, work)                                              \
    do {                                                                                \
        if (sa_exit_gate_enter()) {                                                     \
            sa_fpenv before_ = sa_fpenv_push();                                         \
            sa_tsan_ignore_begin();                                                     \
            (status) = (work);                                                          \
            sa_tsan_ignore_end();                                                       \
            sa_fpenv_pop(before_);                                                      \
            sa_exit_gate_leave();                                                       \
        } else {                                                                        \
            (status) = SA_FAIL(refusal, "the process is exiting, so no model can run"); \
        }                                                                               \
    } while (0)

aclError sa_engine_identify(const char **out_path, const char **out_version)
{
    aclError status;
    WITH_ENGINE(status, ACL_ERROR_GE_LOAD_MODEL, sa_engine_library_load());
    if (status == ACL_SUCCESS) {
        *out_path = sa_ort.path;
        *out_version = sa_ort.version;
    }
    return status;
}

static aclError create_session(sa_bytes model, const OrtSessionOptions *options, OrtSession **out)
{
    sa_threads_note_started();
    OrtStatus *status =
        sa_ort.api.CreateSessionFromArray(sa_ort.environment, model.data, model.size, options, out);
    sa_exit_gate_arm(SA_ENGINE_OPENED);
    if (status && sa_ort.api.GetErrorCode(status) == SA_ORT_INVALID_PROTOBUF)
        return sa_engine_status(status, ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID,
                                "finds the model damaged");
    SA_TRY_TO_LOAD(status);
    return ACL_SUCCESS;
}

// Our AVX-512 requires VNNI. Lower ISAs count as lacking it, so that tests reach this code on any
// CPU.
static bool saturates_products(void)
{
#if defined(__x86_64__)
    return sa_settings_get()->isa != SA_ISA_AVX512;
#else
    return false;
#endif
}

static aclError open_session(sa_bytes model, sa_purpose purpose, sa_engine_hook *hook,
                             sa_session **out_session)
{
    SA_TRY(sa_engine_library_load());
    OrtSessionOptions *options;
    OrtSession *session = NULL;
    SA_TRY_TO_LOAD(sa_ort.api.CreateSessionOptions(&options));
    sa_engine_threads threads;
    sa_buffer copy = {0};
    aclError status = sa_engine_configure(options, model, purpose, &threads);
    if (status == ACL_SUCCESS && hook)
        status = sa_hook_register(hook, options);
    if (status == ACL_SUCCESS && purpose == SA_FOR_SPEED && saturates_products())
        status = sa_onnx_unsign_products(model, &copy);
    if (status == ACL_SUCCESS)
        status =
            create_session(copy.data ? (sa_bytes){copy.data, copy.size} : model, options, &session);
    sa_buffer_free(&copy);
    sa_engine_threads_end(&threads);
    sa_ort.api.ReleaseSessionOptions(options);
    *out_session = (sa_session *)session;
    return status;
}

aclError sa_engine_open(sa_bytes model, sa_purpose purpose, sa_engine_hook *hook,
                        sa_session **out_session)
{
    aclError status;
    WITH_ENGINE(status, ACL_ERROR_GE_LOAD_MODEL, open_session(model, purpose, hook, out_session));
    return status;
}

void sa_engine_close(sa_session *session)
{
    if (session && sa_exit_gate_enter()) {
        sa_tsan_ignore_begin();
        sa_ort.api.ReleaseSession((OrtSession *)session);
        sa_tsan_ignore_end();
        sa_exit_gate_leave();
    }
}

static aclError read_shape(const OrtTensorTypeAndShapeInfo *info, aclError code,
                           sa_engine_tensor *tensor)
{
    static const char what[] = "cannot describe an output";
    ONNXTensorElementDataType type;
    SA_TRY(sa_engine_status(sa_ort.api.GetTensorElementType(info, &type), code, what));
    SA_TRY(sa_engine_status(sa_ort.api.GetDimensionsCount(info, &tensor->rank), code, what));
    if (tensor->rank > ACL_MAX_DIM_CNT)
        return SA_FAIL(code, "an output has rank %zu; the limit is %d", tensor->rank,
                       ACL_MAX_DIM_CNT);
    tensor->onnx_type = (int)type;
    tensor->type = sa_onnx_type_to_acl((uint64_t)type);
    return sa_engine_status(sa_ort.api.GetDimensions(info, tensor->dims, tensor->rank), code, what);
}

static aclError read_type(const OrtTypeInfo *type, sa_engine_tensor *tensor)
{
    const OrtTensorTypeAndShapeInfo *info;
    SA_TRY_TO_LOAD(sa_ort.api.CastTypeInfoToTensorInfo(type, &info));
    tensor->type = ACL_DT_UNDEFINED;
    tensor->onnx_type = 0;
    tensor->rank = 0;
    return info ? read_shape(info, ACL_ERROR_GE_LOAD_MODEL, tensor) : ACL_SUCCESS;
}

static aclError infer(OrtSession *session, size_t index, sa_engine_tensor *tensor)
{
    OrtTypeInfo *type;
    SA_TRY_TO_LOAD(sa_ort.api.SessionGetOutputTypeInfo(session, index, &type));
    aclError status = read_type(type, tensor);
    sa_ort.api.ReleaseTypeInfo(type);
    return status;
}

aclError sa_engine_infer(sa_session *session, size_t index, sa_engine_tensor *out_tensor)
{
    aclError status;
    WITH_ENGINE(status, ACL_ERROR_GE_LOAD_MODEL, infer((OrtSession *)session, index, out_tensor));
    return status;
}

// One run's inputs, followed by its outputs.
typedef struct binding {
    const char **names;
    OrtValue **values;
    size_t count;
} binding;

static aclError bind_tensors(binding *bound, const sa_engine_tensor *tensors, size_t count)
{
    static max_align_t nothing;
    for (const sa_engine_tensor *tensor = tensors; tensor < tensors + count; tensor++) {
        OrtValue *value = NULL;
        if (!tensor->unsized)
            TRY_TO_RUN(sa_ort.api.CreateTensorWithDataAsOrtValue(
                sa_ort.cpu_memory, tensor->size ? tensor->data : &nothing, tensor->size,
                tensor->dims, tensor->rank, sa_onnx_type_from_acl(tensor->type), &value));
        bound->names[bound->count] = tensor->name;
        bound->values[bound->count++] = value;
    }
    return ACL_SUCCESS;
}

static aclError read_result(OrtValue *value, sa_engine_tensor *tensor)
{
    OrtTensorTypeAndShapeInfo *info;
    TRY_TO_RUN(sa_ort.api.GetTensorMutableData(value, &tensor->data));
    TRY_TO_RUN(sa_ort.api.GetTensorTypeAndShape(value, &info));
    aclError status = read_shape(info, ACL_ERROR_RT_MODEL_EXECUTE, tensor);
    sa_ort.api.ReleaseTensorTypeAndShapeInfo(info);
    tensor->size = sa_dtype_size(tensor->type);
    for (size_t i = 0; i < tensor->rank && status == ACL_SUCCESS; i++)
        tensor->size *= (size_t)tensor->dims[i];
    return status;
}

static aclError run_bound(OrtSession *session, binding *bound, size_t input_count,
                          sa_engine_tensor *outputs, size_t output_count)
{
    SA_TRY(bind_tensors(bound, outputs, output_count));
    OrtValue **results = bound->values + input_count;
    TRY_TO_RUN(sa_ort.api.Run(session, NULL, bound->names, (const OrtValue *const *)bound->values,
                              input_count, bound->names + input_count, output_count, results));
    sa_exit_gate_arm(SA_ENGINE_RAN);
    for (size_t i = 0; i < output_count; i++)
        if (outputs[i].unsized)
            SA_TRY(read_result(results[i], &outputs[i]));
    for (size_t i = 0; i < output_count; i++) {
        if (outputs[i].unsized) {
            outputs[i].held = results[i];
            results[i] = NULL;
        }
    }
    return ACL_SUCCESS;
}

static aclError run(OrtSession *session, const sa_engine_tensor *inputs, size_t input_count,
                    sa_engine_tensor *outputs, size_t output_count)
{
    enum { FEW = 32 }; // Most models' lists fit on the stack.
    const char *few_names[FEW];
    OrtValue *few_values[FEW];
    size_t count = input_count + output_count;
    binding bound = {count <= FEW ? few_names : sa_calloc(count, sizeof(char *)),
                     count <= FEW ? few_values : sa_calloc(count, sizeof(void *)), 0};
    aclError status = bound.names && bound.values ? bind_tensors(&bound, inputs, input_count)
                                                  : SA_NO_MEMORY_FOR("a run of the model");
    if (status == ACL_SUCCESS)
        status = run_bound(session, &bound, input_count, outputs, output_count);
    for (size_t i = 0; i < bound.count; i++)
        sa_ort.api.ReleaseValue(bound.values[i]);
    if (count > FEW) {
        sa_free(bound.names);
        sa_free(bound.values);
    }
    return status;
}

aclError sa_engine_run(sa_session *session, const sa_engine_tensor *inputs, size_t input_count,
                       sa_engine_tensor *outputs, size_t output_count)
{
    aclError status;
    WITH_ENGINE(status, ACL_ERROR_RT_MODEL_EXECUTE,
                run((OrtSession *)session, inputs, input_count, outputs, output_count));
    return status;
}

void sa_engine_release(sa_engine_tensor *tensor)
{
    if (tensor->held && sa_exit_gate_enter()) {
        sa_ort.api.ReleaseValue(tensor->held);
        sa_exit_gate_leave();
    }
    tensor->held = NULL;
}
