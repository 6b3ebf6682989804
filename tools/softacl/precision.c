// softacl precision
#include "precision.h"

#include "aipp_options.h"
#include "console.h"

static aclError choose_overflow(cli_study *self)
{
    const char *soc = cli_value(self->session.call, CLI_SOC);
    const sa_family family = soc ? sa_chip_family(soc) : sa_named_family(self->session.signature);
    if (soc && family == SA_FAMILY_UNKNOWN)
        return CLI_MISUSE(
            "--soc is \"%s\"; it must be a chip's name, such as Ascend310P3 or Ascend910B4", soc);
    self->judges[CLI_INF_NAN] = !(family & SA_SATURATING_FAMILIES);
    self->judges[CLI_SATURATING] = family == SA_FAMILY_UNKNOWN || family & SA_SATURATING_FAMILIES;
    return ACL_SUCCESS;
}

static aclError read_options(cli_study *self)
{
    const cli_call *call = self->session.call;
    const sa_chip_target *target = &self->session.signature->target;
    const char *mode = cli_value(call, CLI_MODE), *list = cli_value(call, CLI_KEEP_DTYPE);
    if (sa_precision_mode_find("--mode", mode ? mode : target->mode, SA_OLD_FLAG | SA_NEW_FLAG,
                               &self->mode) != ACL_SUCCESS)
        return CLI_ERROR_MISUSE;
    if (self->mode->caveat)
        cli_note("note: the mode is %s; %s", self->mode->name, self->mode->caveat);
    cli_limits limits;
    SA_TRY(cli_get_limits(call, &limits));
    self->tolerance = cli_value(call, CLI_TOLERANCE) ? limits.tolerance : 0.01;
    if (list)
        SA_TRY(sa_keep_list_read("--keep-dtype", list, sa_keep_list_parse, &self->given_list));
    else if (target->kept)
        sa_buffer_printf(&self->given_list, "%s", target->kept);
    return choose_overflow(self);
}

static aclError check_output(const cli_call *call, const char *path, const cli_paths *inputs)
{
    if (!path)
        return ACL_SUCCESS;
    SA_TRY(cli_check_distinct(path, call->operands[0]));
    SA_TRY(cli_check_distinct(path, cli_value(call, CLI_AIPP)));
    SA_TRY(cli_check_distinct(path, cli_value(call, CLI_SOURCE)));
    SA_TRY(cli_check_distinct(path, cli_value(call, CLI_KEEP_DTYPE)));
    for (size_t i = 0; i < inputs->count; i++)
        SA_TRY(cli_check_distinct(path, inputs->items[i]));
    return ACL_SUCCESS;
}

static aclError check_outputs(const cli_call *call, const cli_paths *inputs)
{
    const char *list = cli_value(call, CLI_OUTPUT), *chart = cli_value(call, CLI_CHART);
    if (chart && !cli_has_extension(chart, ".svg"))
        return CLI_MISUSE("--chart is \"%s\"; it must end in .svg", chart);
    if (list && cli_has_extension(list, ".svg"))
        return CLI_MISUSE("-o is \"%s\", but it names the list of nodes; give the chart as --chart",
                          list);
    SA_TRY(check_output(call, list, inputs));
    return check_output(call, chart, inputs);
}

// Leaves each job with its fp32 results.
static aclError run_references(cli_study *self, const cli_paths *paths)
{
    const size_t count = cli_job_count(&self->session, paths);
    if (!(self->jobs = sa_calloc(count, sizeof *self->jobs)))
        return CLI_NO_MEMORY();
    while (self->job_count < count) {
        cli_progress("reading input", self->job_count, count);
        cli_job *job = &self->jobs[self->job_count];
        *job = cli_job_at(&self->session, paths, self->job_count++);
        SA_TRY(cli_job_run(&self->session, job));
    }
    return ACL_SUCCESS;
}

