// Pictures on plain pointers: the pixel formats, and where each keeps its samples.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acl/ops/acl_dvpp.h"
#include "base/attributes.h"

enum { SA_IMAGE_MAX_SIDE = 8192 };

typedef enum sa_colours { SA_GREY, SA_YUV, SA_RGB } sa_colours;

typedef struct sa_layout {
    const char *name;
    acldvppPixelFormat format;
    sa_colours colours;
    uint8_t pixel_bytes;      // In the first plane. Above 1, that plane holds all components.
    uint8_t shift_x, shift_y; // 1 where chroma has half the resolution.
    uint8_t offsets[3];       // Of the first Y, U and V, or R, G and B, in a row of their plane.
} sa_layout;

typedef struct sa_image {
    const sa_layout *layout;
    uint8_t *data;
    uint32_t width, height;
    uint32_t width_stride; // In bytes.
    uint32_t height_stride;
} sa_image;

// The samples of one of Y, U and V, or R, G and B.
typedef struct sa_component {
    uint8_t *data; // NULL for the chroma of a grey picture.
    size_t stride;
    unsigned step; // Bytes from one sample to the next.
    unsigned shift_x, shift_y;
    uint32_t columns, rows; // As many as the strides have room for.
} sa_component;

// A run of pixels along one axis.
typedef struct sa_extent {
    uint32_t start, length;
} sa_extent;

typedef struct sa_rect {
    sa_extent x, y;
} sa_rect;

// NULL for a format that no call takes.
SA_TOOL_API const sa_layout *sa_layout_of(acldvppPixelFormat format);
// For messages; it has a text for every value.
const char *sa_format_name(acldvppPixelFormat format);

// The bytes that the format and strides need; SIZE_MAX if that overflows.
SA_TOOL_API size_t sa_image_bytes(const sa_image *image);
// The shortest width stride that holds a row.
uint32_t sa_image_row_bytes(const sa_image *image);
sa_component sa_image_component(const sa_image *image, unsigned index);
// The plane that holds the component, as whole pixels or pairs.
sa_component sa_image_plane(const sa_image *image, unsigned index);

// For decoders, which fill a picture of `width` by `height` as far as the strides have room:
// repeats the last column and row up to an even size, and clears the rest of the padding.
void sa_image_pad(const sa_image *image, uint32_t width, uint32_t height);

static inline bool sa_layout_is_semiplanar(const sa_layout *layout)
{
    return layout->colours == SA_YUV && layout->pixel_bytes == 1;
}

static inline uint8_t *sa_component_at(const sa_component *component, size_t x, size_t y)
{
    return component->data + y * component->stride + x * component->step;
}

static inline sa_rect sa_image_whole(const sa_image *image)
{
    return (sa_rect){{0, image->width}, {0, image->height}};
}

// A rectangle may end one pixel past an odd size. This is the rest of it, which may be empty.
static inline sa_rect sa_image_clip(const sa_image *image, sa_rect rect)
{
    rect.x.length -= rect.x.start + rect.x.length > image->width;
    rect.y.length -= rect.y.start + rect.y.length > image->height;
    return rect;
}

// The samples that a run of at least one pixel touches.
static inline sa_extent sa_extent_subsampled(sa_extent pixels, unsigned shift)
{
    uint32_t first = pixels.start >> shift, last = (pixels.start + pixels.length - 1) >> shift;
    return (sa_extent){first, last - first + 1};
}

static inline sa_rect sa_component_samples(const sa_component *component, sa_rect pixels)
{
    return (sa_rect){sa_extent_subsampled(pixels.x, component->shift_x),
                     sa_extent_subsampled(pixels.y, component->shift_y)};
}

// For sides and strides that are known to be small.
static inline uint32_t sa_side_up(uint32_t side, uint32_t multiple)
{
    return (side + multiple - 1) / multiple * multiple;
}
