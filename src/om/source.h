// A model of any kind, in a file or in memory. A file's weights are read last, so that a large
// model is refused as quickly as a small one.
#pragma once

#include "acl/acl_base.h"
#include "base/lazy_file.h"
#include "onnx/wire.h"

// For a model in memory, set `bytes` alone, or `path` too.
typedef struct sa_model_source {
    sa_bytes bytes;   // Untrusted. Until the source is complete, its bulk may read as zeros.
    const char *path; // Beside which external weights lie.
    const char *argument;
    sa_lazy_file file;
} sa_model_source;

// Both fail as loading does, and `argument` names the path in messages. Close the source even
// after a failure.
SA_TOOL_API aclError sa_model_source_open(const char *path, const char *argument,
                                          sa_model_source *out_source);
aclError sa_model_source_complete(sa_model_source *source);
SA_TOOL_API void sa_model_source_close(sa_model_source *source);
