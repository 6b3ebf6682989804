// The config file's grammar and rules. Two configs mean the same if they are written back the same.
#include <string.h>

#include "aipp/config.h"
#include "base/error.h"
#include "support.h"

#define STATIC(fields) "aipp_op { aipp_mode: static input_format: RGB888_U8\n" fields "}"
#define DYNAMIC(fields) "aipp_op { aipp_mode: dynamic max_src_image_size: 9\n" fields "}"
#define WRITTEN(fields) \
    "aipp_op {\n    aipp_mode: static\n    input_format: RGB888_U8\n" fields "}\n"

enum { INVALID = ACL_ERROR_INVALID_PARAM };

static sa_buffer rewritten(const void *bytes, size_t size, sa_buffer *warnings)
{
    sa_aipp_config config;
    sa_buffer text = {0};
    if (sa_aipp_config_parse(bytes, size, warnings, &config) != ACL_SUCCESS)
        fail_msg("%s", aclGetRecentErrMsg());
    for (size_t i = 0; i < config.count; i++)
        sa_aipp_op_write(&config.ops[i], &text);
    sa_aipp_config_free(&config);
    return text;
}

// `warning` is part of the only warning, or NULL if there must be none.
static void assert_means(const char *bytes, size_t size, const char *want, const char *warning)
{
    sa_buffer warnings = {0}, once = rewritten(bytes, size, &warnings);
    sa_buffer twice = rewritten(once.data, once.size, once.size ? &warnings : NULL);
    assert_string_equal(sa_buffer_text(&once), want);
    assert_string_equal(sa_buffer_text(&twice), want);
    const char *lines = sa_buffer_text(&warnings);
    if (warning ? !strstr(lines, warning) || strchr(lines, '\n')[1] : *lines)
        fail_msg("warnings for %s: %s", bytes, lines);
    sa_buffer_free(&once);
    sa_buffer_free(&twice);
    sa_buffer_free(&warnings);
}

#define MEANS(text, want, warning) assert_means(text, sizeof(text) - 1, want, warning)

static void the_whole_grammar(void **state)
{
    (void)state;
    MEANS("", "", "no aipp_op block");
    MEANS(" # only \xB2\xE2\0 a comment", "", "no aipp_op block");
    MEANS("aipp_op:<aipp_mode:1,input_format:3;>;aipp_op{aipp_mode:static#x\ninput_format\r\n:"
          "\tRGB888_U8},",
          WRITTEN("") WRITTEN(""), NULL);
    MEANS(STATIC("mean_chn_0: 0x1F mean_chn_1: 017 mean_chn_2: -0"),
          WRITTEN("    mean_chn_0: 31\n    mean_chn_1: 15\n"), NULL);
    MEANS(STATIC("min_chn_0: .5 min_chn_1: 2.f min_chn_2: 1E+2F var_reci_chn_0: [ - 25e-2 ]"),
          WRITTEN("    min_chn_0: 0.5\n    min_chn_1: 2\n    min_chn_2: 100\n    var_reci_chn_0: "
                  "-0.25\n"),
          NULL);
    MEANS(
        STATIC("var_reci_chn_0: 0 var_reci_chn_1: 0.00392156862745098 cpadding_value: -0.0"),
        WRITTEN("    var_reci_chn_0: 0\n    var_reci_chn_1: 0.003921569\n    cpadding_value: -0\n"),
        NULL);
    MEANS(STATIC("crop: t resize: True padding: False ax_swap_switch: 1 rbuv_swap_switch: f "
                 "csc_switch: 0"),
          WRITTEN("    ax_swap_switch: true\n    crop: true\n    resize: true\n"), NULL);
    MEANS(STATIC("crop: false crop: true mean_chn_0: 0 mean_chn_0: 7"),
          WRITTEN("    crop: true\n    mean_chn_0: 7\n"), NULL);
    MEANS(DYNAMIC("related_input_name: '' related_input_rank: 3 input_edge_idx: [0]\n"
                  "related_input_name: 'a\"#' \"\\x41\\101\\n\\\\\\u00e9“%n\""),
          "aipp_op {\n    aipp_mode: dynamic\n"
          "    related_input_name: \"a\\042#AA\\012\\134\\303\\251\\342\\200\\234%n\"\n"
          "    input_edge_idx: 0\n    max_src_image_size: 9\n}\n",
          NULL);
}

