// What every operator comes down to: each element of a source is converted and written to a
// destination, at the same coordinates or where indices say.
#pragma once

#include "kernels/quant/quant.h"
#include "nn/tensor.h"

typedef enum sa_role { SA_DST, SA_SRC, SA_SCALES, SA_OFFSETS, SA_INDICES, SA_ROLE_COUNT } sa_role;

// The operator has checked that the views fit each other.
typedef struct sa_plan {
    // With no scales, elements are copied bit for bit. An empty source makes the plan do nothing.
    sa_view views[SA_ROLE_COUNT];
    sa_quant_params params;
    size_t channel_axis; // Picks an element's scale and offset, unless there is only one.
    size_t scatter_axis; // Along which the indices count, if there are any.
} sa_plan;

// Carries out the plan. `data` holds the first element of each view that is present.
aclError sa_plan_run(const sa_plan *plan, uint8_t *const data[SA_ROLE_COUNT]);

// The bytes that it reads and writes, roughly.
size_t sa_plan_cost(const sa_plan *plan);
