#include "runtime/queue/scheduler.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/log.h"
#include "base/resource.h"
#include "runtime/queue/exception.h"

// Waking a thread costs more than a decode step takes. So after recent work a worker polls with
// timed sleeps, and is woken only for work that takes about as long as one of those.
enum { POLL_NANOSECONDS = 500000, POLLS_BEFORE_PARKING = 10, COST_WORTH_WAKING = 4 << 20 };
enum { MAX_QUEUED_TASKS = 1 << 16 };

enum { SECONDS_BEFORE_WARNING = 5 };

static uint64_t failures_ever;
static bool future_records_exist; // Only then can streams wait for each other in a cycle.
static atomic_bool exiting, paused;

static SA_HOT_THREAD_LOCAL sa_stream *held_stream;

// Functions up to the next such line expect the lock to be held. ---------------------------------

static bool drops_head(const sa_stream *stream)
{
    return stream->completed < stream->drop_until || stream->context->stopped_by.code;
}

static bool can_start(const sa_stream *stream)
{
    const sa_task *head = stream->head;
    return head && !stream->running &&
           (!head->after || head->after->signalled || head->gave_up || drops_head(stream));
}

static void wake_worker(sa_stream *stream)
{
    if (!can_start(stream))
        return;
    stream->new_cost = 0;
    pthread_cond_signal(&stream->worker.wake);
}

static void wake_everyone(sa_stream *stream)
{
    wake_worker(stream);
    pthread_cond_broadcast(&stream->progressed);
}

static void resume(void)
{
    if (!paused)
        return;
    paused = false;
    for (sa_stream *stream = sa_streams_first(); stream; stream = stream->next)
        wake_worker(stream);
}

static bool is_unreported(sa_failure_ref ref)
{
    return ref.stream && ref.stream->failure.code && ref.stream->failure.order == ref.order;
}

static void keep_if_first(sa_failure_ref *kept, sa_failure_ref ref)
{
    if (!is_unreported(ref) || (is_unreported(*kept) && kept->order <= ref.order))
        return;
    sa_retain(ref.stream);
    sa_release(kept->stream);
    *kept = ref;
}

static void signal_fence(sa_fence *fence)
{
    fence->signalled = true;
    fence->time = sa_clock_now();
    for (sa_stream *stream = sa_streams_first(); fence->awaited && stream; stream = stream->next)
        if (stream->head && stream->head->after == fence)
            wake_everyone(stream);
}

static void keep_failure(sa_stream *stream, aclError code, const char *call, const char *message,
                         bool may_stop)
{
    sa_failure failure = {.code = code, .order = ++failures_ever, .call = call};
    snprintf(failure.message, sizeof failure.message, "%s", message);
    if (!stream->failure.code)
        stream->failure = failure;
    if (!may_stop || !stream->stops_on_failure || stream->context->stopped_by.code)
        return;
    stream->context->stopped_by = failure;
    for (sa_stream *other = sa_streams_first(); other; other = other->next)
        if (other->context == stream->context)
            wake_everyone(other);
}

// Waits fail without running, and so does work that is dropped while its context goes on.
static aclError fail_unrun(const sa_stream *stream, const sa_task *task)
{
    if (drops_head(stream))
        return task->command && !stream->context->stopped_by.code
                   ? SA_FAIL(ACL_ERROR_RT_DEVICE_TASK_ABORT,
                             "aclrtDestroyStreamForce dropped it before it had started")
                   : ACL_SUCCESS;
    if (task->gave_up)
        return SA_FAIL(ACL_ERROR_RT_WAIT_TIMEOUT, "%s", task->gave_up);
    if (task->after && task->after->error)
        return SA_FAIL(task->after->error, "%s", task->after->reason);
    return ACL_SUCCESS;
}

// The lock is not held here. The failure is logged at once, since nobody may ever synchronise.
static void announce_failure(sa_stream *stream, const sa_task *task, aclError status,
                             const char *message)
{
    sa_call caller = sa_call_swap(task->call);
    sa_log(ACL_ERROR, "%s", message);
    sa_exception_report(&(sa_exception){.task = (uint32_t)stream->completed + 1,
                                        .stream = stream->id,
                                        .thread = task->thread_id,
                                        .device = (uint32_t)stream->context->device,
                                        .code = (uint32_t)status});
    sa_call_swap(caller);
}

