#include "nn/drivers/reduce.h"

#include <math.h>
#include <stdalign.h>

#include "base/arith.h"
#include "base/pool.h"
#include "nn/drivers/strided.h"
#include "nn/validate.h"

enum { ELEMENTS_PER_ITEM = 1 << 14 };

typedef struct reduce_plan {
    sa_reduction reduction;
    sa_operand input, output;
    size_t length; // The elements behind each result.
    size_t results_per_item;
} reduce_plan;

static void reduce_item(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const sa_op_run *run = context;
    const reduce_plan *plan = run->plan->state;
    const sa_reduction *reduction = &plan->reduction;
    const size_t first = item * plan->results_per_item,
                 end = sa_min(first + plan->results_per_item, plan->output.view->count);
    sa_iterator input, output;
    sa_op_iterate(&input, run, &plan->input, first * plan->length, reduction->computed);
    sa_op_iterate(&output, run, &plan->output, first, reduction->result);
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    for (size_t i = first; i < end; i++) {
        sa_accumulator total = {0};
        for (size_t part; total.count < plan->length; total.count += part) {
            part = sa_min(plan->length - total.count,
                          SA_TILE_BYTES / sa_dtype_size(reduction->computed));
            reduction->add(reduction, &total, sa_iterator_read(&input, tile, part), part);
        }
        if (reduction->finish)
            reduction->finish(reduction, &total);
        if (isnan(total.real))
            total.real = NAN;
        sa_iterator_write(&output,
                          reduction->result == ACL_INT64 ? (void *)&total.integer : &total.real, 1);
    }
}

static aclError run_reduce(const sa_op_run *run)
{
    const reduce_plan *plan = run->plan->state;
    sa_pool_run(run->workers, sa_div_up(plan->output.view->count, plan->results_per_item),
                reduce_item, (void *)run);
    return ACL_SUCCESS;
}

const sa_driver sa_reduce_driver = {sizeof(reduce_plan), run_reduce};

aclnnStatus sa_reduce_plan(sa_plan *whole, sa_view *input, unsigned axes, sa_view *output,
                           const sa_reduction *reduction)
{
    reduce_plan *plan = whole->state;
    size_t kept = input->rank;
    for (size_t axis = input->rank; axis-- > 0;)
        if (axes >> axis & 1)
            *input = sa_view_move_axis(input, axis, --kept);
    SA_TRY(sa_validate_output_shape(output, kept, input->dims));
    sa_operand_init(&plan->input, input, input->rank, input->dims);
    sa_operand_init(&plan->output, output, output->rank, output->dims);
    plan->reduction = *reduction;
    plan->length = sa_view_count(input, kept, input->rank);
    plan->results_per_item = sa_div_up(ELEMENTS_PER_ITEM, sa_max(plan->length, 1));
    whole->cost = sa_mul_saturating(input->count, sizeof(float));
    return ACLNN_SUCCESS;
}
