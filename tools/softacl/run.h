// The parts of softacl run. A job is one run of the model, with one file for each of its inputs.
#pragma once

#include "frame.h"
#include "labels.h"
#include "paths.h"
#include "verdict.h"

// What all the jobs share.
typedef struct cli_session {
    const cli_call *call;
    sa_signature *signature;
    bool is_initialised;
    uint32_t model_id;     // 0 until it is loaded.
    sa_aipp_config config; // From --aipp, and the input of each of its blocks.
    size_t *config_targets;
    cli_labels labels;
    int top, repeats;
    cli_limits limits;
    bool has_clips;
    bool has_pictures; // Some job has a picture, judging by the file names.
    bool noted;        // What was assumed about pictures has been said.
} cli_session;

// One input of a job.
typedef struct cli_feed {
    cli_input file;            // In the end, the bytes of the model's buffer.
    int64_t dims[SA_MAX_RANK]; // Of the graph's input, behind any AIPP.
    // For an image:
    bool is_image, channels_last;
    bool from_options, from_config; // Where its settings come from, unless the model has them.
    size_t frames;                  // In the file: the batch, or 1 to fill it with copies.
    sa_aipp_settings settings;
    cli_framing framing;
} cli_feed;

typedef struct cli_result {
    aclDataType type;
    size_t rank, count; // The count is of elements.
    int64_t dims[SA_MAX_RANK];
    uint8_t *data;
    sa_buffer saved_as;
    bool compared;
    cli_difference difference;
} cli_result;

typedef struct cli_job {
    char *const *paths;
    const char *name; // The first of those, or the model's if it has no inputs.
    cli_input
        *frame; // If set, this picture of a clip is the first input, and the job takes it over.
    const size_t *frame_number; // Set for every frame of a clip.
    cli_feed *feeds;
    size_t gear; // 0 without gears.
    cli_result *results;
    double *milliseconds; // Of the repeats, sorted.
} cli_job;

// Describes the model, and lists its jobs. Free the paths, and end the session, even after a
// failure.
aclError cli_session_prepare(cli_session *session, cli_paths *out_paths);
// It replaces the model that was loaded before.
aclError cli_session_load(cli_session *session, sa_arithmetic arithmetic);
void cli_session_end(cli_session *session);

// Feeds and executes it. Free the job even after a failure.
aclError cli_job_run(cli_session *session, cli_job *job);
void cli_job_free(const cli_session *session, cli_job *job);

// Expands the operands after the model into the paths of all jobs, end to end. Free the result even
// after a failure.
aclError cli_list_jobs(const cli_session *session, cli_paths *out_paths);
size_t cli_job_count(const cli_session *session, const cli_paths *paths);
cli_job cli_job_at(const cli_session *session, const cli_paths *paths, size_t index);

// In this order.
aclError cli_job_feed(cli_session *session, cli_job *job);
aclError cli_job_execute(const cli_session *session, cli_job *job);
aclError cli_job_compare(const cli_session *session, cli_job *job);
aclError cli_job_save(const cli_session *session, cli_job *job);
aclError cli_job_check_scores(const cli_session *session, const cli_job *job);
void cli_job_print(const cli_session *session, const cli_job *job);
void cli_job_json(const cli_session *session, const cli_job *job);

// Refuses -o and --expect if they cannot serve these jobs.
aclError cli_check_outputs(const cli_session *session, const cli_paths *paths);

// The part of cli_job_feed for inputs that get pictures or frames: the first finds the dims and
// settings in a gear, and the second makes the bytes.
aclError cli_feed_shape_image(const cli_session *session, size_t index, size_t gear,
                              cli_feed *feed);
aclError cli_feed_make_image(cli_session *session, size_t index, cli_feed *feed);

// The first one given of the options that only pictures and frames heed; --aipp comes last.
cli_option cli_preprocessing_option(const cli_call *call);

#define CLI_USAGE_PICTURES                                                               \
    {CLI_FIT, "FIT",                                                                     \
     "how a picture is brought to the size that is needed:\n"                            \
     "cover (default), crop, letterbox or stretch"},                                     \
        {CLI_PAD, "GREY", "the grey of the borders that this adds; default 114"},        \
        {CLI_SIZE, "WxH", "the size, if the model has several or leaves it open"},       \
        {CLI_FORMAT, "FORMAT", "the frames that AIPP gets:\n" SA_FRAME_FORMAT_NAMES},    \
        {CLI_STANDARD, "NAME", "their colours, if YUV: " CLI_STANDARD_NAMES},            \
        {CLI_AIPP, "CONFIG",                                                             \
         "for a model without static AIPP, the settings to use. The\n"                   \
         "options below give them instead, as in `softacl config`"},                     \
        CLI_USAGE_COLOURS,                                                               \
    {                                                                                    \
        CLI_SOURCE, "WxH", "the frames' size; 256 is torchvision's Resize(256) and crop" \
    }
