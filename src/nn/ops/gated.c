// Gated activations, which multiply one half of a dimension by a function of the other.
#include "base/arith.h"
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

enum { X, DIM };

typedef struct halves {
    sa_view first, second;
} halves;

static aclnnStatus prepare_halves(sa_plan *plan)
{
    halves *self = plan->state;
    sa_view *x = plan->args[X].view;
    size_t axis;
    SA_TRY(sa_validate_dim(plan, DIM, x, &axis));
    const int64_t half = x->dims[axis] / 2;
    if (x->dims[axis] % 2 != 0)
        return SA_NN_INVALID("%s has shape %s; dimension %zu, which dim names, must be even",
                             x->name, sa_view_shape(x).text, axis);
    *self = (halves){sa_view_slice(x, axis, 0, half), sa_view_slice(x, axis, half, half)};
    for (size_t i = 1; i < plan->view_count; i++)
        SA_TRY(sa_validate_output_shape(&plan->views[i], x->rank, self->first.dims));
    plan->cost = sa_mul_saturating(x->count, 2 * sizeof(float));
    return ACLNN_SUCCESS;
}

static aclError run_swi_glu(const sa_op_run *run)
{
    enum { OUTPUT = DIM + 1 };
    const halves *x = run->plan->state;
    sa_map_apply(run, SA_MAP_SWIGLU, run->plan->args[OUTPUT].view, &x->first, &x->second);
    return ACL_SUCCESS;
}

static const sa_driver swi_glu_driver = {sizeof(halves), run_swi_glu};
static const sa_op swi_glu = {
    SA_PARAMS(INPUT("x", FLOATS), ATTRIBUTE("dim"), OUTPUT("out", FLOATS)), &swi_glu_driver,
    prepare_halves};

aclnnStatus aclnnSwiGluGetWorkspaceSize(const aclTensor *x, int64_t dim, const aclTensor *out,
                                        uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&swi_glu, {x}, {.integer = dim}, {out});
}

aclnnStatus aclnnSwiGlu(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&swi_glu);
}

enum { APPROXIMATE = DIM + 1, ACTIVATE_LEFT, PRODUCT, GELU };

static aclnnStatus prepare_ge_glu(sa_plan *plan)
{
    SA_TRY(sa_validate_integer(plan, APPROXIMATE, 0, 1));
    return prepare_halves(plan);
}

static aclError run_ge_glu(const sa_op_run *run)
{
    const sa_value *args = run->plan->args;
    const halves *x = run->plan->state;
    const bool left = args[ACTIVATE_LEFT].integer, tanh_form = args[APPROXIMATE].integer;
    const sa_view *activated = left ? &x->first : &x->second,
                  *other = left ? &x->second : &x->first;
    sa_map_apply(run, tanh_form ? SA_MAP_GELU_TANH : SA_MAP_GELU, args[GELU].view, activated, NULL);
    sa_map_apply(run, tanh_form ? SA_MAP_GEGLU_TANH : SA_MAP_GEGLU, args[PRODUCT].view, activated,
                 other);
    return ACL_SUCCESS;
}

static const sa_driver ge_glu_driver = {sizeof(halves), run_ge_glu};
static const sa_op ge_glu_v3 = {SA_PARAMS(SELF(FLOATS), ATTRIBUTE("dim"), ATTRIBUTE("approximate"),
                                          ATTRIBUTE("activateLeft"), OUTPUT("out", FLOATS),
                                          OUTPUT("outGelu", FLOATS)),
                                &ge_glu_driver, prepare_ge_glu};

aclnnStatus aclnnGeGluV3GetWorkspaceSize(const aclTensor *self, int64_t dim, int64_t approximate,
                                         bool activateLeft, aclTensor *out, aclTensor *outGelu,
                                         uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&ge_glu_v3, {self}, {.integer = dim}, {.integer = approximate},
                      {.integer = activateLeft}, {out}, {outGelu});
}

aclnnStatus aclnnGeGluV3(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&ge_glu_v3);
}
