#include "acl/acl_rt.h"
#include "base/clock.h"
#include "base/entry.h"
#include "base/fpenv.h"
#include "runtime/stream.h"

enum { MOST_ON_310P = 1023 };

typedef enum event_kind { PLAIN, WITH_FLAG, EX_WITH_FLAG } event_kind;

static atomic_size_t counted_on[SA_MAX_DEVICES]; // The live events that take one of a chip's.

typedef struct event_object {
    sa_object object;
    event_kind kind;
    int32_t device;
    sa_fence *record; // Retained. The latest, or NULL. Queued tasks retain theirs.
    bool holds_until_recorded;
    // Retained. For such an event while it has no record: the next one, which streams wait for.
    sa_fence *future;
    bool future_claimed; // A thread is queueing it.
    sa_fence *awaited;   // Retained, or NULL. The record that the latest wait is for.
} event_object;

static void finalize_event(void *object)
{
    event_object *self = object;
    counted_on[self->device] -= self->kind != EX_WITH_FLAG;
    if (self->future)
        sa_fence_abandon(self->future, ACL_ERROR_RT_INVALID_HANDLE,
                         "the event was destroyed while the stream waited for its record; call "
                         "aclrtRecordEvent before aclrtDestroyEvent");
    sa_release(self->future);
    sa_release(self->record);
    sa_release(self->awaited);
}

static const sa_object_type event_type = {.name = "aclrtEvent", .finalize = finalize_event};

// Gives the event's latest record, retained, or NULL if it has none.
static aclError get_record(aclrtEvent event, const char *argument, sa_fence **out_record)
{
    SA_SCOPED event_object *self = sa_handle_get(event, &event_type, argument);
    if (!self)
        return sa_handle_error(event);
    sa_lock(self);
    *out_record = sa_retain(self->record);
    sa_unlock(self);
    return ACL_SUCCESS;
}

static sa_fence *new_record(void)
{
    sa_fence *record = sa_fence_new();
    if (record)
        record->point = sa_sync_point_new();
    return record;
}

// The event is locked. Returns its next record, retained, or NULL for lack of memory.
static sa_fence *future_record(event_object *self)
{
    if (!self->future && (self->future = new_record()))
        self->future->is_future = true;
    return sa_retain(self->future);
}

static void set_record(event_object *self, sa_fence *record)
{
    sa_lock(self);
    sa_fence *replaced = self->record;
    self->record = sa_retain(record);
    if (record && record == self->future) {
        sa_release(self->future);
        self->future = NULL;
        self->future_claimed = false;
    }
    sa_unlock(self);
    sa_release(replaced);
}

static bool wait_for_record(sa_fence *record, int64_t deadline)
{
    if (!record)
        return true;
    bool complete = sa_stream_wait(record->stream, record->sequence, deadline);
    if (complete)
        sa_check_waited_for_point(record->point);
    return complete;
}

static aclError create_event(aclrtEvent *event, uint32_t flag, event_kind kind)
{
    SA_REQUIRE(event);
    if (flag & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE))
        return SA_UNSUPPORTED(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            "flag is %#x; only ACL_EVENT_SYNC, ACL_EVENT_CAPTURE_STREAM_PROGRESS and "
            "ACL_EVENT_TIME_LINE are supported",
            flag);
    int32_t device;
    SA_TRY(sa_context_require(&device));
    event_object *self = sa_object_new(&event_type, sizeof *self);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    self->kind = kind;
    self->device = device;
    self->holds_until_recorded = kind == WITH_FLAG && flag & ACL_EVENT_SYNC;
    if (kind != EX_WITH_FLAG && ++counted_on[device] > MOST_ON_310P &&
        sa_settings_get()->family == SA_FAMILY_310P)
        sa_check_chip_limit("device %d now has more than the %d events that %s has; destroy those "
                            "that are done with",
                            device, MOST_ON_310P, sa_settings_get()->soc_name);
    aclrtEvent handle = sa_handle_open(self);
    if (!handle)
        return ACL_ERROR_BAD_ALLOC;
    *event = handle;
    return ACL_SUCCESS;
}

aclError aclrtCreateEvent(aclrtEvent *event)
{
    SA_ENTER();
    return create_event(event, 0, PLAIN);
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag)
{
    SA_ENTER();
    return create_event(event, flag, WITH_FLAG);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag)
{
    SA_ENTER();
    return create_event(event, flag, EX_WITH_FLAG);
}

aclError aclrtDestroyEvent(aclrtEvent event)
{
    SA_ENTER();
    sa_check_needs_runtime();
    return sa_handle_destroy(event, &event_type, "event");
}

static void check_device(const event_object *self)
{
    SA_SCOPED sa_context *context =
        sa_check_on() ? sa_handle_get(sa_context_current_handle(), &sa_context_type, NULL) : NULL;
    if (context && context->device != self->device)
        sa_check_finding(SA_WRONG_DEVICE,
                         "an event serves the streams of its own device only; create one on this "
                         "device, and order devices from the host",
                         "it works on device %d, and event is of device %d", context->device,
                         self->device);
}

static aclError queue_record(sa_fence *record, aclrtStream stream)
{
    sa_task *marker = record ? sa_task_new(NULL) : NULL;
    if (!marker)
        return ACL_ERROR_BAD_ALLOC;
    marker->done = sa_retain(record);
    marker->queuing.sets = record->point;
    return sa_task_submit(marker, stream);
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    SA_ENTER();
    SA_SCOPED event_object *self = sa_handle_get(event, &event_type, "event");
    if (!self)
        return sa_handle_error(event);
    check_device(self);
    sa_lock(self);
    bool is_future =
        self->holds_until_recorded && !self->future_claimed && (self->future || !self->record);
    sa_fence *record = is_future ? future_record(self) : new_record();
    self->future_claimed |= is_future;
    sa_unlock(self);
    aclError status = queue_record(record, stream);
    if (status == ACL_SUCCESS) {
        set_record(self, record);
    } else if (is_future) {
        sa_lock(self);
        self->future_claimed = false;
        sa_unlock(self);
    }
    sa_release(record);
    return status;
}

