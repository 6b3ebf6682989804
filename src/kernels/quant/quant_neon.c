// The number formats on NEON, for loops.h.
#include <arm_neon.h>

#include "kernels/quant/vector.h"

enum { LANES = 4, BLOCK = 4 * LANES, E4M3_GAIN = 256 };

typedef float32x4_t floats;
typedef struct block {
    floats v[4];
} block;

typedef struct fixup_flags {
    bool fast_path;
    floats most; // The maximum of all that was stored, which is NaN if any of it was.
} fixup_flags;

SA_INLINE fixup_flags clear_flags(bool fast_path)
{
    return (fixup_flags){fast_path, vdupq_n_f32(0)};
}

SA_INLINE bool needs_fixup(fixup_flags flags)
{
    return vminvq_u32(vceqq_f32(flags.most, flags.most)) == 0;
}

SA_INLINE floats fmadd(floats a, floats b, floats c)
{
    return vfmaq_f32(c, a, b);
}

SA_INLINE floats fmsub(floats a, floats b, floats c)
{
    return vfmaq_f32(vnegq_f32(c), a, b);
}

SA_INLINE floats fnmadd(floats a, floats b, floats c)
{
    return vfmsq_f32(c, a, b);
}

SA_INLINE int reciprocal_vectors(aclDataType to)
{
    (void)to;
    return 2;
}

SA_INLINE floats round_floats(floats x, sa_round_mode rounding)
{
    return rounding == SA_FLOOR  ? vrndmq_f32(x)
           : rounding == SA_CEIL ? vrndpq_f32(x)
                                 : vrndq_f32(x);
}

SA_INLINE uint16x8_t load_halves(const uint8_t *src)
{
    return vreinterpretq_u16_u8(vld1q_u8(src));
}

SA_INLINE block widen_f16(uint16x8_t low, uint16x8_t high)
{
    float16x8_t a = vreinterpretq_f16_u16(low), b = vreinterpretq_f16_u16(high);
    return (block){{vcvt_f32_f16(vget_low_f16(a)), vcvt_high_f32_f16(a),
                    vcvt_f32_f16(vget_low_f16(b)), vcvt_high_f32_f16(b)}};
}

SA_INLINE block widen_bf16(uint16x8_t low, uint16x8_t high)
{
    return (block){{vreinterpretq_f32_u32(vshll_n_u16(vget_low_u16(low), 16)),
                    vreinterpretq_f32_u32(vshll_high_n_u16(low, 16)),
                    vreinterpretq_f32_u32(vshll_n_u16(vget_low_u16(high), 16)),
                    vreinterpretq_f32_u32(vshll_high_n_u16(high, 16))}};
}

SA_INLINE block widen_i16(int16x8_t low, int16x8_t high)
{
    return (block){{vcvtq_f32_s32(vmovl_s16(vget_low_s16(low))), vcvtq_f32_s32(vmovl_high_s16(low)),
                    vcvtq_f32_s32(vmovl_s16(vget_low_s16(high))),
                    vcvtq_f32_s32(vmovl_high_s16(high))}};
}

SA_INLINE block widen_i8(int8x16_t bytes)
{
    return widen_i16(vmovl_s8(vget_low_s8(bytes)), vmovl_high_s8(bytes));
}

SA_INLINE block widen_u8(uint8x16_t bytes)
{
    return widen_i16(vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(bytes))),
                     vreinterpretq_s16_u16(vmovl_high_u8(bytes)));
}

SA_INLINE block widen_i4(const uint8_t *src)
{
    int8x16_t bytes = vreinterpretq_s8_u8(vcombine_u8(vld1_u8(src), vdup_n_u8(0)));
    return widen_i8(vshrq_n_s8(vzip1q_s8(vshlq_n_s8(bytes, 4), bytes), 4));
}

// The low and the high 8 of the 16-bit numbers that have these bytes.
SA_INLINE uint16x8x2_t join_bytes(uint8x16_t low, uint8x16_t high)
{
    return (uint16x8x2_t){
        {vreinterpretq_u16_u8(vzip1q_u8(low, high)), vreinterpretq_u16_u8(vzip2q_u8(low, high))}};
}

// In FLOAT16's layout the value is 256 times too small.
SA_INLINE block widen_e4m3(uint8x16_t codes)
{
    uint8x16_t magnitude = codes & 0x7F, nan = vceqq_u8(magnitude, vdupq_n_u8(0x7F));
    uint16x8x2_t halves = join_bytes(codes << 7, (codes & 0x80) | magnitude >> 1 | nan);
    return widen_f16(halves.val[0], halves.val[1]);
}

SA_INLINE uint8x16_t look_up_128(const uint8_t table[128], uint8x16_t index)
{
    return vqtbx4q_u8(vqtbl4q_u8(vld1q_u8_x4(table), index), vld1q_u8_x4(table + 64), index - 64);
}

