#include "nn/drivers/rows.h"

#include "base/arith.h"
#include "base/pool.h"
#include "nn/drivers/strided.h"
#include "nn/validate.h"

enum { BYTES_PER_ITEM = 1 << 17 };

typedef enum operand_role { ABSENT, INPUT, CONSTANT, OUTPUT, BUFFER } operand_role;

typedef struct row_operand {
    sa_operand operand;
    operand_role role;
    aclDataType computed;
    size_t length;    // Of its rows.
    size_t buffer_at; // In the scratch memory.
} row_operand;

typedef struct rows_plan {
    size_t row_count;
    aclDataType computed; // Of the next operand.
    sa_row_function *function;
    size_t operand_count;
    row_operand operands[SA_ROWS_MAX_OPERANDS];
} rows_plan;

static size_t rows_per_item(const sa_op_run *run)
{
    size_t rows = ((const rows_plan *)run->plan->state)->row_count;
    return run->workers == 1 ? rows : sa_div_up(rows, sa_div_up(run->plan->cost, BYTES_PER_ITEM));
}

static void run_item(void *context, size_t item, unsigned worker)
{
    const sa_op_run *run = context;
    const rows_plan *plan = run->plan->state;
    const row_operand *operands = plan->operands;
    uint8_t *scratch = sa_op_scratch(run, worker);
    size_t first = item * rows_per_item(run),
           end = sa_min(first + rows_per_item(run), plan->row_count);
    sa_iterator iterators[SA_ROWS_MAX_OPERANDS];
    void *rows[SA_ROWS_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < plan->operand_count; i++) {
        const row_operand *each = &operands[i];
        if (each->role == BUFFER)
            rows[i] = scratch + each->buffer_at;
        else if (each->role != ABSENT)
            sa_op_iterate(&iterators[i], run, &each->operand,
                          each->role == CONSTANT ? 0 : first * each->length, each->computed);
    }
    for (size_t row = first; row < end; row++) {
        for (size_t i = 0; i < plan->operand_count; i++) {
            void *buffer = scratch + operands[i].buffer_at;
            if (operands[i].role == OUTPUT)
                rows[i] = sa_iterator_destination(&iterators[i], buffer, operands[i].length);
            else if (operands[i].role == INPUT || (operands[i].role == CONSTANT && row == first))
                rows[i] = (void *)sa_iterator_read(&iterators[i], buffer, operands[i].length);
        }
        plan->function(run->plan, rows, operands[0].length);
        for (size_t i = 0; i < plan->operand_count; i++)
            if (operands[i].role == OUTPUT)
                sa_iterator_write(&iterators[i], rows[i], operands[i].length);
    }
}

static aclError run_rows(const sa_op_run *run)
{
    const rows_plan *plan = run->plan->state;
    if (plan->row_count > 0)
        sa_pool_run(run->workers, sa_div_up(plan->row_count, rows_per_item(run)), run_item,
                    (void *)run);
    return ACL_SUCCESS;
}

const sa_driver sa_rows_driver = {sizeof(rows_plan), run_rows};

void sa_rows_begin(sa_plan *plan, size_t row_count, sa_row_function *function)
{
    rows_plan *self = plan->state;
    self->row_count = row_count;
    self->function = function;
    self->computed = ACL_FLOAT;
    plan->in_place = true;
}

void sa_rows_compute_in(sa_plan *plan, aclDataType computed)
{
    ((rows_plan *)plan->state)->computed = computed;
}

static void add(sa_plan *plan, const sa_view *view, const sa_view *shape, operand_role role)
{
    rows_plan *self = plan->state;
    row_operand *added = &self->operands[self->operand_count++];
    if (shape->count == 0 || view->count == 0 || self->row_count == 0)
        return;
    sa_operand_init(&added->operand, view, shape->rank, shape->dims);
    added->role = role;
    added->computed = self->computed;
    added->length = role == CONSTANT ? shape->count : shape->count / self->row_count;
    added->buffer_at = sa_plan_add_scratch(plan, added->length, sa_dtype_size(self->computed));
    plan->cost = sa_add_saturating(plan->cost, sa_mul_saturating(shape->count, sizeof(float)));
}

void sa_rows_add_input(sa_plan *plan, const sa_view *view)
{
    add(plan, view, view, INPUT);
}

void sa_rows_add_output(sa_plan *plan, const sa_view *view)
{
    add(plan, view, view, OUTPUT);
}

void sa_rows_add_broadcast(sa_plan *plan, const sa_view *view, const sa_view *shape)
{
    add(plan, view, shape, INPUT);
}

void sa_rows_add_constant(sa_plan *plan, const sa_view *view)
{
    add(plan, view, view, CONSTANT);
}

void sa_rows_add_buffer(sa_plan *plan, size_t count, size_t item_size)
{
    rows_plan *self = plan->state;
    self->operands[self->operand_count++] =
        (row_operand){.role = BUFFER, .buffer_at = sa_plan_add_scratch(plan, count, item_size)};
}

aclnnStatus sa_rows_begin_along(sa_plan *plan, sa_view *input, sa_view *output, size_t dim_index,
                                sa_row_function *function)
{
    size_t axis;
    SA_TRY(sa_validate_dim(plan, dim_index, input, &axis));
    SA_TRY(sa_validate_output_shape(output, input->rank, input->dims));
    *input = sa_view_move_axis(input, axis, input->rank - 1);
    *output = sa_view_move_axis(output, axis, output->rank - 1);
    sa_rows_begin(plan, sa_view_count(input, 0, input->rank - 1), function);
    return ACLNN_SUCCESS;
}
