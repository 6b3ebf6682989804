// Phase 2: makes a command of an executor's plan and its tensors' present addresses.
#include <string.h>

#include "base/arith.h"
#include "base/entry.h"
#include "base/pool.h"
#include "base/prefetch.h"
#include "base/resource.h"
#include "nn/executor.h"
#include "nn/immediate.h"
#include "nn/validate.h"
#include "runtime/stream.h"

// It has one span for each view.
typedef struct op_command {
    sa_command command;
    sa_executor *executor; // Retained.
} op_command;

static size_t bytes_of(const sa_view *view, size_t elements)
{
    return view->type == ACL_INT4 ? elements / 2 : elements * sa_dtype_size(view->type);
}

static bool is_in_place(const op_command *self, size_t input, size_t output)
{
    const sa_plan *plan = &self->executor->plan;
    return input == output ||
           (plan->in_place &&
            self->command.spans[input].address == self->command.spans[output].address &&
            sa_views_match(&plan->views[input], &plan->views[output]));
}

// The first output that meets the input in place, or else otherwise. NULL if there is none.
static const sa_span *output_on(const op_command *self, size_t input, bool in_place)
{
    const sa_span *spans = self->command.spans;
    for (size_t i = 0; i < self->command.span_count; i++)
        if (spans[i].access & SA_WRITE && sa_spans_overlap(&spans[input], &spans[i]) &&
            is_in_place(self, input, i) == in_place)
            return &spans[i];
    return NULL;
}

// An operator acts as if it read all its inputs before it wrote anything.
static aclError copy_overlapped_inputs(const op_command *self, sa_op_run *run)
{
    for (size_t i = 0; i < self->command.span_count; i++) {
        const sa_span *input = &run->spans[i];
        const sa_span *output = input->access == SA_READ ? output_on(self, i, false) : NULL;
        if (!output)
            continue;
        if (!run->copies)
            run->copies = sa_calloc(self->command.span_count, sizeof *run->copies);
        if (!run->copies || !(run->copies[i] = sa_malloc(input->size)))
            return SA_FAIL(ACLNN_ERR_INNER,
                           "there is no memory to copy %s (%zu bytes), which %s overlaps",
                           input->name, input->size, output->name);
        memcpy(run->copies[i], input->data, input->size);
    }
    return ACL_SUCCESS;
}

static size_t scratch_stride(const sa_plan *plan)
{
    return sa_div_up(sa_min(plan->scratch, PTRDIFF_MAX), 64) * 64;
}

static aclError allocate_scratch(sa_op_run *run)
{
    size_t size;
    if (run->plan->scratch > 0 && !(sa_size_mul(scratch_stride(run->plan), run->workers, &size) &&
                                    (run->scratch = sa_aligned_alloc(64, size))))
        return SA_FAIL(ACLNN_ERR_INNER, "there is no memory for %u times %zu bytes of scratch",
                       run->workers, run->plan->scratch);
    return ACL_SUCCESS;
}

static aclError run_plan(const sa_command *command, sa_access_set *accesses)
{
    const op_command *self = (const op_command *)command;
    const sa_plan *plan = &self->executor->plan;
    // Another core has made the plan, and its lines arrive sooner together than one by one.
    sa_prefetch_bytes(self->executor, 0, self->executor->size);
    if (plan->is_empty)
        return ACL_SUCCESS;
    sa_op_run run = {plan, sa_pool_workers_for(plan->cost), command->spans, .accesses = accesses};
    aclError status = copy_overlapped_inputs(self, &run);
    if (status == ACL_SUCCESS && (status = allocate_scratch(&run)) == ACL_SUCCESS)
        status = plan->op->driver->run(&run);
    for (size_t i = 0; run.copies && i < command->span_count; i++)
        sa_free(run.copies[i]);
    sa_free(run.copies);
    sa_free(run.scratch);
    return status;
}

uint8_t *sa_op_data(const sa_op_run *run, const sa_view *view)
{
    uint8_t *first = run->copies && run->copies[view->index] ? run->copies[view->index]
                                                             : run->spans[view->index].data;
    size_t skipped = view->offset - run->plan->views[view->index].offset;
    return skipped && first ? first + bytes_of(view, skipped) : first;
}

void *sa_op_scratch(const sa_op_run *run, unsigned worker)
{
    return run->scratch + worker * scratch_stride(run->plan);
}

static sa_strided_access access_of(const sa_span *span, const sa_view *view)
{
    sa_strided_access access = {.name = span->name,
                                .use = span->access & SA_WRITE ? SA_USE_WRITE : SA_USE_OPERAND,
                                .address = span->address,
                                .size = sa_dtype_size(view->type),
                                .rank = view->rank};
    for (size_t i = 0; i < view->rank; i++) {
        bool in_pairs = view->type == ACL_INT4 && view->strides[i] == 1 && view->dims[i] > 1;
        access.counts[i] = (size_t)view->dims[i] >> in_pairs;
        access.strides[i] = in_pairs ? 1 : bytes_of(view, (size_t)view->strides[i]);
    }
    return access;
}

