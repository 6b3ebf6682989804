// Operators that rearrange, join and repeat elements.
#include "base/arith.h"
#include "nn/drivers/map.h"
#include "nn/ops/params.h"

// Copies the view of the input that the plan's state holds.
static aclError run_part(const sa_op_run *run)
{
    sa_map_copy(run, &run->plan->views[1], run->plan->state);
    return ACL_SUCCESS;
}

static const sa_driver part_driver = {sizeof(sa_view), run_part};

static aclnnStatus prepare_permute(sa_plan *plan)
{
    const sa_view *self = plan->args[0].view;
    sa_view *part = plan->state;
    size_t axes[SA_MAX_VIEW_RANK];
    SA_TRY(sa_validate_array(plan, 1, SA_LENGTH(self->rank), INT64_MIN, INT64_MAX));
    SA_TRY(sa_validate_axes(plan, 1, self, axes));
    *part = *self;
    for (size_t i = 0; i < self->rank; i++) {
        part->dims[i] = self->dims[axes[i]];
        part->strides[i] = self->strides[axes[i]];
    }
    return sa_plan_copies(plan, part->rank, part->dims);
}

static const sa_op permute = {SA_PARAMS(SELF(BYTES), ARRAY("dims"), OUT), &part_driver,
                              prepare_permute};

aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor *self, const aclIntArray *dims,
                                         aclTensor *out, uint64_t *workspaceSize,
                                         aclOpExecutor **executor)
{
    return SA_PREPARE(&permute, {self}, {dims}, {out});
}

aclnnStatus aclnnPermute(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                         aclrtStream stream)
{
    return SA_LAUNCH(&permute);
}

// As Python does.
static int64_t clamp_position(int64_t position, int64_t length)
{
    if (position < 0)
        return position < -length ? 0 : position + length;
    return position < length ? position : length;
}

static aclnnStatus prepare_slice(sa_plan *plan)
{
    enum { INPUT, DIM, START, END, STEP };
    sa_view *self = plan->args[INPUT].view, *part = plan->state;
    size_t axis;
    SA_TRY(sa_validate_dim(plan, DIM, self, &axis));
    SA_TRY(sa_validate_integer(plan, STEP, 1, INT64_MAX));
    const int64_t start = clamp_position(plan->args[START].integer, self->dims[axis]),
                  end = clamp_position(plan->args[END].integer, self->dims[axis]),
                  step = plan->args[STEP].integer;
    *part = sa_view_slice(self, axis, start, end > start ? (end - start - 1) / step + 1 : 0);
    if (part->count > 0 && part->dims[axis] > 1)
        part->strides[axis] *= step;
    return sa_plan_copies(plan, part->rank, part->dims);
}

static const sa_op slice = {SA_PARAMS(SELF(BYTES), ATTRIBUTE("dim"), ATTRIBUTE("start"),
                                      ATTRIBUTE("end"), ATTRIBUTE("step"), OUT),
                            &part_driver, prepare_slice};

aclnnStatus aclnnSliceGetWorkspaceSize(const aclTensor *self, int64_t dim, int64_t start,
                                       int64_t end, int64_t step, aclTensor *out,
                                       uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&slice, {self}, {.integer = dim}, {.integer = start}, {.integer = end},
                      {.integer = step}, {out});
}

aclnnStatus aclnnSlice(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                       aclrtStream stream)
{
    return SA_LAUNCH(&slice);
}

// As in PyTorch, a member of shape [0] goes with any others.
static bool takes_part(const sa_view *member)
{
    return member->rank != 1 || member->count > 0;
}

static aclnnStatus check_member(const sa_view *member, size_t index, const sa_view *first,
                                size_t axis)
{
    bool fits = member->rank == first->rank;
    for (size_t i = 0; fits && i < first->rank; i++)
        fits = i == axis || member->dims[i] == first->dims[i];
    return fits
               ? ACLNN_SUCCESS
               : SA_NN_INVALID(
                     "tensors[%zu] has shape %s; it must match the shape %s, but for dimension %zu",
                     index, sa_view_shape(member).text, sa_view_shape(first).text, axis);
}

static aclnnStatus prepare_cat(sa_plan *plan)
{
    const sa_view *members = plan->args[0].list.views, *first = members;
    const size_t count = plan->args[0].list.count;
    sa_view *out = plan->args[2].view;
    size_t *axis = plan->state, length = 0;
    if (count == 0)
        return SA_NN_INVALID("tensors has 0 members; it must have at least one");
    while (!takes_part(first) && first + 1 < members + count)
        first++;
    SA_TRY(sa_validate_axis("dim", plan->args[1].integer, first, axis));
    for (size_t i = 0; i < count; i++) {
        if (!takes_part(&members[i]))
            continue;
        SA_TRY(check_member(&members[i], i, first, *axis));
        SA_TRY(sa_validate_converts(&members[i], out));
        if (members[i].type != out->type)
            SA_TRY(sa_validate_result_type(out, members[i].type));
        length = sa_add_saturating(length, (size_t)members[i].dims[*axis]);
    }
    sa_view joined = *first;
    joined.dims[*axis] = sa_dim_of(length);
    plan->cost = 2 * out->count * sa_dtype_size(out->type);
    return sa_validate_output_shape(out, joined.rank, joined.dims);
}

