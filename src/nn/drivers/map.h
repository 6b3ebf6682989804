// The driver of element-wise operators. Inputs broadcast, and types are promoted.
#pragma once

#include "kernels/map/map.h"
#include "nn/operator.h"

extern const sa_driver sa_map_driver;

// The `prepare` of an operator whose variant is its sa_map_function. The schema's tensors are the
// function's inputs and its output, and the scalars are k0 to k2.
aclnnStatus sa_map_prepare(sa_plan *plan);
// Plans a conversion of `from`, which broadcasts to the shape of `to`.
void sa_map_plan_copy(sa_plan *plan, const sa_view *to, const sa_view *from);

#define SA_MAP_OP(function, ...)                                                  \
    {                                                                             \
        SA_PARAMS(__VA_ARGS__), &sa_map_driver, sa_map_prepare, SA_MAP_##function \
    }
