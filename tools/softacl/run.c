// softacl run
#include <stdio.h>

#include "aipp_options.h"
#include "clip.h"
#include "console.h"
#include "json.h"
#include "run.h"

enum { MAX_TOP = 1000, MAX_REPEATS = 1000000 };

static aclError do_job(cli_session *session, cli_job *job)
{
    SA_TRY(cli_job_run(session, job));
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
    cli_job_free(session, &job);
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
    if (cli_value(call, CLI_LABELS))
        SA_TRY(cli_labels_read(cli_value(call, CLI_LABELS), &session->labels));
    SA_TRY(cli_session_prepare(session, paths));
    return cli_check_outputs(session, paths);
}

static aclError run(cli_call *call)
{
    cli_session session = {.call = call, .top = 5};
    cli_paths paths = {0};
    aclError status = prepare(call, &session, &paths);
    if (status == ACL_SUCCESS)
        status = cli_session_load(&session, SA_AS_SETTINGS_SAY);
    if (status == ACL_SUCCESS)
        status = do_jobs(call, &session, &paths);
    cli_paths_free(&paths);
    cli_session_end(&session);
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
            CLI_USAGE_PICTURES,
            {0}},
    .run = run,
};
