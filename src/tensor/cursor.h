// Stepping through strided memory in row-major order.
#pragma once

#include "tensor/view.h"

// How a view's values lie in memory.
typedef struct sa_byte_strides {
    size_t item_size;               // In bytes.
    size_t item_values;             // 1, or the INT4 values in an item, along the last dimension.
    size_t steps[SA_MAX_VIEW_RANK]; // Bytes from one item to the next.
} sa_byte_strides;

// `nibbles` says that the view holds INT4 values, whether as INT4 or as INT32.
sa_byte_strides sa_byte_strides_of(const sa_view *view, bool nibbles);

typedef struct sa_loop {
    size_t count;
    size_t steps[2]; // In bytes, for each of two tensors.
} sa_loop;

// The fewest nested loops that visit a tile of items, the innermost first. There are at least two,
// if need be of one iteration.
typedef struct sa_nest {
    size_t depth;
    sa_loop loops[SA_MAX_VIEW_RANK];
} sa_nest;

// `dims` counts values. Both tensors have the same values to an item.
void sa_nest_init(sa_nest *nest, const size_t *dims, size_t rank, const sa_byte_strides *first,
                  const sa_byte_strides *second);
// For two views of one shape.
void sa_nest_of_views(sa_nest *nest, const sa_view *first, const sa_view *second);

// Steps are in bytes.
void sa_copy_items(uint8_t *dst, size_t dst_step, const uint8_t *src, size_t src_step, size_t count,
                   size_t size);
// Copies the items of the nest's second tensor to its first.
void sa_nest_copy(const sa_nest *nest, uint8_t *dst, const uint8_t *src, size_t item_size);

// A place in a nest. Start from {0}.
typedef struct sa_nd_index {
    size_t turns[SA_MAX_VIEW_RANK];
    size_t offsets[2];
} sa_nd_index;

// Advances loop `level` by one iteration, and those outside it as needed. Returns false at the end.
static inline bool sa_nest_advance(const sa_nest *nest, size_t level, sa_nd_index *position)
{
    for (; level < nest->depth; level++) {
        const sa_loop *loop = &nest->loops[level];
        bool more = ++position->turns[level] < loop->count;
        // The product wraps around, and so steps back to the loop's start.
        size_t moves = more ? 1 : 1 - loop->count;
        position->offsets[0] += moves * loop->steps[0];
        position->offsets[1] += moves * loop->steps[1];
        if (more)
            return true;
        position->turns[level] = 0;
    }
    return false;
}

// Reads or writes the items of one tensor, as if they were contiguous.
typedef struct sa_cursor {
    const sa_nest *nest;
    size_t item_size;
    uint8_t *data;
    sa_nd_index position; // The offsets leave out the innermost loop.
} sa_cursor;

// Moves a new cursor to item number `item`.
void sa_cursor_seek(sa_cursor *cursor, size_t item);

// The next item, and how many from there on are contiguous.
uint8_t *sa_cursor_peek(const sa_cursor *cursor);
size_t sa_cursor_contiguous(const sa_cursor *cursor);

// Returns the next `count` items where they lie, and moves on, if they are contiguous; else NULL.
uint8_t *sa_cursor_borrow(sa_cursor *cursor, size_t count);

// Returns the next `count` items, which are copied to `buffer` only if need be.
const uint8_t *sa_cursor_read(sa_cursor *cursor, uint8_t *buffer, size_t count);

void sa_cursor_write(sa_cursor *cursor, const uint8_t *items, size_t count);
