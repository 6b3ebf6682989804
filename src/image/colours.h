// VPC's conversions between RGB and YUV.
#pragma once

#include <stdbool.h>

#include "acl/ops/acl_dvpp.h"
#include "kernels/vpc/vpc.h"

typedef struct sa_colour_conversion {
    acldvppCscMatrix matrix;
    bool to_rgb;
    sa_vpc_matrix coefficients;
} sa_colour_conversion;

sa_colour_conversion sa_colour_conversion_of(acldvppCscMatrix matrix, bool to_rgb);
// In place, on a row of each component.
void sa_convert_colours(const sa_colour_conversion *conversion, uint8_t *const rows[3],
                        size_t count);
