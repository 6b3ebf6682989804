// Sums, means, norms and the position of the maximum.
#include <math.h>

#include "kernels/kernels.h"
#include "nn/drivers/reduce.h"
#include "nn/ops/params.h"
#include "tensor/promotion.h"

// No dims stand for all.
static aclnnStatus plan_over_dims(sa_plan *plan, size_t dims_index, const sa_reduction *reduction)
{
    sa_view *self = &plan->views[0];
    const size_t count = plan->args[dims_index].array.count;
    size_t axes[SA_MAX_VIEW_RANK];
    unsigned set = count == 0 ? ~0U : 0;
    if (self->rank == 0)
        *self = sa_view_unsqueeze(self, 0);
    SA_TRY(sa_validate_axes(plan, dims_index, self, axes));
    for (size_t i = 0; i < count; i++)
        set |= 1U << axes[i];
    return sa_reduce_plan(plan, self, set, &plan->views[1], reduction);
}

static void add_values(const sa_reduction *self, sa_accumulator *total, const void *values,
                       size_t count)
{
    if (self->computed == ACL_FLOAT)
        total->real += sa_kernels_get()->reduce->sum(values, count);
    for (size_t i = 0; self->computed == ACL_DOUBLE && i < count; i++)
        total->real += ((const double *)values)[i];
    for (size_t i = 0; self->computed == ACL_INT64 && i < count; i++)
        total->integer = (int64_t)((uint64_t)total->integer + ((const uint64_t *)values)[i]);
}

static void add_truths(const sa_reduction *self, sa_accumulator *total, const void *values,
                       size_t count)
{
    (void)self;
    for (size_t i = 0; i < count; i++)
        total->integer |= ((const double *)values)[i] != 0;
}

static void divide_by_count(const sa_reduction *self, sa_accumulator *total)
{
    (void)self;
    total->real /= (double)total->count;
}

enum { SUM, MEAN };

static aclnnStatus prepare_sum(sa_plan *plan)
{
    enum { INPUT, DIMS, KEEP_DIMS, DTYPE, OUTPUT };
    const bool is_mean = plan->op->variant == MEAN;
    const sa_view *out = plan->args[OUTPUT].view;
    SA_TRY(sa_validate_output_type("dtype", plan->args[DTYPE].integer,
                                   is_mean ? SA_REAL_TYPES : NUMBERS, out));
    const aclDataType computed = sa_compute_type(out->type);
    if (out->type == ACL_BOOL)
        return plan_over_dims(plan, DIMS, &(sa_reduction){ACL_DOUBLE, ACL_INT64, add_truths});
    return plan_over_dims(plan, DIMS,
                          &(sa_reduction){computed, computed == ACL_INT64 ? ACL_INT64 : ACL_DOUBLE,
                                          add_values, is_mean ? divide_by_count : NULL});
}

static const sa_op reduce_sum = {
    SA_PARAMS(SELF(NUMBERS), ARRAY("dims"), ATTRIBUTE("keepDims"), ATTRIBUTE("dtype"), OUT),
    &sa_reduce_driver, prepare_sum, SUM};

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                           bool keepDims, aclDataType dtype, aclTensor *out,
                                           uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&reduce_sum, {self}, {dims}, {.integer = keepDims}, {.integer = dtype},
                      {out});
}

aclnnStatus aclnnReduceSum(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&reduce_sum);
}

static const sa_op mean = {
    SA_PARAMS(SELF(NUMBERS), ARRAY("dim"), ATTRIBUTE("keepDim"), ATTRIBUTE("dtype"), OUT),
    &sa_reduce_driver, prepare_sum, MEAN};

aclnnStatus aclnnMeanGetWorkspaceSize(const aclTensor *self, const aclIntArray *dim, bool keepDim,
                                      aclDataType dtype, aclTensor *out, uint64_t *workspaceSize,
                                      aclOpExecutor **executor)
{
    return SA_PREPARE(&mean, {self}, {dim}, {.integer = keepDim}, {.integer = dtype}, {out});
}

aclnnStatus aclnnMean(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&mean);
}

static void add_squares(const sa_reduction *self, sa_accumulator *total, const void *values,
                        size_t count)
{
    (void)self;
    total->real += sa_kernels_get()->reduce->sum_of_squares(values, count, 0);
}

