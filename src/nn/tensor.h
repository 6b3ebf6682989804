// aclTensor, and the copy of it that an operator works with.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "aclnn/acl_meta.h"
#include "base/object.h"
#include "tensor/view.h"

extern const sa_object_type sa_tensor_type;

// Both return false, with a message about `argument`, if the tensor is not live.
bool sa_tensor_view(const aclTensor *tensor, const char *argument, sa_view *out_view);
bool sa_tensor_set_base(aclTensor *tensor, const char *argument, void *base);

// The status for a handle that was refused.
static inline aclnnStatus sa_nn_handle_error(const void *handle)
{
    return handle ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR;
}

// Destroying NULL succeeds.
static inline aclnnStatus sa_nn_destroy(const void *handle, const sa_object_type *type,
                                        const char *argument)
{
    return !handle || sa_handle_close(handle, type, argument) ? ACLNN_SUCCESS
                                                              : ACLNN_ERR_PARAM_INVALID;
}
