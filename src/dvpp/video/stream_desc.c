#include "dvpp/video/stream_desc.h"

#include "base/fields.h"
#include "check/check.h"
#include "runtime/memory/table.h"

const sa_object_type sa_stream_desc_type = {.name = "acldvppStreamDesc"};

SA_DEFINE_CREATE(acldvppCreateStreamDesc, acldvppStreamDesc, sa_stream_desc)

aclError acldvppDestroyStreamDesc(acldvppStreamDesc *streamDesc)
{
    SA_ENTER();
    if (!streamDesc)
        return ACL_SUCCESS;
    SA_SCOPED sa_stream_desc *self = sa_handle_take(streamDesc, &sa_stream_desc_type, "streamDesc");
    if (!self)
        return ACL_ERROR_INVALID_PARAM;
    if (self->is_encoder_output)
        sa_check_finding(SA_USE_AFTER_FREE,
                         "the library destroys it when the callback returns; leave it alone",
                         "streamDesc is the encoder's output");
    else if (self->pending_sends > 0)
        sa_check_note(SA_MISSING_SYNC, "destroy it in the callback, or after the end of the stream",
                      "streamDesc was sent, and its callback will get a dead handle");
    return ACL_SUCCESS;
}

aclError acldvppSetStreamDescData(acldvppStreamDesc *streamDesc, void *value)
{
    SA_ENTER();
    sa_memory_note_address(value);
    return SA_FIELD_WRITE(sa_stream_desc, streamDesc, fields.data, value);
}

SA_DEFINE_FLAG_SETTER(acldvppSetStreamDescEos, acldvppStreamDesc, streamDesc, sa_stream_desc,
                      fields.eos)

#define GETTER(Name, Value, field)                                                              \
    SA_DEFINE_GETTER(acldvppGetStreamDesc##Name, acldvppStreamDesc, streamDesc, sa_stream_desc, \
                     Value, fields.field, 0)
#define FIELD(Name, Value, field)                                                               \
    SA_DEFINE_SETTER(acldvppSetStreamDesc##Name, acldvppStreamDesc, streamDesc, sa_stream_desc, \
                     Value, fields.field)                                                       \
    GETTER(Name, Value, field)

GETTER(Data, void *, data)
GETTER(Eos, uint8_t, eos)
FIELD(Size, uint32_t, size)
FIELD(Format, acldvppStreamFormat, format)
FIELD(Timestamp, uint64_t, timestamp)
FIELD(RetCode, uint32_t, ret_code)