void sa_op_note_part(const sa_op_run *run, const sa_view *part, bool masked)
{
    if (part->count == 0)
        return;
    sa_strided_access access = access_of(&run->spans[part->index], part);
    access.address = (const uint8_t *)access.address +
                     bytes_of(part, part->offset - run->plan->views[part->index].offset);
    if (masked)
        access.use = SA_USE_READ;
    sa_accesses_add(run->accesses, &access);
}

static void describe(const sa_command *command, sa_access_set *accesses)
{
    const op_command *self = (const op_command *)command;
    for (size_t i = 0; i < command->span_count; i++) {
        const sa_span *span = &command->spans[i];
        const sa_view *view = &self->executor->plan.views[i];
        if (span->size == 0 || self->executor->params[i]->indexed)
            continue;
        sa_strided_access access = access_of(span, view);
        if (span->access & SA_WRITE)
            sa_accesses_add(accesses, &access);
        access.use = SA_USE_OPERAND;
        access.in_place = output_on(self, i, true) != NULL;
        if (span->access & SA_READ)
            sa_accesses_add(accesses, &access);
    }
}

static void finalize_command(sa_command *command)
{
    sa_release(((op_command *)command)->executor);
}

// A span runs from the view's first element to its last. The strides, and any indices, say which
// bytes between them are used.
static aclnnStatus open_span(sa_span *span, const sa_view *view, const sa_param *param)
{
    if (!view->base)
        return SA_NN_INVALID(
            "%s has %zu elements and a NULL tensorData; it must lie in device memory", view->name,
            view->count);
    *span = (sa_span){
        .name = view->name,
        .address = (const void *)((uintptr_t)view->base + bytes_of(view, view->offset)),
        .size = bytes_of(view, view->extent),
        .access = (sa_param_is_read(param) && !param->write_only ? SA_READ : 0) |
                  (sa_param_is_written(param) ? SA_WRITE : 0),
        .place = SA_DEVICE_REQUIRED,
    };
    return sa_span_open(span, ACLNN_ERR_PARAM_INVALID);
}

// Takes over the caller's reference to `executor`.
static aclnnStatus make_command(sa_executor *executor, sa_command **out_command)
{
    static const sa_command_type type = {run_plan, finalize_command, describe};
    const sa_plan *plan = &executor->plan;
    op_command *self = sa_command_new(&type, sizeof *self, plan->view_count);
    if (!self) {
        sa_release(executor);
        return ACLNN_ERR_INNER;
    }
    self->executor = executor;
    self->command.cost = plan->is_empty ? 0 : plan->cost;
    aclnnStatus status = ACLNN_SUCCESS;
    sa_lock(executor);
    for (size_t i = 0; i < plan->view_count && !plan->is_empty && status == ACLNN_SUCCESS; i++) {
        if (plan->views[i].count > 0)
            status = open_span(&self->command.spans[i], &plan->views[i], executor->params[i]);
        self->command.accesses_depend_on_data |= executor->params[i]->indexed;
    }
    sa_unlock(executor);
    if (status == ACLNN_SUCCESS)
        *out_command = &self->command;
    else
        sa_release(self);
    return status;
}

aclnnStatus sa_op_launch(sa_call call, const sa_op *op, aclOpExecutor *executor, aclrtStream stream)
{
    SA_ENTER_FOR(call, ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(executor, ACLNN_ERR_PARAM_NULLPTR);
    sa_executor *self = sa_handle_get(executor, &sa_executor_type, "executor");
    if (!self)
        return sa_executor_refuse();
    aclnnStatus status = ACLNN_SUCCESS;
    if (self->plan.op != op)
        status = SA_NN_INVALID("executor was made for %.*s; it must come from %sGetWorkspaceSize",
                               SA_OPERATOR_NAME(self), call.name);
    else if (!atomic_load(&self->repeatable) &&
             !sa_handle_close(executor, &sa_executor_type, "executor"))
        status = sa_executor_refuse(); // Another thread has just launched it.
    if (status != ACLNN_SUCCESS) {
        sa_release(self);
        return status;
    }
    sa_command *command;
    SA_TRY(make_command(self, &command));
    return sa_command_submit(command, stream) == ACL_SUCCESS ? ACLNN_SUCCESS
                                                             : ACLNN_ERR_RUNTIME_ERROR;
}

aclnnStatus sa_op_run_now(const char *name, aclOpExecutor *executor)
{
    SA_ENTER_FOR(((sa_call){name, __builtin_return_address(0), NULL}), ACLNN_ERR_RUNTIME_ERROR);
    sa_executor *self = sa_handle_take(executor, &sa_executor_type, "executor");
    if (!self)
        return sa_executor_refuse();
    sa_command *command;
    SA_TRY(make_command(self, &command));
    return sa_command_run_now(command);
}

aclError sa_op_submit(const sa_op *op, const sa_argument *arguments, aclrtStream stream)
{
    sa_executor *executor;
    sa_command *command = NULL;
    aclnnStatus status = sa_executor_new(op, arguments, &executor);
    if (status == ACLNN_SUCCESS)
        status = make_command(executor, &command);
    if (status != ACLNN_SUCCESS)
        return status == ACLNN_ERR_PARAM_INVALID ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_BAD_ALLOC;
    return sa_command_submit(command, stream);
}
