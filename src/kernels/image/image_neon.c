// A step takes 16 pixels, one vector of bytes for each channel. A row's last step overlaps the one
// before it.
#include "kernels/image/interleave.h"
#include "kernels/image/store_neon.h"

enum { STEP = 16 };

typedef struct pixels16 {
    uint8x16_t c[3];
} pixels16;

// Choosing by masks keeps the vectors in registers, which indexing an array would not.
SA_INLINE uint8x16_t either(bool first, uint8x16_t a, uint8x16_t b)
{
    return vbslq_u8(vdupq_n_u8(first ? 0xFF : 0), a, b);
}

SA_INLINE pixels16 load_packed(variant v, const uint8_t order[3], const uint8_t *row, size_t x)
{
    pixels16 p;
    if (v.layout == SA_PIXELS_TRIPLE) {
        uint8x16x3_t bytes = vld3q_u8(row + 3 * x);
        p = (pixels16){{bytes.val[0], bytes.val[1], bytes.val[2]}};
    } else {
        uint8x16x4_t bytes = vld4q_u8(row + 4 * x);
        for (int c = 0; c < 3; c++)
            p.c[c] = either(order[1] == 1, bytes.val[c], bytes.val[c + 1]);
    }
    bool in_order = order[0] < order[2];
    return (pixels16){{either(in_order, p.c[0], p.c[2]), p.c[1], either(in_order, p.c[2], p.c[0])}};
}

SA_INLINE pixels16 load_step(variant v, const uint8_t order[3], const uint8_t *row,
                             const uint8_t *chroma, size_t x)
{
    if (v.layout == SA_PIXELS_TRIPLE || v.layout == SA_PIXELS_QUAD)
        return load_packed(v, order, row, x);
    uint8x16_t luma = vld1q_u8(row + x);
    uint8x16x2_t pair = {{luma, luma}};
    if (v.layout == SA_PIXELS_NV24) {
        pair = vld2q_u8(chroma + 2 * x);
    } else if (v.layout == SA_PIXELS_NV12) {
        // The pairs of the pixels x, x + 2, ... and of x + 1, x + 3, ...: the same if x is even.
        uint8x16_t a = vld1q_u8(chroma + x - x % 2), b = vld1q_u8(chroma + x + x % 2);
        pair = (uint8x16x2_t){{vtrn1q_u8(a, b), vtrn2q_u8(a, b)}};
    }
    return (pixels16){{luma, either(order[1] == 1, pair.val[0], pair.val[1]),
                       either(order[1] == 1, pair.val[1], pair.val[0])}};
}

SA_INLINE uint8x16_t convert_colour(const sa_image_params *params, const sa_image_channel *k,
                                    pixels16 p)
{
    int16x8_t low[3], high[3];
    for (int c = 0; c < 3; c++) {
        uint8x16_t bias = vdupq_n_u8((uint8_t)params->input_bias[c]);
        low[c] = vreinterpretq_s16_u16(vsubl_u8(vget_low_u8(p.c[c]), vget_low_u8(bias)));
        high[c] = vreinterpretq_s16_u16(vsubl_high_u8(p.c[c], bias));
    }
    return vcombine_u8(convert_eight(k, low), convert_eight(k, high));
}

SA_INLINE void make_channel(variant v, const sa_image_params *params, int channel, uint8_t *row,
                            size_t x, pixels16 p)
{
    const sa_image_channel *k = &params->channel[channel];
    store_channel(v, params, channel, row, x, v.csc ? convert_colour(params, k, p) : p.c[channel]);
}

SA_INLINE void convert_rows(variant v, const sa_image_params *params, const sa_image_rows *rows)
{
    const sa_image_params r = *params; // Copies, which the stores cannot alias.
    const sa_image_rows work = *rows;
    for (size_t row = 0; row < work.rows; row++) {
        const uint8_t *pixels = work.pixels + (work.first_row + row) * work.stride;
        const uint8_t *chroma = sa_chroma_row(&work, v.layout, work.first_row + row);
        uint8_t *out = work.out + row * work.out_stride;
        for (size_t next = 0; next < work.width; next += STEP) {
            size_t x = next + STEP <= work.width ? next : work.width - STEP;
            pixels16 p = load_step(v, r.order, pixels, chroma, x);
            make_channel(v, &r, 0, out, x, p);
            if (writes(v, r.channels, 1))
                make_channel(v, &r, 1, out + work.plane_stride, x, p);
            if (writes(v, r.channels, 2))
                make_channel(v, &r, 2, out + 2 * work.plane_stride, x, p);
        }
    }
}

static void convert_neon(const sa_image_params *params, const sa_image_rows *rows)
{
    if (rows->width < STEP)
        sa_image_convert_scalar(params, rows);
    else
        convert_by_params(params, rows);
}

const sa_image_kernels sa_image_neon = {convert_neon, sa_image_resize_neon, sa_image_fill_scalar,
                                        interleave_planes, NULL};
