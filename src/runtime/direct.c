#include "runtime/direct.h"

#include "runtime/queue/command.h"

typedef struct access_task {
    sa_task task;
    sa_access_work *work;
    void *context;
} access_task;

static aclError run(sa_task *task)
{
    access_task *self = (access_task *)task;
    return self->work(task->spans, self->context);
}

aclError sa_access_now(sa_span span, aclError no_memory, sa_access_work *work, void *context)
{
    static const sa_task_type type = {.run = run};
    access_task *self = sa_task_new(&type, sizeof *self, 1);
    if (!self)
        return no_memory;
    self->work = work;
    self->context = context;
    self->task.spans[0] = span;
    aclError status = sa_span_open(self->task.spans, ACL_ERROR_INVALID_PARAM);
    if (status == ACL_SUCCESS)
        return sa_task_run_now(&self->task);
    sa_task_free(&self->task);
    return status;
}
