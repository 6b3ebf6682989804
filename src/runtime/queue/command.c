#include "runtime/queue/command.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/fpenv.h"
#include "base/resource.h"

void *sa_task_new(const sa_task_type *type, size_t size, size_t span_count)
{
    size_t spans_at, span_bytes, total;
    sa_task *task = NULL;
    if (sa_size_round_up(size, _Alignof(sa_span), &spans_at) &&
        sa_size_mul(span_count, sizeof(sa_span), &span_bytes) &&
        sa_size_add(spans_at, span_bytes, &total))
        task = sa_malloc(total); // calloc would bypass the C library's per-thread cache.
    if (!task)
        return SA_FAIL(NULL, "there is no memory for a task of %zu bytes", size);
    memset(task, 0, total);
    task->type = type;
    task->call = sa_call_current();
    task->spans = (sa_span *)((uint8_t *)task + spans_at);
    task->span_count = span_count;
    task->deed = sa_deed_new();
    return task;
}

void sa_task_free(sa_task *task)
{
    if (!task)
        return;
    if (task->deed_queued)
        sa_deed_settle(task->deed);
    else
        sa_deed_discard(task->deed);
    if (task->type->finalize)
        task->type->finalize(task);
    for (size_t i = 0; i < task->span_count; i++)
        sa_span_close(&task->spans[i]);
    sa_release(task->after);
    sa_release(task->done);
    sa_free(task);
}

static void describe_spans(sa_task *task)
{
    if (task->described || task->type->describe)
        return;
    for (size_t i = 0; i < task->span_count; i++) {
        const sa_span *span = &task->spans[i];
        sa_deed_touch_run(task->deed, span->name,
                          span->access & SA_WRITE ? SA_USE_WRITE : SA_USE_READ, span->address,
                          span->size);
    }
}

void sa_task_announce(sa_task *task, sa_position position)
{
    if (!task->deed)
        return;
    describe_spans(task);
    task->deed_queued = task->type->describe != NULL;
    sa_deed_queued(task->deed, position, task->deed_queued);
    if (!task->deed_queued)
        task->deed = NULL;
}

aclError sa_task_execute(sa_task *task)
{
    if (!task->type->run)
        return ACL_SUCCESS;
    sa_call caller = sa_call_swap(task->call);
    sa_fpenv before = sa_fpenv_push();
    aclError status = task->type->run(task);
    if (task->deed && task->type->describe)
        task->type->describe(task, status == ACL_SUCCESS);
    sa_fpenv_pop(before);
    sa_call_swap(caller);
    return status;
}

aclError sa_task_run_now(sa_task *task)
{
    aclError status = sa_task_execute(task);
    if (task->deed) {
        describe_spans(task);
        sa_deed_done(task->deed);
        task->deed = NULL;
    }
    sa_task_free(task);
    return status;
}
