// The proof behind divide_by_reciprocal in kernels/quant/division.h. For every pair of an 11-bit
// and a 24-bit significand, the vector kernels' quotient is that of the divider. Exponents only
// scale each step, as long as nothing overflows or underflows. `make test` tries one group of
// scales in 61, and `make test-full` all.

#include "support.h"

#if defined(__x86_64__)
#include <immintrin.h>
#include <stdlib.h>

#include "base/cpu.h"

typedef __m256 floats;
#define fmsub _mm256_fmsub_ps
#define fnmadd _mm256_fnmadd_ps
#include "kernels/quant/division.h"

// Returns whether every x agrees at these 8 scales.
static bool agrees(uint32_t first_scale, bool corrected)
{
    __m256 scale =
        _mm256_add_ps(_mm256_set1_ps((float)first_scale), _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7));
    __m256 reciprocal = 1 / scale, x = _mm256_set1_ps(1024), differs = _mm256_setzero_ps();
    for (int i = 0; i < 1024; i++, x += 1) {
        __m256 quotient = x * reciprocal;
        if (corrected)
            quotient = divide_by_reciprocal(x, scale, reciprocal);
        differs = _mm256_or_ps(differs, _mm256_cmp_ps(quotient, x / scale, _CMP_NEQ_UQ));
    }
    return _mm256_movemask_ps(differs) == 0;
}

static void one_correction_gives_the_rounded_quotient(void **state)
{
    (void)state;
    if (!sa_isa_supported(SA_ISA_AVX2))
        skip();
    assert_false(agrees(12345678, false));
    uint32_t step = getenv("SOFTACL_TEST_FULL") ? 8 : 8 * 61;
    for (uint32_t scale = 1 << 23; scale < 1 << 24; scale += step)
        assert_true(agrees(scale, true));
}

#else

// IEEE arithmetic is the same everywhere, so one architecture proves it for all.
static void one_correction_gives_the_rounded_quotient(void **state)
{
    (void)state;
    skip();
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_correction_gives_the_rounded_quotient)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
