// Loads ONNX Runtime, and words its failures.
#pragma once

#include "base/error.h"
#include "engine/ort_api.h"

// Constant once it is loaded, and never released.
typedef struct sa_engine_library {
    sa_ort_functions api;
    OrtEnv *environment;
    OrtMemoryInfo *cpu_memory;
    const char *path, *version;
} sa_engine_library;

extern sa_engine_library sa_ort;

// Does nothing after its first success. Fails with ACL_ERROR_GE_LOAD_MODEL.
aclError sa_engine_library_load(void);

// Reports and frees a failure, as "ONNX Runtime WHAT: its message", and then returns `code`.
aclError sa_engine_status(OrtStatus *status, aclError code, const char *what);

#define SA_TRY_TO_LOAD(call) \
    SA_TRY(sa_engine_status(call, ACL_ERROR_GE_LOAD_MODEL, "refuses the model"))
