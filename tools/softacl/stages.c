#include "stages.h"

#include <math.h>
#include <stdio.h>

#include "json.h"

void cli_stages_add(cli_stages *stages, const char *name, const char *format, ...)
{
    cli_stage *stage = &stages->items[stages->count++];
    va_list arguments;
    va_start(arguments, format);
    stage->name = name;
    sa_format_printable(stage->text, sizeof stage->text, format, arguments);
    va_end(arguments);
}

static void describe_source(cli_stages *stages, const sa_aipp_common *common)
{
    cli_stages_add(stages, "source", "%dx%d %s, %zu bytes", common->source.w, common->source.h,
                   sa_aipp_format_name(common->format), sa_aipp_source_bytes(common));
    if (common->format == ACL_XRGB8888_U8)
        cli_stages_add(stages, "unpack", "drops the %s byte of each pixel",
                       common->ax_swap ? "first" : "last");
    if (common->rbuv_swap && common->format != ACL_YUV400_U8)
        cli_stages_add(stages, "swap", "exchanges %s",
                       common->format == ACL_YUV420SP_U8 ? "U and V" : "R and B");
}

static void describe_colour(cli_stages *stages, const sa_aipp_common *common)
{
    bool from_yuv = common->format == ACL_YUV420SP_U8;
    if (!common->csc) {
        if (from_yuv)
            cli_stages_add(stages, "colour", "is not converted, so channel 0 is Y");
        return;
    }
    sa_standard_match match = sa_aipp_match_standard(common);
    const char *yuv =
        from_yuv && sa_frame_format_expected(common)->swapped != common->rbuv_swap ? "YVU" : "YUV";
    const char *rgb = match.bgr ? "BGR" : "RGB";
    if (match.grey)
        cli_stages_add(stages, "colour", "converts to grey");
    else if (match.exact)
        cli_stages_add(stages, "colour", "converts %s to %s by %s", from_yuv ? yuv : rgb,
                       from_yuv ? rgb : yuv, sa_aipp_standard(match.standard)->title);
    else
        cli_stages_add(stages, "colour", "converts by a matrix and biases that match no standard");
}

typedef struct list_text {
    char text[64];
} list_text;

// One number if all the channels agree.
static list_text list_of(const double values[3], int count, double factor)
{
    bool alike = values[0] == values[count - 1] && values[0] == values[count / 2];
    list_text list;
    int used = 0;
    for (int k = 0; k < (alike ? 1 : count); k++)
        used += snprintf(list.text + used, sizeof list.text - (size_t)used, "%s%.6g%s",
                         alike ? ""
                         : k   ? ", "
                               : "[",
                         values[k] * factor, !alike && k == count - 1 ? "]" : "");
    return list;
}

static void describe_normalisation(cli_stages *stages, const sa_aipp_image *image, aclDataType type,
                                   int count)
{
    double offset[3] = {0}, divisor[3] = {0};
    bool changes = false, unit_range = true;
    for (int k = 0; k < count; k++) {
        offset[k] = image->mean[k] + (type == ACL_INT8 ? 0 : (double)image->min[k]);
        divisor[k] = 1 / (double)image->var_reci[k];
        changes |= offset[k] != 0 || divisor[k] != 1;
        unit_range &= offset[k] == 0 && fabs(divisor[k] - UINT8_MAX) < 0.01;
    }
    if (type == ACL_INT8)
        cli_stages_add(stages, "normalise", "pixel - %s, held within INT8",
                       list_of(offset, count, 1).text);
    else if (!changes || type == ACL_UINT8)
        cli_stages_add(stages, "normalise", "%s, so values run from 0 to 255",
                       changes ? "is ignored for a UINT8 model" : "does nothing");
    else if (unit_range)
        cli_stages_add(stages, "normalise", "pixel / 255");
    else
        cli_stages_add(stages, "normalise", "(pixel / 255 - %s) / %s",
                       list_of(offset, count, 1.0 / UINT8_MAX).text,
                       list_of(divisor, count, 1.0 / UINT8_MAX).text);
}

void cli_stages_describe(cli_stages *stages, const sa_aipp_settings *settings,
                         const cli_target *target)
{
    const sa_aipp_common *common = &settings->common;
    const sa_aipp_image *image = &settings->every;
    sa_aipp_xy cropped = sa_aipp_cropped_size(common, image);
    sa_aipp_xy size = sa_aipp_output_size(common, image);
    int filled = (int)sa_min((size_t)target->channels, common->format == ACL_YUV400_U8 ? 1 : 3);
    describe_source(stages, common);
    if (image->crop)
        cli_stages_add(stages, "crop", "keeps %dx%d, from column %d and row %d", cropped.w,
                       cropped.h, image->crop_start.w, image->crop_start.h);
    describe_colour(stages, common);
    if (image->resize)
        cli_stages_add(stages, "resize", "scales %dx%d to %dx%d, bilinear", cropped.w, cropped.h,
                       image->resize_output.w, image->resize_output.h);
    describe_normalisation(stages, image, target->type, filled);
    if (image->padding)
        cli_stages_add(stages, "pad",
                       "adds %d above, %d below, %d left and %d right, with the value %g",
                       image->top, image->bottom, image->left, image->right, common->padding_value);
    char rest[64] = "";
    if (filled < target->channels)
        snprintf(rest, sizeof rest, "; from channel %d on, all values are %g", filled,
                 common->cpadding_value);
    int64_t dims[4];
    sa_aipp_tensor_dims(&(sa_aipp_tensor){.channels = (size_t)target->channels,
                                          .channels_last = target->channels_last},
                        size, dims);
    cli_stages_add(stages, "result", "%s %s for each image%s", sa_dtype_name(target->type),
                   sa_format_dims(dims + 1, 3).text, rest);
}

void cli_stages_write(const cli_stages *stages, const char *prefix, sa_buffer *text)
{
    for (size_t i = 0; i < stages->count; i++)
        sa_buffer_printf(text, "%s%-11s%s\n", prefix, stages->items[i].name, stages->items[i].text);
}

void cli_stages_json(const cli_stages *stages)
{
    cli_json_object("stages");
    for (size_t i = 0; i < stages->count; i++)
        cli_json_string(stages->items[i].name, stages->items[i].text);
    cli_json_end();
}
