// Normalisation.
#include <math.h>
#include <string.h>

#include "aclnnop/aclnn_ops_nn.h"
#include "kernels/kernels.h"
#include "nn/drivers/rows.h"
#include "nn/validate.h"

static void rms_norm_row(const sa_plan *plan, void *const *rows, size_t length)
{
    enum { X, GAMMA, Y, RSTD };
    const sa_reduce_kernels *kernels = sa_kernels_get()->reduce;
    float rstd = (float)(1 / sqrt(kernels->sum_of_squares(rows[X], length) / (double)length +
                                  plan->args[2].real));
    if (isnan(rstd))
        rstd = NAN;
    kernels->scale(rows[Y], rows[X], rstd, rows[GAMMA], length);
    if (rows[RSTD])
        memcpy(rows[RSTD], &rstd, sizeof rstd);
}

// The weights have the last dimensions of `x`.
static aclnnStatus check_weights(const sa_view *weights, const sa_view *x)
{
    if (weights->rank > x->rank || memcmp(weights->dims, x->dims + x->rank - weights->rank,
                                          weights->rank * sizeof *x->dims) != 0)
        return SA_NN_INVALID("%s has shape %s; it must be the last dimensions of %s's shape %s",
                             weights->name, sa_view_shape(weights).text, x->name,
                             sa_view_shape(x).text);
    return ACLNN_SUCCESS;
}

static aclnnStatus prepare_rms_norm(sa_plan *plan)
{
    sa_view *x = plan->args[0].view, *gamma = plan->args[1].view, *y = plan->args[3].view,
            *rstd = plan->args[4].view;
    SA_TRY(check_weights(gamma, x));
    SA_TRY(sa_validate_output_shape(y, x->rank, x->dims));
    // Some releases of llama.cpp give it the whole shape of x, and never read it.
    if (gamma->count != 1 && sa_view_adopt_shape(rstd, x->rank, x->dims))
        rstd->count = 0;
    else
        SA_TRY(sa_validate_output_shape(rstd, x->rank - gamma->rank, x->dims));
    plan->is_empty = y->count == 0;
    sa_rows_begin(plan, x, gamma->rank, rms_norm_row);
    sa_rows_add_input(plan, x);
    sa_rows_add_input(plan, gamma);
    sa_rows_add_output(plan, y);
    sa_rows_add_statistic(plan, rstd);
    return ACLNN_SUCCESS;
}

static const sa_op rms_norm = {
    SA_PARAMS({"x", SA_INPUT, SA_FLOAT_TYPES, .least_rank = 1},
              {"gamma", SA_INPUT, SA_FLOAT_TYPES, .least_rank = 1}, {"epsilon", SA_ATTRIBUTE},
              {"yOut", SA_OUTPUT, SA_FLOAT_TYPES}, {"rstdOut", SA_OUTPUT, SA_TYPE(FLOAT)}),
    &sa_rows_driver, prepare_rms_norm};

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
