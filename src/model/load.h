// Reading a model of any kind, from a file or from a program's memory.
#pragma once

#include "om/signature.h"

// Both give a new reference to the signature, and fail as loading does.
SA_TOOL_API aclError sa_describe_file(const char *path, sa_signature **out_signature);
aclError sa_describe_memory(const void *model, size_t size, sa_signature **out_signature);

aclError sa_load_file(const char *path, uint32_t *out_id);
aclError sa_load_memory(const void *model, size_t size, uint32_t *out_id);
// The memory that a program offers, which may be NULL, is as large as aclmdlQuerySize says.
aclError sa_load_check_memory(const void *work, size_t work_size, const void *weights,
                              size_t weights_size);
