// softacl inspect
#include <stdio.h>

#include "console.h"
#include "files.h"
#include "json.h"
#include "stages.h"

// With image-size gears, they are those of the first gear.
static cli_stages stages_of(const sa_input *input)
{
    cli_stages stages = {0};
    cli_target target = {.type = input->type,
                         .channels = (int)input->shape.dims[sa_input_axes(input).c],
                         .channels_last = input->format == ACL_FORMAT_NHWC};
    if (input->aipp->op.mode == SA_AIPP_STATIC)
        cli_stages_describe(&stages, input->aipp->settings, &target);
    return stages;
}

static aclError print_text(const sa_signature *signature)
{
    sa_buffer text = {0};
    sa_signature_summarise(signature, &text);
    for (size_t i = 0; i < signature->binding_count; i++) {
        const sa_aipp_binding *aipp = &signature->bindings[i];
        cli_stages stages = stages_of(&signature->inputs[aipp->input]);
        sa_buffer_printf(
            &text, "\nAIPP of input %zu%s:\n", aipp->input,
            stages.count && signature->gear_kind == SA_GEARS_SIZE ? ", in the first gear" : "");
        cli_stages_write(&stages, "  ", &text);
        sa_aipp_op_write(&aipp->op, &text);
    }
    aclError status = text.failed ? CLI_NO_MEMORY() : ACL_SUCCESS;
    if (status == ACL_SUCCESS)
        fputs(sa_buffer_text(&text), stdout);
    sa_buffer_free(&text);
    return status;
}

static void put_tensor(aclDataType type, const sa_shape *shape, size_t size)
{
    cli_json_string("type", sa_dtype_name(type));
    cli_json_integers("shape", shape->dims, shape->rank);
    if (size > 0 || !sa_count_open(shape))
        cli_json_integer("bytes", (int64_t)size);
    else
        cli_json_string("bytes", NULL);
}

static void put_settings(const sa_aipp_settings *settings)
{
    cli_json_object("settings");
    for (int id = SA_FIELD_FIRST_COMMON; id < SA_FIELD_COUNT; id++) {
        const sa_aipp_field *field = &sa_aipp_fields[id];
        double value = sa_aipp_field_get(settings, 0, id);
        if (field->kind == SA_KIND_BOOL)
            cli_json_bool(field->name, value != 0);
        else if (field->kind == SA_KIND_ENUM)
            cli_json_string(field->name, sa_aipp_field_word(id, (int32_t)value));
        else if (field->name)
            cli_json_number(field->name, value);
    }
    cli_json_end();
}

static void put_aipp(const sa_input *input)
{
    const sa_aipp_binding *aipp = input->aipp;
    cli_json_object("aipp");
    cli_json_string("mode", sa_aipp_field_word(SA_FIELD_MODE, aipp->op.mode));
    if (aipp->op.mode == SA_AIPP_STATIC) {
        cli_stages stages = stages_of(input);
        put_settings(aipp->settings);
        cli_stages_json(&stages);
    } else {
        cli_json_integer("max_src_image_size", aipp->op.max_src_image_size);
        cli_json_integer("parameter_input", (int64_t)aipp->parameter_input);
    }
    cli_json_object("result");
    put_tensor(input->type, &input->shape, input->size);
    cli_json_end();
    cli_json_end();
}

static void put_input(const sa_signature *signature, size_t index)
{
    static const char *const roles[] = {[SA_ROLE_TENSOR] = "tensor",
                                        [SA_ROLE_STATIC_IMAGE] = "image",
                                        [SA_ROLE_DYNAMIC_IMAGE] = "image",
                                        [SA_ROLE_GEAR] = "gear",
                                        [SA_ROLE_PARAMETERS] = "aipp_parameters"};
    const sa_io_desc *io = &signature->input_descs[index];
    cli_json_object(NULL);
    cli_json_string("name", io->name);
    cli_json_string("role", roles[io->role]);
    cli_json_string("format", sa_layout_name(io->format));
    put_tensor(io->type, &io->shape, io->size);
    if (sa_count_open(&io->shape)) {
        cli_json_array("ranges");
        for (size_t i = 0; i < io->shape.rank; i++)
            cli_json_integers(NULL, (int64_t[]){io->ranges[i].low, io->ranges[i].high}, 2);
        cli_json_end();
    }
    if (index < signature->input_count && io->aipp)
        put_aipp(&signature->inputs[index]);
    cli_json_end();
}

static void put_gears(const sa_signature *signature)
{
    static const char *const kinds[] = {
        [SA_GEARS_BATCH] = "batch_size", [SA_GEARS_SIZE] = "image_size", [SA_GEARS_DIMS] = "dims"};
    cli_json_string("gear_kind", kinds[signature->gear_kind]);
    cli_json_array("gears");
    for (size_t gear = 0; gear < signature->gear_count; gear++)
        cli_json_integers(NULL, sa_gear_at(signature, gear), signature->gear_width);
    cli_json_end();
}

static void print_json(const char *path, const sa_signature *signature)
{
    cli_json_object(NULL);
    cli_json_string("model", path);
    cli_json_array("inputs");
    for (size_t i = 0; i < signature->input_desc_count; i++)
        put_input(signature, i);
    cli_json_end();
    cli_json_array("outputs");
    for (size_t i = 0; i < signature->output_count; i++) {
        const sa_io_desc *io = &signature->output_descs[i];
        cli_json_object(NULL);
        cli_json_string("name", io->name);
        cli_json_string("tensor", signature->outputs[i].tensor_name);
        put_tensor(io->type, &io->shape, io->size);
        cli_json_end();
    }
    cli_json_end();
    put_gears(signature);
    cli_json_end();
}

static aclError run(cli_call *call)
{
    sa_signature *signature;
    SA_TRY(cli_describe_model(call->operands[0], &signature));
    aclError status = ACL_SUCCESS;
    if (cli_value(call, CLI_JSON))
        print_json(call->operands[0], signature);
    else
        status = print_text(signature);
    sa_release(signature);
    return status;
}

const cli_command cli_inspect = {
    .name = "inspect",
    .summary = "Shows the inputs, outputs, gears and AIPP settings of a .om or ONNX file",
    .operands = "MODEL [options]",
    .examples = "  softacl inspect resnet50.om\n",
    .least_operands = 1,
    .most_operands = 1,
    .usage = (const cli_usage[]){{CLI_JSON, NULL, "reports as JSON"}, {0}},
    .run = run,
};
