#include "aipp_options.h"

#include <float.h>
#include <math.h>

#include "console.h"
#include "target.h"

static const cli_option scaling_options[] = {CLI_MEAN, CLI_STD, CLI_IMAGENET, CLI_RANGE, CLI_END};

static bool is_float(aclDataType type)
{
    return type == ACL_FLOAT || type == ACL_FLOAT16;
}

void cli_note_default_scaling(const cli_call *call, aclDataType type)
{
    if (is_float(type) && cli_first_given(call, scaling_options) == CLI_END)
        cli_note("note: the model gets pixels from 0 to 1. If it was trained otherwise, give "
                 "--imagenet, or --mean and --std, or --range 255");
}

static aclError choose_colours(const cli_call *call, cli_target *target,
                               sa_frame_format *out_format, sa_colour_order *out_order)
{
    static const char *const words[] = {"rgb", "bgr", "grey/gray", NULL};
    *out_format = *sa_frame_format_expected(
        &(sa_aipp_common){.format = target->channels == 1 ? ACL_YUV400_U8 : ACL_RGB888_U8});
    SA_TRY(cli_get_format(call, out_format));
    bool grey_source = out_format->format == ACL_YUV400_U8;
    int choice = target->channels == 1 || grey_source ? SA_TO_GREY : SA_TO_RGB;
    SA_TRY(cli_get_choice(call, CLI_ORDER, words, &choice));
    *out_order = (sa_colour_order)choice;
    if (!target->channels)
        target->channels = choice == SA_TO_GREY ? 1 : 3;
    if (grey_source && target->channels > 1)
        return CLI_MISUSE("--format is grey, and the model has %d channels; AIPP cannot copy grey "
                          "into the others. Supply the frames as rgb or nv12",
                          target->channels);
    if (target->channels == 1 && choice != SA_TO_GREY)
        return CLI_MISUSE("--order is %s, and the model has one channel; leave --order out",
                          words[choice]);
    return ACL_SUCCESS;
}

typedef struct scaling {
    double mean[3], std[3], range;
} scaling;

static aclError get_scaling(const cli_call *call, sa_colour_order wanted, size_t count,
                            scaling *out)
{
    static const scaling plain = {{0, 0, 0}, {1, 1, 1}, 1};
    static const scaling imagenet_rgb = {{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}, 1};
    *out = plain;
    if (cli_value(call, CLI_IMAGENET)) {
        cli_option clash =
            cli_first_given(call, (cli_option[]){CLI_MEAN, CLI_STD, CLI_RANGE, CLI_END});
        if (clash != CLI_END)
            return CLI_MISUSE("--imagenet sets the %s; leave one of them out",
                              cli_option_name(clash));
        if (count != 3)
            return CLI_MISUSE("--imagenet is for three channels; give --mean and --std instead");
        for (size_t k = 0; k < 3; k++) {
            out->mean[k] = imagenet_rgb.mean[wanted == SA_TO_BGR ? 2 - k : k];
            out->std[k] = imagenet_rgb.std[wanted == SA_TO_BGR ? 2 - k : k];
        }
    }
    SA_TRY(cli_get_numbers(call, CLI_MEAN, count, out->mean));
    SA_TRY(cli_get_numbers(call, CLI_STD, count, out->std));
    SA_TRY(cli_get_numbers(call, CLI_RANGE, 1, &out->range));
    if (out->range <= 0)
        return CLI_MISUSE("--range is %g; it must be above 0", out->range);
    for (size_t k = 0; k < count; k++) {
        if (out->std[k] <= 0)
            return CLI_MISUSE("--std holds %g; it must be above 0", out->std[k]);
        if (out->mean[k] < 0 || out->mean[k] > out->range)
            return CLI_MISUSE("--mean holds %g, but pixels run from 0 to %g. If it is meant for "
                              "pixels up to 255, add --range 255",
                              out->mean[k], out->range);
        if (out->std[k] > 2 * out->range && !cli_value(call, CLI_RANGE))
            return CLI_MISUSE("--std holds %g, but pixels run from 0 to 1. If it is meant for "
                              "pixels up to 255, add --range 255",
                              out->std[k]);
    }
    return ACL_SUCCESS;
}

