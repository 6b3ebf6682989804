#include "model/engine.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "base/fpenv.h"
#include "base/resource.h"
#include "base/settings.h"
#include "model/exit_gate.h"
#include "model/onnx.h"
#include "model/ort_api.h"
#include "model/status.h"

#define BESIDE_US "softacl/libonnxruntime.so.1"
#define LOAD_FAILED(...) SA_FAIL(ACL_ERROR_GE_LOAD_MODEL, __VA_ARGS__)

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
// Set under the lock, and constant once `cpu_memory` is set. None of it is ever released.
static char engine_path[PATH_MAX + sizeof BESIDE_US];
static const char *engine_version;
static sa_ort_functions ort;
static OrtEnv *environment;
static OrtMemoryInfo *cpu_memory;

// Reports and frees a failure.
static aclError check(OrtStatus *status, aclError code, const char *what)
{
    if (!status)
        return ACL_SUCCESS;
    const char *message = ort.GetErrorMessage(status);
    int length = (int)strnlen(message, SA_MESSAGE_SIZE);
    while (length > 0 && message[length - 1] == '\n')
        length--;
    sa_error_report("ONNX Runtime %s: %.*s", what, length, message);
    ort.ReleaseStatus(status);
    return code;
}

#define TRY_TO_LOAD(call) SA_TRY(check(call, ACL_ERROR_GE_LOAD_MODEL, "refuses the model"))
#define TRY_TO_RUN(call) SA_TRY(check(call, ACL_ERROR_RT_MODEL_EXECUTE, "failed to run the model"))

// Programs reach us through links in other folders, so follow them. This runs at load time, since
// the name may be relative to a working folder that later changes.
__attribute__((constructor)) static void find_installed_engine(void)
{
    Dl_info us;
    char *slash = NULL;
    if (dladdr(&environment, &us) && realpath(us.dli_fname, engine_path))
        slash = strrchr(engine_path, '/');
    memcpy(slash ? slash + 1 : engine_path, BESIDE_US, sizeof BESIDE_US);
}

static aclError bind_functions(void *library)
{
    const sa_ort_base *(*get_base)(void);
    void *symbol = dlsym(library, "OrtGetApiBase");
    if (!symbol)
        return LOAD_FAILED("\"%s\" is not ONNX Runtime; check SOFTACL_ONNXRUNTIME", engine_path);
    memcpy(&get_base, &symbol, sizeof get_base);
    engine_version = get_base()->GetVersionString();
    const char *table = (const char *)get_base()->GetApi(SA_ORT_API_VERSION);
    if (!table)
        return LOAD_FAILED("\"%s\" is ONNX Runtime %s; models need 1.%d or later", engine_path,
                           engine_version, SA_ORT_API_VERSION);
#define BIND(position, name, ...) \
    memcpy(&ort.name, table + (position) * sizeof ort.name, sizeof ort.name);
    SA_ORT_FUNCTIONS(BIND)
    return ACL_SUCCESS;
}

