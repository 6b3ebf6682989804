// softacl aipp
#include "console.h"
#include "frame.h"
#include "json.h"
#include "target.h"

typedef struct job {
    const cli_call *call;
    const char *config_path, *output_path;
    sa_aipp_config config;
    cli_input input;
    sa_aipp_settings settings;
    sa_aipp_tensor tensor;
    int64_t dims[4];
    cli_stages stages;
} job;

static aclError choose_block(const job *self, const sa_aipp_op **out_op)
{
    int block = 0, last = (int)self->config.count - 1;
    SA_TRY(cli_get_integer(self->call, CLI_BLOCK, 0, last, &block));
    if (last > 0 && !cli_value(self->call, CLI_BLOCK))
        return CLI_MISUSE("the config has %d aipp_op blocks; choose one with --block, from 0 to %d",
                          last + 1, last);
    *out_op = &self->config.ops[block];
    return ACL_SUCCESS;
}

static aclError prepare(job *self)
{
    const sa_aipp_op *op;
    cli_target target;
    cli_framing framing;
    size_t position, frames;
    SA_TRY(choose_block(self, &op));
    SA_TRY(cli_get_target(self->call, op, &target, &position));
    SA_TRY(cli_resolve_block(self->config_path, op, &self->input, &target, &self->settings));
    const sa_aipp_common *common = &self->settings.common;
    if (!target.channels)
        target.channels = common->format == ACL_YUV400_U8 ? 1 : 3;
    cli_review_block(self->config_path, &self->settings, target.type, (size_t)target.channels);
    SA_TRY(cli_choose_framing(self->call, common, &framing));
    SA_TRY(cli_count_frames(&self->input, common, &frames));
    if (frames > 1)
        return CLI_FAIL("%.400s: it holds %zu bytes, which are %zu frames of %dx%d %s; give one",
                        self->input.path, self->input.size, frames, common->source.w,
                        common->source.h, sa_aipp_format_name(common->format));
    cli_option unused = cli_first_given(
        self->call, (cli_option[]){CLI_FIT, CLI_PAD, CLI_FORMAT, CLI_STANDARD, CLI_END});
    if (self->input.kind != CLI_PICTURE && unused != CLI_END)
        return CLI_MISUSE("%.400s goes to AIPP as it is; --%s is for a JPEG or a PNG",
                          self->input.path, cli_option_name(unused));
    SA_TRY(cli_make_frame(&self->input, &self->settings, &framing, &self->stages));
    cli_stages_describe(&self->stages, &self->settings, &target);

    size_t channels = (size_t)target.channels, area = (size_t)target.size.w * (size_t)target.size.h;
    self->tensor = (sa_aipp_tensor){sa_calloc(channels * area, sa_dtype_size(target.type)),
                                    target.type, 1, channels, target.channels_last};
    sa_aipp_tensor_dims(&self->tensor, target.size, self->dims);
    return self->tensor.data ? ACL_SUCCESS : CLI_NO_MEMORY();
}

static void report(const job *self, bool png)
{
    if (cli_value(self->call, CLI_JSON)) {
        cli_json_object(NULL);
        cli_stages_json(&self->stages);
        cli_json_string("type", sa_dtype_name(self->tensor.type));
        cli_json_integers("shape", self->dims, SA_COUNT(self->dims));
        cli_json_string("output", self->output_path);
        cli_json_end();
        return;
    }
    for (size_t i = 0; i < self->stages.count; i++)
        cli_say("%-11s%s", self->stages.items[i].name, self->stages.items[i].text);
    if (self->output_path)
        cli_say("%-11s%s%s", "wrote", self->output_path,
                !png ? ""
                : self->tensor.channels == 1
                    ? ", with the normalisation undone"
                    : ", with the normalisation undone and channel 0 as red");
}

static aclError work(job *self)
{
    const char *output = self->output_path, *picture = self->call->operands[1];
    bool png = output && cli_has_extension(output, ".png");
    if (output && !png && !cli_has_extension(output, ".npy"))
        return CLI_MISUSE("-o is \"%.400s\"; it must end in .png or .npy", output);
    const char *read[] = {picture, self->config_path, cli_value(self->call, CLI_MODEL)};
    for (size_t i = 0; output && i < SA_COUNT(read); i++)
        SA_TRY(cli_check_distinct(output, read[i]));
    SA_TRY(cli_read_config(self->config_path, &self->config));
    SA_TRY(cli_input_load(picture, &self->input));
    SA_TRY(prepare(self));
    SA_TRY(sa_aipp_run(&self->settings, self->input.data, &self->tensor));
    if (output)
        SA_TRY(png ? sa_dump_picture(output, &self->settings, &self->tensor, 0)
                   : sa_dump_tensor(output, &self->settings, &self->tensor));
    report(self, png);
    return ACL_SUCCESS;
}

static aclError run(cli_call *call)
{
    job self = {
        .call = call, .config_path = call->operands[0], .output_path = cli_value(call, CLI_OUTPUT)};
    aclError status = work(&self);
    sa_free(self.tensor.data);
    cli_input_free(&self.input);
    sa_aipp_config_free(&self.config);
    return status;
}

const cli_command cli_aipp = {
    .name = "aipp",
    .summary = "Applies an AIPP config to a JPEG, PNG or raw frame, and tells what it did",
    .operands = "CONFIG PICTURE [-o OUT] [options]",
    .examples = "  softacl aipp aipp.cfg cat.jpg -o seen.png\n",
    .least_operands = 2,
    .most_operands = 2,
    .usage =
        (const cli_usage[]){
            {CLI_OUTPUT, "OUT", "a .png to look at, or a .npy with the exact tensor"},
            CLI_USAGE_TARGET,
            {CLI_FIT, "FIT",
             "how a picture is brought to the config's source size:\n"
             "cover (default), crop, letterbox or stretch"},
            {CLI_PAD, "GREY", "the grey of the borders that this adds; default 114"},
            {CLI_FORMAT, "FORMAT",
             "how your program supplies pictures, by default as the config\n"
             "expects: " SA_FRAME_FORMAT_NAMES},
            {CLI_STANDARD, "NAME", "the same for YUV's colours: " CLI_STANDARD_NAMES},
            {CLI_BLOCK, "N", "which aipp_op block to use, from 0, if there are several"},
            {CLI_JSON, NULL, "reports as JSON"},
            {0}},
    .run = run,
};
