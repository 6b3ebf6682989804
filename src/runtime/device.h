// The process and its devices.
#pragma once

#include "acl/acl_base.h"

// Fails with ACL_ERROR_RT_INVALID_DEVICEID, and a message about `argument`, if there is no such
// device.
aclError sa_device_check(const char *argument, int32_t deviceId);
