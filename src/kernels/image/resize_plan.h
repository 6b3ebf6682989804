// The tables for a colour conversion that is followed by a bilinear resize, as
// kernels/resize/resize.h defines it. Each output pixel converts its own four source pixels, so no
// others are converted.
#pragma once

#include "kernels/image/image.h"
#include "kernels/resize/resize.h"

enum { SA_STEP_PIXELS = 16, SA_STEP_GROUPS = 8, SA_GROUP_WINDOW = 16 };

// A group is two output pixels, and so four source pixels of a row: left, right, left, right. They
// are picked out of one load from each plane into 32-bit lanes. The groups are stored in the order
// 0, 2, 1, 3, 4, 6, 5, 7, which lets AVX2 join them without crossing its lanes.
typedef struct sa_step_layer {
    uint8_t first_picks[SA_STEP_GROUPS][SA_GROUP_WINDOW]; // c0.
    uint8_t pair_picks[SA_STEP_GROUPS][SA_GROUP_WINDOW];  // c1 and c2, as 16-bit numbers.
    uint32_t offsets[SA_STEP_GROUPS];                     // Where the loads start.
} sa_step_layer;

// Step i makes the pixels from 16 * i on, but the last step ends where the row ends.
typedef struct sa_resize_step {
    int16_t weights[SA_STEP_PIXELS][2]; // Of the left and the right source pixel.
    sa_step_layer layers[2];
} sa_resize_step;

struct sa_image_resize {
    const sa_tap *columns, *rows; // `rows` has one more at its end, for prefetching.
    const sa_resize_step *steps;
    // 2 if each pixel of a group needs a load of its own, and 0 if a row is too short for vectors.
    unsigned layers;
};

typedef struct sa_resize_sizes {
    size_t from_width, from_height, to_width, to_height;
} sa_resize_sizes;

// The memory that the tables need: a multiple of 64 bytes.
size_t sa_image_resize_size(size_t to_width, size_t to_height);

// The layout in the parameters is NV12 or a packed one. `memory` is aligned to 64 bytes.
void sa_image_resize_init(sa_image_resize *resize, const sa_image_params *params,
                          const sa_resize_sizes *sizes, void *memory);

// The two source rows behind an output row, in each plane. A packed layout's planes are the same.
typedef struct sa_source_rows {
    sa_row_pair first, pairs;
} sa_source_rows;

static inline sa_source_rows sa_source_rows_at(const sa_image_rows *rows, sa_pixel_layout layout,
                                               size_t y)
{
    const sa_tap tap = rows->resize->rows[y];
    const size_t lower = tap.weight ? tap.second : tap.first;
    sa_row_pair first = {rows->pixels + tap.first * rows->stride,
                         rows->pixels + lower * rows->stride, tap.weight};
    if (layout != SA_PIXELS_NV12)
        return (sa_source_rows){first, first};
    return (sa_source_rows){
        first,
        {sa_chroma_row(rows, layout, tap.first), sa_chroma_row(rows, layout, lower), tap.weight}};
}