static aclError prepare_tables(cli_study *self)
{
    const size_t count = self->rounding->node_count;
    self->output_errors =
        sa_calloc(self->session.signature->output_count, sizeof *self->output_errors);
    self->nodes = sa_calloc(count, sizeof *self->nodes);
    self->given = sa_calloc(count, sizeof(bool));
    self->listed = sa_calloc(count, sizeof(bool));
    if (!self->output_errors || !self->nodes || !self->given || !self->listed ||
        self->given_list.failed)
        return CLI_NO_MEMORY();
    if (cli_value(self->session.call, CLI_KEEP_DTYPE))
        sa_rounding_warn_of_unknown_nodes(self->rounding, &self->given_list);
    sa_rounding_keep(self->rounding, sa_buffer_text(&self->given_list));
    for (size_t i = 0; i < count; i++)
        self->given[i] = self->rounding->nodes[i].is_kept;
    return ACL_SUCCESS;
}

static aclError save(const cli_study *self, cli_option option,
                     void (*write)(const cli_study *, sa_buffer *))
{
    const char *path = cli_value(self->session.call, option);
    if (!path)
        return ACL_SUCCESS;
    sa_buffer content = {0};
    write(self, &content);
    return sa_file_save(path, &content);
}

static aclError study_and_report(cli_study *self)
{
    SA_TRY(sa_model_rounding(self->session.model_id, &self->rounding));
    SA_TRY(prepare_tables(self));
    SA_TRY(cli_study_measure(self));
    if (!cli_study_passes(self))
        SA_TRY(cli_study_find_list(self));
    if (cli_study_passes(self) || self->has_list)
        SA_TRY(save(self, CLI_OUTPUT, cli_study_write_list));
    else if (cli_value(self->session.call, CLI_OUTPUT))
        cli_note("note: no list helps, so -o writes none");
    SA_TRY(save(self, CLI_CHART, cli_study_write_chart));
    cli_progress_clear();
    (cli_value(self->session.call, CLI_JSON) ? cli_study_json : cli_study_print)(self);
    return ACL_SUCCESS;
}

static aclError run_study(cli_study *self, cli_paths *paths)
{
    SA_TRY(cli_session_prepare(&self->session, paths));
    SA_TRY(read_options(self));
    SA_TRY(check_outputs(self->session.call, paths));
    SA_TRY(cli_session_load(&self->session, SA_AS_MODEL));
    SA_TRY(run_references(self, paths));
    SA_TRY(cli_session_load(&self->session, SA_AS_STUDY));
    return study_and_report(self);
}

static aclError run(cli_call *call)
{
    cli_study self = {.session.call = call};
    cli_paths paths = {0};
    const aclError status = run_study(&self, &paths);
    call->exit_status = cli_study_passes(&self) ? 0 : CLI_EXIT_DIFFERENT;
    for (size_t i = 0; i < self.job_count; i++)
        cli_job_free(&self.session, &self.jobs[i]);
    void *tables[] = {self.jobs, self.output_errors, self.nodes, self.given, self.listed};
    for (size_t i = 0; i < SA_COUNT(tables); i++)
        sa_free(tables[i]);
    sa_buffer_free(&self.given_list);
    cli_paths_free(&paths);
    cli_session_end(&self.session);
    return status;
}

const cli_command cli_precision = {
    .name = "precision",
    .summary = "Finds where a model goes wrong in a chip's fp16, and the nodes to keep in fp32",
    .operands = "MODEL INPUT... [options]",
    .examples = "  softacl precision encoder.onnx ids/ masks/ -o keep.cfg --chart errors.svg\n"
                "  softacl precision resnet50.om photos/ --soc Ascend310P3\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .usage =
        (const cli_usage[]){
            {CLI_SOC, "CHIP",
             "decides whether overflows saturate; by default the .om\nfile's, and with none both "
             "ways are judged"},
            {CLI_MODE, "MODE",
             "a value of atc's precision flags; by default the .om\nfile's, or fp16"},
            {CLI_KEEP_DTYPE, "FILE", "the nodes that keep their types; by default the .om file's"},
            {CLI_TOLERANCE, "X",
             "ends with status 3 if an output's relative error is\nlarger; default 0.01"},
            {CLI_OUTPUT, "FILE", "writes the list for atc's --keep_dtype"},
            {CLI_MINIMAL, NULL, "shrinks that list as far as these inputs allow"},
            {CLI_CHART, "FILE", "draws each node's magnitude and error, as SVG"},
            {CLI_JSON, NULL, "reports as JSON, with every node"},
            CLI_USAGE_PICTURES,
            {0}},
    .run = run,
};
