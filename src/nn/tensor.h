// aclTensor, and the copy of it that an operator works with.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "aclnn/acl_meta.h"
#include "base/object.h"
#include "base/text.h"

enum { SA_MAX_VIEW_RANK = 8 }; // For operators. A tensor may have more dimensions.

// Dimensions and strides are not negative, and no element's byte offset overflows.
typedef struct sa_view {
    const char *name; // The argument, for messages. NULL for an optional tensor that was not given.
    void *base;       // The program's tensorData.
    aclDataType type;
    aclFormat format;
    size_t rank;
    size_t count;  // Elements.
    size_t offset; // Elements before the first one.
    size_t extent; // Elements from the first one to just past the last.
    // Only the first SA_MAX_VIEW_RANK are here, so check the rank first.
    int64_t dims[SA_MAX_VIEW_RANK];
    int64_t strides[SA_MAX_VIEW_RANK];
} sa_view;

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

// Rank 0 counts as one element.
static inline int64_t sa_view_last_dim(const sa_view *view)
{
    return view->rank > 0 ? view->dims[view->rank - 1] : 1;
}

// For messages: pass sa_view_shape(view).text to a %s.
static inline sa_dims_text sa_view_shape(const sa_view *view)
{
    return sa_format_dims(view->dims, view->rank);
}
