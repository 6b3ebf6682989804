#include "video/decoder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/fpenv.h"
#include "base/object.h"
#include "base/text.h"
#include "check/check.h"
#include "video/avcodec.h"
#include "video/packet_history.h"

enum { MOST_KEPT_BYTES = 1 << 20, MOST_ERRORS_IN_A_ROW = 64 };

struct sa_video_decoder {
    sa_object object;
    sa_codec codec;
    sa_av_session session;
    sa_decoded_sink *sink;
    void *context;
    uint64_t next;
    uint64_t waiting; // Bit i: packet `next - 1 - i` has had no outcome yet.
    sa_buffer kept;   // Packets without a slice, which go in front of the next one.
    sa_packet_history history;
    bool has_random_access, is_damaged;
};

void sa_video_misuse(const char *rule, const char *format, ...)
{
    char what[SA_MESSAGE_SIZE];
    SA_FORMAT_ARGUMENTS(what, format);
    if (!sa_check_on())
        sa_log(ACL_WARNING, "video-stream: %s; %s", what, rule);
    sa_check_finding(SA_VIDEO_STREAM, rule, "%s", what);
}

// An outcome for a packet that has already had one is dropped.
static void conclude(sa_video_decoder *self, sa_decoded outcome)
{
    const uint64_t age = self->next - 1 - outcome.number;
    if (age > SA_DECODER_MOST_DELAY || !(self->waiting >> age & 1))
        return;
    self->waiting &= ~(UINT64_C(1) << age);
    self->sink(self->context, &outcome);
}

static void fail_newest(sa_video_decoder *self, const char *cause)
{
    conclude(self, (sa_decoded){self->next - 1, .failure = cause});
}

// The numbers are those of ITU-T H.273.
static acldvppCscMatrix signalled_matrix(const sa_av_session *session)
{
    enum { BT709 = 1, BT2020 = 9, FULL_RANGE = 2 };
    int64_t space = 0, range = 0;
    session->av->av_opt_get_int(session->context, "colorspace", 0, &space);
    session->av->av_opt_get_int(session->context, "color_range", 0, &range);
    const acldvppCscMatrix wide = space == BT709    ? ACL_DVPP_CSC_MATRIX_BT709_WIDE
                                  : space == BT2020 ? ACL_DVPP_CSC_MATRIX_BT2020_WIDE
                                                    : ACL_DVPP_CSC_MATRIX_BT601_WIDE;
    return wide + (range != FULL_RANGE);
}

static void deliver(sa_video_decoder *self, const sa_av_frame *made)
{
    const char *format = self->session.av->av_get_pix_fmt_name(made->format);
    format = format ? format : "unknown";
    sa_video_frame frame = {.width = (uint32_t)made->width,
                            .height = (uint32_t)made->height,
                            .ten_bits = strcmp(format, "yuv420p10le") == 0,
                            .matrix = signalled_matrix(&self->session)};
    for (size_t i = 0; i < 3; i++) {
        frame.planes[i] = made->data[i];
        frame.strides[i] = (size_t)made->linesize[i];
    }
    char cause[96] = "";
    if (!frame.ten_bits && strcmp(format, "yuv420p") != 0 && strcmp(format, "yuvj420p") != 0)
        snprintf(cause, sizeof cause, "its pixels are %s; they must be 4:2:0, of 8 or 10 bits",
                 format);
    else if (sa_max(frame.width, frame.height) > SA_IMAGE_MAX_SIDE)
        snprintf(cause, sizeof cause, "it is %ux%u; a side may be at most %d", frame.width,
                 frame.height, SA_IMAGE_MAX_SIDE);
    conclude(self,
             (sa_decoded){(uint64_t)made->pts, *cause ? NULL : &frame, *cause ? cause : NULL});
}

static void fail_with_code(sa_video_decoder *self, int error)
{
    self->is_damaged = true;
    fail_newest(self, error == -ENOMEM ? "there is no memory to decode it"
                                       : "it is damaged or cut short, or its parameter sets or "
                                         "reference frames never came");
}

// Every packet is followed by this, so an error belongs to the newest.
static void receive_frames(sa_video_decoder *self)
{
    const sa_av_session *session = &self->session;
    for (int errors = 0; errors < MOST_ERRORS_IN_A_ROW;) {
        const int result = session->av->avcodec_receive_frame(session->context, session->frame);
        if (result == -EAGAIN || result == SA_AV_EOF)
            return;
        errors = result < 0 ? errors + 1 : 0;
        if (result < 0)
            fail_with_code(self, result);
        else
            deliver(self, session->frame);
        session->av->av_frame_unref(session->frame);
    }
}

static void feed(void *context, int64_t number, const uint8_t *data, size_t size)
{
    sa_video_decoder *self = context;
    const sa_av_session *session = &self->session;
    int result = size > INT_MAX ? -ENOMEM : session->av->av_new_packet(session->packet, (int)size);
    if (result >= 0) {
        memcpy(session->packet->data, data, size);
        session->packet->pts = number;
        result = session->av->avcodec_send_packet(session->context, session->packet);
        session->av->av_packet_unref(session->packet);
    }
    if (result < 0)
        fail_with_code(self, result);
    receive_frames(self);
}

// When FFmpeg gives up on a packet, it also loses the sound pictures that were due for display. So
// the latest packets are decoded again, with the damage concealed.
static void recover_pictures(sa_video_decoder *self)
{
    const sa_av_session *session = &self->session;
    session->av->avcodec_flush_buffers(session->context);
    sa_av_set(session, "err_detect", "0");
    sa_packets_replay(&self->history, feed, self);
    sa_av_set(session, "err_detect", "explode");
}

