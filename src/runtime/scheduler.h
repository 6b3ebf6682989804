// Runs the tasks of all streams.
//
// No task ever blocks: one that must wait for something cannot start until its signal has fired.
// So any thread may run a stream's head task. Mostly that is the thread that synchronises, which
// saves two thread hand-offs; each stream's worker sees to it that work proceeds regardless.
//
// One lock guards every queue. It is held only briefly, and never while a task runs.
#pragma once

#include "runtime/context.h"
#include "runtime/task.h"

typedef struct sa_stream sa_stream;

// A stream's tasks are numbered from 1. The number is the task's ticket.
typedef uint64_t sa_ticket;

// Something that happens once: an event's record, or the end of a callback.
struct sa_signal {
    sa_object object;
    sa_mark *mark; // Retained. For checked mode, if the signal is an event's record.
    // Under the scheduler's lock, and constant once the signal has fired:
    sa_stream *stream; // Retained. The stream whose task fires it, if a task does.
    sa_ticket ticket;
    int64_t time;
    bool fired;
    bool awaited; // Some task has it as its `after`.
};

// The thread that runs a stream's callbacks. It belongs to callback.c, under that file's lock.
typedef struct sa_subscription {
    bool active;
    uint64_t thread;
    uint64_t epoch; // Advancing it drops the callbacks that were launched before.
    size_t untaken; // Callbacks that were handed over and have not started.
    int64_t last_progress;
    sa_stream *next;
} sa_subscription;

struct sa_stream {
    sa_object object;
    sa_context *context; // Retained.
    aclrtStream handle;  // NULL for a default stream.
    uint32_t id;
    sa_subscription subscription;

    // Under the scheduler's lock:
    sa_stream *previous, *next; // In the list of open streams, which is in order of `id`.
    bool listed;
    bool closed; // It takes no more tasks.
    sa_task *head, *tail;
    bool running, running_on_loan;
    sa_ticket submitted, completed;
    sa_ticket drop_until; // Tasks up to this one are dropped instead of run.
    size_t new_cost;      // Queued since the worker was last woken or the queue was empty.
    pthread_cond_t progressed;
    bool has_failure_mode, stops_on_failure;
    sa_failure failure; // The first since the last synchronisation.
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
// Makes the scope refuse new streams and tasks. With `drop`, tasks that have not started never
// will.
void sa_scheduler_close(sa_scope scope, bool drop);
// Stops the worker of a closed and idle stream, and takes the stream off the list.
void sa_stream_retire(sa_stream *stream);

// Queues `tasks`, linked through `next`, and owns them even on failure. `out_ticket` may be NULL.
aclError sa_stream_enqueue(sa_stream *stream, sa_task *tasks, sa_ticket *out_ticket);
sa_ticket sa_stream_last_ticket(sa_stream *stream);
// Returns false if `deadline` (see base/clock.h) passes before the ticket's task has ended.
bool sa_stream_wait(sa_stream *stream, sa_ticket ticket, int64_t deadline);

// The ticket of the last task that may use these lent bytes, or 0.
sa_ticket sa_stream_last_user_of_loan(sa_stream *stream, const sa_span *bytes);

// Moves the stream's failure to `out`; that of a stopped context is copied, and stays.
// Returns false if there is none.
bool sa_stream_take_failure(sa_stream *stream, sa_failure *out);
// Returns false if the stream's mode was set before.
bool sa_stream_set_failure_mode(sa_stream *stream, bool stop);

sa_signal *sa_signal_new(void);
void sa_signal_fire(sa_signal *signal);

// Says which stream cannot go on until this thread does, and returns the one before.
sa_stream *sa_scheduler_hold(sa_stream *stream);
// Fails if a wait for the scope would never end, because this thread holds one of its streams.
aclError sa_scheduler_check_outside(sa_scope scope);

// Drops the tasks that have not started and waits for those that have. It runs at exit; an exit
// handler that must find the streams idle calls it first.
void sa_scheduler_stop_for_exit(void);
