// A set of disjoint address ranges, with look-up, insertion and removal in logarithmic time.
// Nodes are embedded in their owners, so nothing here allocates or fails. It has no lock.
#pragma once

#include <stdint.h>

typedef struct sa_range {
    uintptr_t start, end;
    struct sa_range *child[2];
} sa_range;

// `node` must not be empty, nor overlap a range of the tree.
void sa_range_insert(sa_range **root, sa_range *node);
void sa_range_remove(sa_range **root, sa_range *node);

// The range that holds `address`, or else the next one above it, or NULL.
sa_range *sa_range_at_or_above(sa_range *root, uintptr_t address);
// The range that holds `address`, or NULL.
sa_range *sa_range_find(sa_range *root, uintptr_t address);
