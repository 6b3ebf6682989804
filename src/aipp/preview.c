#include "aipp/preview.h"

#include <math.h>

#include "tensor/half.h"

static float pixel_of(const sa_aipp_tensor *tensor, size_t at, const sa_aipp_image *image, size_t k)
{
    if (tensor->type == ACL_UINT8)
        return ((const uint8_t *)tensor->data)[at];
    if (tensor->type == ACL_INT8)
        return (float)(((const int8_t *)tensor->data)[at] + image->mean[k]);
    float value = tensor->type == ACL_FLOAT ? ((const float *)tensor->data)[at]
                                            : sa_f16_to_f32(((const uint16_t *)tensor->data)[at]);
    float scale = sa_round_to_f16(image->var_reci[k]);
    return (scale != 0 ? value / scale : 0) + image->min[k] + (float)image->mean[k];
}

void sa_aipp_preview(const sa_aipp_settings *settings, const sa_aipp_tensor *tensor, size_t image,
                     uint8_t *out_pixels)
{
    const sa_aipp_image *own = sa_aipp_image_at(settings, image);
    sa_aipp_xy size = sa_aipp_output_size(&settings->common, own);
    size_t area = (size_t)size.w * (size_t)size.h, shown = sa_aipp_preview_channels(tensor);
    for (size_t k = 0; k < shown; k++) {
        const size_t step = tensor->channels_last ? tensor->channels : 1;
        const size_t first =
            image * tensor->channels * area + (tensor->channels_last ? k : k * area);
        for (size_t i = 0; i < area; i++) {
            float pixel = k < tensor->channels ? pixel_of(tensor, first + i * step, own, k) : 0;
            out_pixels[i * shown + k] = (uint8_t)lrintf(fminf(fmaxf(pixel, 0), UINT8_MAX));
        }
    }
}