// The lock is not held here.
static void run_host_function(const sa_task *task)
{
    sa_check_callback_begins(task->queuing.sets, true);
    sa_check_in_host_function(true);
    sa_suspended call = sa_entry_suspend();
    task->command->type->call_program(task->command);
    sa_entry_resume(call);
    sa_check_in_host_function(false);
    sa_check_callback_ends();
}

// Loans and mappings can be taken away, which must wait for their users.
static bool uses_revocable_memory(const sa_task *task, const sa_span *bytes)
{
    for (size_t i = 0; task->command && i < task->command->span_count; i++) {
        const sa_span *span = &task->command->spans[i];
        if (span->block && span->block->kind >= SA_BLOCK_LENT &&
            (!bytes || sa_spans_overlap(span, bytes)))
            return true;
    }
    return false;
}

// Runs or drops the head task, letting go of the lock meanwhile. The caller retains the stream.
static void finish_head(sa_stream *stream)
{
    sa_task *task = stream->head;
    bool dropped = drops_head(stream);
    stream->head = task->next;
    task->next = NULL;
    sa_task_prefetch(stream->head);
    stream->running = true;
    stream->running_on_revocable_memory = uses_revocable_memory(task, NULL);
    if (task->after && stream->listed)
        keep_if_first(&stream->upstream, task->after->cause);
    sa_capture capture;
    sa_capture_begin(&capture);
    aclError status = fail_unrun(stream, task);
    pthread_mutex_unlock(&sa_streams_lock);

    sa_stream *outer = sa_scheduler_hold(stream);
    const bool runs = !dropped && status == ACL_SUCCESS && task->command;
    if (runs && !sa_task_calls_program(task))
        status = sa_command_execute(task->command, task->accesses);
    sa_capture_end(&capture);
    if (runs && sa_task_calls_program(task))
        run_host_function(task);
    if (!dropped && status != ACL_SUCCESS)
        announce_failure(stream, task, status, capture.message);
    sa_scheduler_hold(outer);
    const char *call = task->call.name;
    sa_fence *done = sa_retain(task->done);
    sa_task_free(task);

    pthread_mutex_lock(&sa_streams_lock);
    stream->running = false;
    stream->completed++;
    if (!stream->head)
        stream->new_cost = 0;
    if (status != ACL_SUCCESS)
        keep_failure(stream, status, call, capture.message, !dropped);
    if (done) {
        keep_if_first(&done->cause, (sa_failure_ref){stream, stream->failure.order});
        keep_if_first(&done->cause, stream->upstream);
        signal_fence(done);
    }
    sa_release(done);
    if (stream->completed >= stream->awaited || paused) {
        stream->awaited = UINT64_MAX;
        pthread_cond_broadcast(&stream->progressed);
    }
}

// The stream whose record the head task waits for. NULL if that is not queued, or there is none.
static sa_stream *awaited_stream(const sa_stream *stream)
{
    return stream && stream->head && !stream->running && !can_start(stream)
               ? stream->head->after->stream
               : NULL;
}

static bool awaits_future_record(const sa_stream *stream)
{
    return stream->head && !stream->running && !can_start(stream) && stream->head->after->is_future;
}

// Follows the waits, by Floyd's method. Returns the last stream, or one of a cycle.
static sa_stream *root_of_wait(sa_stream *stream)
{
    for (sa_stream *fast = stream; awaited_stream(stream);) {
        stream = awaited_stream(stream);
        fast = awaited_stream(awaited_stream(fast));
        if (fast == stream)
            break;
    }
    return stream;
}

static void give_up(sa_stream *stream, const char *reason)
{
    stream->head->gave_up = reason;
    wake_everyone(stream);
}