SA_INLINE block widen_hif8(uint8x16_t codes)
{
    uint8x16_t nan = vceqq_u8(codes, vdupq_n_u8(SA_HIF8_NAN));
    uint16x8x2_t halves =
        join_bytes(look_up_128(sa_hif8_low_byte, codes & 0x7F) | nan,
                   look_up_128(sa_hif8_high_byte, codes & 0x7F) | (codes & 0x80) | nan);
    return widen_bf16(halves.val[0], halves.val[1]);
}

SA_INLINE block load_block(aclDataType from, const uint8_t *src, fixup_flags *flags)
{
    (void)flags;
    block x;
    switch (from) {
    case ACL_FLOAT:
        SA_EACH_VECTOR (i)
            x.v[i] = vreinterpretq_f32_u8(vld1q_u8(src + 16 * i));
        return x;
    case ACL_FLOAT16:
        return widen_f16(load_halves(src), load_halves(src + 16));
    case ACL_BF16:
        return widen_bf16(load_halves(src), load_halves(src + 16));
    case ACL_INT32:
        SA_EACH_VECTOR (i)
            x.v[i] = vcvtq_f32_s32(vreinterpretq_s32_u8(vld1q_u8(src + 16 * i)));
        return x;
    case ACL_INT8:
        return widen_i8(vreinterpretq_s8_u8(vld1q_u8(src)));
    case ACL_UINT8:
        return widen_u8(vld1q_u8(src));
    case ACL_INT4:
        return widen_i4(src);
    case ACL_FLOAT8_E4M3FN:
        return widen_e4m3(vld1q_u8(src));
    case ACL_FLOAT8_E5M2:
        return widen_f16(vshll_n_u8(vld1_u8(src), 8), vshll_n_u8(vld1_u8(src + 8), 8));
    default:
        return widen_hif8(vld1q_u8(src));
    }
}

SA_INLINE int16x8_t narrow_to_i16(floats low, floats high)
{
    return vqmovn_high_s32(vqmovn_s32(vcvtnq_s32_f32(low)), vcvtnq_s32_f32(high));
}

SA_INLINE int8x16_t narrow_to_i8(block x)
{
    return vqmovn_high_s16(vqmovn_s16(narrow_to_i16(x.v[0], x.v[1])),
                           narrow_to_i16(x.v[2], x.v[3]));
}

SA_INLINE uint8x16_t narrow_to_u8(block x)
{
    return vqmovun_high_s16(vqmovun_s16(narrow_to_i16(x.v[0], x.v[1])),
                            narrow_to_i16(x.v[2], x.v[3]));
}

SA_INLINE uint8x8_t narrow_to_i4(block x)
{
    int8x16_t bytes = vminq_s8(vmaxq_s8(narrow_to_i8(x), vdupq_n_s8(-8)), vdupq_n_s8(7));
    uint16x8_t pairs = vreinterpretq_u16_s8(bytes & 15);
    return vmovn_u16(pairs | pairs >> 4);
}

SA_INLINE uint16x8_t low_halves(floats a, floats b)
{
    return vuzp1q_u16(vreinterpretq_u16_f32(a), vreinterpretq_u16_f32(b));
}

SA_INLINE uint16x8_t high_halves(floats a, floats b)
{
    return vuzp2q_u16(vreinterpretq_u16_f32(a), vreinterpretq_u16_f32(b));
}

// The byte below the top one of each of a block's numbers, and then the top one.
SA_INLINE uint8x16x2_t top_bytes(block x)
{
    return vuzpq_u8(vreinterpretq_u8_u16(high_halves(x.v[0], x.v[1])),
                    vreinterpretq_u8_u16(high_halves(x.v[2], x.v[3])));
}

// See sa_float8_rounder.
SA_INLINE uint8x16_t narrow_to_float8(block x, sa_float8 format)
{
    block sum;
    SA_EACH_VECTOR (i) {
        uint32x4_t binade = vmaxq_u32(vreinterpretq_u32_f32(x.v[i]) & 0x7F800000,
                                      vdupq_n_u32(format.least_exponent << 23));
        sum.v[i] = vfmaq_n_f32(vabsq_f32(x.v[i]), vreinterpretq_f32_u32(binade),
                               sa_float8_rounder(format));
    }
    const uint16x8_t spare_bits = vdupq_n_u16((uint16_t)(7 - format.mantissa_bits));
    uint16x8_t low =
        low_halves(sum.v[0], sum.v[1]) + (high_halves(sum.v[0], sum.v[1]) >> spare_bits);
    uint16x8_t high =
        low_halves(sum.v[2], sum.v[3]) + (high_halves(sum.v[2], sum.v[3]) >> spare_bits);
    uint8x16_t magnitudes = vqmovn_high_u16(vqmovn_u16(low), high);
    return vminq_u8(magnitudes, vdupq_n_u8(format.largest)) | (top_bytes(x).val[1] & 0x80);
}

SA_INLINE uint8x16_t by_binade(const uint8_t table[64], uint8x16_t binade)
{
    return vqtbl3q_u8(vld1q_u8_x3(table), binade);
}

