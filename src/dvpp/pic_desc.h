// acldvppPicDesc and acldvppBatchPicDesc.
#pragma once

#include "acl/ops/acl_dvpp.h"
#include "base/object.h"

typedef struct sa_pic_fields {
    void *data;
    acldvppPixelFormat format;
    uint32_t size, width, height, width_stride, height_stride, ret_code;
} sa_pic_fields;

typedef struct sa_pic_desc {
    sa_object object;
    bool in_batch; // Constant.
    sa_pic_fields fields;
} sa_pic_desc;

extern const sa_object_type sa_pic_desc_type;

// Constant. Destroying the batch ends its members' handles.
typedef struct sa_pic_batch {
    sa_object object;
    uint32_t count;
    acldvppPicDesc *members[];
} sa_pic_batch;

extern const sa_object_type sa_pic_batch_type;
