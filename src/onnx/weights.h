// Weights that an ONNX model keeps in other files.
#pragma once

#include "acl/acl_base.h"
#include "onnx/wire.h"

// Finds the bytes of an external TensorProto of the model at `model_path`, which may be NULL, and
// gives their number. Appends them to `out` unless that has failed, and the file's path to `files`.
// A file that cannot be used is ACL_ERROR_GE_EXEC_MODEL_PATH_INVALID.
aclError sa_weights_read(sa_bytes tensor, const char *model_path, sa_buffer *out, sa_buffer *files,
                         size_t *out_size);