SA_INLINE uint8x16_t hybrid_increment(block x, uint8x16_t binade)
{
    // A shift takes its count from the low byte of each lane, and goes right if that is negative.
    uint8x16_t shifts = -by_binade(sa_hif8.shift, binade);
    const uint32x4_t lanes = {0, 1, 2, 3};
    block up;
    SA_EACH_VECTOR (i) {
        uint32x4_t bits = vreinterpretq_u32_f32(x.v[i]);
        uint8x16_t shift = vqtbl1q_u8(shifts, vreinterpretq_u8_u32(lanes + (uint32_t)(LANES * i)));
        uint32x4_t dropped = vshlq_u32(bits | 0x800000, vreinterpretq_s32_u8(shift));
        up.v[i] = vreinterpretq_f32_u32(vcgeq_u32(dropped & 0x3FFF, bits & 0x3FFF));
    }
    uint8x16_t step = by_binade(sa_hif8.step, binade);
    return vbslq_u8(vceqzq_u8(step), by_binade(sa_hif8.half_step, binade),
                    step & top_bytes(up).val[1]);
}

// sa_f32_to_hif8, on 16 byte lanes.
SA_INLINE uint8x16_t narrow_to_hif8(block x, bool hybrid)
{
    uint8x16x2_t bytes = top_bytes(x);
    uint8x16_t low = bytes.val[0], high = bytes.val[1];
    uint8x16_t binade =
        vminq_u8(vqsubq_u8(vsliq_n_u8(low >> 7, high, 1), vdupq_n_u8(SA_HIF8_FLOOR)),
                 vdupq_n_u8(SA_HIF8_TOP));
    uint8x16_t mantissa = (low & 0x7F) + (hybrid ? hybrid_increment(x, binade)
                                                 : by_binade(sa_hif8.half_step, binade));
    int8x16_t shift = vreinterpretq_s8_u8(by_binade(sa_hif8.bits, binade) - 7);
    uint8x16_t code =
        by_binade(sa_hif8.code, binade + (mantissa >> 7)) | vshlq_u8(mantissa & 0x7F, shift);
    return code | (high & 0x80 & vtstq_u8(code, code));
}

SA_INLINE uint8x16_t narrow_to_f16(floats low, floats high)
{
    return vreinterpretq_u8_f16(vcvt_high_f16_f32(vcvt_f16_f32(low), high));
}

SA_INLINE uint16x4_t round_to_bf16(floats x)
{
    uint32x4_t bits = vreinterpretq_u32_f32(x);
    return vaddhn_u32(bits, (bits >> 16 & 1) + 0x7FFF);
}

SA_INLINE uint8x16_t narrow_to_bf16(floats low, floats high)
{
    return vreinterpretq_u8_u16(vcombine_u16(round_to_bf16(low), round_to_bf16(high)));
}

SA_INLINE void store_block(sa_quant_params how, uint8_t *dst, block x, sa_stores stores,
                           fixup_flags *flags)
{
    (void)stores; // Arm cores detect whole-line writes, so they need no non-temporal store.
    flags->most =
        vmaxq_f32(flags->most, vmaxq_f32(vmaxq_f32(x.v[0], x.v[1]), vmaxq_f32(x.v[2], x.v[3])));
    switch (how.to) {
    case ACL_FLOAT:
        SA_EACH_VECTOR (i)
            vst1q_u8(dst + 16 * i, vreinterpretq_u8_f32(x.v[i]));
        break;
    case ACL_FLOAT16:
        vst1q_u8(dst, narrow_to_f16(x.v[0], x.v[1]));
        vst1q_u8(dst + 16, narrow_to_f16(x.v[2], x.v[3]));
        break;
    case ACL_BF16:
        vst1q_u8(dst, narrow_to_bf16(x.v[0], x.v[1]));
        vst1q_u8(dst + 16, narrow_to_bf16(x.v[2], x.v[3]));
        break;
    case ACL_INT32:
        SA_EACH_VECTOR (i)
            vst1q_u8(dst + 16 * i, vreinterpretq_u8_s32(vcvtnq_s32_f32(x.v[i])));
        break;
    case ACL_INT8:
        vst1q_u8(dst, vreinterpretq_u8_s8(narrow_to_i8(x)));
        break;
    case ACL_UINT8:
        vst1q_u8(dst, narrow_to_u8(x));
        break;
    case ACL_INT4:
        vst1_u8(dst, narrow_to_i4(x));
        break;
    case ACL_FLOAT8_E4M3FN:
        vst1q_u8(dst, narrow_to_float8(x, SA_FLOAT8_E4M3));
        break;
    case ACL_FLOAT8_E5M2:
        vst1q_u8(dst, narrow_to_float8(x, SA_FLOAT8_E5M2));
        break;
    default:
        vst1q_u8(dst, narrow_to_hif8(x, how.rounding == SA_HYBRID));
        break;
    }
}

#include "kernels/quant/loops.h"

const sa_quant_kernels sa_quant_neon = {choose, prepare};
