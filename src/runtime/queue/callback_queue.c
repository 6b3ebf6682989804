#include "runtime/queue/callback_queue.h"

#include <inttypes.h>

#include "acl/acl_rt.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/log.h"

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

// Guards the fields below and every queue. sa_streams_lock may be taken inside it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t callbacks_changed;
static sa_callback *oldest, **end_of_callbacks = &oldest;
static sa_callback_queue *queues;
static server *servers;
static _Thread_local server this_server;
static pthread_key_t server_end;
static bool has_server_end, abandoned;
static sa_drop_observer *_Atomic drop_observer;

static void forget_server(void *ending);

static void initialise(void)
{
    sa_cond_init(&callbacks_changed);
    has_server_end = pthread_key_create(&server_end, forget_server) == 0;
}

static void take_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise);
    pthread_mutex_lock(&lock);
}

// Lets the stream go on, whether the callback ran or not. `failure` may be NULL.
static void signal_finished(sa_callback *self, const char *failure)
{
    if (!self->finished)
        return;
    sa_check_callback_released(self->point);
    if (failure)
        sa_fence_abandon(self->finished, ACL_ERROR_RT_THREAD_SUBSCRIBE, failure);
    else
        sa_fence_signal(self->finished);
}

static void finish(sa_callback *self, const char *failure)
{
    signal_finished(self, failure);
    sa_release(self);
}

void sa_callbacks_observe_drops(sa_drop_observer *observer)
{
    drop_observer = observer;
}

void sa_callback_note_dropped(sa_any_function function, void *user)
{
    sa_drop_observer *observer = drop_observer;
    if (observer)
        observer(function, user);
}

static void finalize_callback(void *object)
{
    sa_callback *self = object;
    if (!self->pushed)
        signal_finished(self, NULL);
    if (!self->started && !self->owned)
        sa_callback_note_dropped((sa_any_function)self->function, self->argument);
    sa_release(self->owned);
    sa_release(self->point);
    sa_release(self->finished);
    sa_release(self->queue);
}

sa_callback *sa_callback_new(sa_callback_queue *queue, void (*function)(void *), void *argument)
{
    static const sa_object_type type = {.name = "callback", .finalize = finalize_callback};
    sa_callback *self = sa_object_new(&type, sizeof *self);
    if (!self)
        return NULL;
    self->function = function;
    self->argument = argument;
    self->queue = sa_retain(queue);
    take_lock();
    self->epoch = queue->epoch;
    pthread_mutex_unlock(&lock);
    return self;
}

static void count_dropped(sa_callback_queue *queue)
{
    queue->ended++;
    queue->has_dropped = true;
}

void sa_callback_push(sa_callback *callback)
{
    sa_callback_queue *queue = callback->queue;
    take_lock();
    callback->pushed = true;
    queue->pushed++;
    if (callback->epoch != queue->epoch || queue->thread_ended || queue->context_ended ||
        abandoned) {
        count_dropped(queue);
        signal_finished(callback, queue->dropped_because);
    } else {
        if (queue->waiting++ == 0)
            queue->last_progress = sa_clock_now();
        *end_of_callbacks = sa_retain(callback);
        end_of_callbacks = &callback->next;
        pthread_cond_broadcast(&callbacks_changed);
    }
    pthread_mutex_unlock(&lock);
}

static sa_callback *unlink_callback(sa_callback **link)
{
    sa_callback *self = *link;
    *link = self->next;
    if (!self->next)
        end_of_callbacks = link;
    self->queue->waiting--;
    pthread_cond_broadcast(&callbacks_changed);
    return self;
}

static void drop_callbacks(sa_callback_queue *queue, const char *failure)
{
    queue->dropped_because = failure;
    queue->epoch++;
    for (sa_callback **link = &oldest; *link && queue->waiting > 0;) {
        if ((*link)->queue == queue) {
            count_dropped(queue);
            finish(unlink_callback(link), failure);
        } else {
            link = &(*link)->next;
        }
    }
}

