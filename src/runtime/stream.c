#include "runtime/stream.h"

#include <inttypes.h>

#include "acl/acl_rt.h"
#include "base/clock.h"
#include "base/entry.h"
#include "runtime/queue/callback_queue.h"
#include "runtime/queue/recording.h"

enum { LOWEST_PRIORITY = 7 };

static aclError find_in(sa_context *context, aclrtStream handle, sa_stream **out_stream)
{
    if (handle) {
        *out_stream = sa_handle_get(handle, &sa_stream_type, "stream");
        return *out_stream ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_HANDLE;
    }
    sa_lock(context);
    *out_stream = sa_retain(context->default_stream);
    sa_unlock(context);
    if (!*out_stream)
        return SA_FAIL(ACL_ERROR_RT_CONTEXT_NULL, "the current context is being destroyed");
    return ACL_SUCCESS;
}

aclError sa_stream_find_own(aclrtStream handle, sa_stream **out_stream)
{
    SA_SCOPED sa_context *context = NULL;
    SA_TRY(sa_context_current(&context));
    aclError status = find_in(context, handle, out_stream);
    if (status == ACL_SUCCESS && (*out_stream)->context != context) {
        sa_release(*out_stream);
        *out_stream = NULL;
        status = SA_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                         "stream (%p) belongs to another context; it must belong to the current "
                         "one, so call aclrtSetCurrentContext with the context that created it",
                         handle);
    }
    return status;
}

aclError sa_stream_find(aclrtStream handle, sa_stream **out_stream)
{
    return handle ? find_in(NULL, handle, out_stream) : sa_stream_find_own(NULL, out_stream);
}

bool sa_stream_await(sa_stream *stream, sa_sequence sequence, int64_t deadline)
{
    bool reached = sa_stream_wait(stream, sequence, deadline);
    if (reached)
        sa_check_waited((sa_position){stream->id, sequence});
    return reached;
}

static aclError enqueue_and_watch(sa_stream *stream, sa_task *tasks, sa_sequence *out_sequence)
{
    const sa_span *source = tasks->command ? tasks->command->copied_from : NULL;
    if (!source || !source->block || source->block->kind != SA_BLOCK_PINNED)
        return sa_stream_enqueue(stream, tasks, out_sequence);
    SA_SCOPED sa_access_set *accesses = sa_retain(tasks->accesses);
    SA_SCOPED sa_block *block = sa_retain(source->block);
    const uint8_t *data = source->data;
    SA_TRY(sa_stream_enqueue(stream, tasks, out_sequence));
    sa_check_watch_source(accesses, block, data);
    return ACL_SUCCESS;
}

static aclError submit_to(sa_stream *stream, sa_task *tasks, bool wait)
{
    sa_check_outside_host_function("queue work");
    if (sa_check_on() && tasks->command)
        sa_command_check_device(tasks->command, stream->context->device);
    bool recorded;
    aclError status = sa_recording_offer(stream, tasks, &recorded);
    if (status == ACL_SUCCESS && wait && !recorded)
        status = sa_scheduler_check_outside((sa_scope){.stream = stream});
    if (status != ACL_SUCCESS || recorded) {
        sa_task_free(tasks);
        return status;
    }
    sa_sequence sequence;
    SA_TRY((sa_check_on() ? enqueue_and_watch : sa_stream_enqueue)(stream, tasks, &sequence));
    if (wait)
        sa_stream_await(stream, sequence, SA_NEVER);
    return ACL_SUCCESS;
}

static aclError submit(sa_task *task, aclrtStream handle, bool wait)
{
    SA_SCOPED sa_stream *stream = NULL;
    aclError status = task ? sa_stream_find_own(handle, &stream) : ACL_ERROR_BAD_ALLOC;
    if (status == ACL_SUCCESS)
        return submit_to(stream, task, wait);
    sa_task_free(task);
    return status;
}

aclError sa_stream_submit(sa_stream *stream, sa_task *tasks)
{
    return tasks ? submit_to(stream, tasks, false) : ACL_ERROR_BAD_ALLOC;
}

aclError sa_task_submit(sa_task *task, aclrtStream stream)
{
    return submit(task, stream, false);
}

aclError sa_command_submit(sa_command *command, aclrtStream stream)
{
    return submit(sa_task_new(command), stream, false);
}

aclError sa_command_submit_and_wait(sa_command *command, aclrtStream stream)
{
    return submit(sa_task_new(command), stream, true);
}

sa_callback_queue *sa_stream_callbacks(sa_stream *stream)
{
    sa_lock(stream);
    sa_callback_queue *queue = sa_retain(stream->callbacks);
    sa_unlock(stream);
    return queue;
}

static bool wait_until_callbacks_are_taken(sa_stream *stream, int64_t deadline)
{
    SA_SCOPED sa_callback_queue *queue = sa_stream_callbacks(stream);
    return !queue || sa_callback_queue_wait(queue, deadline);
}

bool sa_stream_unsubscribe(sa_stream *stream, const uint64_t *thread)
{
    sa_lock(stream);
    sa_callback_queue *queue = stream->callbacks;
    bool matches = queue && (!thread || queue->thread == *thread);
    if (matches)
        stream->callbacks = NULL;
    sa_unlock(stream);
    if (matches)
        sa_callback_queue_close(queue);
    return matches;
}

