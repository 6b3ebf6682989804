// A picture argument of a task: a copy of its description, checked, and tied to a span.
#pragma once

#include "dvpp/pic_desc.h"
#include "image/image.h"
#include "runtime/memory/span.h"

// What a finished task writes back, besides RetCode.
enum { SA_BACK_STRIDES = 1, SA_BACK_SIDES = 2, SA_BACK_FORMAT_AND_BYTES = 4 };

// Start from zeros. It must not move once its span is open.
typedef struct sa_picture {
    char name[48]; // The argument, for messages.
    const acldvppPicDesc *handle;
    sa_pic_desc *desc;   // Retained.
    sa_pic_fields given; // As they were at the call.
    // `layout` is NULL for a format that no call takes; sa_picture_open sets `data`.
    sa_image image;
    unsigned write_back;
    bool is_encoded; // It is the video encoder's input.
} sa_picture;

// Copies the description. `index` is its place in a batch, or -1.
aclError sa_picture_take(sa_picture *picture, const acldvppPicDesc *handle, const char *argument,
                         int index);
// The same for a picture to be read, whose description must be complete by now.
aclError sa_picture_take_input(sa_picture *picture, const acldvppPicDesc *handle,
                               const char *argument, int index);
void sa_picture_release(sa_picture *picture);

// The format is one that calls take, and each side is from `min_side` to SA_IMAGE_MAX_SIDE.
aclError sa_picture_check_shape(const sa_picture *picture, uint32_t min_side);
// The strides hold the picture, and the description's size holds the strides.
aclError sa_picture_check_room(const sa_picture *picture);
// Whether a side is odd along which chroma is subsampled.
bool sa_picture_splits_chroma(const sa_picture *picture);

// The one place where a picture becomes a span. It covers `bytes` of the description's size.
aclError sa_picture_open(sa_picture *picture, sa_span *span, size_t bytes, sa_access access);

// The one place where a written picture's format, size and strides become final: `image` now
// describes its bytes, unless `status` is a failure. Writes back, and sets RetCode.
void sa_picture_write_back(const sa_picture *picture, aclError status);
