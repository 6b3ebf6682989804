#include "target.h"

#include "console.h"

// A few bytes of padding sizes could otherwise ask for gigabytes.
enum { MAX_PIXELS_BY_CONFIG = 1 << 25 };

aclError cli_apply_size(const cli_call *call, cli_target *target)
{
    sa_aipp_xy own = target->size;
    SA_TRY(cli_get_size(call, CLI_SIZE, &target->size));
    if ((own.w && own.w != target->size.w) || (own.h && own.h != target->size.h))
        return CLI_MISUSE("--size is %dx%d, but the model takes %dx%d", target->size.w,
                          target->size.h, own.w ? own.w : target->size.w,
                          own.h ? own.h : target->size.h);
    return ACL_SUCCESS;
}

aclError cli_find_targets(const sa_aipp_config *config, const sa_signature *signature,
                          size_t *out_positions)
{
    const char **names = sa_calloc(signature->input_count, sizeof *names);
    if (!names)
        return CLI_NO_MEMORY();
    for (size_t i = 0; i < signature->input_count; i++)
        names[i] = signature->inputs[i].name;
    aclError status =
        sa_aipp_config_find_targets(config, names, signature->input_count, out_positions);
    sa_free(names);
    return status;
}

static size_t first_image_input(const sa_signature *signature)
{
    for (size_t i = 0; i < signature->input_count; i++) {
        const sa_shape *shape = &signature->inputs[i].shape;
        if (shape->rank == 4 &&
            (cli_is_channel_count(shape->dims[1]) || cli_is_channel_count(shape->dims[3])))
            return i;
    }
    return 0;
}

static aclError read_input(const sa_signature *signature, const sa_aipp_op *given,
                           cli_target *target, size_t *out_position)
{
    sa_aipp_op op = {.mode = SA_AIPP_STATIC, .input_rank = (uint32_t)first_image_input(signature)};
    if (given)
        op = *given;
    SA_TRY(cli_find_targets(&(sa_aipp_config){&op, 1}, signature, out_position));
    sa_input found = signature->inputs[*out_position];
    if (sa_input_seems_channels_last(&found))
        found.format = ACL_FORMAT_NHWC;
    sa_aipp_target input = sa_input_as_target(signature, &found);
    for (size_t i = 0; i < SA_COUNT(input.ranged); i++)
        input.ranged[i] = false; // atc's --input_shape can still give the open dims a value.
    SA_TRY(sa_aipp_op_check_target(&op, &input));
    *target = (cli_target){input.type,
                           (int)input.dims[1],
                           {cli_side(input.dims[3]), cli_side(input.dims[2])},
                           input.channels_last,
                           cli_side(found.ranges[0].high)};
    return ACL_SUCCESS;
}

static aclError read_model(const char *path, const sa_aipp_op *op, cli_target *target,
                           size_t *out_position)
{
    sa_signature *signature;
    SA_TRY(cli_describe_model(path, &signature));
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = cli_about(path, &capture, read_input(signature, op, target, out_position));
    sa_release(signature);
    return status;
}

aclError cli_get_target(const cli_call *call, const sa_aipp_op *op, cli_target *out_target,
                        size_t *out_position)
{
    static const char *const words[] = {"fp32/float32/float", "fp16/float16", "uint8", "int8",
                                        NULL};
    static const aclDataType types[] = {ACL_FLOAT, ACL_FLOAT16, ACL_UINT8, ACL_INT8};
    const char *model = cli_value(call, CLI_MODEL);
    *out_target = (cli_target){0};
    *out_position = 0;
    if (model && !cli_looks_like_size(model)) {
        cli_option clash =
            cli_first_given(call, (cli_option[]){CLI_TYPE, CLI_CHANNELS, CLI_LAYOUT, CLI_END});
        if (clash != CLI_END)
            return CLI_MISUSE("--model settles the %s; leave --%s out", cli_option_name(clash),
                              cli_option_name(clash));
        SA_TRY(read_model(model, op, out_target, out_position));
    } else {
        int type = 0, layout = 0;
        SA_TRY(cli_get_choice(call, CLI_LAYOUT, (const char *[]){"nchw", "nhwc", NULL}, &layout));
        out_target->channels_last = layout;
        SA_TRY(cli_get_size(call, CLI_MODEL, &out_target->size));
        SA_TRY(cli_get_choice(call, CLI_TYPE, words, &type));
        SA_TRY(cli_get_integer(call, CLI_CHANNELS, 1, SA_AIPP_CHANNELS, &out_target->channels));
        out_target->type = types[type];
    }
    return cli_apply_size(call, out_target);
}

sa_aipp_xy cli_source_size(aclAippInputFormat format, const sa_image *picture)
{
    uint32_t multiple = format == ACL_YUV420SP_U8 ? 2 : 1;
    return (sa_aipp_xy){(int32_t)sa_side_up(picture->width, multiple),
                        (int32_t)sa_side_up(picture->height, multiple)};
}

static aclError resolve(sa_aipp_op op, const cli_input *input, cli_target *target,
                        sa_aipp_settings *out_settings)
{
    sa_aipp_common *common = &op.settings.common;
    const sa_aipp_image *image = &op.settings.every;
    if (op.mode != SA_AIPP_STATIC)
        return CLI_FAIL("the block is dynamic, so it holds no settings. Run your program with "
                        "SOFTACL_DUMP=DIR, which saves those that it sets as a static config, or "
                        "write it with `softacl config --dynamic`");
    bool derived = !target->size.w || !target->size.h;
    if (derived) {
        bool unsized = !common->source.w && !common->source.h && !image->crop && !image->resize;
        if (unsized && input->kind == CLI_PICTURE) {
            sa_aipp_xy size = cli_source_size(common->format, &input->picture);
            if (size.w <= sa_aipp_fields[SA_FIELD_SOURCE].high &&
                size.h <= sa_aipp_fields[SA_FIELD_SOURCE + 1].high)
                common->source = size;
        }
        sa_aipp_xy inner = sa_aipp_resized_size(common, image);
        int64_t width = (int64_t)inner.w + image->left + image->right;
        int64_t height = (int64_t)inner.h + image->top + image->bottom;
        if (!inner.w || !inner.h)
            return CLI_FAIL("the config leaves the size to the model; give that with --size WxH");
        target->size = (sa_aipp_xy){target->size.w ? target->size.w : cli_side(width),
                                    target->size.h ? target->size.h : cli_side(height)};
    }
    int limit = derived ? MAX_PIXELS_BY_CONFIG : SA_IMAGE_FILE_MAX_PIXELS;
    if ((int64_t)target->size.w * target->size.h > limit)
        return CLI_FAIL("the result would be %dx%d; the limit is %d pixels%s", target->size.w,
                        target->size.h, limit, derived ? ", unless --size gives the size" : "");
    return sa_aipp_op_resolve(&op, target->type, target->size.w, target->size.h, false,
                              out_settings);
}

aclError cli_resolve_block(const char *path, const sa_aipp_op *op, const cli_input *input,
                           cli_target *target, sa_aipp_settings *out_settings)
{
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(path, &capture, resolve(*op, input, target, out_settings));
}

void cli_review_block(const char *path, const sa_aipp_settings *settings, aclDataType type,
                      size_t channels)
{
    sa_buffer remarks = {0};
    sa_aipp_review(settings, &(sa_aipp_tensor){NULL, type, 1, channels}, &remarks);
    SA_EACH_LINE (line, length, &remarks)
        cli_note("warning: %.400s: %.*s", path, length, line);
    sa_buffer_free(&remarks);
}
