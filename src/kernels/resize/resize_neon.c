// A vector holds one group of a plan, and makes 8 output bytes.
#include <arm_neon.h>
#include <string.h>

#include "kernels/resize/loops.h"

enum { WINDOW = 16 };

SA_INLINE uint16x8_t blend_across(const sa_resize_plan *plan, unsigned layers, const uint8_t *row,
                                  size_t group)
{
    uint8x16_t pairs =
        vqtbl1q_u8(vld1q_u8(row + plan->offsets[group]), vld1q_u8(plan->picks + group * WINDOW));
    for (size_t layer = 1; layer < layers; layer++) {
        size_t at = layer * plan->groups + group;
        pairs = vqtbx1q_u8(pairs, vld1q_u8(row + plan->offsets[at]),
                           vld1q_u8(plan->picks + at * WINDOW));
    }
    uint8x16_t weights = vld1q_u8(plan->weights + group * WINDOW);
    return vpaddq_u16(vmull_u8(vget_low_u8(pairs), vget_low_u8(weights)),
                      vmull_high_u8(pairs, weights));
}

SA_INLINE uint8x8_t blend(const sa_resize_plan *plan, unsigned layers, sa_row_pair rows,
                          size_t group)
{
    uint16x8_t above = blend_across(plan, layers, rows.upper, group);
    if (rows.vertical == 0)
        return vrshrn_n_u16(above, 8);
    uint16x8_t below = blend_across(plan, layers, rows.lower, group);
    uint16_t of_above = (uint16_t)(256 - rows.vertical), of_below = (uint16_t)rows.vertical;
    uint32x4_t low =
        vmlal_n_u16(vmull_n_u16(vget_low_u16(above), of_above), vget_low_u16(below), of_below);
    uint32x4_t high = vmlal_high_n_u16(vmull_high_n_u16(above, of_above), below, of_below);
    return vmovn_u16(vrshrn_high_n_u32(vrshrn_n_u32(low, 16), high, 16));
}

SA_INLINE void make_row(sa_resize_plan plan, unsigned layers, uint8_t *out, sa_row_pair rows,
                        sa_row_pair next)
{
    const size_t size = plan.shape.to * plan.shape.out_bytes;
    for (size_t done = 0; done < size; done += 16) {
        size_t group = done / 32 * 4 + done / 16 % 2;
        prefetch_group(&plan, layers, next, group);
        uint8x16_t bytes =
            vcombine_u8(blend(&plan, layers, rows, group), blend(&plan, layers, rows, group + 2));
        if (__builtin_expect(done + 16 > size, 0)) {
            uint8_t last[16];
            vst1q_u8(last, bytes);
            memcpy(out + done, last, size - done);
            return;
        }
        vst1q_u8(out + done, bytes);
    }
}

static void resize_row(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                       const sa_row_pair *next)
{
    if (plan->window == WINDOW)
        make_row_by_plan(plan, out, rows, next);
    else
        sa_resize_row_scalar(plan, out, rows, next);
}

const sa_resize_kernels sa_resize_neon = {SA_NARROW_WINDOW, resize_row};
