// What a config means for a model's inputs: the targets, the defaults and the derived sizes.
#include <string.h>

#include "aipp/config.h"
#include "support.h"

#define OP(format, fields) "aipp_op { aipp_mode: static input_format: " format "\n" fields "}\n"
#define RGB(fields) OP("RGB888_U8", fields)
#define NV12(fields) OP("YUV420SP_U8", fields)
#define DYNAMIC "aipp_op { aipp_mode: dynamic max_src_image_size: 9 }"

enum { INVALID = ACL_ERROR_INVALID_PARAM, WIDTH = 64, HEIGHT = 48 };

static sa_aipp_config parsed(const char *text)
{
    sa_aipp_config config;
    assert_ok(sa_aipp_config_parse(text, strlen(text), NULL, &config));
    return config;
}

static aclError resolve(const char *text, aclDataType type, int64_t width, bool gear,
                        sa_aipp_settings *out)
{
    sa_aipp_config config = parsed(text);
    aclError status = sa_aipp_op_resolve(config.ops, type, width, HEIGHT, gear, out);
    sa_aipp_config_free(&config);
    return status;
}

static void missing_sizes_are_derived(void **state)
{
    (void)state;
    static const struct {
        const char *config;
        sa_aipp_xy source_crop_resize[3];
    } cases[] = {
        {RGB(""), {{64, 48}}},
        {RGB("padding: t left_padding_size: 40 bottom_padding_size: 47"), {{24, 1}}},
        {RGB("crop: t load_start_pos_w: 3"), {{67, 48}, {64, 48}}},
        {RGB("crop: t src_image_size_h: 99 padding: t top_padding_size: 8"), {{64, 99}, {64, 40}}},
        {RGB("resize: t padding: t right_padding_size: 4"), {{60, 48}, {0, 0}, {60, 48}}},
        {RGB("resize: t src_image_size_w: 500"), {{500, 48}, {0, 0}, {64, 48}}},
        {RGB("resize: t crop: t load_start_pos_w: 10 load_start_pos_h: 20 src_image_size_w: 100 "
             "crop_size_h: 30"),
         {{100, 50}, {90, 30}, {64, 48}}},
    };
    for (size_t i = 0; i < SA_COUNT(cases); i++) {
        sa_aipp_settings s;
        assert_ok(resolve(cases[i].config, ACL_FLOAT, WIDTH, false, &s));
        const sa_aipp_xy got[] = {s.common.source, s.every.crop_size, s.every.resize_output};
        assert_memory_equal(got, cases[i].source_crop_resize, sizeof got);
    }
}

static void colour_defaults_apply_entry_by_entry(void **state)
{
    (void)state;
    sa_aipp_settings s;
    assert_ok(
        resolve(NV12("csc_switch: t matrix_r0c1: 0 input_bias_0: 0"), ACL_FLOAT, WIDTH, false, &s));
    assert_memory_equal(s.common.matrix, ((int32_t[]){298, 0, 0, 298, -100, -208, 298, 0, 409}),
                        36);
    assert_memory_equal(s.common.input_bias, ((int32_t[]){0, 128, 128}), 12);
    assert_memory_equal(s.common.output_bias, ((int32_t[]){16, 128, 128}), 12);
    assert_ok(resolve(RGB("csc_switch: t"), ACL_FLOAT, WIDTH, false, &s));
    assert_memory_equal(s.common.matrix, ((int32_t[]){66, 129, 25, -38, -74, 112, 112, -94, -18}),
                        36);
    assert_ok(resolve(RGB(""), ACL_FLOAT, WIDTH, true, &s));
    assert_true(s.common.matrix[0][0] == 0 && s.common.input_bias[1] == 0);
}

static void settings_that_do_not_fit_the_model(void **state)
{
    (void)state;
    static const struct {
        const char *config, *message;
    } cases[] = {
        {"aipp_op { aipp_mode: static }", "line 1, column 1: input_format is not set"},
        {OP("YUYV_U8", ""), "column 29: input_format is YUYV_U8, which is not supported"},
        {OP("YUV400_U8", "csc_switch: t"), "line 2, column 1: csc_switch is on"},
        {NV12("padding: t top_padding_size: 1"), "src_image_size_h is 47; it must be even"},
        {NV12("crop: t load_start_pos_w: 1 src_image_size_w: 66"),
         "line 2, column 9: load_start_pos_w is 1; it must be even"},
        {RGB("src_image_size_w: 65"), "line 2, column 1: src_image_size_w is 65, so AIPP gives a "
                                      "width of 65; it must equal the model's, which is 64"},
        {RGB("crop: t crop_size_h: 48 padding: t top_padding_size: 2"),
         "crop_size_h is 48, so AIPP gives a height of 50"},
        {RGB("resize: t resize_output_w: 32"), "resize_output_w is 32, so"},
        {RGB("crop: t load_start_pos_h: 1 src_image_size_h: 48"),
         "crop_size_h is 48 and load_start_pos_h is 1"},
        {RGB("crop: t load_start_pos_w: 4095"),
         "src_image_size_w is left at 0 and comes out as 4159"},
        {RGB("padding: t left_padding_size: 60 right_padding_size: 4"),
         "left_padding_size and right_padding_size add up to 64"},
        {RGB("padding: t top_padding_size: 0x7FFFFFFF bottom_padding_size: 0x7FFFFFFF"),
         "add up to 4294967294"},
        {RGB("crop: t resize: t"), "crop_size_w and src_image_size_w are both 0"},
        {RGB("crop: t resize: t src_image_size_w: 8 load_start_pos_w: 8"),
         "crop_size_w is left at 0 and comes out as 0"},
        {RGB("resize: t src_image_size_w: 15"),
         "src_image_size_w is 15; with resize on it must be at least 16"},
        {RGB("resize: t src_image_size_w: 1025"), "neither may exceed 16 times the other"},
        {RGB("resize: t padding: t top_padding_size: 33"),
         "resize_output_h is left at 0 and comes out as 15"},
    };
    sa_aipp_settings s;
    for (size_t i = 0; i < SA_COUNT(cases); i++)
        assert_fails(resolve(cases[i].config, ACL_FLOAT, WIDTH, false, &s), INVALID,
                     cases[i].message);
    assert_fails(resolve(RGB(""), ACL_FLOAT, INT64_MAX, false, &s), INVALID,
                 "the model's width is 9223");
    assert_fails(resolve(RGB("padding_value: 255.5"), ACL_UINT8, WIDTH, false, &s), INVALID,
                 "from 0 to 255");
    assert_fails(resolve(RGB("cpadding_value: 128"), ACL_INT8, WIDTH, false, &s), INVALID,
                 "from -128 to 127");
    assert_fails(resolve(RGB("crop: t"), ACL_FLOAT, WIDTH, true, &s), INVALID,
                 "crop must be left out with --dynamic_image_size");
    assert_fails(resolve(RGB("src_image_size_h: 48"), ACL_FLOAT, WIDTH, true, &s), INVALID,
                 "src_image_size_h must be left out");
    assert_fails(resolve(NV12(""), ACL_FLOAT, 63, true, &s), INVALID, "must be even");
}

