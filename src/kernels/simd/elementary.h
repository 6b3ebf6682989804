// Elementary functions of vectors, with the same bits on every ISA.
#pragma once

#include <sleef.h>

#include "kernels/simd/simd.h"

// SLEEF's `cinz` functions give the same bits everywhere. Its others differ with and without FMA.
#if defined(__AVX512F__)
#define SLEEF(name) Sleef_cinz_##name##f16_u10avx512fnofma
#elif defined(__AVX2__)
#define SLEEF(name) Sleef_cinz_##name##f8_u10avx
#elif defined(__aarch64__)
#define SLEEF(name) Sleef_cinz_##name##f4_u10advsimdnofma
#else
#define SLEEF(name) Sleef_cinz_##name##f4_u10sse2
#endif

// Splits x into n * ln 2 + r, and returns e^r. Softmax and attention spend much of their time here,
// and a call into SLEEF would spill all their vector registers.
SA_INLINE floats exp_of_remainder(floats x, words *out_n)
{
    // Adding 1.5 * 2^23 rounds n to an integer, and leaves it in the low bits.
    const floats rounder = splat(0x1.8p23F), shifted = fmadd(x, splat((float)M_LOG2E), rounder);
    const floats n = shifted - rounder;
    const floats r =
        fmadd(n, splat((float)((float)M_LN2 - M_LN2)), fmadd(n, splat((float)-M_LN2), x));
    *out_n = (words)shifted - (words)rounder;

    static const float taylor[] = {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    floats power = splat(1.0F / 5040);
    SA_UNROLLED (i, SA_COUNT(taylor))
        power = fmadd(power, r, splat(taylor[i]));
    return power;
}

// For x <= 0. Results below 2^-125 become 0, which a sum that holds a 1 cannot notice.
SA_INLINE floats exp_of_negative(floats x)
{
    const floats least = splat(-86.6F);
    words n;
    const floats power = exp_of_remainder(larger(least, x), &n);
    return (floats)(~(x < least) & (ints)(power * (floats)((n + 127) << 23)));
}

// Within 1.1 ulp.
SA_INLINE floats exp_of(floats x)
{
    // Underflowing is slow on Intel's processors, and masked scores would do it all the time.
    const ints vanishes = x < -104.0F;
    x = smaller(splat(89), (floats)(~vanishes & (ints)x));

    words exponent;
    floats power = exp_of_remainder(x, &exponent);
    // 2^n is applied in two halves, since it may itself be out of range.
    const words half = (words)((ints)exponent >> 1);
    power = (floats)((words)power + (half << 23)) * (floats)((exponent - half + 127) << 23);
    return blend(is_nan(x), x, (floats)(~vanishes & (ints)power));
}

static inline floats sqrt_of(floats x)
{
#if defined(__AVX512F__)
    return _mm512_sqrt_ps(x);
#elif defined(__AVX2__)
    return _mm256_sqrt_ps(x);
#elif defined(__aarch64__)
    return vsqrtq_f32(x);
#else
    return __builtin_ia32_sqrtps(x);
#endif
}
