// From planes to channels last. Each ISA's file includes this.
#pragma once

#include <stddef.h>
#include <stdint.h>
#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "base/inline.h"

// The compiler vectorises this for a constant number of channels.
#define INTERLEAVE(Element, channels)           \
    for (size_t i = first; i < count; i++)      \
        for (size_t k = 0; k < (channels); k++) \
    ((Element *)out)[i * (channels) + k] =      \
        ((const Element *)((const uint8_t *)planes + k * pitch))[i]

#if defined(__AVX2__)
// Stores 8 pixels. Each channel is put in an order from which blends alone make all three vectors.
SA_INLINE void store_triples(float *out, __m256 a, __m256 b, __m256 c)
{
    a = _mm256_permutevar8x32_ps(a, _mm256_setr_epi32(0, 3, 6, 1, 4, 7, 2, 5));
    b = _mm256_permutevar8x32_ps(b, _mm256_setr_epi32(5, 0, 3, 6, 1, 4, 7, 2));
    c = _mm256_permutevar8x32_ps(c, _mm256_setr_epi32(2, 5, 0, 3, 6, 1, 4, 7));
    _mm256_storeu_ps(out, _mm256_blend_ps(_mm256_blend_ps(a, b, 0x92), c, 0x24));
    _mm256_storeu_ps(out + 8, _mm256_blend_ps(_mm256_blend_ps(c, a, 0x92), b, 0x24));
    _mm256_storeu_ps(out + 16, _mm256_blend_ps(_mm256_blend_ps(b, c, 0x92), a, 0x24));
}
#endif

// Three FLOAT channels are the usual case, and the compiler would use three times the shuffles.
static inline size_t interleave_triples(float *out, const uint8_t *planes, size_t pitch,
                                        size_t count)
{
    size_t i = 0;
#if defined(__AVX2__) && !defined(__AVX512F__)
    const float *a = (const float *)planes, *b = a + pitch / sizeof *a, *c = b + pitch / sizeof *a;
    for (; i + 8 <= count; i += 8)
        store_triples(out + 3 * i, _mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i),
                      _mm256_loadu_ps(c + i));
#else
    (void)out, (void)planes, (void)pitch, (void)count;
#endif
    return i;
}

SA_INLINE void interleave_channels(void *restrict out, const void *restrict planes, size_t pitch,
                                   size_t count, size_t channels, size_t size)
{
    const size_t first =
        channels == 3 && size == 4 ? interleave_triples(out, planes, pitch, count) : 0;
    if (size == 4) {
        INTERLEAVE(uint32_t, channels);
    } else if (size == 2) {
        INTERLEAVE(uint16_t, channels);
    } else {
        INTERLEAVE(uint8_t, channels);
    }
}

static inline void interleave_planes(void *out, const void *planes, size_t pitch, size_t count,
                                     size_t channels, size_t size)
{
    if (channels == 2)
        interleave_channels(out, planes, pitch, count, 2, size);
    else if (channels == 3)
        interleave_channels(out, planes, pitch, count, 3, size);
    else
        interleave_channels(out, planes, pitch, count, 4, size);
}
