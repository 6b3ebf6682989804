// A launched callback is one task that hands a report to the subscribed thread and, if the callback
// blocks, a second one that waits for the report's signal.
#include "runtime/callback.h"

#include <inttypes.h>

#include "acl/acl_rt.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/log.h"
#include "base/resource.h"
#include "runtime/stream.h"

typedef struct report {
    aclrtCallback function;
    void *user_data;
    sa_stream *stream;   // Retained.
    sa_fence *finished;  // Retained; NULL unless the callback blocks.
    sa_sync_point *mark; // Retained. For checked mode.
    uint64_t epoch;      // Of the subscription, at the launch.
    struct report *next;
} report;

// A thread that has called aclrtProcessReport.
typedef struct server {
    uint64_t thread;
    unsigned callbacks_running;
    bool known;
    struct server *next;
} server;

// Why a blocking callback did not run to its end. Its stream fails with these.
static const char not_taken[] = "the callback was dropped, since its thread did not take it";
static const char thread_ended[] = "the callback's thread was cancelled or has ended";

typedef struct handover_task {
    sa_task task;
    report *report; // NULL once handed over.
} handover_task;

// Guards the fields below and every sa_subscription. sa_streams_lock may be taken inside it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t reports_changed;
static report *oldest, **end_of_reports = &oldest;
static sa_stream *subscribed; // Each is retained.
static server *servers;
static _Thread_local server this_server;
static pthread_key_t server_end;
static bool has_server_end;

static void forget_server(void *ending);

static void initialise(void)
{
    sa_cond_init(&reports_changed);
    has_server_end = pthread_key_create(&server_end, forget_server) == 0;
}

static void take_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise);
    pthread_mutex_lock(&lock);
}

// Lets the stream go on, whether the callback ran or not. `failure` may be NULL.
static void finish_report(report *self, const char *failure)
{
    if (self->finished) {
        sa_check_callback_released(self->mark);
        if (failure)
            sa_fence_abandon(self->finished, ACL_ERROR_RT_THREAD_SUBSCRIBE, failure);
        else
            sa_fence_signal(self->finished);
    }
    sa_release(self->mark);
    sa_release(self->finished);
    sa_release(self->stream);
    sa_free(self);
}

static report *unlink_report(report **link)
{
    report *self = *link;
    *link = self->next;
    if (!self->next)
        end_of_reports = link;
    self->stream->subscription.untaken--;
    pthread_cond_broadcast(&reports_changed);
    return self;
}

static void drop_reports(sa_stream *stream, const char *failure)
{
    stream->subscription.dropped_because = failure;
    stream->subscription.epoch++;
    for (report **link = &oldest; *link && stream->subscription.untaken > 0;) {
        if ((*link)->stream == stream)
            finish_report(unlink_report(link), failure);
        else
            link = &(*link)->next;
    }
}

static aclError hand_over(sa_task *task)
{
    handover_task *self = (handover_task *)task;
    sa_subscription *subscription = &self->report->stream->subscription;
    take_lock();
    if (self->report->epoch != subscription->epoch || subscription->thread_ended) {
        finish_report(self->report, subscription->dropped_because);
    } else {
        if (subscription->untaken++ == 0)
            subscription->last_progress = sa_clock_now();
        *end_of_reports = self->report;
        end_of_reports = &self->report->next;
        pthread_cond_broadcast(&reports_changed);
    }
    self->report = NULL;
    pthread_mutex_unlock(&lock);
    return ACL_SUCCESS;
}

static void finalize_handover(sa_task *task)
{
    handover_task *self = (handover_task *)task;
    if (self->report)
        finish_report(self->report, NULL);
}

static bool add_blocking_task(handover_task *handover)
{
    static const sa_task_type waiting_type = {0};
    sa_fence *finished = handover->report->finished = sa_fence_new();
    sa_task *waiting = finished ? sa_task_new(&waiting_type, sizeof *waiting, 0) : NULL;
    if (waiting)
        waiting->after = sa_retain(finished);
    handover->task.next = waiting;
    sa_deed_blocks_on_callback(handover->task.deed);
    return waiting != NULL;
}

