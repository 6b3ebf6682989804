// Scales a rectangle of one component, a row at a time.
#pragma once

#include "image/image.h"
#include "kernels/vpc/vpc.h"

// Where output d lies in the source, with r source samples for each output.
typedef enum sa_filter {
    SA_FILTER_BILINEAR,             // (d + 0.5) * r - 0.5
    SA_FILTER_BILINEAR_FROM_CORNER, // d * r
    SA_FILTER_NEAREST,              // floor(d * r)
} sa_filter;

// Constant once prepared, so threads may share it.
typedef struct sa_vpc_scaler {
    // Filled in by the caller:
    const sa_vpc_kernels *kernels;
    sa_component source;
    sa_filter filter;
    sa_rect from;           // In samples, or in pixels if `repeat` is set.
    bool repeat;            // Subsampled chroma is first repeated to full size.
    uint32_t width, height; // What `from` is scaled to.
    uint32_t count;         // The columns to make: at most `width`.
    // Filled in by sa_vpc_scaler_prepare:
    sa_vpc_taps taps;
    bool copies; // An output row is a run of a source row.
} sa_vpc_scaler;

// One thread's last two source rows, mixed horizontally. Each has room for `count` values.
typedef struct sa_vpc_scaler_cache {
    int32_t *rows[2];
    uint32_t held[2]; // Each row's number plus 1, or 0 for none.
} sa_vpc_scaler_cache;

// `tables` has room for 2 * `count` values, and outlives the scaler.
void sa_vpc_scaler_prepare(sa_vpc_scaler *scaler, int32_t *tables);
// Writes `count` bytes: output row `y`, counted from the top of the rectangle.
void sa_vpc_scaler_row(const sa_vpc_scaler *scaler, sa_vpc_scaler_cache *cache, uint32_t y,
                       uint8_t *out);