static void what_has_no_effect_is_cleared(void **state)
{
    (void)state;
    MEANS(STATIC("crop_size_w: 5 resize_output_h: 7 left_padding_size: 9 max_src_image_size: 4\n"
                 "support_rotation: true raw_rgbir_to_f16_n: 8 # crop: true\n"),
          WRITTEN(""), NULL);
    MEANS(DYNAMIC("input_format: RAW10 mean_chn_0: 999 single_line_mode: true"),
          "aipp_op {\n    aipp_mode: dynamic\n    max_src_image_size: 9\n}\n", NULL);
}

static void spellings_that_people_save_and_type(void **state)
{
    (void)state;
    const char *want = WRITTEN("    crop: true\n");
    MEANS("\xEF\xBB\xBF" STATIC("crop: true"), want,
          "line 1, column 1: softacl accepts a byte-order mark");
    MEANS("# a\raipp_op {\raipp_mode: static # b\rinput_format: 3\rcrop: 1\r}\n", want, "CR alone");
    MEANS(STATIC("crop：　１，"), want, "line 2, column 5: softacl accepts a full-width character");
    MEANS(STATIC("# In a file of LF lines too:\rcrop: true\n"), want, "CR alone");
    MEANS(STATIC("crop:\xC2\xA0true"), want, "no-break");
    MEANS(STATIC("Crop: true"), want, "letter case");
    MEANS(STATIC("crop: TRUE"), want,
          "line 2, column 7: softacl accepts a word in another letter case");
    MEANS("AIPP_OP { aipp_mode: Static input_format: rgb888_u8 crop: T }", want, "letter case");
    MEANS(STATIC("var_reci_chn_0: −2"), WRITTEN("    var_reci_chn_0: -2\n"), "minus");
    MEANS(DYNAMIC("related_input_name: “a：” ‘b’"),
          "aipp_op {\n    aipp_mode: dynamic\n    related_input_name: \"a\\357\\274\\232b\"\n"
          "    max_src_image_size: 9\n}\n",
          "curly quote");
}

static void utf16_in_both_orders(void **state)
{
    (void)state;
    static const uint16_t units[] = u"\uFEFF# 测\r\n" DYNAMIC("related_input_name: '😀'");
    const char *want = "aipp_op {\n    aipp_mode: dynamic\n    related_input_name: "
                       "\"\\360\\237\\230\\200\"\n    max_src_image_size: 9\n}\n";
    char bytes[sizeof units];
    for (size_t swap = 0; swap < 2; swap++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = ((const char *)units)[i ^ swap];
        assert_means(bytes, sizeof bytes - 2, want, "UTF-16");
        sa_aipp_config unmarked;
        assert_fails(sa_aipp_config_parse(bytes + 2, sizeof bytes - 4, NULL, &unmarked), INVALID,
                     "UTF-16 with a byte-order mark");
    }
    sa_aipp_config config;
    assert_fails(sa_aipp_config_parse(bytes, 5, NULL, &config), INVALID,
                 "starts as UTF-16 but is not");
    assert_fails(sa_aipp_config_parse("\xFF\xFE\0\0", 4, NULL, &config), INVALID, "UTF-32");
}

typedef struct refusal {
    const char *config, *message;
} refusal;

