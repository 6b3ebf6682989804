// FLOAT16 and BF16. Only integer operations are used, so the control word does not matter.
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t sa_f32_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float sa_f32_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// value / 2^shift, rounded to nearest with ties to even. `shift` is from 1 to 31.
static inline uint32_t sa_shift_right_even(uint32_t value, unsigned shift)
{
    return (value + (1U << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

static inline float sa_f16_to_f32(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, magnitude = half & 0x7FFFU;
    if (magnitude >= 0x7C00)
        return sa_f32_from_bits(sign | 0x7F800000 | magnitude << 13);
    if (magnitude == 0)
        return sa_f32_from_bits(sign);
    // A subnormal is shifted until its leading bit is in the hidden bit's place.
    uint32_t shift = magnitude < 0x400 ? (uint32_t)__builtin_clz(magnitude) - 21 : 0;
    return sa_f32_from_bits(sign | ((magnitude << (13 + shift)) + ((112 - shift) << 23)));
}

// Nearest, ties to even. Overflow gives infinity, and a NaN keeps only its sign.
static inline uint16_t sa_f32_to_f16(float value)
{
    uint32_t bits = sa_f32_to_bits(value);
    uint32_t sign = bits >> 16 & 0x8000, magnitude = bits & 0x7FFFFFFF, exponent = magnitude >> 23;
    if (magnitude > 0x7F800000)
        return (uint16_t)(sign | 0x7E00);
    if (exponent > 127 + 15)
        return (uint16_t)(sign | 0x7C00);
    if (exponent >= 127 - 14)
        return (uint16_t)(sign | sa_shift_right_even(magnitude - (112U << 23), 13));
    if (exponent < 127 - 25)
        return (uint16_t)sign;
    return (uint16_t)(sign | sa_shift_right_even((bits & 0x7FFFFF) | 0x800000, 126 - exponent));
}

static inline float sa_round_to_f16(float value)
{
    return sa_f16_to_f32(sa_f32_to_f16(value));
}

static inline float sa_bf16_to_f32(uint16_t half)
{
    return sa_f32_from_bits((uint32_t)half << 16);
}

// Rounds as sa_f32_to_f16 does.
static inline uint16_t sa_f32_to_bf16(float value)
{
    uint32_t bits = sa_f32_to_bits(value);
    if ((bits & 0x7FFFFFFF) > 0x7F800000)
        return (uint16_t)((bits >> 16 & 0x8000) | 0x7FC0);
    return (uint16_t)sa_shift_right_even(bits, 16);
}
