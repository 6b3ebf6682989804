// An ISA's file includes this, and defines its table as MATMUL_KERNELS.
#pragma once

#include "kernels/matmul/few_rows.h"
#include "kernels/matmul/many_rows.h"

static void pack(const sa_packed_rows *x, size_t index, const float *row)
{
    (x->direct ? pack_one_of_few : pack_one_of_many)(x, index, row);
}

static void multiply(float *out, size_t out_pitch, const sa_packed_rows *x,
                     const sa_weights *weights, float *buffer)
{
    if (x->direct)
        EACH_FORMAT(weights, multiply_few_rows, out, out_pitch, x->data, x->count, weights,
                    x->length);
    else
        multiply_many_rows(out, out_pitch, x, weights, buffer);
}

#define MATMUL_KERNELS \
    {                  \
        pack, multiply \
    }
