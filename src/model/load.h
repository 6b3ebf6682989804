// Reading a model of any kind, from a file or from a program's memory.
#pragma once

#include "om/signature.h"

// Both give a new reference to the signature, and fail as loading does.
SA_TOOL_API aclError sa_describe_file(const char *path, sa_signature **out_signature);
aclError sa_describe_memory(const void *model, size_t size, sa_signature **out_signature);
