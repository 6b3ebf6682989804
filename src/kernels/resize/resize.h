// Bilinear resizing of 8-bit rows, for any taps and any interleaving of channels:
//     row(y) = p[y][first] * (256 - weight) + p[y][second] * weight
//     out    = (row(upper) * (256 - vertical) + row(lower) * vertical + 32768) >> 16
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The two source pixels behind one output pixel on one axis. `second` is `first` or `first + 1`.
typedef struct sa_tap {
    uint32_t first, second;
    uint32_t weight; // Of `second`, in 256ths: from 0 to 255. All 0 is nearest-neighbour sampling.
} sa_tap;

// The taps with half-pixel centres for `count` output pixels from `first` on, on an axis going from
// `from` to `to` pixels.
void sa_resize_taps(uint32_t from, uint32_t to, uint32_t first, size_t count, sa_tap *out_taps);

typedef struct sa_resize_shape {
    size_t from, to;    // Pixels in a source row and in an output row.
    unsigned channels;  // Bytes of a source pixel: from 1 to 4.
    unsigned out_bytes; // Of an output pixel: from `channels` to 4. Extra ones repeat the last.
} sa_resize_shape;

// What all rows of one plane share. ISAs make the output in groups of `window / 2` bytes.
// A group's pairs of source bytes are picked out of `layers` loads of `window` bytes each.
// At a window of 16, the four groups of a run are stored in the order 0, 2, 1, 3, which lets AVX2
// join them without crossing its lanes.
typedef struct sa_resize_plan {
    sa_resize_shape shape;
    const sa_tap *taps;
    unsigned window; // 0 if the rows are made by scalar code, which needs nothing below.
    unsigned layers;
    bool copies;             // Every weight is 0, as when the width is divided by 3.
    size_t groups;           // Rounded up to make whole runs of 32 output bytes.
    const uint8_t *weights;  // [groups][window]: of each byte of the pairs. A pair's sum to 256.
    const uint8_t *picks;    // [layers][groups][window]: a place in the load, or SA_PICK_NONE.
    const uint32_t *offsets; // [layers][groups]: where each load starts.
    // At a window of 16: this many whole runs are the first one, moved along by `run_step` source
    // bytes each. Simple ratios repeat like that, and a kernel can then keep one run in registers.
    size_t repeating_runs, run_step;
} sa_resize_plan;

enum { SA_PICK_NONE = 0x80, SA_NARROW_WINDOW = 16, SA_WIDE_WINDOW = 64 };

// The source rows behind one output row.
typedef struct sa_row_pair {
    const uint8_t *upper, *lower;
    unsigned vertical; // The weight of `lower`, from 0 to 255. The kernels are faster at 0.
} sa_row_pair;

// Makes one output row. It reads `from * channels` bytes of each source row at most, and writes
// exactly `to * out_bytes`. Meanwhile it prefetches `next`: a reduction skips rows, so the
// processor cannot guess which.
typedef void sa_resize_row(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                           const sa_row_pair *next);

typedef struct sa_resize_kernels {
    unsigned window; // The widest that `row` takes.
    sa_resize_row *row;
} sa_resize_kernels;

extern const sa_resize_kernels sa_resize_scalar, sa_resize_avx2, sa_resize_avx512, sa_resize_neon;

// The memory that a plan needs, whatever its taps: a multiple of 64 bytes.
size_t sa_resize_plan_size(const sa_resize_kernels *kernels, const sa_resize_shape *shape);

// `taps` has one entry for each output pixel. It and `memory`, which is best aligned to 64 bytes,
// must last as long as the plan. Any number of threads may then use the plan.
void sa_resize_plan_init(sa_resize_plan *plan, const sa_resize_kernels *kernels,
                         const sa_resize_shape *shape, const sa_tap *taps, void *memory);

sa_resize_row sa_resize_row_scalar;
