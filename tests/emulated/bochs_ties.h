// Included ahead of the x86 kernels when they are built for Bochs 2.7, whose conversion of FP32 to
// FLOAT16 rounds ties away from zero instead of to even. These wrappers put the ties right, and
// would change no result on a real CPU.
#pragma once

#include <immintrin.h>

// If x lies midway between its truncation and that with the last bit set, the truncation is the
// even neighbour, and is converted in its place.
static inline __m128i nearest_halves_256(__m256 x)
{
    const __m128i cut = _mm256_cvtps_ph(x, _MM_FROUND_TO_ZERO);
    const __m256 below = _mm256_cvtph_ps(cut), odd = _mm256_cvtph_ps(cut | _mm_set1_epi16(1));
    const __m256 tie = _mm256_cmp_ps(below + odd, x + x, _CMP_EQ_OQ);
    return _mm256_cvtps_ph(_mm256_blendv_ps(x, below, tie), _MM_FROUND_TO_NEAREST_INT);
}

#if defined(__AVX512F__)
static inline __m256i nearest_halves_512(__m512 x)
{
    return _mm256_set_m128i(nearest_halves_256(_mm512_extractf32x8_ps(x, 1)),
                            nearest_halves_256(_mm512_castps512_ps256(x)));
}
#endif

// Another rounding than to nearest does not compile: its array would have a negative size.
#define ONLY_NEAREST(mode) (void)sizeof(char[(mode) % 8 == _MM_FROUND_TO_NEAREST_INT ? 1 : -1])
#undef _mm256_cvtps_ph
#undef _mm512_cvtps_ph
#define _mm256_cvtps_ph(x, mode) (ONLY_NEAREST(mode), nearest_halves_256(x))
#define _mm512_cvtps_ph(x, mode) (ONLY_NEAREST(mode), nearest_halves_512(x))
