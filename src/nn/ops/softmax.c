// Softmax, its logarithm, and the cross entropy.
#include <math.h>

#include "kernels/kernels.h"
#include "nn/drivers/rows.h"
#include "nn/ops/params.h"

enum { X, Y, BUFFER };
enum { PROBABILITIES, LOGARITHMS };

static void softmax_row(const sa_plan *plan, void *const *rows, size_t length)
{
    const sa_reduce_kernels *kernels = sa_kernels_get()->reduce;
    const float most = kernels->maximum(rows[X], length);
    if (plan->op->variant == PROBABILITIES) {
        const double sum = kernels->exp_and_sum(rows[Y], rows[X], length, most);
        kernels->normalise(rows[Y], rows[Y], length, 0, (float)(1 / sum), NULL, NULL);
        return;
    }
    // The two terms are subtracted in turn, since a large maximum would swallow the other.
    const double sum = kernels->exp_and_sum(rows[BUFFER], rows[X], length, most);
    kernels->normalise(rows[Y], rows[X], length, most, 1, NULL, NULL);
    kernels->normalise(rows[Y], rows[Y], length, (float)sa_math_log(sum), 1, NULL, NULL);
}

static void softmax_of_doubles(const sa_plan *plan, void *const *rows, size_t length)
{
    const double *x = rows[X];
    double *y = rows[Y], most = -INFINITY, sum = 0;
    for (size_t i = 0; i < length; i++)
        most = x[i] > most ? x[i] : most;
    for (size_t i = 0; i < length; i++)
        sum += sa_math_exp(x[i] - most);
    const double log_sum = sa_math_log(sum);
    for (size_t i = 0; i < length; i++) {
        const double value = plan->op->variant == PROBABILITIES ? sa_math_exp(x[i] - most) / sum
                                                                : x[i] - most - log_sum;
        y[i] = isnan(value) ? NAN : value;
    }
}

static aclnnStatus prepare_softmax(sa_plan *plan)
{
    sa_view *self = &plan->views[0], *out = &plan->views[1];
    const bool doubles = self->type == ACL_DOUBLE;
    SA_TRY(sa_rows_begin_along(plan, self, out, 1, doubles ? softmax_of_doubles : softmax_row));
    sa_rows_compute_in(plan, doubles ? ACL_DOUBLE : ACL_FLOAT);
    sa_rows_add_input(plan, self);
    sa_rows_add_output(plan, out);
    if (plan->op->variant == LOGARITHMS)
        sa_rows_add_buffer(plan, (size_t)sa_view_last_dim(self), sizeof(float));
    return ACLNN_SUCCESS;
}

static const sa_op softmax = {
    SA_PARAMS(SELF(SA_REAL_TYPES), ATTRIBUTE("dim"), OUTPUT("out", SA_REAL_TYPES)), &sa_rows_driver,
    prepare_softmax, PROBABILITIES};

aclnnStatus aclnnSoftmaxGetWorkspaceSize(const aclTensor *self, int64_t dim, aclTensor *out,
                                         uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&softmax, {self}, {.integer = dim}, {out});
}

aclnnStatus aclnnSoftmax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&softmax);
}

static const sa_op log_softmax = {
    SA_PARAMS(SELF(SA_REAL_TYPES), ATTRIBUTE("dim"), OUTPUT("out", SA_REAL_TYPES)), &sa_rows_driver,
    prepare_softmax, LOGARITHMS};

aclnnStatus aclnnLogSoftmaxGetWorkspaceSize(const aclTensor *self, int64_t dim, aclTensor *out,
                                            uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&log_softmax, {self}, {.integer = dim}, {out});
}

aclnnStatus aclnnLogSoftmax(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                            aclrtStream stream)
{
    return SA_LAUNCH(&log_softmax);
}

enum { FEATURES, LABELS, LOSS, BACKPROP, POWERS };

static void cross_entropy_row(const sa_plan *plan, void *const *rows, size_t length)
{
    (void)plan;
    const sa_reduce_kernels *kernels = sa_kernels_get()->reduce;
    const float *x = rows[FEATURES], *labels = rows[LABELS], most = kernels->maximum(x, length);
    float *powers = rows[POWERS], *backprop = rows[BACKPROP];
    const double sum = kernels->exp_and_sum(powers, x, length, most), log_sum = sa_math_log(sum);
    double loss = 0;
    for (size_t i = 0; i < length; i++) {
        loss -= labels[i] * ((double)x[i] - most - log_sum);
        const float gradient = (float)(powers[i] / sum - labels[i]);
        backprop[i] = isnan(gradient) ? NAN : gradient;
    }
    *(float *)rows[LOSS] = isnan(loss) ? NAN : (float)loss;
}

static aclnnStatus prepare_cross_entropy(sa_plan *plan)
{
    sa_view *views = plan->views, *features = &views[FEATURES];
    SA_TRY(sa_validate_broadcasts(&views[LABELS], features));
    SA_TRY(sa_validate_output_shape(&views[LOSS], 1, features->dims));
    SA_TRY(sa_validate_output_shape(&views[BACKPROP], 2, features->dims));
    sa_rows_begin(plan, (size_t)features->dims[0], cross_entropy_row);
    sa_rows_add_input(plan, features);
    sa_rows_add_broadcast(plan, &views[LABELS], features);
    sa_rows_add_output(plan, &views[LOSS]);
    sa_rows_add_output(plan, &views[BACKPROP]);
    sa_rows_add_buffer(plan, (size_t)features->dims[1], sizeof(float));
    return ACLNN_SUCCESS;
}

static const sa_op cross_entropy = {SA_PARAMS(INPUT("features", FLOATS, RANKS(2, 2)),
                                              INPUT("labels", FLOATS), OUTPUT("loss", FLOATS),
                                              OUTPUT("backprop", FLOATS)),
                                    &sa_rows_driver, prepare_cross_entropy};

aclnnStatus aclnnSoftmaxCrossEntropyWithLogitsGetWorkspaceSize(const aclTensor *features,
                                                               aclTensor *labels, aclTensor *loss,
                                                               aclTensor *backprop,
                                                               uint64_t *workspaceSize,
                                                               aclOpExecutor **executor)
{
    return SA_PREPARE(&cross_entropy, {features}, {labels}, {loss}, {backprop});
}

aclnnStatus aclnnSoftmaxCrossEntropyWithLogits(void *workspace, uint64_t workspaceSize,
                                               aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&cross_entropy);
}
