// Vectors of the ISA that the including file is built for, as GCC's vector types. A kernel that is
// written on these is compiled once for each ISA, and gives the same bytes on all.
#pragma once

#include <math.h>
#include <stddef.h>

#include "base/inline.h"
#include "tensor/dtype.h"
#include "tensor/half.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX2__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
enum { REGISTERS = 32 };
#else
enum { REGISTERS = 16 };
#endif

typedef float floats __attribute__((vector_size(4 * LANES)));
typedef int32_t ints __attribute__((vector_size(4 * LANES))); // Comparisons give 0 or -1 in these.
typedef uint32_t words __attribute__((vector_size(4 * LANES)));
typedef uint16_t halves __attribute__((vector_size(2 * LANES)));

// GCC cannot unroll a loop whose condition a sanitizer checks.
#if defined(SA_INSTRUMENTED)
#define SA_UNROLL
#else
#define SA_UNROLL _Pragma("GCC unroll 32")
#endif
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared here.
#define SA_UNROLLED(i, count) SA_UNROLL for (size_t i = 0; i < (count); i++)

static inline floats splat(float value)
{
    return value - (floats){0}; // Unlike a sum, this keeps the sign of -0.
}

// These need no alignment. Lanes past `count` are read as 0, and are not written.
static inline floats load_part(const void *from, size_t count)
{
    floats x = {0};
    memcpy(&x, from, count * sizeof(float));
    return x;
}

static inline floats load(const void *from)
{
    return load_part(from, LANES);
}

static inline void store_part(void *to, floats x, size_t count)
{
    memcpy(to, &x, count * sizeof(float));
}

static inline void store(void *to, floats x)
{
    store_part(to, x, LANES);
}

// Keeps the compiler from loading a value again for each of its uses.
static inline floats in_register(floats x)
{
#if defined(__x86_64__)
    __asm__("" : "+v"(x));
#endif
    return x;
}

static inline floats blend(ints mask, floats yes, floats no)
{
#if defined(__AVX2__) && !defined(__AVX512F__)
    return _mm256_blendv_ps(no, yes, (floats)mask);
#else
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
#endif
}

static inline ints first_lanes(size_t count)
{
    ints index;
    SA_UNROLLED (i, LANES)
        index[i] = (int32_t)i;
    return index < (int32_t)count;
}

static inline ints is_nan(floats x)
{
    return x != x; // NOLINT(misc-redundant-expression)
}

// x86 and Arm make different NaNs, so arithmetic stores this one.
static inline floats canonical(floats x)
{
    return blend(is_nan(x), splat(NAN), x);
}

// a * b + c, rounded once.
static inline floats fmadd(floats a, floats b, floats c)
{
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f32(c, a, b);
#else
    return (floats){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                    fmaf(a[3], b[3], c[3])};
#endif
}

// These interleave the lower, or the upper, halves of each group of four lanes.
static inline floats zip_low(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_unpacklo_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_unpacklo_ps(a, b);
#else
    return (floats){a[0], b[0], a[1], b[1]};
#endif
}

static inline floats zip_high(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_unpackhi_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_unpackhi_ps(a, b);
#else
    return (floats){a[2], b[2], a[3], b[3]};
#endif
}

// Both give `b` if either is NaN.
static inline floats larger(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_max_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_max_ps(a, b);
#else
    return blend(a > b, a, b);
#endif
}

static inline floats smaller(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_min_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_min_ps(a, b);
#else
    return blend(a < b, a, b);
#endif
}

static inline floats widen_f16(const void *from)
{
    halves bits;
    memcpy(&bits, from, sizeof bits);
#if defined(__AVX512F__)
    return _mm512_cvtph_ps((__m256i)bits);
#elif defined(__AVX2__)
    return _mm256_cvtph_ps((__m128i)bits);
#elif defined(__aarch64__)
    return vcvt_f32_f16((float16x4_t)bits);
#else
    return (floats){sa_f16_to_f32(bits[0]), sa_f16_to_f32(bits[1]), sa_f16_to_f32(bits[2]),
                    sa_f16_to_f32(bits[3])};
#endif
}

static inline floats widen_bf16(const void *from)
{
    halves bits;
    memcpy(&bits, from, sizeof bits);
#if defined(__AVX512F__)
    return (floats)((words)_mm512_cvtepu16_epi32((__m256i)bits) << 16);
#elif defined(__AVX2__)
    return (floats)((words)_mm256_cvtepu16_epi32((__m128i)bits) << 16);
#else
    return (floats)(__builtin_convertvector(bits, words) << 16);
#endif
}

static inline floats widen_i8(const int8_t *from)
{
#if defined(__AVX512F__)
    ints values = (ints)_mm512_cvtepi8_epi32(_mm_loadu_si128((const void *)from));
#elif defined(__AVX2__)
    ints values = (ints)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from));
#elif defined(__aarch64__)
    int32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    ints values = vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_s32(vdup_n_s32(bytes)))));
#else
    ints values = {from[0], from[1], from[2], from[3]};
#endif
    return __builtin_convertvector(values, floats);
}

static inline floats widen_i4(const void *from)
{
    uint32_t nibbles[2] = {0};
    memcpy(nibbles, from, LANES / 2);
    words shifts, bits;
    SA_UNROLLED (i, LANES)
        shifts[i] = 28 - 4 * (i % 8);
#if defined(__AVX512F__)
    bits = (words)_mm512_mask_set1_epi32(_mm512_set1_epi32(nibbles[0]), 0xFF00, nibbles[1]);
#else
    bits = nibbles[0] + (words){0};
#endif
    return __builtin_convertvector((ints)(bits << shifts) >> 28, floats);
}

// The vector that starts at element `at` of a row. `type` is a constant.
SA_INLINE floats widen(aclDataType type, const uint8_t *row, size_t at)
{
    const uint8_t *from = row + sa_dtype_bytes(type, at);
    return type == ACL_FLOAT     ? load(from)
           : type == ACL_FLOAT16 ? widen_f16(from)
           : type == ACL_BF16    ? widen_bf16(from)
           : type == ACL_INT8    ? widen_i8((const int8_t *)from)
                                 : widen_i4(from);
}

// Both round to even. A NaN must be the canonical one.
static inline halves narrow_f16(floats x)
{
#if defined(__AVX512F__)
    return (halves)_mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
#elif defined(__AVX2__)
    return (halves)_mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT);
#elif defined(__aarch64__)
    return (halves)vcvt_f16_f32(x);
#else
    return (halves){sa_f32_to_f16(x[0]), sa_f32_to_f16(x[1]), sa_f32_to_f16(x[2]),
                    sa_f32_to_f16(x[3])};
#endif
}

static inline halves narrow_bf16(floats x)
{
    words bits = (words)x;
    return __builtin_convertvector((bits + 0x7FFF + (bits >> 16 & 1)) >> 16, halves);
}
