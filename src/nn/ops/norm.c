// Normalisation.
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/kernels.h"
#include "nn/drivers/rows.h"
#include "nn/ops/params.h"

// The operands of a row. A norm adds those that it lacks as views without elements.
enum { X, WEIGHTS, BIASES, Y, MEAN, RSTD };

static const sa_view absent;

static void store_statistic(float *to, float value)
{
    if (to)
        *to = isnan(value) ? NAN : value;
}

static void normalise_row(void *const *rows, const float *x, size_t length, bool centred,
                          double epsilon)
{
    const sa_reduce_kernels *kernels = sa_kernels_get()->reduce;
    const float mean = centred ? (float)(kernels->sum(x, length) / (double)length) : 0;
    const float rstd =
        (float)(1 / sqrt(kernels->sum_of_squares(x, length, mean) / (double)length + epsilon));
    kernels->normalise(rows[Y], x, length, mean, rstd, rows[WEIGHTS], rows[BIASES]);
    store_statistic(rows[MEAN], mean);
    store_statistic(rows[RSTD], rstd);
}

// The variant of these operators is the number of their epsilon among the arguments.
static double epsilon_of(const sa_plan *plan)
{
    return plan->args[plan->op->variant].real;
}

static void rms_norm_row(const sa_plan *plan, void *const *rows, size_t length)
{
    normalise_row(rows, rows[X], length, false, epsilon_of(plan));
}

static void layer_norm_row(const sa_plan *plan, void *const *rows, size_t length)
{
    normalise_row(rows, rows[X], length, true, epsilon_of(plan));
}

static aclnnStatus check_last_dims(const char *name, size_t rank, const int64_t *dims,
                                   const sa_view *x)
{
    if (rank > x->rank || memcmp(dims, x->dims + x->rank - rank, rank * sizeof *dims) != 0)
        return SA_NN_INVALID("%s has shape %s; it must be the last dimensions of %s's shape %s",
                             name, sa_format_dims(dims, rank).text, x->name, sa_view_shape(x).text);
    return ACLNN_SUCCESS;
}

static aclnnStatus plan_rms_norm(sa_plan *plan, sa_row_function *function, const sa_view *x,
                                 const sa_view *gamma, sa_view *y, sa_view *rstd)
{
    SA_TRY(check_last_dims(gamma->name, gamma->rank, gamma->dims, x));
    SA_TRY(sa_validate_output_shape(y, x->rank, x->dims));
    // Some releases of llama.cpp give it the whole shape of x, and never read it.
    if (gamma->count != 1 && sa_view_adopt_shape(rstd, x->rank, x->dims))
        rstd->count = 0;
    else
        SA_TRY(sa_validate_output_shape(rstd, x->rank - gamma->rank, x->dims));
    plan->is_empty = y->count == 0;
    sa_rows_begin(plan, sa_view_count(x, 0, x->rank - gamma->rank), function);
    sa_rows_add_input(plan, x);
    sa_rows_add_constant(plan, gamma);
    sa_rows_add_constant(plan, &absent);
    sa_rows_add_output(plan, y);
    sa_rows_add_output(plan, &absent);
    sa_rows_add_output(plan, rstd);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_rms_norm(sa_plan *plan)
{
    sa_view *views = plan->views;
    return plan_rms_norm(plan, rms_norm_row, &views[0], &views[1], &views[2], &views[3]);
}

static const sa_op rms_norm = {
    SA_PARAMS(INPUT("x", FLOATS, .least_rank = 1), INPUT("gamma", FLOATS, .least_rank = 1),
              ATTRIBUTE("epsilon"), OUTPUT("yOut", FLOATS), OUTPUT("rstdOut", SA_TYPE(FLOAT))),
    &sa_rows_driver, prepare_rms_norm, 2};

aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor *x, const aclTensor *gamma, double epsilon,
                                         const aclTensor *yOut, const aclTensor *rstdOut,
                                         uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&rms_norm, {x}, {gamma}, {.real = epsilon}, {yOut}, {rstdOut});
}

