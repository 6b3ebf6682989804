#include "nn/drivers/gather.h"

#include <inttypes.h>

#include "base/arith.h"
#include "base/pool.h"
#include "nn/drivers/strided.h"

enum { INDICES_PER_TILE = 256, BYTES_PER_ITEM = 1 << 16 };

typedef struct slice_job {
    const sa_op_run *run;
    const sa_indices *indices;
    sa_operand positions;
    sa_operand places; // The first element of each slice of the listed view.
    sa_nest slice;
    bool gathers;
    size_t per_item;
} slice_job;

// Reads the indices a tile at a time.
typedef struct index_reader {
    sa_iterator iterator;
    size_t left, at, count;
    const int64_t *values;
    int64_t tile[INDICES_PER_TILE];
} index_reader;

static void start_reading(index_reader *self, const sa_op_run *run, const sa_operand *positions,
                          size_t first, size_t end)
{
    sa_op_iterate(&self->iterator, run, positions, first, ACL_INT64);
    self->left = end - first;
    self->at = self->count = 0;
}

static int64_t next_index(index_reader *self)
{
    if (self->at == self->count) {
        self->count = sa_min(self->left, INDICES_PER_TILE);
        self->values = sa_iterator_read(&self->iterator, self->tile, self->count);
        self->left -= self->count;
        self->at = 0;
    }
    return self->values[self->at++];
}

// Returns -1 for an index that is out of range.
static int64_t position_of(const sa_indices *indices, int64_t index)
{
    const int64_t length = indices->indexed->dims[indices->axis];
    if (index < 0 && indices->wrap)
        index += length;
    return index >= 0 && index < length ? index : -1;
}

aclError sa_index_check(const sa_indices *indices, const char *name, size_t number, int64_t index)
{
    const int64_t length = indices->indexed->dims[indices->axis];
    if (position_of(indices, index) >= 0)
        return ACL_SUCCESS;
    return SA_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                   "%s[%zu] is %" PRId64 "; it must be from %" PRId64 " to %" PRId64
                   ", since dimension %zu of %s has length %" PRId64 ". Nothing was written",
                   name, number, index, indices->wrap ? -length : 0, length - 1, indices->axis,
                   indices->indexed->name, length);
}

aclError sa_indices_check(const sa_op_run *run, const sa_indices *indices)
{
    const sa_view *view = indices->view;
    sa_operand positions;
    sa_operand_init(&positions, view, view->rank, view->dims);
    index_reader reader;
    start_reading(&reader, run, &positions, 0, view->count);
    for (size_t i = 0; i < view->count; i++)
        SA_TRY(sa_index_check(indices, view->name, i, next_index(&reader)));
    return ACL_SUCCESS;
}

// Neighbouring positions are noted as one slice.
static void note_slices(const slice_job *job)
{
    const sa_indices *indices = job->indices;
    const size_t count = indices->view->count;
    index_reader reader;
    start_reading(&reader, job->run, &job->positions, 0, count);
    int64_t start = 0, length = 0;
    for (size_t i = 0; i <= count; i++) {
        const int64_t position = i < count ? position_of(indices, next_index(&reader)) : -1;
        if (length > 0 && position >= start && position <= start + length) {
            length += position == start + length;
            continue;
        }
        sa_view part = sa_view_slice(indices->indexed, indices->axis, start, length);
        sa_op_note_part(job->run, &part, false);
        start = position;
        length = position >= 0;
    }
}

static void copy_slices(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const slice_job *job = context;
    const sa_view *indexed = job->indices->indexed;
    const size_t first = item * job->per_item,
                 end = sa_min(first + job->per_item, job->indices->view->count);
    const size_t size = sa_dtype_size(indexed->type),
                 step = (size_t)indexed->strides[job->indices->axis] * size;
    uint8_t *const slices = sa_op_data(job->run, indexed);
    sa_cursor places = {.nest = &job->places.nest,
                        .item_size = size,
                        .data = sa_op_data(job->run, job->places.view)};
    index_reader reader;
    start_reading(&reader, job->run, &job->positions, first, end);
    for (size_t i = first; i < end; i++) {
        places.position = (sa_nd_index){0};
        sa_cursor_seek(&places, i);
        // The program may have changed an index since it was checked.
        const int64_t position = position_of(job->indices, next_index(&reader));
        if (position < 0)
            continue;
        uint8_t *slice = slices + (size_t)position * step, *place = sa_cursor_peek(&places);
        sa_nest_copy(&job->slice, job->gathers ? place : slice, job->gathers ? slice : place, size);
    }
}

static void run_job(const sa_op_run *run, const sa_indices *indices, const sa_view *listed,
                    bool gathers)
{
    const size_t count = indices->view->count, rank = indices->view->rank;
    if (listed->count == 0)
        return;
    sa_view places = *listed, listed_slice = *listed,
            slice = sa_view_select(indices->indexed, indices->axis, 0);
    places.rank = rank;
    for (size_t i = 0; i < rank; i++) {
        places.dims[i] = listed->dims[indices->axis + i];
        places.strides[i] = listed->strides[indices->axis + i];
        listed_slice = sa_view_select(&listed_slice, indices->axis, 0);
    }
    slice_job job = {run, indices, .gathers = gathers};
    sa_operand_init(&job.positions, indices->view, rank, indices->view->dims);
    sa_operand_init(&job.places, &places, rank, places.dims);
    sa_nest_of_views(&job.slice, gathers ? &listed_slice : &slice,
                     gathers ? &slice : &listed_slice);
    if (run->accesses)
        note_slices(&job);
    job.per_item =
        gathers ? sa_div_up(BYTES_PER_ITEM, slice.count * sa_dtype_size(slice.type)) : count;
    sa_pool_run(run->workers, sa_div_up(count, job.per_item), copy_slices, &job);
}

void sa_gather(const sa_op_run *run, const sa_indices *indices, const sa_view *listed)
{
    run_job(run, indices, listed, true);
}

void sa_scatter(const sa_op_run *run, const sa_indices *indices, const sa_view *listed)
{
    run_job(run, indices, listed, false);
}
