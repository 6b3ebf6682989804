// softacl config
#include <stdio.h>
#include <string.h>

#include "aipp_options.h"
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

static void give_notes(const cli_call *call, const cli_aipp_options *options,
                       const cli_target *target)
{
    const sa_aipp_image *image = &options->settings.every;
    cli_note_default_scaling(call, target->type);
    if (image->resize)
        cli_note("note: this config resizes, which softacl does and current Ascend chips refuse. "
                 "For a chip, resize with VPC first, and give that size as --source");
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

static aclError run(cli_call *call)
{
    const char *path = cli_value(call, CLI_OUTPUT);
    if (path) {
        SA_TRY(cli_check_distinct(path, cli_value(call, CLI_MODEL)));
        SA_TRY(cli_check_distinct(path, cli_value(call, CLI_SOURCE)));
    }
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
    write_config(&options, &target, &text);
    SA_TRY(deliver(call, &text));
    give_notes(call, &options, &target);
    return ACL_SUCCESS;
}

const cli_command cli_config = {
    .name = "config",
    .summary = "Writes an AIPP config from sizes, colours, and a PyTorch mean and std",
    .operands = "--model FILE | --size WxH [options]",
    .examples = "  softacl config --model resnet50.onnx --source 256x256 --imagenet\n"
                "  softacl config --size 640 --source street.jpg --fit letterbox -o yolo.cfg\n",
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
            {CLI_OUTPUT, "FILE", "where to write it; by default standard output"},
            {0}},
    .run = run,
};
