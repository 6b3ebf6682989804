// Each ISA against the scalar quantising kernel, which tests/python holds against NumPy.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/attributes.h"
#include "guarded.h"
#include "kernels/kernels.h"
#include "support.h"
#include "tensor/half.h"

enum { ROWS = 2, MARGIN = 64, ROW_BYTES = SA_MAX_CHANNELS * 4 + MARGIN };

static const sa_quant_params outputs[] = {
    {.to = ACL_INT8},
    {.to = ACL_FLOAT8_E4M3FN},
    {.to = ACL_FLOAT8_E5M2},
    {.to = ACL_HIFLOAT8},
    {.to = ACL_HIFLOAT8, .rounding = SA_HYBRID}, // The caches end here.
    {.to = ACL_UINT8},
    {.to = ACL_INT32},
    {.to = ACL_INT4},
    {.to = ACL_FLOAT16},
    {.to = ACL_BF16},
    {.to = ACL_INT8, .rounding = SA_FLOOR},
    {.to = ACL_INT4, .rounding = SA_CEIL},
    {.to = ACL_INT8, .rounding = SA_TRUNC},
};
enum { CACHE_OUTPUTS = 5 };

#define HALVES ACL_FLOAT16, ACL_BF16
#define FLOAT8S ACL_FLOAT8_E4M3FN, ACL_FLOAT8_E5M2, ACL_HIFLOAT8
#define SMALL_INTEGERS ACL_INT8, ACL_UINT8, ACL_INT4

static sa_quant_kernels scalar, vector;
static sa_channel_params channels;
static guarded input;
static uint64_t seed = 1;
static bool emulated;

static sa_quant_params params_for(aclDataType from, sa_formula formula, sa_quant_params output)
{
    return (sa_quant_params){from, formula, output.to, output.rounding};
}

// Compares whole buffers, so that a stray write fails too.
static void check_rows(sa_quant_params params, sa_rows rows, size_t offset)
{
    static alignas(64) uint8_t expected[ROWS * ROW_BYTES + 2 * MARGIN], actual[sizeof expected];
    size_t size = rows.count * rows.dst_step + 2 * MARGIN;
    rows.dst = (uint8_t *)memset(expected, 0xA5, size) + offset;
    scalar.choose (&params)(&params, &channels, &rows);
    rows.dst = (uint8_t *)memset(actual, 0xA5, size) + offset;
    vector.choose (&params)(&params, &channels, &rows);
    sa_store_fence();
    if (memcmp(actual, expected, size) != 0)
        print_error("from %d, formula %d, to %d, rounding %d, width %zu\n", params.from,
                    params.formula, params.to, params.rounding, rows.width);
    assert_int_equal(memcmp(actual, expected, size), 0);
}

static void check_full_row(sa_quant_params params, const void *src)
{
    size_t step = sa_dtype_bytes(params.to, SA_MAX_CHANNELS);
    check_rows(params,
               (sa_rows){.src = src, .dst_step = step, .count = 1, .width = SA_MAX_CHANNELS}, 0);
}

static float random_float(int least_exponent, int most_exponent)
{
    uint64_t random = next_random(&seed);
    int exponent =
        least_exponent + (int)((random >> 32) % (uint64_t)(most_exponent - least_exponent + 1));
    return sa_f32_from_bits((uint32_t)(127 + exponent) << 23 | (random & 0x7FFFFF));
}

typedef enum channel_kind { EVERYDAY, FAR_OUT, TINY, ANY_BITS, CHANNEL_KINDS } channel_kind;

static void fill_channels(channel_kind kind, sa_formula formula)
{
    static const float specials[] = {0, -0.0F, INFINITY, -INFINITY, NAN, -NAN, 0x1p-140F, -1};
    for (size_t i = 0; i < SA_MAX_CHANNELS; i++) {
        uint64_t random = next_random(&seed);
        channels.scale[i] = kind == EVERYDAY ? random_float(-6, 3) : random_float(-32, 31);
        channels.offset[i] = random % 2 ? -0.0F : (float)(random >> 60) - 8;
        if (kind == FAR_OUT && random % 4 == 0)
            channels.offset[i] = sa_bf16_to_f32(sa_f32_to_bf16(random_float(-25, 0)));
        if (kind == FAR_OUT &&
            formula != SA_DIVIDE_ADD) // A fast-path factor may be huge, or negative.
            channels.scale[i] = random % 8 ? -random_float(-32, 127) : 0;
        if (kind == TINY) // Dequantised values are then subnormal, or nearly so.
            channels.scale[i] = random_float(-126, -33) * (random % 2 ? 0x1p-10F : -1);
        if (kind == ANY_BITS) {
            channels.scale[i] =
                random % 4 ? sa_f32_from_bits((uint32_t)(random >> 32)) : specials[random >> 8 & 7];
            channels.offset[i] = random % 3 ? channels.offset[i] : specials[random >> 16 & 7];
        }
    }
    vector.prepare(&channels, formula, SA_MAX_CHANNELS);
    assert_int_equal(channels.fast_path, kind < TINY);
}