void sa_callbacks_abandon(void)
{
    if (sa_process_unusable())
        return;
    take_lock();
    abandoned = true;
    for (sa_callback_queue *queue = queues; queue; queue = queue->next)
        drop_callbacks(queue, NULL);
    pthread_mutex_unlock(&lock);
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
    for (sa_callback_queue *queue = queues; queue; queue = queue->next) {
        if (queue->thread != this_server.thread)
            continue;
        if (queue->waiting > 0)
            sa_warn("%zu callbacks are dropped, since their thread has ended", queue->waiting);
        queue->thread_ended = true;
        drop_callbacks(queue, thread_ended);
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
    for (sa_callback_queue *queue = queues; queue; queue = queue->next) {
        if (queue->thread == this_server.thread) {
            queue->last_progress = now;
            queue->thread_ended = false;
        }
    }
}

static sa_callback *take_callback(void)
{
    note_presence();
    sa_callback **link = &oldest;
    while (*link && (*link)->queue->thread != this_server.thread)
        link = &(*link)->next;
    this_server.callbacks_running += *link != NULL;
    return *link ? unlink_callback(link) : NULL;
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
    in_time = sa_cond_wait_until(&callbacks_changed, &lock, deadline);
    sa_entry_allow_cancel(false);
    pthread_cleanup_pop(false);
    return in_time;
}

static void end_callback(sa_callback *taken, const char *failure)
{
    sa_check_callback_ends();
    sa_release(taken->owned); // Whoever waits for the callback then finds its memory free.
    taken->owned = NULL;
    take_lock();
    taken->queue->ended++;
    if (!taken->queue->stream)
        pthread_cond_broadcast(&callbacks_changed);
    this_server.callbacks_running--;
    note_presence();
    finish(taken, failure);
    pthread_mutex_unlock(&lock);
}

static void cancel_callback(void *taken)
{
    sa_scheduler_hold(NULL);
    end_callback(taken, thread_ended);
}

static void call_program(sa_callback *taken)
{
    pthread_cleanup_push(cancel_callback, taken);
    sa_entry_allow_cancel(true);
    taken->function(taken->argument);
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
    sa_callback *taken;
    take_lock();
    while (!(taken = take_callback()) && wait_for_change(deadline))
        continue;
    pthread_mutex_unlock(&lock);
    if (!taken)
        return SA_FAIL_QUIETLY(ACL_ERROR_RT_REPORT_TIMEOUT,
                               "timeout is %d ms, and no callback has come for this thread",
                               timeout);
    sa_stream *outer = sa_scheduler_hold(taken->finished ? taken->queue->stream : NULL);
    sa_check_callback_begins(taken->point, taken->finished != NULL);
    taken->started = true;
    if (taken->prepare)
        taken->prepare(taken->argument);
    sa_suspended call = sa_entry_suspend();
    call_program(taken);
    sa_entry_resume(call);
    sa_scheduler_hold(outer);
    end_callback(taken, NULL);
    return ACL_SUCCESS;
}

static void finalize_queue(void *queue)
{
    sa_release(((sa_callback_queue *)queue)->stream);
    sa_release(((sa_callback_queue *)queue)->context);
}

static aclError add_queue(sa_callback_queue *self)
{
    for (const sa_callback_queue *other = queues; other; other = other->next)
        if (other->thread == self->thread && !other->context_ended &&
            other->context->device != self->context->device)
            return SA_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                           "threadId %" PRIu64 " serves device %d, and this is on device "
                           "%d; a thread may serve only one device",
                           self->thread, other->context->device, self->context->device);
    self->next = queues;
    queues = self;
    return ACL_SUCCESS;
}

aclError sa_callback_queue_open(uint64_t thread, sa_context *context, sa_stream *stream,
                                sa_callback_queue **out_queue)
{
    static const sa_object_type type = {.name = "callback queue", .finalize = finalize_queue};
    sa_callback_queue *self = sa_object_new(&type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->thread = thread;
    self->context = sa_retain(context);
    self->stream = sa_retain(stream);
    take_lock();
    aclError status = add_queue(self);
    pthread_mutex_unlock(&lock);
    if (status == ACL_SUCCESS)
        *out_queue = self;
    else
        sa_release(self);
    return status;
}

void sa_callback_queue_close(sa_callback_queue *queue)
{
    take_lock();
    drop_callbacks(queue, NULL);
    queue->thread_ended = true; // A callback that is being launched now is dropped too.
    sa_callback_queue **link = &queues;
    while (*link != queue)
        link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&lock);
    sa_release(queue);
}

