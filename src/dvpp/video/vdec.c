// Decoding channels.
#include <inttypes.h>

#include "base/fields.h"
#include "dvpp/accesses.h"
#include "dvpp/buffers.h"
#include "dvpp/profile.h"
#include "dvpp/video/stream_desc.h"
#include "dvpp/video/vdec_output.h"

enum { SLOTS = SA_DECODER_MOST_DELAY + 1 };

typedef struct channel {
    sa_video_channel head;
    sa_vdec_settings settings;
    struct channel *next; // Under channels_lock.

    // Under the object's lock:
    sa_video_decoder *decoder;
    sa_buffer scratch;
    uint64_t sent, newest_shown;
    sa_callback *undecided[SLOTS]; // By the packet's number. Retained, as is the next.
    sa_callback *held_back;
} channel;

typedef struct decode_send {
    sa_video_send head; // A skipped frame has no picture.
    acldvppStreamDesc *input;
    sa_stream_desc *packet; // Retained.
    uint32_t ret_code;
} decode_send;

// The channels that have taken an ID.
static pthread_mutex_t channels_lock = PTHREAD_MUTEX_INITIALIZER;
static channel *channels;

static void prepare_callback(void *argument)
{
    decode_send *self = argument;
    self->packet->pending_sends--;
    sa_video_send_start(&self->head);
    if (self->head.picture.desc)
        sa_vdec_output_write_back(&self->head, self->ret_code);
}

static void call_program(void *argument)
{
    const decode_send *self = argument;
    ((aclvdecCallback)self->head.function)(self->input, (acldvppPicDesc *)self->head.picture.handle,
                                           self->head.user);
}

static void finalize_send(void *object)
{
    decode_send *self = object;
    if (self->head.is_pending)
        self->packet->pending_sends--;
    sa_release(self->packet);
    sa_video_send_release(&self->head);
}

// Takes over `callback`, which may be NULL, and queues the one that was held back before it.
static void hold_back(channel *self, sa_callback *callback)
{
    if (self->held_back)
        sa_callback_push(self->held_back);
    sa_release(self->held_back);
    self->held_back = callback;
}

static void note_order(channel *self, uint64_t number)
{
    if (self->settings.out_mode == 1 && number < self->newest_shown)
        sa_video_misuse("a chip takes OutMode 1 only for streams without B-frames; set it to 0",
                        "the channel has OutMode 1, and the stream reorders its frames");
    self->newest_shown = number;
}

static uint32_t settle(channel *self, decode_send *sent, const sa_decoded *outcome)
{
    if (!outcome->frame && !outcome->failure)
        return SA_VDEC_NO_PICTURE;
    if (outcome->frame)
        note_order(self, outcome->number);
    sa_capture cause;
    sa_capture_begin(&cause);
    const bool failed =
        outcome->failure || (sent->head.picture.desc &&
                             sa_vdec_output_fill(&sent->head, outcome->frame, &self->settings,
                                                 &self->scratch) != ACL_SUCCESS);
    sa_capture_end(&cause);
    if (failed)
        sa_log(ACL_ERROR, "channel %u: packet %" PRIu64 " gets RetCode 1: %s", self->settings.id,
               outcome->number, outcome->failure ? outcome->failure : cause.message);
    return failed ? SA_VDEC_FAILED : 0;
}

static void take_outcome(void *context, const sa_decoded *outcome)
{
    channel *self = context;
    sa_callback *callback = self->undecided[outcome->number % SLOTS];
    self->undecided[outcome->number % SLOTS] = NULL;
    decode_send *sent = callback->argument;
    const sa_call caller = sa_call_swap(sent->head.call);
    sent->ret_code = settle(self, sent, outcome);
    sa_call_swap(caller);
    // In mode 0, programs count on a callback that comes only after their last packet.
    hold_back(self, callback);
    if (self->settings.out_mode == 1)
        hold_back(self, NULL);
}

static void end_stream(sa_video_channel *head)
{
    channel *self = (channel *)head;
    sa_video_decoder_drain(self->decoder);
    hold_back(self, NULL);
}

static void hold_buffers(decode_send *self, const sa_span *packet)
{
    SA_SCOPED sa_access_set *accesses = sa_video_send_accesses(&self->head);
    sa_accesses_add_block(accesses, packet->block->shadow);
    sa_dvpp_reads_file(accesses, packet);
    if (self->head.picture.desc)
        sa_vdec_output_describe(&self->head, accesses);
    self->head.hold = sa_check_hold(accesses);
}

static aclError decode(channel *self, sa_callback *callback, const sa_span *packet)
{
    decode_send *sent = callback->argument;
    SA_TRY(sa_dvpp_require_apart(packet, &sent->head.pixels));
    SA_TRY(sa_video_send_accept(&sent->head, &self->head));
    sent->packet->pending_sends++;
    hold_buffers(sent, packet);
    self->undecided[self->sent++ % SLOTS] = sa_retain(callback);
    sa_video_decode(self->decoder, packet->data, packet->size);
    sa_unlock(self);
    return ACL_SUCCESS;
}

static aclError open_packet(const sa_stream_fields *fields, sa_span *packet)
{
    *packet = (sa_span){"input", fields->data, fields->size, SA_READ, SA_DEVICE_REQUIRED};
    if (!fields->data || fields->size == 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "input has data %p and size %u; it must have both, or Eos", fields->data,
                       fields->size);
    return sa_span_open(packet, ACL_ERROR_INVALID_PARAM);
}

