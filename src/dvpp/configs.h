// The small settings objects. These copy one's values, or fail with a message about `argument`.
#pragma once

#include "acl/ops/acl_dvpp.h"
#include "image/vpc.h"

// Inclusive bounds, as the program gave them.
typedef struct sa_roi {
    uint32_t left, right, top, bottom;
} sa_roi;

aclError sa_roi_config_get(const acldvppRoiConfig *handle, const char *argument, sa_roi *out);
aclError sa_resize_config_get(const acldvppResizeConfig *handle, const char *argument,
                              uint32_t *out_interpolation);
aclError sa_border_config_get(const acldvppBorderConfig *handle, const char *argument,
                              sa_border *out);
// Gives 1 to 100.
aclError sa_jpege_config_get(const acldvppJpegeConfig *handle, const char *argument,
                             int *out_quality);