static const refusal parse_refusals[] = {
    {"[aipp_op]\ncrop: 1", "line 1, column 1: this is the INI form"},
    {"\n crop: true", "line 2, column 2: \"crop\" is unknown outside a block"},
    {"// a\n", "a comment starts with \"#\""},
    {"aipp_op ( )", "line 1, column 9: expected \"{\" after aipp_op, but found \"(\""},
    {"\naipp_op { crop: true", "line 2, column 1: this aipp_op block is never closed"},
    {"aipp_op { aipp_op { }", "column 11: aipp_op starts inside another"},
    {"aipp_op { crop: true >", "end of the block after crop, but found \">\""},
    {"aipp_op { }", "line 1, column 1: aipp_mode is missing"},
    {"aipp_op { aipp_mode: 3 }", "column 11: aipp_mode is 3"},
    {"aipp_op { aipp_mode: \"static\" }",
     "column 22: expected a value without quotes for aipp_mode"},
    {"aipp_op { aipp_mode: dinamic }", "did you mean dynamic?"},
    {"aipp_op { aipp_mode: dynamic }", "max_src_image_size is missing or 0"},
    {"aipp_op { input_format: ACL_RGB888_U8 }", "did you mean RGB888_U8?"},
    {"aipp_op { aipp_mode: 1 input_format: 15 }", "input_format is 15"},
    {STATIC("src_img_size_w: 2"),
     "line 2, column 1: \"src_img_size_w\" is an unknown field; did you mean src_image_size_w?"},
    {STATIC("crop = true"), "line 2, column 6: expected \":\" after crop"},
    {STATIC("crop:"), "expected a value for crop, but found \"}\""},
    {STATIC("crop: yes"), "crop is \"yes\"; it must be true or false"},
    {STATIC("crop: 测"), "found the character U+6D4B"},
    {STATIC("min_chn_0: 123,675"),
     "line 2, column 15: min_chn_0 has a comma inside its number; write a decimal comma"},
    {STATIC("min_chn_0: 1 2"), "after min_chn_0, but found \"2\""},
    {STATIC("min_chn_0: 1/255"), "after min_chn_0, but found \"/\""},
    {STATIC("min_chn_0: nan"), "min_chn_0 is \"nan\""},
    {STATIC("min_chn_0: 0x10"), "min_chn_0 is \"0x10\""},
    {STATIC("min_chn_0: 010"), "no leading zero"},
    {STATIC("min_chn_0: 1e"), "min_chn_0 is \"1e\""},
    {STATIC("min_chn_0: 1e999"), "min_chn_0 is inf"},
    {STATIC("min_chn_0: 255.5"), "line 2, column 1: min_chn_0 is 255.5; it must be from 0 to 255"},
    {STATIC("mean_chn_0: 1.0"), "column 13: mean_chn_0 is \"1.0\"; it must be an integer"},
    {STATIC("mean_chn_0: +1"), "expected a value for mean_chn_0, but found \"+\""},
    {STATIC("mean_chn_0: 08"), "mean_chn_0 is \"08\""},
    {STATIC("mean_chn_0: 99999999999999999999999"), "does not fit"},
    {STATIC("mean_chn_0: [1]"), "expected a value for mean_chn_0"},
    {STATIC("mean_chn_3: 256"), "mean_chn_3 is 256"},
    {STATIC("mean_chn_0: 1\nmean_chn_0: 1"),
     "line 3, column 1: mean_chn_0 is given twice; it is already set at line 2"},
    {STATIC("matrix_r0c0: 0 matrix_r0c0: 1"), "matrix_r0c0 is given twice"},
    {STATIC("matrix_r0c0: [1, 2]"), "the single value of matrix_r0c0"},
    {STATIC("matrix_r2c1: 32677"), "matrix_r2c1 is 32677"},
    {STATIC("input_bias_1: 256"), "input_bias_1 is 256"},
    {STATIC("var_reci_chn_0: 65505"), "var_reci_chn_0 is 65505"},
    {STATIC("padding_value: -65505"), "padding_value is -65505"},
    {STATIC("src_image_size_w: 1"), "src_image_size_w is 1; it must be from 2 to 4096"},
    {STATIC("crop: true load_start_pos_h: -2"), "load_start_pos_h is -2"},
    {STATIC("padding: true top_padding_size: -1"), "top_padding_size is -1"},
    {STATIC("resize: true resize_output_w: 1921"), "resize_output_w is 1921"},
    {STATIC("single_line_mode: true"), "single_line_mode is true"},
    {STATIC("input_edge_idx: 1"), "input_edge_idx is 1; only 0"},
    {STATIC("related_input_rank: -1"), "related_input_rank is -1"},
    {STATIC("related_input_name: x"), "a string in quotes for related_input_name"},
    {STATIC("related_input_name: \"x\n"),
     "column 21: the string of related_input_name has no closing"},
    {STATIC("related_input_name: \"\\q\""), "column 22: related_input_name has a bad escape"},
    {STATIC("related_input_name: \"a\\0\""), "zero byte"},
};