static aclError send_frame(aclvdecChannelDesc *channelDesc, acldvppStreamDesc *input, bool skips,
                           acldvppPicDesc *output, aclvdecFrameConfig *config, void *user)
{
    static const sa_object_type type = {.name = "video packet", .finalize = finalize_send};
    SA_SCOPED channel *self = sa_video_channel_of(channelDesc, &sa_vdec_desc_type);
    SA_SCOPED sa_object *known_config =
        config ? sa_handle_get(config, &sa_vdec_config_type, "config") : NULL;
    if (!self || (config && !known_config))
        return ACL_ERROR_INVALID_PARAM;
    sa_stream_fields fields;
    SA_TRY(SA_FIELD_READ(sa_stream_desc, input, "input", fields, &fields));
    if (fields.eos)
        return skips ? SA_FAIL(ACL_ERROR_FEATURE_UNSUPPORTED,
                               "input has Eos; send that with aclvdecSendFrame")
                     : sa_video_end_stream(&self->head, user);
    SA_SCOPED sa_callback *callback = sa_video_send_new(&self->head, &type, sizeof(decode_send),
                                                        prepare_callback, call_program, user);
    if (!callback)
        return ACL_ERROR_BAD_ALLOC;
    decode_send *sent = callback->argument;
    if (!(sent->packet = sa_handle_get(sent->input = input, &sa_stream_desc_type, "input")))
        return ACL_ERROR_INVALID_PARAM;
    if (!skips)
        SA_TRY(sa_vdec_output_open(&sent->head, output, &self->settings));
    sa_span packet;
    SA_TRY(open_packet(&fields, &packet));
    const aclError status = decode(self, callback, &packet);
    sa_span_close(&packet);
    return status;
}

aclError aclvdecSendFrame(aclvdecChannelDesc *channelDesc, acldvppStreamDesc *input,
                          acldvppPicDesc *output, aclvdecFrameConfig *config, void *userData)
{
    SA_ENTER();
    return send_frame(channelDesc, input, false, output, config, userData);
}

aclError aclvdecSendSkippedFrame(aclvdecChannelDesc *channelDesc, acldvppStreamDesc *input,
                                 aclvdecFrameConfig *config, void *userData)
{
    SA_ENTER();
    return send_frame(channelDesc, input, true, NULL, config, userData);
}

static bool has_same_id(const channel *other, const channel *self)
{
    const sa_callback_queue *queue = other->head.queue;
    return other->settings.id == self->settings.id && !other->head.closed &&
           !queue->context_ended && queue->context->device == self->head.queue->context->device;
}

static aclError take_id(channel *self)
{
    pthread_mutex_lock(&channels_lock);
    const channel *other = channels;
    while (other && !has_same_id(other, self))
        other = other->next;
    if (!other) {
        self->next = channels;
        channels = self;
    }
    pthread_mutex_unlock(&channels_lock);
    return other ? SA_FAIL(ACL_ERROR_INVALID_PARAM,
                           "channelDesc has ChannelId %u, which is in use on this device; each "
                           "decoding channel needs its own",
                           self->settings.id)
                 : ACL_SUCCESS;
}

static void finalize_channel(void *object)
{
    channel *self = object;
    pthread_mutex_lock(&channels_lock);
    channel **link = &channels;
    while (*link && *link != self)
        link = &(*link)->next;
    if (*link)
        *link = self->next;
    pthread_mutex_unlock(&channels_lock);
    sa_release(self->decoder);
    sa_buffer_free(&self->scratch);
    sa_video_channel_release(&self->head);
}

static void warn_of_limits(const sa_vdec_settings *settings)
{
    if (!sa_dvpp_first_generation())
        return;
    if (settings->id > 31)
        sa_check_chip_limit("ChannelId is %u, and %s takes 0 to 31", settings->id, sa_dvpp_chip());
    if (settings->matrix || settings->reference_frames || settings->bit_depth)
        sa_check_chip_limit("%s takes no CSC_MATRIX, RefFrameNum or BitDepth", sa_dvpp_chip());
}

aclError aclvdecCreateChannel(aclvdecChannelDesc *channelDesc)
{
    SA_ENTER();
    static const sa_object_type type = {.name = "decoding channel", .finalize = finalize_channel};
    SA_TRY(sa_video_require_no_channel(channelDesc, &sa_vdec_desc_type));
    SA_SCOPED channel *self = sa_object_new(&type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    const sa_vdec_settings *settings = &self->settings;
    SA_TRY(SA_FIELD_READ(sa_vdec_desc, channelDesc, "channelDesc", settings, &self->settings));
    self->head.end_stream = end_stream;
    SA_TRY(sa_video_channel_open(&self->head, settings->thread, (sa_any_function)settings->callback,
                                 settings->type));
    warn_of_limits(settings);
    SA_TRY(take_id(self));
    SA_TRY(sa_video_decoder_open(settings->type == H265_MAIN_LEVEL ? SA_H265 : SA_H264,
                                 take_outcome, self, &self->decoder));
    return sa_video_attach_channel(channelDesc, &sa_vdec_desc_type, &self->head);
}

aclError aclvdecDestroyChannel(aclvdecChannelDesc *channelDesc)
{
    SA_ENTER();
    return sa_video_destroy_channel(channelDesc, &sa_vdec_desc_type);
}
