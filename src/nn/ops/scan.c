// Running sums and sorting, along one dimension.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "nn/drivers/rows.h"
#include "nn/ops/params.h"

enum { INPUT, DIM, OPTION, OUTPUT };

static void add_up_reals(const sa_plan *plan, void *const *rows, size_t length)
{
    (void)plan;
    double total = -0.0;
    for (size_t i = 0; i < length; i++) {
        total += ((const double *)rows[0])[i];
        ((double *)rows[1])[i] = isnan(total) ? NAN : total;
    }
}

static void add_up_integers(const sa_plan *plan, void *const *rows, size_t length)
{
    (void)plan;
    uint64_t total = 0;
    for (size_t i = 0; i < length; i++)
        ((uint64_t *)rows[1])[i] = total += ((const uint64_t *)rows[0])[i];
}

static aclnnStatus prepare_cumsum(sa_plan *plan)
{
    sa_view *self = plan->args[INPUT].view, *out = plan->args[OUTPUT].view;
    SA_TRY(sa_validate_output_type("dtype", plan->args[OPTION].integer,
                                   SA_REAL_TYPES | SA_INTEGER_TYPES, out));
    const bool real = sa_dtype_in(out->type, SA_REAL_TYPES);
    SA_TRY(sa_rows_begin_along(plan, self, out, DIM, real ? add_up_reals : add_up_integers));
    sa_rows_compute_in(plan, real ? ACL_DOUBLE : ACL_INT64);
    sa_rows_add_input(plan, self);
    sa_rows_add_output(plan, out);
    return ACLNN_SUCCESS;
}

static const sa_op cumsum = {SA_PARAMS(SELF(NUMBERS), ATTRIBUTE("dim"), ATTRIBUTE("dtype"), OUT),
                             &sa_rows_driver, prepare_cumsum};

aclnnStatus aclnnCumsumGetWorkspaceSize(const aclTensor *self, int64_t dim, aclDataType dtype,
                                        aclTensor *out, uint64_t *workspaceSize,
                                        aclOpExecutor **executor)
{
    return SA_PREPARE(&cumsum, {self}, {.integer = dim}, {.integer = dtype}, {out});
}

aclnnStatus aclnnCumsum(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&cumsum);
}

typedef struct sort_entry {
    int64_t key, position;
} sort_entry;

// Integers in the order of the numbers, with both zeros equal and NaN last.
static int64_t key_of(double value)
{
    const double size = fabs(value);
    int64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return isnan(value) ? INT64_MAX : value < 0 ? -bits : bits;
}

static int compare_entries(const void *first, const void *second)
{
    const sort_entry *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->position > b->position) - (a->position < b->position);
}

static void sort_row(const sa_plan *plan, void *const *rows, size_t length)
{
    enum { VALUES, POSITIONS, ENTRIES };
    const bool real = sa_dtype_in(plan->args[INPUT].view->type, SA_REAL_TYPES),
               descending = plan->args[OPTION].integer;
    sort_entry *entries = rows[ENTRIES];
    for (size_t i = 0; i < length; i++) {
        const int64_t key =
            real ? key_of(((const double *)rows[VALUES])[i]) : ((const int64_t *)rows[VALUES])[i];
        entries[i] = (sort_entry){descending ? ~key : key, (int64_t)i};
    }
    qsort(entries, length, sizeof *entries, compare_entries);
    for (size_t i = 0; i < length; i++)
        ((int64_t *)rows[POSITIONS])[i] = entries[i].position;
}

static aclnnStatus prepare_argsort(sa_plan *plan)
{
    sa_view *self = plan->args[INPUT].view, *out = plan->args[OUTPUT].view;
    SA_TRY(sa_rows_begin_along(plan, self, out, DIM, sort_row));
    sa_rows_compute_in(plan, sa_dtype_in(self->type, SA_REAL_TYPES) ? ACL_DOUBLE : ACL_INT64);
    sa_rows_add_input(plan, self);
    sa_rows_compute_in(plan, ACL_INT64);
    sa_rows_add_output(plan, out);
    sa_rows_add_buffer(plan, (size_t)sa_view_last_dim(self), sizeof(sort_entry));
    return ACLNN_SUCCESS;
}

static const sa_op argsort = {SA_PARAMS(SELF(NUMBERS), ATTRIBUTE("dim"), ATTRIBUTE("descending"),
                                        OUTPUT("out", SA_TYPE(INT64))),
                              &sa_rows_driver, prepare_argsort};

aclnnStatus aclnnArgsortGetWorkspaceSize(const aclTensor *self, int64_t dim, bool descending,
                                         aclTensor *out, uint64_t *workspaceSize,
                                         aclOpExecutor **executor)
{
    return SA_PREPARE(&argsort, {self}, {.integer = dim}, {.integer = descending}, {out});
}

aclnnStatus aclnnArgsort(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&argsort);
}
