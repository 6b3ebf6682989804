// Lays a plan's scales and offsets out as a kernel's channel parameters. Those have a fixed size,
// so many channels are taken one channel block at a time.
#pragma once

#include "nn/quant/plan.h"

typedef struct sa_channel_blocks {
    size_t count;
    size_t per_block;
    // The values in a row that share a channel, where a block has several channels; otherwise 1.
    size_t repeat;
    size_t wanted_width; // The columns that are worth filling for this much work.
} sa_channel_blocks;

// `dims` is the shape of the values that the plan converts.
sa_channel_blocks sa_channel_blocks_of(const sa_quant_plan *plan, const size_t *dims, size_t rank);

// Fills the columns with `count` channels from number `first`, over and over. Returns how many
// columns that makes.
size_t sa_channel_blocks_fill(const sa_channel_blocks *blocks, sa_channel_params *channels,
                              const sa_quant_kernels *kernels, const sa_quant_plan *plan,
                              const sa_op_run *run, size_t first, size_t count);

// Gives checked mode a note about a scale of 0, infinity or NaN.
void sa_channel_scales_review(const sa_quant_kernels *kernels, const sa_quant_plan *plan,
                              const sa_op_run *run);
