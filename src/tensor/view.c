#include "tensor/view.h"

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
        wide.count *= (size_t)dims[i];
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
