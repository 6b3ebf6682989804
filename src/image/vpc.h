// What VPC does to pixels, on plain pointers. The caller has checked sizes, strides and
// rectangles, and the two pictures do not overlap. Only a lack of memory makes these fail.
#pragma once

#include "image/image.h"
#include "image/scaler.h"

typedef struct sa_vpc_method {
    sa_filter filter;
    acldvppCscMatrix matrix; // For conversions between YUV and RGB.
} sa_vpc_method;

// Scales `crop` of `source` onto `paste` of `target`, and converts the format. A rectangle may end
// one pixel past an odd size. Nothing outside `paste`, and no padding, is written.
aclError sa_vpc_scale(const sa_image *source, sa_rect crop, const sa_image *target, sa_rect paste,
                      sa_vpc_method method);

typedef struct sa_border {
    acldvppBorderType type;
    uint32_t top, bottom, left, right;
    double values[4]; // Y, U and V if both pictures are YUV; otherwise R, G and B. No NaN.
} sa_border;

static inline sa_rect sa_border_inside(const sa_border *border, const sa_image *target)
{
    return (sa_rect){{border->left, target->width - border->left - border->right},
                     {border->top, target->height - border->top - border->bottom}};
}

// Scales `crop` onto the inside of the border, which is not empty, and then makes the border.
aclError sa_vpc_scale_with_border(const sa_image *source, sa_rect crop, const sa_image *target,
                                  const sa_border *border, sa_vpc_method method);
