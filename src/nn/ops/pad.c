// Operators that add a border, or clear a triangle.
#include "base/arith.h"
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

enum { INPUT, PAD, VALUE };
enum { MOST_PADDING = INT32_MAX };

static aclnnStatus plan_padded(sa_plan *plan)
{
    const sa_array *pad = &plan->args[PAD].array;
    sa_view padded = *plan->args[INPUT].view;
    for (size_t i = 0; i < pad->count; i += 2) {
        const size_t axis = padded.rank - 1 - i / 2;
        const int64_t length = padded.dims[axis], before = pad->values[i],
                      after = pad->values[i + 1];
        if ((before < 0 ? -before : 0) + (after < 0 ? -after : 0) > length)
            return SA_NN_INVALID("pad has %" PRId64 " and %" PRId64
                                 " for dimension %zu, of length %" PRId64
                                 "; it must not crop more than that",
                                 before, after, axis, length);
        padded.dims[axis] = sa_dim_of((size_t)length + (size_t)(before + after));
    }
    return sa_plan_copies(plan, padded.rank, padded.dims);
}

static aclnnStatus prepare_constant_pad(sa_plan *plan)
{
    const sa_view *self = plan->args[INPUT].view;
    const uint64_t even_lengths = UINT64_C(0x5555555555555555);
    SA_TRY(sa_validate_array(plan, PAD, SA_LENGTHS(0, 2 * self->rank) & even_lengths, -MOST_PADDING,
                             MOST_PADDING));
    SA_TRY(sa_validate_fill(self, &plan->args[VALUE].scalar));
    return plan_padded(plan);
}

static aclError run_constant_pad(const sa_op_run *run)
{
    const sa_array *pad = &run->plan->args[PAD].array;
    sa_view from = run->plan->views[0], to = run->plan->views[1];
    for (size_t i = 0; i < pad->count; i++) {
        const size_t axis = to.rank - 1 - i / 2;
        const bool at_start = i % 2 == 0;
        sa_view *changed = pad->values[i] < 0 ? &from : &to;
        const int64_t width = pad->values[i] < 0 ? -pad->values[i] : pad->values[i],
                      rest = changed->dims[axis] - width;
        if (pad->values[i] > 0) {
            sa_view border = sa_view_slice(&to, axis, at_start ? 0 : rest, width);
            sa_map_fill(run, &border, &run->plan->args[VALUE].scalar);
        }
        *changed = sa_view_slice(changed, axis, at_start ? width : 0, rest);
    }
    sa_map_copy(run, &to, &from);
    return ACL_SUCCESS;
}

static const sa_op constant_pad_nd = {SA_PARAMS(SELF(BYTES), ARRAY("pad"), SCALAR("value"), OUT),
                                      SA_RUN(run_constant_pad), prepare_constant_pad};

aclnnStatus aclnnConstantPadNdGetWorkspaceSize(const aclTensor *self, const aclIntArray *pad,
                                               const aclScalar *value, aclTensor *out,
                                               uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&constant_pad_nd, {self}, {pad}, {value}, {out});
}

aclnnStatus aclnnConstantPadNd(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                               aclrtStream stream)
{
    return SA_LAUNCH(&constant_pad_nd);
}

static aclnnStatus prepare_reflection_pad(sa_plan *plan)
{
    const int64_t length = sa_view_last_dim(plan->args[INPUT].view);
    SA_TRY(sa_validate_array(plan, PAD, SA_LENGTH(2), 0,
                             length > MOST_PADDING ? MOST_PADDING : length - 1));
    return plan_padded(plan);
}

static void copy_columns(const sa_op_run *run, int64_t to_column, int64_t from_column,
                         int64_t count)
{
    const sa_view *views = run->plan->views;
    sa_view from = sa_view_slice(&views[0], views->rank - 1, from_column, count),
            to = sa_view_slice(&views[1], views->rank - 1, to_column, count);
    sa_map_copy(run, &to, &from);
}

static aclError run_reflection_pad(const sa_op_run *run)
{
    const int64_t *pad = run->plan->args[PAD].array.values,
                  length = sa_view_last_dim(run->plan->views);
    copy_columns(run, pad[0], 0, length);
    for (int64_t i = 1; i <= pad[0]; i++)
        copy_columns(run, pad[0] - i, i, 1);
    for (int64_t i = 1; i <= pad[1]; i++)
        copy_columns(run, pad[0] + length - 1 + i, length - 1 - i, 1);
    return ACL_SUCCESS;
}

