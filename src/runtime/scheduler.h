// Runs the tasks of all streams.
//
// No task ever blocks: one that must wait for something cannot start until its signal has fired.
// So any thread may run a stream's head task. Mostly that is the thread that synchronises, which
// saves two thread hand-offs; each stream's worker sees to it that work proceeds regardless.
#pragma once

#include "runtime/stream_list.h"

// Something that happens once: an event's record, or the end of a callback.
struct sa_signal {
    sa_object object;
    sa_mark *mark; // Retained. For checked mode, if the signal is an event's record.
    // Under sa_streams_lock, and constant once the signal has fired:
    sa_stream *stream; // Retained. The stream whose task fires it, if a task does.
    sa_ticket ticket;
    int64_t time;
    bool fired;
    bool awaited; // Some task has it as its `after`.
};

// Makes the scope refuse new streams and tasks. With `drop`, tasks that have not started never
// will.
void sa_scheduler_close(sa_scope scope, bool drop);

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
