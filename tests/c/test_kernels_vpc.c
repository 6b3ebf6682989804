// Every ISA of the DVPP kernels equals scalar at every tail length, and stays inside its rows.
// The Python tests hold the results against OpenCV.
#include "image/colours.h"
#include "kernels/kernels.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST = 100, ROOM = 4 * LONGEST + 64 };

typedef struct results {
    int32_t columns[4][ROOM];
    uint8_t rows[ROOM], picked[4][ROOM], interleaved[4][ROOM], averaged[2][ROOM];
    uint8_t yuv[3][ROOM], rgb[3][ROOM], other[3][ROOM];
} results;

// Exactly as large as asked, so that ASan sees a read beyond it.
static uint8_t *random_bytes(size_t count, uint64_t *seed)
{
    uint8_t *bytes = malloc(count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)next_random(seed);
    return bytes;
}

static void run_strided(const sa_vpc_kernels *kernels, unsigned step, size_t count, uint64_t *seed,
                        results *out)
{
    size_t size = (count - 1) * step + 1;
    uint8_t *row = random_bytes(size, seed);
    int32_t offsets[LONGEST], weights[LONGEST];
    sa_vpc_taps taps = {.offsets = offsets, .weights = weights, .count = count, .step = step};
    for (size_t i = 0; i < count; i++) {
        offsets[i] = (int32_t)(i * step);
        weights[i] = i + 1 < count ? (int32_t)(next_random(seed) % SA_VPC_ONE) : 0;
        taps.wide_count += i * step + SA_VPC_WIDE_LOAD <= size;
    }
    kernels->mix_columns(out->columns[step - 1], row, &taps);
    kernels->pick(out->picked[step - 1], row, step, count);
    free(row);
}

static void run_all(sa_isa isa, size_t count, results *out)
{
    const sa_vpc_kernels kernels = *sa_kernels_for(isa)->vpc;
    memset(out, 0xA5, sizeof *out);
    uint64_t seed = count;
    uint8_t *rows[4];
    for (unsigned i = 0; i < 4; i++)
        rows[i] = random_bytes(count, &seed);
    for (unsigned step = 1; step <= 4; step++) {
        run_strided(&kernels, step, count, &seed, out);
        kernels.interleave(out->interleaved[step - 1], (const uint8_t *const *)rows, step, count);
    }
    int32_t weight = (int32_t)(next_random(&seed) % SA_VPC_ONE);
    kernels.mix_rows(out->rows, out->columns[0], out->columns[1], weight, count);
    for (unsigned width = 1; width <= 2; width++)
        kernels.average(out->averaged[width - 1], rows[0], rows[1], width, count / width);
    for (unsigned c = 0; c < 3; c++) {
        memcpy(out->yuv[c], rows[c], count);
        memcpy(out->rgb[c], rows[c], count);
    }
    kernels.rgb_to_yuv(out->yuv[0], out->yuv[1], out->yuv[2], count);
    kernels.yuv_to_rgb(out->rgb[0], out->rgb[1], out->rgb[2], count);
    for (unsigned c = 0; c < 3; c++)
        memcpy(out->other[c], rows[c], count);
    const sa_colour_conversion conversion = sa_colour_conversion_of(count % 6, count / 6 % 2);
    kernels.apply_matrix(out->other[0], out->other[1], out->other[2], count,
                         &conversion.coefficients);
    for (unsigned i = 0; i < 4; i++)
        free(rows[i]);
}

static void isas_equal_scalar(void **state)
{
    (void)state;
    static results wanted, got;
    for (size_t count = 1; count <= LONGEST; count++) {
        run_all(SA_ISA_SCALAR, count, &wanted);
        for (sa_isa isa = SA_ISA_SCALAR + 1; isa < SA_ISA_COUNT; isa++) {
            if (!sa_isa_supported(isa))
                continue;
            run_all(isa, count, &got);
            assert_memory_equal(&got, &wanted, sizeof got);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(isas_equal_scalar)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
