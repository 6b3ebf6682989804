// Operators that copy, convert or fill a whole tensor.
#include <math.h>

#include "base/arith.h"
#include "nn/drivers/map.h"
#include "nn/drivers/strided.h"
#include "nn/ops/params.h"

static aclnnStatus prepare_cast(sa_plan *plan)
{
    sa_view *self = plan->args[0].view, *out = plan->args[2].view;
    SA_TRY(sa_validate_output_type("dtype", plan->args[1].integer, NUMBERS, out));
    SA_TRY(sa_validate_output_shape(out, self->rank, self->dims));
    sa_map_plan_copy(plan, out, self);
    return ACLNN_SUCCESS;
}

static const sa_op cast = {SA_PARAMS(SELF(NUMBERS), ATTRIBUTE("dtype"), OUT), &sa_map_driver,
                           prepare_cast};

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor *self, const aclDataType dtype,
                                      aclTensor *out, uint64_t *workspaceSize,
                                      aclOpExecutor **executor)
{
    return SA_PREPARE(&cast, {self}, {.integer = dtype}, {out});
}

aclnnStatus aclnnCast(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&cast);
}

static aclnnStatus prepare_copy(sa_plan *plan)
{
    sa_view *to = plan->args[0].view, *from = plan->args[1].view;
    SA_TRY(sa_validate_converts(from, to));
    while (from->rank > to->rank && from->dims[0] == 1)
        *from = sa_view_select(from, 0, 0);
    SA_TRY(sa_validate_broadcasts(from, to));
    sa_map_plan_copy(plan, to, from);
    return ACLNN_SUCCESS;
}

static const sa_op inplace_copy = {
    SA_PARAMS(SELF_REF(BYTES, .write_only = true), INPUT("src", BYTES)), &sa_map_driver,
    prepare_copy};

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor *selfRef, const aclTensor *src,
                                             uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_copy, {selfRef}, {src});
}

aclnnStatus aclnnInplaceCopy(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_copy);
}

enum { ZEROS, VALUE };

static const sa_scalar *fill_value(const sa_plan *plan)
{
    return plan->op->variant == VALUE ? &plan->args[1].scalar : NULL;
}

static aclnnStatus prepare_fill(sa_plan *plan)
{
    plan->cost = plan->views->count * sa_dtype_size(plan->views->type);
    return fill_value(plan) ? sa_validate_fill(plan->views, fill_value(plan)) : ACLNN_SUCCESS;
}

static aclError run_fill(const sa_op_run *run)
{
    sa_map_fill(run, run->plan->views, fill_value(run->plan));
    return ACL_SUCCESS;
}

static const sa_op inplace_zero = {SA_PARAMS(SELF_REF(BYTES, .write_only = true)), SA_RUN(run_fill),
                                   prepare_fill, ZEROS};

aclnnStatus aclnnInplaceZeroGetWorkspaceSize(aclTensor *selfRef, uint64_t *workspaceSize,
                                             aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_zero, {selfRef});
}

aclnnStatus aclnnInplaceZero(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                             aclrtStream stream)
{
    return SA_LAUNCH(&inplace_zero);
}

static const sa_op inplace_fill_scalar = {
    SA_PARAMS(SELF_REF(BYTES, .write_only = true), SCALAR("value")), SA_RUN(run_fill), prepare_fill,
    VALUE};

aclnnStatus aclnnInplaceFillScalarGetWorkspaceSize(aclTensor *selfRef, const aclScalar *value,
                                                   uint64_t *workspaceSize,
                                                   aclOpExecutor **executor)
{
    return SA_PREPARE(&inplace_fill_scalar, {selfRef}, {value});
}

aclnnStatus aclnnInplaceFillScalar(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                   aclrtStream stream)
{
    return SA_LAUNCH(&inplace_fill_scalar);
}

enum { START, END, STEP, VALUES };

static aclnnStatus prepare_arange(sa_plan *plan)
{
    const double start = sa_scalar_real(&plan->args[START].scalar),
                 end = sa_scalar_real(&plan->args[END].scalar),
                 step = sa_scalar_real(&plan->args[STEP].scalar), steps = (end - start) / step;
    sa_view *out = plan->args[VALUES].view;
    if (!isfinite(step) || !(steps >= 0 && steps < 0x1p62))
        return SA_NN_INVALID("start is %g, end %g and step %g; they must be finite, and step must "
                             "lead from start to end",
                             start, end, step);
    // llama.cpp counts the values in FP32, and may find one more or one fewer.
    const int64_t count = (int64_t)ceil(steps), given = (int64_t)out->count;
    plan->cost = out->count * sa_dtype_size(out->type);
    return sa_validate_output_shape(out, 1,
                                    given >= count - 1 && given <= count + 1 ? &given : &count);
}

static aclError run_arange(const sa_op_run *run)
{
    const sa_value *args = run->plan->args;
    const sa_view *out = args[VALUES].view;
    const double start = sa_scalar_real(&args[START].scalar),
                 step = sa_scalar_real(&args[STEP].scalar);
    sa_operand operand;
    sa_iterator iterator;
    sa_operand_init(&operand, out, out->rank, out->dims);
    sa_op_iterate(&iterator, run, &operand, 0, ACL_DOUBLE);
    double tile[SA_TILE_BYTES / sizeof(double)];
    for (size_t done = 0, part; done < out->count; done += part) {
        part = sa_min(out->count - done, SA_COUNT(tile));
        for (size_t i = 0; i < part; i++)
            tile[i] = start + (double)(done + i) * step;
        sa_iterator_write(&iterator, tile, part);
    }
    return ACL_SUCCESS;
}

static const sa_op arange = {
    SA_PARAMS(SCALAR("start"), SCALAR("end"), SCALAR("step"), OUTPUT("out", NUMBERS)),
    SA_RUN(run_arange), prepare_arange};

aclnnStatus aclnnArangeGetWorkspaceSize(const aclScalar *start, const aclScalar *end,
                                        const aclScalar *step, aclTensor *out,
                                        uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&arange, {start}, {end}, {step}, {out});
}

aclnnStatus aclnnArange(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&arange);
}
