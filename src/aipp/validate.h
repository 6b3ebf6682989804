// The rules between settings, for static and dynamic AIPP alike. Each setting is already within
// its own range.
#pragma once

#include "aipp/fields.h"

// The format is supported, and suits the source size and the colour conversion.
aclError sa_aipp_check_source(const sa_aipp_origin *origin, const sa_aipp_common *common);
aclError sa_aipp_check_crop(const sa_aipp_origin *origin, const sa_aipp_common *common,
                            const sa_aipp_image *image);
aclError sa_aipp_check_resize(const sa_aipp_origin *origin, const sa_aipp_common *common,
                              const sa_aipp_image *image);

// As sa_aipp_check_dynamic, with the code and wording of `origin`.
aclError sa_aipp_check_batch(const sa_aipp_origin *origin, const sa_aipp_settings *settings,
                             size_t batch, size_t max_src_image_size, sa_aipp_xy *out_size);

// The field that decides an image's size before padding. Add the axis to it: 0 for W, 1 for H.
int sa_aipp_deciding_field(const sa_aipp_image *image);

static inline int32_t sa_aipp_on_axis(sa_aipp_xy pair, int axis)
{
    return axis ? pair.h : pair.w;
}
