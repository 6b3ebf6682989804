// Each ISA against the scalar resize kernel, which tests/python holds against NumPy.
#include <stdlib.h>
#include <string.h>

#include "guarded.h"
#include "kernels/kernels.h"
#include "support.h"

enum { LONGEST_SOURCE = 4096, LONGEST_OUTPUT = 200, PLAN_MEMORY = 64 << 10 };

static guarded upper, lower, plan_memory;
static uint64_t seed = 1;

static uint32_t below(size_t limit)
{
    return (uint32_t)(next_random(&seed) % limit);
}

static void compare_rows(const sa_resize_kernels *kernels, const sa_resize_plan *plan,
                         unsigned vertical)
{
    uint8_t want[LONGEST_OUTPUT * 4 + 128], got[sizeof want];
    size_t row_bytes = plan->shape.from * plan->shape.channels;
    bool at_end = below(2);
    sa_row_pair rows = {guarded_edge(upper, row_bytes, at_end),
                        guarded_edge(lower, row_bytes, !at_end), vertical};
    memset(want, 0xA5, sizeof want);
    memset(got, 0xA5, sizeof got);
    sa_resize_row_scalar(plan, want + 63, &rows, &rows);
    kernels->row(plan, got + 63, &rows, &rows);
    if (memcmp(got, want, sizeof want) != 0)
        fail_msg("window %u, %u layers: %zu to %zu pixels of %u to %u bytes, vertical %u",
                 plan->window, plan->layers, plan->shape.from, plan->shape.to, plan->shape.channels,
                 plan->shape.out_bytes, vertical);
}

static void compare_isas(const sa_resize_shape *shape, const sa_tap *taps)
{
    for (sa_isa isa = SA_ISA_AVX2; isa < SA_ISA_COUNT; isa++) {
        if (!sa_isa_supported(isa))
            continue;
        const sa_resize_kernels kernels = *sa_kernels_for(isa)->resize;
        size_t size = sa_resize_plan_size(&kernels, shape);
        assert_true(size <= PLAN_MEMORY);
        sa_resize_plan plan;
        sa_resize_plan_init(&plan, &kernels, shape, taps, guarded_edge(plan_memory, size, true));
        compare_rows(&kernels, &plan, 0);
        compare_rows(&kernels, &plan, 1 + below(255));
    }
}

static void compare_bilinear(size_t from, size_t to, unsigned channels, unsigned out_bytes)
{
    sa_tap taps[LONGEST_OUTPUT];
    sa_resize_taps((uint32_t)from, (uint32_t)to, 0, to, taps);
    compare_isas(&(sa_resize_shape){from, to, channels, out_bytes}, taps);
}

static void every_tail_at_many_ratios(void **state)
{
    (void)state;
    int rounds = getenv("SOFTACL_TEST_EMULATED") ? 1 : 8;
    for (unsigned channels = 1; channels <= 4; channels++) {
        for (unsigned out_bytes = channels; out_bytes <= 4; out_bytes++) {
            for (size_t to = 1; to <= 66; to++) {
                for (int round = 0; round < rounds; round++) {
                    compare_bilinear(1 + below(70), to, channels, out_bytes);
                    compare_bilinear(to + below(5 * to), to, channels, out_bytes);
                    compare_bilinear(1 + below(LONGEST_SOURCE), to, channels, out_bytes);
                    compare_bilinear((1 + 2 * below(6)) * to, to, channels,
                                     out_bytes); // Only copies.
                }
            }
        }
    }
}

static void simple_ratios_repeat_their_runs(void **state)
{
    (void)state;
    for (size_t eighths = 2; eighths <= 40; eighths += 2) {
        for (unsigned channels = 1; channels <= 4; channels++) {
            size_t to = LONGEST_OUTPUT / 8 * 8 - 8 * below(4);
            compare_bilinear(to * eighths / 8, to, channels, channels == 3 ? 4 : channels);
        }
    }
}

static void taps_in_any_order(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 100; round++) {
        unsigned channels = 1 + round % 4;
        sa_resize_shape shape = {2 + below(500), 1 + below(LONGEST_OUTPUT), channels, channels};
        sa_tap taps[LONGEST_OUTPUT];
        for (size_t x = 0; x < shape.to; x++) {
            uint32_t first = below(shape.from - 1);
            taps[x] = (sa_tap){first, first + below(2), below(4) ? below(256) : 0};
        }
        compare_isas(&shape, taps);
    }
}

// The sums are at the ends of their 16- and 32-bit ranges.
static void black_and_white(void **state)
{
    (void)state;
    for (uint8_t *at = upper.start; at < upper.end; at++) {
        *at = below(2) ? 255 : 0;
        lower.start[at - upper.start] = below(2) ? 255 : 0;
    }
    for (unsigned round = 0; round < 100; round++)
        compare_bilinear(64 + below(300), LONGEST_OUTPUT, 1, 1);
}

static void a_row_worked_by_hand(void **state)
{
    (void)state;
    const uint8_t row[] = {0, 100, 255}, want[] = {0, 40, 100, 193, 255};
    sa_tap taps[5];
    uint8_t got[5];
    const sa_row_pair rows = {row, row, 77};
    sa_resize_taps(3, 5, 0, 5, taps);
    sa_resize_row_scalar(&(sa_resize_plan){.shape = {3, 5, 1, 1}, .taps = taps}, got, &rows, &rows);
    assert_memory_equal(got, want, sizeof want);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_worked_by_hand),
        cmocka_unit_test(every_tail_at_many_ratios),
        cmocka_unit_test(simple_ratios_repeat_their_runs),
        cmocka_unit_test(taps_in_any_order),
        cmocka_unit_test(black_and_white),
    };
    upper = guarded_new(LONGEST_SOURCE * 4, 2);
    lower = guarded_new(LONGEST_SOURCE * 4, 3);
    plan_memory = guarded_new(PLAN_MEMORY, 4);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
