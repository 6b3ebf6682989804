// Matrix products of views.
#pragma once

#include "nn/drivers/gemm.h"

// out = x @ ((weight + offset) * scale) + bias.
typedef struct sa_product {
    sa_gemm gemm;
    // [..., M, K], [..., K, N] and [..., M, N], with the same batch dimensions.
    sa_view x, weight, out;
    // For integer weights: [groups, N], where the stride of either may be 0. Each has no name if it
    // is left out.
    sa_view scale, offset;
    size_t group_size; // A multiple of SA_MATMUL_STEP.
    sa_view bias;      // [N]
} sa_product;

// Fills in `gemm`, but for its `run`. The caller may then replace its `store`.
void sa_product_init(sa_product *self);
// Element [row, column] of one of the three main views.
uint8_t *sa_product_element(const sa_product *product, const sa_view *view, size_t batch,
                            size_t row, size_t column);

// For a plan whose state is one sa_product.
extern const sa_driver sa_product_driver;
