// Contexts: a device, a default stream, and the streams that were created in it.
#pragma once

#include "acl/acl_base.h"

// Succeeds if this thread has a current context. Otherwise gives ACL_ERROR_RT_CONTEXT_NULL, with a
// message that says which call to make. `out_device` may be NULL.
aclError sa_context_require(int32_t *out_device);
