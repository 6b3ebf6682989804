// A piece of work on a caller's memory. An exported function checks its arguments, builds a task
// that owns or retains all that it needs, and then queues it or runs it.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "acl/acl_base.h"
#include "base/call.h"
#include "runtime/memory/span.h"

typedef struct sa_task sa_task;
typedef struct sa_fence sa_fence;

typedef struct sa_task_type {
    // Does the work, on any thread, with the default floating-point control word. It must not wait
    // for a stream. On failure it returns SA_FAIL(...), whose message reaches the thread that
    // synchronises. Optional.
    aclError (*run)(sa_task *task);
    // Releases what the task holds, other than its spans and its own memory. It is called whether
    // or not the task ran, before a synchronisation can return. Optional.
    void (*finalize)(sa_task *task);
    // For checked mode: adds what the task touched to `task->deed`, straight after `run`, which may
    // have failed. Without it, the task is taken to touch all of each span.
    void (*describe)(sa_task *task, bool succeeded);
} sa_task_type;

// The first member of every task.
struct sa_task {
    const sa_task_type *type;
    sa_call call; // The call that made the task.
    sa_span *spans;
    size_t span_count;
    // The bytes that `run` will move, roughly, or SIZE_MAX for long work. A small task is not worth
    // waking a thread for, and is mostly run by the thread that waits for it.
    size_t cost;
    sa_deed *deed;  // NULL unless checked mode is on.
    bool described; // Set by a maker that has filled in the deed itself.

    // The rest belongs to the scheduler.
    bool deed_queued;
    sa_task *next;       // Tasks linked through this are submitted together.
    uint32_t thread_id;  // Of the thread that queued it.
    sa_fence *after;     // Retained. If set, the task cannot start until this has fired.
    const char *gave_up; // If set, it waits no longer, and fails for this reason.
    sa_fence *done;      // Retained. If set, it fires when the task has run or is dropped.
};

// Returns a zeroed task of `size` bytes, with `span_count` zeroed spans for the caller to fill and
// open; or NULL with a message.
void *sa_task_new(const sa_task_type *type, size_t size, size_t span_count);

// Finalises the task, closes its spans and frees it. Accepts NULL.
void sa_task_free(sa_task *task);

// For synchronous calls: runs the task on this thread, frees it and returns its status.
aclError sa_task_run_now(sa_task *task);

// Queues the task on the stream that the program passed, or on the default stream for NULL. Fails
// with the runtime's codes if there is no current context or the stream cannot take work.
// It owns `task` from here on, even on failure, so callers have nothing to undo.
aclError sa_task_submit(sa_task *task, aclrtStream stream);

// The same, but returns only when the task has run. Its failure is left to the synchronisation.
aclError sa_task_submit_and_wait(sa_task *task, aclrtStream stream);

// For the scheduler: the first tells checked mode that the task has its place in a queue, and the
// second calls `run` on behalf of the call that made the task.
void sa_task_announce(sa_task *task, sa_position position);
aclError sa_task_execute(sa_task *task);
