// Lays a plan's scales and offsets out as a kernel's columns. The columns have a fixed size, so
// many channels are taken a slab at a time.
#pragma once

#include "nn/quant/driver.h"

typedef struct sa_channels {
    size_t count;
    size_t per_block;
    // The values in a row that share a channel, where a slab has several channels; otherwise 1.
    size_t repeat;
    size_t wanted_width; // The columns that are worth filling for this much work.
} sa_channels;

// `dims` is the shape of the values that the plan converts.
sa_channels sa_channels_of(const sa_plan *plan, const size_t *dims, size_t rank);

// Fills the columns with `count` channels from number `first`, over and over. Returns how many
// columns that makes.
size_t sa_channels_fill(const sa_channels *channels, sa_channel_params *columns,
                        const sa_quant_kernels *kernels, const sa_plan *plan,
                        uint8_t *const data[SA_ROLE_COUNT], size_t first, size_t count);
