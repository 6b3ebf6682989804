#include "aipp/settings.h"

#include "base/error.h"
#include "base/resource.h"

bool sa_aipp_settings_init(sa_aipp_settings *settings, size_t count)
{
    sa_aipp_image *images = sa_calloc(count, sizeof *images);
    if (!images)
        return SA_FAIL(false, "out of memory for the AIPP settings of %zu images", count);
    *settings = (sa_aipp_settings){.images = images, .count = count};
    for (size_t i = 0; i < count; i++)
        images[i] = (sa_aipp_image){.var_reci = {1, 1, 1, 1}};
    return true;
}

void sa_aipp_settings_free(sa_aipp_settings *settings)
{
    sa_free(settings->images);
    *settings = (sa_aipp_settings){0};
}

sa_aipp_xy sa_aipp_cropped_size(const sa_aipp_common *common, const sa_aipp_image *image)
{
    return image->crop ? image->crop_size : common->source;
}

sa_aipp_xy sa_aipp_resized_size(const sa_aipp_common *common, const sa_aipp_image *image)
{
    return image->resize ? image->resize_output : sa_aipp_cropped_size(common, image);
}

sa_aipp_xy sa_aipp_output_size(const sa_aipp_common *common, const sa_aipp_image *image)
{
    sa_aipp_xy size = sa_aipp_resized_size(common, image);
    if (image->padding) {
        size.w += image->left + image->right;
        size.h += image->top + image->bottom;
    }
    return size;
}

void sa_aipp_source_dims(const sa_aipp_common *common, int64_t out_picture[3],
                         int64_t out_stored[3])
{
    out_picture[0] = out_stored[0] = common->source.h;
    out_picture[1] = out_stored[1] = common->source.w;
    out_picture[2] = out_stored[2] = common->format == ACL_XRGB8888_U8 ? 4
                                     : common->format == ACL_YUV400_U8 ? 1
                                                                       : 3;
    if (common->format == ACL_YUV420SP_U8) {
        out_stored[0] += common->source.h / 2;
        out_stored[2] = 1;
    }
}

size_t sa_aipp_source_bytes(const sa_aipp_common *common)
{
    int64_t picture[3], stored[3];
    sa_aipp_source_dims(common, picture, stored);
    return (size_t)(stored[0] * stored[1] * stored[2]);
}

const char *sa_aipp_format_name(int32_t format)
{
    static const char *const names[] = {
        [ACL_YUV420SP_U8] = "YUV420SP_U8",
        [ACL_XRGB8888_U8] = "XRGB8888_U8",
        [ACL_RGB888_U8] = "RGB888_U8",
        [ACL_YUV400_U8] = "YUV400_U8",
        [ACL_NC1HWC0DI_FP16] = "NC1HWC0DI_FP16",
        [ACL_NC1HWC0DI_S8] = "NC1HWC0DI_S8",
        [ACL_ARGB8888_U8] = "ARGB8888_U8",
        [ACL_YUYV_U8] = "YUYV_U8",
        [ACL_YUV422SP_U8] = "YUV422SP_U8",
        [ACL_AYUV444_U8] = "AYUV444_U8",
        [ACL_RAW10] = "RAW10",
        [ACL_RAW12] = "RAW12",
        [ACL_RAW16] = "RAW16",
        [ACL_RAW24] = "RAW24",
    };
    return (size_t)format < SA_COUNT(names) ? names[format] : NULL;
}

bool sa_aipp_format_supported(int32_t format)
{
    return format >= ACL_YUV420SP_U8 && format <= ACL_YUV400_U8;
}

void sa_aipp_tensor_dims(const sa_aipp_tensor *tensor, sa_aipp_xy size, int64_t out_dims[4])
{
    const sa_image_axes at = sa_axes_for(tensor->channels_last);
    out_dims[0] = (int64_t)tensor->batch;
    out_dims[at.c] = (int64_t)tensor->channels;
    out_dims[at.h] = size.h;
    out_dims[at.w] = size.w;
}
