// Runs the tasks of all streams.
//
// No task ever blocks: one that must wait cannot start until its fence is signalled. So any thread
// may run a stream's head task. Mostly that is the thread that synchronises, which saves two thread
// hand-offs. Each stream's worker runs the tasks that nobody waits for.
#pragma once

#include "runtime/queue/stream_list.h"

// Something that happens once: an event's record, or the end of a callback.
struct sa_fence {
    sa_object object;
    sa_sync_point *point; // Retained. For checked mode, if the fence is an event's record.
    bool is_future;       // A record that streams may wait for before it is queued.
    uint64_t
        recording; // Under the lock of recording.c: the capture in which it was recorded, or 0.
    // Under sa_streams_lock, and constant once the fence is signalled:
    sa_stream *stream; // Retained. The stream whose task signals it, if a task does.
    sa_sequence sequence;
    int64_t time;
    bool signalled;
    bool awaited;         // Some task has it as its `after`.
    sa_failure_ref cause; // Of work that comes before it.
    aclError error;       // If set, it was abandoned, and the tasks that wait for it fail.
    const char *reason;
};

// Makes the scope refuse new streams and tasks. With `drop`, tasks that have not started never
// will.
void sa_scheduler_close(sa_scope scope, bool drop);

// Queues `tasks`, linked through `next`, and owns them even on failure. `out_sequence` may be NULL.
aclError sa_stream_enqueue(sa_stream *stream, sa_task *tasks, sa_sequence *out_sequence);
sa_sequence sa_stream_last_sequence(sa_stream *stream);
// Returns false if `deadline` (see base/clock.h) passes before the sequence's task has ended.
bool sa_stream_wait(sa_stream *stream, sa_sequence sequence, int64_t deadline);

// The sequence of the last task that may use these lent or mapped bytes, or 0.
sa_sequence sa_stream_last_user(sa_stream *stream, const sa_span *bytes);

// Moves the stream's failure to `out`; that of a stopped context is copied, and stays.
// Returns false if there is none.
bool sa_stream_take_failure(sa_stream *stream, sa_failure *out);
// Returns false if the stream's mode was set before.
bool sa_stream_set_failure_mode(sa_stream *stream, bool stop);

sa_fence *sa_fence_new(void);
bool sa_fence_is_queued(const sa_fence *fence);
void sa_fence_signal(sa_fence *fence);
// Signals a fence whose event will never happen. `reason` is a literal.
void sa_fence_abandon(sa_fence *fence, aclError error, const char *reason);
// Copies the unreported failure of work before a signalled fence, if there is one.
bool sa_fence_failure(sa_fence *fence, sa_failure *out);

// If the stream is held by a record that nobody has queued, fails that wait and returns true.
bool sa_stream_give_up_on_record(sa_stream *stream);

// Says which stream cannot go on until this thread does, and returns the one before.
sa_stream *sa_scheduler_hold(sa_stream *stream);
// Fails if a wait for the scope would never end, because this thread holds one of its streams.
aclError sa_scheduler_check_outside(sa_scope scope);

// Runs at exit: pauses the streams, and waits for the running tasks, whose memory the program's
// destructors may free. An exit handler that must find the streams idle calls it first.
void sa_scheduler_pause_for_exit(void);
bool sa_scheduler_is_exiting(void);
// Ends that pause, for a caller that needs queued work. Queueing and waiting do so themselves.
void sa_scheduler_resume(void);