static aclError find(const char *text, size_t positions[2])
{
    static const char *const names[] = {"left", "right"};
    sa_aipp_config config = parsed(text);
    aclError status = sa_aipp_config_find_targets(&config, names, 2, positions);
    sa_aipp_config_free(&config);
    return status;
}

static void each_block_finds_its_own_input(void **state)
{
    (void)state;
    size_t at[2];
    assert_ok(find(RGB("related_input_rank: 1") DYNAMIC, at));
    assert_true(at[0] == 1 && at[1] == 0);
    assert_ok(find(RGB("related_input_name: 'left' related_input_rank: 1")
                       RGB("related_input_name: 'right'"),
                   at));
    assert_true(at[0] == 0 && at[1] == 1);
    assert_fails(find(RGB("related_input_rank: 2"), at), INVALID,
                 "line 2, column 1: related_input_rank is 2");
    assert_fails(find(RGB("related_input_name: 'Left'"), at), INVALID,
                 "inputs are: 0 \"left\", 1 \"right\"");
    assert_fails(find(RGB("") DYNAMIC, at), INVALID,
                 "line 3, column 1: related_input_rank selects input \"left\", and so does the "
                 "block at line 1");
    assert_fails(find(RGB("related_input_name: 'right'") DYNAMIC, at), INVALID,
                 "in every aipp_op block or in none");
}

static aclError attach(const char *text, sa_aipp_target target)
{
    sa_aipp_config config = parsed(text);
    aclError status = sa_aipp_op_check_target(config.ops, &target);
    sa_aipp_config_free(&config);
    return status;
}

#define ASSERT_REFUSED(text, change, message)                \
    do {                                                     \
        sa_aipp_target other = good;                         \
        other.change;                                        \
        assert_fails(attach(text, other), INVALID, message); \
    } while (0)

static void inputs_that_cannot_take_aipp(void **state)
{
    (void)state;
    sa_aipp_target good = {"x", ACL_FLOAT16, 4, {-1, 4, -1, -1}, .consumers = 1};
    assert_ok(attach(RGB("input_edge_idx: 0"), good));
    ASSERT_REFUSED(DYNAMIC, rank = 3,
                   "line 1, column 1: related_input_rank selects input \"x\", which has rank 3");
    assert_fails(sa_aipp_op_check_target(&(sa_aipp_op){0}, &(sa_aipp_target){"x", .rank = 3}),
                 INVALID, "AIPP is to fill \"x\", which has rank 3");
    ASSERT_REFUSED(DYNAMIC, other_layout = true, "NCHW");
    ASSERT_REFUSED(DYNAMIC, dims[1] = 5, "whose C is 5");
    ASSERT_REFUSED(DYNAMIC, dims[1] = -1, "whose C is -1");
    ASSERT_REFUSED(DYNAMIC, type = ACL_INT32, "whose type is INT32");
    ASSERT_REFUSED(DYNAMIC, fp16_node = true, "--input_fp16_nodes");
    ASSERT_REFUSED(DYNAMIC, dynamic_dims = true, "--dynamic_dims");
    ASSERT_REFUSED(DYNAMIC, ranged[0] = true, "whose N has a shape range");
    ASSERT_REFUSED(RGB(""), ranged[3] = true,
                   "aipp_mode is static, but input \"x\" has a shape range");
    ASSERT_REFUSED(RGB("input_edge_idx: 0"), consumers = 2, "has 2 consumers");
    good.ranged[2] = good.ranged[3] = true;
    assert_ok(attach(DYNAMIC, good));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_sizes_are_derived),
        cmocka_unit_test(colour_defaults_apply_entry_by_entry),
        cmocka_unit_test(settings_that_do_not_fit_the_model),
        cmocka_unit_test(each_block_finds_its_own_input),
        cmocka_unit_test(inputs_that_cannot_take_aipp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
