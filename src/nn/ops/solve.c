// Triangular systems, solved by substitution in FP64.
#include <math.h>

#include "nn/drivers/rows.h"
#include "nn/ops/params.h"

enum { B, A, X, TRIANGLE };
enum { UPPER = 2, TRANSPOSE, UNIT_DIAGONAL };

static void copy_triangle(double *out, const double *a, size_t size, bool upper)
{
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column < size; column++)
            out[row * size + column] =
                (upper ? column >= row : column <= row) ? a[row * size + column] : 0;
}

static void solve_system(const sa_plan *plan, void *const *rows, size_t length)
{
    (void)length;
    const size_t size = (size_t)sa_view_last_dim(&plan->views[A]),
                 width = (size_t)sa_view_last_dim(&plan->views[B]);
    const bool upper = plan->args[UPPER].integer, transpose = plan->args[TRANSPOSE].integer,
               backwards = upper != transpose;
    const double *a = rows[A], *b = rows[B];
    double *x = rows[X];
    for (size_t done = 0; done < size && width > 0; done++) {
        const size_t i = backwards ? size - 1 - done : done;
        const double diagonal = plan->args[UNIT_DIAGONAL].integer ? 1 : a[i * size + i];
        double *row = x + i * width;
        for (size_t k = 0; k < width; k++)
            row[k] = b[i * width + k];
        for (size_t step = 0; step < done; step++) {
            const size_t j = backwards ? size - 1 - step : step;
            const double factor = transpose ? a[j * size + i] : a[i * size + j];
            for (size_t k = 0; k < width; k++)
                row[k] -= factor * x[j * width + k];
        }
        for (size_t k = 0; k < width; k++)
            row[k] = isnan(row[k] / diagonal) ? NAN : row[k] / diagonal;
    }
    copy_triangle(rows[TRIANGLE], a, size, upper);
}

static aclnnStatus prepare_solve(sa_plan *plan)
{
    sa_view *views = plan->views, a = views[A], b = views[B];
    const int64_t size = sa_view_last_dim(&a);
    if (a.dims[a.rank - 2] != size || b.dims[b.rank - 2] != size)
        return SA_NN_INVALID("a has shape %s; its matrices must be square, with as many rows as "
                             "those of self's shape %s",
                             sa_view_shape(&a).text, sa_view_shape(&b).text);
    SA_TRY(sa_validate_batches(&b, &a));
    SA_TRY(sa_validate_output_shape(&views[X], b.rank, b.dims));
    SA_TRY(sa_validate_output_shape(&views[TRIANGLE], a.rank, a.dims));
    sa_rows_begin(plan, sa_view_count(&a, 0, a.rank - 2), solve_system);
    sa_rows_compute_in(plan, ACL_DOUBLE);
    sa_rows_add_broadcast(plan, &views[B], &b);
    sa_rows_add_broadcast(plan, &views[A], &a);
    sa_rows_add_output(plan, &views[X]);
    sa_rows_add_output(plan, &views[TRIANGLE]);
    plan->in_place = false;
    return ACLNN_SUCCESS;
}

#define WIDE_FLOATS (SA_TYPE(FLOAT) | SA_TYPE(DOUBLE))

static const sa_op triangular_solve = {
    SA_PARAMS(SELF(WIDE_FLOATS, .least_rank = 2), INPUT("a", WIDE_FLOATS, .least_rank = 2),
              ATTRIBUTE("upper"), ATTRIBUTE("transpose"), ATTRIBUTE("unitriangular"),
              OUTPUT("xOut", WIDE_FLOATS), OUTPUT("mOut", WIDE_FLOATS)),
    &sa_rows_driver, prepare_solve};

aclnnStatus aclnnTriangularSolveGetWorkspaceSize(const aclTensor *self, const aclTensor *a,
                                                 bool upper, bool transpose, bool unitriangular,
                                                 aclTensor *xOut, aclTensor *mOut,
                                                 uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&triangular_solve, {self}, {a}, {.integer = upper}, {.integer = transpose},
                      {.integer = unitriangular}, {xOut}, {mOut});
}

aclnnStatus aclnnTriangularSolve(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                 aclrtStream stream)
{
    return SA_LAUNCH(&triangular_solve);
}
