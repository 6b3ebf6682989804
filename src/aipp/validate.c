#include "aipp/validate.h"

#include "aipp/dynamic.h"
#include "base/error.h"
#include "base/settings.h"

enum { MAX_RESIZE_RATIO = 16, MAX_PADDED_WIDTH = 1080 };

aclError sa_aipp_check_chip(void)
{
    const sa_settings *settings = sa_settings_get();
    if (settings->chip_selected && settings->family == SA_FAMILY_950)
        return SA_FAIL(ACL_ERROR_FEATURE_UNSUPPORTED,
                       "SOFTACL_SOC is %s, and that chip has no dynamic AIPP", settings->soc_name);
    return ACL_SUCCESS;
}

int sa_aipp_deciding_field(const sa_aipp_image *image)
{
    return image->resize ? SA_FIELD_RESIZE_OUTPUT
           : image->crop ? SA_FIELD_CROP_SIZE
                         : SA_FIELD_SOURCE;
}

static aclError check_even(const sa_aipp_origin *origin, int field, sa_aipp_xy pair)
{
    for (int axis = 0; axis < 2; axis++) {
        if (sa_aipp_on_axis(pair, axis) % 2)
            return sa_aipp_refuse(origin, field + axis, "is %d; it must be even for YUV420SP_U8",
                                  sa_aipp_on_axis(pair, axis));
    }
    return ACL_SUCCESS;
}

aclError sa_aipp_check_source(const sa_aipp_origin *origin, const sa_aipp_common *common)
{
    if (common->format == 0)
        return sa_aipp_refuse(origin, SA_FIELD_FORMAT, "is not set; %s",
                              origin->op ? "static AIPP needs it"
                                         : "call aclmdlSetAIPPInputFormat");
    if (!sa_aipp_format_supported(common->format))
        return sa_aipp_refuse(origin, SA_FIELD_FORMAT,
                              "is %s, which is not supported; it must be YUV420SP_U8, "
                              "XRGB8888_U8, RGB888_U8 or YUV400_U8",
                              sa_aipp_format_name(common->format));
    if (common->source.w == 0)
        return sa_aipp_refuse(origin, SA_FIELD_SOURCE,
                              "is not set; call aclmdlSetAIPPSrcImageSize");
    if (common->format == ACL_YUV400_U8 && common->csc)
        return sa_aipp_refuse(origin, SA_FIELD_CSC,
                              "is on; it must be off for YUV400_U8, which has no colour");
    if (common->format == ACL_YUV420SP_U8)
        return check_even(origin, SA_FIELD_SOURCE, common->source);
    return ACL_SUCCESS;
}

aclError sa_aipp_check_crop(const sa_aipp_origin *origin, const sa_aipp_common *common,
                            const sa_aipp_image *image)
{
    if (!image->crop)
        return ACL_SUCCESS;
    for (int axis = 0; axis < 2; axis++) {
        int32_t start = sa_aipp_on_axis(image->crop_start, axis);
        int32_t size = sa_aipp_on_axis(image->crop_size, axis);
        int32_t source = sa_aipp_on_axis(common->source, axis);
        if (start + size > source)
            return sa_aipp_refuse(origin, SA_FIELD_CROP_SIZE + axis,
                                  "is %d and %s is %d; their sum must not exceed %s, which is %d",
                                  size, sa_aipp_field_name(origin, SA_FIELD_CROP_START + axis),
                                  start, sa_aipp_field_name(origin, SA_FIELD_SOURCE + axis),
                                  source);
    }
    if (common->format == ACL_YUV420SP_U8)
        return check_even(origin, SA_FIELD_CROP_START, image->crop_start);
    return ACL_SUCCESS;
}

