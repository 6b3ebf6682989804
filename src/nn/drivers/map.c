#include "nn/drivers/map.h"

#include <math.h>
#include <stdalign.h>
#include <string.h>

#include "base/arith.h"
#include "base/pool.h"
#include "kernels/kernels.h"
#include "nn/drivers/strided.h"
#include "nn/validate.h"
#include "tensor/promotion.h"

enum { ELEMENTS_PER_ITEM = 1 << 14, SHORTEST_DIRECT_RUN = 64 };

typedef struct map_plan {
    sa_operand output, inputs[SA_MAP_MAX_INPUTS];
    size_t input_count;
    aclDataType computed;
    sa_map_kernel *kernel; // NULL for a plain conversion, and for a fill, which has no inputs.
    sa_map_scalars scalars;
} map_plan;

// Operands that can be used where they lie limit the step to their run, and the others to a tile.
static size_t step_for(const sa_iterator *operand, size_t wanted, size_t tile)
{
    size_t direct = sa_iterator_direct_count(operand);
    return sa_min(wanted, direct >= SHORTEST_DIRECT_RUN ? direct : tile);
}

typedef struct map_job {
    const sa_op_run *run;
    const map_plan *plan;
} map_job;

static void fill_range(const map_plan *plan, sa_iterator *output, size_t count)
{
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    const size_t size = sa_dtype_size(plan->computed), most = sa_min(count, SA_TILE_BYTES / size);
    sa_copy_items(tile, size, (const uint8_t *)&plan->scalars, 0, most, size);
    for (size_t part; count > 0; count -= part)
        sa_iterator_write(output, tile, part = sa_min(count, most));
}

