// acldvppStreamDesc: a packet of coded video.
#pragma once

#include "acl/ops/acl_dvpp.h"
#include "base/object.h"

typedef struct sa_stream_fields {
    void *data;
    uint64_t timestamp;
    acldvppStreamFormat format;
    uint32_t size, ret_code;
    uint8_t eos;
} sa_stream_fields;

typedef struct sa_stream_desc {
    sa_object object;
    sa_stream_fields fields;
    bool is_encoder_output;    // Constant. It then belongs to the library.
    atomic_uint pending_sends; // Those whose callback has yet to start.
} sa_stream_desc;

extern const sa_object_type sa_stream_desc_type;
