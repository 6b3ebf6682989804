// Operators that read or write the slices that indices select.
#include <string.h>

#include "nn/drivers/gather.h"
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

enum { INDEXED, DIM, INDEX, LISTED };
enum { FROM_ZERO, NEGATIVE_TOO };

// The state of a plan.
typedef struct slices {
    sa_indices indices;
    const sa_view *listed; // Like the indexed tensor, with the shape of the indices at its axis.
} slices;

static aclnnStatus plan_slices(sa_plan *plan, sa_indices indices, sa_view *listed)
{
    const sa_view *self = indices.indexed, *index = indices.view;
    *(slices *)plan->state = (slices){indices, listed};
    SA_TRY(sa_validate_same_type(listed, self));
    const size_t axis = indices.axis, rank = self->rank - 1 + index->rank;
    if (rank > SA_MAX_VIEW_RANK)
        return SA_NN_INVALID(
            "%s has rank %zu and %s has rank %zu; the result's rank, %zu, must be at most %d",
            self->name, self->rank, index->name, index->rank, rank, SA_MAX_VIEW_RANK);
    int64_t dims[SA_MAX_VIEW_RANK];
    memcpy(dims, self->dims, axis * sizeof *dims);
    memcpy(dims + axis, index->dims, index->rank * sizeof *dims);
    memcpy(dims + axis + index->rank, self->dims + axis + 1,
           (self->rank - axis - 1) * sizeof *dims);
    plan->is_empty = listed->count == 0;
    plan->cost = 2 * listed->count * sa_dtype_size(listed->type);
    return sa_validate_output_shape(listed, rank, dims);
}

static aclnnStatus prepare_slices(sa_plan *plan)
{
    const sa_value *args = plan->args;
    sa_indices indices = {args[INDEX].view, args[INDEXED].view,
                          .wrap = plan->op->variant == NEGATIVE_TOO};
    SA_TRY(sa_validate_dim(plan, DIM, args[INDEXED].view, &indices.axis));
    return plan_slices(plan, indices, args[LISTED].view);
}

static aclError run_gather(const sa_op_run *run)
{
    const slices *self = run->plan->state;
    SA_TRY(sa_indices_check(run, &self->indices));
    sa_gather(run, &self->indices, self->listed);
    return ACL_SUCCESS;
}

static const sa_driver gather_driver = {sizeof(slices), run_gather};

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

static aclnnStatus prepare_embedding(sa_plan *plan)
{
    enum { WEIGHT, INDICES, ROWS };
    const sa_value *args = plan->args;
    return plan_slices(plan, (sa_indices){args[INDICES].view, args[WEIGHT].view}, args[ROWS].view);
}

static const sa_op embedding = {SA_PARAMS(INPUT("weight", BYTES, RANKS(2, 2), .indexed = true),
                                          INPUT("indices", SA_INDEX_TYPES), OUT),
                                &gather_driver, prepare_embedding};

aclnnStatus aclnnEmbeddingGetWorkspaceSize(const aclTensor *weight, const aclTensor *indices,
                                           const aclTensor *out, uint64_t *workspaceSize,
                                           aclOpExecutor **executor)
{
    return SA_PREPARE(&embedding, {weight}, {indices}, {out});
}

aclnnStatus aclnnEmbedding(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&embedding);
}

static aclError run_index_copy(const sa_op_run *run)
{
    const slices *self = run->plan->state;
    SA_TRY(sa_indices_check(run, &self->indices));
    sa_scatter(run, &self->indices, self->listed);
    return ACL_SUCCESS;
}

static const sa_driver index_copy_driver = {sizeof(slices), run_index_copy};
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