static void map_range(const map_job *job, size_t at, size_t end)
{
    const map_plan *plan = job->plan;
    sa_iterator output, inputs[SA_MAP_MAX_INPUTS];
    sa_op_iterate(&output, job->run, &plan->output, at, plan->computed);
    if (plan->input_count == 0) {
        fill_range(plan, &output, end - at);
        return;
    }
    alignas(64) uint8_t tiles[SA_MAP_MAX_INPUTS][SA_TILE_BYTES];
    const size_t tile = SA_TILE_BYTES / sa_dtype_size(plan->computed);
    for (size_t i = 0; i < plan->input_count; i++)
        sa_op_iterate(&inputs[i], job->run, &plan->inputs[i], at, plan->computed);
    for (size_t count; at < end; at += count) {
        // A plain conversion needs no tile if either side can be used where it lies.
        const size_t direct = plan->kernel ? 0
                                           : sa_max(sa_iterator_direct_count(inputs),
                                                    sa_iterator_direct_count(&output));
        count = step_for(&output, end - at, sa_max(tile, direct));
        for (size_t i = 0; i < plan->input_count; i++)
            count = step_for(&inputs[i], count, sa_max(tile, direct));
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

static void map_item(void *context, size_t item, unsigned worker)
{
    (void)worker;
    const map_job *job = context;
    map_range(job, item * ELEMENTS_PER_ITEM,
              sa_min((item + 1) * ELEMENTS_PER_ITEM, job->plan->output.view->count));
}

static void run_plan(const sa_op_run *run, const map_plan *plan, unsigned workers)
{
    map_job job = {run, plan};
    const size_t count = plan->output.view->count;
    if (workers > 1)
        sa_pool_run(workers, sa_div_up(count, ELEMENTS_PER_ITEM), map_item, &job);
    else if (count > 0)
        map_range(&job, 0, count);
}

static aclError run_map(const sa_op_run *run)
{
    run_plan(run, run->plan->state, run->workers);
    return ACL_SUCCESS;
}

const sa_driver sa_map_driver = {sizeof(map_plan), run_map};

// Returns the cost.
static size_t plan_operands(map_plan *plan, const sa_view *output, const sa_view *const *inputs,
                            size_t count)
{
    size_t bytes = sa_dtype_size(output->type);
    sa_operand_init(&plan->output, output, output->rank, output->dims);
    for (size_t i = 0; i < count; i++) {
        sa_operand_init(&plan->inputs[i], inputs[i], output->rank, output->dims);
        bytes += sa_dtype_size(inputs[i]->type);
    }
    plan->input_count = count;
    return sa_mul_saturating(output->count, bytes);
}

static size_t plan_copy(map_plan *plan, const sa_view *to, const sa_view *from)
{
    plan->computed =
        to->type == from->type || to->type == ACL_FLOAT ? to->type : sa_compute_type(from->type);
    return plan_operands(plan, to, &from, 1);
}

void sa_map_plan_copy(sa_plan *plan, const sa_view *to, const sa_view *from)
{
    plan->cost = plan_copy(plan->state, to, from);
    plan->in_place = true;
}

void sa_map_copy(const sa_op_run *run, const sa_view *to, const sa_view *from)
{
    map_plan plan = {0};
    if (to->count > 0)
        run_plan(run, &plan, sa_pool_workers_for(plan_copy(&plan, to, from)));
}

void sa_map_copy_flat(const sa_op_run *run, const sa_view *to, size_t to_first, const sa_view *from,
                      size_t from_first, size_t count)
{
    sa_operand operands[2];
    sa_iterator output, input;
    sa_operand_init(&operands[0], to, to->rank, to->dims);
    sa_operand_init(&operands[1], from, from->rank, from->dims);
    if (count == 0)
        return;
    sa_op_iterate(&output, run, &operands[0], to_first, to->type);
    sa_op_iterate(&input, run, &operands[1], from_first, to->type);
    alignas(64) uint8_t tile[SA_TILE_BYTES];
    for (size_t part; count > 0; count -= part) {
        part = sa_min(count, SA_TILE_BYTES / sa_dtype_size(to->type));
        sa_iterator_write(&output, sa_iterator_read(&input, tile, part), part);
    }
}

aclnnStatus sa_plan_copies(sa_plan *plan, size_t rank, const int64_t *dims)
{
    sa_view *out = &plan->views[plan->view_count - 1];
    SA_TRY(sa_validate_same_type(out, plan->views));
    plan->cost = 2 * out->count * sa_dtype_size(out->type);
    return sa_validate_output_shape(out, rank, dims);
}

void sa_map_apply(const sa_op_run *run, sa_map_function function, const sa_view *to,
                  const sa_view *a, const sa_view *b)
{
    map_plan plan = {.computed = ACL_FLOAT, .kernel = sa_kernels_get()->map->f32[function]};
    size_t cost = plan_operands(&plan, to, (const sa_view *[]){a, b}, b ? 2 : 1);
    run_plan(run, &plan, sa_pool_workers_for(cost));
}

aclnnStatus sa_validate_fill(const sa_view *to, const sa_scalar *value)
{
    if (sa_scalar_real(value) == 0)
        return ACLNN_SUCCESS;
    return sa_validate_type(to, SA_NUMBER_TYPES | SA_WIDE_UNSIGNED_TYPES | SA_FLOAT8_TYPES,
                            "unless the value is 0");
}

static void store_scalar(aclDataType type, void *element, const sa_scalar *value)
{
    sa_convert_kernel *convert = sa_kernels_get()->map->convert;
    const aclDataType computed = sa_dtype_in(type, SA_FLOAT8_TYPES) ? ACL_FLOAT
                                 : sa_dtype_in(type, SA_WIDE_UNSIGNED_TYPES)
                                     ? ACL_INT64
                                     : sa_compute_type(value->type);
    uint8_t wide[sizeof(int64_t)];
    convert(computed, wide, value->type, &value->bits, 1);
    if (sa_dtype_in(type, SA_NUMBER_TYPES))
        convert(type, element, computed, wide, 1);
    else if (sa_dtype_in(type, SA_FLOAT8_TYPES))
        sa_quant_elements(&(sa_quant_params){ACL_FLOAT, SA_UNCHANGED, type}, NULL, element, wide, 0,
                          1);
    else if (sa_dtype_in(type, SA_WIDE_UNSIGNED_TYPES))
        memcpy(element, wide, sa_dtype_size(type));
}

void sa_map_fill(const sa_op_run *run, const sa_view *to, const sa_scalar *value)
{
    map_plan plan = {.computed = to->type, .scalars.i64 = {0}};
    if (value)
        store_scalar(to->type, &plan.scalars, value);
    run_plan(run, &plan, sa_pool_workers_for(plan_operands(&plan, to, NULL, 0)));
}

static aclDataType promote_scalars(const sa_plan *plan, aclDataType result)
{
    for (size_t i = 0; plan->op->params[i].name; i++) {
        const sa_scalar *scalar = &plan->args[i].scalar;
        if (plan->op->params[i].kind == SA_SCALAR && scalar->given &&
            (!plan->op->params[i].is_factor || sa_dtype_in(scalar->type, SA_REAL_TYPES)))
            result = sa_promote_with_scalar(result, scalar->type);
    }
    return result;
}

static void choose_kernel(sa_plan *whole, sa_map_function function, aclDataType result)
{
    // Only Clamp's bounds are optional.
    static const double unbounded[SA_MAP_MAX_SCALARS] = {-INFINITY, INFINITY};
    map_plan *plan = whole->state;
    const sa_map_kernels *kernels = sa_kernels_get()->map;
    plan->computed = sa_compute_type(result);
    plan->kernel = (plan->computed == ACL_FLOAT    ? kernels->f32
                    : plan->computed == ACL_DOUBLE ? sa_map_f64
                                                   : sa_map_i64)[function];
    for (size_t i = 0, count = 0; whole->op->params[i].name; i++) {
        if (whole->op->params[i].kind != SA_SCALAR)
            continue;
        const sa_scalar *scalar = &whole->args[i].scalar;
        uint8_t *into = (uint8_t *)&plan->scalars + count * sa_dtype_size(plan->computed);
        if (scalar->given)
            kernels->convert(plan->computed, into, scalar->type, &scalar->bits, 1);
        else
            kernels->convert(plan->computed, into, ACL_DOUBLE, &unbounded[count], 1);
        count++;
    }
}

aclnnStatus sa_map_plan(sa_plan *plan, sa_map_function function)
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
    if (!sa_map_i64[function])
        result = sa_promote_with_scalar(result, ACL_FLOAT);
    SA_TRY(sa_validate_result_type(output, sa_map_is_comparison(function) ? ACL_BOOL : result));
    SA_TRY(sa_validate_output_shape(output, rank, dims));
    plan->cost = plan_operands(plan->state, output, inputs, count);
    plan->in_place = true;
    choose_kernel(plan, function, result);
    return ACLNN_SUCCESS;
}

aclnnStatus sa_map_prepare(sa_plan *plan)
{
    return sa_map_plan(plan, (sa_map_function)plan->op->variant);
}
