#include "tensor/cursor.h"

#include <string.h>

#include "base/arith.h"
#include "tensor/dtype.h"

sa_byte_strides sa_byte_strides_of(const sa_view *view, bool nibbles)
{
    size_t size = sa_dtype_size(view->type);
    sa_byte_strides strides = {.item_size = size, .item_values = nibbles ? 2 * size : 1};
    for (size_t i = 0; i < view->rank; i++) {
        // An INT4 view is contiguous, and its strides count nibbles.
        size_t stride = (size_t)view->strides[i];
        strides.steps[i] = view->type != ACL_INT4 ? stride * size
                           : i + 1 < view->rank   ? stride / 2
                                                  : 1;
    }
    return strides;
}

void sa_nest_init(sa_nest *nest, const size_t *dims, size_t rank, const sa_byte_strides *first,
                  const sa_byte_strides *second)
{
    nest->depth = 0;
    for (size_t i = rank; i-- > 0;) {
        bool packed = i + 1 == rank && first->item_values > 1;
        sa_loop loop = {packed ? dims[i] / first->item_values : dims[i],
                        {first->steps[i], second->steps[i]}};
        if (loop.count == 1)
            continue;
        sa_loop *inner = nest->depth > 0 ? &nest->loops[nest->depth - 1] : NULL;
        if (inner && loop.steps[0] == inner->count * inner->steps[0] &&
            loop.steps[1] == inner->count * inner->steps[1])
            inner->count *= loop.count;
        else
            nest->loops[nest->depth++] = loop;
    }
    while (nest->depth < 2)
        nest->loops[nest->depth++] = (sa_loop){1, {first->item_size, second->item_size}};
}

void sa_nest_of_views(sa_nest *nest, const sa_view *first, const sa_view *second)
{
    size_t dims[SA_MAX_VIEW_RANK];
    for (size_t i = 0; i < first->rank; i++)
        dims[i] = (size_t)first->dims[i];
    sa_byte_strides strides[] = {sa_byte_strides_of(first, false),
                                 sa_byte_strides_of(second, false)};
    sa_nest_init(nest, dims, first->rank, &strides[0], &strides[1]);
}

void sa_cursor_seek(sa_cursor *cursor, size_t item)
{
    for (size_t level = 0; item > 0; level++) {
        const sa_loop *loop = &cursor->nest->loops[level];
        cursor->position.turns[level] = item % loop->count;
        if (level > 0)
            cursor->position.offsets[0] += item % loop->count * loop->steps[0];
        item /= loop->count;
    }
}

static size_t left_in_run(const sa_cursor *cursor)
{
    return cursor->nest->loops[0].count - cursor->position.turns[0];
}

size_t sa_cursor_contiguous(const sa_cursor *cursor)
{
    return cursor->nest->loops[0].steps[0] == cursor->item_size ? left_in_run(cursor) : 0;
}

uint8_t *sa_cursor_peek(const sa_cursor *cursor)
{
    return cursor->data + cursor->position.offsets[0] +
           cursor->position.turns[0] * cursor->nest->loops[0].steps[0];
}

// Returns the next item, and moves past `count` of them, which is at most left_in_run.
static uint8_t *take(sa_cursor *cursor, size_t count)
{
    sa_nd_index *position = &cursor->position;
    uint8_t *item = sa_cursor_peek(cursor);
    position->turns[0] += count;
    if (left_in_run(cursor) == 0) {
        position->turns[0] = 0;
        sa_nest_advance(cursor->nest, 1, position);
    }
    return item;
}

static inline void copy_each(uint8_t *dst, size_t dst_step, const uint8_t *src, size_t src_step,
                             size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        memmove(dst + i * dst_step, src + i * src_step, size);
}

void sa_copy_items(uint8_t *dst, size_t dst_step, const uint8_t *src, size_t src_step, size_t count,
                   size_t size)
{
    if (dst == src && dst_step == src_step)
        return;
    if (dst_step == size && src_step == size)
        memmove(dst, src, count * size);
    else if (size == 1) // Constant sizes make each copy one instruction.
        copy_each(dst, dst_step, src, src_step, count, 1);
    else if (size == 2)
        copy_each(dst, dst_step, src, src_step, count, 2);
    else if (size == 4)
        copy_each(dst, dst_step, src, src_step, count, 4);
    else if (size == 8)
        copy_each(dst, dst_step, src, src_step, count, 8);
    else
        copy_each(dst, dst_step, src, src_step, count, size);
}

uint8_t *sa_cursor_borrow(sa_cursor *cursor, size_t count)
{
    return count <= sa_cursor_contiguous(cursor) ? take(cursor, count) : NULL;
}

const uint8_t *sa_cursor_read(sa_cursor *cursor, uint8_t *buffer, size_t count)
{
    const uint8_t *in_place = sa_cursor_borrow(cursor, count);
    if (in_place)
        return in_place;
    size_t size = cursor->item_size, step = cursor->nest->loops[0].steps[0];
    for (size_t done = 0, part; done < count; done += part) {
        part = sa_min(count - done, left_in_run(cursor));
        sa_copy_items(buffer + done * size, size, take(cursor, part), step, part, size);
    }
    return buffer;
}

void sa_cursor_write(sa_cursor *cursor, const uint8_t *items, size_t count)
{
    size_t size = cursor->item_size, step = cursor->nest->loops[0].steps[0];
    for (size_t done = 0, part; done < count; done += part) {
        part = sa_min(count - done, left_in_run(cursor));
        sa_copy_items(take(cursor, part), step, items + done * size, size, part, size);
    }
}

void sa_nest_copy(const sa_nest *nest, uint8_t *dst, const uint8_t *src, size_t item_size)
{
    const sa_loop *run = &nest->loops[0];
    sa_nd_index position = {0};
    do
        sa_copy_items(dst + position.offsets[0], run->steps[0], src + position.offsets[1],
                      run->steps[1], run->count, item_size);
    while (sa_nest_advance(nest, 1, &position));
}
