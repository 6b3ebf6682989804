#pragma once

#include "../repeat.h"
#include "acl/acl.h"
#include "aclnn/acl_meta.h"

static inline aclTensor *tensor_of(const view *from)
{
    if (!from->data)
        return NULL;
    return aclCreateTensor(from->shape, from->rank, from->type, from->strides, 0, ACL_FORMAT_ND,
                           NULL, 0, from->data);
}

static inline void destroy_tensors(aclTensor *const *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tensors[i])
            aclDestroyTensor(tensors[i]);
}
