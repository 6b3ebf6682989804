// A map from bytes to the last use of each. Neighbours with the same use share one node.
// Start from {0}. If memory runs out, checked mode gives up.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/call.h"
#include "base/range_tree.h"

// The addresses from `start` up to, but without, `end`.
typedef struct sa_region {
    uintptr_t start, end;
} sa_region;

#define SA_EVERYWHERE ((sa_region){0, UINTPTR_MAX})

typedef struct sa_last_use {
    uint64_t sequence;
    sa_call call;
} sa_last_use;

typedef struct sa_byte_run {
    sa_range range;
    sa_last_use use;
} sa_byte_run;

typedef struct sa_byte_map {
    sa_range *root;
    size_t run_count;
} sa_byte_map;

void sa_byte_map_set(sa_byte_map *map, sa_region bytes, sa_last_use use);
void sa_byte_map_erase(sa_byte_map *map, sa_region bytes);
// Erases the runs whose sequence is at most `sequence`.
void sa_byte_map_erase_up_to(sa_byte_map *map, uint64_t sequence);

// The first run that holds some of `bytes`, or NULL; and the next one.
const sa_byte_run *sa_byte_map_first(const sa_byte_map *map, sa_region bytes);
const sa_byte_run *sa_byte_map_next(const sa_byte_map *map, sa_region bytes,
                                    const sa_byte_run *run);
#define SA_EACH_RUN(run, map, bytes)                                      \
    for (const sa_byte_run *(run) = sa_byte_map_first(map, bytes); (run); \
         (run) = sa_byte_map_next(map, bytes, run))

// The part of `bytes` that the run holds.
sa_region sa_byte_run_within(const sa_byte_run *run, sa_region bytes);
