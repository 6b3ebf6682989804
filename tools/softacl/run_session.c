// What the commands that run a model share: its description, its inputs, and loading it.
#include "aipp_options.h"
#include "console.h"
#include "run.h"
#include "target.h"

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

aclError cli_session_prepare(cli_session *session, cli_paths *out_paths)
{
    SA_TRY(check_picture_options(session->call));
    SA_TRY(cli_describe_model(session->call->operands[0], &session->signature));
    SA_TRY(read_preprocessing(session->call, session));
    SA_TRY(cli_list_jobs(session, out_paths));
    for (size_t i = 0; i < out_paths->count; i++) {
        session->has_clips |= cli_has_extension(out_paths->items[i], CLI_CLIP_EXTENSIONS);
        session->has_pictures |=
            cli_has_extension(out_paths->items[i], CLI_PICTURE_EXTENSIONS CLI_CLIP_EXTENSIONS);
    }
    return ACL_SUCCESS;
}

aclError cli_session_load(cli_session *session, sa_arithmetic arithmetic)
{
    const char *path = session->call->operands[0];
    if (!session->is_initialised) {
        SA_TRY(aclInit(NULL));
        session->is_initialised = true;
        SA_TRY(aclrtSetDevice(0));
    }
    if (session->model_id)
        aclmdlUnload(session->model_id);
    session->model_id = 0;
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(path, &capture,
                     arithmetic == SA_AS_SETTINGS_SAY
                         ? aclmdlLoadFromFile(path, &session->model_id)
                         : sa_load_file_as(path, arithmetic, &session->model_id));
}

void cli_session_end(cli_session *session)
{
    if (session->model_id)
        aclmdlUnload(session->model_id);
    if (session->is_initialised)
        aclFinalize();
    cli_labels_free(&session->labels);
    sa_free(session->config_targets);
    sa_aipp_config_free(&session->config);
    sa_release(session->signature);
}

aclError cli_job_run(cli_session *session, cli_job *job)
{
    job->feeds = sa_calloc(session->signature->input_count, sizeof *job->feeds);
    job->results = sa_calloc(session->signature->output_count, sizeof *job->results);
    job->milliseconds = sa_calloc((size_t)session->repeats, sizeof *job->milliseconds);
    if (!job->feeds || !job->results || !job->milliseconds)
        return CLI_NO_MEMORY();
    SA_TRY(cli_job_feed(session, job));
    sa_capture capture;
    sa_capture_begin(&capture);
    return cli_about(job->name, &capture, cli_job_execute(session, job));
}

void cli_job_free(const cli_session *session, cli_job *job)
{
    const sa_signature *signature = session->signature;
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
