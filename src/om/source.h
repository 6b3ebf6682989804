// A model of any kind, in a file or in memory.
#pragma once

#include "acl/acl_base.h"
#include "onnx/wire.h"

typedef struct sa_model_source {
    sa_bytes bytes;   // Untrusted.
    const char *path; // Beside which external weights lie. NULL for a model in memory.
} sa_model_source;

// Fails as loading does; `argument` names the path in messages. The size is checked before anything
// is read. Free the bytes with sa_free.
aclError sa_model_source_read(const char *path, const char *argument, sa_model_source *out_source);
