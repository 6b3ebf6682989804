#include "aipp/kernel_params.h"

#include "base/arith.h"
#include "tensor/half.h"

sa_pixel_layout sa_aipp_source_layout(const sa_aipp_common *common, const sa_aipp_tensor *tensor)
{
    switch (common->format) {
    case ACL_YUV420SP_U8:
        return tensor->channels == 1 && !common->csc ? SA_PIXELS_GREY : SA_PIXELS_NV12;
    case ACL_XRGB8888_U8:
        return SA_PIXELS_QUAD;
    case ACL_RGB888_U8:
        return SA_PIXELS_TRIPLE;
    default:
        return SA_PIXELS_GREY;
    }
}

static void choose_order(const sa_aipp_common *common, uint8_t order[3])
{
    uint8_t first = common->format == ACL_XRGB8888_U8 && common->ax_swap;
    for (uint8_t c = 0; c < 3; c++)
        order[c] = first + c;
    if (common->rbuv_swap && common->format != ACL_YUV400_U8) {
        int partner = common->format == ACL_YUV420SP_U8 ? 1 : 0;
        order[2] = order[partner];
        order[partner] = first + 2;
    }
}

void sa_aipp_kernel_params(const sa_aipp_common *common, const sa_aipp_image *image,
                           const sa_aipp_tensor *tensor, sa_pixel_layout layout,
                           sa_image_params *out_params)
{
    *out_params = (sa_image_params){
        .layout = layout,
        .csc = common->csc,
        .element = tensor->type,
        .channels = (unsigned)sa_min(tensor->channels, layout == SA_PIXELS_GREY ? 1 : 3),
    };
    choose_order(common, out_params->order);
    bool from_yuv = common->format == ACL_YUV420SP_U8; // The source picks the one bias set in use.
    for (int k = 0; k < 3; k++) {
        const int32_t *row = common->matrix[k];
        out_params->input_bias[k] = (int16_t)(from_yuv ? common->input_bias[k] : 0);
        out_params->channel[k] = (sa_image_channel){
            .matrix = {(int16_t)row[0], (int16_t)row[1], (int16_t)row[2]},
            .output_bias = (int16_t)(from_yuv ? 0 : common->output_bias[k]),
            .mean = (int16_t)image->mean[k],
            .min = sa_round_to_f16(image->min[k]),
            .scale = sa_round_to_f16(image->var_reci[k]),
        };
    }
    sa_image_params_finish(out_params);
}
