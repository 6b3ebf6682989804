// What the image peers share.
#pragma once

#include <string.h>

#include "../repeat.h"

// Rows that are converted together, so that the intermediate pixels stay in the nearest caches.
enum { STRIP_ROWS = 16 };

static inline const uint8_t *source_image(const image_work *work, int image)
{
    const size_t pixels = (size_t)work->source_width * work->source_height;
    return work->source + image * (work->is_nv12 ? pixels * 3 / 2 : pixels * 3);
}

// Row `y` of the picture, which is as wide as the output in every case that peers run.
static inline float *output_row(const image_work *work, int image, int channel, int64_t y)
{
    const int64_t plane = image * 3 + channel;
    return work->output +
           (plane * work->output_height + work->picture.top + y) * work->output_width;
}

// This thread's rows of the picture. They start on an even row, as NV12 needs.
static inline range band_of(const image_work *work, turn part)
{
    const range pairs = share_of(work->picture.height / 2, part);
    const range band = {2 * pairs.begin, 2 * pairs.end};
    return band;
}

// The cropped rows that scale onto a band of the picture.
static inline range source_band(const image_work *work, range band)
{
    const int64_t from = work->crop.height, to = work->picture.height;
    const range rows = {(band.begin * from + to) / (2 * to) * 2,
                        (band.end * from + to) / (2 * to) * 2};
    return rows;
}

static inline bool is_resized(const image_work *work)
{
    return work->crop.width != work->picture.width || work->crop.height != work->picture.height;
}

// The border is constant, so a peer clears it once, untimed, as softacl does for static AIPP.
static inline void clear_borders(const image_work *work)
{
    const size_t row = work->output_width * sizeof(float);
    const int above = work->picture.top, below = work->output_height - above - work->picture.height;
    for (int plane = 0; plane < 3 * work->images; plane++) {
        memset(output_row(work, plane / 3, plane % 3, -above), 0, above * row);
        memset(output_row(work, plane / 3, plane % 3, work->picture.height), 0, below * row);
    }
}
