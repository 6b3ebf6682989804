// softacl config
#include <stdio.h>
#include <string.h>

#include "aipp_options.h"
#include "config_code.h"
#include "console.h"
#include "target.h"

// Comments in the config hold no text of the user's: a newline in a file's name would end one.
static void write_config(const cli_aipp_options *options, const cli_target *target, sa_buffer *text)
{
    cli_stages stages = {0};
    cli_stages_describe(&stages, &options->settings, target);
    sa_buffer_printf(text, "# For atc's --insert_op_conf. The program supplies %s frames.\n",
                     options->format.name);
    cli_stages_write(&stages, "#   ", text);
    sa_aipp_op_write(&options->op, text);
}

static aclError write_dynamic(const cli_call *call, const cli_program *program, sa_buffer *text)
{
    const cli_aipp_options *options = program->options;
    int batch = program->target->batch ? program->target->batch : 1;
    SA_TRY(cli_get_integer(call, CLI_BATCH, 1, SA_AIPP_MAX_BATCH, &batch));
    // `softacl run` and Python hand over RGB of the model's size where a program would use VPC.
    const size_t fitted = (size_t)program->target->size.w * (size_t)program->target->size.h * 3;
    const size_t bytes =
        (size_t)batch * sa_max(sa_aipp_source_bytes(&program->settings.common), fitted);
    if (bytes > INT32_MAX)
        return CLI_MISUSE("a batch of %d takes %zu bytes; the limit is %d", batch, bytes,
                          INT32_MAX);
    sa_buffer_printf(
        text,
        "# For atc's --insert_op_conf. The program gives the settings, as --code writes them.\n");
    sa_aipp_op_write(&(sa_aipp_op){.mode = SA_AIPP_DYNAMIC,
                                   .input_rank = options->op.input_rank,
                                   .max_src_image_size = (uint32_t)bytes},
                     text);
    sa_buffer_printf(text,
                     "# `softacl run --aipp` and `softacl aipp` read those settings from here.\n");
    sa_buffer block = {0};
    sa_aipp_op_write(&options->op, &block);
    SA_EACH_LINE (line, length, &block)
        sa_buffer_printf(text, CLI_SETTINGS_MARK "%.*s\n", length, line);
    text->failed |= block.failed;
    sa_buffer_free(&block);
    return ACL_SUCCESS;
}

static void give_notes(const cli_call *call, const cli_aipp_options *options,
                       const cli_target *target)
{
    cli_note_default_scaling(call, target->type);
    if (target->channels_last)
        cli_note("note: the model takes channels last, so give atc --input_format=NHWC");
    sa_buffer refused = {0};
    if (!cli_value(call, CLI_DYNAMIC))
        sa_aipp_review_for_chips(&options->settings, &refused);
    SA_EACH_LINE (line, length, &refused)
        cli_note("note: in this config %.*s. --dynamic --code writes that step", length, line);
    sa_buffer_free(&refused);
    if (strcmp(sa_frame_format_expected(&options->settings.common)->name, options->format.name) !=
        0)
        cli_note("note: to try pictures with this config, give `softacl aipp` and `softacl run` "
                 "--format %s too",
                 options->format.name);
}

static aclError deliver(const cli_call *call, sa_buffer *text)
{
    const char *path = cli_value(call, CLI_OUTPUT);
    if (path)
        return sa_file_save(path, text);
    aclError status = text->failed ? CLI_NO_MEMORY() : ACL_SUCCESS;
    if (status == ACL_SUCCESS)
        fputs(sa_buffer_text(text), stdout);
    sa_buffer_free(text);
    return status;
}

static aclError check_files(const cli_call *call)
{
    const char *config = cli_value(call, CLI_OUTPUT), *code = cli_value(call, CLI_CODE);
    const cli_option extra = cli_first_given(call, (cli_option[]){CLI_CODE, CLI_BATCH, CLI_END});
    if (extra != CLI_END && !cli_value(call, CLI_DYNAMIC))
        return CLI_MISUSE("--%s is for dynamic AIPP; add --dynamic", cli_option_name(extra));
    if (code && !cli_has_extension(code, ".c.h.py"))
        return CLI_MISUSE("--code is \"%.400s\"; it must end in .c, .h or .py", code);
    if (code && config && strcmp(code, config) == 0)
        return CLI_MISUSE("--code and -o are both \"%.400s\"; each needs a file of its own", code);
    for (size_t i = 0; i < 2; i++) {
        const char *path = i ? code : config;
        SA_TRY(path ? cli_check_distinct(path, cli_value(call, CLI_MODEL)) : ACL_SUCCESS);
        SA_TRY(path ? cli_check_distinct(path, cli_value(call, CLI_SOURCE)) : ACL_SUCCESS);
    }
    return ACL_SUCCESS;
}

