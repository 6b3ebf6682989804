// The bytes of a strided access, kept as counts and strides and never as a list.
#pragma once

#include "base/range_tree.h"
#include "check/types.h"

// Dimensions are sorted by stride, and those that leave no gap are part of `size`.
typedef struct sa_region {
    sa_range extent; // From the first byte to the last. It is empty if there are none.
    size_t size;     // Of one run of bytes.
    size_t rank;
    struct {
        size_t count, stride;
    } dims[SA_ACCESS_MAX_RANK];
} sa_region;

sa_region sa_region_of(const sa_strided_access *access);
bool sa_regions_equal(const sa_region *a, const sa_region *b);
// The first run of bytes that both hold. It is empty if there is none.
sa_range sa_regions_meet(const sa_region *a, const sa_region *b);

// Calls `visit` for each line of the region: `count` runs, `stride` bytes apart.
typedef void sa_line_visitor(void *context, sa_range first, size_t count, size_t stride);
void sa_region_visit(const sa_region *region, sa_line_visitor *visit, void *context);

static inline sa_region sa_dense_region(sa_range range)
{
    return (sa_region){.extent = range, .size = range.end - range.start};
}

static inline bool sa_range_is_empty(sa_range range)
{
    return range.start >= range.end;
}