static aclError launch(report wanted, bool blocks)
{
    static const sa_task_type handover_type = {.run = hand_over, .finalize = finalize_handover};
    handover_task *handover = sa_task_new(&handover_type, sizeof *handover, 0);
    if (!handover)
        return ACL_ERROR_BAD_ALLOC;
    handover->task.cost = SIZE_MAX; // Another thread is waiting for it.
    handover->report = sa_malloc(sizeof wanted);
    if (handover->report) {
        *handover->report = wanted;
        sa_retain(wanted.stream);
        handover->report->mark = sa_sync_point_new();
        sa_deed_sets(handover->task.deed, handover->report->mark);
        if (!blocks || add_blocking_task(handover))
            return sa_stream_enqueue(wanted.stream, &handover->task, NULL);
    }
    sa_task_free(&handover->task);
    return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for the callback");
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
    report wanted = {.function = fn, .user_data = userData};
    SA_TRY(sa_stream_find_own(stream, &wanted.stream));
    take_lock();
    bool active = wanted.stream->subscription.active;
    wanted.epoch = wanted.stream->subscription.epoch;
    pthread_mutex_unlock(&lock);
    aclError status =
        active ? launch(wanted, blockType == ACL_CALLBACK_BLOCK)
               : SA_FAIL(ACL_ERROR_RT_STREAM_NO_CB_REG,
                         "stream (%p) has no thread to run callbacks; aclrtSubscribeReport must "
                         "come first",
                         stream);
    sa_release(wanted.stream);
    return status;
}

// Runs when a thread that served callbacks ends, so that no stream waits for it for ever.
static void forget_server(void *ending)
{
    if (sa_process_unusable())
        return;
    take_lock();
    server **link = &servers;
    while (*link != ending)
        link = &(*link)->next;
    *link = (*link)->next;
    for (sa_stream *stream = subscribed; stream; stream = stream->subscription.next) {
        if (stream->subscription.thread != this_server.thread)
            continue;
        if (stream->subscription.untaken > 0)
            sa_warn("the callbacks of stream %p are dropped, since their thread has ended",
                    stream->handle);
        stream->subscription.thread_ended = true;
        drop_reports(stream, thread_ended);
    }
    pthread_mutex_unlock(&lock);
}

// A new thread may have the number of one that has ended, and then takes its place.
static void note_presence(void)
{
    if (!this_server.known && has_server_end &&
        pthread_setspecific(server_end, &this_server) == 0) {
        this_server.next = servers;
        servers = &this_server;
    }
    this_server.known = true;
    this_server.thread = (uint64_t)pthread_self();
    int64_t now = sa_clock_now();
    for (sa_stream *stream = subscribed; stream; stream = stream->subscription.next) {
        if (stream->subscription.thread == this_server.thread) {
            stream->subscription.last_progress = now;
            stream->subscription.thread_ended = false;
        }
    }
}

static report *take_report(void)
{
    note_presence();
    report **link = &oldest;
    while (*link && (*link)->stream->subscription.thread != this_server.thread)
        link = &(*link)->next;
    this_server.callbacks_running += *link != NULL;
    return *link ? unlink_report(link) : NULL;
}

static void cancel_waiting(void *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
    sa_entry_abandon();
}

// Programs stop their callback thread with pthread_cancel, so this wait is a cancellation point.
static bool wait_for_change(int64_t deadline)
{
    volatile bool in_time;
    pthread_cleanup_push(cancel_waiting, NULL);
    sa_entry_allow_cancel(true);
    in_time = sa_cond_wait_until(&reports_changed, &lock, deadline);
    sa_entry_allow_cancel(false);
    pthread_cleanup_pop(false);
    return in_time;
}

static void end_callback(report *taken, const char *failure)
{
    sa_check_callback_ends();
    take_lock();
    this_server.callbacks_running--;
    note_presence();
    pthread_mutex_unlock(&lock);
    finish_report(taken, failure);
}

static void cancel_callback(void *taken)
{
    sa_scheduler_hold(NULL);
    end_callback(taken, thread_ended);
}

static void call_program(report *taken)
{
    pthread_cleanup_push(cancel_callback, taken);
    sa_entry_allow_cancel(true);
    taken->function(taken->user_data);
    sa_entry_allow_cancel(false);
    pthread_cleanup_pop(false);
}

