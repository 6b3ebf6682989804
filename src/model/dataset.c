#include "model/dataset.h"

#include <string.h>

#include "base/entry.h"
#include "base/resource.h"
#include "check/check.h"
#include "onnx/status.h"
#include "runtime/data_buffer.h"

enum { MAX_BUFFERS = 1 << 16 };

static void close_desc(aclTensorDesc *desc)
{
    if (desc)
        sa_handle_close(desc, &sa_tensor_desc_type, NULL);
}

static void finalize(void *object)
{
    sa_dataset *self = object;
    for (size_t i = 0; i < self->count; i++)
        close_desc(self->slots[i].desc);
    sa_free(self->slots);
}

static const sa_object_type dataset_type = {.name = "aclmdlDataset", .finalize = finalize};

aclError sa_dataset_get(const aclmdlDataset *dataset, const char *argument, sa_dataset **out)
{
    *out = sa_handle_get(dataset, &dataset_type, argument);
    return *out ? ACL_SUCCESS : sa_handle_error(dataset);
}

// The dataset is locked. Takes over the new description, which may be NULL.
static void replace_desc(sa_dataset *self, size_t index, aclTensorDesc *desc)
{
    close_desc(self->slots[index].desc);
    self->slots[index].desc = desc;
}

aclError sa_dataset_describe(sa_dataset *self, size_t index, aclDataType type, const int64_t *dims,
                             size_t rank)
{
    sa_lock(self);
    SA_SCOPED sa_tensor_desc *old =
        sa_handle_get(self->slots[index].desc, &sa_tensor_desc_type, NULL);
    bool same = old && old->type == type && old->format == ACL_FORMAT_ND && old->rank == rank &&
                memcmp(old->dims, dims, rank * sizeof *dims) == 0;
    aclTensorDesc *desc =
        same ? NULL : sa_handle_open_own(sa_tensor_desc_new(type, rank, dims, ACL_FORMAT_ND));
    if (desc)
        replace_desc(self, index, desc);
    sa_unlock(self);
    return same || desc ? ACL_SUCCESS : SA_NO_MEMORY;
}

static aclError check_index(const sa_dataset *self, size_t index)
{
    if (index >= self->count)
        return SA_INVALID("index is %zu; it must be below the dataset's number of buffers, %zu",
                          index, self->count);
    return ACL_SUCCESS;
}

aclError sa_dataset_slot_at(const aclmdlDataset *dataset, size_t index, sa_dataset_slot *out_slot)
{
    SA_SCOPED sa_dataset *self = NULL;
    SA_TRY(sa_dataset_get(dataset, "dataset", &self));
    sa_lock(self);
    aclError status = check_index(self, index);
    if (status == ACL_SUCCESS)
        *out_slot = self->slots[index];
    sa_unlock(self);
    return status;
}

aclError sa_dataset_memory(const aclmdlDataset *dataset, size_t index, void **out_address,
                           size_t *out_size)
{
    sa_dataset_slot slot;
    SA_TRY(sa_dataset_slot_at(dataset, index, &slot));
    if (!sa_data_buffer_get(slot.buffer, "the dataset's buffer", out_address, out_size))
        return ACL_ERROR_INVALID_PARAM;
    if (!*out_address)
        return SA_INVALID("the address of the dataset's buffer %zu must not be NULL", index);
    return ACL_SUCCESS;
}

aclmdlDataset *aclmdlCreateDataset(void)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(sa_object_new(&dataset_type, sizeof(sa_dataset)));
}

aclError aclmdlDestroyDataset(const aclmdlDataset *dataset)
{
    SA_ENTER();
    sa_check_object("dataset", SA_USE_DESTROY, dataset);
    return sa_handle_destroy(dataset, &dataset_type, "dataset");
}

// The dataset is locked.
static aclError append(sa_dataset *self, aclDataBuffer *buffer)
{
    if (self->count == MAX_BUFFERS)
        return SA_INVALID("dataset has %d buffers already, which is the limit", MAX_BUFFERS);
    sa_dataset_slot *slots = sa_grow(self->slots, &self->capacity, self->count + 1, sizeof *slots);
    if (!slots)
        return SA_NO_MEMORY_FOR("another buffer in the dataset");
    self->slots = slots;
    slots[self->count++] = (sa_dataset_slot){.buffer = buffer};
    return ACL_SUCCESS;
}

aclError aclmdlAddDatasetBuffer(aclmdlDataset *dataset, aclDataBuffer *dataBuffer)
{
    SA_ENTER();
    void *address;
    size_t size;
    if (!sa_data_buffer_get(dataBuffer, "dataBuffer", &address, &size))
        return sa_handle_error(dataBuffer);
    SA_SCOPED sa_dataset *self = NULL;
    SA_TRY(sa_dataset_get(dataset, "dataset", &self));
    sa_lock(self);
    aclError status = append(self, dataBuffer);
    sa_unlock(self);
    return status;
}

size_t aclmdlGetDatasetNumBuffers(const aclmdlDataset *dataset)
{
    SA_ENTER_OR(0);
    SA_SCOPED sa_dataset *self = NULL;
    if (sa_dataset_get(dataset, "dataset", &self) != ACL_SUCCESS)
        return 0;
    sa_lock(self);
    size_t count = self->count;
    sa_unlock(self);
    return count;
}

aclDataBuffer *aclmdlGetDatasetBuffer(const aclmdlDataset *dataset, size_t index)
{
    SA_ENTER_OR(NULL);
    sa_dataset_slot slot;
    return sa_dataset_slot_at(dataset, index, &slot) == ACL_SUCCESS ? slot.buffer : NULL;
}

aclTensorDesc *aclmdlGetDatasetTensorDesc(const aclmdlDataset *dataset, size_t index)
{
    SA_ENTER_OR(NULL);
    sa_check_object("dataset", SA_USE_READ, dataset);
    sa_dataset_slot slot;
    return sa_dataset_slot_at(dataset, index, &slot) == ACL_SUCCESS ? slot.desc : NULL;
}

// The dataset is locked.
static aclError store_copy(sa_dataset *self, size_t index, const aclTensorDesc *desc)
{
    SA_TRY(check_index(self, index));
    aclTensorDesc *copy = NULL;
    if (desc) {
        sa_tensor_desc *original = sa_handle_get(desc, &sa_tensor_desc_type, "tensorDesc");
        if (!original)
            return sa_handle_error(desc);
        copy = sa_handle_open_own(sa_tensor_desc_copy(original));
        sa_release(original);
        if (!copy)
            return SA_NO_MEMORY;
    }
    replace_desc(self, index, copy);
    return ACL_SUCCESS;
}

aclError aclmdlSetDatasetTensorDesc(aclmdlDataset *dataset, aclTensorDesc *tensorDesc, size_t index)
{
    SA_ENTER();
    SA_SCOPED sa_dataset *self = NULL;
    SA_TRY(sa_dataset_get(dataset, "dataset", &self));
    sa_lock(self);
    aclError status = store_copy(self, index, tensorDesc);
    sa_unlock(self);
    return status;
}
