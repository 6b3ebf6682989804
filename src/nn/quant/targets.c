#include "nn/quant/targets.h"

#include <inttypes.h>

#include "base/error.h"
#include "tensor/dtype.h"

static aclError refuse(const sa_targets *targets, const sa_quant_plan *plan, size_t row,
                       sa_target target)
{
    const sa_view *dst = plan->dst, *src = plan->src;
    size_t axis = plan->scatter_axis;
    if (target.batch < 0 || target.batch > targets->last.batch)
        return SA_FAIL(
            ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
            "indices[%zu][0] is %" PRId64 "; the batch of row %zu must be from 0 to %" PRId64
            ", since %s has shape %s. Nothing was written",
            row, target.batch, row, targets->last.batch, dst->name, sa_view_shape(dst).text);
    return SA_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                   "indices[%zu]%s is %" PRId64 "; the start of row %zu must be from 0 to %" PRId64
                   ", since dimension %zu has length %" PRId64 " in %s and %" PRId64
                   " in %s. Nothing was written",
                   row, targets->names_batch ? "[1]" : "", target.start, row, targets->last.start,
                   axis, dst->dims[axis], dst->name, src->dims[axis], src->name);
}

sa_targets sa_targets_of(const sa_quant_plan *plan, const uint8_t *indices)
{
    const sa_view *dst = plan->dst, *src = plan->src;
    const sa_view *view = plan->indices;
    if (!view->name)
        return (sa_targets){.rows = 1};
    size_t size = sa_dtype_size(view->type), axis = plan->scatter_axis;
    return (sa_targets){
        .rows = (size_t)view->dims[0],
        .indices = indices,
        .row_step = (size_t)view->strides[0] * size,
        .start_at = view->rank == 2 ? (size_t)view->strides[1] * size : 0,
        .wide = view->type == ACL_INT64,
        .names_batch = view->rank == 2,
        .last = {dst->dims[0] - 1, dst->dims[axis] - src->dims[axis]},
    };
}

aclError sa_targets_check(const sa_targets *targets, const sa_quant_plan *plan)
{
    sa_target target;
    for (size_t row = 0; row < targets->rows; row++)
        if (!sa_targets_get(targets, row, &target))
            return refuse(targets, plan, row, target);
    return ACL_SUCCESS;
}