static aclError deliver_dynamic(const cli_call *call, const cli_aipp_options *options,
                                const cli_target *target)
{
    const char *path = cli_value(call, CLI_CODE);
    const cli_program program =
        cli_program_for(options, target, cli_value(call, CLI_FIT) && !cli_value(call, CLI_SOURCE));
    sa_buffer text = {0}, code = {0};
    SA_TRY(write_dynamic(call, &program, &text));
    if (path)
        cli_program_write(&program, cli_has_extension(path, ".py"), &code);
    const aclError status = path ? sa_file_save(path, &code) : ACL_SUCCESS;
    if (status == ACL_SUCCESS)
        return deliver(call, &text);
    sa_buffer_free(&text);
    return status;
}

static aclError run(cli_call *call)
{
    SA_TRY(check_files(call));
    cli_target target;
    size_t position;
    SA_TRY(cli_get_target(call, NULL, &target, &position));
    if (!target.size.w || !target.size.h)
        return CLI_MISUSE("%s",
                          cli_value(call, CLI_MODEL)
                              ? "the model leaves its size open; give one with --size WxH"
                              : "the model's size is missing; give --model FILE or --size WxH");
    cli_aipp_options options;
    SA_TRY(cli_read_aipp_options(call, false, &target, &options));
    options.op.input_rank = (uint32_t)position;
    sa_buffer text = {0};
    if (cli_value(call, CLI_DYNAMIC)) {
        SA_TRY(deliver_dynamic(call, &options, &target));
    } else {
        write_config(&options, &target, &text);
        SA_TRY(deliver(call, &text));
    }
    give_notes(call, &options, &target);
    return ACL_SUCCESS;
}

const cli_command cli_config = {
    .name = "config",
    .summary = "Writes an AIPP config from sizes, colours, and a PyTorch mean and std",
    .operands = "--model FILE | --size WxH [options]",
    .examples =
        "  softacl config --model resnet50.onnx --source 256x256 --imagenet\n"
        "  softacl config --size 640 --source street.jpg --fit letterbox -o yolo.cfg\n"
        "  softacl config --size 640 --fit letterbox --dynamic -o yolo.cfg --code yolo_aipp.h\n",
    .usage =
        (const cli_usage[]){
            CLI_USAGE_TARGET,
            CLI_USAGE_COLOURS,
            {CLI_SOURCE, "WxH",
             "the size of the frames that your program supplies, or a\n"
             "picture of that size; by default the model's size"},
            {CLI_STRIDE, "WxH", "their size in memory, in pixels, if DVPP has padded them"},
            {CLI_FORMAT, "FORMAT",
             "their format, by default the first of:\n" SA_FRAME_FORMAT_NAMES},
            {CLI_STANDARD, "NAME",
             "the colours of YUV frames: " CLI_STANDARD_NAMES ".\n"
             "Needed unless --source is a picture, which means jpeg"},
            {CLI_FIT, "FIT",
             "crop       keeps the centre, and scales nothing\n"
             "cover      keeps the centre's largest part, and scales it\n"
             "letterbox  scales the whole frame, and adds borders\n"
             "stretch    scales the whole frame out of proportion\n"
             "by default crop if it keeps 3/4 of a side, or else cover"},
            {CLI_PAD, "GREY",
             "the borders' grey, from 0 to 255. The default is 114, or the\n"
             "mean colour if the channels' mean or std differ"},
            {CLI_DYNAMIC, NULL, "writes a config for dynamic AIPP"},
            {CLI_CODE, "FILE",
             "also writes its setter calls, and any VPC step that a chip\n"
             "needs for them, as C (.c or .h) or as Python (.py)"},
            {CLI_BATCH, "N", "its largest batch; by default the model's, or 1"},
            {CLI_OUTPUT, "FILE", "where to write it; by default standard output"},
            {0}},
    .run = run,
};
