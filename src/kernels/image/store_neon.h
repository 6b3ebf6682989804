// The arithmetic that the image kernels share: colour conversion, normalisation and the stores.
#pragma once

#include <arm_neon.h>

#include "kernels/image/loops.h"

SA_INLINE uint8x8_t convert_eight(const sa_image_channel *k, const int16x8_t centred[3])
{
    int32x4_t low = vdupq_n_s32(k->output_bias * 256), high = low;
    for (int c = 0; c < 3; c++) {
        low = vmlal_n_s16(low, vget_low_s16(centred[c]), k->matrix[c]);
        high = vmlal_high_n_s16(high, centred[c], k->matrix[c]);
    }
    return vqmovn_u16(vqshrun_high_n_s32(vqshrun_n_s32(low, 8), high, 8));
}

SA_INLINE float16x4_t normalise(const sa_image_channel *k, bool plain, uint16x4_t values)
{
    float32x4_t p = vcvtq_f32_u32(vmovl_u16(values));
    if (plain)
        return vcvt_f16_f32(vmulq_n_f32(vsubq_f32(p, vdupq_n_f32(k->mean + k->min)), k->scale));
    float32x4_t centred = vsubq_f32(vsubq_f32(p, vdupq_n_f32(k->mean)), vdupq_n_f32(k->min));
    float32x4_t result = vmaxq_f32(vmulq_n_f32(centred, k->scale), vdupq_n_f32(-65504));
    return vcvt_f16_f32(vminq_f32(result, vdupq_n_f32(65504)));
}

SA_INLINE void store_eight_floats(variant v, const sa_image_params *params,
                                  const sa_image_channel *k, uint8_t *row, size_t x,
                                  uint16x8_t values)
{
    bool plain = v.output != OUTPUT_ANY;
    float16x4_t low = normalise(k, plain, vget_low_u16(values));
    float16x4_t high = normalise(k, plain, vget_high_u16(values));
    if (output_size(v, params->element) == 4) {
        vst1q_f32((float *)row + x, vcvt_f32_f16(low));
        vst1q_f32((float *)row + x + 4, vcvt_f32_f16(high));
    } else {
        vst1q_u8(row + 2 * x, vreinterpretq_u8_f16(vcombine_f16(low, high)));
    }
}

SA_INLINE void store_channel(variant v, const sa_image_params *params, int channel, uint8_t *row,
                             size_t x, uint8x16_t values)
{
    const sa_image_channel *k = &params->channel[channel];
    if (output_size(v, params->element) > 1) {
        store_eight_floats(v, params, k, row, x, vmovl_u8(vget_low_u8(values)));
        store_eight_floats(v, params, k, row, x + 8, vmovl_high_u8(values));
    } else if (params->element == ACL_INT8) {
        // (p - 128) - (mean - 128), saturated.
        int8x16_t centred = vreinterpretq_s8_u8(veorq_u8(values, vdupq_n_u8(0x80)));
        vst1q_s8((int8_t *)row + x, vqsubq_s8(centred, vdupq_n_s8((int8_t)(k->mean - 128))));
    } else {
        vst1q_u8(row + x, values);
    }
}
