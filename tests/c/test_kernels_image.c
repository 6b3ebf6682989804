// Each ISA against the scalar image kernels, which tests/python holds against NumPy.
#include <stdlib.h>
#include <string.h>

#include "guarded.h"
#include "kernels/image/resize_plan.h"
#include "kernels/kernels.h"
#include "support.h"
#include "tensor/half.h"

enum { LONGEST = 256, ROWS = 3, OUTPUT_SIZE = 3 * ROWS * (LONGEST + 16) * 4 + 128 };

static guarded pixels, chroma;
static uint64_t seed = 1;
static bool emulated;

static int between(int low, int high)
{
    return low + (int)(next_random(&seed) % (uint64_t)(high - low + 1));
}

static float half_between(int low_bits, int high_bits)
{
    return sa_f16_to_f32((uint16_t)between(low_bits, high_bits));
}

// Everyday numbers, or any that the ranges allow.
static sa_image_channel random_channel(bool everyday)
{
    int reach = everyday ? 400 : 32676;
    sa_image_channel channel = {.output_bias = (int16_t)between(0, 255)};
    for (int c = 0; c < 3; c++)
        channel.matrix[c] = (int16_t)between(-reach - 1, reach);
    channel.mean = (int16_t)between(0, 255);
    channel.min =
        everyday ? sa_f16_to_f32(sa_f32_to_f16((float)between(0, (255 - channel.mean) * 32) / 32))
                 : half_between(0, 0x5BF8);
    channel.scale = everyday ? half_between(0x1800, 0x4400)
                             : half_between(0, 0x7BFF) * (between(0, 1) ? 1.0F : -1.0F);
    return channel;
}

static sa_image_params random_params(sa_pixel_layout layout, bool csc, aclDataType element,
                                     bool everyday)
{
    sa_image_params params = {
        .layout = layout, .order = {0, 1, 2}, .element = element, .channels = 1};
    if (layout != SA_PIXELS_GREY) {
        params.csc = csc;
        params.channels = between(0, 3) ? 3 : (unsigned)between(1, 2);
    }
    int first = layout == SA_PIXELS_QUAD ? between(0, 1) : 0;
    bool luma_alike = between(0, 3);
    bool swap = layout != SA_PIXELS_GREY && between(0, 1);
    for (int c = 0; c < 3; c++) {
        int swapped = sa_pixel_size(layout) > 1 ? 2 - c : (3 - c) % 3;
        params.order[c] = (uint8_t)(first + (swap ? swapped : c));
        params.input_bias[c] = (int16_t)between(0, 255);
        params.channel[c] = random_channel(everyday);
        if (luma_alike) {
            params.channel[c].matrix[0] = params.channel[0].matrix[0];
            params.channel[c].output_bias = params.channel[0].output_bias;
        }
    }
    sa_image_params_finish(&params);
    return params;
}

// The source touches a guard page. The output has gaps between its rows, and a margin.
static sa_image_rows place_rows(const sa_image_params *params, size_t width, bool at_end)
{
    size_t size = sa_dtype_size(params->element);
    size_t row_bytes = width * sa_pixel_size(params->layout);
    size_t pair_bytes = params->layout == SA_PIXELS_NV12 ? width + width % 2 : 2 * width;
    sa_image_rows rows = {.stride = row_bytes, .chroma_stride = pair_bytes, .width = width};
    rows.first_row = (size_t)between(0, 1);
    rows.rows = ROWS - rows.first_row;
    rows.pixels = guarded_edge(pixels, ROWS * row_bytes, at_end);
    size_t pair_rows = params->layout == SA_PIXELS_NV12 ? (ROWS + 1) / 2 : ROWS;
    rows.chroma = guarded_edge(chroma, pair_rows * pair_bytes, at_end);
    rows.out_stride = (width + (at_end ? 16 : 3)) * size;
    rows.plane_stride = ROWS * rows.out_stride;
    rows.non_temporal = true;
    return rows;
}

static void compare_isas(const sa_image_params *params, sa_image_rows rows, size_t misalignment)
{
    static _Alignas(64) uint8_t want[OUTPUT_SIZE], got[OUTPUT_SIZE];
    size_t used = 3 * rows.plane_stride + 128;
    size_t start = 64 + misalignment * sa_dtype_size(params->element);
    memset(want, 0xA5, used);
    rows.out = want + start;
    sa_image_convert_scalar(params, &rows);
    for (sa_isa isa = SA_ISA_AVX2; isa < SA_ISA_COUNT; isa++) {
        if (!sa_isa_supported(isa))
            continue;
        const sa_image_kernels kernels = *sa_kernels_for(isa)->image;
        memset(got, 0xA5, used);
        rows.out = got + start;
        (rows.resize ? kernels.resize : kernels.convert)(params, &rows);
        if (memcmp(got, want, used) != 0)
            fail_msg("%s: layout %d, csc %d, element %d, plain %d, width %zu", sa_isa_name(isa),
                     params->layout, params->csc, params->element, params->plain, rows.width);
    }
}

static void every_variant_at_every_tail(void **state)
{
    (void)state;
    for (sa_pixel_layout layout = SA_PIXELS_GREY; layout <= SA_PIXELS_QUAD; layout++) {
        EACH_TYPE (element, ACL_UINT8, ACL_INT8, ACL_FLOAT16, ACL_FLOAT) {
            for (size_t width = 1; width <= (emulated ? 33U : 65U); width++) {
                for (int choice = 0; choice < (emulated ? 4 : 8); choice++) {
                    bool at_end = emulated ? between(0, 3) : choice / 4;
                    sa_image_params params = random_params(layout, choice & 1, element, choice & 2);
                    compare_isas(&params, place_rows(&params, width, at_end), at_end ? 0 : 1);
                }
            }
        }
    }
}

