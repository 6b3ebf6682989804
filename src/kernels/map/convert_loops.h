// Type conversions. The compiler vectorises the plain loops.
#pragma once

#include "base/prefetch.h"
#include "kernels/simd/simd.h"
#include "tensor/dtype.h"

// Stores `expression` of each element `x`.
#define CONVERT(To, From, expression)             \
    for (size_t i = 0; i < count; i++) {          \
        From x;                                   \
        memcpy(&x, src + i * sizeof x, sizeof x); \
        To y = (To)(expression);                  \
        memcpy(dst + i * sizeof y, &y, sizeof y); \
    }                                             \
    return

#define FROM_INTEGERS(To)             \
    switch (from) {                   \
    case ACL_BOOL:                    \
        CONVERT(To, uint8_t, x != 0); \
    case ACL_INT8:                    \
        CONVERT(To, int8_t, x);       \
    case ACL_UINT8:                   \
        CONVERT(To, uint8_t, x);      \
    case ACL_INT16:                   \
        CONVERT(To, int16_t, x);      \
    case ACL_INT32:                   \
        CONVERT(To, int32_t, x);      \
    default:                          \
        CONVERT(To, int64_t, x);      \
    }

#define TO_INTEGERS(From, narrow)                                   \
    switch (to) {                                                   \
    case ACL_BOOL:                                                  \
        CONVERT(uint8_t, From, x != 0);                             \
    case ACL_INT8:                                                  \
        CONVERT(int8_t, From, narrow(From, INT8_MIN, INT8_MAX));    \
    case ACL_UINT8:                                                 \
        CONVERT(uint8_t, From, narrow(From, 0, UINT8_MAX));         \
    case ACL_INT16:                                                 \
        CONVERT(int16_t, From, narrow(From, INT16_MIN, INT16_MAX)); \
    case ACL_INT32:                                                 \
        CONVERT(int32_t, From, narrow(From, INT32_MIN, INT32_MAX)); \
    default:                                                        \
        CONVERT(int64_t, From, narrow(From, INT64_MIN, INT64_MAX)); \
    }

#define WRAP(From, least, most) x
#define SATURATE(From, least, most) \
    (x >= (From)(most) ? (most) : x > (From)(least) ? (__typeof__(most))x : isnan(x) ? 0 : (least))

// Rounding to odd keeps a second rounding, to 16 bits, from going wrong at a tie. `side` is the
// sign of the exact magnitude less that of `rounded`.
static inline float make_odd(float rounded, int side)
{
    uint32_t bits = sa_f32_to_bits(rounded);
    return sa_f32_from_bits(side == 0 || bits & 1 ? bits : bits + (uint32_t)side);
}

static inline float double_to_odd(double x)
{
    double size = fabs((double)(float)x);
    return isnan(x) ? NAN : make_odd((float)x, (fabs(x) > size) - (fabs(x) < size));
}

static inline float integer_to_odd(int64_t x)
{
    uint64_t exact = x < 0 ? -(uint64_t)x : (uint64_t)x, size = (uint64_t)fabsf((float)x);
    return make_odd((float)x, (exact > size) - (exact < size));
}

static inline int64_t saturate_to_i64(float x)
{
    return SATURATE(float, INT64_MIN, INT64_MAX);
}

static inline uint16_t to_half(aclDataType to, float x)
{
    return to == ACL_BF16 ? sa_f32_to_bf16(x) : sa_f32_to_f16(x);
}

static inline float from_half(aclDataType from, uint16_t x)
{
    float value = from == ACL_BF16 ? sa_bf16_to_f32(x) : sa_f16_to_f32(x);
    return isnan(value) ? NAN : value;
}

SA_INLINE void widen_halves(aclDataType from, uint8_t *dst, const uint8_t *src, size_t count)
{
#pragma GCC unroll 4
    for (; count >= LANES; count -= LANES, dst += sizeof(floats), src += sizeof(halves))
        store(dst, canonical(from == ACL_BF16 ? widen_bf16(src) : widen_f16(src)));
    CONVERT(float, uint16_t, from_half(from, x));
}

SA_INLINE void narrow_floats(aclDataType to, uint8_t *dst, const uint8_t *src, size_t count)
{
    enum { BYTES_AHEAD = 2048 }; // The hardware alone prefetches too late for so short a loop.
#pragma GCC unroll 4
    for (; count >= LANES; count -= LANES, dst += sizeof(halves), src += sizeof(floats)) {
        sa_prefetch(src, BYTES_AHEAD);
        halves bits =
            to == ACL_BF16 ? narrow_bf16(canonical(load(src))) : narrow_f16(canonical(load(src)));
        memcpy(dst, &bits, sizeof bits);
    }
    CONVERT(uint16_t, float, to_half(to, isnan(x) ? NAN : x));
}

static void convert_integers(aclDataType to, uint8_t *dst, aclDataType from, const uint8_t *src,
                             size_t count)
{
    if (to == ACL_FLOAT)
        FROM_INTEGERS(float)
    if (to == ACL_DOUBLE)
        FROM_INTEGERS(double)
    if (to == ACL_INT64)
        FROM_INTEGERS(int64_t)
    if (to == ACL_FLOAT16 || to == ACL_BF16) {
        CONVERT(uint16_t, int64_t, to_half(to, integer_to_odd(x)));
    }
    TO_INTEGERS(int64_t, WRAP)
}

static void convert_floats(aclDataType to, uint8_t *dst, const uint8_t *src, size_t count)
{
    if (to == ACL_FLOAT16) {
        narrow_floats(ACL_FLOAT16, dst, src, count);
    } else if (to == ACL_BF16) {
        narrow_floats(ACL_BF16, dst, src, count);
    } else if (to == ACL_DOUBLE) {
        CONVERT(double, float, isnan(x) ? NAN : x);
    } else {
        TO_INTEGERS(float, SATURATE)
    }
}

static void convert_doubles(aclDataType to, uint8_t *dst, const uint8_t *src, size_t count)
{
    if (to == ACL_FLOAT) {
        CONVERT(float, double, isnan(x) ? NAN : x);
    }
    if (to == ACL_FLOAT16 || to == ACL_BF16) {
        CONVERT(uint16_t, double, to_half(to, double_to_odd(x)));
    }
    TO_INTEGERS(double, SATURATE)
}

static void convert_halves(aclDataType to, uint8_t *dst, aclDataType from, const uint8_t *src,
                           size_t count)
{
    if (to == ACL_DOUBLE) {
        CONVERT(double, uint16_t, from_half(from, x));
    }
    if (to == ACL_INT64) {
        CONVERT(int64_t, uint16_t, saturate_to_i64(from_half(from, x)));
    }
    if (from == ACL_BF16)
        widen_halves(ACL_BF16, dst, src, count);
    else
        widen_halves(ACL_FLOAT16, dst, src, count);
}

static void convert(aclDataType to, void *dst, aclDataType from, const void *src, size_t count)
{
    if (to == from)
        memmove(dst, src, count * sa_dtype_size(to));
    else if (from == ACL_FLOAT)
        convert_floats(to, dst, src, count);
    else if (from == ACL_DOUBLE)
        convert_doubles(to, dst, src, count);
    else if (from == ACL_FLOAT16 || from == ACL_BF16)
        convert_halves(to, dst, from, src, count);
    else
        convert_integers(to, dst, from, src, count);
}
