// Turning a picture of three bytes a pixel upright, as its rows are decoded.
#pragma once

#include "image/image.h"

// Where the file's first pixel goes in the upright picture, and the bytes to its next column and
// to its next row.
typedef struct sa_pixel_steps {
    ptrdiff_t first, column, row;
} sa_pixel_steps;

static inline bool sa_orientation_transposes(unsigned orientation)
{
    return orientation >= 5;
}

// `upright` has no padding.
static inline sa_pixel_steps sa_place_upright(const sa_image *upright, unsigned orientation)
{
    bool from_right = orientation % 4 >= 2;
    bool from_bottom = (orientation - 1) % 4 >= 2;
    ptrdiff_t stride = upright->width_stride;
    ptrdiff_t across = from_right ? -3 : 3, down = from_bottom ? -stride : stride;
    ptrdiff_t first =
        (from_right ? stride - 3 : 0) + (from_bottom ? upright->height - 1 : 0) * stride;
    return sa_orientation_transposes(orientation) ? (sa_pixel_steps){first, down, across}
                                                  : (sa_pixel_steps){first, across, down};
}

static inline uint8_t *sa_placed_pixel(const sa_image *upright, sa_pixel_steps to, size_t x,
                                       size_t y)
{
    return upright->data + (to.first + (ptrdiff_t)y * to.row + (ptrdiff_t)x * to.column);
}
