// An engine for the one model of scenario.h: it copies its input to its output.
#include <string.h>

#include "base/resource.h"
#include "engine/engine.h"
#include "onnx/status.h"
#include "scenario.h"

aclError sa_engine_open(sa_bytes model, sa_purpose purpose, sa_engine_hook *hook,
                        sa_session **out_session)
{
    (void)hook;
    (void)model, (void)purpose;
    *out_session = sa_malloc(1); // So that a session that is never closed shows as a leak.
    return *out_session ? ACL_SUCCESS : SA_NO_MEMORY_FOR("a session");
}

void sa_engine_close(sa_session *session)
{
    sa_free(session);
}

// Conversion asks for the output, and then for that output's shape as a tensor.
aclError sa_engine_infer(sa_session *session, size_t index, sa_engine_tensor *out_tensor)
{
    (void)session;
    *out_tensor = index == 0
                      ? (sa_engine_tensor){.type = ACL_UINT8, .rank = 4, .dims = {1, 1, SIDE, SIDE}}
                      : (sa_engine_tensor){.type = ACL_INT64, .rank = 1, .dims = {4}};
    return ACL_SUCCESS;
}

aclError sa_engine_run(sa_session *session, const sa_engine_tensor *inputs, size_t input_count,
                       sa_engine_tensor *outputs, size_t output_count)
{
    (void)session, (void)input_count, (void)output_count;
    if (!outputs->unsized) // A trial run asks only whether the model runs.
        memcpy(outputs->data, inputs->data, outputs->size);
    return ACL_SUCCESS;
}

void sa_engine_release(sa_engine_tensor *tensor)
{
    (void)tensor;
}

aclError sa_engine_identify(const char **out_path, const char **out_version)
{
    *out_path = *out_version = "stand-in";
    return ACL_SUCCESS;
}
