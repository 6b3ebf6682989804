// softacl run
#include <stdio.h>

#include "aipp_options.h"
#include "clip.h"
#include "console.h"
#include "json.h"
#include "run.h"
#include "target.h"

enum { MAX_TOP = 1000, MAX_REPEATS = 1000000 };

static void free_job(const sa_signature *signature, cli_job *job)
{
    for (size_t i = 0; job->feeds && i < signature->input_count; i++)
        cli_input_free(&job->feeds[i].file);
    for (size_t i = 0; job->results && i < signature->output_count; i++) {
        sa_free(job->results[i].data);
        sa_buffer_free(&job->results[i].saved_as);
    }
    if (job->frame)
        cli_input_free(job->frame);
    sa_free(job->feeds);
    sa_free(job->results);
    sa_free(job->milliseconds);
}

static aclError do_job(cli_session *session, cli_job *job)
{
    job->feeds = sa_calloc(session->signature->input_count, sizeof *job->feeds);
    job->results = sa_calloc(session->signature->output_count, sizeof *job->results);
    job->milliseconds = sa_calloc((size_t)session->repeats, sizeof *job->milliseconds);
    if (!job->feeds || !job->results || !job->milliseconds)
        return CLI_NO_MEMORY();
    SA_TRY(cli_job_feed(session, job));
    sa_capture capture;
    sa_capture_begin(&capture);
    SA_TRY(cli_about(job->name, &capture, cli_job_execute(session, job)));
    SA_TRY(cli_job_check_scores(session, job));
    SA_TRY(cli_job_compare(session, job));
    return cli_job_save(session, job);
}

static bool differs(const cli_session *session, const cli_job *job)
{
    for (size_t i = 0; i < session->signature->output_count; i++) {
        char subject[512];
        snprintf(subject, sizeof subject, "%.400s: output %zu", job->name, i);
        if (job->results[i].compared &&
            !cli_passes(&session->limits, &job->results[i].difference, subject))
            return true;
    }
    return false;
}

static void report(const cli_session *session, const cli_job *job, const char *error)
{
    if (!cli_value(session->call, CLI_JSON)) {
        if (!error)
            cli_job_print(session, job);
        return;
    }
    cli_json_object(NULL);
    cli_json_array("inputs");
    for (size_t i = 0; i < session->signature->input_count; i++)
        cli_json_string(NULL, job->paths[i]);
    cli_json_end();
    if (job->frame_number)
        cli_json_integer("frame", (int64_t)*job->frame_number);
    if (error)
        cli_json_string("error", error);
    else
        cli_job_json(session, job);
    cli_json_end();
}

typedef struct tally {
    size_t runs, failed, different;
} tally;

// A bad file is named and counted. Only a wrong command line, which would fail all, is a failure.
// `failure` is NULL, or says why the job's input could not be made.
static aclError try_job(cli_session *session, cli_job job, const char *failure, tally *outcomes)
{
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = failure ? CLI_FAIL("%s", failure) : do_job(session, &job);
    sa_capture_end(&capture);
    report(session, &job, status == ACL_SUCCESS ? NULL : capture.message);
    outcomes->runs++;
    outcomes->failed += status != ACL_SUCCESS;
    outcomes->different += status == ACL_SUCCESS && differs(session, &job);
    free_job(session->signature, &job);
    if (status == CLI_ERROR_MISUSE)
        return CLI_MISUSE("%s", capture.message);
    if (status != ACL_SUCCESS)
        cli_error(capture.message);
    return ACL_SUCCESS;
}

typedef struct clip_run {
    cli_session *session;
    cli_job job;
    tally *outcomes;
    aclError status;
} clip_run;

static bool try_frame(void *context, size_t number, cli_input *picture, const char *failure)
{
    clip_run *self = context;
    char name[PATH_MAX + 32], cause[SA_MESSAGE_SIZE];
    snprintf(name, sizeof name, "%s#%06zu", self->job.name, number);
    snprintf(cause, sizeof cause, "%.400s: %.500s", name, failure);
    cli_job job = self->job;
    job.name = name;
    job.frame = picture;
    job.frame_number = &number;
    self->status = try_job(self->session, job, picture ? NULL : cause, self->outcomes);
    return self->status == ACL_SUCCESS;
}