static void check_width(sa_quant_params params, size_t width)
{
    size_t src_bytes = sa_dtype_bytes(params.from, width);
    bool aligned = next_random(&seed) % 2;
    size_t dst_step = sa_dtype_bytes(params.to, width) + (aligned ? 16 : 3);
    sa_rows rows = {.src = guarded_edge(input, ROWS * src_bytes, next_random(&seed) % 2),
                    .src_step = src_bytes,
                    .dst_step = dst_step,
                    .count = ROWS,
                    .width = width,
                    .rows_ahead = 9,
                    .non_temporal = next_random(&seed) % 4};
    check_rows(params, rows, aligned ? 16 * (next_random(&seed) % 4) : 1);
}

static void check_widths(sa_quant_params params)
{
    size_t multiple = params.from == ACL_INT4 || params.to == ACL_INT4 ? 2 : 1;
    for (size_t width = multiple; width <= 3 * SA_WIDEST_BLOCK; width += multiple)
        if (!emulated || width == 2 * SA_WIDEST_BLOCK || next_random(&seed) % 64 == 0)
            check_width(params, width);
}

static void every_conversion_at_every_width(void **state)
{
    (void)state;
    EACH_TYPE (from, ACL_FLOAT, HALVES, ACL_INT32, SMALL_INTEGERS, FLOAT8S) {
        fill_channels(EVERYDAY, SA_DIVIDE_ADD);
        check_widths((sa_quant_params){from, SA_UNCHANGED, ACL_FLOAT, SA_NEAREST});
        for (size_t i = 0; i < SA_COUNT(outputs); i++) {
            bool widens = outputs[i].to == ACL_FLOAT16 || outputs[i].to == ACL_BF16;
            if (widens == sa_dtype_in(from, SA_FLOAT_TYPES))
                continue;
            sa_formula last = widens ? SA_ADD_SCALE_TWICE : SA_SCALE_TWICE_ADD;
            for (sa_formula formula = widens ? SA_ADD_SCALE : SA_DIVIDE_ADD; formula <= last;
                 formula++)
                check_widths(params_for(from, formula, outputs[i]));
        }
    }
}

static void every_16_bit_input(void **state)
{
    (void)state;
    uint16_t halves[SA_MAX_CHANNELS];
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
        fill_channels(kind, SA_DIVIDE_ADD);
        for (size_t first = 0; first < (emulated ? 8 : 64); first++) {
            for (size_t i = 0; i < SA_MAX_CHANNELS; i++)
                halves[i] = (uint16_t)(emulated ? 64 * i + first * 9 : first * SA_MAX_CHANNELS + i);
            for (size_t i = 0; i < CACHE_OUTPUTS; i++) {
                check_full_row(params_for(ACL_FLOAT16, SA_DIVIDE_ADD, outputs[i]), halves);
                check_full_row(params_for(ACL_BF16, SA_DIVIDE_ADD, outputs[i]), halves);
            }
        }
    }
}

static void every_8_bit_input(void **state)
{
    (void)state;
    uint8_t codes[SA_MAX_CHANNELS];
    for (size_t i = 0; i < SA_MAX_CHANNELS; i++)
        codes[i] = (uint8_t)i;
    for (channel_kind kind = 0; kind < CHANNEL_KINDS; kind++) {
        fill_channels(kind, SA_ADD_SCALE);
        EACH_TYPE (from, SMALL_INTEGERS, FLOAT8S)
            EACH_TYPE (to, HALVES)
                for (sa_formula formula = SA_ADD_SCALE; formula <= SA_ADD_SCALE_TWICE; formula++)
                    check_full_row((sa_quant_params){from, formula, to, SA_NEAREST}, codes);
    }
}

// In the test above, one NaN would have every row fixed up, and so hide a code that goes unnoticed.
static void every_8_bit_input_among_ordinary_ones(void **state)
{
    (void)state;
    uint8_t codes[SA_MAX_CHANNELS];
    fill_channels(EVERYDAY, SA_ADD_SCALE);
    for (unsigned code = 0; code < 256; code += emulated ? 127 + (code == 0) : 1) {
        memset(codes, 0x11, sizeof codes);
        codes[next_random(&seed) % SA_MAX_CHANNELS] = (uint8_t)code;
        EACH_TYPE (from, FLOAT8S)
            EACH_TYPE (to, HALVES)
                check_full_row((sa_quant_params){from, SA_ADD_SCALE, to, SA_NEAREST}, codes);
    }
}

