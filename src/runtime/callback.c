// Callbacks on streams. A launched one is a task that pushes it into the stream's callback queue
// and, if it blocks, a second task that waits for its fence.
#include <inttypes.h>

#include "acl/acl_rt.h"
#include "base/entry.h"
#include "runtime/queue/callback_queue.h"
#include "runtime/stream.h"

typedef struct push_command {
    sa_command command;
    sa_callback *callback; // Retained.
} push_command;

static aclError push(const sa_command *command, sa_access_set *accesses)
{
    (void)accesses;
    sa_callback_push(((const push_command *)command)->callback);
    return ACL_SUCCESS;
}

static void finalize_push(sa_command *command)
{
    sa_release(((push_command *)command)->callback);
}

// Takes over the reference to `callback`, which may be NULL.
static aclError launch(sa_stream *stream, sa_callback *callback, bool blocks)
{
    static const sa_command_type type = {.run = push, .finalize = finalize_push, .runs_once = true};
    push_command *self = callback ? sa_command_new(&type, sizeof *self, 0) : NULL;
    if (!self) {
        sa_release(callback);
        return ACL_ERROR_BAD_ALLOC;
    }
    self->callback = callback;
    self->command.cost = SIZE_MAX; // Another thread is waiting for it.
    sa_task *task = sa_task_new(&self->command);
    if (!task ||
        (blocks && !((callback->finished = sa_fence_new()) && (task->next = sa_task_new(NULL))))) {
        sa_task_free(task);
        return ACL_ERROR_BAD_ALLOC;
    }
    task->queuing.sets = callback->point = sa_sync_point_new();
    task->queuing.blocks_on_callback = blocks;
    if (blocks)
        task->next->after = sa_retain(callback->finished);
    return sa_stream_submit(stream, task);
}

enum { CALLBACKS = 1, HOST_FUNCTIONS = 2 };

static void note_kind(sa_stream *stream, unsigned kind)
{
    if (atomic_fetch_or(&stream->callback_kinds, kind) & ~kind)
        sa_check_forbidden("its stream has had both callbacks and host functions",
                           "on a chip a stream takes aclrtLaunchCallback or aclrtLaunchHostFunc, "
                           "but not both; give each a stream of its own");
}

typedef struct host_command {
    sa_command command;
    aclrtHostFunc function;
    void *argument;
} host_command;

static void call_host_function(const sa_command *command)
{
    const host_command *self = (const host_command *)command;
    self->function(self->argument);
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void *args)
{
    SA_ENTER();
    SA_REQUIRE(fn);
    static const sa_command_type type = {.call_program = call_host_function};
    SA_SCOPED sa_stream *target = NULL;
    SA_TRY(sa_stream_find_own(stream, &target));
    host_command *self = sa_command_new(&type, sizeof *self, 0);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->function = fn;
    self->argument = args;
    self->command.cost = SIZE_MAX;
    note_kind(target, HOST_FUNCTIONS);
    return sa_stream_submit(target, sa_task_new(&self->command));
}

aclError aclrtLaunchCallback(aclrtCallback fn, void *userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream)
{
    SA_ENTER();
    SA_REQUIRE(fn);
    if (blockType != ACL_CALLBACK_NO_BLOCK && blockType != ACL_CALLBACK_BLOCK)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "blockType is %d; it must be ACL_CALLBACK_NO_BLOCK or ACL_CALLBACK_BLOCK",
                       (int)blockType);
    SA_SCOPED sa_stream *self = NULL;
    SA_TRY(sa_stream_find_own(stream, &self));
    SA_SCOPED sa_callback_queue *queue = sa_stream_callbacks(self);
    if (queue)
        note_kind(self, CALLBACKS);
    aclError status =
        queue ? launch(self, sa_callback_new(queue, fn, userData), blockType == ACL_CALLBACK_BLOCK)
              : SA_FAIL(ACL_ERROR_RT_STREAM_NO_CB_REG,
                        "stream (%p) has no thread to run callbacks; aclrtSubscribeReport must "
                        "come first",
                        stream);
    return status;
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    SA_ENTER();
    SA_SCOPED sa_stream *self = NULL;
    SA_TRY(sa_stream_find(stream, &self));
    sa_lock(self);
    aclError status =
        self->callbacks
            ? SA_FAIL(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                      "stream (%p) is served by thread %" PRIu64 "; it may have only one", stream,
                      self->callbacks->thread)
            : sa_callback_queue_open(threadId, self->context, self, &self->callbacks);
    sa_unlock(self);
    return status;
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    SA_ENTER();
    sa_stream *self;
    SA_TRY(sa_stream_find(stream, &self));
    bool paired = sa_stream_unsubscribe(self, &threadId);
    sa_release(self);
    if (!paired)
        return SA_FAIL(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                       "threadId %" PRIu64 " does not serve stream (%p); the pair must come from "
                       "aclrtSubscribeReport",
                       threadId, stream);
    return ACL_SUCCESS;
}
