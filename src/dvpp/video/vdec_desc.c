#include "dvpp/video/vdec_desc.h"

#include "base/arith.h"
#include "base/fields.h"

const sa_object_type sa_vdec_desc_type = {.name = "aclvdecChannelDesc"};
const sa_object_type sa_vdec_config_type = {.name = "aclvdecFrameConfig"};

aclvdecChannelDesc *aclvdecCreateChannelDesc(void)
{
    SA_ENTER_OR(NULL);
    sa_vdec_desc *self = sa_object_new(&sa_vdec_desc_type, sizeof *self);
    if (self)
        self->settings.format = PIXEL_FORMAT_YUV_SEMIPLANAR_420;
    return sa_handle_open(self);
}

aclError aclvdecDestroyChannelDesc(aclvdecChannelDesc *channelDesc)
{
    SA_ENTER();
    return sa_video_destroy_desc(channelDesc, &sa_vdec_desc_type);
}

bool sa_vdec_writes(uint32_t format)
{
    return format == PIXEL_FORMAT_YUV_SEMIPLANAR_420 || format == PIXEL_FORMAT_YVU_SEMIPLANAR_420 ||
           format == PIXEL_FORMAT_RGB_888 || format == PIXEL_FORMAT_BGR_888;
}

static aclError check_format(uint32_t format)
{
    return sa_vdec_writes(format)
               ? ACL_SUCCESS
               : SA_FAIL(ACL_ERROR_FORMAT_NOT_MATCH,
                         "OutPicFormat is %u; it must be " SA_VDEC_FORMATS, format);
}

#define NUMBERED(field, ...) SA_NUMBERED_FIELD(sa_vdec_desc, settings.field, __VA_ARGS__)
static const sa_numbered_field numbered_fields[] = {
    [ACL_VDEC_CSC_MATRIX_UINT32] = NUMBERED(matrix, ACL_DVPP_CSC_MATRIX_BT2020_NARROW),
    [ACL_VDEC_OUT_MODE_UINT32] = NUMBERED(out_mode, 1, "OutMode"),
    [ACL_VDEC_THREAD_ID_UINT64] = NUMBERED(thread, 0),
    [ACL_VDEC_CALLBACK_PTR] = NUMBERED(callback, 0),
    [ACL_VDEC_CHANNEL_ID_UINT32] = NUMBERED(id, 255, "ChannelId"),
    [ACL_VDEC_ENCODE_TYPE_UINT32] = NUMBERED(type, 0),
    [ACL_VDEC_OUT_PIC_FORMAT_UINT32] = NUMBERED(format, .check = check_format),
    [ACL_VDEC_OUT_PIC_WIDTH_UINT32] = NUMBERED(width, 0),
    [ACL_VDEC_OUT_PIC_HEIGHT_UINT32] = NUMBERED(height, 0),
    [ACL_VDEC_REF_FRAME_NUM_UINT32] = NUMBERED(reference_frames, 0),
    [ACL_VDEC_BIT_DEPTH_UINT32] = NUMBERED(bit_depth, 0),
};
static const sa_field_table field_table = {&sa_vdec_desc_type, numbered_fields,
                                           SA_COUNT(numbered_fields)};

SA_DEFINE_PARAM_CALLS(aclvdec, field_table)
SA_DEFINE_VIDEO_FIELD(aclvdec, OutMode, uint32_t, ACL_VDEC_OUT_MODE_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, ThreadId, uint64_t, ACL_VDEC_THREAD_ID_UINT64)
SA_DEFINE_VIDEO_FIELD(aclvdec, Callback, aclvdecCallback, ACL_VDEC_CALLBACK_PTR)
SA_DEFINE_VIDEO_FIELD(aclvdec, ChannelId, uint32_t, ACL_VDEC_CHANNEL_ID_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, EnType, acldvppStreamFormat, ACL_VDEC_ENCODE_TYPE_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, OutPicFormat, acldvppPixelFormat, ACL_VDEC_OUT_PIC_FORMAT_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, OutPicWidth, uint32_t, ACL_VDEC_OUT_PIC_WIDTH_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, OutPicHeight, uint32_t, ACL_VDEC_OUT_PIC_HEIGHT_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, RefFrameNum, uint32_t, ACL_VDEC_REF_FRAME_NUM_UINT32)
SA_DEFINE_VIDEO_FIELD(aclvdec, BitDepth, uint32_t, ACL_VDEC_BIT_DEPTH_UINT32)

aclvdecFrameConfig *aclvdecCreateFrameConfig(void)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(sa_object_new(&sa_vdec_config_type, sizeof(sa_object)));
}

aclError aclvdecDestroyFrameConfig(aclvdecFrameConfig *config)
{
    SA_ENTER();
    return !config || sa_handle_close(config, &sa_vdec_config_type, "config")
               ? ACL_SUCCESS
               : ACL_ERROR_INVALID_PARAM;
}
