// aclvdecChannelDesc and aclvdecFrameConfig.
#pragma once

#include "dvpp/video/channel.h"

typedef struct sa_vdec_settings {
    uint64_t thread;
    aclvdecCallback callback;
    acldvppStreamFormat type;
    acldvppPixelFormat format;
    uint32_t id, matrix, out_mode;
    uint32_t width, height, reference_frames, bit_depth; // Only stored.
} sa_vdec_settings;

typedef struct sa_vdec_desc {
    sa_video_desc head;
    sa_vdec_settings settings;
} sa_vdec_desc;

extern const sa_object_type sa_vdec_desc_type, sa_vdec_config_type;

#define SA_VDEC_FORMATS "1 (NV12), 2 (NV21), 12 (RGB_888) or 13 (BGR_888)"
bool sa_vdec_writes(uint32_t format);
