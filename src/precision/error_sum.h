// The error of values against their references: |y - ref| / |ref| in the Euclidean norm.
#pragma once

#include <math.h>

typedef struct sa_error_sum {
    double difference, reference; // Sums of squares. Start from zeros.
} sa_error_sum;

// Where the reference is not finite, nothing counts. Elsewhere a NaN or an infinity is an infinite
// error.
static inline void sa_error_add(sa_error_sum *sum, double value, double reference)
{
    if (!isfinite(reference))
        return;
    sum->difference += isfinite(value) ? (value - reference) * (value - reference) : INFINITY;
    sum->reference += reference * reference;
}

static inline double sa_error_of(sa_error_sum sum)
{
    return sum.difference == 0 ? 0 : sqrt(sum.difference / sum.reference);
}
