#include "nn/executor.h"

#include <string.h>

#include "aclnn/aclnn_base.h"
#include "base/entry.h"
#include "base/resource.h"
#include "nn/touches.h"
#include "nn/validate.h"
#include "runtime/queue/command.h"
#include "tensor/dtype.h"

typedef struct executor_object {
    sa_object object; // Its lock guards the `base` of the plan's views; the rest is constant.
    const sa_operator *op;
    atomic_bool repeatable;
    sa_plan plan;
} executor_object;

// Has one span for each role.
typedef struct launch_task {
    sa_task task;
    executor_object *executor;   // Retained.
    void *copies[SA_ROLE_COUNT]; // Of the inputs that the destination overlaps.
} launch_task;

static const sa_object_type executor_type = {.name = "aclOpExecutor"};

aclnnStatus aclnnInit(const char *configPath)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    (void)configPath;
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnFinalize(void)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return ACLNN_SUCCESS;
}

static size_t tensor_count(const sa_operator *op)
{
    size_t count = 0;
    while (count < SA_ROLE_COUNT && op->tensors[count].name)
        count++;
    return count;
}

static const char *first_missing(const sa_operator *op, const sa_arguments *arguments)
{
    for (size_t i = 0, count = tensor_count(op); i < count; i++)
        if (!arguments->tensors[i] && op->tensors[i].role != SA_OFFSETS)
            return op->tensors[i].name;
    return arguments->missing;
}

static aclnnStatus make_plan(const sa_operator *op, const sa_arguments *arguments, sa_plan *plan)
{
    for (size_t i = 0, count = tensor_count(op); i < count; i++) {
        const sa_parameter *tensor = &op->tensors[i];
        if (arguments->tensors[i] &&
            !sa_tensor_view(arguments->tensors[i], tensor->name, &plan->views[tensor->role]))
            return ACLNN_ERR_PARAM_INVALID;
    }
    return op->check(plan, arguments->attributes);
}

aclnnStatus sa_operator_prepare(const sa_operator *op, const sa_arguments *arguments,
                                uint64_t *workspaceSize, aclOpExecutor **executor)
{
    if (workspaceSize)
        *workspaceSize = 0;
    if (executor)
        *executor = NULL;
    const char *missing = first_missing(op, arguments);
    if (missing)
        return SA_FAIL(ACLNN_ERR_PARAM_NULLPTR, "%s must not be NULL", missing);
    SA_REQUIRE_OR(workspaceSize, ACLNN_ERR_PARAM_NULLPTR);
    SA_REQUIRE_OR(executor, ACLNN_ERR_PARAM_NULLPTR);
    SA_TRY(sa_validate_chip(op->families, "this operator"));

    executor_object *self = sa_object_new(&executor_type, sizeof *self);
    if (!self)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;
    self->op = op;
    aclnnStatus status = make_plan(op, arguments, &self->plan);
    if (status != ACLNN_SUCCESS) {
        sa_release(self);
        return status;
    }
    *executor = sa_handle_open(self);
    return *executor ? ACLNN_SUCCESS : ACLNN_ERR_INNER_CREATE_EXECUTOR;
}

// An operator acts as if it read all its inputs before it wrote anything.
static aclError set_aside_inputs(launch_task *self)
{
    sa_span *spans = self->task.spans;
    for (size_t role = SA_DST + 1; role < SA_ROLE_COUNT; role++) {
        if (!sa_spans_overlap(&spans[SA_DST], &spans[role]))
            continue;
        if (!(self->copies[role] = sa_malloc(spans[role].size)))
            return SA_FAIL(ACLNN_ERR_INNER,
                           "there is no memory to set aside %s (%zu bytes), which %s overlaps",
                           spans[role].name, spans[role].size, spans[SA_DST].name);
        spans[role].data = memcpy(self->copies[role], spans[role].data, spans[role].size);
    }
    return ACL_SUCCESS;
}

static aclError run_launch(sa_task *task)
{
    SA_TRY(set_aside_inputs((launch_task *)task));
    uint8_t *data[SA_ROLE_COUNT];
    for (size_t role = 0; role < SA_ROLE_COUNT; role++)
        data[role] = task->spans[role].data;
    return sa_plan_run(&((launch_task *)task)->executor->plan, data);
}