static void examine_stalled_wait(sa_stream *stream, unsigned seconds)
{
    sa_stream *root = root_of_wait(stream);
    if (awaited_stream(root)) {
        while (!awaits_future_record(root)) // Every cycle has such a wait.
            root = awaited_stream(root);
        give_up(root, "the event's record is queued behind this very wait, so it can never "
                      "happen; record the event on a stream that does not wait for this one");
    } else if (seconds == SECONDS_BEFORE_WARNING && awaits_future_record(root)) {
        sa_warn("stream %p still waits for an ACL_EVENT_SYNC event that has no record; it goes on "
                "once aclrtRecordEvent is called",
                root->handle);
    }
}

// Returns false if `deadline` has passed.
static bool sleep_until_progress(sa_stream *stream, int64_t deadline, unsigned *seconds_stalled)
{
    int64_t now = sa_clock_now(), look_again = future_records_exist ? now + SA_SECOND : SA_NEVER;
    if (deadline <= look_again)
        return now < deadline &&
               sa_cond_wait_until(&stream->progressed, &sa_streams_lock, deadline);
    if (!sa_cond_wait_until(&stream->progressed, &sa_streams_lock, look_again))
        examine_stalled_wait(stream, ++*seconds_stalled);
    return true;
}

// A wait with a deadline leaves tasks to the worker, since it cannot know how long they take.
static bool wait_for(sa_stream *stream, sa_sequence sequence, int64_t deadline)
{
    bool in_time = true;
    unsigned seconds_stalled = 0;
    while (stream->completed < sequence && in_time) {
        resume();
        if (can_start(stream) && ((deadline == SA_NEVER && !sa_task_calls_program(stream->head)) ||
                                  drops_head(stream))) {
            finish_head(stream);
        } else {
            wake_worker(stream);
            stream->awaited = sa_min(stream->awaited, sequence);
            in_time = sleep_until_progress(stream, deadline, &seconds_stalled);
        }
    }
    wake_worker(stream); // For tasks that came later than `sequence`.
    return stream->completed >= sequence;
}

static void *serve_stream(void *argument)
{
    sa_stream *stream = argument;
    sa_sequence seen = 0;
    unsigned polls_left = 0;
    pthread_mutex_lock(&sa_streams_lock);
    while (stream->listed) {
        if (can_start(stream) && !paused) {
            finish_head(stream);
            continue;
        }
        if (seen != stream->submitted)
            polls_left = POLLS_BEFORE_PARKING;
        seen = stream->submitted;
        stream->worker.parked = polls_left == 0;
        polls_left -= polls_left > 0;
        sa_cond_wait_until(&stream->worker.wake, &sa_streams_lock,
                           stream->worker.parked ? SA_NEVER : sa_clock_now() + POLL_NANOSECONDS);
        stream->worker.parked = false;
    }
    pthread_mutex_unlock(&sa_streams_lock);
    return NULL;
}

static bool start_worker(sa_stream *stream)
{
    static bool watches_exit;
    if (!watches_exit)
        watches_exit = atexit(sa_scheduler_pause_for_exit) == 0;
    stream->worker.started =
        sa_thread_start(&stream->worker.thread, "softacl-stream", serve_stream, stream);
    return stream->worker.started;
}

static aclError admit(sa_stream *stream)
{
    resume();
    while (stream->submitted - stream->completed >= MAX_QUEUED_TASKS && stream != held_stream)
        wait_for(stream, stream->completed + 1, SA_NEVER);
    const sa_failure *stop = &stream->context->stopped_by;
    if (stop->code)
        return SA_FAIL(stop->code,
                       "the context takes no more work, since %s failed under "
                       "ACL_STOP_ON_FAILURE: %s",
                       stop->call, stop->message);
    if (stream->closed)
        return SA_FAIL(ACL_ERROR_RT_INVALID_HANDLE, "stream (%p) is being destroyed",
                       stream->handle);
    if (!stream->worker.started && !start_worker(stream))
        return SA_FAIL(ACL_ERROR_RT_RESOURCE_ALLOC_FAIL,
                       "the system cannot start a thread for stream %p", stream->handle);
    return ACL_SUCCESS;
}

static uint32_t thread_id(void)
{
    static SA_HOT_THREAD_LOCAL uint32_t id;
    if (!id)
        id = (uint32_t)syscall(SYS_gettid); // glibc has gettid only from 2.30 on.
    return id;
}

