// One synchronous use of one piece of a program's memory.
#pragma once

#include "runtime/memory/span.h"

typedef aclError sa_access_work(const sa_span *span, void *context);

// Opens `span`, and calls `work` in a task that lists it. A span that does not open is
// ACL_ERROR_INVALID_PARAM. `no_memory` is the code for a lack of memory, which differs by layer.
aclError sa_access_now(sa_span span, aclError no_memory, sa_access_work *work, void *context);
