// A tensor's type, shape and strides, as an operator works with them.
#pragma once

#include "base/text.h"
#include "tensor/dtype.h"

enum { SA_MAX_VIEW_RANK = 8 }; // For operators. A tensor may have more dimensions.

// Dimensions and strides are not negative, and no element's byte offset overflows.
typedef struct sa_view {
    const char *name; // The argument, for messages. NULL for an optional tensor that was not given.
    size_t index;     // Among the operator's views.
    void *base;       // The program's tensorData.
    aclDataType type;
    aclFormat format;
    size_t rank, storage_rank;
    size_t count;  // Elements.
    size_t offset; // Elements before the first one.
    size_t extent; // Elements from the first one to just past the last.
    // Only the first SA_MAX_VIEW_RANK are here, so check the rank first.
    int64_t dims[SA_MAX_VIEW_RANK];
    int64_t strides[SA_MAX_VIEW_RANK];
} sa_view;

// Rank 0 counts as one element.
static inline int64_t sa_view_last_dim(const sa_view *view)
{
    return view->rank > 0 ? view->dims[view->rank - 1] : 1;
}

// A length that may have saturated, as a dimension.
static inline int64_t sa_dim_of(size_t length)
{
    return length < INT64_MAX ? (int64_t)length : INT64_MAX;
}

// For messages: pass sa_view_shape(view).text to a %s.
static inline sa_dims_text sa_view_shape(const sa_view *view)
{
    return sa_format_dims(view->dims, view->rank);
}

// Widens `rank` and `dims` to the shape that both they and the view broadcast to, as in NumPy.
// Returns false if there is none.
bool sa_broadcast_shapes(size_t *rank, int64_t dims[SA_MAX_VIEW_RANK], const sa_view *view);
// The view with this shape, to which it broadcasts. Repeated dimensions get a stride of 0.
sa_view sa_view_broadcast(const sa_view *view, size_t rank, const int64_t *dims);
// Gives the view this shape, if that differs from its own only in dimensions of length 1.
bool sa_view_adopt_shape(sa_view *view, size_t rank, const int64_t *dims);
// Whether the two step through memory alike.
bool sa_views_match(const sa_view *a, const sa_view *b);

// These give a part of a view, or the same elements in another shape. They leave `extent` as it is.

// `length` positions of one dimension, from `start` on.
sa_view sa_view_slice(const sa_view *view, size_t axis, int64_t start, int64_t length);
// One position, without that dimension.
sa_view sa_view_select(const sa_view *view, size_t axis, int64_t position);
// A new dimension of length 1. The rank is below SA_MAX_VIEW_RANK.
sa_view sa_view_unsqueeze(const sa_view *view, size_t axis);
// One dimension as two, of which the second has length `inner`. The rank is as above.
sa_view sa_view_split(const sa_view *view, size_t axis, int64_t outer, int64_t inner);
// Dimension `from` moved to position `to`, with the others in their order.
sa_view sa_view_move_axis(const sa_view *view, size_t from, size_t to);
// The product of the dimensions from `first` up to `end`, or SIZE_MAX if that overflows.
size_t sa_view_count(const sa_view *view, size_t first, size_t end);
