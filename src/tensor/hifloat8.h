// HiFloat8 (Luo et al., arXiv 2409.16626). Its mantissa narrows as the exponent moves away from 0,
// and its codes are not ordered by value, so conversions go through tables.
#pragma once

#include <stdbool.h>

#include "tensor/half.h"

// The mantissa bits of exponent `e`. They are -1 at -23, where even the hidden bit is dropped.
#define SA_HIF8_BITS(e) \
    ((e) >= -3 && (e) <= 3 ? 3 : (e) >= -7 && (e) <= 7 ? 2 : (e) >= -15 ? 1 : (e) >= -22 ? 0 : -1)

// The code of 2^e; 0 below the least number.
#define SA_HIF8_CODE(e)                                                   \
    ((e) < -22              ? 0                                           \
     : (e) < -15            ? (e) + 23                                    \
     : SA_HIF8_BITS(e) == 1 ? ((e) < 0 ? 0x60 - 2 * (e) : 0x50 + 2 * (e)) \
     : SA_HIF8_BITS(e) == 2 ? ((e) < 0 ? 0x40 - 4 * (e) : 0x30 + 4 * (e)) \
     : (e) < -1             ? 0x20 - 8 * (e)                              \
     : (e) > 1              ? 0x10 + 8 * (e)                              \
     : (e) == -1            ? 0x18                                        \
                            : 0x08 + 8 * (e))

// Lists f(first), f(first + 1), and so on.
#define SA_LIST_4(f, first) f(first), f((first) + 1), f((first) + 2), f((first) + 3)
#define SA_LIST_16(f, first)                                                   \
    SA_LIST_4(f, first), SA_LIST_4(f, (first) + 4), SA_LIST_4(f, (first) + 8), \
        SA_LIST_4(f, (first) + 12)

enum {
    SA_HIF8_NAN = 0x80,
    SA_HIF8_INFINITY = 0x6F,
    // A binade is FP32's exponent field less SA_HIF8_FLOOR, clamped to 0 .. SA_HIF8_TOP. All of
    // binade 0 becomes zero, and all of the top one becomes the largest number.
    SA_HIF8_FLOOR = 127 - 24,
    SA_HIF8_TOP = 24 + 15,
};

// Indexed by binade. Increments apply to the top 7 mantissa bits, and carry out of them.
typedef struct sa_hif8_binades {
    uint8_t code[64];      // Of the binade's power of two.
    uint8_t bits[64];      // Mantissa bits that are kept.
    uint8_t half_step[64]; // The increment that rounds to nearest, ties away.
    uint8_t step[64];      // Hybrid's increment if it rounds up; 0 where it rounds to nearest.
    uint8_t shift[64];     // Brings the top 14 dropped bits of the significand to the bottom.
} sa_hif8_binades;

extern const sa_hif8_binades sa_hif8;
// The two bytes of the BF16 that equals each code without its sign.
extern const uint8_t sa_hif8_high_byte[128], sa_hif8_low_byte[128];

// Saturates. Hybrid rounding goes up if the dropped bits reach a threshold, for which it takes
// the input's lowest 14 bits.
static inline uint8_t sa_f32_to_hif8(float value, bool hybrid)
{
    uint32_t bits = sa_f32_to_bits(value), exponent = bits >> 23 & 0xFF;
    if ((bits & 0x7FFFFFFF) > 0x7F800000)
        return SA_HIF8_NAN;
    uint32_t binade = exponent > SA_HIF8_FLOOR ? exponent - SA_HIF8_FLOOR : 0;
    binade = binade < SA_HIF8_TOP ? binade : SA_HIF8_TOP;

    uint32_t mantissa = bits >> 16 & 0x7F, significand = (bits & 0x7FFFFF) | 0x800000;
    if (!hybrid || sa_hif8.step[binade] == 0)
        mantissa += sa_hif8.half_step[binade];
    else if ((significand >> sa_hif8.shift[binade] & 0x3FFF) >= (bits & 0x3FFF))
        mantissa += sa_hif8.step[binade];
    uint32_t code =
        sa_hif8.code[binade + (mantissa >> 7)] + ((mantissa & 0x7F) >> (7 - sa_hif8.bits[binade]));
    return (uint8_t)(code ? (bits >> 24 & 0x80) | code : 0);
}

static inline float sa_hif8_to_f32(uint8_t code)
{
    if (code == SA_HIF8_NAN)
        return sa_f32_from_bits(0x7FC00000);
    unsigned high = sa_hif8_high_byte[code & 0x7F] | (code & 0x80U);
    return sa_bf16_to_f32((uint16_t)(high << 8 | sa_hif8_low_byte[code & 0x7F]));
}
