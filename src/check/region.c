#include "check/region.h"

#include <string.h>

#include "base/arith.h"

sa_region sa_region_of(const sa_strided_access *access)
{
    uintptr_t start = (uintptr_t)access->address;
    sa_region self = {.extent = {start, start + access->size}, .size = access->size};
    for (size_t i = 0; i < access->rank; i++) {
        if (access->counts[i] == 0 || access->size == 0)
            return (sa_region){0};
        if (access->counts[i] == 1)
            continue;
        size_t at = self.rank++;
        for (; at > 0 && self.dims[at - 1].stride > access->strides[i]; at--)
            self.dims[at] = self.dims[at - 1];
        self.dims[at].count = access->counts[i];
        self.dims[at].stride = access->strides[i];
        self.extent.end += (access->counts[i] - 1) * access->strides[i];
    }
    while (self.rank > 0 && self.dims[0].stride <= self.size) {
        self.size += (self.dims[0].count - 1) * self.dims[0].stride;
        memmove(self.dims, self.dims + 1, --self.rank * sizeof *self.dims);
    }
    return self;
}

bool sa_regions_equal(const sa_region *a, const sa_region *b)
{
    return a->extent.start == b->extent.start && a->size == b->size && a->rank == b->rank &&
           memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) == 0;
}

static sa_range intersect(sa_range a, sa_range b)
{
    return (sa_range){sa_max(a.start, b.start), sa_min(a.end, b.end)};
}

// The first bytes in `window` of the part that has `rank` dimensions and covers `extent`.
static sa_range first_run(const sa_region *self, size_t rank, sa_range extent, sa_range window)
{
    if (rank == 0)
        return intersect(extent, window);
    size_t count = self->dims[rank - 1].count, stride = self->dims[rank - 1].stride;
    uintptr_t first_end = extent.end - (count - 1) * stride;
    sa_range best = {0};
    uintptr_t limit = window.end;
    for (size_t i = window.start < first_end ? 0 : (window.start - first_end) / stride + 1;
         i < count && extent.start + i * stride < limit; i++) {
        sa_range part = {extent.start + i * stride, first_end + i * stride};
        sa_range run = first_run(self, rank - 1, part, window);
        if (!sa_range_is_empty(run) && run.start < limit) {
            best = run;
            limit = run.start;
        }
    }
    return best;
}

static size_t common_stride(const sa_region *self, size_t divisor)
{
    for (size_t i = 0; i < self->rank; i++)
        for (size_t other = self->dims[i].stride, rest; other > 0; divisor = other, other = rest)
            rest = divisor % other;
    return divisor;
}

// Views that interleave, such as the keys and values of one fused tensor, keep to different
// remainders of a common stride. Seeing that spares a walk along them.
static bool interleave(const sa_region *a, const sa_region *b)
{
    size_t period = common_stride(b, common_stride(a, 0));
    size_t gap =
        period ? (b->extent.start % period + period - a->extent.start % period) % period : 0;
    return a->size <= gap && gap + b->size <= period;
}

sa_range sa_regions_meet(const sa_region *a, const sa_region *b)
{
    sa_range window = intersect(a->extent, b->extent);
    if (sa_range_is_empty(window) || interleave(a, b))
        return (sa_range){0};
    for (;;) {
        sa_range own = first_run(a, a->rank, a->extent, window);
        if (sa_range_is_empty(own))
            return own;
        sa_range other = first_run(b, b->rank, b->extent, (sa_range){own.start, window.end});
        if (sa_range_is_empty(other) || other.start < own.end)
            return intersect(own, other);
        window.start = other.start;
    }
}

static void visit_part(const sa_region *self, size_t rank, uintptr_t start, sa_line_visitor *visit,
                       void *context)
{
    if (rank <= 1)
        visit(context, (sa_range){start, start + self->size}, rank ? self->dims[0].count : 1,
              self->dims[0].stride);
    for (size_t i = 0; rank > 1 && i < self->dims[rank - 1].count; i++)
        visit_part(self, rank - 1, start + i * self->dims[rank - 1].stride, visit, context);
}

void sa_region_visit(const sa_region *region, sa_line_visitor *visit, void *context)
{
    visit_part(region, region->rank, region->extent.start, visit, context);
}
