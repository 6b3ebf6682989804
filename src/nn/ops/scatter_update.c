#include "aclnnop/aclnn_scatter_update.h"
#include "base/entry.h"
#include "nn/executor.h"
#include "nn/validate.h"

static aclnnStatus check_not_empty(const sa_view *view)
{
    if (view->count == 0)
        return SA_NN_INVALID("%s has shape %s; it must not be empty", view->name,
                             sa_view_shape(view).text);
    return ACLNN_SUCCESS;
}

static aclnnStatus check(sa_plan *plan, const void *arguments)
{
    const int64_t axis = *(const int64_t *)arguments;
    const sa_view *data = &plan->views[SA_DST], *updates = &plan->views[SA_SRC];
    const uint64_t integers = SA_TYPE(INT8) | SA_TYPE(UINT8) | SA_TYPE(INT32);

    SA_TRY(sa_validate_type(data, integers | SA_FLOAT_TYPES | SA_FLOAT8_TYPES, ""));
    SA_TRY(sa_validate_type(&plan->views[SA_INDICES], SA_INDEX_TYPES, ""));
    SA_TRY(sa_validate_type(updates, UINT64_C(1) << data->type, "as data is"));
    SA_TRY(sa_validate_same_rank(updates, data));
    SA_TRY(sa_validate_layout(data, 2, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_layout(updates, 2, SA_MAX_VIEW_RANK));
    SA_TRY(sa_validate_axis(axis, data, &plan->scatter_axis));
    if (plan->scatter_axis == 0)
        return SA_NN_INVALID(
            "axis is %" PRId64 "; it must not be the first dimension, which is the batch", axis);
    SA_TRY(check_not_empty(data));
    SA_TRY(check_not_empty(updates));
    sa_view *indices = &plan->views[SA_INDICES];
    if (indices->rank == 0 && updates->dims[0] == 1) { // The one index of a batch of one.
        indices->rank = 1;
        indices->dims[0] = indices->strides[0] = 1;
    }
    SA_TRY(sa_validate_scatter(plan));
    return sa_validate_writable(data);
}

static const sa_operator scatter_update = {
    .name = "aclnnInplaceScatterUpdate",
    .families = SA_FULL_CHIPS | SA_FAMILY_910,
    .tensors = {{"data", SA_DST}, {"indices", SA_INDICES}, {"updates", SA_SRC}},
    .check = check,
};

aclnnStatus aclnnInplaceScatterUpdateGetWorkspaceSize(aclTensor *data, const aclTensor *indices,
                                                      const aclTensor *updates, int64_t axis,
                                                      uint64_t *workspaceSize,
                                                      aclOpExecutor **executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    sa_arguments arguments = {.tensors = {data, indices, updates}, .attributes = &axis};
    return sa_operator_prepare(&scatter_update, &arguments, workspaceSize, executor);
}

SA_DEFINE_LAUNCH(aclnnInplaceScatterUpdate, scatter_update)
