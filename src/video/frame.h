// Frames as codecs hold them: three planes of YUV 4:2:0.
#pragma once

#include "base/buffer.h"
#include "image/image.h"

typedef struct sa_video_frame {
    const uint8_t *planes[3];
    size_t strides[3];
    uint32_t width, height;
    bool ten_bits;           // Each sample then has two bytes.
    acldvppCscMatrix matrix; // What the stream says, and otherwise BT.601 of narrow range.
} sa_video_frame;

// Scales the frame onto the whole of `target`, converts it by `matrix`, and clears the padding.
// `scratch` saves an allocation for each frame. Only a lack of memory makes it fail.
SA_TOOL_API aclError sa_video_frame_write(const sa_video_frame *frame, const sa_image *target,
                                          acldvppCscMatrix matrix, sa_buffer *scratch);

// Splits an NV12 or NV21 picture into planes.
void sa_video_frame_split(const sa_image *source, uint8_t *const planes[3], const int strides[3]);