aclnnStatus aclnnRmsNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&rms_norm);
}

static void add_rms_norm_row(const sa_plan *plan, void *const *rows, size_t length)
{
    enum { ADDEND = RSTD + 1, SUM, BUFFER };
    const sa_map_scalars alpha = {.f32 = {1}};
    sa_kernels_get()->map->f32[SA_MAP_ADD](rows[BUFFER], (const void *[]){rows[X], rows[ADDEND]},
                                           length, &alpha);
    normalise_row(rows, rows[BUFFER], length, false, epsilon_of(plan));
    memcpy(rows[SUM], rows[BUFFER], length * sizeof(float));
}

static aclnnStatus prepare_add_rms_norm(sa_plan *plan)
{
    enum { X1, X2, GAMMA, Y_OUT, RSTD_OUT, X_OUT };
    sa_view *views = plan->views;
    SA_TRY(sa_validate_shape(&views[X2], &views[X1], false));
    SA_TRY(sa_validate_output_shape(&views[X_OUT], views[X1].rank, views[X1].dims));
    SA_TRY(plan_rms_norm(plan, add_rms_norm_row, &views[X1], &views[GAMMA], &views[Y_OUT],
                         &views[RSTD_OUT]));
    sa_rows_add_input(plan, &views[X2]);
    sa_rows_add_output(plan, &views[X_OUT]);
    sa_rows_add_buffer(plan, views[GAMMA].count, sizeof(float));
    return ACLNN_SUCCESS;
}

static const sa_op add_rms_norm = {
    SA_PARAMS(INPUT("x1", FLOATS, .least_rank = 1), INPUT("x2", FLOATS),
              INPUT("gamma", FLOATS, .least_rank = 1), ATTRIBUTE("epsilon"), OUTPUT("yOut", FLOATS),
              OUTPUT("rstdOut", SA_TYPE(FLOAT)), OUTPUT("xOut", FLOATS)),
    &sa_rows_driver, prepare_add_rms_norm, 3};

aclnnStatus aclnnAddRmsNormGetWorkspaceSize(const aclTensor *x1, const aclTensor *x2,
                                            const aclTensor *gamma, double epsilon,
                                            const aclTensor *yOut, const aclTensor *rstdOut,
                                            const aclTensor *xOut, uint64_t *workspaceSize,
                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&add_rms_norm, {x1}, {x2}, {gamma}, {.real = epsilon}, {yOut}, {rstdOut},
                      {xOut});
}

aclnnStatus aclnnAddRmsNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&add_rms_norm);
}

// In the next two operators the views are in the order of a row's operands.
static aclnnStatus add_outputs(sa_plan *plan, size_t statistics_rank,
                               const int64_t *statistics_dims)
{
    sa_view *views = plan->views;
    SA_TRY(sa_validate_output_shape(&views[Y], views[X].rank, views[X].dims));
    sa_rows_add_output(plan, &views[Y]);
    for (size_t i = MEAN; i <= RSTD; i++) {
        SA_TRY(sa_validate_output_shape(&views[i], statistics_rank, statistics_dims));
        sa_rows_add_output(plan, &views[i]);
    }
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_layer_norm(sa_plan *plan)
{
    sa_view *views = plan->views, *x = &views[X];
    const sa_array *shape = &plan->args[1].array;
    SA_TRY(sa_validate_array(plan, 1, SA_LENGTHS(1, SA_MAX_VIEW_RANK), 0, INT64_MAX));
    SA_TRY(check_last_dims("normalizedShape", shape->count, shape->values, x));
    sa_rows_begin(plan, sa_view_count(x, 0, x->rank - shape->count), layer_norm_row);
    sa_rows_add_input(plan, x);
    for (size_t i = WEIGHTS; i <= BIASES; i++) {
        SA_TRY(sa_validate_output_shape(&views[i], shape->count, shape->values));
        sa_rows_add_constant(plan, &views[i]);
    }
    return add_outputs(plan, x->rank - shape->count, x->dims);
}

static const sa_op layer_norm = {
    SA_PARAMS(INPUT("input", FLOATS, .least_rank = 1), ARRAY("normalizedShape"),
              INPUT("weight", FLOATS, .optional = true), INPUT("bias", FLOATS, .optional = true),
              ATTRIBUTE("eps"), OUTPUT("out", FLOATS), OUTPUT("meanOut", FLOATS, .optional = true),
              OUTPUT("rstdOut", FLOATS, .optional = true)),
    &sa_rows_driver, prepare_layer_norm, 4};

aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor *input,
                                           const aclIntArray *normalizedShape,
                                           const aclTensor *weight, const aclTensor *bias,
                                           double eps, aclTensor *out, aclTensor *meanOut,
                                           aclTensor *rstdOut, uint64_t *workspaceSize,
                                           aclOpExecutor **executor)
{
    return SA_PREPARE(&layer_norm, {input}, {normalizedShape}, {weight}, {bias}, {.real = eps},
                      {out}, {meanOut}, {rstdOut});
}

