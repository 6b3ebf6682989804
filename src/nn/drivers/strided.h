// One strided run of elements, as contiguous values of the type that is computed in. Strides count
// elements.
#pragma once

#include "nn/operator.h"
#include "tensor/iterator.h"

// Returns the values, which are put in `buffer` only if need be.
const void *sa_load_run(aclDataType computed, void *buffer, aclDataType stored, const uint8_t *from,
                        size_t stride, size_t count);
// The same for FLOAT, always into `out`.
void sa_load_floats(float *out, aclDataType stored, const uint8_t *from, size_t stride,
                    size_t count);
void sa_store_floats(aclDataType stored, uint8_t *to, size_t stride, const float *values,
                     size_t count);

// Element `index` of a run of INT32 or INT64.
int64_t sa_load_index(aclDataType stored, const uint8_t *from, size_t stride, size_t index);

// An iterator over a view of the run, from its element number `element` on.
void sa_op_iterate(sa_iterator *iterator, const sa_op_run *run, const sa_operand *operand,
                   size_t element, aclDataType computed);
