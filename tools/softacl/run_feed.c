// Reads a job's files, and finds the gear and the shapes that they fit.
#include <math.h>

#include "console.h"
#include "run.h"

static bool within_ranges(const sa_input *input, const int64_t *dims)
{
    for (size_t i = 0; i < input->shape.rank; i++)
        if (!sa_bounds_hold(input->ranges[i], dims[i]))
            return false;
    return true;
}

static bool takes_array(const sa_input *input, const sa_npy *array, int64_t *dims)
{
    size_t rank = input->shape.rank,
           missing = rank == array->rank + 1; // The batch may be left out.
    if (array->rank + missing != rank)
        return false;
    for (size_t i = 0; i < rank; i++) {
        int64_t dim = i < missing ? 1 : array->dims[i - missing];
        if (dims[i] >= 0 && dims[i] != dim)
            return false;
        dims[i] = dim;
    }
    return within_ranges(input, dims);
}

// The file's size can determine one open dim.
static bool takes_bytes(const sa_input *input, size_t size, int64_t *dims)
{
    size_t rank = input->shape.rank, open = 0, unit;
    while (open < rank && dims[open] >= 0)
        open++;
    if (open < rank)
        dims[open] = 1;
    if (!sa_tensor_bytes(input->type, dims, rank, &unit) || sa_dims_open(dims, rank))
        return false;
    if (open == rank || unit == 0)
        return size == unit;
    dims[open] = (int64_t)(size / unit);
    return size % unit == 0 && within_ranges(input, dims);
}

static aclError refuse_shape(const sa_signature *signature, size_t index, const cli_input *file)
{
    const sa_input *input = &signature->inputs[index];
    const char *label = signature->input_descs[index].label;
    size_t open = sa_count_open(&input->shape);
    sa_dims_text shape = sa_format_dims(input->shape.dims, input->shape.rank);
    const char *which = !open           ? ""
                        : input->ranged ? ", within the ranges that `softacl inspect` shows"
                                        : ", in one of the gears ";
    sa_list_text gears = open && !input->ranged ? sa_gears_text(signature) : (sa_list_text){""};
    if (file->kind == CLI_ARRAY)
        return CLI_FAIL("%.300s: the array's shape is %s; %s takes %s%s%s", file->path,
                        sa_format_dims(file->array.dims, file->array.rank).text, label, shape.text,
                        which, gears.text);
    const char *advice =
        input->shape.rank == 4 ? ". If it is an 8-bit frame, give its --format and --source" : "";
    if (!open)
        return CLI_FAIL("%.300s: it holds %zu bytes; %s takes %zu, for %s %s%s", file->path,
                        file->size, label, input->size, sa_dtype_name(input->type), shape.text,
                        advice);
    return CLI_FAIL("%.300s: its %zu bytes determine no shape of %s, which takes %s %s%s%s. A .npy "
                    "file carries its shape%s",
                    file->path, file->size, label, sa_dtype_name(input->type), shape.text, which,
                    gears.text, advice);
}

static aclError shape_tensor(const sa_signature *signature, size_t index, cli_feed *feed)
{
    const sa_input *input = &signature->inputs[index];
    const cli_input *file = &feed->file;
    if (file->kind == CLI_ARRAY && file->array.type != input->type) {
        const char *wanted = sa_npy_type_name(input->type);
        return CLI_FAIL("%.300s: the array is %s; %s takes %s, so convert it with astype",
                        file->path, sa_npy_type_name(file->array.type),
                        signature->input_descs[index].label,
                        wanted ? wanted : sa_dtype_name(input->type));
    }
    bool fits = file->kind == CLI_ARRAY ? takes_array(input, &file->array, feed->dims)
                                        : takes_bytes(input, file->size, feed->dims);
    return fits ? ACL_SUCCESS : refuse_shape(signature, index, file);
}

static aclError shape_all(const cli_session *session, cli_job *job, size_t gear)
{
    const sa_signature *signature = session->signature;
    for (size_t i = 0; i < signature->input_count; i++) {
        cli_feed *feed = &job->feeds[i];
        sa_input_dims(signature, &signature->inputs[i], gear, feed->dims);
        SA_TRY(feed->is_image ? cli_feed_shape_image(session, i, gear, feed)
                              : shape_tensor(signature, i, feed));
    }
    return ACL_SUCCESS;
}

// Of the gears that fit, the best has an array's shape, the fewest copies of a frame, and the size
// nearest to a picture's.
static double waste(const cli_session *session, const cli_job *job)
{
    double total = 0;
    for (size_t i = 0; i < session->signature->input_count; i++) {
        const cli_feed *feed = &job->feeds[i];
        sa_aipp_xy size = feed->settings.common.source;
        if (feed->is_image)
            total += (double)feed->dims[0] - (double)feed->frames;
        if (feed->is_image && cli_is_misshapen(&feed->file, &feed->settings.common))
            total += SA_AIPP_MAX_BATCH;
        if (feed->file.kind == CLI_PICTURE)
            total += fabs(log((double)size.w / feed->file.picture.width)) +
                     fabs(log((double)size.h / feed->file.picture.height));
    }
    return total;
}

