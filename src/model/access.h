// One synchronous use of one piece of a program's memory.
#pragma once

#include "runtime/span.h"

typedef aclError sa_access_work(const sa_span *span, void *context);

// Opens `span`, failing with `code`, and calls `work` in a task that lists it.
aclError sa_access_now(sa_span span, aclError code, sa_access_work *work, void *context);