static aclError run_cat(const sa_op_run *run)
{
    const sa_value *args = run->plan->args;
    const size_t axis = *(const size_t *)run->plan->state;
    int64_t start = 0;
    for (size_t i = 0; i < args[0].list.count; i++) {
        const sa_view *member = &args[0].list.views[i];
        if (member->count == 0)
            continue;
        sa_view part = sa_view_slice(args[2].view, axis, start, member->dims[axis]);
        sa_map_copy(run, &part, member);
        start += member->dims[axis];
    }
    return ACL_SUCCESS;
}

static const sa_driver cat_driver = {sizeof(size_t), run_cat};
static const sa_op cat = {SA_PARAMS({"tensors", SA_INPUT_LIST, BYTES, .least_rank = 1},
                                    ATTRIBUTE("dim"), OUTPUT("out", BYTES)),
                          &cat_driver, prepare_cat};

aclnnStatus aclnnCatGetWorkspaceSize(const aclTensorList *tensors, int64_t dim, aclTensor *out,
                                     uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&cat, {tensors}, {.integer = dim}, {out});
}

aclnnStatus aclnnCat(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                     aclrtStream stream)
{
    return SA_LAUNCH(&cat);
}

enum { TILES, INTERLEAVES };

// Copies `from` to `to`, whose dimensions are multiples of its own. Each repeated dimension is
// split in two, so that the copy is a broadcast.
static void expand(const sa_op_run *run, sa_view to, sa_view from)
{
    const bool interleaves = run->plan->op->variant == INTERLEAVES;
    for (size_t axis = to.rank; axis-- > 0;) {
        const int64_t length = from.dims[axis], repeats = to.dims[axis] / length;
        if (length == 1 || repeats == 1)
            continue;
        if (to.rank < SA_MAX_VIEW_RANK) {
            to = interleaves ? sa_view_split(&to, axis, length, repeats)
                             : sa_view_split(&to, axis, repeats, length);
            from = sa_view_unsqueeze(&from, axis + interleaves);
            continue;
        }
        for (int64_t i = 0; i < repeats; i++) {
            sa_view part = sa_view_slice(&to, axis, interleaves ? i : i * length, length);
            part.strides[axis] *= interleaves ? repeats : 1;
            expand(run, part, from);
        }
        return;
    }
    sa_map_copy(run, &to, &from);
}

static aclError run_repeat(const sa_op_run *run)
{
    expand(run, run->plan->views[1], run->plan->views[0]);
    return ACL_SUCCESS;
}

static aclnnStatus prepare_repeat(sa_plan *plan)
{
    sa_view *self = plan->args[0].view;
    const sa_array *repeats = &plan->args[1].array;
    SA_TRY(sa_validate_array(plan, 1, SA_LENGTHS(self->rank, SA_MAX_VIEW_RANK), 0, INT64_MAX));
    while (self->rank < repeats->count)
        *self = sa_view_unsqueeze(self, 0);
    int64_t dims[SA_MAX_VIEW_RANK];
    for (size_t i = 0; i < self->rank; i++)
        dims[i] = sa_dim_of(sa_mul_saturating((size_t)self->dims[i], (size_t)repeats->values[i]));
    return sa_plan_copies(plan, self->rank, dims);
}

static const sa_op repeat = {SA_PARAMS(SELF(BYTES), ARRAY("repeats"), OUT), SA_RUN(run_repeat),
                             prepare_repeat, TILES};

aclnnStatus aclnnRepeatGetWorkspaceSize(const aclTensor *self, const aclIntArray *repeats,
                                        aclTensor *out, uint64_t *workspaceSize,
                                        aclOpExecutor **executor)
{
    return SA_PREPARE(&repeat, {self}, {repeats}, {out});
}

aclnnStatus aclnnRepeat(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                        aclrtStream stream)
{
    return SA_LAUNCH(&repeat);
}

static aclnnStatus prepare_repeat_interleave(sa_plan *plan)
{
    enum { INPUT, REPEATS, DIM };
    sa_view *self = plan->args[INPUT].view;
    size_t axis;
    SA_TRY(sa_validate_integer(plan, REPEATS, 0, INT64_MAX));
    SA_TRY(sa_validate_dim(plan, DIM, self, &axis));
    sa_view result = *self;
    result.dims[axis] =
        sa_dim_of(sa_mul_saturating((size_t)self->dims[axis], (size_t)plan->args[REPEATS].integer));
    return sa_plan_copies(plan, result.rank, result.dims);
}