static void compare_resize(const sa_image_params *params, size_t from, size_t to, bool at_end)
{
    static _Alignas(64) uint8_t tables[16 << 10];
    const sa_resize_sizes sizes = {from, (size_t)between(1, ROWS), to, ROWS};
    assert_true(sa_image_resize_size(to, ROWS) <= sizeof tables);
    sa_image_resize resize;
    sa_image_resize_init(&resize, params, &sizes, tables);
    sa_image_rows rows =
        place_rows(params, from + (params->layout == SA_PIXELS_NV12) * from % 2, at_end);
    rows.resize = &resize;
    rows.width = to;
    rows.out_stride = (to + 3) * sa_dtype_size(params->element);
    rows.plane_stride = ROWS * rows.out_stride;
    compare_isas(params, rows, 1);
}

static void resizing_at_every_ratio(void **state)
{
    (void)state;
    static const sa_pixel_layout layouts[] = {SA_PIXELS_NV12, SA_PIXELS_TRIPLE, SA_PIXELS_QUAD};
    for (size_t from = 1; from <= LONGEST; from += emulated ? 5 : 1) {
        for (int i = 0; i < (emulated ? 12 : 48); i++) {
            sa_image_params params = random_params(
                layouts[i % 3], true,
                (aclDataType[]){ACL_UINT8, ACL_INT8, ACL_FLOAT16, ACL_FLOAT}[i % 4], between(0, 3));
            compare_resize(&params, from, (size_t)between(14, between(0, 1) ? 20 : 70),
                           between(0, 1));
        }
    }
}

static void compare_all_values(sa_image_params *params)
{
    uint8_t ramp[256];
    for (int i = 0; i < 256; i++)
        ramp[i] = (uint8_t)i;
    sa_image_params_finish(params);
    compare_isas(params,
                 (sa_image_rows){.pixels = ramp, .rows = 1, .width = 256, .plane_stride = 1024}, 0);
}

// Ties, subnormals, saturation and the sign of zero, and the edges of what counts as plain.
static void every_pixel_value_at_every_scale(void **state)
{
    (void)state;
    size_t plain = 0, all = 0;
    for (int bits = 0; bits < 0xFC00; bits += emulated ? 97 : 1, all++) {
        aclDataType element = between(0, 3) ? ACL_FLOAT : between(0, 1) ? ACL_INT8 : ACL_FLOAT16;
        sa_image_params params = random_params(SA_PIXELS_GREY, false, element, between(0, 1));
        if (between(0, 1))
            params.channel[0].mean = 0;
        params.channel[0].scale = (bits & 0x7C00) == 0x7C00 ? 0 : sa_f16_to_f32((uint16_t)bits);
        compare_all_values(&params);
        plain += params.plain;
    }
    assert_in_range(plain, all / 10, all / 2);
}

static void imagenet_settings_are_plain(void **state)
{
    (void)state;
    static const float means[] = {123.675F, 116.28F, 103.53F},
                       deviations[] = {58.395F, 57.12F, 57.375F};
    for (int k = 0; k < 3; k++) {
        sa_image_params params = random_params(SA_PIXELS_GREY, false, ACL_FLOAT, true);
        params.channel[0] =
            (sa_image_channel){.min = sa_f16_to_f32(sa_f32_to_f16(means[k])),
                               .scale = sa_f16_to_f32(sa_f32_to_f16(1 / deviations[k]))};
        compare_all_values(&params);
        assert_true(params.plain);
    }
}

static void check_fill(sa_image_fill *fill, size_t element, size_t start, size_t size)
{
    static const uint32_t patterns[] = {[1] = 0x17171717, [2] = 0x3C013C01, [4] = 0x3F802000};
    _Alignas(64) uint8_t want[512], got[512];
    memset(want, 0xA5, sizeof want);
    memset(got, 0xA5, sizeof got);
    for (size_t i = 0; i < size; i++)
        want[start + i] = (uint8_t)(patterns[element] >> 8 * (i % 4));
    fill(got + start, size, patterns[element]);
    assert_true(memcmp(got, want, sizeof want) == 0);
}

static void fill_at_every_length(void **state)
{
    (void)state;
    for (sa_isa isa = SA_ISA_SCALAR; isa < SA_ISA_COUNT; isa++) {
        if (!sa_isa_supported(isa))
            continue;
        const sa_image_kernels kernels = *sa_kernels_for(isa)->image;
        for (size_t element = 1; element <= 4; element *= 2) {
            for (size_t size = 0; size <= 260; size += element) {
                check_fill(kernels.fill, element, 64, size);
                check_fill(kernels.fill, element, element * (size_t)between(1, 31), size);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_at_every_tail),
        cmocka_unit_test(resizing_at_every_ratio),
        cmocka_unit_test(every_pixel_value_at_every_scale),
        cmocka_unit_test(imagenet_settings_are_plain),
        cmocka_unit_test(fill_at_every_length),
    };
    emulated = getenv("SOFTACL_TEST_EMULATED") != NULL;
    pixels = guarded_new(ROWS * LONGEST * 4, 2);
    chroma = guarded_new(ROWS * LONGEST * 2, 3);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