static const sa_op reflection_pad1d = {
    SA_PARAMS(SELF(BYTES, .least_rank = 1), ARRAY("padding"), OUT), SA_RUN(run_reflection_pad),
    prepare_reflection_pad};

aclnnStatus aclnnReflectionPad1dGetWorkspaceSize(const aclTensor *self, const aclIntArray *padding,
                                                 aclTensor *out, uint64_t *workspaceSize,
                                                 aclOpExecutor **executor)
{
    return SA_PREPARE(&reflection_pad1d, {self}, {padding}, {out});
}

aclnnStatus aclnnReflectionPad1d(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&reflection_pad1d);
}

enum { LOWER, UPPER };

// In place, the kept triangle is not touched.
static aclnnStatus prepare_triangle(sa_plan *plan)
{
    plan->in_place = true;
    return sa_plan_copies(plan, plan->views->rank, plan->views->dims);
}

static aclError run_triangle(const sa_op_run *run)
{
    const sa_plan *plan = run->plan;
    const sa_view *from = plan->views, *to = &plan->views[plan->view_count - 1];
    const size_t row_axis = to->rank - 2;
    const int64_t rows = to->dims[row_axis], columns = sa_view_last_dim(to),
                  given = plan->args[1].integer;
    const int64_t diagonal = given < -rows ? -rows : given > columns ? columns : given;
    const bool upper = plan->op->variant == UPPER;
    for (int64_t row = 0; row < rows; row++) {
        // The first column right of the boundary.
        const int64_t edge = row + diagonal + !upper, split = edge < 0         ? 0
                                                              : edge > columns ? columns
                                                                               : edge;
        const int64_t kept = upper ? columns - split : split, start = upper ? split : 0;
        const sa_view source = sa_view_select(from, row_axis, row),
                      target = sa_view_select(to, row_axis, row);
        const sa_view parts[] = {
            sa_view_slice(&target, row_axis, start, kept),
            sa_view_slice(&source, row_axis, start, kept),
            sa_view_slice(&target, row_axis, upper ? 0 : split, columns - kept)};
        if (to != from)
            sa_map_copy(run, &parts[0], &parts[1]);
        sa_map_fill(run, &parts[2], NULL);
    }
    return ACL_SUCCESS;
}

static const sa_driver triangle_driver = {0, run_triangle};

static const sa_op tril = {SA_PARAMS(SELF(BYTES, .least_rank = 2), ATTRIBUTE("diagonal"), OUT),
                           &triangle_driver, prepare_triangle, LOWER};

aclnnStatus aclnnTrilGetWorkspaceSize(const aclTensor *self, int64_t diagonal, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&tril, {self}, {.integer = diagonal}, {out});
}

aclnnStatus aclnnTril(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&tril);
}

static const sa_op inplace_tril = {
    SA_PARAMS(SELF_REF(BYTES, .least_rank = 2), ATTRIBUTE("diagonal")), &triangle_driver,
    prepare_triangle, LOWER};

aclnnStatus aclnnInplaceTrilGetWorkspaceSize(aclTensor *selfRef, int64_t diagonal,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_tril, {selfRef}, {.integer = diagonal});
}

aclnnStatus aclnnInplaceTril(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_tril);
}

static const sa_op triu = {SA_PARAMS(SELF(BYTES, .least_rank = 2), ATTRIBUTE("diagonal"), OUT),
                           &triangle_driver, prepare_triangle, UPPER};

aclnnStatus aclnnTriuGetWorkspaceSize(const aclTensor *self, int64_t diagonal, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&triu, {self}, {.integer = diagonal}, {out});
}

aclnnStatus aclnnTriu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&triu);
}

static const sa_op inplace_triu = {
    SA_PARAMS(SELF_REF(BYTES, .least_rank = 2), ATTRIBUTE("diagonal")), &triangle_driver,
    prepare_triangle, UPPER};

aclnnStatus aclnnInplaceTriuGetWorkspaceSize(aclTensor *selfRef, int64_t diagonal,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_triu, {selfRef}, {.integer = diagonal});
}

aclnnStatus aclnnInplaceTriu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_triu);
}
