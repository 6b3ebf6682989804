// For a binding that touches the program's memory in the program's place. Both functions refuse,
// with a message, what would fault or what checked mode reports as the program's own access.
#pragma once

#include "acl/acl_base.h"
#include "base/attributes.h"

// `function` is a literal that names the binding's function.
SA_TOOL_API aclError sa_host_read(const char *function, const void *address, size_t size,
                                  void *out);
// For a view, whose accesses come later.
SA_TOOL_API aclError sa_host_view(const char *function, const void *address, size_t size);
// The program has taken the address of an array with gaps.
SA_TOOL_API void sa_host_note_strided(const char *function);
