// Channels. They hold nothing that the work needs, so tasks do not keep them.
#pragma once

#include "acl/ops/acl_dvpp.h"

// The first check of every queuing call: the channel is created, and the thread has a context.
aclError sa_channel_require(const acldvppChannelDesc *handle, acldvppChannelMode work);
acldvppCscMatrix sa_channel_matrix(const acldvppChannelDesc *handle);
