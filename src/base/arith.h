// Checked arithmetic on sizes. The checked functions return false on overflow.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool sa_size_add(size_t a, size_t b, size_t *out)
{
    return !__builtin_add_overflow(a, b, out);
}

static inline bool sa_size_mul(size_t a, size_t b, size_t *out)
{
    return !__builtin_mul_overflow(a, b, out);
}

static inline bool sa_size_round_up(size_t value, size_t multiple, size_t *out)
{
    return sa_size_add(value, (multiple - value % multiple) % multiple, out);
}

static inline size_t sa_add_saturating(size_t a, size_t b)
{
    return sa_size_add(a, b, &a) ? a : SIZE_MAX;
}

static inline size_t sa_mul_saturating(size_t a, size_t b)
{
    return sa_size_mul(a, b, &a) ? a : SIZE_MAX;
}

static inline size_t sa_div_up(size_t value, size_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline size_t sa_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t sa_max(size_t a, size_t b)
{
    return a > b ? a : b;
}