static aclError try_clip(cli_session *session, cli_job job, tally *outcomes)
{
    sa_standard_id standard = SA_STANDARD_COUNT;
    SA_TRY(cli_get_standard(session->call, &standard));
    clip_run self = {session, job, outcomes};
    sa_capture capture;
    sa_capture_begin(&capture);
    const aclError status = cli_clip_read(job.name, standard, try_frame, &self);
    sa_capture_end(&capture);
    if (self.status != ACL_SUCCESS)
        return CLI_MISUSE("%s", capture.message);
    return status == ACL_SUCCESS ? status : try_job(session, job, capture.message, outcomes);
}

static bool is_clip(const char *path)
{
    return cli_has_extension(path, CLI_CLIP_EXTENSIONS);
}

static aclError do_jobs(cli_call *call, cli_session *session, const cli_paths *paths)
{
    size_t count = cli_job_count(session, paths);
    bool json = cli_value(call, CLI_JSON);
    if (json) {
        cli_json_object(NULL);
        cli_json_string("model", call->operands[0]);
        cli_json_array("runs");
    }
    tally outcomes = {0};
    aclError status = ACL_SUCCESS;
    for (size_t i = 0; i < count && status == ACL_SUCCESS; i++) {
        cli_progress("run", i, count);
        const cli_job job = cli_job_at(session, paths, i);
        status = job.paths && is_clip(job.name) ? try_clip(session, job, &outcomes)
                                                : try_job(session, job, NULL, &outcomes);
    }
    if (json) {
        cli_json_end();
        cli_json_end();
    }
    if (status == ACL_SUCCESS && outcomes.runs > 1 && outcomes.failed)
        cli_note("%zu of %zu runs failed", outcomes.failed, outcomes.runs);
    call->exit_status = outcomes.failed      ? CLI_EXIT_FAILED
                        : outcomes.different ? CLI_EXIT_DIFFERENT
                                             : 0;
    return status;
}

static aclError load_and_run(cli_call *call, cli_session *session, const cli_paths *paths)
{
    SA_TRY(aclInit(NULL));
    aclError status = aclrtSetDevice(0);
    if (status == ACL_SUCCESS) {
        sa_capture capture;
        sa_capture_begin(&capture);
        status = aclmdlLoadFromFile(call->operands[0], &session->model_id);
        if (cli_about(call->operands[0], &capture, status) == ACL_SUCCESS) {
            status = do_jobs(call, session, paths);
            aclmdlUnload(session->model_id);
        }
        aclrtResetDevice(0);
    }
    aclFinalize();
    return status;
}

static aclError place_blocks(cli_session *session)
{
    SA_TRY(cli_find_targets(&session->config, session->signature, session->config_targets));
    for (size_t i = 0; i < session->config.count; i++) {
        const sa_io_desc *io = &session->signature->input_descs[session->config_targets[i]];
        if (io->role == SA_ROLE_STATIC_IMAGE)
            return CLI_FAIL("block %zu is for %s, which has static AIPP built in", i, io->label);
    }
    return ACL_SUCCESS;
}

// An option that would have no effect is refused, not passed over.
static aclError read_preprocessing(const cli_call *call, cli_session *session)
{
    const sa_signature *signature = session->signature;
    cli_option given = cli_preprocessing_option(call);
    size_t built_in = 0;
    for (size_t i = 0; i < signature->input_count; i++)
        built_in += signature->input_descs[i].role == SA_ROLE_STATIC_IMAGE;
    if (given != CLI_END && built_in > 0 && built_in == signature->input_count)
        return CLI_MISUSE("the model has static AIPP built in, which `softacl inspect` shows; "
                          "leave --%s out, or run the ONNX file",
                          cli_option_name(given));
    const char *path = cli_value(call, CLI_AIPP);
    if (!path)
        return ACL_SUCCESS;
    if (given != CLI_AIPP)
        return CLI_MISUSE("--aipp gives all the settings; leave --%s out", cli_option_name(given));
    SA_TRY(cli_read_config(path, &session->config));
    if (!(session->config_targets = sa_calloc(session->config.count, sizeof(size_t))))
        return CLI_NO_MEMORY();
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(path, &capture, place_blocks(session));
}

// Each picture reads these anew, but a wrong value is wrong whatever the inputs are.
static aclError check_picture_options(const cli_call *call)
{
    sa_aipp_xy size;
    sa_frame_format format;
    sa_standard_id standard = SA_STANDARD_JPEG;
    sa_fit fit = SA_FIT_COVER;
    int grey;
    SA_TRY(cli_get_size(call, CLI_SIZE, &size));
    SA_TRY(cli_get_format(call, &format));
    SA_TRY(cli_get_standard(call, &standard));
    SA_TRY(cli_get_fit(call, &fit));
    return cli_get_pad(call, &grey);
}

