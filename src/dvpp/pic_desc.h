// acldvppPicDesc and acldvppBatchPicDesc.
#pragma once

#include "acl/ops/acl_dvpp.h"
#include "base/object.h"

typedef struct sa_pic_fields {
    void *data;
    acldvppPixelFormat format;
    uint32_t size, width, height, width_stride, height_stride, ret_code;
    bool has_format; // It was set or written back, and is not just the NV12 of a new description.
} sa_pic_fields;

typedef struct sa_pic_desc {
    sa_object object;
    bool in_batch; // Constant.
    sa_pic_fields fields;
} sa_pic_desc;

extern const sa_object_type sa_pic_desc_type;

// For checked mode, each field that a task may write back is a byte of its own, so that reading one
// that stays as it was is no finding. Handles lie 16 apart, which leaves room for these.
typedef enum sa_pic_key {
    SA_PIC_KEY_RET_CODE, // Every task writes this, so it also stands for the description's life.
    SA_PIC_KEY_FORMAT,
    SA_PIC_KEY_SIZE,
    SA_PIC_KEY_WIDTH,
    SA_PIC_KEY_HEIGHT,
    SA_PIC_KEY_WIDTH_STRIDE,
    SA_PIC_KEY_HEIGHT_STRIDE,
    SA_PIC_KEY_UNSET, // Any field that was 0: the description is no input until the task has run.
} sa_pic_key;

static inline const void *sa_pic_key_address(const acldvppPicDesc *handle, sa_pic_key key)
{
    return (const void *)((uintptr_t)handle + key);
}

// Constant. Destroying the batch ends its members' handles.
typedef struct sa_pic_batch {
    sa_object object;
    uint32_t count;
    acldvppPicDesc *members[];
} sa_pic_batch;

extern const sa_object_type sa_pic_batch_type;