aclError sa_aipp_check_resize(const sa_aipp_origin *origin, const sa_aipp_common *common,
                              const sa_aipp_image *image)
{
    if (!image->resize)
        return ACL_SUCCESS;
    for (int axis = 0; axis < 2; axis++) {
        const char *before =
            sa_aipp_field_name(origin, (image->crop ? SA_FIELD_CROP_SIZE : SA_FIELD_SOURCE) + axis);
        int32_t given = sa_aipp_on_axis(sa_aipp_cropped_size(common, image), axis);
        int32_t input = sa_aipp_on_axis(image->resize_input, axis);
        int32_t output = sa_aipp_on_axis(image->resize_output, axis);
        if (input != given)
            return sa_aipp_refuse(origin, SA_FIELD_RESIZE_INPUT + axis,
                                  "is %d; it must equal %s, which is %d", input, before, given);
        if (output > MAX_RESIZE_RATIO * input || input > MAX_RESIZE_RATIO * output)
            return sa_aipp_refuse(origin, SA_FIELD_RESIZE_OUTPUT + axis,
                                  "is %d and %s is %d; neither may exceed %d times the other",
                                  output, before, input, MAX_RESIZE_RATIO);
    }
    return ACL_SUCCESS;
}

static aclError check_padded_width(const sa_aipp_origin *origin, const sa_aipp_common *common,
                                   const sa_aipp_image *image)
{
    int32_t width = sa_aipp_output_size(common, image).w;
    if (image->padding && width > MAX_PADDED_WIDTH)
        return sa_aipp_refuse(origin, SA_FIELD_PADDING,
                              "is on, and the width after padding is %d; it must be at most %d",
                              width, MAX_PADDED_WIDTH);
    return ACL_SUCCESS;
}

static aclError check_counts(const sa_aipp_origin *origin, const sa_aipp_settings *settings,
                             size_t batch, size_t max_src_image_size)
{
    const sa_aipp_common *common = &settings->common;
    const char *what = origin->what ? origin->what : "";
    size_t bytes = settings->count * sa_aipp_source_bytes(common); // Both factors are small.
    if (bytes > max_src_image_size)
        return SA_FAIL(origin->code,
                       "%sa batch of %zu %s images of %dx%d takes %zu bytes; the model was "
                       "converted with max_src_image_size %zu, which must cover the whole batch",
                       what, settings->count, sa_aipp_format_name(common->format), common->source.w,
                       common->source.h, bytes, max_src_image_size);
    if (settings->count != batch)
        return SA_FAIL(origin->code,
                       "%saippParmsSet was created with batchSize %zu; it must equal the model's "
                       "batch size (its largest, if it has gears), which is %zu",
                       what, settings->count, batch);
    return ACL_SUCCESS;
}

aclError sa_aipp_check_batch(const sa_aipp_origin *origin, const sa_aipp_settings *settings,
                             size_t batch, size_t max_src_image_size, sa_aipp_xy *out_size)
{
    static aclError (*const image_rules[])(const sa_aipp_origin *, const sa_aipp_common *,
                                           const sa_aipp_image *) = {
        sa_aipp_check_crop, sa_aipp_check_resize, check_padded_width};
    const sa_aipp_common *common = &settings->common;
    SA_TRY(sa_aipp_check_source(origin, common));
    SA_TRY(check_counts(origin, settings, batch, max_src_image_size));

    sa_aipp_origin each = *origin;
    each.names_image = true;
    for (size_t rule = 0; rule < SA_COUNT(image_rules); rule++) {
        for (each.image = 0; each.image < batch; each.image++)
            SA_TRY(image_rules[rule](&each, common, sa_aipp_image_at(settings, each.image)));
    }

    sa_aipp_xy first = sa_aipp_output_size(common, sa_aipp_image_at(settings, 0));
    for (size_t i = 1; i < batch; i++) {
        sa_aipp_xy size = sa_aipp_output_size(common, sa_aipp_image_at(settings, i));
        if (size.w != first.w || size.h != first.h)
            return SA_FAIL(origin->code,
                           "%simage %zu is %dx%d after AIPP, and image 0 is %dx%d; all images of "
                           "a batch must have the same size",
                           origin->what ? origin->what : "", i, size.w, size.h, first.w, first.h);
    }
    *out_size = first;
    return ACL_SUCCESS;
}

aclError sa_aipp_check_dynamic(const sa_aipp_settings *settings, size_t batch,
                               size_t max_src_image_size, sa_aipp_xy *out_size)
{
    const sa_aipp_origin origin = {.code = ACL_ERROR_INVALID_PARAM};
    return sa_aipp_check_batch(&origin, settings, batch, max_src_image_size, out_size);
}