static void append(sa_stream *stream, sa_task *task)
{
    task->next = NULL;
    task->thread_id = thread_id();
    *(stream->head ? &stream->tail->next : &stream->head) = task;
    stream->tail = task;
    stream->submitted++;
    task->queuing.position = (sa_position){stream->id, stream->submitted};
    sa_check_queued(task->accesses, &task->queuing);
    stream->new_cost += task->command ? sa_min(task->command->cost, COST_WORTH_WAKING) : 0;
    if (task->done) {
        task->done->stream = sa_retain(stream);
        task->done->sequence = stream->submitted;
    }
    if (task->after && !task->after->signalled) {
        task->after->awaited = true;
        future_records_exist |= !task->after->stream && task->after->is_future;
        if (task->after->stream)
            wake_worker(task->after->stream);
    }
}

// Functions from here on take the lock themselves. ----------------------------------------------

aclError sa_stream_enqueue(sa_stream *stream, sa_task *tasks, sa_sequence *out_sequence)
{
    pthread_mutex_lock(&sa_streams_lock);
    aclError status = admit(stream);
    for (sa_task *task; status == ACL_SUCCESS && (task = tasks);) {
        tasks = task->next;
        append(stream, task);
    }
    if (out_sequence)
        *out_sequence = stream->submitted;
    // An event on an idle stream takes its time stamp now, not after the worker's sleep.
    if (can_start(stream) && !stream->head->command)
        finish_head(stream);
    if (stream->worker.parked || stream->new_cost >= COST_WORTH_WAKING)
        wake_worker(stream);
    pthread_mutex_unlock(&sa_streams_lock);
    sa_task_free(tasks);
    sa_check_flush();
    return status;
}

sa_sequence sa_stream_last_sequence(sa_stream *stream)
{
    pthread_mutex_lock(&sa_streams_lock);
    sa_sequence sequence = stream->submitted;
    pthread_mutex_unlock(&sa_streams_lock);
    return sequence;
}

bool sa_stream_wait(sa_stream *stream, sa_sequence sequence, int64_t deadline)
{
    pthread_mutex_lock(&sa_streams_lock);
    bool reached = wait_for(stream, sequence, deadline);
    pthread_mutex_unlock(&sa_streams_lock);
    return reached;
}

sa_sequence sa_stream_last_user(sa_stream *stream, const sa_span *bytes)
{
    pthread_mutex_lock(&sa_streams_lock);
    sa_sequence sequence = stream->completed + stream->running;
    sa_sequence last = stream->running && stream->running_on_revocable_memory ? sequence : 0;
    for (const sa_task *task = stream->head; task; task = task->next) {
        sequence++;
        if (uses_revocable_memory(task, bytes))
            last = sequence;
    }
    pthread_mutex_unlock(&sa_streams_lock);
    return last;
}

bool sa_stream_take_failure(sa_stream *stream, sa_failure *out)
{
    pthread_mutex_lock(&sa_streams_lock);
    const sa_failure *stop = &stream->context->stopped_by;
    const sa_failure *failure = stop->code ? stop : &stream->failure;
    bool failed = failure->code != ACL_SUCCESS;
    if (failed)
        *out = *failure;
    stream->failure.code = ACL_SUCCESS;
    pthread_mutex_unlock(&sa_streams_lock);
    return failed;
}

bool sa_stream_set_failure_mode(sa_stream *stream, bool stop)
{
    pthread_mutex_lock(&sa_streams_lock);
    bool first_time = !stream->has_failure_mode;
    if (first_time)
        stream->stops_on_failure = stop;
    stream->has_failure_mode = true;
    pthread_mutex_unlock(&sa_streams_lock);
    return first_time;
}

static void finalize_fence(void *fence)
{
    sa_release(((sa_fence *)fence)->stream);
    sa_release(((sa_fence *)fence)->point);
    sa_release(((sa_fence *)fence)->cause.stream);
}

sa_fence *sa_fence_new(void)
{
    static const sa_object_type type = {.name = "fence", .finalize = finalize_fence};
    return sa_object_new(&type, sizeof(sa_fence));
}

