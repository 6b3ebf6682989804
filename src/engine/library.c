#include "engine/library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"
#include "base/resource.h"
#include "base/settings.h"
#include "engine/exit_gate.h"

#define BESIDE_US "softacl/libonnxruntime.so.1"
#define LOAD_FAILED(...) SA_FAIL(ACL_ERROR_GE_LOAD_MODEL, __VA_ARGS__)

enum { FIRST_MINOR_WITH_TELEMETRY = 29 };

sa_engine_library sa_ort;

static pthread_mutex_t load_lock = PTHREAD_MUTEX_INITIALIZER;
static char path[PATH_MAX + sizeof BESIDE_US];

aclError sa_engine_status(OrtStatus *status, aclError code, const char *what)
{
    if (!status)
        return ACL_SUCCESS;
    const char *message = sa_ort.api.GetErrorMessage(status);
    // These messages start with a C++ signature, which would push the reason out of ours.
    const char *opset = strstr(message, "Opset "), *ir = strstr(message, "Unsupported model IR");
    bool new_opset = opset && strstr(opset, "is under development");
    const char *limit = new_opset ? strstr(opset, "Current official support") : NULL;
    int length = (int)strnlen(message, SA_MESSAGE_SIZE);
    while (length > 0 && message[length - 1] == '\n')
        length--;
    if (limit)
        sa_error_report("ONNX Runtime %s: its opset, %ld, is too new. %.*s Export it with an older "
                        "opset, or convert it with onnx.version_converter",
                        what, strtol(opset + strlen("Opset "), NULL, 10), (int)strcspn(limit, "\n"),
                        limit);
    else if (ir)
        sa_error_report("ONNX Runtime %s: %.*s. Set the model's ir_version lower, if it uses "
                        "nothing of the newer one",
                        what, (int)strcspn(ir, "\n"), ir);
    else
        sa_error_report("ONNX Runtime %s: %.*s", what, length, message);
    sa_ort.api.ReleaseStatus(status);
    return code;
}

// Programs reach us through links in other folders, so follow them. This runs at load time, since
// the name may be relative to a working folder that later changes.
__attribute__((constructor)) static void find_installed_engine(void)
{
    Dl_info us;
    char *slash = NULL;
    if (dladdr(&load_lock, &us) && realpath(us.dli_fname, path))
        slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, BESIDE_US, sizeof BESIDE_US);
}

static aclError check_version(const char *version)
{
    char *end;
    long major = strtol(version, &end, 10), minor = *end == '.' ? strtol(end + 1, NULL, 10) : -1;
    if (major == 1 && minor >= 0 && minor < FIRST_MINOR_WITH_TELEMETRY)
        return ACL_SUCCESS;
    return LOAD_FAILED("\"%s\" is ONNX Runtime %.32s. From 1.%d on, Microsoft's builds send "
                       "telemetry, so softacl does not use them; give SOFTACL_ONNXRUNTIME a "
                       "version from 1.%d to 1.%d",
                       path, version, FIRST_MINOR_WITH_TELEMETRY, SA_ORT_API_VERSION,
                       FIRST_MINOR_WITH_TELEMETRY - 1);
}

// Its symbols carry its version, so a newer engine is refused before any of its code has run.
static aclError check_file_version(void)
{
    enum { SYMBOL_TABLES_END = 256 << 10 };
    static const char label[] = "\0VERS_";
    size_t size;
    int descriptor;
    if (sa_file_open(path, &descriptor, &size) != 0)
        return ACL_SUCCESS; // dlopen says why, or finds it on the library path.
    size = sa_min(size, SYMBOL_TABLES_END);
    char *start = sa_calloc(size + 1, 1);
    const char *found = start && sa_file_read_at(descriptor, 0, (uint8_t *)start, size) == 0
                            ? memmem(start, size, label, sizeof label - 1)
                            : NULL;
    close(descriptor);
    aclError status = !start  ? LOAD_FAILED("there is no memory to load ONNX Runtime")
                      : found ? check_version(found + sizeof label - 1)
                              : ACL_SUCCESS;
    sa_free(start);
    return status;
}

static aclError bind_functions(void *library)
{
    const sa_ort_base *(*get_base)(void);
    void *symbol = dlsym(library, "OrtGetApiBase");
    if (!symbol)
        return LOAD_FAILED("\"%s\" is not ONNX Runtime; check SOFTACL_ONNXRUNTIME", path);
    memcpy(&get_base, &symbol, sizeof get_base);
    sa_ort.version = get_base()->GetVersionString();
    SA_TRY(check_version(sa_ort.version));
    const char *table = (const char *)get_base()->GetApi(SA_ORT_API_VERSION);
    if (!table)
        return LOAD_FAILED("\"%s\" is ONNX Runtime %s; models need 1.%d or later", path,
                           sa_ort.version, SA_ORT_API_VERSION);
#define BIND(position, name, ...) \
    memcpy(&sa_ort.api.name, table + (position) * sizeof sa_ort.api.name, sizeof sa_ort.api.name);
    SA_ORT_FUNCTIONS(BIND)
    return ACL_SUCCESS;
}

static aclError load_locked(void)
{
    if (sa_ort.cpu_memory)
        return ACL_SUCCESS;
    if (sa_settings_get()->engine_path[0])
        snprintf(path, sizeof path, "%s", sa_settings_get()->engine_path);
    sa_ort.path = path;
    SA_TRY(check_file_version());
    // Local, because the program may have an ONNX Runtime of its own.
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return LOAD_FAILED("models need ONNX Runtime, which cannot be loaded (%s); install softacl "
                           "with it, or set SOFTACL_ONNXRUNTIME to the path of libonnxruntime.so",
                           dlerror());
    SA_TRY(bind_functions(library));
    if (!sa_ort.environment)
        SA_TRY_TO_LOAD(
            sa_ort.api.CreateEnv(SA_ORT_LOGGING_LEVEL_FATAL, "softacl", &sa_ort.environment));
    sa_exit_gate_arm(SA_ENGINE_LOADED);
    SA_TRY_TO_LOAD(sa_ort.api.CreateCpuMemoryInfo(SA_OrtDeviceAllocator, SA_OrtMemTypeDefault,
                                                  &sa_ort.cpu_memory));
    return ACL_SUCCESS;
}

aclError sa_engine_library_load(void)
{
    pthread_mutex_lock(&load_lock);
    aclError status = load_locked();
    pthread_mutex_unlock(&load_lock);
    return status;
}
