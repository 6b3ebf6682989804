// Waiting for a stream or a device, and learning how its work went.
#pragma once

#include "acl/acl_rt.h"

// As aclrtSynchronizeStreamWithTimeout.
aclError sa_stream_synchronize(aclrtStream stream, int32_t timeout);
