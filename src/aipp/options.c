#include "aipp/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const sa_frame_format formats[] = {
    {"rgb", "RGB888_U8 ", ACL_RGB888_U8},
    {"bgr", "", ACL_RGB888_U8, .swapped = true},
    {"nv12", "yuv420sp YUV420SP_U8 ", ACL_YUV420SP_U8},
    {"nv21", "", ACL_YUV420SP_U8, .swapped = true},
    {"grey", "gray YUV400_U8 ", ACL_YUV400_U8},
    {"xrgb", "argb XRGB8888_U8 ", ACL_XRGB8888_U8, .x_first = true},
    {"xbgr", "abgr ", ACL_XRGB8888_U8, .swapped = true, .x_first = true},
    {"rgbx", "rgba ", ACL_XRGB8888_U8},
    {"bgrx", "bgra ", ACL_XRGB8888_U8, .swapped = true},
};

const sa_frame_format *sa_frame_format_named(const char *name)
{
    size_t length = strlen(name);
    for (const sa_frame_format *each = formats; each < formats + SA_COUNT(formats); each++) {
        bool found = strcasecmp(each->name, name) == 0;
        for (const char *alias = each->aliases; *alias; alias = strchr(alias, ' ') + 1)
            found |= strcspn(alias, " ") == length && strncasecmp(alias, name, length) == 0;
        if (found)
            return each;
    }
    return NULL;
}

const sa_frame_format *sa_frame_format_expected(const sa_aipp_common *common)
{
    bool swapped = common->rbuv_swap && common->format != ACL_YUV400_U8;
    if (common->format == ACL_YUV420SP_U8)
        swapped = sa_aipp_expects_nv21(common);
    else if (common->csc && sa_aipp_match_standard(common).exact)
        swapped ^= sa_aipp_match_standard(common).bgr;
    bool x_first = common->format == ACL_XRGB8888_U8 && common->ax_swap;
    for (size_t i = 0; i < SA_COUNT(formats); i++)
        if ((int32_t)formats[i].format == common->format && formats[i].swapped == swapped &&
            formats[i].x_first == x_first)
            return &formats[i];
    return formats;
}

void sa_aipp_set_colours(sa_aipp_common *common, const sa_frame_format *format,
                         sa_colour_order order, size_t channels, const sa_standard *standard)
{
    bool from_yuv = format->format == ACL_YUV420SP_U8, grey = order == SA_TO_GREY;
    bool is_luma =
        channels == 1 && (format->format == ACL_YUV400_U8 || (from_yuv && !standard->bias[0]));
    common->format = format->format;
    common->ax_swap = format->x_first;
    common->rbuv_swap = format->swapped != (!from_yuv && order == SA_TO_BGR);
    common->csc = grey ? !is_luma : from_yuv != (order == SA_TO_YUV);
    for (int row = 0; row < 3 && common->csc; row++) {
        const int32_t *weights = from_yuv ? standard->to_rgb[order == SA_TO_BGR ? 2 - row : row]
                                          : standard->to_yuv[grey ? 0 : row];
        memcpy(common->matrix[row], weights, (from_yuv && grey ? 1 : 3) * sizeof *weights);
        (from_yuv ? common->input_bias : common->output_bias)[row] =
            standard->bias[grey && !from_yuv ? 0 : row];
    }
}

// The largest size with the proportions of `shape` that lies within `box`.
static sa_aipp_xy largest_within(sa_aipp_xy shape, sa_aipp_xy box)
{
    double scale = fmin((double)box.w / shape.w, (double)box.h / shape.h);
    return (sa_aipp_xy){(int32_t)fmax(round(shape.w * scale), 1),
                        (int32_t)fmax(round(shape.h * scale), 1)};
}

sa_placement sa_fit_place(sa_fit fit, sa_aipp_xy from, sa_aipp_xy to)
{
    sa_aipp_xy kept = from, scaled = to;
    if (fit == SA_FIT_COVER)
        kept = largest_within(to, from);
    else if (fit == SA_FIT_LETTERBOX)
        scaled = largest_within(from, to);
    else if (fit == SA_FIT_CROP)
        kept = scaled = (sa_aipp_xy){from.w < to.w ? from.w : to.w, from.h < to.h ? from.h : to.h};
    return (sa_placement){{(from.w - kept.w) / 2, (from.h - kept.h) / 2},
                          kept,
                          scaled,
                          {(to.w - scaled.w) / 2, (to.h - scaled.h) / 2}};
}