static aclError load_locked(void)
{
    if (cpu_memory)
        return ACL_SUCCESS;
    if (sa_settings_get()->engine_path[0])
        snprintf(engine_path, sizeof engine_path, "%s", sa_settings_get()->engine_path);
    // Local, because the program may have an ONNX Runtime of its own.
    void *library = dlopen(engine_path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return LOAD_FAILED("models need ONNX Runtime, which cannot be loaded (%s); install softacl "
                           "with it, or set SOFTACL_ONNXRUNTIME to the path of libonnxruntime.so",
                           dlerror());
    SA_TRY(bind_functions(library));
    if (!environment)
        TRY_TO_LOAD(ort.CreateEnv(SA_ORT_LOGGING_LEVEL_FATAL, "softacl", &environment));
    sa_exit_gate_arm(SA_ENGINE_LOADED);
    TRY_TO_LOAD(ort.CreateCpuMemoryInfo(SA_OrtDeviceAllocator, SA_OrtMemTypeDefault, &cpu_memory));
    return ACL_SUCCESS;
}

static aclError load(void)
{
    pthread_mutex_lock(&load_lock);
    aclError status = load_locked();
    pthread_mutex_unlock(&load_lock);
    return status;
}

// Gives `status` the value of `work`, done with the default floating-point state, unless the
// process is exiting.
#define WITH_ENGINE(status, refusal, work)                                              \
    do {                                                                                \
        if (sa_exit_gate_enter()) {                                                     \
            sa_fpenv before_ = sa_fpenv_push();                                         \
            (status) = (work);                                                          \
            sa_fpenv_pop(before_);                                                      \
            sa_exit_gate_leave();                                                       \
        } else {                                                                        \
            (status) = SA_FAIL(refusal, "the process is exiting, so no model can run"); \
        }                                                                               \
    } while (0)

aclError sa_engine_identify(const char **out_path, const char **out_version)
{
    aclError status;
    WITH_ENGINE(status, ACL_ERROR_GE_LOAD_MODEL, load());
    if (status == ACL_SUCCESS) {
        *out_path = engine_path;
        *out_version = engine_version;
    }
    return status;
}

// The engine's threads start as ours do, so that they take none of the program's signals.
typedef struct worker {
    pthread_t thread;
    void (*run)(void *);
    void *argument;
} worker;

static void *run_worker(void *argument)
{
    worker *self = argument;
    self->run(self->argument);
    return NULL;
}

static OrtCustomThreadHandle start_worker(void *unused, void (*run)(void *), void *argument)
{
    (void)unused;
    worker *self = sa_malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (worker){.run = run, .argument = argument};
    if (sa_thread_start(&self->thread, "softacl-engine", run_worker, self))
        return (OrtCustomThreadHandle)self;
    sa_free(self);
    return NULL;
}

static void join_worker(OrtCustomThreadHandle handle)
{
    worker *self = (worker *)handle;
    pthread_join(self->thread, NULL);
    sa_free(self);
}

#define TRY_TO_SET(options, key, value) TRY_TO_LOAD(ort.AddSessionConfigEntry(options, key, value))

// Three of the engine's steps take time by the square of the graph: merging equal constants,
// fusing nodes, and planning which tensors share memory. All make runs faster, so a model that is
// to run does without them only where they would take many seconds.
static aclError choose_effort(OrtSessionOptions *options, sa_bytes model, bool speed)
{
    enum { MANY_NODES = 1024, MOST_TO_MERGE = 4096, MOST_TO_FUSE = 32768 };
    size_t nodes = sa_wire_count(sa_wire_find(model, ONNX_MODEL_GRAPH), ONNX_GRAPH_NODE);
    bool fuses = speed && nodes <= MOST_TO_FUSE;
    TRY_TO_LOAD(ort.SetSessionGraphOptimizationLevel(options, fuses ? SA_ORT_ENABLE_ALL
                                                                    : SA_ORT_ENABLE_BASIC));
    if (!fuses || nodes > MOST_TO_MERGE)
        TRY_TO_SET(options, "optimization.disable_specified_optimizers",
                   fuses ? "ConstantSharing" : "ConstantSharing;MatMulAddFusion");
    if (!fuses && nodes > MANY_NODES) { // Only this mode skips the planning, and only with a pool.
        TRY_TO_LOAD(ort.SetSessionExecutionMode(options, SA_ORT_PARALLEL));
        TRY_TO_LOAD(ort.SetInterOpNumThreads(options, 2));
    }
    return ACL_SUCCESS;
}

// Constant nodes are computed while loading, and a few bytes can ask for gigabytes. Larger results
// than this are left to each run. Four-bit weights grow eightfold.
static aclError bound_folding(OrtSessionOptions *options, sa_bytes model)
{
    char bytes[24];
    snprintf(bytes, sizeof bytes, "%zu", (4 << 20) + 8 * model.size);
    TRY_TO_SET(options, "optimization.constant_folding_max_output_size_in_bytes", bytes);
    return ACL_SUCCESS;
}

static aclError configure(OrtSessionOptions *options, sa_bytes model, sa_purpose purpose)
{
    bool speed = purpose == SA_FOR_SPEED;
    SA_TRY(choose_effort(options, model, speed));
    SA_TRY(bound_folding(options, model));
    TRY_TO_LOAD(ort.SetSessionLogSeverityLevel(options, SA_ORT_LOGGING_LEVEL_FATAL));
    TRY_TO_SET(options, "session.disable_prepacking", speed ? "0" : "1");
    // Otherwise it takes any model with "ORTM" at its fifth byte for one of its own format.
    TRY_TO_SET(options, "session.load_model_format", "ONNX");
    TRY_TO_LOAD(ort.SetIntraOpNumThreads(options, speed ? (int)sa_settings_get()->threads : 1));
    // Otherwise its threads spin after each run, and take cores from the program's next stage.
    TRY_TO_SET(options, "session.force_spinning_stop", "1");
    TRY_TO_SET(options, "session.inter_op.allow_spinning", "0");
    TRY_TO_LOAD(ort.SessionOptionsSetCustomCreateThreadFn(options, start_worker));
    TRY_TO_LOAD(ort.SessionOptionsSetCustomJoinThreadFn(options, join_worker));
    return ACL_SUCCESS;
}

static aclError create_session(sa_bytes model, const OrtSessionOptions *options, OrtSession **out)
{
    sa_threads_note_started();
    OrtStatus *status =
        ort.CreateSessionFromArray(environment, model.data, model.size, options, out);
    sa_exit_gate_arm(SA_ENGINE_OPENED);
    if (status && ort.GetErrorCode(status) == SA_ORT_INVALID_PROTOBUF)
        return check(status, ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID, "finds the model damaged");
    TRY_TO_LOAD(status);
    return ACL_SUCCESS;
}

static aclError open_session(sa_bytes model, sa_purpose purpose, sa_session **out_session)
{
    SA_TRY(load());
    OrtSessionOptions *options;
    OrtSession *session = NULL;
    TRY_TO_LOAD(ort.CreateSessionOptions(&options));
    aclError status = configure(options, model, purpose);
    if (status == ACL_SUCCESS)
        status = create_session(model, options, &session);
    ort.ReleaseSessionOptions(options);
    *out_session = (sa_session *)session;
    return status;
}

aclError sa_engine_open(sa_bytes model, sa_purpose purpose, sa_session **out_session)
{
    aclError status;
    WITH_ENGINE(status, ACL_ERROR_GE_LOAD_MODEL, open_session(model, purpose, out_session));
    return status;
}

void sa_engine_close(sa_session *session)
{
    if (session && sa_exit_gate_enter()) {
        ort.ReleaseSession((OrtSession *)session);
        sa_exit_gate_leave();
    }
}

static aclError read_shape(const OrtTensorTypeAndShapeInfo *info, aclError code,
                           sa_engine_tensor *tensor)
{
    static const char what[] = "cannot describe an output";
    ONNXTensorElementDataType type;
    SA_TRY(check(ort.GetTensorElementType(info, &type), code, what));
    SA_TRY(check(ort.GetDimensionsCount(info, &tensor->rank), code, what));
    if (tensor->rank > ACL_MAX_DIM_CNT)
        return SA_FAIL(code, "an output has rank %zu; the limit is %d", tensor->rank,
                       ACL_MAX_DIM_CNT);
    tensor->type = sa_onnx_type_to_acl((uint64_t)type);
    return check(ort.GetDimensions(info, tensor->dims, tensor->rank), code, what);
}

static aclError read_type(const OrtTypeInfo *type, sa_engine_tensor *tensor)
{
    const OrtTensorTypeAndShapeInfo *info;
    TRY_TO_LOAD(ort.CastTypeInfoToTensorInfo(type, &info));
    tensor->type = ACL_DT_UNDEFINED;
    tensor->rank = 0;
    return info ? read_shape(info, ACL_ERROR_GE_LOAD_MODEL, tensor) : ACL_SUCCESS;
}

static aclError infer(OrtSession *session, size_t index, sa_engine_tensor *tensor)
{
    OrtTypeInfo *type;
    TRY_TO_LOAD(ort.SessionGetOutputTypeInfo(session, index, &type));
    aclError status = read_type(type, tensor);
    ort.ReleaseTypeInfo(type);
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
            TRY_TO_RUN(ort.CreateTensorWithDataAsOrtValue(
                cpu_memory, tensor->size ? tensor->data : &nothing, tensor->size, tensor->dims,
                tensor->rank, sa_onnx_type_from_acl(tensor->type), &value));
        bound->names[bound->count] = tensor->name;
        bound->values[bound->count++] = value;
    }
    return ACL_SUCCESS;
}

static aclError read_result(OrtValue *value, sa_engine_tensor *tensor)
{
    OrtTensorTypeAndShapeInfo *info;
    TRY_TO_RUN(ort.GetTensorMutableData(value, &tensor->data));
    TRY_TO_RUN(ort.GetTensorTypeAndShape(value, &info));
    aclError status = read_shape(info, ACL_ERROR_RT_MODEL_EXECUTE, tensor);
    ort.ReleaseTensorTypeAndShapeInfo(info);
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
    TRY_TO_RUN(ort.Run(session, NULL, bound->names, (const OrtValue *const *)bound->values,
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
        ort.ReleaseValue(bound.values[i]);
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
        ort.ReleaseValue(tensor->held);
        sa_exit_gate_leave();
    }
    tensor->held = NULL;
}