static aclError prepare(const cli_call *call, cli_session *session, cli_paths *paths)
{
    SA_TRY(cli_get_integer(call, CLI_TOP, 0, MAX_TOP, &session->top));
    SA_TRY(cli_get_integer(call, CLI_REPEAT, 1, MAX_REPEATS, &session->repeats));
    SA_TRY(cli_get_limits(call, &session->limits));
    cli_option limit = cli_first_given(call, (cli_option[]){CLI_TOLERANCE, CLI_COSINE, CLI_END});
    if (limit != CLI_END && !cli_value(call, CLI_EXPECT))
        return CLI_MISUSE("--%s needs outputs to compare with; add --expect",
                          cli_option_name(limit));
    cli_option unshown = cli_first_given(call, (cli_option[]){CLI_LABELS, CLI_SOFTMAX, CLI_END});
    if (session->top == 0 && unshown != CLI_END)
        return CLI_MISUSE("--top 0 shows no class; leave --%s out", cli_option_name(unshown));
    SA_TRY(check_picture_options(call));
    if (cli_value(call, CLI_LABELS))
        SA_TRY(cli_labels_read(cli_value(call, CLI_LABELS), &session->labels));
    SA_TRY(cli_describe_model(call->operands[0], &session->signature));
    SA_TRY(read_preprocessing(call, session));
    SA_TRY(cli_list_jobs(session, paths));
    for (size_t i = 0; i < paths->count; i++) {
        session->has_clips |= is_clip(paths->items[i]);
        session->has_pictures |=
            cli_has_extension(paths->items[i], CLI_PICTURE_EXTENSIONS CLI_CLIP_EXTENSIONS);
    }
    return cli_check_outputs(session, paths);
}

static aclError run(cli_call *call)
{
    cli_session session = {.call = call, .top = 5};
    cli_paths paths = {0};
    aclError status = prepare(call, &session, &paths);
    if (status == ACL_SUCCESS)
        status = load_and_run(call, &session, &paths);
    cli_paths_free(&paths);
    cli_labels_free(&session.labels);
    sa_free(session.config_targets);
    sa_aipp_config_free(&session.config);
    sa_release(session.signature);
    return status;
}

const cli_command cli_run = {
    .name = "run",
    .summary = "Runs a .om or ONNX file on pictures, clips, .npy or raw files, or folders",
    .operands = "MODEL INPUT... [options]",
    .examples = "  softacl run resnet50.onnx cat.jpg --imagenet --labels labels.txt --softmax\n"
                "  softacl run resnet50.om photos/ -o results/\n"
                "  softacl run bert.om ids.npy mask.npy --expect logits.npy --tolerance 1e-3\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .usage =
        (const cli_usage[]){
            {CLI_LABELS, "FILE", "the names of the classes, one on each line"},
            {CLI_TOP, "N", "how many of the best classes to show; default 5"},
            {CLI_SOFTMAX, NULL, "shows their scores as probabilities, unless they are already"},
            {CLI_OUTPUT, "DIR",
             "writes the outputs as DIR/INPUT.0.npy and so on; a single\n"
             "output may go to a name that ends in .npy"},
            {CLI_EXPECT, "FILE",
             "compares with a .npy or raw file, given once for each\n"
             "output, or with a folder that -o has written"},
            CLI_USAGE_LIMITS,
            {CLI_REPEAT, "N", "runs each input N more times, and times those runs"},
            {CLI_JSON, NULL, "reports as JSON"},
            {CLI_FIT, "FIT",
             "how a picture is brought to the size that is needed:\n"
             "cover (default), crop, letterbox or stretch"},
            {CLI_PAD, "GREY", "the grey of the borders that this adds; default 114"},
            {CLI_SIZE, "WxH", "the size, if the model has several or leaves it open"},
            {CLI_FORMAT, "FORMAT", "the frames that AIPP gets:\n" SA_FRAME_FORMAT_NAMES},
            {CLI_STANDARD, "NAME", "their colours, if YUV: " CLI_STANDARD_NAMES},
            {CLI_AIPP, "CONFIG",
             "for a model without static AIPP, the settings to use. The\n"
             "options below give them instead, as in `softacl config`"},
            CLI_USAGE_COLOURS,
            {CLI_SOURCE, "WxH", "the frames' size; 256 is torchvision's Resize(256) and crop"},
            {0}},
    .run = run,
};
