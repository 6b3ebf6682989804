// Resizes an image a few rows at a time, into a strip that stays in the first-level cache.
#pragma once

#include "base/cpu.h"
#include "kernels/image/image.h"
#include "kernels/resize/resize.h"

typedef struct sa_scaler {
    sa_resize_kernels kernels;
    sa_pixel_layout layout; // Of the source.
    size_t from, to;        // The widths that the plans are for; 0 before the first.
    sa_resize_plan plans[2];
    uint8_t *memory, *strip;
    size_t strip_stride, strip_rows;
} sa_scaler;

// The memory that a scaler needs for these widths: a multiple of 64 bytes.
size_t sa_scaler_size(sa_isa isa, sa_pixel_layout layout, size_t from, size_t to);

// `memory` is aligned to 64 bytes, and large enough for every pair of widths that follows.
void sa_scaler_init(sa_scaler *scaler, sa_isa isa, sa_pixel_layout layout, uint8_t *memory);
void sa_scaler_set_widths(sa_scaler *scaler, size_t from, size_t to);

// The layout of the strip.
sa_pixel_layout sa_scaler_output_layout(sa_pixel_layout source);

// Makes `rows->rows` rows, at most `strip_rows`, of `source` going from `from` to `to` rows, from
// `first` on. Points the source side of `rows` at them.
void sa_scaler_make_rows(const sa_scaler *scaler, const sa_image_rows *source, size_t from,
                         size_t to, size_t first, sa_image_rows *rows);