// Queues a marker that waits for `record`, if there is one, and takes over its reference.
static aclError queue_wait(sa_fence *record, aclrtStream stream)
{
    sa_task *marker = sa_task_new(NULL);
    if (!marker) {
        sa_release(record);
        return ACL_ERROR_BAD_ALLOC;
    }
    marker->after = record;
    marker->queuing.waits_for = record ? record->point : NULL;
    return sa_task_submit(marker, stream);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    SA_ENTER();
    SA_SCOPED event_object *self = sa_handle_get(event, &event_type, "event");
    if (!self)
        return sa_handle_error(event);
    check_device(self);
    if (self->kind == WITH_FLAG && !self->holds_until_recorded)
        sa_check_chip_limit("event was created without ACL_EVENT_SYNC, so no stream of a chip can "
                            "wait for it; add that flag");
    sa_lock(self);
    bool is_future = self->holds_until_recorded && !self->record;
    sa_fence *record = is_future ? future_record(self) : sa_retain(self->record);
    sa_release(self->awaited);
    self->awaited = sa_retain(record);
    sa_unlock(self);
    return is_future && !record ? ACL_ERROR_BAD_ALLOC : queue_wait(record, stream);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream)
{
    SA_ENTER();
    SA_SCOPED event_object *self = sa_handle_get(event, &event_type, "event");
    if (!self)
        return sa_handle_error(event);
    check_device(self);
    if (self->kind == EX_WITH_FLAG)
        sa_check_chip_limit("event is from aclrtCreateEventExWithFlag, which a chip refuses to "
                            "reset; just record it again");
    // On a chip this is queued work, so the stream is held to the same rules.
    aclError status = queue_wait(NULL, stream);
    if (status == ACL_SUCCESS)
        set_record(self, NULL);
    return status;
}

static aclError synchronize_event(aclrtEvent event, int32_t timeout)
{
    int64_t deadline;
    sa_fence *record = NULL;
    SA_TRY(sa_deadline_after(timeout, &deadline));
    SA_TRY(get_record(event, "event", &record));
    aclError status = ACL_SUCCESS;
    if (!wait_for_record(record, 0))
        status = sa_scheduler_check_outside((sa_scope){.stream = record->stream});
    if (status == ACL_SUCCESS && record && deadline == SA_NEVER && sa_scheduler_is_exiting())
        sa_streams_drain((sa_scope){.stream = record->stream});
    if (status == ACL_SUCCESS && !wait_for_record(record, deadline))
        status =
            SA_FAIL_QUIETLY(ACL_ERROR_RT_EVENT_SYNC_TIMEOUT,
                            "timeout is %d ms, and event (%p) is not complete", timeout, event);
    sa_failure failure;
    if (status == ACL_SUCCESS && record && sa_fence_failure(record, &failure))
        status = sa_failure_pass_on(&failure);
    sa_release(record);
    return status;
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    SA_ENTER();
    return synchronize_event(event, -1);
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout)
{
    SA_ENTER();
    return synchronize_event(event, timeout);
}

static aclError query_event(aclrtEvent event, bool *out_complete)
{
    sa_fence *record = NULL;
    SA_TRY(get_record(event, "event", &record));
    *out_complete = wait_for_record(record, 0);
    sa_release(record);
    return ACL_SUCCESS;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
    SA_ENTER();
    SA_REQUIRE(status);
    bool complete = false;
    SA_TRY(query_event(event, &complete));
    *status = complete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status)
{
    SA_ENTER();
    SA_REQUIRE(status);
    bool complete = false;
    SA_TRY(query_event(event, &complete));
    *status = complete ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus *status)
{
    SA_ENTER();
    SA_REQUIRE(status);
    SA_SCOPED event_object *self = sa_handle_get(event, &event_type, "event");
    if (!self)
        return sa_handle_error(event);
    sa_lock(self);
    SA_SCOPED sa_fence *awaited = sa_retain(self->awaited);
    sa_unlock(self);
    const bool over = !awaited || (sa_fence_is_queued(awaited) && wait_for_record(awaited, 0));
    *status = over ? ACL_EVENT_WAIT_STATUS_COMPLETE : ACL_EVENT_WAIT_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

static aclError time_between(sa_fence *start, sa_fence *end, float *ms)
{
    if (!start || !end)
        return SA_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                       "%s has no record; aclrtRecordEvent must come first",
                       start ? "end" : "start");
    bool started = wait_for_record(start, 0);
    if (!started || !wait_for_record(end, 0))
        return SA_FAIL_QUIETLY(ACL_ERROR_RT_EVENT_NOT_COMPLETE,
                               "the record of %s is pending; it must be synchronised first",
                               started ? "end" : "start");
    if (end->time < start->time)
        return SA_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
                       "end completed %lld ns before start; it must not be earlier",
                       (long long)(start->time - end->time));
    sa_fpenv before = sa_fpenv_push();
    *ms = (float)((double)(end->time - start->time) / SA_MILLISECOND);
    sa_fpenv_pop(before);
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent start, aclrtEvent end)
{
    SA_ENTER();
    SA_REQUIRE(ms);
    sa_fence *first = NULL, *second = NULL;
    aclError status = get_record(start, "start", &first);
    if (status == ACL_SUCCESS)
        status = get_record(end, "end", &second);
    if (status == ACL_SUCCESS)
        status = time_between(first, second, ms);
    sa_release(first);
    sa_release(second);
    return status;
}