static void finalize_launch(sa_task *task)
{
    launch_task *self = (launch_task *)task;
    sa_release(self->executor);
    for (size_t role = 0; role < SA_ROLE_COUNT; role++)
        if (self->copies[role])
            sa_free(self->copies[role]);
}

static void describe_scatter(sa_task *task, bool succeeded)
{
    if (succeeded)
        sa_touch_targets(task->deed, &((launch_task *)task)->executor->plan, task->spans);
}

static const sa_task_type launch_type = {.run = run_launch, .finalize = finalize_launch};
static const sa_task_type scatter_type = {
    .run = run_launch, .finalize = finalize_launch, .describe = describe_scatter};

// The one place where a view becomes a span. The span runs from the view's first element to its
// last; the strides, and for a scatter the indices, say which bytes between them are used.
static aclnnStatus open_span(sa_span *span, const sa_view *view, sa_access access)
{
    if (!view->base)
        return SA_NN_INVALID(
            "%s has %zu elements and a NULL tensorData; it must lie in device memory", view->name,
            view->count);
    size_t size = sa_dtype_size(view->type), per_byte = view->type == ACL_INT4 ? 2 : 1;
    *span = (sa_span){
        .name = view->name,
        .address = (const void *)((uintptr_t)view->base + view->offset * size / per_byte),
        .size = view->extent * size / per_byte,
        .access = access,
        .place = SA_DEVICE_REQUIRED,
    };
    return sa_span_open(span, ACLNN_ERR_PARAM_INVALID);
}

static aclnnStatus open_spans(sa_span *spans, const sa_plan *plan)
{
    if (plan->views[SA_SRC].count == 0)
        return ACLNN_SUCCESS;
    for (size_t role = 0; role < SA_ROLE_COUNT; role++)
        if (plan->views[role].name)
            SA_TRY(
                open_span(&spans[role], &plan->views[role], role == SA_DST ? SA_WRITE : SA_READ));
    return ACLNN_SUCCESS;
}

// Takes over the caller's reference to `self`.
static aclnnStatus make_task(executor_object *self, sa_task **out_task)
{
    const sa_task_type *type = self->plan.views[SA_INDICES].name ? &scatter_type : &launch_type;
    launch_task *launch = sa_task_new(type, sizeof *launch, SA_ROLE_COUNT);
    if (!launch) {
        sa_release(self);
        return ACLNN_ERR_INNER;
    }
    launch->executor = self;
    launch->task.cost = sa_plan_cost(&self->plan);
    sa_lock(self);
    aclnnStatus status = open_spans(launch->task.spans, &self->plan);
    sa_unlock(self);
    if (status != ACLNN_SUCCESS) {
        sa_task_free(&launch->task);
        return status;
    }
    if (launch->task.deed)
        sa_touch_views(launch->task.deed, &self->plan, launch->task.spans);
    launch->task.described = true;
    *out_task = &launch->task;
    return ACLNN_SUCCESS;
}

static aclnnStatus submit(executor_object *self, aclrtStream stream)
{
    sa_task *task;
    SA_TRY(make_task(self, &task));
    return sa_task_submit(task, stream) == ACL_SUCCESS ? ACLNN_SUCCESS : ACLNN_ERR_RUNTIME_ERROR;
}

// Follows the handle table's own message.
static aclnnStatus refuse_executor(void)
{
    return SA_NN_INVALID("executor is spent or unknown; phase 2 frees an executor, unless "
                         "aclSetAclOpExecutorRepeatable was called first");
}

aclnnStatus sa_operator_launch(const sa_operator *op, aclOpExecutor *executor, aclrtStream stream)
{
    SA_REQUIRE_OR(executor, ACLNN_ERR_PARAM_NULLPTR);
    executor_object *self = sa_handle_get(executor, &executor_type, "executor");
    if (!self)
        return refuse_executor();
    aclnnStatus status = ACLNN_SUCCESS;
    if (self->op != op)
        status = SA_NN_INVALID("executor was made for %s; it must come from %sGetWorkspaceSize",
                               self->op->name, op->name);
    else if (!atomic_load(&self->repeatable) &&
             !sa_handle_close(executor, &executor_type, "executor"))
        status = refuse_executor(); // Another thread has just launched it.
    if (status == ACLNN_SUCCESS)
        return submit(self, stream);
    sa_release(self);
    return status;
}

