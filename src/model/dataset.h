// aclmdlDataset, for the rest of this layer.
#pragma once

#include "acl/acl_mdl.h"
#include "base/object.h"
#include "runtime/tensor_desc.h"

typedef struct sa_dataset_slot {
    aclDataBuffer *buffer;
    aclTensorDesc *desc; // The dataset's own handle, or NULL.
} sa_dataset_slot;

// The lock guards all its fields. Slots are never removed.
typedef struct sa_dataset {
    sa_object object;
    sa_dataset_slot *slots;
    size_t count, capacity;
} sa_dataset;

// Gives a new reference. `argument` is for the message.
aclError sa_dataset_get(const aclmdlDataset *dataset, const char *argument, sa_dataset **out);

// Makes the slot's description say this, unless it does already.
aclError sa_dataset_describe(sa_dataset *self, size_t index, aclDataType type, const int64_t *dims,
                             size_t rank);

// For the setters: the memory of the buffer at `index`. If there is no buffer, or its address is
// NULL, fails with ACL_ERROR_INVALID_PARAM.
aclError sa_dataset_memory(const aclmdlDataset *dataset, size_t index, void **out_address,
                           size_t *out_size);
// The same check of `index` alone.
aclError sa_dataset_slot_at(const aclmdlDataset *dataset, size_t index, sa_dataset_slot *out_slot);