static void errors_give_the_line_the_column_and_the_field(void **state)
{
    (void)state;
    for (size_t i = 0; i < SA_COUNT(parse_refusals); i++) {
        const char *text = parse_refusals[i].config;
        sa_aipp_config config;
        assert_fails(sa_aipp_config_parse(text, strlen(text), NULL, &config), INVALID,
                     parse_refusals[i].message);
        assert_null(config.ops);
    }
}

static aclError parse(const sa_buffer *text)
{
    sa_aipp_config config;
    aclError status = sa_aipp_config_parse(text->data, text->size, NULL, &config);
    sa_aipp_config_free(&config);
    return status;
}

static void a_config_may_have_1024_blocks(void **state)
{
    (void)state;
    sa_buffer text = {0};
    for (int i = 0; i < 1024; i++)
        sa_buffer_printf(&text, DYNAMIC(""));
    assert_ok(parse(&text));
    sa_buffer_printf(&text, DYNAMIC(""));
    assert_fails(parse(&text), INVALID, "at most 1024");
    sa_buffer_free(&text);
}

static void a_name_or_number_may_have_127_characters(void **state)
{
    (void)state;
    sa_buffer longest = {0}, text = {0};
    sa_buffer_printf(&longest, STATIC("min_chn_0: 1.%0*d"), 125, 0);
    assert_ok(parse(&longest));
    sa_buffer_printf(&text, STATIC("min_chn_0: 1.%0*d"), 126, 0);
    assert_fails(parse(&text), INVALID, "longer than 127");
    memset(text.data, 'a', text.size);
    assert_fails(parse(&text), INVALID, "longer than 127");
    sa_buffer_free(&longest);
    sa_buffer_free(&text);
}

static void a_config_may_have_1_mib(void **state)
{
    (void)state;
    sa_buffer text = {0};
    sa_buffer_printf(&text, "%*s", 1 << 20, DYNAMIC(""));
    assert_ok(parse(&text));
    sa_buffer_printf(&text, " ");
    assert_fails(parse(&text), INVALID, "the limit is 1048576");
    sa_buffer_free(&text);
}

// A damaged file is refused with a place, or means something that is written back stably.
static void damaged_files(void **state)
{
    (void)state;
    static const char clean[] = STATIC(
        "related_input_name: 'a\\x41' csc_switch: t matrix_r0c0: [-3] # 测\nmin_chn_0：1.5e1");
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        char bytes[sizeof clean];
        memcpy(bytes, clean, sizeof clean);
        bytes[next_random(&seed) % sizeof bytes] = (char)next_random(&seed);
        size_t size = round % 4 ? sizeof bytes - 1 : next_random(&seed) % sizeof bytes;
        sa_aipp_config config;
        sa_capture capture;
        sa_capture_begin(&capture);
        aclError status = sa_aipp_config_parse(bytes, size, NULL, &config);
        sa_capture_end(&capture);
        sa_aipp_config_free(&config);
        if (status != ACL_SUCCESS) {
            assert_memory_equal(capture.message, "line ", 5);
            continue;
        }
        sa_buffer once = rewritten(bytes, size, NULL);
        assert_means(sa_buffer_text(&once), once.size, sa_buffer_text(&once),
                     once.size ? NULL : "no aipp_op");
        sa_buffer_free(&once);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_grammar),
        cmocka_unit_test(what_has_no_effect_is_cleared),
        cmocka_unit_test(spellings_that_people_save_and_type),
        cmocka_unit_test(utf16_in_both_orders),
        cmocka_unit_test(errors_give_the_line_the_column_and_the_field),
        cmocka_unit_test(a_config_may_have_1024_blocks),
        cmocka_unit_test(a_name_or_number_may_have_127_characters),
        cmocka_unit_test(a_config_may_have_1_mib),
        cmocka_unit_test(damaged_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
