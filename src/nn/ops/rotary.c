// Rotary position embedding.
#include "kernels/kernels.h"
#include "nn/drivers/rows.h"
#include "nn/ops/params.h"

enum { X, COS, SIN, Y, BUFFER };
enum { MODE = 3 };

static void rotate_row(const sa_plan *plan, void *const *rows, size_t length)
{
    sa_kernels_get()->reduce->rotate(rows[Y], rows[X], rows[COS], rows[SIN], length,
                                     (sa_rotary_mode)plan->args[MODE].integer, rows[BUFFER]);
}

static aclnnStatus prepare_rotary(sa_plan *plan)
{
    sa_view *views = plan->views, *x = &views[X];
    const int64_t length = sa_view_last_dim(x),
                  multiple = plan->args[MODE].integer == SA_ROTARY_QUARTER ? 4 : 2;
    SA_TRY(sa_validate_integer(plan, MODE, SA_ROTARY_HALF, SA_ROTARY_INTERLEAVE_HALF));
    if (length % multiple != 0)
        return SA_NN_INVALID("x has shape %s; in mode %" PRId64
                             " its last dimension must be a multiple of %" PRId64,
                             sa_view_shape(x).text, plan->args[MODE].integer, multiple);
    sa_rows_begin(plan, sa_view_count(x, 0, x->rank - 1), rotate_row);
    sa_rows_add_input(plan, x);
    for (size_t i = COS; i <= SIN; i++) {
        SA_TRY(sa_validate_broadcasts(&views[i], x));
        if (sa_view_last_dim(&views[i]) != length)
            return SA_NN_INVALID("%s has shape %s; its last dimension must be that of x, %" PRId64,
                                 views[i].name, sa_view_shape(&views[i]).text, length);
        sa_rows_add_broadcast(plan, &views[i], x);
    }
    SA_TRY(sa_validate_output_shape(&views[Y], x->rank, x->dims));
    sa_rows_add_output(plan, &views[Y]);
    sa_rows_add_buffer(plan, (size_t)length, 2 * sizeof(float));
    return ACLNN_SUCCESS;
}

static const sa_op rotary = {SA_PARAMS(INPUT("x", FLOATS, RANKS(4, 4)), INPUT("cos", FLOATS),
                                       INPUT("sin", FLOATS), ATTRIBUTE("mode"),
                                       OUTPUT("out", FLOATS)),
                             &sa_rows_driver, prepare_rotary};

aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor *x, const aclTensor *cos,
                                                         const aclTensor *sin, int64_t mode,
                                                         aclTensor *out, uint64_t *workspaceSize,
                                                         aclOpExecutor **executor)
{
    return SA_PREPARE(&rotary, {x}, {cos}, {sin}, {.integer = mode}, {out});
}

aclnnStatus aclnnRotaryPositionEmbedding(void *workspace, uint64_t workspaceSize,
                                         aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&rotary);
}
