#include "video/encoder.h"

#include <string.h>

#include "base/error.h"
#include "base/fpenv.h"
#include "base/object.h"
#include "base/resource.h"
#include "video/avcodec.h"
#include "video/frame.h"

struct sa_video_encoder {
    sa_object object;
    sa_av_session session;
    int64_t count;
};

static bool set_rates(const sa_av_session *session, const sa_encoding_plan *plan)
{
    const uint32_t rate = plan->kilobits_per_second * 1000;
    return sa_av_set(session, "video_size", "%ux%u", plan->width, plan->height) &&
           sa_av_set(session, "pixel_format", "yuv420p") &&
           sa_av_set(session, "time_base", "1/%u", plan->frames_per_second) &&
           sa_av_set(session, "g", "%u", plan->key_frame_interval) &&
           sa_av_set(session, "bf", "0") && sa_av_set(session, "b", "%u", rate) &&
           sa_av_set(session, "maxrate", "%u", rate) && sa_av_set(session, "bufsize", "%u", rate);
}

static bool set_encoders_own(const sa_av_session *session, acldvppStreamFormat profile)
{
    static const char *const profiles[] = {"main", "baseline", "main", "high"};
    if (strcmp(session->name, "libopenh264") == 0)
        return true;
    if (!sa_av_set(session, "preset", "veryfast") || !sa_av_set(session, "tune", "zerolatency") ||
        !sa_av_set(session, "forced-idr", "1"))
        return false;
    if (profile != H265_MAIN_LEVEL)
        return sa_av_set(session, "profile", "%s", profiles[profile]) &&
               sa_av_set(session, "x264-params", "scenecut=0:cpu-independent=1");
    sa_threads_note_started();
    return sa_av_set(session, "x265-params",
                     "log-level=none:scenecut=0:open-gop=0:pools=none:frame-threads=1:info=0");
}

static void finalize_encoder(void *object)
{
    sa_av_end(&((sa_video_encoder *)object)->session);
}

aclError sa_video_encoder_open(const sa_encoding_plan *plan, sa_video_encoder **out_encoder)
{
    static const sa_object_type type = {.name = "video encoder", .finalize = finalize_encoder};
    static const char *const h264[] = {"libx264", "libopenh264", NULL}, *const h265[] = {"libx265",
                                                                                         NULL};
    SA_SCOPED sa_video_encoder *self = sa_object_new(&type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    sa_av_session *session = &self->session;
    SA_TRY(sa_av_begin(session, true, plan->profile == H265_MAIN_LEVEL ? h265 : h264));
    const sa_fpenv before = sa_fpenv_push();
    const bool opened =
        set_rates(session, plan) && set_encoders_own(session, plan->profile) && sa_av_open(session);
    sa_fpenv_pop(before);
    if (!opened)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "the encoder %s refuses %ux%u at %u frames and %u kbit a second, or has no "
                       "memory for it",
                       session->name, plan->width, plan->height, plan->frames_per_second,
                       plan->kilobits_per_second);
    *out_encoder = sa_retain(self);
    return ACL_SUCCESS;
}

static int encode(sa_video_encoder *self, const sa_image *picture, bool key_frame)
{
    enum { YUV420P = 0 }; // The first pixel format, which alone has kept its number.
    const sa_av_library *av = self->session.av;
    sa_av_frame *frame = self->session.frame;
    frame->width = (int)picture->width;
    frame->height = (int)picture->height;
    frame->format = YUV420P;
    int result = av->av_frame_get_buffer(frame, 0);
    if (result < 0)
        return result;
    sa_video_frame_split(picture, frame->data, frame->linesize);
    frame->pts = self->count++;
    *(av->avcodec_version() >> 16 < 62 ? &frame->pict_type_before_62 : &frame->pict_type_from_62) =
        key_frame ? SA_AV_PICTURE_TYPE_I : 0;
    result = av->avcodec_send_frame(self->session.context, frame);
    av->av_frame_unref(frame);
    return result < 0 ? result
                      : av->avcodec_receive_packet(self->session.context, self->session.packet);
}

aclError sa_video_encode(sa_video_encoder *self, const sa_image *picture, bool key_frame,
                         sa_buffer *out_packet)
{
    const sa_fpenv before = sa_fpenv_push();
    const int result = encode(self, picture, key_frame);
    sa_fpenv_pop(before);
    if (result < 0)
        return SA_FAIL(ACL_ERROR_FAILURE, "the encoder %s has failed with FFmpeg's code %d",
                       self->session.name, result);
    sa_av_packet *packet = self->session.packet;
    sa_buffer_append(out_packet, packet->data, (size_t)packet->size);
    self->session.av->av_packet_unref(packet);
    return out_packet->failed ? SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for the packet")
                              : ACL_SUCCESS;
}
