// Pictures and frames as inputs. A model with AIPP gets frames; for any other, AIPP runs here.
#include <math.h>
#include <string.h>

#include "aipp_options.h"
#include "console.h"
#include "run.h"
#include "target.h"

static sa_image_axes axes_of(const cli_feed *feed)
{
    return sa_axes_for(feed->channels_last);
}

static const sa_aipp_op *block_for(const cli_session *session, size_t index)
{
    for (size_t i = 0; i < session->config.count; i++)
        if (session->config_targets[i] == index)
            return &session->config.ops[i];
    return NULL;
}

static aclError find_target(const cli_session *session, size_t index, cli_feed *feed,
                            cli_target *out_target)
{
    const sa_input *input = &session->signature->inputs[index];
    const int64_t *dims = feed->dims;
    feed->channels_last = sa_input_seems_channels_last(input);
    sa_image_axes at = axes_of(feed);
    sa_aipp_target upright = {input->name, input->type, input->shape.rank,
                              .dims = {1, dims[at.c], dims[at.h], dims[at.w]}};
    sa_capture unheard;
    sa_capture_begin(&unheard);
    aclError status = sa_aipp_op_check_target(&(sa_aipp_op){.mode = SA_AIPP_STATIC}, &upright);
    sa_capture_end(&unheard);
    if (status != ACL_SUCCESS)
        return CLI_FAIL("%.300s: %s takes %s %s, which is not an image; give it a .npy file",
                        feed->file.path, session->signature->input_descs[index].label,
                        sa_dtype_name(input->type), sa_format_dims(dims, input->shape.rank).text);
    *out_target =
        (cli_target){input->type, (int)dims[at.c], {cli_side(dims[at.w]), cli_side(dims[at.h])}};
    return cli_apply_size(session->call, out_target);
}

static int32_t nearest_in(sa_bounds range, int64_t value)
{
    return cli_side(value < range.low              ? range.low
                    : sa_bounds_hold(range, value) ? value
                                                   : range.high);
}

// The size nearest to `own` that has its proportions, as far as the two ranges allow.
static sa_aipp_xy scaled_into(sa_aipp_xy own, sa_bounds width, sa_bounds height)
{
    const double across = (double)nearest_in(width, own.w) / own.w,
                 down = (double)nearest_in(height, own.h) / own.h;
    const double scale = fmin(across, down) < 1 ? fmin(across, down) : fmax(across, down);
    return (sa_aipp_xy){nearest_in(width, (int64_t)fmax(round(own.w * scale), 1)),
                        nearest_in(height, (int64_t)fmax(round(own.h * scale), 1))};
}

// A size that the model leaves open follows that of the frames.
static aclError infer_size(const cli_call *call, const sa_input *input, const cli_feed *feed,
                           cli_target *target)
{
    if (target->size.w && target->size.h)
        return ACL_SUCCESS;
    sa_frame_format format = {0};
    SA_TRY(cli_get_format(call, &format));
    sa_aipp_xy own = cli_source_size(format.format, &feed->file.picture);
    own.w += own.w == 1; // AIPP takes no single column.
    SA_TRY(cli_get_size(call, CLI_SOURCE, &own));
    if (!own.w)
        return CLI_MISUSE("the model leaves its size open; give the frames' with --source WxH");
    if (own.w > sa_aipp_fields[SA_FIELD_SOURCE].high ||
        own.h > sa_aipp_fields[SA_FIELD_SOURCE + 1].high)
        return CLI_FAIL("%.300s: the model leaves its size open, and %dx%d is too large for AIPP; "
                        "give a size with --size WxH",
                        feed->file.path, own.w, own.h);
    sa_image_axes at = axes_of(feed);
    const sa_aipp_xy fixed = target->size;
    if (fixed.w || fixed.h) { // The open side keeps the proportions.
        const double scale = fixed.w ? (double)fixed.w / own.w : (double)fixed.h / own.h;
        target->size = (sa_aipp_xy){nearest_in(input->ranges[at.w], llround(own.w * scale)),
                                    nearest_in(input->ranges[at.h], llround(own.h * scale))};
    } else {
        target->size = scaled_into(own, input->ranges[at.w], input->ranges[at.h]);
    }
    return ACL_SUCCESS;
}

static aclError find_settings(const cli_session *session, size_t index, size_t gear, cli_feed *feed,
                              cli_target *target)
{
    const cli_call *call = session->call;
    const sa_input *input = &session->signature->inputs[index];
    const sa_aipp_op *op = block_for(session, index);
    if (input->aipp && input->aipp->op.mode == SA_AIPP_STATIC) {
        feed->settings = *sa_static_settings(session->signature, input->aipp, gear);
    } else if (op) {
        feed->from_config = true;
        SA_TRY(
            cli_resolve_block(cli_value(call, CLI_AIPP), op, &feed->file, target, &feed->settings));
    } else {
        cli_aipp_options options;
        SA_TRY(infer_size(call, input, feed, target));
        SA_TRY(cli_read_aipp_options(call, feed->file.kind == CLI_PICTURE, target, &options));
        feed->settings = options.settings;
        SA_TRY(cli_choose_framing(call, &feed->settings.common, &feed->framing));
        feed->framing.format = options.format;
        feed->from_options = true;
        // With --source, AIPP does the crop, as in `softacl config`.
        if (cli_value(call, CLI_SOURCE) && feed->framing.fit == SA_FIT_CROP)
            feed->framing.fit = SA_FIT_COVER;
        return ACL_SUCCESS;
    }
    return cli_choose_framing(call, &feed->settings.common, &feed->framing);
}

