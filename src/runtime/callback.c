// A launched callback is one task that hands a report to the subscribed thread and, if the callback
// blocks, a second one that waits for the report's signal.
#include "runtime/callback.h"

#include <inttypes.h>

#include "acl/acl_rt.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/resource.h"
#include "runtime/stream.h"

typedef struct report {
    aclrtCallback function;
    void *user_data;
    sa_stream *stream;   // Retained.
    sa_signal *finished; // Retained; NULL unless the callback blocks.
    sa_mark *mark;       // Retained. For checked mode.
    uint64_t epoch;      // Of the subscription, at the launch.
    struct report *next;
} report;

typedef struct handover_task {
    sa_task task;
    report *report; // NULL once handed over.
} handover_task;

// Guards the fields below and every sa_subscription. sa_streams_lock may be taken inside it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t reports_changed;
static report *oldest, **end_of_reports = &oldest;
static sa_stream *subscribed; // Each is retained.

static void init_condition(void)
{
    sa_cond_init(&reports_changed);
}

static void take_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_condition);
    pthread_mutex_lock(&lock);
}

// Lets the stream go on, whether the callback ran or not.
static void finish_report(report *self)
{
    if (self->finished) {
        sa_check_callback_released(self->mark);
        sa_signal_fire(self->finished);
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

static void drop_reports(sa_stream *stream)
{
    stream->subscription.epoch++;
    for (report **link = &oldest; *link && stream->subscription.untaken > 0;) {
        if ((*link)->stream == stream)
            finish_report(unlink_report(link));
        else
            link = &(*link)->next;
    }
}

static aclError hand_over(sa_task *task)
{
    handover_task *self = (handover_task *)task;
    sa_subscription *subscription = &self->report->stream->subscription;
    take_lock();
    if (self->report->epoch == subscription->epoch) {
        if (subscription->untaken++ == 0)
            subscription->last_progress = sa_clock_now();
        *end_of_reports = self->report;
        end_of_reports = &self->report->next;
        self->report = NULL;
        pthread_cond_broadcast(&reports_changed);
    }
    pthread_mutex_unlock(&lock);
    return ACL_SUCCESS;
}

static void finalize_handover(sa_task *task)
{
    handover_task *self = (handover_task *)task;
    if (self->report)
        finish_report(self->report);
}

static bool add_blocking_task(handover_task *handover)
{
    static const sa_task_type waiting_type = {0};
    sa_signal *finished = handover->report->finished = sa_signal_new();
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
        handover->report->mark = sa_mark_new();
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

static report *take_report(uint64_t thread)
{
    report **link = &oldest;
    while (*link && (*link)->stream->subscription.thread != thread)
        link = &(*link)->next;
    if (!*link)
        return NULL;
    int64_t now = sa_clock_now();
    for (sa_stream *stream = subscribed; stream; stream = stream->subscription.next)
        if (stream->subscription.thread == thread)
            stream->subscription.last_progress = now;
    return unlink_report(link);
}

aclError aclrtProcessReport(int32_t timeout)
{
    SA_ENTER();
    if (timeout == 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "timeout is 0; it must be -1 or positive");
    int64_t deadline;
    SA_TRY(sa_deadline_after(timeout, &deadline));
    report *taken;
    take_lock();
    while (!(taken = take_report((uint64_t)pthread_self())) &&
           sa_cond_wait_until(&reports_changed, &lock, deadline))
        continue;
    pthread_mutex_unlock(&lock);
    if (!taken)
        return SA_FAIL_QUIETLY(ACL_ERROR_RT_REPORT_TIMEOUT,
                               "timeout is %d ms, and no callback has come for this thread",
                               timeout);

    sa_stream *outer = sa_scheduler_hold(taken->finished ? taken->stream : NULL);
    sa_check_callback_begins(taken->mark, taken->finished != NULL);
    taken->function(taken->user_data);
    sa_check_callback_ends();
    sa_scheduler_hold(outer);
    finish_report(taken);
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
    stream->subscription.thread = thread;
    stream->subscription.next = subscribed;
    subscribed = sa_retain(stream);
    return ACL_SUCCESS;
}

// The caller retains the stream too.
static void unsubscribe(sa_stream *stream)
{
    drop_reports(stream);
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

void sa_callbacks_drop_stale(sa_scope scope, int64_t since)
{
    int64_t stale_before = sa_clock_now() - SA_SECOND;
    if (since > stale_before)
        return;
    take_lock();
    for (sa_stream *stream = subscribed; stream; stream = stream->subscription.next) {
        const sa_subscription *subscription = &stream->subscription;
        if (sa_scope_holds(scope, stream) && subscription->untaken > 0 &&
            subscription->last_progress <= stale_before) {
            sa_warn("the callbacks of stream %p are dropped, since thread %" PRIu64
                    " has taken none for a second; it must keep calling aclrtProcessReport until "
                    "the stream is synchronised",
                    stream->handle, subscription->thread);
            drop_reports(stream);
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
