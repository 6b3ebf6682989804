#include "nn/drivers/map.h"

#include <stdalign.h>

#include "base/arith.h"
#include "base/pool.h"
#include "kernels/kernels.h"
#include "nn/validate.h"
#include "tensor/promotion.h"

enum { ELEMENTS_PER_ITEM = 1 << 14, SHORTEST_DIRECT_RUN = 64 };

typedef struct map_plan {
    sa_operand output, inputs[SA_MAP_MAX_INPUTS];
    size_t input_count;
    aclDataType computed;
    sa_map_kernel *kernel; // NULL for a plain conversion.
    sa_map_scalars scalars;
} map_plan;

// Operands that can be used where they lie limit the step to their run, and the others to a tile.
static size_t step_for(const sa_iterator *operand, size_t wanted, size_t tile)
{
    size_t direct = sa_iterator_direct_count(operand);
    return sa_min(wanted, direct >= SHORTEST_DIRECT_RUN ? direct : tile);
}

static void map_range(const sa_op_run *run, size_t at, size_t end)
{
    const map_plan *plan = run->plan->state;
    sa_convert_kernel *convert = sa_kernels_get()->map->convert;
    alignas(64) uint8_t tiles[SA_MAP_MAX_INPUTS][SA_TILE_BYTES];
    const size_t tile = SA_TILE_BYTES / sa_dtype_size(plan->computed);
    sa_iterator output, inputs[SA_MAP_MAX_INPUTS];
    sa_iterator_init(&output, &plan->output, sa_op_data(run, plan->output.view), at, plan->computed,
                     convert);
    for (size_t i = 0; i < plan->input_count; i++)
        sa_iterator_init(&inputs[i], &plan->inputs[i], sa_op_data(run, plan->inputs[i].view), at,
                         plan->computed, convert);
    for (size_t count; at < end; at += count) {
        count = step_for(&output, end - at, tile);
        for (size_t i = 0; i < plan->input_count; i++)
            count = step_for(&inputs[i], count, tile);
        void *result = sa_iterator_destination(&output, tiles[0], count);
        if (!plan->kernel) {
            sa_iterator_write(&output, sa_iterator_read(inputs, result, count), count);
            continue;
        }
        const void *values[SA_MAP_MAX_INPUTS];
        for (size_t i = 0; i < plan->input_count; i++)
            values[i] = sa_iterator_read(&inputs[i], tiles[i], count);
        plan->kernel(result, values, count, &plan->scalars);
        sa_iterator_write(&output, result, count);
    }
}

static size_t element_count(const sa_op_run *run)
{
    return ((const map_plan *)run->plan->state)->output.view->count;
}

static void map_item(void *run, size_t item, unsigned worker)
{
    (void)worker;
    map_range(run, item * ELEMENTS_PER_ITEM,
              sa_min((item + 1) * ELEMENTS_PER_ITEM, element_count(run)));
}

static aclError run_map(const sa_op_run *run)
{
    if (run->workers == 1)
        map_range(run, 0, element_count(run));
    else
        sa_pool_run(run->workers, sa_div_up(element_count(run), ELEMENTS_PER_ITEM), map_item,
                    (void *)run);
    return ACL_SUCCESS;
}

const sa_driver sa_map_driver = {sizeof(map_plan), run_map};

static void plan_operands(sa_plan *whole, const sa_view *output, const sa_view *const *inputs,
                          size_t count)
{
    map_plan *plan = whole->state;
    size_t bytes = sa_dtype_size(output->type);
    sa_operand_init(&plan->output, output, output->rank, output->dims);
    for (size_t i = 0; i < count; i++) {
        sa_operand_init(&plan->inputs[i], inputs[i], output->rank, output->dims);
        bytes += sa_dtype_size(inputs[i]->type);
    }
    plan->input_count = count;
    whole->cost = sa_mul_saturating(output->count, bytes);
    whole->in_place = true;
}

void sa_map_plan_copy(sa_plan *plan, const sa_view *to, const sa_view *from)
{
    plan_operands(plan, to, &from, 1);
    ((map_plan *)plan->state)->computed =
        to->type == from->type || to->type == ACL_FLOAT ? to->type : sa_compute_type(from->type);
}

// An integer scalar only multiplies or is added, so it leaves BOOL as it is.
static aclDataType promote_scalars(const sa_plan *plan, aclDataType result)
{
    for (size_t i = 0; plan->op->params[i].name; i++)
        if (plan->op->params[i].kind == SA_SCALAR &&
            sa_dtype_in(plan->args[i].scalar.type, SA_REAL_TYPES))
            result = sa_promote_with_scalar(result, plan->args[i].scalar.type);
    return result;
}

static void choose_kernel(sa_plan *whole, aclDataType result)
{
    map_plan *plan = whole->state;
    const sa_map_kernels *kernels = sa_kernels_get()->map;
    plan->computed = sa_compute_type(result);
    plan->kernel = (plan->computed == ACL_FLOAT    ? kernels->f32
                    : plan->computed == ACL_DOUBLE ? sa_map_f64
                                                   : sa_map_i64)[whole->op->variant];
    uint8_t *next = (uint8_t *)&plan->scalars;
    for (size_t i = 0; whole->op->params[i].name; i++) {
        if (whole->op->params[i].kind != SA_SCALAR)
            continue;
        kernels->convert(plan->computed, next, whole->args[i].scalar.type,
                         &whole->args[i].scalar.bits, 1);
        next += sa_dtype_size(plan->computed);
    }
}

aclnnStatus sa_map_prepare(sa_plan *plan)
{
    bool in_place = plan->op->params[0].kind == SA_IN_OUT;
    size_t count = plan->view_count - !in_place, rank = 0;
    sa_view *output = &plan->views[in_place ? 0 : count];
    const sa_view *inputs[SA_MAP_MAX_INPUTS];
    int64_t dims[SA_MAX_VIEW_RANK];
    aclDataType result = plan->views[0].type;
    for (size_t i = 0; i < count; i++) {
        inputs[i] = &plan->views[i];
        if (!sa_broadcast_shapes(&rank, dims, inputs[i]))
            return SA_NN_INVALID("%s has shape %s; it must broadcast with %s's shape %s",
                                 inputs[i]->name, sa_view_shape(inputs[i]).text, inputs[0]->name,
                                 sa_view_shape(inputs[0]).text);
        result = sa_promote(result, inputs[i]->type);
    }
    result = promote_scalars(plan, result);
    SA_TRY(sa_validate_result_type(output, result));
    SA_TRY(sa_validate_output_shape(output, rank, dims));
    plan_operands(plan, output, inputs, count);
    choose_kernel(plan, result);
    return ACLNN_SUCCESS;
}
