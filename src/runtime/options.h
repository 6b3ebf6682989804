// Options that programs set on a device or a context, and facts that they ask about one.
#pragma once

#include "acl/acl_rt.h"

// What aclrtSetDeviceSatMode has chosen for the current context's device, if anything.
aclrtFloatOverflowMode sa_chosen_overflow_mode(void);
