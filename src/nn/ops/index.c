// Operators that read or write the slices that indices select.
#include <string.h>

#include "nn/drivers/gather.h"
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

enum { INDEXED, DIM, INDEX, LISTED };
enum { FROM_ZERO, NEGATIVE_TOO };

// The listed tensor is like the indexed one, with the shape of the indices in place of `dim`.
static aclnnStatus prepare_slices(sa_plan *plan)
{
    sa_indices *indices = plan->state;
    sa_view *self = plan->args[INDEXED].view, *index = plan->args[INDEX].view,
            *listed = plan->args[LISTED].view;
    *indices = (sa_indices){index, self, .wrap = plan->op->variant == NEGATIVE_TOO};
    SA_TRY(sa_validate_dim(plan, DIM, self, &indices->axis));
    SA_TRY(sa_validate_same_type(listed, self));
    const size_t axis = indices->axis, rank = self->rank - 1 + index->rank;
    if (rank > SA_MAX_VIEW_RANK)
        return SA_NN_INVALID(
            "%s has rank %zu and index has rank %zu; the result's rank, %zu, must be at most %d",
            self->name, self->rank, index->rank, rank, SA_MAX_VIEW_RANK);
    int64_t dims[SA_MAX_VIEW_RANK];
    memcpy(dims, self->dims, axis * sizeof *dims);
    memcpy(dims + axis, index->dims, index->rank * sizeof *dims);
    memcpy(dims + axis + index->rank, self->dims + axis + 1,
           (self->rank - axis - 1) * sizeof *dims);
    plan->is_empty = listed->count == 0;
    plan->cost = 2 * listed->count * sa_dtype_size(listed->type);
    return sa_validate_output_shape(listed, rank, dims);
}

static aclError run_gather(const sa_op_run *run)
{
    SA_TRY(sa_indices_check(run, run->plan->state));
    sa_gather(run, run->plan->state, run->plan->args[LISTED].view);
    return ACL_SUCCESS;
}

static const sa_driver gather_driver = {sizeof(sa_indices), run_gather};

static const sa_op gather_v2 = {
    SA_PARAMS(SELF(BYTES, .indexed = true), ATTRIBUTE("dim"), INPUT("index", SA_INDEX_TYPES), OUT),
    &gather_driver, prepare_slices, NEGATIVE_TOO};

aclnnStatus aclnnGatherV2GetWorkspaceSize(const aclTensor *self, int64_t dim,
                                          const aclTensor *index, aclTensor *out,
                                          uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&gather_v2, {self}, {.integer = dim}, {index}, {out});
}

aclnnStatus aclnnGatherV2(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                          aclrtStream stream)
{
    return SA_LAUNCH(&gather_v2);
}

static const sa_op index_select = {SA_PARAMS(SELF(BYTES, .indexed = true), ATTRIBUTE("dim"),
                                             INPUT("index", SA_INDEX_TYPES, RANKS(0, 1)), OUT),
                                   &gather_driver, prepare_slices};

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor *self, int64_t dim,
                                             const aclTensor *index, aclTensor *out,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&index_select, {self}, {.integer = dim}, {index}, {out});
}

aclnnStatus aclnnIndexSelect(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&index_select);
}

static aclError run_index_copy(const sa_op_run *run)
{
    SA_TRY(sa_indices_check(run, run->plan->state));
    sa_scatter(run, run->plan->state, run->plan->args[LISTED].view);
    return ACL_SUCCESS;
}

static const sa_driver index_copy_driver = {sizeof(sa_indices), run_index_copy};
static const sa_op inplace_index_copy = {
    SA_PARAMS(SELF_REF(BYTES, .indexed = true), ATTRIBUTE("dim"),
              INPUT("index", SA_INDEX_TYPES, RANKS(0, 1)), INPUT("source", BYTES)),
    &index_copy_driver, prepare_slices};

aclnnStatus aclnnInplaceIndexCopyGetWorkspaceSize(aclTensor *selfRef, int64_t dim,
                                                  const aclTensor *index, const aclTensor *source,
                                                  uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_index_copy, {selfRef}, {.integer = dim}, {index}, {source});
}

aclnnStatus aclnnInplaceIndexCopy(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                  aclrtStream stream)
{
    return SA_LAUNCH(&inplace_index_copy);
}

enum { VALUE = INDEX + 1 };

static aclnnStatus prepare_index_fill(sa_plan *plan)
{
    sa_view *self = plan->args[INDEXED].view;
    SA_TRY(sa_validate_dim(plan, DIM, self, plan->state));
    plan->cost = self->count * sa_dtype_size(self->type);
    return sa_validate_fill(self, &plan->args[VALUE].scalar);
}

static aclError run_index_fill(const sa_op_run *run)
{
    const sa_value *args = run->plan->args;
    const sa_array *index = &args[INDEX].array;
    const sa_indices indices = {.indexed = args[INDEXED].view,
                                .axis = *(const size_t *)run->plan->state};
    for (size_t i = 0; i < index->count; i++)
        SA_TRY(sa_index_check(&indices, "index", i, index->values[i]));
    for (size_t i = 0; i < index->count; i++) {
        sa_view part = sa_view_slice(indices.indexed, indices.axis, index->values[i], 1);
        if (run->accesses)
            sa_op_note_part(run, &part, false);
        sa_map_fill(run, &part, &args[VALUE].scalar);
    }
    return ACL_SUCCESS;
}

static const sa_driver index_fill_driver = {sizeof(size_t), run_index_fill};
static const sa_op inplace_index_fill_tensor = {
    SA_PARAMS(SELF_REF(BYTES, .indexed = true), ATTRIBUTE("dim"), ARRAY("index"), SCALAR("value")),
    &index_fill_driver, prepare_index_fill};

aclnnStatus aclnnInplaceIndexFillTensorGetWorkspaceSize(aclTensor *selfRef, int64_t dim,
                                                        const aclIntArray *index,
                                                        const aclScalar *value,
                                                        uint64_t *workspaceSize,
                                                        aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_index_fill_tensor, {selfRef}, {.integer = dim}, {index}, {value});
}

aclnnStatus aclnnInplaceIndexFillTensor(void *workspace, uint64_t workspaceSize,
                                        aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&inplace_index_fill_tensor);
}
