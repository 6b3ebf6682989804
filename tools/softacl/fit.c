#include "fit.h"

#include <math.h>
#include <string.h>

aclError cli_get_fit(const cli_call *call, sa_fit *value)
{
    static const char *const words[] = {"cover", "crop", "letterbox", "stretch", NULL};
    int choice = (int)*value;
    SA_TRY(cli_get_choice(call, CLI_FIT, words, &choice));
    *value = (sa_fit)choice;
    return ACL_SUCCESS;
}

aclError cli_get_pad(const cli_call *call, int *out_grey)
{
    *out_grey = 114; // What YOLO models are trained with.
    return cli_get_integer(call, CLI_PAD, 0, UINT8_MAX, out_grey);
}

aclError cli_check_pad(const cli_call *call, sa_fit fit)
{
    if (cli_value(call, CLI_PAD) && fit != SA_FIT_LETTERBOX &&
        !(fit == SA_FIT_CROP && cli_value(call, CLI_FIT)))
        return CLI_MISUSE("--pad is for borders, which only --fit letterbox and --fit crop add");
    return ACL_SUCCESS;
}

aclError cli_check_default_cut(sa_aipp_xy from, sa_aipp_xy to)
{
    sa_aipp_xy kept = sa_fit_place(SA_FIT_COVER, from, to).kept;
    double share = (double)kept.w * kept.h / from.w / from.h;
    if (share < 0.5)
        return CLI_FAIL(
            "fitting %dx%d to %dx%d would keep only the middle %.0f%%; choose with --fit "
            "letterbox, stretch or cover",
            from.w, from.h, to.w, to.h, 100 * share);
    return ACL_SUCCESS;
}

// RGB pixels. Axis 0 is across, and axis 1 down.
typedef struct view {
    uint8_t *data;
    size_t length[2], step[2];
} view;

static view view_of(uint8_t *data, size_t width, sa_aipp_xy start, sa_aipp_xy size)
{
    return (view){data + 3 * ((size_t)start.h * width + (size_t)start.w),
                  {(size_t)size.w, (size_t)size.h},
                  {3, 3 * width}};
}

// Scales along one axis, with a triangle that is as wide as two pixels of the coarser side.
static void resample(const view *from, const view *to, int axis)
{
    double ratio = (double)from->length[axis] / (double)to->length[axis];
    double reach = fmax(ratio, 1), slope = 1 / reach;
    for (size_t at = 0; at < to->length[axis]; at++) {
        double centre = ((double)at + 0.5) * ratio - 0.5;
        size_t first = (size_t)fmax(floor(centre - reach) + 1, 0);
        size_t end = sa_min((size_t)ceil(centre + reach), from->length[axis]);
        for (size_t line = 0; line < to->length[!axis]; line++) {
            const uint8_t *pixels = from->data + line * from->step[!axis];
            uint8_t *out = to->data + line * to->step[!axis] + at * to->step[axis];
            double sums[3] = {0}, total = 0;
            for (size_t i = first; i < end; i++) {
                double weight = 1 - fabs((double)i - centre) * slope;
                total += weight;
                for (size_t c = 0; c < 3; c++)
                    sums[c] += weight * pixels[i * from->step[axis] + c];
            }
            for (size_t c = 0; c < 3; c++)
                out[c] = (uint8_t)lround(sums[c] / total);
        }
    }
}

aclError cli_fit_picture(const sa_image *picture, const sa_placement *placement, sa_aipp_xy to,
                         uint8_t border, uint8_t *out)
{
    sa_aipp_xy kept = placement->kept, scaled = placement->scaled;
    // The axis that leaves the smaller intermediate picture is scaled first.
    int axis = (int64_t)kept.w * scaled.h < (int64_t)scaled.w * kept.h;
    sa_aipp_xy middle = {axis ? kept.w : scaled.w, axis ? scaled.h : kept.h};
    uint8_t *scratch = sa_calloc((size_t)middle.w * (size_t)middle.h, 3);
    if (!scratch)
        return CLI_NO_MEMORY();
    view source = view_of(picture->data, picture->width, placement->start, kept);
    view between = view_of(scratch, (size_t)middle.w, (sa_aipp_xy){0}, middle);
    view result = view_of(out, (size_t)to.w, placement->offset, scaled);
    memset(out, border, 3 * (size_t)to.w * (size_t)to.h);
    resample(&source, &between, axis);
    resample(&between, &result, !axis);
    sa_free(scratch);
    return ACL_SUCCESS;
}