aclnnStatus aclnnLayerNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&layer_norm);
}

static aclnnStatus prepare_group_norm(sa_plan *plan)
{
    enum { N = 3, C, AREA, GROUP };
    sa_view *views = plan->views, *x = &views[X];
    const int64_t area = sa_dim_of(sa_view_count(x, 2, x->rank)),
                  groups = plan->args[GROUP].integer;
    SA_TRY(sa_validate_channels_first(x));
    SA_TRY(sa_validate_integer(plan, N, x->dims[0], x->dims[0]));
    SA_TRY(sa_validate_integer(plan, C, x->dims[1], x->dims[1]));
    SA_TRY(sa_validate_integer(plan, AREA, area, area));
    if (groups < 1 || x->dims[1] % groups != 0)
        return SA_NN_INVALID("group is %" PRId64 "; it must be positive, and divide the %" PRId64
                             " channels",
                             groups, x->dims[1]);
    sa_rows_begin(plan, sa_mul_saturating((size_t)x->dims[0], (size_t)groups), layer_norm_row);
    sa_rows_add_input(plan, x);
    for (size_t i = WEIGHTS; i <= BIASES; i++) {
        SA_TRY(sa_validate_output_shape(&views[i], 1, &x->dims[1]));
        while (views[i].name && views[i].rank < x->rank - 1)
            views[i] = sa_view_unsqueeze(&views[i], 1);
        sa_rows_add_broadcast(plan, &views[i], x);
    }
    return add_outputs(plan, 2, (int64_t[]){x->dims[0], groups});
}

static const sa_op group_norm = {
    SA_PARAMS(SELF(FLOATS, .least_rank = 2), INPUT("gamma", FLOATS, .optional = true),
              INPUT("beta", FLOATS, .optional = true), ATTRIBUTE("N"), ATTRIBUTE("C"),
              ATTRIBUTE("HxW"), ATTRIBUTE("group"), ATTRIBUTE("eps"), OUTPUT("out", FLOATS),
              OUTPUT("meanOut", FLOATS), OUTPUT("rstdOut", FLOATS)),
    &sa_rows_driver, prepare_group_norm, 7};

aclnnStatus aclnnGroupNormGetWorkspaceSize(const aclTensor *self, const aclTensor *gamma,
                                           const aclTensor *beta, int64_t N, int64_t C, int64_t HxW,
                                           int64_t group, double eps, aclTensor *out,
                                           aclTensor *meanOut, aclTensor *rstdOut,
                                           uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&group_norm, {self}, {gamma}, {beta}, {.integer = N}, {.integer = C},
                      {.integer = HxW}, {.integer = group}, {.real = eps}, {out}, {meanOut},
                      {rstdOut});
}

aclnnStatus aclnnGroupNorm(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                           aclrtStream stream)
{
    return SA_LAUNCH(&group_norm);
}
