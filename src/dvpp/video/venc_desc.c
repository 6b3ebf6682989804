#include "dvpp/video/venc_desc.h"

#include "base/arith.h"
#include "base/fields.h"

enum { LEAST_BUFFER_SIZE = 5 << 20 };

const sa_object_type sa_venc_desc_type = {.name = "aclvencChannelDesc"};
const sa_object_type sa_venc_config_type = {.name = "aclvencFrameConfig"};

aclvencChannelDesc *aclvencCreateChannelDesc(void)
{
    SA_ENTER_OR(NULL);
    sa_venc_desc *self = sa_object_new(&sa_venc_desc_type, sizeof *self);
    if (self)
        self->settings.format = PIXEL_FORMAT_YUV_SEMIPLANAR_420;
    return sa_handle_open(self);
}

aclError aclvencDestroyChannelDesc(aclvencChannelDesc *channelDesc)
{
    SA_ENTER();
    return sa_video_destroy_desc(channelDesc, &sa_venc_desc_type);
}

static aclError check_format(uint32_t format)
{
    if (format != PIXEL_FORMAT_YUV_SEMIPLANAR_420 && format != PIXEL_FORMAT_YVU_SEMIPLANAR_420)
        return SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH,
                       "PicFormat is %u; it must be 1 (NV12) or 2 (NV21)", format);
    return ACL_SUCCESS;
}

static aclError check_buffer_size(uint32_t size)
{
    if (size < LEAST_BUFFER_SIZE)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "BufSize is %u; it must be at least %d, which is 5 MiB", size,
                       LEAST_BUFFER_SIZE);
    return ACL_SUCCESS;
}

#define NUMBERED(field, ...) SA_NUMBERED_FIELD(sa_venc_desc, settings.field, __VA_ARGS__)
static const sa_numbered_field numbered_fields[] = {
    [ACL_VENC_THREAD_ID_UINT64] = NUMBERED(thread, 0),
    [ACL_VENC_CALLBACK_PTR] = NUMBERED(callback, 0),
    [ACL_VENC_PIXEL_FORMAT_UINT32] = NUMBERED(format, .check = check_format),
    [ACL_VENC_ENCODE_TYPE_UINT32] = NUMBERED(plan.profile, 0),
    [ACL_VENC_PIC_WIDTH_UINT32] = NUMBERED(plan.width, 0),
    [ACL_VENC_PIC_HEIGHT_UINT32] = NUMBERED(plan.height, 0),
    [ACL_VENC_KEY_FRAME_INTERVAL_UINT32] = NUMBERED(plan.key_frame_interval, 0),
    [ACL_VENC_BUF_ADDR_PTR] = NUMBERED(buffer, 0),
    [ACL_VENC_BUF_SIZE_UINT32] = NUMBERED(buffer_size, .check = check_buffer_size),
    [ACL_VENC_RC_MODE_UINT32] = NUMBERED(rate_control, 2, "RcMode"),
    [ACL_VENC_SRC_RATE_UINT32] = NUMBERED(plan.frames_per_second, 0),
    [ACL_VENC_MAX_BITRATE_UINT32] = NUMBERED(plan.kilobits_per_second, 0),
    [ACL_VENC_MAX_IP_PROP_UINT32] = NUMBERED(most_i_to_p, 0),
};
static const sa_field_table field_table = {&sa_venc_desc_type, numbered_fields,
                                           SA_COUNT(numbered_fields)};

SA_DEFINE_PARAM_CALLS(aclvenc, field_table)
SA_DEFINE_VIDEO_FIELD(aclvenc, ThreadId, uint64_t, ACL_VENC_THREAD_ID_UINT64)
SA_DEFINE_VIDEO_FIELD(aclvenc, Callback, aclvencCallback, ACL_VENC_CALLBACK_PTR)
SA_DEFINE_VIDEO_FIELD(aclvenc, PicFormat, acldvppPixelFormat, ACL_VENC_PIXEL_FORMAT_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, EnType, acldvppStreamFormat, ACL_VENC_ENCODE_TYPE_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, PicWidth, uint32_t, ACL_VENC_PIC_WIDTH_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, PicHeight, uint32_t, ACL_VENC_PIC_HEIGHT_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, KeyFrameInterval, uint32_t, ACL_VENC_KEY_FRAME_INTERVAL_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, BufAddr, void *, ACL_VENC_BUF_ADDR_PTR)
SA_DEFINE_VIDEO_FIELD(aclvenc, BufSize, uint32_t, ACL_VENC_BUF_SIZE_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, RcMode, uint32_t, ACL_VENC_RC_MODE_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, SrcRate, uint32_t, ACL_VENC_SRC_RATE_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvenc, MaxBitRate, uint32_t, ACL_VENC_MAX_BITRATE_UINT32)

uint32_t aclvencGetChannelDescChannelId(const aclvencChannelDesc *channelDesc)
{
    SA_ENTER_OR(0);
    sa_release(sa_handle_get(channelDesc, &sa_venc_desc_type, "channelDesc"));
    return 0; // Encoding channels have no ID.
}

SA_DEFINE_CREATE(aclvencCreateFrameConfig, aclvencFrameConfig, sa_venc_config)

aclError aclvencDestroyFrameConfig(aclvencFrameConfig *config)
{
    SA_ENTER();
    return !config || sa_handle_close(config, &sa_venc_config_type, "config")
               ? ACL_SUCCESS
               : ACL_ERROR_INVALID_PARAM;
}

#define FLAG(Name, field)                                                                          \
    SA_DEFINE_FLAG_SETTER(aclvencSetFrameConfig##Name, aclvencFrameConfig, config, sa_venc_config, \
                          flags.field)                                                             \
    SA_DEFINE_GETTER(aclvencGetFrameConfig##Name, aclvencFrameConfig, config, sa_venc_config,      \
                     uint8_t, flags.field, 0)

FLAG(Eos, eos)
FLAG(ForceIFrame, key_frame)
