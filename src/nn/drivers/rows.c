#include "nn/drivers/rows.h"

#include "base/arith.h"
#include "base/pool.h"
#include "kernels/kernels.h"

enum { ELEMENTS_PER_ITEM = 1 << 14 };

typedef struct row_operand {
    sa_operand operand;
    size_t length;    // Of its rows; 0 if it is left out.
    size_t buffer_at; // In the scratch memory.
    bool is_output, is_constant;
} row_operand;

typedef struct rows_plan {
    const sa_view *shape;
    size_t row_rank, row_count, length, rows_per_item;
    sa_row_function *function;
    size_t operand_count;
    row_operand operands[SA_ROWS_MAX_OPERANDS];
} rows_plan;

static void run_item(void *context, size_t item, unsigned worker)
{
    const sa_op_run *run = context;
    const rows_plan *plan = run->plan->state;
    const row_operand *operands = plan->operands;
    uint8_t *scratch = sa_op_scratch(run, worker);
    size_t first = item * plan->rows_per_item,
           end = sa_min(first + plan->rows_per_item, plan->row_count);
    sa_iterator iterators[SA_ROWS_MAX_OPERANDS];
    void *rows[SA_ROWS_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < plan->operand_count; i++)
        if (operands[i].length > 0)
            sa_iterator_init(&iterators[i], &operands[i].operand,
                             sa_op_data(run, operands[i].operand.view), first * operands[i].length,
                             ACL_FLOAT, sa_kernels_get()->map->convert);
    for (size_t row = first; row < end; row++) {
        for (size_t i = 0; i < plan->operand_count; i++) {
            void *buffer = scratch + operands[i].buffer_at;
            if (operands[i].length > 0 && operands[i].is_output)
                rows[i] = sa_iterator_destination(&iterators[i], buffer, operands[i].length);
            else if (operands[i].length > 0 && (row == first || !operands[i].is_constant))
                rows[i] = (void *)sa_iterator_read(&iterators[i], buffer, operands[i].length);
        }
        plan->function(run->plan, rows, plan->length);
        for (size_t i = 0; i < plan->operand_count; i++)
            if (operands[i].length > 0 && operands[i].is_output)
                sa_iterator_write(&iterators[i], rows[i], operands[i].length);
    }
}

static aclError run_rows(const sa_op_run *run)
{
    const rows_plan *plan = run->plan->state;
    sa_pool_run(run->workers, sa_div_up(plan->row_count, plan->rows_per_item), run_item,
                (void *)run);
    return ACL_SUCCESS;
}

const sa_driver sa_rows_driver = {sizeof(rows_plan), run_rows};

void sa_rows_begin(sa_plan *plan, const sa_view *shape, size_t row_rank, sa_row_function *function)
{
    rows_plan *self = plan->state;
    self->shape = shape;
    self->row_rank = row_rank;
    self->function = function;
    self->row_count = self->length = 1;
    for (size_t i = 0; i < shape->rank; i++)
        *(i + row_rank < shape->rank ? &self->row_count : &self->length) *= (size_t)shape->dims[i];
    self->rows_per_item = sa_div_up(ELEMENTS_PER_ITEM, sa_max(self->length, 1));
    plan->cost = sa_mul_saturating(shape->count, 3 * sizeof(float));
    plan->in_place = true;
}

static void add(sa_plan *plan, const sa_view *view, const sa_view *shape, size_t length,
                bool is_output)
{
    rows_plan *self = plan->state;
    row_operand *added = &self->operands[self->operand_count++];
    if (view->count == 0)
        return;
    sa_operand_init(&added->operand, view, shape->rank, shape->dims);
    added->length = length;
    added->buffer_at = plan->scratch;
    added->is_output = is_output;
    added->is_constant = view->rank <= self->row_rank;
    if (!sa_size_add(plan->scratch, sa_mul_saturating(sa_div_up(length, 16), 64), &plan->scratch))
        plan->scratch = SIZE_MAX;
}

void sa_rows_add_input(sa_plan *plan, const sa_view *view)
{
    const rows_plan *self = plan->state;
    add(plan, view, self->shape, self->length, false);
}

void sa_rows_add_output(sa_plan *plan, const sa_view *view)
{
    const rows_plan *self = plan->state;
    add(plan, view, self->shape, self->length, true);
}

void sa_rows_add_statistic(sa_plan *plan, const sa_view *view)
{
    add(plan, view, view, 1, true);
}