aclError cli_feed_shape_image(const cli_session *session, size_t index, size_t gear, cli_feed *feed)
{
    const sa_input *input = &session->signature->inputs[index];
    cli_target target;
    SA_TRY(find_target(session, index, feed, &target));
    SA_TRY(find_settings(session, index, gear, feed, &target));
    SA_TRY(cli_count_frames(&feed->file, &feed->settings.common, &feed->frames));
    feed->dims[axes_of(feed).w] = target.size.w;
    feed->dims[axes_of(feed).h] = target.size.h;
    if (feed->dims[0] < 0)
        feed->dims[0] = nearest_in(input->ranges[0], (int64_t)feed->frames);
    if (feed->dims[0] == 0 || (feed->frames != 1 && feed->frames != (size_t)feed->dims[0]))
        return CLI_FAIL(
            "%.300s: its %zu bytes are %zu frames of %dx%d %s; the model's batch is %jd",
            feed->file.path, feed->file.size, feed->frames, feed->settings.common.source.w,
            feed->settings.common.source.h, sa_aipp_format_name(feed->settings.common.format),
            (intmax_t)feed->dims[0]);
    return ACL_SUCCESS;
}

static aclError fill_batch(cli_feed *feed)
{
    cli_input *file = &feed->file;
    size_t batch = (size_t)feed->dims[0];
    if (feed->frames == batch)
        return ACL_SUCCESS;
    uint8_t *copies = sa_calloc(batch, file->size);
    if (!copies)
        return CLI_NO_MEMORY();
    for (size_t i = 0; i < batch; i++)
        memcpy(copies + i * file->size, file->data, file->size);
    cli_input_replace(file, CLI_RAW, copies, batch * file->size);
    return ACL_SUCCESS;
}

static aclError apply_aipp(cli_feed *feed, const sa_aipp_settings *settings, sa_aipp_tensor tensor)
{
    size_t size;
    int64_t dims[4];
    sa_aipp_tensor_dims(&tensor, sa_aipp_output_size(&settings->common, &settings->every), dims);
    if (!sa_tensor_bytes(tensor.type, dims, 4, &size) || !(tensor.data = sa_malloc(size)))
        return CLI_NO_MEMORY();
    aclError status = sa_aipp_run(settings, feed->file.data, &tensor);
    cli_input_replace(&feed->file, CLI_RAW, tensor.data, size);
    return status;
}

// Does here what a program would leave to VPC, and leaves the normalisation to the model's AIPP.
static aclError fit_before_aipp(const sa_input *input, cli_feed *feed)
{
    const sa_aipp_settings whole = feed->settings;
    const bool grey = whole.common.format == ACL_YUV400_U8;
    sa_aipp_settings geometry = whole;
    geometry.common.cpadding_value = 0;
    geometry.every.own_border = true;
    for (size_t k = 0; k < 3; k++)
        geometry.every.border[k] = (float)cli_border_level(&whole, input->type, k);
    feed->settings = (sa_aipp_settings){.every = whole.every};
    feed->settings.common.format = grey ? ACL_YUV400_U8 : ACL_RGB888_U8;
    feed->settings.common.source = sa_aipp_output_size(&whole.common, &whole.every);
    feed->settings.common.cpadding_value = whole.common.cpadding_value;
    feed->settings.every.crop = feed->settings.every.resize = feed->settings.every.padding = false;
    return apply_aipp(feed, &geometry,
                      (sa_aipp_tensor){NULL, ACL_UINT8, (size_t)feed->dims[0], grey ? 1 : 3, true});
}

// A wrong guess would give wrong results and no error.
static void note_guesses(const cli_session *session, size_t index, const cli_feed *feed)
{
    const sa_frame_format *format = &feed->framing.format;
    bool built_in = session->signature->input_descs[index].role == SA_ROLE_STATIC_IMAGE;
    if (feed->from_config)
        cli_review_block(cli_value(session->call, CLI_AIPP), &feed->settings,
                         session->signature->inputs[index].type,
                         (size_t)feed->dims[axes_of(feed).c]);
    if (!built_in && !block_for(session, index))
        cli_note_default_scaling(session->call, session->signature->inputs[index].type);
    else if (feed->file.kind == CLI_PICTURE && format->swapped && !feed->settings.common.csc &&
             !cli_value(session->call, CLI_FORMAT))
        cli_note("note: AIPP's swap is on, so pictures are supplied as %s. If your program "
                 "supplies another order, give --format",
                 format->name);
}

aclError cli_feed_make_image(cli_session *session, size_t index, cli_feed *feed)
{
    const sa_input *input = &session->signature->inputs[index];
    if (!session->noted)
        note_guesses(session, index, feed);
    session->noted = true;
    SA_TRY(cli_make_frame(&feed->file, &feed->settings, &feed->framing, NULL));
    SA_TRY(fill_batch(feed));
    if (input->aipp)
        return input->aipp->op.mode == SA_AIPP_DYNAMIC && cli_needs_vpc(&feed->settings)
                   ? fit_before_aipp(input, feed)
                   : ACL_SUCCESS;
    return apply_aipp(feed, &feed->settings,
                      (sa_aipp_tensor){NULL, input->type, (size_t)feed->dims[0],
                                       (size_t)feed->dims[axes_of(feed).c], feed->channels_last});
}
