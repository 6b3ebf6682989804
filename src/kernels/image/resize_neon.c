// Colour conversion and then a resize. Two groups of a step give 8 source pixels of a row.
#include "kernels/image/resize_plan.h"
#include "kernels/image/store_neon.h"

SA_INLINE uint16x8_t gather(const sa_resize_step *step, unsigned layers, size_t group,
                            const uint8_t *row, bool pairs)
{
    uint8x16_t bytes = vdupq_n_u8(0);
    for (const sa_step_layer *layer = step->layers; layer < step->layers + layers; layer++)
        bytes = vqtbx1q_u8(bytes, vld1q_u8(row + layer->offsets[group]),
                           vld1q_u8(pairs ? layer->pair_picks[group] : layer->first_picks[group]));
    return vreinterpretq_u16_u8(bytes);
}

// The source pixels behind the 4 output pixels of the groups stored at `group` and `group + 2`.
SA_INLINE void load_centred(const sa_image_params *params, const sa_resize_step *step,
                            unsigned layers, size_t group, const uint8_t *first_row,
                            const uint8_t *pair_row, int16x8_t centred[3])
{
    uint16x8_t low = gather(step, layers, group, pair_row, true);
    uint16x8_t high = gather(step, layers, group + 2, pair_row, true);
    uint16x8_t values[3] = {vuzp1q_u16(gather(step, layers, group, first_row, false),
                                       gather(step, layers, group + 2, first_row, false)),
                            vuzp1q_u16(low, high), vuzp2q_u16(low, high)};
    for (int c = 0; c < 3; c++)
        centred[c] =
            vsubq_s16(vreinterpretq_s16_u16(values[c]), vdupq_n_s16(params->input_bias[c]));
}

// Each channel of the step's output pixels from `4 * quarter` on.
SA_INLINE void blend(const sa_image_params *params, const sa_resize_step *step, unsigned layers,
                     const sa_source_rows *source, size_t quarter, uint16x4_t levels[3])
{
    const size_t group = quarter / 2 * 4 + quarter % 2;
    const uint16_t vertical = (uint16_t)source->first.vertical;
    const uint16x8_t weights = vreinterpretq_u16_s16(vld1q_s16(step->weights[4 * quarter]));
    int16x8_t upper[3], lower[3];
    load_centred(params, step, layers, group, source->first.upper, source->pairs.upper, upper);
    load_centred(params, step, layers, group, source->first.lower, source->pairs.lower, lower);
    for (int k = 0; k < 3; k++) {
        const sa_image_channel *channel = &params->channel[k];
        uint16x8_t columns = vmulq_n_u16(vmovl_u8(convert_eight(channel, upper)), 256 - vertical);
        columns = vmlaq_n_u16(columns, vmovl_u8(convert_eight(channel, lower)), vertical);
        uint32x4_t sums = vpaddq_u32(vmull_u16(vget_low_u16(columns), vget_low_u16(weights)),
                                     vmull_high_u16(columns, weights));
        levels[k] = vrshrn_n_u32(sums, 16);
    }
}

SA_INLINE void convert_rows(variant v, const sa_image_params *params, const sa_image_rows *rows)
{
    const sa_image_params r = *params; // Copies, which the stores cannot alias.
    const sa_image_rows work = *rows;
    const unsigned layers = work.resize->layers;
    for (size_t y = 0; y < work.rows; y++) {
        const sa_source_rows source = sa_source_rows_at(&work, v.layout, work.first_row + y);
        const sa_resize_step *step = work.resize->steps;
        for (size_t next = 0; next < work.width; next += SA_STEP_PIXELS, step++) {
            size_t x = next + SA_STEP_PIXELS <= work.width ? next : work.width - SA_STEP_PIXELS;
            uint8_t *out = work.out + y * work.out_stride;
            uint16x4_t levels[4][3];
            for (size_t quarter = 0; quarter < 4; quarter++)
                blend(&r, step, layers, &source, quarter, levels[quarter]);
            for (int k = 0; writes(v, r.channels, k); k++)
                store_channel(v, &r, k, out + k * work.plane_stride, x,
                              vmovn_high_u16(vmovn_u16(vcombine_u16(levels[0][k], levels[1][k])),
                                             vcombine_u16(levels[2][k], levels[3][k])));
        }
    }
}

void sa_image_resize_neon(const sa_image_params *params, const sa_image_rows *rows)
{
    if (rows->resize->layers == 0)
        sa_image_convert_scalar(params, rows);
    else
        resize_by_params(params, rows);
}
