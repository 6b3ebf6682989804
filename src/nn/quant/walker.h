// Converts one tile of a source into one tile of a destination, whatever their strides.
#pragma once

#include "kernels/quant/quant.h"
#include "tensor/cursor.h"

// Value number k of a tile, in row-major order, takes column k % period.
typedef struct sa_converter {
    sa_quant_kernel *kernel;
    sa_quant_params params;
    sa_byte_strides dst, src;
    size_t rank;
    bool non_temporal;
    const sa_channel_params *channels;
    size_t period;
    size_t width; // The columns that are filled: a multiple of the period.
} sa_converter;

// How to walk tiles of one shape.
typedef struct sa_walk {
    const sa_converter *converter;
    size_t count; // Values.
    // If the kernel can work on the tensors themselves, `nest` steps through both. Each turn of its
    // loops from `level` outwards takes `rows`, and then `rest` more values.
    bool direct;
    sa_nest nest;
    size_t level;
    sa_rows rows;
    size_t rest;
    // Otherwise values pass through buffers, and `nest` is only the destination's.
    sa_nest src_nest;
} sa_walk;

void sa_walk_init(sa_walk *walk, const sa_converter *converter, const size_t *dims);

// `dst` and `src` are the first values of the two tiles.
void sa_walk_run(sa_walk *walk, uint8_t *dst, uint8_t *src);
