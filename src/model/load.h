// Reading a model of any kind, from a file or from a program's memory.
#pragma once

#include "om/signature.h"
#include "precision/session.h"

// Both give a new reference to the signature, and fail as loading does.
SA_TOOL_API aclError sa_describe_file(const char *path, sa_signature **out_signature);
aclError sa_describe_memory(const void *model, size_t size, sa_signature **out_signature);

aclError sa_load_file(const char *path, uint32_t *out_id);
SA_TOOL_API aclError sa_load_file_as(const char *path, sa_arithmetic arithmetic, uint32_t *out_id);
// It lasts until the model is unloaded.
SA_TOOL_API aclError sa_model_rounding(uint32_t id, sa_rounding **out_rounding);
aclError sa_load_memory(const void *model, size_t size, uint32_t *out_id);
// The memory that a program offers, which may be NULL, is as large as aclmdlQuerySize says.
aclError sa_load_check_memory(const void *work, size_t work_size, const void *weights,
                              size_t weights_size);
