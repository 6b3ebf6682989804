// Phase 1: copies the arguments as the schema says, checks them, and has the operator make its
// plan.
#include <string.h>

#include "base/arith.h"
#include "base/entry.h"
#include "base/fpenv.h"
#include "check/check.h"
#include "nn/executor.h"
#include "nn/validate.h"

static void finalize_executor(void *object)
{
    const sa_plan *plan = &((sa_executor *)object)->plan;
    for (size_t i = 0; plan->op->params[i].name; i++)
        if (plan->op->params[i].kind == SA_ARRAY)
            sa_release(plan->args[i].array.owner);
}

const sa_object_type sa_executor_type = {.name = "aclOpExecutor", .finalize = finalize_executor};

static bool is_list(const sa_param *param)
{
    return param->kind == SA_INPUT_LIST || param->kind == SA_OUTPUT_LIST;
}

static aclnnStatus allocate_executor(const sa_op *op, const sa_argument *arguments,
                                     sa_executor **out)
{
    size_t count = 0, views = 0;
    for (const sa_param *param; (param = &op->params[count])->name; count++) {
        sa_array list = {0};
        if (is_list(param) && arguments[count].pointer &&
            !sa_tensor_list_get(arguments[count].pointer, param->name, &list))
            return ACLNN_ERR_PARAM_INVALID;
        sa_release(list.owner);
        views += param->kind <= SA_IN_OUT ? 1 : list.count;
    }
    const size_t size = sizeof(sa_executor) + count * sizeof(sa_value) +
                        views * (sizeof(sa_view) + sizeof(sa_param *)) + op->driver->state_size;
    sa_executor *self = sa_object_new(&sa_executor_type, size);
    if (!self)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;
    self->made_by = sa_call_current().name;
    self->size = size;
    self->plan.op = op;
    self->plan.args = (sa_value *)(self + 1);
    self->plan.views = (sa_view *)(self->plan.args + count);
    self->params = (const sa_param **)(self->plan.views + views);
    self->plan.state = self->params + views;
    *out = self;
    return ACLNN_SUCCESS;
}

static bool add_view(sa_executor *self, const sa_param *param, const aclTensor *tensor)
{
    size_t index = self->plan.view_count++;
    sa_view *view = &self->plan.views[index];
    bool live = !tensor || self->plan.op->takes_views || sa_tensor_view(tensor, param->name, view);
    if (tensor && self->plan.op->takes_views) {
        *view = *(const sa_view *)tensor;
        view->name = param->name;
    }
    view->index = index;
    self->params[index] = param;
    return live;
}

static aclnnStatus copy_list(sa_executor *self, const sa_param *param, const aclTensorList *handle,
                             sa_value *value)
{
    sa_array list = {0};
    if (handle && !sa_tensor_list_get(handle, param->name, &list))
        return ACLNN_ERR_PARAM_INVALID;
    value->list.views = &self->plan.views[self->plan.view_count];
    value->list.count = list.count;
    aclnnStatus status = ACLNN_SUCCESS;
    for (size_t i = 0; i < list.count && status == ACLNN_SUCCESS; i++) {
        if (!list.tensors[i] && !param->optional)
            status = SA_FAIL(ACLNN_ERR_PARAM_NULLPTR, "%s[%zu] must not be NULL", param->name, i);
        else if (!add_view(self, param, list.tensors[i]))
            status = ACLNN_ERR_PARAM_INVALID;
    }
    sa_release(list.owner);
    return status;
}

static aclnnStatus copy_argument(sa_executor *self, const sa_param *param, sa_argument given,
                                 sa_value *value)
{
    bool live = true;
    if (param->unsupported && given.pointer)
        return SA_UNSUPPORTED(ACLNN_ERR_PARAM_INVALID,
                              "%s is given; softacl does not support it, so it must be NULL",
                              param->name);
    if (is_list(param))
        return copy_list(self, param, given.pointer, value);
    if (param->kind <= SA_IN_OUT) {
        value->view = &self->plan.views[self->plan.view_count];
        live = add_view(self, param, given.pointer);
    } else if (param->kind == SA_SCALAR && given.pointer) {
        if (!sa_scalar_get(given.pointer, param->name, &value->scalar))
            return ACLNN_ERR_PARAM_INVALID;
        return sa_validate_scalar_type(param->name, value->scalar.type, param->types);
    } else if (param->kind == SA_ARRAY && given.pointer) {
        live = sa_int_array_get(given.pointer, param->name, &value->array);
    } else {
        memcpy(value, &given, sizeof given);
    }
    return live ? ACLNN_SUCCESS : ACLNN_ERR_PARAM_INVALID;
}