static void decode_picture(sa_video_decoder *self, const uint8_t *data, sa_packet_scan scan)
{
    sa_buffer *whole = &self->kept;
    sa_buffer_append(whole, data, scan.size);
    self->is_damaged = false;
    if (whole->failed) {
        fail_with_code(self, -ENOMEM);
    } else {
        sa_packets_append(&self->history, (int64_t)self->next - 1, whole->data, whole->size,
                          scan.random_access);
        feed(self, (int64_t)self->next - 1, whole->data, whole->size);
    }
    if (self->is_damaged && self->waiting && sa_packets_grant_replay(&self->history))
        recover_pictures(self);
    whole->size = 0;
    whole->failed = false;
}

static void keep(sa_video_decoder *self, const uint8_t *data, size_t size)
{
    const bool fits = size <= MOST_KEPT_BYTES - self->kept.size;
    if (fits)
        sa_buffer_append(&self->kept, data, size);
    if (!fits || self->kept.failed)
        fail_newest(self, "it has no slice, and there is no room to keep it; the limit is 1 MiB");
    else
        conclude(self, (sa_decoded){self->next - 1});
    self->kept.failed = false;
}

static void take_picture(sa_video_decoder *self, const uint8_t *data, size_t size,
                         sa_packet_scan scan)
{
    if (scan.size < size)
        sa_video_misuse("only the first is decoded; send one frame at a time",
                        "the packet holds several frames: the first ends at byte %zu of %zu",
                        scan.size, size);
    self->has_random_access |= scan.random_access;
    // Versions of FFmpeg differ in what they make of such pictures.
    if (self->codec == SA_H265 && !self->has_random_access)
        fail_newest(self, "it comes before the stream's first key frame");
    else
        decode_picture(self, data, scan);
}

static void take_packet(sa_video_decoder *self, const uint8_t *data, size_t size)
{
    const sa_packet_scan scan = sa_scan_packet(self->codec, data, size);
    if (scan.kind == SA_PACKET_PICTURE) {
        take_picture(self, data, size, scan);
    } else if (scan.kind == SA_PACKET_NO_SLICE) {
        keep(self, data, size);
    } else if (scan.kind == SA_PACKET_OTHER_CODEC) {
        sa_video_misuse("give the channel the stream's EnType",
                        "the channel decodes %s, and the "
                        "packet is %s",
                        sa_codec_name(self->codec),
                        sa_codec_name(self->codec == SA_H264 ? SA_H265 : SA_H264));
        fail_newest(self, "it is of another codec than the channel's EnType");
    } else if (scan.kind == SA_PACKET_LENGTH_PREFIXES) {
        sa_video_misuse("pass it through FFmpeg's bitstream filter h264_mp4toannexb or "
                        "hevc_mp4toannexb",
                        "the packet has an MP4 file's length prefixes");
        fail_newest(self, "it has length prefixes in place of start codes; pass it through "
                          "h264_mp4toannexb or hevc_mp4toannexb");
    } else {
        fail_newest(self, "it has no start code (00 00 01) with a valid NAL unit behind it");
    }
}

static void expire(sa_video_decoder *self, uint64_t least_age, const char *cause)
{
    for (uint64_t age = SA_DECODER_MOST_DELAY + 1; age-- > least_age;)
        conclude(self, (sa_decoded){self->next - 1 - age, .failure = cause});
}

void sa_video_decode(sa_video_decoder *self, const uint8_t *packet, size_t size)
{
    const sa_fpenv before = sa_fpenv_push();
    self->next++;
    self->waiting = self->waiting << 1 | 1;
    take_packet(self, packet, size);
    expire(self, SA_DECODER_MOST_DELAY, "it has given no picture, 32 packets later");
    sa_fpenv_pop(before);
}

void sa_video_decoder_drain(sa_video_decoder *self)
{
    const sa_fpenv before = sa_fpenv_push();
    self->session.av->avcodec_send_packet(self->session.context, NULL);
    receive_frames(self);
    self->session.av->avcodec_flush_buffers(self->session.context);
    expire(self, 0, "it has given no picture by the end of the stream");
    self->has_random_access = false;
    sa_packets_clear(&self->history);
    self->kept.size = 0;
    sa_fpenv_pop(before);
}

static void finalize_decoder(void *object)
{
    sa_video_decoder *self = object;
    sa_av_end(&self->session);
    sa_buffer_free(&self->kept);
    sa_packets_clear(&self->history);
}

aclError sa_video_decoder_open(sa_codec codec, sa_decoded_sink *sink, void *context,
                               sa_video_decoder **out_decoder)
{
    static const sa_object_type type = {.name = "video decoder", .finalize = finalize_decoder};
    SA_SCOPED sa_video_decoder *self = sa_object_new(&type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->codec = codec;
    self->sink = sink;
    self->context = context;
    sa_av_session *session = &self->session;
    SA_TRY(sa_av_begin(session, false, (const char *[]){codec == SA_H264 ? "h264" : "hevc", NULL}));
    // Without `explode`, a frame that is cut short would pass for a whole one.
    if (!sa_av_set(session, "err_detect", "explode") ||
        !sa_av_set(session, "max_pixels", "%d", SA_IMAGE_MAX_SIDE * SA_IMAGE_MAX_SIDE) ||
        !sa_av_open(session))
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "libavcodec cannot open its decoder %s", session->name);
    *out_decoder = sa_retain(self);
    return ACL_SUCCESS;
}
