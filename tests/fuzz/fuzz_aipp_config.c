// An AIPP config, then the model's width and height (two bytes each), and a byte of choices.
#include <stdlib.h>
#include <string.h>

#include "aipp/fields.h"
#include "base/arith.h"
#include "fuzz.h"

static void assert_same_op(const sa_aipp_op *a, const sa_aipp_op *b)
{
    assert(a->mode == b->mode && a->input_rank == b->input_rank);
    assert(a->first_edge_only == b->first_edge_only);
    assert(a->max_src_image_size == b->max_src_image_size);
    assert(!a->input_name == !b->input_name);
    assert(!a->input_name || strcmp(a->input_name, b->input_name) == 0);
    for (int field = SA_FIELD_FIRST_COMMON; field < SA_FIELD_COUNT; field++)
        assert(sa_aipp_field_get(&a->settings, 0, field) ==
               sa_aipp_field_get(&b->settings, 0, field));
}

static void assert_reads_back(const sa_aipp_op *op)
{
    sa_buffer text = {0}, warnings = {0};
    sa_aipp_config again;
    sa_aipp_op_write(op, &text);
    assert(sa_aipp_config_parse(text.data, text.size, &warnings, &again) == ACL_SUCCESS);
    assert(again.count == 1 && warnings.size == 0);
    assert_same_op(op, again.ops);
    sa_aipp_config_free(&again);
    sa_buffer_free(&text);
}

static bool attach(const sa_aipp_op *op, const sa_aipp_target *target, bool size_gear)
{
    int64_t height = target->dims[2], width = target->dims[3];
    sa_aipp_settings settings;
    if (sa_aipp_op_check_target(op, target) != ACL_SUCCESS)
        return false;
    if (op->mode == SA_AIPP_DYNAMIC)
        return true;
    if (sa_aipp_op_resolve(op, target->type, width, height, size_gear, &settings) != ACL_SUCCESS)
        return false;
    sa_aipp_xy size = sa_aipp_output_size(&settings.common, &settings.every);
    assert(size.w == width && size.h == height);
    run_aipp(&settings, (sa_aipp_tensor){NULL, target->type, 1, target->dims[1]});
    return true;
}

static bool use(const sa_aipp_config *config, const sa_aipp_target *target, bool size_gear)
{
    static const char *const names[] = {"x", "y"};
    static size_t positions[SA_AIPP_MAX_OPS];
    bool accepted =
        sa_aipp_config_find_targets(config, names, SA_COUNT(names), positions) == ACL_SUCCESS;
    for (size_t i = 0; i < config->count; i++) {
        assert_reads_back(&config->ops[i]);
        accepted = accepted && attach(&config->ops[i], target, size_gear);
    }
    return accepted;
}

bool fuzz(sa_bytes input)
{
    uint32_t choices = take_number(&input, 1);
    sa_aipp_target target = {
        "x", pixel_type(choices), 4, {1, 1 + (choices >> 2 & 3)}, .consumers = 1};
    target.dims[2] = take_number(&input, 2);
    target.dims[3] = take_number(&input, 2);

    uint8_t *text = exact_copy(input);
    sa_buffer warnings = {0};
    sa_aipp_config config;
    aclError status = sa_aipp_config_parse(text, input.size, &warnings, &config);
    free(text);
    sa_buffer_free(&warnings);
    if (status != ACL_SUCCESS)
        return false;
    bool accepted = use(&config, &target, choices >> 4 & 1);
    sa_aipp_config_free(&config);
    return accepted;
}
