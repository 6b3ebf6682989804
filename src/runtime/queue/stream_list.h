// What a stream is, and the list of those that are open.
#pragma once

#include "runtime/queue/context.h"
#include "runtime/queue/task.h"

typedef struct sa_stream sa_stream;

// A stream's tasks are numbered from 1. That is their sequence number.
typedef uint64_t sa_sequence;

// Names a stream's failure for as long as no synchronisation has reported it.
typedef struct sa_failure_ref {
    sa_stream *stream; // Retained, or NULL.
    uint64_t order;
} sa_failure_ref;

struct sa_stream {
    sa_object object;
    sa_context *context; // Retained.
    aclrtStream handle;  // NULL for a default stream.
    uint32_t id;
    struct sa_callback_queue
        *callbacks;     // Retained while a thread serves them; under the object's lock.
    uint64_t recording; // Under the lock of recording.c: the number of its last capture, or 0.
    atomic_uint callback_kinds; // Those that it has had: 1 for callbacks, and 2 for host functions.

    // Under sa_streams_lock:
    sa_stream *previous, *next; // In the list of open streams, which is in order of `id`.
    bool listed;
    bool closed; // It takes no more tasks.
    sa_task *head, *tail;
    bool running, running_on_revocable_memory;
    sa_sequence submitted, completed;
    sa_sequence drop_until;    // Tasks up to this one are dropped instead of run.
    size_t new_cost;           // Queued since the worker was last woken or the queue was empty.
    pthread_cond_t progressed; // Broadcast once `completed` has reached `awaited`.
    sa_sequence awaited;
    bool has_failure_mode, stops_on_failure;
    sa_failure failure;      // The first since the last synchronisation.
    sa_failure_ref upstream; // One of another stream, before an event that this one waited for.
    struct {
        pthread_t thread;
        pthread_cond_t wake;
        bool started, parked;
    } worker;
};

extern const sa_object_type sa_stream_type;

// One stream, or else the streams of one context, or else all of them.
typedef struct sa_scope {
    sa_stream *stream;
    sa_context *context;
} sa_scope;

#define SA_ALL_STREAMS ((sa_scope){0})

bool sa_scope_holds(sa_scope scope, const sa_stream *stream);
// Steps through a scope's open streams: releases `stream` and returns the next one, retained.
sa_stream *sa_scope_next(sa_scope scope, sa_stream *stream);
// The body must not leave the loop without releasing `stream`.
#define SA_EACH_STREAM(stream, scope) \
    for (sa_stream * (stream) = NULL; ((stream) = sa_scope_next(scope, stream));)

// Returns a new stream, retained. Unless `has_handle`, programs can name it only as NULL.
aclError sa_stream_open(sa_context *context, bool has_handle, sa_stream **out_stream);
// Stops the worker of a closed and idle stream, and takes the stream off the list.
void sa_stream_retire(sa_stream *stream);

// The open streams that the program has created.
size_t sa_streams_created_on(int32_t device);

// Guards the list and every queue. It is held only briefly, and never while a task runs.
extern pthread_mutex_t sa_streams_lock;
// The head of the list, for a caller that holds the lock.
sa_stream *sa_streams_first(void);
