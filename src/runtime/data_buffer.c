#include "runtime/data_buffer.h"

#include "base/entry.h"
#include "base/object.h"
#include "runtime/memory/table.h"

typedef struct data_buffer {
    sa_object object;
    void *data;
    size_t size;
} data_buffer;

static const sa_object_type buffer_type = {.name = "aclDataBuffer"};

bool sa_data_buffer_get(const aclDataBuffer *buffer, const char *argument, void **out_data,
                        size_t *out_size)
{
    SA_SCOPED data_buffer *self = sa_handle_get(buffer, &buffer_type, argument);
    if (!self)
        return false;
    sa_lock(self);
    *out_data = self->data;
    *out_size = self->size;
    sa_unlock(self);
    return true;
}

bool sa_data_buffer_set(aclDataBuffer *buffer, const char *argument, void *data, size_t size)
{
    SA_SCOPED data_buffer *self = sa_handle_get(buffer, &buffer_type, argument);
    if (!self)
        return false;
    sa_memory_note_address(data);
    sa_lock(self);
    self->data = data;
    self->size = size;
    sa_unlock(self);
    return true;
}

aclDataBuffer *aclCreateDataBuffer(void *data, size_t size)
{
    SA_ENTER_OR(NULL);
    data_buffer *self = sa_object_new(&buffer_type, sizeof *self);
    if (!self)
        return NULL;
    sa_memory_note_address(data);
    self->data = data;
    self->size = size;
    return sa_handle_open(self);
}

aclError aclDestroyDataBuffer(const aclDataBuffer *dataBuffer)
{
    SA_ENTER();
    return sa_handle_destroy(dataBuffer, &buffer_type, "dataBuffer");
}

aclError aclUpdateDataBuffer(aclDataBuffer *dataBuffer, void *data, size_t size)
{
    SA_ENTER();
    return sa_data_buffer_set(dataBuffer, "dataBuffer", data, size) ? ACL_SUCCESS
                                                                    : sa_handle_error(dataBuffer);
}

void *aclGetDataBufferAddr(const aclDataBuffer *dataBuffer)
{
    SA_ENTER_OR(NULL);
    void *data;
    size_t size;
    return sa_data_buffer_get(dataBuffer, "dataBuffer", &data, &size) ? data : NULL;
}

static size_t size_of(const aclDataBuffer *buffer)
{
    void *data;
    size_t size;
    return sa_data_buffer_get(buffer, "dataBuffer", &data, &size) ? size : 0;
}

size_t aclGetDataBufferSizeV2(const aclDataBuffer *dataBuffer)
{
    SA_ENTER_OR(0);
    return size_of(dataBuffer);
}

uint32_t aclGetDataBufferSize(const aclDataBuffer *dataBuffer)
{
    SA_ENTER_OR(0);
    return (uint32_t)size_of(dataBuffer);
}
