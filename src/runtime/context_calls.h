// Opening and closing contexts.
#pragma once

#include "runtime/queue/context.h"

aclError sa_context_open(int32_t device, bool is_default, aclrtContext *out_handle);
// Waits for the context's streams, and destroys them with it.
aclError sa_context_close(aclrtContext handle);
