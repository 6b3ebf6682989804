// aclvencChannelDesc and aclvencFrameConfig.
#pragma once

#include "dvpp/video/channel.h"
#include "video/encoder.h"

typedef struct sa_venc_settings {
    uint64_t thread;
    aclvencCallback callback;
    acldvppPixelFormat format;
    sa_encoding_plan plan; // A rate or an interval of 0 stands for its default.
    void *buffer;
    uint32_t buffer_size;
    uint32_t rate_control, most_i_to_p; // Only stored.
} sa_venc_settings;

typedef struct sa_venc_desc {
    sa_video_desc head;
    sa_venc_settings settings;
} sa_venc_desc;

typedef struct sa_venc_flags {
    uint8_t eos, key_frame;
} sa_venc_flags;

typedef struct sa_venc_config {
    sa_object object;
    sa_venc_flags flags;
} sa_venc_config;

extern const sa_object_type sa_venc_desc_type, sa_venc_config_type;
