// The rules for the memory that DVPP tasks read and write.
#pragma once

#include "runtime/memory/span.h"

// Opens `span` on a picture's or a file's bytes, which must be device memory.
aclError sa_dvpp_open_buffer(sa_span *span, const char *name, const void *address, size_t size,
                             sa_access access);
aclError sa_dvpp_require_apart(const sa_span *input, const sa_span *output);
