// Callbacks that wait for one of the program's threads to run them in aclrtProcessReport. A queue
// belongs to a stream, or to anything else that calls back.
#pragma once

#include "runtime/queue/callback_hooks.h"
#include "runtime/queue/scheduler.h"

typedef struct sa_callback_queue {
    sa_object object;
    uint64_t thread;
    sa_context *context;       // Retained.
    sa_stream *stream;         // Retained, or NULL.
    atomic_bool context_ended; // Only set if it has no stream.

    // Under the lock of callback_queue.c:
    uint64_t epoch;         // Advancing it drops the callbacks that were made before.
    size_t waiting;         // Callbacks that were pushed and have not started.
    uint64_t pushed, ended; // Counts of callbacks. One that is dropped has ended.
    bool has_dropped;       // Since sa_callback_queue_wait_for_all last reported that.
    int64_t last_progress;
    bool thread_ended;
    const char *dropped_because; // The failure of callbacks of an earlier epoch, or NULL.
    struct sa_callback_queue *next;
} sa_callback_queue;

typedef struct sa_callback {
    sa_object object;
    void (*function)(void *argument);
    void (*prepare)(void *argument); // Optional. It runs just before, inside the library.
    void *argument;
    sa_object *owned;         // Optional, and released with the callback. It reports a drop itself.
    sa_callback_queue *queue; // Retained, as are the next two.
    sa_fence
        *finished; // If set, the queue's stream waits for it, and the callback holds the stream.
    sa_sync_point *point;
    uint64_t epoch;
    bool pushed, started;
    struct sa_callback *next;
} sa_callback;

// Fails, with a message, if the thread serves another device.
aclError sa_callback_queue_open(uint64_t thread, sa_context *context, sa_stream *stream,
                                sa_callback_queue **out_queue);
// Drops the callbacks that have not started, and releases the queue.
void sa_callback_queue_close(sa_callback_queue *queue);
// Returns false if `deadline` passes while a callback has yet to start.
bool sa_callback_queue_wait(sa_callback_queue *queue, int64_t deadline);
// These two warn if the thread takes no callback for 5 seconds, and go on waiting. The first waits
// until fewer than `most` have yet to start, and fails if no more can run. The second waits until
// all that were pushed have returned, and fails if any was dropped.
aclError sa_callback_queue_wait_for_room(sa_callback_queue *queue, size_t most);
aclError sa_callback_queue_wait_for_all(sa_callback_queue *queue);

// Returns NULL with a message. Releasing a callback that was never pushed signals its fence.
sa_callback *sa_callback_new(sa_callback_queue *queue, void (*function)(void *), void *argument);
// Retains the callback until it has run or is dropped. Each is pushed once.
void sa_callback_push(sa_callback *callback);

// Drops, with a warning, the callbacks of the scope's streams whose thread has been neither in
// aclrtProcessReport nor in a callback for a second.
void sa_callbacks_drop_stale(sa_scope scope);
// Waits likewise for the context's queues that have no stream, and ends them.
void sa_callbacks_end_context(const sa_context *context);
