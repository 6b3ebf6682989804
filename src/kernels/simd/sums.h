// The order in which every ISA sums: 16 partial sums by position modulo 16, of which those that are
// 8 apart are then added, and then those 4, 2 and 1 apart.
#pragma once

#include "kernels/simd/simd.h"

enum { SUMS = 16, PARTS = SUMS / LANES };

typedef struct partial_sums {
    floats part[PARTS];
} partial_sums;

typedef float quad __attribute__((vector_size(16)));

// The first two rounds of additions.
SA_INLINE quad fold_to_quad(const partial_sums *sums)
{
#if defined(__AVX512F__)
    __m256 eight = _mm512_castps512_ps256(sums->part[0]) + _mm512_extractf32x8_ps(sums->part[0], 1);
    return _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
#elif defined(__AVX2__)
    __m256 eight = sums->part[0] + sums->part[1];
    return _mm256_castps256_ps128(eight) + _mm256_extractf128_ps(eight, 1);
#else
    return (sums->part[0] + sums->part[2]) + (sums->part[1] + sums->part[3]);
#endif
}

static inline float total_of(const partial_sums *sums)
{
    quad x = fold_to_quad(sums);
    return (x[0] + x[2]) + (x[1] + x[3]);
}

#if defined(__clang__)
#define SHUFFLE_QUADS(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t quad_indexes __attribute__((vector_size(16)));
#define SHUFFLE_QUADS(a, b, ...) __builtin_shuffle(a, b, (quad_indexes){__VA_ARGS__})
#endif

// Four totals at once.
SA_INLINE quad totals_of(const partial_sums sums[4])
{
    quad a = fold_to_quad(&sums[0]), b = fold_to_quad(&sums[1]), c = fold_to_quad(&sums[2]),
         d = fold_to_quad(&sums[3]);
    quad ab = SHUFFLE_QUADS(a, b, 0, 4, 1, 5) + SHUFFLE_QUADS(a, b, 2, 6, 3, 7);
    quad cd = SHUFFLE_QUADS(c, d, 0, 4, 1, 5) + SHUFFLE_QUADS(c, d, 2, 6, 3, 7);
    return SHUFFLE_QUADS(ab, cd, 0, 1, 4, 5) + SHUFFLE_QUADS(ab, cd, 2, 3, 6, 7);
}