aclError aclrtProcessReport(int32_t timeout)
{
    SA_ENTER();
    if (timeout == 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "timeout is 0; it must be -1 or positive");
    int64_t deadline;
    SA_TRY(sa_deadline_after(timeout, &deadline));
    sa_scheduler_resume();
    report *taken;
    take_lock();
    while (!(taken = take_report()) && wait_for_change(deadline))
        continue;
    pthread_mutex_unlock(&lock);
    if (!taken)
        return SA_FAIL_QUIETLY(ACL_ERROR_RT_REPORT_TIMEOUT,
                               "timeout is %d ms, and no callback has come for this thread",
                               timeout);
    sa_stream *outer = sa_scheduler_hold(taken->finished ? taken->stream : NULL);
    sa_check_callback_begins(taken->mark, taken->finished != NULL);
    sa_suspended call = sa_entry_suspend();
    call_program(taken);
    sa_entry_resume(call);
    sa_scheduler_hold(outer);
    end_callback(taken, NULL);
    return ACL_SUCCESS;
}

static aclError subscribe(sa_stream *stream, uint64_t thread)
{
    if (stream->subscription.active)
        return SA_FAIL(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                       "stream (%p) is served by thread %" PRIu64 "; it may have only one",
                       stream->handle, stream->subscription.thread);
    for (sa_stream *other = subscribed; other; other = other->subscription.next)
        if (other->subscription.thread == thread &&
            other->context->device != stream->context->device)
            return SA_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                           "threadId %" PRIu64 " serves device %d, and the stream is on device "
                           "%d; a thread may serve only one device",
                           thread, other->context->device, stream->context->device);
    stream->subscription.active = true;
    stream->subscription.thread_ended = false;
    stream->subscription.thread = thread;
    stream->subscription.next = subscribed;
    subscribed = sa_retain(stream);
    return ACL_SUCCESS;
}

// The caller retains the stream too.
static void unsubscribe(sa_stream *stream)
{
    drop_reports(stream, NULL);
    sa_stream **link = &subscribed;
    while (*link != stream)
        link = &(*link)->subscription.next;
    *link = stream->subscription.next;
    stream->subscription.active = false;
    sa_release(stream);
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    SA_ENTER();
    sa_stream *self;
    SA_TRY(sa_stream_find(stream, &self));
    take_lock();
    aclError status = subscribe(self, threadId);
    pthread_mutex_unlock(&lock);
    sa_release(self);
    return status;
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    SA_ENTER();
    sa_stream *self;
    SA_TRY(sa_stream_find(stream, &self));
    take_lock();
    bool paired = self->subscription.active && self->subscription.thread == threadId;
    if (paired)
        unsubscribe(self);
    pthread_mutex_unlock(&lock);
    sa_release(self);
    if (!paired)
        return SA_FAIL(ACL_ERROR_RT_STREAM_SUBSCRIBE,
                       "threadId %" PRIu64 " does not serve stream (%p); the pair must come from "
                       "aclrtSubscribeReport",
                       threadId, stream);
    return ACL_SUCCESS;
}

bool sa_callbacks_wait_taken(sa_stream *stream, int64_t deadline)
{
    take_lock();
    while (stream->subscription.untaken > 0 &&
           sa_cond_wait_until(&reports_changed, &lock, deadline))
        continue;
    bool taken = stream->subscription.untaken == 0;
    pthread_mutex_unlock(&lock);
    return taken;
}

// The calling thread does not count: it takes no callback until its own call has returned.
static bool is_in_a_callback(uint64_t thread)
{
    for (const server *each = servers; each; each = each->next)
        if (each->thread == thread && each != &this_server && each->callbacks_running > 0)
            return true;
    return false;
}

void sa_callbacks_drop_stale(sa_scope scope)
{
    int64_t stale_before = sa_clock_now() - SA_SECOND;
    take_lock();
    for (sa_stream *stream = subscribed; stream; stream = stream->subscription.next) {
        const sa_subscription *subscription = &stream->subscription;
        if (sa_scope_holds(scope, stream) && subscription->untaken > 0 &&
            subscription->last_progress <= stale_before &&
            !is_in_a_callback(subscription->thread)) {
            sa_warn("the callbacks of stream %p are dropped, since thread %" PRIu64
                    " has taken none for a second; it must keep calling aclrtProcessReport until "
                    "the stream is synchronised",
                    stream->handle, subscription->thread);
            drop_reports(stream, not_taken);
        }
    }
    pthread_mutex_unlock(&lock);
}

void sa_callbacks_unsubscribe(sa_stream *stream)
{
    take_lock();
    if (stream->subscription.active)
        unsubscribe(stream);
    pthread_mutex_unlock(&lock);
}
