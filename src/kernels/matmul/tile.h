// What the two forms of the matrix kernel share. Both make tiles of four columns.
//
// The 16 sums of a product are independent, so an ISA with narrower vectors may make them in parts,
// one pass for each. A packed row of x holds all the elements of part 0, then those of part 1, and
// so on, so that such a pass reads whole cache lines.
#pragma once

#include "base/arith.h"
#include "kernels/matmul/matmul.h"
#include "kernels/simd/sums.h"

enum { COLUMNS = 4, STEP = SA_MATMUL_STEP, CACHE_LINE = 64 };

// Constant in each loop.
typedef struct weight_format {
    aclDataType type;
    bool scaled;
} weight_format;

#define EACH_FORMAT(weights, function, ...)                         \
    do {                                                            \
        if ((weights)->type == ACL_FLOAT)                           \
            function((weight_format){ACL_FLOAT}, __VA_ARGS__);      \
        else if ((weights)->type == ACL_FLOAT16)                    \
            function((weight_format){ACL_FLOAT16}, __VA_ARGS__);    \
        else if ((weights)->type == ACL_BF16)                       \
            function((weight_format){ACL_BF16}, __VA_ARGS__);       \
        else if ((weights)->type == ACL_INT4)                       \
            function((weight_format){ACL_INT4, true}, __VA_ARGS__); \
        else if ((weights)->scales)                                 \
            function((weight_format){ACL_INT8, true}, __VA_ARGS__); \
        else                                                        \
            function((weight_format){ACL_INT8}, __VA_ARGS__);       \
    } while (0)

// The floats from one part of a packed row to the next.
static inline size_t part_pitch(size_t length)
{
    return sa_matmul_steps(length) * (STEP / PARTS);
}

// A tile at the end repeats the last row of weights.
static inline size_t weight_row(const sa_weights *weights, size_t index)
{
    return sa_min(index, weights->count - 1);
}

// The last, incomplete step of a row, padded with zeros.
typedef struct padded_step {
    uint8_t bytes[STEP * sizeof(float)];
} padded_step;

static inline void pad_last_step(padded_step *out, aclDataType type, const uint8_t *row,
                                 size_t length)
{
    const size_t rest = length % STEP;
    *out = (padded_step){0};
    memcpy(out, row + sa_dtype_bytes(type, length - rest), sa_dtype_bytes(type, rest));
}

// The address may lie outside any object, so it is worked out as a number.
static inline void prefetch_at(const uint8_t *base, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)base + offset));
}

SA_INLINE void store_totals(float *out, const partial_sums sums[COLUMNS])
{
    typedef int32_t mask __attribute__((vector_size(16)));
    const quad totals = totals_of(sums), nan = {NAN, NAN, NAN, NAN};
    const mask is_number = totals == totals; // NOLINT(misc-redundant-expression)
    const mask bits = (is_number & (mask)totals) | (~is_number & (mask)nan);
    memcpy(out, &bits, sizeof bits);
}
