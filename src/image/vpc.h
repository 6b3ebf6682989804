// What VPC does to pixels, on plain pointers. The caller has checked sizes, strides and
// rectangles, and the two pictures do not overlap. Only a lack of memory makes these fail.
#pragma once

#include "image/image.h"
#include "image/scaler.h"

// Scales `crop` of `source` onto `paste` of `target`, and converts the format. A rectangle may end
// one pixel past an odd size. Nothing outside `paste`, and no padding, is written.
aclError sa_vpc_scale(const sa_image *source, sa_rect crop, const sa_image *target, sa_rect paste,
                      sa_filter filter);

typedef struct sa_border {
    acldvppBorderType type;
    uint32_t top, bottom, left, right;
    double values[4]; // Y, U and V if both pictures are YUV; otherwise R, G and B. No NaN.
} sa_border;

// `target` is as large as `source` with the borders around it.
aclError sa_vpc_add_border(const sa_image *source, const sa_image *target, const sa_border *border);
