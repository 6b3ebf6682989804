// A task is one submission of a command to a stream. One without a command only waits for a fence,
// or signals one.
#pragma once

#include "base/prefetch.h"
#include "runtime/queue/command.h"

typedef struct sa_fence sa_fence;

// All pointers to objects are retained.
typedef struct sa_task {
    sa_command *command;
    sa_call call;
    sa_fence *after; // If set, the task cannot start until this is signalled.
    sa_fence *done;  // If set, it is signalled when the task has run or is dropped.
    sa_access_set *accesses;
    sa_queuing queuing;   // For checked mode. Its sync points are the command's or the fences', but
                          // for a host function's.
    struct sa_task *next; // Tasks that are linked through this are submitted together.

    // The rest belongs to the scheduler.
    uint32_t thread_id;  // Of the thread that queued it.
    const char *gave_up; // If set, it waits no longer, and fails for this reason.
} sa_task;

static inline bool sa_task_calls_program(const sa_task *task)
{
    return task->command && task->command->type->call_program;
}

// Another core has written the queued tasks, and a small one takes less time to run than to fetch.
// So each is fetched in two steps while those before it run. `task` may be NULL.
SA_INLINE void sa_task_prefetch(const sa_task *task)
{
    enum { USUAL_SPANS = 4 };
    if (!task)
        return;
    sa_prefetch_bytes(task->command, 0, sizeof(sa_command) + USUAL_SPANS * sizeof(sa_span));
    sa_prefetch_bytes(task->next, 0, sizeof *task);
}

// Takes over the reference to `command`, which may be NULL. Returns NULL with a message.
sa_task *sa_task_new(sa_command *command);
// Frees the task, and those that are linked behind it. Accepts NULL.
void sa_task_free(sa_task *task);
