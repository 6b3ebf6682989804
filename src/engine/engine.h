// What runs ONNX graphs. engine.c does it with ONNX Runtime; a test may link a stand-in in place
// of that one file. Any thread may call these. Failures leave a message, and keep the caller's
// floating-point state.
#pragma once

#include "acl/acl_mdl.h"
#include "base/attributes.h"
#include "engine/hook.h"
#include "engine/purpose.h"
#include "onnx/wire.h"

typedef struct sa_session sa_session;

typedef struct sa_engine_tensor {
    const char *name;
    aclDataType type;
    int onnx_type; // Set by inference, for types that have no aclDataType too.
    void *data;    // Aligned to its element. It may be NULL if `size` is 0.
    size_t size;
    bool unsized; // For an output: the engine finds the memory, and sets all but the name.
    void *held;   // That memory's owner, for sa_engine_release.
    size_t rank;
    int64_t dims[ACL_MAX_DIM_CNT];
} sa_engine_tensor;

// `model` may be freed once this returns. Fails with ACL_ERROR_GE_LOAD_MODEL, or as a damaged
// model does if the bytes are not ONNX. `hook` may be NULL.
aclError sa_engine_open(sa_bytes model, sa_purpose purpose, sa_engine_hook *hook,
                        sa_session **out_session);
// Accepts NULL.
void sa_engine_close(sa_session *session);

// Sets the type, rank and dims that inference gives the output at `index`. Open dims are -1, an
// unknown rank reads as 0, and a type that no output may have is ACL_DT_UNDEFINED.
aclError sa_engine_infer(sa_session *session, size_t index, sa_engine_tensor *out_tensor);

// Fails with ACL_ERROR_RT_MODEL_EXECUTE. After a success, release each unsized output.
aclError sa_engine_run(sa_session *session, const sa_engine_tensor *inputs, size_t input_count,
                       sa_engine_tensor *outputs, size_t output_count);
// Does nothing to a tensor that holds no memory.
void sa_engine_release(sa_engine_tensor *tensor);

// Loads the engine if need be, and gives its file and its version.
SA_TOOL_API aclError sa_engine_identify(const char **out_path, const char **out_version);
