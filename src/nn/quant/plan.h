// The state of the quantising driver: each element of a source is converted and written to a
// destination, at the same coordinates or where indices say.
#pragma once

#include "kernels/quant/quant.h"
#include "nn/operator.h"

// The operator has checked that the views fit each other. One that is left out has no name.
typedef struct sa_quant_plan {
    const sa_view *dst, *src, *scales, *offsets, *indices;
    sa_quant_params params; // With no scales, elements are copied bit for bit.
    size_t channel_axis;    // Picks an element's scale and offset, unless there is only one.
    size_t scatter_axis;    // Along which the indices count, if there are any.
} sa_quant_plan;