aclError sa_streams_drain(sa_scope scope)
{
    const int64_t between_checks = 50 * SA_MILLISECOND;
    int64_t patient_since = sa_clock_now(), checked_at = patient_since;
    bool gave_up = false;
    SA_EACH_STREAM (stream, scope) {
        sa_sequence last = sa_stream_last_sequence(stream);
        while (!sa_stream_await(stream, last, sa_clock_now() + between_checks) ||
               !wait_until_callbacks_are_taken(stream, sa_clock_now() + between_checks)) {
            // Time in which the whole process stood still, as in a debugger, does not count.
            int64_t now = sa_clock_now();
            if (now - checked_at > 10 * between_checks)
                patient_since = now;
            checked_at = now;
            if (now - patient_since < SA_SECOND)
                continue;
            sa_callbacks_drop_stale(sa_scheduler_is_exiting() ? SA_ALL_STREAMS : scope);
            gave_up |= !sa_other_callers_exist() && sa_stream_give_up_on_record(stream);
        }
    }
    if (gave_up)
        return SA_FAIL(ACL_ERROR_RT_WAIT_TIMEOUT,
                       "a stream waited for an ACL_EVENT_SYNC event that was never recorded, so "
                       "its later work ran without it; call aclrtRecordEvent first");
    return ACL_SUCCESS;
}

aclError sa_streams_wait_for_users(const void *address, size_t size)
{
    SA_TRY(sa_scheduler_check_outside(SA_ALL_STREAMS));
    SA_EACH_STREAM (stream, SA_ALL_STREAMS)
        sa_stream_wait(stream,
                       sa_stream_last_user(stream, &(sa_span){.address = address, .size = size}),
                       SA_NEVER);
    sa_check_waited_for_users(address, size);
    return ACL_SUCCESS;
}

void sa_streams_close(sa_scope scope, bool force)
{
    sa_scheduler_close(scope, force);
    if (force)
        SA_EACH_STREAM (stream, scope)
            sa_stream_unsubscribe(stream, NULL);
    sa_streams_drain(scope);
    SA_EACH_STREAM (stream, scope) {
        sa_handle_close(stream->handle, &sa_stream_type, NULL);
        sa_recording_abandon(stream);
        sa_stream_retire(stream);
        sa_stream_unsubscribe(stream, NULL);
    }
}

static void warn_of_stream_count(int32_t device)
{
    const sa_family family = sa_settings_get()->family;
    const size_t most = family == SA_FAMILY_310B                 ? 512
                        : family & (SA_FAMILY_A2 | SA_FAMILY_A3) ? 2048
                                                                 : 1024;
    if (sa_streams_created_on(device) > most)
        sa_check_chip_limit("device %d now has more than the %zu streams that %s has; destroy "
                            "those that are done with",
                            device, most, sa_settings_get()->soc_name);
}

static aclError create_stream(aclrtStream *stream)
{
    SA_REQUIRE(stream);
    SA_SCOPED sa_context *context = NULL;
    SA_TRY(sa_context_current(&context));
    sa_stream *self = NULL;
    aclError status = sa_stream_open(context, true, &self);
    if (status == ACL_SUCCESS) {
        *stream = self->handle;
        warn_of_stream_count(context->device);
    }
    sa_release(self);
    return status;
}

aclError aclrtCreateStream(aclrtStream *stream)
{
    SA_ENTER();
    return create_stream(stream);
}

aclError aclrtCreateStreamWithConfig(aclrtStream *stream, uint32_t priority, uint32_t flag)
{
    SA_ENTER();
    if (priority > LOWEST_PRIORITY)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "priority is %u; it must be 0 to %d", priority,
                       LOWEST_PRIORITY);
    if (flag & ~(ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC))
        return SA_UNSUPPORTED(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            "flag is %#x; only ACL_STREAM_FAST_LAUNCH and ACL_STREAM_FAST_SYNC are "
            "supported",
            flag);
    return create_stream(stream);
}

static aclError destroy_stream(aclrtStream stream, bool force)
{
    sa_check_needs_runtime();
    sa_scope scope = {.stream = sa_handle_get(stream, &sa_stream_type, "stream")};
    if (!scope.stream)
        return sa_handle_error(stream);
    aclError status = sa_scheduler_check_outside(scope);
    // The handle outlasts the queued work, since callbacks in it may still name the stream.
    aclError drained = status == ACL_SUCCESS && !force ? sa_streams_drain(scope) : ACL_SUCCESS;
    if (status == ACL_SUCCESS)
        status = sa_handle_destroy(stream, &sa_stream_type, "stream");
    if (status == ACL_SUCCESS)
        sa_streams_close(scope, force);
    sa_release(scope.stream);
    return status != ACL_SUCCESS ? status : drained;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    SA_ENTER();
    return destroy_stream(stream, false);
}

aclError aclrtDestroyStreamForce(aclrtStream stream)
{
    SA_ENTER();
    return destroy_stream(stream, true);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus *status)
{
    SA_ENTER();
    SA_REQUIRE(status);
    SA_SCOPED sa_stream *self = NULL;
    SA_TRY(sa_stream_find(stream, &self));
    bool idle = sa_stream_await(self, sa_stream_last_sequence(self), 0);
    *status = idle ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode)
{
    SA_ENTER();
    if (mode != ACL_CONTINUE_ON_FAILURE && mode != ACL_STOP_ON_FAILURE)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "mode is %" PRIu64 "; it must be ACL_CONTINUE_ON_FAILURE or ACL_STOP_ON_FAILURE", mode);
    sa_stream *self = sa_handle_get(stream, &sa_stream_type, "stream");
    if (!self)
        return sa_handle_error(stream);
    bool accepted = sa_stream_set_failure_mode(self, mode == ACL_STOP_ON_FAILURE);
    sa_release(self);
    if (!accepted)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "stream (%p) has a failure mode already; it may be set only once", stream);
    return ACL_SUCCESS;
}
