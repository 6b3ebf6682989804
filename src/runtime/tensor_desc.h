// aclTensorDesc, for the layers above.
#pragma once

#include "acl/acl_base.h"
#include "base/object.h"

// Only the name changes after creation. The other setters put a new object behind the handle.
typedef struct sa_tensor_desc {
    sa_object object;
    aclDataType type;
    aclFormat format;
    char *name; // NULL when unset.
    size_t rank;
    int64_t dims[]; // Followed by the least and the most of each.
} sa_tensor_desc;

// For sa_handle_get and its relatives.
extern const sa_object_type sa_tensor_desc_type;

// Returns a new description, to be passed to sa_handle_open; or NULL with a message.
sa_tensor_desc *sa_tensor_desc_new(aclDataType type, size_t rank, const int64_t *dims,
                                   aclFormat format);
// The same for a copy, name included.
sa_tensor_desc *sa_tensor_desc_copy(sa_tensor_desc *desc);
