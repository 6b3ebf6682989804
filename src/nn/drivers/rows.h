// The driver of operators that work on one row at a time, such as norms. Each operand's elements,
// in row-major order, are split evenly among the rows, and reach the operator as contiguous values.
#pragma once

#include "nn/operator.h"

enum { SA_ROWS_MAX_OPERANDS = 9 };

// `rows` has each operand's row, in the order in which they were added. An output's row may be that
// of an input. `length` is that of the first operand's.
typedef void sa_row_function(const sa_plan *plan, void *const *rows, size_t length);

extern const sa_driver sa_rows_driver;

// Operands come as FLOAT, until sa_rows_compute_in says otherwise for those that follow.
void sa_rows_begin(sa_plan *plan, size_t row_count, sa_row_function *function);
void sa_rows_compute_in(sa_plan *plan, aclDataType computed);

// A view that has no elements gives NULL rows.
void sa_rows_add_input(sa_plan *plan, const sa_view *view);
void sa_rows_add_output(sa_plan *plan, const sa_view *view);
// An input that is first broadcast to the shape of `shape`.
void sa_rows_add_broadcast(sa_plan *plan, const sa_view *view, const sa_view *shape);
// An input that every row gets whole.
void sa_rows_add_constant(sa_plan *plan, const sa_view *view);
// Memory for the operator's own use.
void sa_rows_add_buffer(sa_plan *plan, size_t count, size_t item_size);

// sa_rows_begin for rows along the dimension that argument number `dim_index` names. `output` must
// have the shape of `input`. Both get that dimension as their last.
aclnnStatus sa_rows_begin_along(sa_plan *plan, sa_view *input, sa_view *output, size_t dim_index,
                                sa_row_function *function);
