// FLOAT8_E4M3FN and FLOAT8_E5M2.
#pragma once

#include "tensor/half.h"

typedef struct sa_float8 {
    unsigned mantissa_bits;
    unsigned least_exponent; // Of normal numbers, with FP32's bias.
    uint8_t largest, nan;
} sa_float8;

#define SA_FLOAT8_E4M3 ((sa_float8){3, 127 - 6, 0x7E, 0x7F})
#define SA_FLOAT8_E5M2 ((sa_float8){2, 127 - 14, 0x7B, 0x7E})

// Nearest, ties to even. It saturates, infinities included, and a NaN loses its sign.
static inline uint8_t sa_f32_to_float8(float value, sa_float8 format)
{
    uint32_t bits = sa_f32_to_bits(value);
    uint32_t sign = bits >> 24 & 0x80, exponent = bits >> 23 & 0xFF;
    if ((bits & 0x7FFFFFFF) > 0x7F800000)
        return format.nan;
    uint32_t binade = exponent > format.least_exponent ? exponent : format.least_exponent;
    uint32_t dropped = 23 - format.mantissa_bits + binade - exponent;
    if (dropped > 24)
        return (uint8_t)sign;
    // Counting the hidden bit as a step covers subnormals, and the carry into the next binade.
    uint32_t steps = sa_shift_right_even((bits & 0x7FFFFF) | 0x800000, dropped);
    uint32_t code = ((binade - format.least_exponent) << format.mantissa_bits) + steps;
    return (uint8_t)(sign | (code < format.largest ? code : format.largest));
}

// The vector kernels let an FP32 addition do the rounding. If `binade` is the power of two below a
// magnitude, or the least normal number, then binade * this + magnitude has the magnitude's steps
// in its low half and the binade in its high half. The low half also holds a negative constant,
// such that low + (high >> (7 - mantissa_bits)) is the code.
static inline float sa_float8_rounder(sa_float8 format)
{
    uint32_t lift = 23 - format.mantissa_bits;
    uint32_t bias = (format.least_exponent + lift) << format.mantissa_bits;
    return sa_f32_from_bits((127 + lift) << 23 | (0x10000 - bias));
}

// In FLOAT16's layout, subnormals line up and the value is 256 times too small.
static inline float sa_e4m3_to_f32(uint8_t code)
{
    unsigned magnitude = code & 0x7FU;
    if (magnitude == 0x7F)
        return sa_f32_from_bits((code & 0x80U) << 24 | 0x7FC00000);
    return sa_f16_to_f32((uint16_t)((code & 0x80U) << 8 | magnitude << 7)) * 256;
}

static inline float sa_e5m2_to_f32(uint8_t code)
{
    return sa_f16_to_f32((uint16_t)(code << 8));
}
