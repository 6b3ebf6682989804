// The driver of operators that work on one row at a time, such as norms. A row is the last
// dimensions of an operand, and reaches the operator as contiguous values.
#pragma once

#include "nn/operator.h"

enum { SA_ROWS_MAX_OPERANDS = 6 };

// `rows` has each operand's row, in the order in which they were added. An output's row may be that
// of an input, and need not be aligned.
typedef void sa_row_function(const sa_plan *plan, void *const *rows, size_t length);

extern const sa_driver sa_rows_driver;

// `shape` is the operand whose last `row_rank` dimensions are a row.
void sa_rows_begin(sa_plan *plan, const sa_view *shape, size_t row_rank, sa_row_function *function);
// Each view broadcasts to that shape. One that has no elements gives NULL rows.
void sa_rows_add_input(sa_plan *plan, const sa_view *view);
void sa_rows_add_output(sa_plan *plan, const sa_view *view);
// An output with one element for each row.
void sa_rows_add_statistic(sa_plan *plan, const sa_view *view);
