// What GCC 9's immintrin.h lacks.
#pragma once

#include <immintrin.h>

// Two unaligned runs of 16 bytes, as the halves of one vector.
static inline __m256i load_two_128(const void *high, const void *low)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128(low)),
                                   _mm_loadu_si128(high), 1);
}