aclnnStatus sa_operator_run_now(aclOpExecutor *executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    executor_object *self = sa_handle_take(executor, &executor_type, "executor");
    if (!self)
        return refuse_executor();
    sa_call_swap((sa_call){self->op->name, __builtin_return_address(0)});
    sa_task *task;
    SA_TRY(make_task(self, &task));
    return sa_task_run_now(task);
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(executor, ACLNN_ERR_INNER_NULLPTR);
    executor_object *self = sa_handle_get(executor, &executor_type, "executor");
    if (!self)
        return refuse_executor();
    atomic_store(&self->repeatable, true);
    sa_release(self);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    if (!executor || sa_handle_close(executor, &executor_type, "executor"))
        return ACLNN_SUCCESS;
    return refuse_executor();
}

typedef enum numbering { INPUTS, OUTPUTS, ALL_TENSORS } numbering;

static aclnnStatus find_role(const sa_operator *op, numbering among, size_t index,
                             sa_role *out_role)
{
    static const char *const nouns[] = {"inputs", "outputs", "inputs and outputs"};
    size_t inputs = tensor_count(op) - (op->tensors[0].role == SA_DST ? 0 : 1);
    size_t first = among == OUTPUTS ? inputs : 0, end = among == INPUTS ? inputs : inputs + 1;
    if (index >= end - first)
        return SA_NN_INVALID("index is %zu; %s numbers its %s from 0 to %zu", index, op->name,
                             nouns[among], end - first - 1);
    *out_role = first + index < inputs ? op->tensors[first + index].role : SA_DST;
    return ACLNN_SUCCESS;
}

static aclnnStatus rebind(executor_object *self, numbering among, size_t index, aclTensor *tensor,
                          void *address)
{
    if (!atomic_load(&self->repeatable))
        return SA_NN_INVALID(
            "executor is not repeatable; call aclSetAclOpExecutorRepeatable first");
    sa_role role;
    SA_TRY(find_role(self->op, among, index, &role));
    sa_view *view = &self->plan.views[role];
    if (!view->name)
        return SA_NN_INVALID(
            "index is %zu; that tensor was NULL in phase 1, and cannot be added later", index);
    if (!sa_tensor_set_base(tensor, "tensor", address))
        return ACLNN_ERR_PARAM_INVALID;
    sa_lock(self);
    view->base = address;
    sa_unlock(self);
    return ACLNN_SUCCESS;
}

static aclnnStatus set_address(aclOpExecutor *executor, numbering among, size_t index,
                               aclTensor *tensor, void *address)
{
    SA_REQUIRE_OR(executor, ACLNN_ERR_INNER_NULLPTR);
    SA_REQUIRE_OR(tensor, ACLNN_ERR_INNER_NULLPTR);
    executor_object *self = sa_handle_get(executor, &executor_type, "executor");
    if (!self)
        return refuse_executor();
    aclnnStatus status = rebind(self, among, index, tensor, address);
    sa_release(self);
    return status;
}

#define DEFINE_SETTER(function, among)                                                   \
    aclnnStatus function(aclOpExecutor *executor, const size_t index, aclTensor *tensor, \
                         void *addr)                                                     \
    {                                                                                    \
        SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);                                            \
        return set_address(executor, among, index, tensor, addr);                        \
    }
DEFINE_SETTER(aclSetInputTensorAddr, INPUTS)
DEFINE_SETTER(AclSetInputTensorAddr, INPUTS)
DEFINE_SETTER(aclSetOutputTensorAddr, OUTPUTS)
DEFINE_SETTER(AclSetOutputTensorAddr, OUTPUTS)
DEFINE_SETTER(aclSetTensorAddr, ALL_TENSORS)
DEFINE_SETTER(AclSetTensorAddr, ALL_TENSORS)