bool sa_fence_is_queued(const sa_fence *fence)
{
    pthread_mutex_lock(&sa_streams_lock);
    bool queued = fence->stream != NULL;
    pthread_mutex_unlock(&sa_streams_lock);
    return queued;
}

void sa_fence_signal(sa_fence *fence)
{
    pthread_mutex_lock(&sa_streams_lock);
    signal_fence(fence);
    pthread_mutex_unlock(&sa_streams_lock);
}

void sa_fence_abandon(sa_fence *fence, aclError error, const char *reason)
{
    pthread_mutex_lock(&sa_streams_lock);
    fence->error = error;
    fence->reason = reason;
    signal_fence(fence);
    pthread_mutex_unlock(&sa_streams_lock);
}

bool sa_fence_failure(sa_fence *fence, sa_failure *out)
{
    pthread_mutex_lock(&sa_streams_lock);
    const sa_failure *failure = is_unreported(fence->cause) ? &fence->cause.stream->failure
                                                            : &fence->stream->context->stopped_by;
    bool failed = failure->code != ACL_SUCCESS;
    if (failed)
        *out = *failure;
    pthread_mutex_unlock(&sa_streams_lock);
    return failed;
}

bool sa_stream_give_up_on_record(sa_stream *stream)
{
    pthread_mutex_lock(&sa_streams_lock);
    examine_stalled_wait(stream, 0);
    sa_stream *root = root_of_wait(stream);
    bool held = awaits_future_record(root) && !awaited_stream(root);
    if (held)
        give_up(root, "the event was never recorded, and no other thread is left to record it");
    pthread_mutex_unlock(&sa_streams_lock);
    return held;
}

static void drop_waiting_tasks(sa_stream *stream)
{
    stream->drop_until = stream->submitted;
    wake_everyone(stream);
}

void sa_scheduler_close(sa_scope scope, bool drop)
{
    pthread_mutex_lock(&sa_streams_lock);
    if (scope.context)
        scope.context->closed = true;
    pthread_mutex_unlock(&sa_streams_lock);
    SA_EACH_STREAM (stream, scope) {
        pthread_mutex_lock(&sa_streams_lock);
        stream->closed = true;
        if (drop)
            drop_waiting_tasks(stream);
        pthread_mutex_unlock(&sa_streams_lock);
    }
}

sa_stream *sa_scheduler_hold(sa_stream *stream)
{
    sa_stream *before = held_stream;
    held_stream = stream;
    return before;
}

aclError sa_scheduler_check_outside(sa_scope scope)
{
    sa_check_outside_host_function("synchronise");
    if (!held_stream || !sa_scope_holds(scope, held_stream))
        return ACL_SUCCESS;
    return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                   "this call waits for stream %p, from a callback that the stream waits for; it "
                   "must be made outside the callback",
                   held_stream->handle);
}

// Findings must not depend on how far the streams have got, so the tasks that have yet to say what
// they access get some time to run.
static void run_pending_tasks(void)
{
    int64_t deadline = sa_clock_now() + 5 * SA_SECOND;
    while (!held_stream && sa_check_is_pending() && sa_clock_now() < deadline)
        sa_sleep(SA_MILLISECOND);
}

void sa_scheduler_pause_for_exit(void)
{
    exiting = true;
    bool safe = !sa_exit_is_unsafe();
    if (safe)
        run_pending_tasks();
    paused = true;
    if (!safe)
        return;
    SA_EACH_STREAM (stream, SA_ALL_STREAMS) {
        pthread_mutex_lock(&sa_streams_lock);
        sa_sequence before = stream->completed;
        // The exit may come from inside one of the stream's tasks.
        while (stream != held_stream && stream->running && stream->completed == before)
            pthread_cond_wait(&stream->progressed, &sa_streams_lock);
        pthread_mutex_unlock(&sa_streams_lock);
    }
}

bool sa_scheduler_is_exiting(void)
{
    return exiting;
}

void sa_scheduler_resume(void)
{
    if (!paused)
        return;
    pthread_mutex_lock(&sa_streams_lock);
    resume();
    pthread_mutex_unlock(&sa_streams_lock);
}