static aclError set_scaling(const cli_call *call, const cli_target *target, sa_colour_order wanted,
                            sa_aipp_image *image)
{
    size_t count = sa_min((size_t)target->channels, 3);
    if (!is_float(target->type)) {
        cli_option given = cli_first_given(call, scaling_options);
        if (given != CLI_END)
            return CLI_MISUSE("--%s is for float models; this one takes %s, which AIPP does not "
                              "scale",
                              cli_option_name(given), sa_dtype_name(target->type));
        for (size_t k = 0; k < count; k++)
            image->mean[k] = target->type == ACL_INT8 ? -INT8_MIN : 0;
        return ACL_SUCCESS;
    }
    scaling given;
    SA_TRY(get_scaling(call, wanted, count, &given));
    for (size_t k = 0; k < count; k++) {
        sa_aipp_set_mean(image, k, round(given.mean[k] / given.range * UINT8_MAX * 1e6) / 1e6, 0);
        image->var_reci[k] = (float)fmin(given.range / UINT8_MAX / given.std[k], FLT_MAX);
    }
    return ACL_SUCCESS;
}

// AIPP stores one constant in all channels, and does not normalise it.
static aclError set_border(const cli_call *call, const cli_target *target,
                           sa_aipp_settings *settings)
{
    const sa_aipp_image *image = &settings->every;
    int grey;
    SA_TRY(cli_get_pad(call, &grey));
    float values[3];
    bool alike = true;
    for (int k = 0; k < target->channels && k < 3; k++) {
        values[k] = ((float)(grey - image->mean[k]) - image->min[k]) * image->var_reci[k];
        alike &= values[k] == values[0];
        settings->common.padding_value = alike ? values[0] : 0;
    }
    if (!alike && cli_value(call, CLI_PAD))
        return CLI_MISUSE("--pad cannot be met: AIPP pads all channels with one value, and their "
                          "mean or std differ. Leave --pad out to pad with the mean colour");
    return ACL_SUCCESS;
}

// A source that is a little larger than the model is taken to be meant for a plain crop.
static sa_fit default_fit(sa_aipp_xy from, sa_aipp_xy to)
{
    bool within = to.w <= from.w && to.h <= from.h;
    return within && (to.w >= from.w * 0.75 || to.h >= from.h * 0.75) ? SA_FIT_CROP : SA_FIT_COVER;
}

static aclError get_source(const cli_call *call, aclAippInputFormat format, sa_aipp_xy *size)
{
    const char *path = cli_value(call, CLI_SOURCE);
    if (!path || cli_looks_like_size(path))
        return cli_get_size(call, CLI_SOURCE, size);
    cli_input input;
    aclError status = cli_input_load(path, &input);
    if (status == ACL_SUCCESS && input.kind != CLI_PICTURE)
        status = CLI_MISUSE("--source is \"%.400s\"; it must be a size such as 640x480, or a JPEG "
                            "or PNG of that size",
                            path);
    if (status == ACL_SUCCESS)
        *size = cli_source_size(format, &input.picture);
    cli_input_free(&input);
    return status;
}

static aclError set_geometry(const cli_call *call, sa_aipp_xy to, sa_aipp_settings *settings,
                             sa_fit *out_fit)
{
    sa_aipp_common *common = &settings->common;
    sa_aipp_image *image = &settings->every;
    sa_aipp_xy from = to;
    SA_TRY(get_source(call, common->format, &from));
    common->source = from;
    SA_TRY(cli_get_size(call, CLI_STRIDE, &common->source));
    if (common->source.w < from.w || common->source.h < from.h)
        return CLI_MISUSE("--stride is %dx%d; it must hold the source, which is %dx%d",
                          common->source.w, common->source.h, from.w, from.h);
    sa_fit fit = default_fit(from, to);
    SA_TRY(cli_get_fit(call, &fit));

    *out_fit = fit;
    SA_TRY(cli_check_pad(call, fit));
    if (!cli_value(call, CLI_FIT))
        SA_TRY(cli_check_default_cut(from, to));
    sa_placement place = sa_fit_place(fit, from, to);
    int32_t odd = common->format == ACL_YUV420SP_U8; // Chroma comes in blocks of 2x2.
    image->crop = !cli_same_size(place.kept, common->source);
    image->crop_start = (sa_aipp_xy){place.start.w & ~odd, place.start.h & ~odd};
    image->crop_size = place.kept;
    image->resize = !cli_same_size(place.kept, place.scaled);
    image->resize_output = place.scaled;
    image->padding = !cli_same_size(place.scaled, to);
    image->left = place.offset.w;
    image->top = place.offset.h;
    image->right = to.w - place.scaled.w - image->left;
    image->bottom = to.h - place.scaled.h - image->top;
    return ACL_SUCCESS;
}