bool sa_callback_queue_wait(sa_callback_queue *queue, int64_t deadline)
{
    take_lock();
    while (queue->waiting > 0 && sa_cond_wait_until(&callbacks_changed, &lock, deadline))
        continue;
    bool taken = queue->waiting == 0;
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

static bool is_stale(const sa_callback_queue *queue, int64_t before)
{
    return queue->waiting > 0 && queue->last_progress <= before && !is_in_a_callback(queue->thread);
}

static void drop_stale(sa_callback_queue *queue)
{
    if (queue->stream)
        sa_warn("the callbacks of stream %p are dropped, since thread %" PRIu64
                " has taken none for a second; it must keep calling aclrtProcessReport until the "
                "stream is synchronised",
                queue->stream->handle, queue->thread);
    else
        sa_warn("a video channel's callbacks are dropped, since thread %" PRIu64
                " has taken none for a second; it must keep calling aclrtProcessReport until the "
                "channel is destroyed",
                queue->thread);
    drop_callbacks(queue, not_taken);
}

void sa_callbacks_drop_stale(sa_scope scope)
{
    take_lock();
    for (sa_callback_queue *queue = queues; queue; queue = queue->next)
        if (queue->stream && sa_scope_holds(scope, queue->stream) &&
            is_stale(queue, sa_clock_now() - SA_SECOND))
            drop_stale(queue);
    pthread_mutex_unlock(&lock);
}

void sa_callbacks_end_context(const sa_context *context)
{
    take_lock();
    for (sa_callback_queue *queue = queues; queue;) {
        const bool ends = queue->context == context && !queue->stream;
        if (ends) {
            queue->context_ended = true;
            if (is_stale(queue, sa_clock_now() - SA_SECOND))
                drop_stale(queue);
        }
        const bool waits = ends && queue->waiting > 0;
        if (waits)
            sa_cond_wait_until(&callbacks_changed, &lock, sa_clock_now() + 50 * SA_MILLISECOND);
        queue = waits ? queues : queue->next; // The list may have changed during the wait.
    }
    pthread_mutex_unlock(&lock);
}

static void warn_of_stall(uint64_t thread, bool is_busy)
{
    sa_warn("thread %" PRIu64
            " has taken no callback for 5 seconds, and this call waits for it; it must keep "
            "calling aclrtProcessReport until the channel is destroyed",
            thread);
    if (!is_busy)
        sa_check_finding(SA_VIDEO_CALLBACK,
                         "the channel's thread must call aclrtProcessReport in a loop, until the "
                         "channel is destroyed",
                         "it waits for thread %" PRIu64 ", which takes no callbacks", thread);
}

// The caller holds the lock.
static void wait_until(sa_callback_queue *queue, size_t waiting_below, uint64_t ended)
{
    const int64_t patience = 5 * SA_SECOND;
    int64_t since = sa_clock_now();
    for (bool warned = false; queue->waiting >= waiting_below || queue->ended < ended;) {
        if (sa_cond_wait_until(&callbacks_changed, &lock, warned ? SA_NEVER : since + patience))
            continue;
        if (queue->last_progress > since) {
            since = queue->last_progress;
        } else if (sa_scheduler_is_exiting() && is_stale(queue, since)) {
            drop_stale(queue);
        } else {
            const bool is_busy = is_in_a_callback(queue->thread);
            pthread_mutex_unlock(&lock);
            warn_of_stall(queue->thread, is_busy);
            take_lock();
            warned = true;
        }
    }
}

aclError sa_callback_queue_wait_for_room(sa_callback_queue *queue, size_t most)
{
    take_lock();
    wait_until(queue, most, 0);
    const bool has_thread = !queue->thread_ended && !abandoned;
    pthread_mutex_unlock(&lock);
    if (queue->context_ended)
        return SA_FAIL(
            ACL_ERROR_RT_CONTEXT_NULL,
            "the channel's context was destroyed; destroy the channel, and create it anew");
    return has_thread ? ACL_SUCCESS : SA_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE, "%s", thread_ended);
}

aclError sa_callback_queue_wait_for_all(sa_callback_queue *queue)
{
    take_lock();
    wait_until(queue, SIZE_MAX, queue->pushed);
    const bool has_dropped = queue->has_dropped;
    queue->has_dropped = false;
    pthread_mutex_unlock(&lock);
    if (has_dropped)
        return SA_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                       "some frames never got their callback, since its thread or its context "
                       "ended first; destroy the channel before both");
    return ACL_SUCCESS;
}