static void a_lone_special_value_is_noticed(void **state)
{
    (void)state;
    // NaNs and infinities of FLOAT16, and then of BF16.
    static const uint16_t specials[] = {0x7C00, 0xFC01, 0x7FFF, 0xFE00, 0xFF80, 0x7F81, 0xFFFF};
    uint16_t halves[SA_MAX_CHANNELS];
    fill_channels(EVERYDAY, SA_DIVIDE_ADD);
    for (size_t i = 0; i < SA_COUNT(specials); i++) {
        memset(halves, 0x3C, sizeof halves);
        halves[next_random(&seed) % SA_MAX_CHANNELS] = specials[i];
        for (size_t k = 0; k < CACHE_OUTPUTS; k++)
            EACH_TYPE (from, HALVES)
                check_full_row(params_for(from, SA_DIVIDE_ADD, outputs[k]), halves);
    }
}

// Every sign, exponent and top four mantissa bits, over low bits that make ties and just miss them.
static void every_tie_of_every_format(void **state)
{
    (void)state;
    static const uint32_t low_bits[] = {0, 1, 0x7FFFF, 0x1000, 0x3000, 0x8000, 0x18000, 0x2041};
    uint32_t patterns[SA_MAX_CHANNELS];
    for (size_t low = 0; low < (emulated ? 3 : SA_COUNT(low_bits)) + 2; low++) {
        for (uint32_t first = 0; first < 1 << 13; first += SA_MAX_CHANNELS) {
            for (uint32_t i = 0; i < SA_MAX_CHANNELS; i++)
                patterns[i] = (first + i) << 19 |
                              (low < 2 ? (uint32_t)next_random(&seed) >> 13 : low_bits[low - 2]);
            for (size_t i = 0; i < SA_COUNT(outputs); i++)
                check_full_row(params_for(ACL_FLOAT, SA_UNCHANGED, outputs[i]), patterns);
        }
    }
}

// Hybrid rounding with the dropped bits at the threshold, and on either side of it.
static void hybrid_at_its_threshold(void **state)
{
    (void)state;
    uint32_t patterns[SA_MAX_CHANNELS];
    for (uint32_t exponent = 127 - 25; exponent <= 127 + 16; exponent++) {
        for (size_t i = 0; i < SA_MAX_CHANNELS; i++) {
            uint32_t bits = (uint32_t)next_random(&seed) & 0x807FFFFF;
            for (int pass = 0; pass < 2; pass++) // The two fields overlap.
                bits = (bits & ~0x3FFFU) | ((bits | 0x800000) >> (7 + i % 4) & 0x3FFF);
            patterns[i] = ((bits | exponent << 23) + (uint32_t)(i % 3)) - 1;
        }
        check_full_row((sa_quant_params){ACL_FLOAT, SA_UNCHANGED, ACL_HIFLOAT8, SA_HYBRID},
                       patterns);
    }
}

static void only_moderate_positive_divisors_take_the_fast_path(void **state)
{
    (void)state;
    static const float refused[] = {0, -1, 0x1.FFFFFEp-33F, 0x1.000002p32F, INFINITY, NAN};
    for (size_t i = 0; i < SA_COUNT(refused); i++) {
        fill_channels(EVERYDAY, SA_DIVIDE_ADD);
        channels.scale[99] = refused[i];
        vector.prepare(&channels, SA_DIVIDE_ADD, 99);
        assert_true(channels.fast_path);
        vector.prepare(&channels, SA_DIVIDE_ADD, 100);
        assert_false(channels.fast_path);
    }
}

static void tiny_factors_and_offsets_leave_the_fast_path(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        fill_channels(EVERYDAY, SA_ADD_SCALE);
        float *value = i ? &channels.scale[99] : &channels.offset[99];
        *value = -0x1p-32F;
        vector.prepare(&channels, SA_ADD_SCALE, 100);
        assert_true(channels.fast_path);
        *value = -0x1.FFFFFEp-33F;
        vector.prepare(&channels, SA_ADD_SCALE, 100);
        assert_false(channels.fast_path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_conversion_at_every_width),
        cmocka_unit_test(every_16_bit_input),
        cmocka_unit_test(every_8_bit_input),
        cmocka_unit_test(every_8_bit_input_among_ordinary_ones),
        cmocka_unit_test(a_lone_special_value_is_noticed),
        cmocka_unit_test(every_tie_of_every_format),
        cmocka_unit_test(hybrid_at_its_threshold),
        cmocka_unit_test(only_moderate_positive_divisors_take_the_fast_path),
        cmocka_unit_test(tiny_factors_and_offsets_leave_the_fast_path),
    };
    emulated = getenv("SOFTACL_TEST_EMULATED") != NULL;
    input = guarded_new(ROWS * ROW_BYTES, 2);
    scalar = *sa_kernels_for(SA_ISA_SCALAR)->quant;
    int failures = 0;
    for (sa_isa isa = emulated ? SA_ISA_AVX512 : SA_ISA_AVX2; isa < SA_ISA_COUNT; isa++) {
        if (!sa_isa_supported(isa))
            continue;
        vector = *sa_kernels_for(isa)->quant;
        failures += cmocka_run_group_tests_name(sa_isa_name(isa), tests, NULL, NULL);
    }
    return failures;
}
