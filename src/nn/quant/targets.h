// Where a scatter's rows go. This is known only when the task runs and reads the indices.
#pragma once

#include <string.h>

#include "nn/quant/plan.h"

typedef struct sa_target {
    int64_t batch;
    int64_t start; // Along the scatter axis.
} sa_target;

typedef struct sa_targets {
    size_t rows;
    const uint8_t *indices;    // NULL if the plan has none: its one row then goes to the origin.
    size_t row_step, start_at; // In bytes.
    bool wide, names_batch;
    sa_target last; // The largest valid values.
} sa_targets;

sa_targets sa_targets_of(const sa_quant_plan *plan, const uint8_t *indices);

// Examines every index, before anything is written. A bad one fails with a message.
aclError sa_targets_check(const sa_targets *targets, const sa_quant_plan *plan);

static inline int64_t sa_targets_index(const sa_targets *targets, size_t at)
{
    int64_t wide;
    int32_t narrow;
    if (targets->wide) {
        memcpy(&wide, targets->indices + at, sizeof wide);
        return wide;
    }
    memcpy(&narrow, targets->indices + at, sizeof narrow);
    return narrow;
}

// Returns false if the target is out of range. That can happen after sa_targets_check too, if the
// program is writing the indices.
static inline bool sa_targets_get(const sa_targets *targets, size_t row, sa_target *out_target)
{
    sa_target target = {(int64_t)row, 0};
    if (targets->names_batch)
        target.batch = sa_targets_index(targets, row * targets->row_step);
    if (targets->indices)
        target.start = sa_targets_index(targets, row * targets->row_step + targets->start_at);
    *out_target = target;
    return (uint64_t)target.batch <= (uint64_t)targets->last.batch &&
           (uint64_t)target.start <= (uint64_t)targets->last.start;
}
