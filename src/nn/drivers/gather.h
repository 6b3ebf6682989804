// Copies of the slices that indices select along one dimension.
#pragma once

#include "nn/operator.h"

// Positions along dimension `axis` of `indexed`, which are read when the task runs.
typedef struct sa_indices {
    const sa_view *view;
    const sa_view *indexed;
    size_t axis;
    bool wrap; // Negative ones count from the end.
} sa_indices;

// These fail, with a message, at an index that is out of range. The first is for element `number`
// of the argument `name`.
aclError sa_index_check(const sa_indices *indices, const char *name, size_t number, int64_t index);
aclError sa_indices_check(const sa_op_run *run, const sa_indices *indices);

// `listed` is like `indices->indexed`, but has the shape of the indices in place of its `axis`.
// Both tell checked mode which slices they use, and need indices that have been checked.
void sa_gather(const sa_op_run *run, const sa_indices *indices, const sa_view *listed);
// Of equal indices, the later one wins.
void sa_scatter(const sa_op_run *run, const sa_indices *indices, const sa_view *listed);
