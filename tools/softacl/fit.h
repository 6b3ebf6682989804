// Bringing a picture to another size.
#pragma once

#include "options.h"

aclError cli_get_fit(const cli_call *call, sa_fit *value);
// The grey of borders, from --pad.
aclError cli_get_pad(const cli_call *call, int *out_grey);

// Refuses a --pad that no border can show under this fit.
aclError cli_check_pad(const cli_call *call, sa_fit fit);
// Refuses to cut more than half of a picture away, which only --fit may ask for.
aclError cli_check_default_cut(sa_aipp_xy from, sa_aipp_xy to);

// Writes packed RGB of the size `to`. Unlike AIPP it filters when it shrinks, as Pillow's bilinear
// resize does, since that is how most models saw their training pictures.
aclError cli_fit_picture(const sa_image *picture, const sa_placement *placement, sa_aipp_xy to,
                         uint8_t border, uint8_t *out);

static inline bool cli_same_size(sa_aipp_xy a, sa_aipp_xy b)
{
    return a.w == b.w && a.h == b.h;
}
