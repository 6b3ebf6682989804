#include "dvpp/pic_desc.h"

#include "base/entry.h"
#include "base/fields.h"
#include "check/check.h"
#include "runtime/memory/table.h"

enum { MAX_BATCH_SIZE = 65536 };

const sa_object_type sa_pic_desc_type = {.name = "acldvppPicDesc"};

static acldvppPicDesc *open_desc(bool in_batch)
{
    sa_pic_desc *self = sa_object_new(&sa_pic_desc_type, sizeof *self);
    if (!self)
        return NULL;
    self->in_batch = in_batch;
    self->fields.format = PIXEL_FORMAT_YUV_SEMIPLANAR_420;
    return (in_batch ? sa_handle_open_own : sa_handle_open)(self);
}

acldvppPicDesc *acldvppCreatePicDesc(void)
{
    SA_ENTER_OR(NULL);
    return open_desc(false);
}

aclError acldvppDestroyPicDesc(acldvppPicDesc *picDesc)
{
    SA_ENTER();
    bool in_batch;
    SA_TRY(SA_FIELD_READ(sa_pic_desc, picDesc, "picDesc", in_batch, &in_batch));
    if (in_batch)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "picDesc belongs to a batch; only acldvppDestroyBatchPicDesc destroys it");
    sa_check_object("picDesc", SA_USE_DESTROY, picDesc);
    return sa_handle_close(picDesc, &sa_pic_desc_type, "picDesc") ? ACL_SUCCESS
                                                                  : ACL_ERROR_INVALID_PARAM;
}

aclError acldvppSetPicDescData(acldvppPicDesc *picDesc, void *value)
{
    SA_ENTER();
    sa_memory_note_address(value);
    return SA_FIELD_WRITE(sa_pic_desc, picDesc, fields.data, value);
}

SA_DEFINE_GETTER(acldvppGetPicDescData, acldvppPicDesc, picDesc, sa_pic_desc, void *, fields.data,
                 NULL)

// A field that tasks write back.
#define FIELD(Name, Value, field, key, otherwise)                                                \
    aclError acldvppSetPicDesc##Name(acldvppPicDesc *picDesc, Value value)                       \
    {                                                                                            \
        SA_ENTER();                                                                              \
        SA_TRY(SA_FIELD_WRITE(sa_pic_desc, picDesc, fields.field, value));                       \
        if ((key) == SA_PIC_KEY_FORMAT)                                                          \
            SA_TRY(SA_FIELD_WRITE(sa_pic_desc, picDesc, fields.has_format, (bool){true}));       \
        sa_check_object("picDesc", SA_USE_WRITE, sa_pic_key_address(picDesc, key));              \
        return ACL_SUCCESS;                                                                      \
    }                                                                                            \
    Value acldvppGetPicDesc##Name(const acldvppPicDesc *picDesc)                                 \
    {                                                                                            \
        SA_ENTER_OR(otherwise);                                                                  \
        Value value = otherwise;                                                                 \
        if (SA_FIELD_READ(sa_pic_desc, picDesc, "picDesc", fields.field, &value) == ACL_SUCCESS) \
            sa_check_object("picDesc", SA_USE_READ, sa_pic_key_address(picDesc, key));           \
        return value;                                                                            \
    }

FIELD(Format, acldvppPixelFormat, format, SA_PIC_KEY_FORMAT, PIXEL_FORMAT_UNKNOWN)
FIELD(Size, uint32_t, size, SA_PIC_KEY_SIZE, 0)
FIELD(Width, uint32_t, width, SA_PIC_KEY_WIDTH, 0)
FIELD(Height, uint32_t, height, SA_PIC_KEY_HEIGHT, 0)
FIELD(WidthStride, uint32_t, width_stride, SA_PIC_KEY_WIDTH_STRIDE, 0)
FIELD(HeightStride, uint32_t, height_stride, SA_PIC_KEY_HEIGHT_STRIDE, 0)
FIELD(RetCode, uint32_t, ret_code, SA_PIC_KEY_RET_CODE, 0)

static void close_members(void *object)
{
    sa_pic_batch *self = object;
    for (uint32_t i = 0; i < self->count; i++)
        sa_handle_close(self->members[i], &sa_pic_desc_type, NULL);
}

const sa_object_type sa_pic_batch_type = {.name = "acldvppBatchPicDesc", .finalize = close_members};

acldvppBatchPicDesc *acldvppCreateBatchPicDesc(uint32_t batchSize)
{
    SA_ENTER_OR(NULL);
    if (batchSize < 1 || batchSize > MAX_BATCH_SIZE)
        return SA_FAIL(NULL, "batchSize is %u; it must be from 1 to %d", batchSize, MAX_BATCH_SIZE);
    sa_pic_batch *self =
        sa_object_new(&sa_pic_batch_type, sizeof *self + batchSize * sizeof(acldvppPicDesc *));
    for (; self && self->count < batchSize; self->count++) {
        self->members[self->count] = open_desc(true);
        if (!self->members[self->count]) {
            sa_release(self);
            return NULL;
        }
    }
    return sa_handle_open(self);
}

acldvppPicDesc *acldvppGetPicDesc(acldvppBatchPicDesc *batchPicDesc, uint32_t index)
{
    SA_ENTER_OR(NULL);
    SA_SCOPED sa_pic_batch *self = sa_handle_get(batchPicDesc, &sa_pic_batch_type, "batchPicDesc");
    if (!self)
        return NULL;
    acldvppPicDesc *member =
        index < self->count
            ? self->members[index]
            : SA_FAIL(NULL, "index is %u; it must be below the batch size, %u", index, self->count);
    return member;
}

aclError acldvppDestroyBatchPicDesc(acldvppBatchPicDesc *batchPicDesc)
{
    SA_ENTER();
    SA_SCOPED sa_pic_batch *self = sa_handle_take(batchPicDesc, &sa_pic_batch_type, "batchPicDesc");
    if (!self)
        return ACL_ERROR_INVALID_PARAM;
    for (uint32_t i = 0; i < self->count; i++)
        sa_check_object("batchPicDesc", SA_USE_DESTROY, self->members[i]);
    return ACL_SUCCESS;
}