static aclnnStatus make_plan(sa_executor *self, const sa_argument *arguments)
{
    sa_plan *plan = &self->plan;
    for (size_t i = 0; plan->op->params[i].name; i++)
        SA_TRY(copy_argument(self, &plan->op->params[i], arguments[i], &plan->args[i]));
    for (size_t i = 0; i < plan->view_count; i++)
        if (self->params[i]->types)
            SA_TRY(sa_validate_type(&plan->views[i], self->params[i]->types, ""));
    if (plan->op->check_first)
        SA_TRY(plan->op->check_first(plan));
    plan->is_empty = true;
    for (size_t i = 0; i < plan->view_count; i++) {
        const sa_param *param = self->params[i];
        const sa_view *view = &plan->views[i];
        SA_TRY(sa_validate_rank(view, param->least_rank,
                                param->most_rank ? param->most_rank : SA_MAX_VIEW_RANK));
        plan->is_empty &= !sa_param_is_written(param) || view->count == 0;
    }
    for (size_t i = 0; i < plan->view_count; i++)
        SA_TRY(sa_validate_format(&plan->views[i], self->params[i]->takes_nz));
    SA_TRY(plan->op->prepare(plan));
    for (size_t i = 0; i < plan->view_count; i++)
        if (sa_param_is_written(self->params[i]))
            SA_TRY(sa_validate_writable(&plan->views[i]));
    return ACLNN_SUCCESS;
}

aclnnStatus sa_executor_new(const sa_op *op, const sa_argument *arguments,
                            sa_executor **out_executor)
{
    SA_TRY(allocate_executor(op, arguments, out_executor));
    sa_fpenv before = sa_fpenv_push(); // Scalars are converted here.
    aclnnStatus status = make_plan(*out_executor, arguments);
    sa_fpenv_pop(before);
    if (status != ACLNN_SUCCESS)
        sa_release(*out_executor);
    return status;
}

aclnnStatus sa_op_prepare(sa_call call, const sa_op *op, const sa_argument *arguments,
                          uint64_t *workspaceSize, aclOpExecutor **executor)
{
    SA_ENTER_FOR(call, ACLNN_ERR_RUNTIME_ERROR);
    if (workspaceSize)
        *workspaceSize = 0;
    if (executor)
        *executor = NULL;
    for (size_t i = 0; op->params[i].name; i++)
        if (op->params[i].kind != SA_ATTRIBUTE && !op->params[i].optional && !arguments[i].pointer)
            return SA_FAIL(ACLNN_ERR_PARAM_NULLPTR, "%s must not be NULL", op->params[i].name);
    SA_REQUIRE_OR(workspaceSize, ACLNN_ERR_PARAM_NULLPTR);
    SA_REQUIRE_OR(executor, ACLNN_ERR_PARAM_NULLPTR);
    if (op->families)
        SA_TRY(sa_validate_chip(op->families, "this operator"));
    sa_executor *self;
    SA_TRY(sa_executor_new(op, arguments, &self));
    *executor = sa_handle_open(self);
    return *executor ? ACLNN_SUCCESS : ACLNN_ERR_INNER_CREATE_EXECUTOR;
}

size_t sa_plan_add_scratch(sa_plan *plan, size_t count, size_t item_size)
{
    size_t offset = plan->scratch, size;
    if (!sa_size_round_up(sa_mul_saturating(count, item_size), 64, &size) ||
        !sa_size_add(offset, size, &plan->scratch))
        plan->scratch = SIZE_MAX;
    return offset;
}
