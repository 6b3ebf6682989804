#include "tensor/view.h"
#include "base/arith.h"

#include <string.h>

bool sa_broadcast_shapes(size_t *rank, int64_t dims[SA_MAX_VIEW_RANK], const sa_view *view)
{
    for (; *rank < view->rank; dims[0] = 1)
        memmove(dims + 1, dims, (*rank)++ * sizeof *dims);
    int64_t *own = dims + (*rank - view->rank);
    for (size_t i = 0; i < view->rank; i++) {
        if (own[i] == 1)
            own[i] = view->dims[i];
        else if (view->dims[i] != 1 && view->dims[i] != own[i])
            return false;
    }
    return true;
}

sa_view sa_view_broadcast(const sa_view *view, size_t rank, const int64_t *dims)
{
    sa_view wide = *view;
    wide.rank = rank;
    wide.count = 1;
    for (size_t i = 0, added = rank - view->rank; i < rank; i++) {
        wide.strides[i] = i < added || view->dims[i - added] == 1 ? 0 : view->strides[i - added];
        wide.dims[i] = dims[i];
        wide.count = sa_mul_saturating(wide.count, (size_t)dims[i]);
    }
    return wide;
}

bool sa_view_adopt_shape(sa_view *view, size_t rank, const int64_t *dims)
{
    int64_t strides[SA_MAX_VIEW_RANK];
    size_t own = 0;
    for (size_t i = 0; i <= rank; i++) {
        while (own < view->rank && view->dims[own] == 1)
            own++;
        if (i == rank)
            break;
        if (dims[i] != 1 && (own == view->rank || view->dims[own] != dims[i]))
            return false;
        strides[i] = dims[i] == 1 ? 0 : view->strides[own++];
    }
    if (own < view->rank)
        return false;
    view->rank = rank;
    memmove(view->dims, dims, rank * sizeof *dims);
    memcpy(view->strides, strides, rank * sizeof *strides);
    return true;
}

bool sa_views_match(const sa_view *a, const sa_view *b)
{
    sa_view other = *b;
    if (sa_dtype_size(a->type) != sa_dtype_size(b->type) ||
        !sa_view_adopt_shape(&other, a->rank, a->dims))
        return false;
    for (size_t i = 0; i < a->rank; i++)
        if (a->dims[i] != 1 && a->strides[i] != other.strides[i])
            return false;
    return true;
}

size_t sa_view_count(const sa_view *view, size_t first, size_t end)
{
    size_t count = 1;
    for (size_t i = first; i < end; i++)
        count = sa_mul_saturating(count, (size_t)view->dims[i]);
    return count;
}

sa_view sa_view_slice(const sa_view *view, size_t axis, int64_t start, int64_t length)
{
    sa_view part = *view;
    part.dims[axis] = length;
    part.count = sa_view_count(&part, 0, part.rank);
    if (part.count > 0)
        part.offset += (size_t)start * (size_t)view->strides[axis];
    return part;
}

sa_view sa_view_select(const sa_view *view, size_t axis, int64_t position)
{
    sa_view part = sa_view_slice(view, axis, position, 1);
    part = sa_view_move_axis(&part, axis, part.rank - 1);
    part.rank--;
    return part;
}

sa_view sa_view_unsqueeze(const sa_view *view, size_t axis)
{
    sa_view wider = *view;
    wider.dims[wider.rank] = 1;
    wider.strides[wider.rank++] = 0;
    return sa_view_move_axis(&wider, view->rank, axis);
}

sa_view sa_view_split(const sa_view *view, size_t axis, int64_t outer, int64_t inner)
{
    sa_view split = sa_view_unsqueeze(view, axis);
    split.dims[axis] = outer;
    split.dims[axis + 1] = inner;
    split.strides[axis] = (int64_t)((size_t)inner * (size_t)view->strides[axis]);
    return split;
}

sa_view sa_view_move_axis(const sa_view *view, size_t from, size_t to)
{
    sa_view moved = *view;
    for (size_t i = 0, other = 0; i < view->rank; i++) {
        other += i != to && other == from;
        size_t source = i == to ? from : other++;
        moved.dims[i] = view->dims[source];
        moved.strides[i] = view->strides[source];
    }
    return moved;
}
