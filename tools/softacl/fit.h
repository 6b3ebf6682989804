// Bringing a picture to another size.
#pragma once

#include "options.h"

typedef enum cli_fit { CLI_FIT_COVER, CLI_FIT_CROP, CLI_FIT_LETTERBOX, CLI_FIT_STRETCH } cli_fit;

aclError cli_get_fit(const cli_call *call, cli_fit *value);
// The grey of borders, from --pad.
aclError cli_get_pad(const cli_call *call, int *out_grey);

// Refuses a --pad that no border can show under this fit.
aclError cli_check_pad(const cli_call *call, cli_fit fit);
// Refuses to cut more than half of a picture away, which only --fit may ask for.
aclError cli_check_default_cut(sa_aipp_xy from, sa_aipp_xy to);

// The window of `kept` at `start` is scaled to `scaled`, and put at `offset`.
typedef struct cli_placement {
    sa_aipp_xy start, kept, scaled, offset;
} cli_placement;

cli_placement cli_place(cli_fit fit, sa_aipp_xy from, sa_aipp_xy to);

// Writes packed RGB of the size `to`. Unlike AIPP it filters when it shrinks, as Pillow's bilinear
// resize does, since that is how most models saw their training pictures.
aclError cli_fit_picture(const sa_image *picture, const cli_placement *placement, sa_aipp_xy to,
                         uint8_t border, uint8_t *out);

static inline bool cli_same_size(sa_aipp_xy a, sa_aipp_xy b)
{
    return a.w == b.w && a.h == b.h;
}
