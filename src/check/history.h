// The reads, or the writes, of one stream's tasks. Start from {0}.
#pragma once

#include "check/region.h"

typedef struct sa_past_access {
    sa_range_node node; // The region's extent.
    sa_region bytes;
    uint64_t sequence;
    sa_call call;
} sa_past_access;

typedef struct sa_history {
    sa_range_node *root;
    size_t count, count_after_pruning;
} sa_history;

// It replaces earlier accesses that it covers: whatever follows this one also follows those.
void sa_history_add(sa_history *history, const sa_region *bytes, uint64_t sequence, sa_call call);
// The latest access after `sequence` that meets `bytes`, or NULL. Extents are compared first.
const sa_past_access *sa_history_find(const sa_history *history, const sa_region *bytes,
                                      uint64_t sequence);
// Removes the accesses that lie within `range`.
void sa_history_erase(sa_history *history, sa_range range);
// Removes the accesses up to `sequence`. Unless `now`, it may leave that until more have gathered.
void sa_history_prune(sa_history *history, uint64_t sequence, bool now);
