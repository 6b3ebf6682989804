#include <immintrin.h>

#include "kernels/vpc/loops.h"

// Each lane's two source bytes, as its two 16-bit halves.
static inline __m256i gather_pairs(const uint8_t *row, __m256i offsets, unsigned step)
{
    const __m256i low_byte = _mm256_set1_epi32(0xFF), third_byte = _mm256_set1_epi32(0xFF0000);
    __m256i first = _mm256_i32gather_epi32((const int *)row, offsets, 1);
    // A step of 4 puts the second byte just outside the first load.
    __m256i second = step < 4 ? first : _mm256_i32gather_epi32((const int *)(row + 1), offsets, 1);
    if (step == 1)
        second = _mm256_slli_epi32(second, 8);
    else if (step > 2)
        second = _mm256_srli_epi32(second, 8);
    return _mm256_or_si256(_mm256_and_si256(first, low_byte), _mm256_and_si256(second, third_byte));
}

static void mix_columns_avx2(int32_t *out, const uint8_t *row, const sa_vpc_taps *taps)
{
    const sa_vpc_taps own = *taps; // Stores to `out` could otherwise change it.
    size_t i = 0;
    for (; i + 8 <= own.wide_count; i += 8) {
        __m256i offsets = _mm256_loadu_si256((const __m256i *)(own.offsets + i));
        __m256i later = _mm256_loadu_si256((const __m256i *)(own.weights + i));
        __m256i earlier = _mm256_sub_epi32(_mm256_set1_epi32(SA_VPC_ONE), later);
        __m256i weights = _mm256_or_si256(earlier, _mm256_slli_epi32(later, 16));
        __m256i mixed = _mm256_madd_epi16(gather_pairs(row, offsets, own.step), weights);
        _mm256_storeu_si256((__m256i *)(out + i), mixed);
    }
    mix_columns_from(i, out, row, &own);
}

const sa_vpc_kernels sa_vpc_avx2 = VPC_KERNELS(mix_columns_avx2);