static const sa_op repeat_interleave = {
    SA_PARAMS(SELF(BYTES), ATTRIBUTE("repeats"), ATTRIBUTE("dim"), ATTRIBUTE("outputSize"), OUT),
    SA_RUN(run_repeat), prepare_repeat_interleave, INTERLEAVES};

aclnnStatus aclnnRepeatInterleaveIntWithDimGetWorkspaceSize(const aclTensor *self, int64_t repeats,
                                                            int64_t dim, int64_t outputSize,
                                                            aclTensor *out, uint64_t *workspaceSize,
                                                            aclOpExecutor **executor)
{
    return SA_PREPARE(&repeat_interleave, {self}, {.integer = repeats}, {.integer = dim},
                      {.integer = outputSize}, {out});
}

aclnnStatus aclnnRepeatInterleaveIntWithDim(void *workspace, uint64_t workspaceSize,
                                            aclOpExecutor *executor, aclrtStream stream)
{
    return SA_LAUNCH(&repeat_interleave);
}

enum { ROLLED, SHIFTS, DIMS };

// The shift of each dimension, from 0 up to its length. Without dims, the first is that of all the
// elements in row-major order.
typedef struct roll_shifts {
    int64_t of[SA_MAX_VIEW_RANK];
} roll_shifts;

static int64_t add_modulo(int64_t shift, int64_t more, int64_t length)
{
    return (int64_t)(((size_t)shift + (size_t)(more % length + (more % length < 0 ? length : 0))) %
                     (size_t)length);
}

static aclnnStatus prepare_roll(sa_plan *plan)
{
    const sa_view *self = plan->args[ROLLED].view;
    const sa_array *amounts = &plan->args[SHIFTS].array, *dims = &plan->args[DIMS].array;
    roll_shifts *shift = plan->state;
    if (amounts->count != sa_max(dims->count, 1))
        return SA_NN_INVALID("shifts has %zu values; it must have %zu, since dims has %zu",
                             amounts->count, sa_max(dims->count, 1), dims->count);
    if (dims->count == 0 && self->count > 0)
        shift->of[0] = add_modulo(0, amounts->values[0], (int64_t)self->count);
    for (size_t i = 0, axis; i < dims->count; i++) {
        SA_TRY(sa_validate_axis("a value of dims", dims->values[i], self, &axis));
        if (self->count > 0)
            shift->of[axis] = add_modulo(shift->of[axis], amounts->values[i], self->dims[axis]);
    }
    return sa_plan_copies(plan, self->rank, self->dims);
}

static void roll_from(const sa_op_run *run, const sa_view *to, const sa_view *from, size_t axis)
{
    if (axis == to->rank || to->count == 0) {
        sa_map_copy(run, to, from);
        return;
    }
    const int64_t shift = ((const roll_shifts *)run->plan->state)->of[axis],
                  rest = to->dims[axis] - shift;
    const sa_view parts[] = {sa_view_slice(to, axis, shift, rest),
                             sa_view_slice(from, axis, 0, rest), sa_view_slice(to, axis, 0, shift),
                             sa_view_slice(from, axis, rest, shift)};
    roll_from(run, &parts[0], &parts[1], axis + 1);
    roll_from(run, &parts[2], &parts[3], axis + 1);
}

static aclError run_roll(const sa_op_run *run)
{
    const sa_view *from = &run->plan->views[0], *to = &run->plan->views[1];
    const size_t shift = (size_t)((const roll_shifts *)run->plan->state)->of[0];
    if (run->plan->args[DIMS].array.count > 0) {
        roll_from(run, to, from, 0);
    } else {
        sa_map_copy_flat(run, to, shift, from, 0, to->count - shift);
        sa_map_copy_flat(run, to, 0, from, to->count - shift, shift);
    }
    return ACL_SUCCESS;
}

static const sa_driver roll_driver = {sizeof(roll_shifts), run_roll};
static const sa_op roll = {SA_PARAMS(SELF(BYTES), ARRAY("shifts"), ARRAY("dims"), OUT),
                           &roll_driver, prepare_roll};

aclnnStatus aclnnRollGetWorkspaceSize(const aclTensor *self, const aclIntArray *shifts,
                                      const aclIntArray *dims, aclTensor *out,
                                      uint64_t *workspaceSize, aclOpExecutor **executor)
{
    return SA_PREPARE(&roll, {self}, {shifts}, {dims}, {out});
}

aclnnStatus aclnnRoll(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                      aclrtStream stream)
{
    return SA_LAUNCH(&roll);
}
