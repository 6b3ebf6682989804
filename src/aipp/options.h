// From what people know about their pictures to AIPP's settings, for the command and for Python.
#pragma once

#include "aipp/colour.h"

// How a program lays out its frames.
typedef struct sa_frame_format {
    const char *name;
    const char *aliases; // Each is followed by a space.
    aclAippInputFormat format;
    bool swapped; // V comes before U, or B before R.
    bool x_first;
} sa_frame_format;

#define SA_FRAME_FORMAT_NAMES "rgb, bgr, nv12, nv21, grey, xrgb, xbgr, rgbx or bgrx"

// Letter case does not count. NULL if no format has this name.
SA_TOOL_API const sa_frame_format *sa_frame_format_named(const char *name);
// The format that the settings seem to be written for.
SA_TOOL_API const sa_frame_format *sa_frame_format_expected(const sa_aipp_common *common);

// The channels that a model takes.
typedef enum sa_colour_order { SA_TO_RGB, SA_TO_BGR, SA_TO_GREY, SA_TO_YUV } sa_colour_order;

// Sets the format, the swaps and the colour conversion. `standard` is that of the side that is YUV.
SA_TOOL_API void sa_aipp_set_colours(sa_aipp_common *common, const sa_frame_format *format,
                                     sa_colour_order order, size_t channels,
                                     const sa_standard *standard);

// The whole part of `mean` goes to AIPP's mean, which is exact, and only the fraction to its min,
// which is rounded to FLOAT16.
static inline void sa_aipp_set_mean(sa_aipp_image *image, size_t channel, double mean, double min)
{
    double whole = __builtin_floor(mean);
    image->mean[channel] = (int32_t)whole;
    image->min[channel] = (float)(mean - whole + min);
}

typedef enum sa_fit { SA_FIT_COVER, SA_FIT_CROP, SA_FIT_LETTERBOX, SA_FIT_STRETCH } sa_fit;

// The window of `kept` at `start` is scaled to `scaled`, and put at `offset`.
typedef struct sa_placement {
    sa_aipp_xy start, kept, scaled, offset;
} sa_placement;

SA_TOOL_API sa_placement sa_fit_place(sa_fit fit, sa_aipp_xy from, sa_aipp_xy to);
