// Turns each picture into one packet, with no delay. One thread may use an encoder at a time.
#pragma once

#include "base/buffer.h"
#include "image/image.h"

typedef struct sa_encoding_plan {
    acldvppStreamFormat profile;
    uint32_t width, height, key_frame_interval, frames_per_second, kilobits_per_second;
} sa_encoding_plan;

typedef struct sa_video_encoder sa_video_encoder; // An sa_object.

aclError sa_video_encoder_open(const sa_encoding_plan *plan, sa_video_encoder **out_encoder);
// `picture` is NV12 or NV21, of the plan's size.
aclError sa_video_encode(sa_video_encoder *self, const sa_image *picture, bool key_frame,
                         sa_buffer *out_packet);