// If none fits, it is the first, whose message is then given.
static size_t choose_gear(const cli_session *session, cli_job *job)
{
    size_t best = 0;
    double least = INFINITY;
    sa_capture unheard;
    sa_capture_begin(&unheard);
    for (size_t gear = 0; gear < session->signature->gear_count; gear++) {
        double wasted = shape_all(session, job, gear) == ACL_SUCCESS ? waste(session, job) : least;
        best = wasted < least ? gear : best;
        least = fmin(least, wasted);
    }
    sa_capture_end(&unheard);
    return best;
}

cli_option cli_preprocessing_option(const cli_call *call)
{
    static const cli_option options[] = {CLI_MEAN,  CLI_STD,    CLI_IMAGENET, CLI_RANGE,
                                         CLI_ORDER, CLI_SOURCE, CLI_AIPP,     CLI_END};
    return cli_first_given(call, options);
}

static bool heeds(const cli_call *call, const cli_feed *feed, cli_option option)
{
    bool is_picture = feed->file.kind == CLI_PICTURE;
    switch (option) {
    case CLI_SIZE:
        return feed->is_image;
    case CLI_AIPP:
        return feed->from_config;
    case CLI_FORMAT:
    case CLI_STANDARD:
        return is_picture || feed->from_options;
    case CLI_FIT:
    case CLI_PAD:
        return is_picture || (feed->from_options && cli_value(call, CLI_SOURCE));
    default:
        return feed->from_options;
    }
}

// Among pictures, an array that is ready for the model is no reason to refuse their options.
static aclError check_options_apply(const cli_session *session, const cli_job *job)
{
    static const cli_option options[] = {CLI_MEAN,  CLI_STD,    CLI_IMAGENET, CLI_RANGE,
                                         CLI_ORDER, CLI_SOURCE, CLI_AIPP,     CLI_FIT,
                                         CLI_PAD,   CLI_SIZE,   CLI_FORMAT,   CLI_STANDARD};
    bool has_picture = false;
    for (size_t i = 0; i < session->signature->input_count; i++)
        has_picture |= job->feeds[i].file.kind == CLI_PICTURE;
    for (size_t k = 0; k < SA_COUNT(options) && (has_picture || !session->has_pictures); k++) {
        bool applies = !cli_value(session->call, options[k]);
        for (size_t i = 0; i < session->signature->input_count; i++)
            applies |= heeds(session->call, &job->feeds[i], options[k]);
        if (!applies)
            return CLI_MISUSE("--%s would have no effect on %.400s; it is for pictures, or for "
                              "frames whose settings the options give",
                              cli_option_name(options[k]), job->name);
    }
    for (size_t i = 0; i < session->config.count && (has_picture || !session->has_pictures); i++)
        if (!job->feeds[session->config_targets[i]].from_config)
            return CLI_MISUSE("block %zu of --aipp would have no effect on %.400s, which is no "
                              "picture or frame",
                              i, job->paths[session->config_targets[i]]);
    return ACL_SUCCESS;
}

static aclError make_images(cli_session *session, cli_job *job)
{
    SA_TRY(check_options_apply(session, job));
    for (size_t i = 0; i < session->signature->input_count; i++)
        if (job->feeds[i].is_image)
            SA_TRY(cli_feed_make_image(session, i, &job->feeds[i]));
    return ACL_SUCCESS;
}

aclError cli_job_feed(cli_session *session, cli_job *job)
{
    static const cli_option frame_options[] = {CLI_AIPP, CLI_SOURCE, CLI_FORMAT, CLI_END};
    const sa_signature *signature = session->signature;
    bool frames = cli_first_given(session->call, frame_options) != CLI_END;
    for (size_t i = 0; i < signature->input_count; i++) {
        const sa_input *input = &signature->inputs[i];
        cli_feed *feed = &job->feeds[i];
        if (i == 0 && job->frame) {
            feed->file = *job->frame;
            job->frame = NULL;
        } else {
            SA_TRY(cli_input_load(job->paths[i], &feed->file));
        }
        bool bytes = feed->file.kind == CLI_RAW || feed->file.array.type == ACL_UINT8;
        feed->is_image = input->aipp || feed->file.kind == CLI_PICTURE ||
                         (frames && bytes && input->shape.rank == 4);
    }
    job->gear = choose_gear(session, job);
    SA_TRY(shape_all(session, job, job->gear));
    return make_images(session, job);
}
