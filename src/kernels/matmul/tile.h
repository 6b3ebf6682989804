// What the two forms of the matrix kernel share.
#pragma once

#include "base/arith.h"
#include "base/prefetch.h"
#include "kernels/matmul/matmul.h"
#include "kernels/simd/sums.h"

enum { STEP = SA_MATMUL_STEP };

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

// A tile at the end repeats the last row of weights.
static inline size_t weight_row(const sa_weights *weights, size_t index)
{
    return sa_min(index, weights->count - 1);
}
