// Quantise and scatter as a careful C programmer would write it: no branches and no intrinsics,
// for the compiler to vectorise.
#include <math.h>
#include <string.h>

#include "../scatter.h"
#include "acl/acl_base.h"

static inline float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float widen_bf16(const uint16_t *from)
{
    return float_of((uint32_t)*from << 16);
}

static inline float widen_fp16(const uint16_t *from)
{
#if defined(__clang__) || defined(__aarch64__)
    __fp16 half;
    memcpy(&half, from, sizeof half);
    return half;
#else
    // gcc 12 does not vectorise conversions of _Float16 on x86.
    const uint32_t half = *from, magnitude = (half & 0x7FFF) << 13;
    const uint32_t special = magnitude >= 0x7C00 << 13 ? 0x7F800000 : 0;
    return float_of(bits_of(float_of(magnitude) * 0x1p112F) | special | (half & 0x8000) << 16);
#endif
}

static inline uint8_t encode_int8(float value)
{
    value = isnan(value) ? 0 : value;
    value = value > -128 ? value : -128;
    value = value < 127 ? value : 127;
    return (uint8_t)(int32_t)rintf(value);
}

static inline uint8_t encode_e4m3(float value)
{
    const float magnitude = fabsf(value) < 448 ? fabsf(value) : 448;
    const uint32_t bits = bits_of(magnitude);
    const uint32_t normal = (bits + 0x7FFFF + (bits >> 20 & 1) - (120 << 23)) >> 20;
    // At 2^14, floats are one E4M3 subnormal apart, so the addition does the rounding.
    const uint32_t subnormal = bits_of(magnitude + 0x1p14F);
    const uint32_t code = (magnitude < 0x1p-6F ? subnormal : normal) | bits_of(value) >> 31 << 7;
    return (uint8_t)(isnan(value) ? 0x7F : code);
}

#define DEFINE_STEP(input, format)                                                          \
    static void input##_##format##_row(uint8_t *restrict to, const uint16_t *restrict from, \
                                       const float *restrict scales,                        \
                                       const float *restrict zero_points, int64_t dim)      \
    {                                                                                       \
        for (int64_t i = 0; i < dim; i++)                                                   \
            to[i] = encode_##format(widen_##input(from + i) / scales[i] + zero_points[i]);  \
    }                                                                                       \
    static void input##_##format##_head(const scatter_work *work, head_run head)            \
    {                                                                                       \
        for (int64_t i = 0; i < head.tokens * head.dim; i += head.dim)                      \
            input##_##format##_row(head.to + i, head.from + i, work->float_scales,          \
                                   work->float_zero_points, head.dim);                      \
    }                                                                                       \
    static bool input##_##format(const void *work, turn part)                               \
    {                                                                                       \
        for_each_head(work, part, input##_##format##_head);                                 \
        return true;                                                                        \
    }

DEFINE_STEP(fp16, int8)
DEFINE_STEP(fp16, e4m3)
DEFINE_STEP(bf16, int8)
DEFINE_STEP(bf16, e4m3)

double time_c_loop(const scatter_work *work, batch run)
{
    step_function *const steps[2][2] = {{fp16_e4m3, fp16_int8}, {bf16_e4m3, bf16_int8}};
    return repeat(steps[work->updates.type == ACL_BF16][work->cache.type == ACL_INT8], work, run);
}

const char *peer_version(void)
{
    return __VERSION__;
}