// Gives a refusal of the library's validator the options to look at.
static aclError advise(sa_capture *capture, aclError status, const char *advice)
{
    sa_capture_end(capture);
    return status == ACL_SUCCESS
               ? status
               : CLI_MISUSE("AIPP cannot do this: %s. %s", capture->message, advice);
}

static aclError resolve(const cli_target *target, cli_aipp_options *options)
{
    sa_capture capture;
    sa_capture_begin(&capture);
    SA_TRY(advise(&capture, sa_aipp_op_check_normalisation(&options->op),
                  "Check --mean, --std and --range"));
    sa_capture_begin(&capture);
    return advise(
        &capture,
        sa_aipp_op_resolve(&options->op, target->type, target->size.w, target->size.h, false,
                           &options->settings),
        "Bring the frames to another size first, as VPC can, and give that size as --source");
}

// A JPEG's YUV has the full range, and video's mostly does not. Raw bytes do not say which.
static aclError choose_standard(const cli_call *call, const sa_frame_format *format,
                                bool from_picture, sa_standard_id *out)
{
    const char *source = cli_value(call, CLI_SOURCE);
    bool yuv = format->format == ACL_YUV420SP_U8, given = cli_value(call, CLI_STANDARD);
    *out = SA_STANDARD_JPEG;
    if (given && !yuv)
        return CLI_MISUSE("--standard is for YUV frames; add --format nv12 or nv21");
    if (yuv && !given && !from_picture && (!source || cli_looks_like_size(source)))
        return CLI_MISUSE(
            "--format is %s, which has several ranges of colour; add --standard jpeg for frames "
            "from the JPEG decoder, or bt601 or bt709 for those from video",
            format->name);
    return cli_get_standard(call, out);
}

aclError cli_read_aipp_options(const cli_call *call, bool from_picture, cli_target *target,
                               cli_aipp_options *out_options)
{
    *out_options =
        (cli_aipp_options){.op = {.mode = SA_AIPP_STATIC, .settings.every.var_reci = {1, 1, 1, 1}}};
    sa_aipp_settings *settings = &out_options->op.settings;
    sa_colour_order wanted;
    sa_standard_id standard;
    SA_TRY(choose_colours(call, target, &out_options->format, &wanted));
    SA_TRY(choose_standard(call, &out_options->format, from_picture, &standard));
    sa_aipp_set_colours(&settings->common, &out_options->format, wanted, (size_t)target->channels,
                        sa_aipp_standard(standard));
    SA_TRY(set_scaling(call, target, wanted, &settings->every));
    SA_TRY(set_geometry(call, target->size, settings, &out_options->fit));
    out_options->order = wanted;
    out_options->standard = standard;
    // Generated code fits frames of any size, so it may need a border although this source does
    // not.
    if (settings->every.padding ||
        (cli_value(call, CLI_DYNAMIC) && out_options->fit == SA_FIT_LETTERBOX))
        SA_TRY(set_border(call, target, settings));
    return resolve(target, out_options);
}

bool cli_needs_vpc(const sa_aipp_settings *settings)
{
    enum { WIDEST_PADDED = 1080 };
    const sa_aipp_image *image = &settings->every;
    const int32_t widest = (int32_t)sa_max(sa_max((size_t)image->top, (size_t)image->bottom),
                                           sa_max((size_t)image->left, (size_t)image->right));
    return image->resize ||
           (image->padding && (widest > sa_aipp_fields[SA_FIELD_PADDING + 1].high ||
                               settings->common.padding_value != 0 ||
                               sa_aipp_output_size(&settings->common, image).w > WIDEST_PADDED));
}

int cli_border_level(const sa_aipp_settings *settings, aclDataType type, size_t channel)
{
    const sa_aipp_image *image = &settings->every;
    double level = settings->common.padding_value;
    if (is_float(type))
        level = (image->var_reci[channel] != 0 ? level / image->var_reci[channel] : 0) +
                image->min[channel];
    return (int)fmin(fmax(round(level + (type == ACL_UINT8 ? 0 : image->mean[channel])), 0),
                     UINT8_MAX);
}
