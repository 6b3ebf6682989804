// Reads or writes an operand in row-major order, as values of the type that is computed in,
// whatever its own type, strides and alignment. A contiguous, aligned operand of that type is used
// where it lies.
#pragma once

#include "tensor/cursor.h"

enum { SA_TILE_BYTES = 4096 }; // Buffers of this size stay in the first-level cache.

// Converts `count` contiguous elements. One of the types is FLOAT, DOUBLE or INT64.
typedef void sa_convert_kernel(aclDataType to, void *dst, aclDataType from, const void *src,
                               size_t count);

// What phase 1 prepares for each operand.
typedef struct sa_operand {
    const sa_view *view;
    sa_nest nest;
} sa_operand;

typedef struct sa_iterator {
    sa_cursor cursor;
    aclDataType stored, computed;
    bool converts; // The types differ, or the elements are not aligned.
    sa_convert_kernel *convert;
} sa_iterator;

// The view is broadcast to the shape.
void sa_operand_init(sa_operand *operand, const sa_view *view, size_t rank, const int64_t *dims);
// `data` is the view's first element.
void sa_iterator_init(sa_iterator *self, const sa_operand *operand, uint8_t *data, size_t element,
                      aclDataType computed, sa_convert_kernel *convert);

// How many of the next elements can be used where they lie.
size_t sa_iterator_direct_count(const sa_iterator *self);
// Returns the next `count` values, which are put in `buffer` only if need be.
const void *sa_iterator_read(sa_iterator *self, void *buffer, size_t count);
// Where to compute the next `count` values: in the operand itself, or else in `buffer`.
void *sa_iterator_destination(const sa_iterator *self, void *buffer, size_t count);
// Stores the values, unless they were computed in the operand, and moves on.
void sa_iterator_write(sa_iterator *self, const void *values, size_t count);