static void add_powers(const sa_reduction *self, sa_accumulator *total, const void *values,
                       size_t count)
{
    const double p = self->parameter;
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(((const double *)values)[i]);
        if (!isinf(p))
            total->real += p == 0   ? size != 0
                           : p == 1 ? size
                           : p == 2 ? size * size
                                    : sa_math_pow(size, p);
        else if (total->count + i == 0 || isnan(size) ||
                 (p > 0 ? size > total->real : size < total->real))
            total->real = size;
    }
}

static void take_root(const sa_reduction *self, sa_accumulator *total)
{
    const double p = self->parameter;
    if (p == -INFINITY && total->count == 0)
        total->real = INFINITY;
    else if (p != 0 && p != 1 && !isinf(p))
        total->real = p == 2 ? sqrt(total->real) : sa_math_pow(total->real, 1 / p);
}

static aclnnStatus prepare_norm(sa_plan *plan)
{
    enum { INPUT, P, DIM };
    const double p = sa_scalar_real(&plan->args[P].scalar);
    if (isnan(p))
        return SA_NN_INVALID("p is NaN; it must be a number, or infinite");
    const bool in_floats = p == 2 && plan->args[INPUT].view->type != ACL_DOUBLE;
    return plan_over_dims(plan, DIM,
                          &(sa_reduction){in_floats ? ACL_FLOAT : ACL_DOUBLE, ACL_DOUBLE,
                                          in_floats ? add_squares : add_powers, take_root, p});
}

static const sa_op norm = {SA_PARAMS(SELF(SA_REAL_TYPES), SCALAR("p"), ARRAY("dim"),
                                     ATTRIBUTE("keepdim"), OUTPUT("out", SA_REAL_TYPES)),
                           &sa_reduce_driver, prepare_norm};

aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor *self, const aclScalar *p,
                                      const aclIntArray *dim, bool keepdim, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&norm, {self}, {p}, {dim}, {.integer = keepdim}, {out});
}

aclnnStatus aclnnNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&norm);
}

static void find_largest(const sa_reduction *self, sa_accumulator *total, const void *values,
                         size_t count)
{
    const int64_t *integers = values;
    const double *reals = values;
    for (size_t i = 0; self->computed == ACL_INT64 && i < count; i++) {
        if (total->count + i == 0 || integers[i] > total->integer) {
            total->integer = integers[i];
            total->best = total->count + i;
        }
    }
    for (size_t i = 0; self->computed == ACL_DOUBLE && i < count && !isnan(total->real); i++) {
        if (total->count + i == 0 || !(reals[i] <= total->real)) {
            total->real = reals[i];
            total->best = total->count + i;
        }
    }
}

static void give_position(const sa_reduction *self, sa_accumulator *total)
{
    (void)self;
    total->integer = (int64_t)total->best;
}

static aclnnStatus prepare_arg_max(sa_plan *plan)
{
    sa_view *self = &plan->views[0];
    size_t axis;
    SA_TRY(sa_validate_dim(plan, 1, self, &axis));
    if (self->dims[axis] == 0)
        return SA_NN_INVALID("self has shape %s; dimension %zu, which dim names, must not be empty",
                             sa_view_shape(self).text, axis);
    const aclDataType computed = sa_dtype_in(self->type, SA_REAL_TYPES) ? ACL_DOUBLE : ACL_INT64;
    return sa_reduce_plan(plan, self, 1U << axis, &plan->views[1],
                          &(sa_reduction){computed, ACL_INT64, find_largest, give_position});
}

static const sa_op arg_max = {
    SA_PARAMS(SELF(NUMBERS), ATTRIBUTE("dim"), ATTRIBUTE("keepdim"), OUTPUT("out", SA_INDEX_TYPES)),
    &sa_reduce_driver, prepare_arg_max};

aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor *self, int64_t dim, bool keepdim,
                                        aclTensor *out, uint64_t *workspaceSize,
                                        aclOpExecutor **executor)
{
    return SA_PREPARE(&arg_max, {self}, {.integer = dim}, {.integer = keepdim}, {out});
}

aclnnStatus aclnnArgMax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&arg_max);
}
