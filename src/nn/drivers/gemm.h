// Batches of matrix products on the matrix kernel: out[i][j] is the dot product of row i of x and
// row j of the weights. The caller says how rows are fetched and results stored.
#pragma once

#include "kernels/matmul/matmul.h"
#include "nn/operator.h"

enum { SA_GEMM_PANEL = 64 }; // The most rows of weights that are fetched at once.

// The first member of the caller's own struct.
typedef struct sa_gemm sa_gemm;
struct sa_gemm {
    const sa_op_run *run;
    size_t batches, rows, columns, length;
    bool needs_packing; // The weights have offsets, or are transposed.
    size_t panel_bytes; // What `weights` needs in its buffer.
    // Returns a row of x, which it may put in `buffer`.
    const float *(*row)(const sa_gemm *self, size_t batch, size_t row, float *buffer);
    // Returns `count` rows of weights. It may leave `prefetch` NULL.
    sa_weights (*weights)(const sa_gemm *self, size_t batch, size_t first, size_t count,
                          uint8_t *buffer);
    // Takes `count` results of a row, from column `first` on. It may change them.
    void (*store)(const sa_gemm *self, size_t batch, size_t row, size_t first, size_t count,
                  float *values);
};

// For phase 1, which need set only the sizes: adds to the plan's cost, and sees that its scratch
// memory is enough. The driver uses all of that.
void sa_gemm_plan(sa_plan *plan, const sa_gemm *gemm);
void sa_gemm_run(const sa_gemm *gemm);
