// The driver of reductions. Each result is folded from tiles of its elements, in row-major order,
// so it needs no memory of the input's size.
#pragma once

#include "nn/operator.h"

// It starts as zeros.
typedef struct sa_accumulator {
    double real;
    int64_t integer;
    size_t count; // Of the elements before the current tile.
    size_t best;  // A position among them.
} sa_accumulator;

typedef struct sa_reduction {
    aclDataType computed; // FLOAT, DOUBLE or INT64.
    aclDataType result;   // DOUBLE or INT64: which of the accumulator's members holds it.
    void (*add)(const struct sa_reduction *self, sa_accumulator *total, const void *values,
                size_t count);
    void (*finish)(const struct sa_reduction *self, sa_accumulator *total); // Optional.
    double parameter;
} sa_reduction;

extern const sa_driver sa_reduce_driver;

// `axes` has a bit for each dimension that is reduced. It checks the output's shape.
aclnnStatus sa_reduce_plan(sa_plan *whole, sa_view *input, unsigned axes, sa_view *output,
                           const sa_reduction *reduction);
