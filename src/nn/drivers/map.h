// The driver of element-wise operators. Inputs broadcast, and types are promoted.
#pragma once

#include "kernels/map/map.h"
#include "nn/operator.h"

extern const sa_driver sa_map_driver;

// The `prepare` of an operator whose variant is its sa_map_function. The schema's tensors are the
// function's inputs and its output, and the scalars are k0 to k2.
aclnnStatus sa_map_prepare(sa_plan *plan);
// The same for a function that the arguments select.
aclnnStatus sa_map_plan(sa_plan *plan, sa_map_function function);
// Plans a conversion of `from`, which broadcasts to the shape of `to`. Both outlive the plan.
void sa_map_plan_copy(sa_plan *plan, const sa_view *to, const sa_view *from);

#define SA_MAP_OP(function, ...)                                                  \
    {                                                                             \
        SA_PARAMS(__VA_ARGS__), &sa_map_driver, sa_map_prepare, SA_MAP_##function \
    }

// Steps for operators that work on parts of their views. Each does nothing if `to` is empty.

// Ends phase 1 of one whose last view has this shape, and gets copies of the first one's elements.
aclnnStatus sa_plan_copies(sa_plan *plan, size_t rank, const int64_t *dims);

// As sa_map_plan_copy.
void sa_map_copy(const sa_op_run *run, const sa_view *to, const sa_view *from);
// `count` elements of one type, each view's taken in row-major order from the given number on.
void sa_map_copy_flat(const sa_op_run *run, const sa_view *to, size_t to_first, const sa_view *from,
                      size_t from_first, size_t count);
// A function of FLOAT that has no scalars. `b` may be NULL.
void sa_map_apply(const sa_op_run *run, sa_map_function function, const sa_view *to,
                  const sa_view *a, const sa_view *b);
// A NULL scalar gives zeros. sa_validate_fill has accepted any other.
void sa_map_fill(const sa_op_run *run, const sa_view *to, const sa_scalar *value);
aclnnStatus sa_validate_fill(const sa_view *to, const sa_scalar *value);
