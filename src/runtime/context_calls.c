#include "runtime/context_calls.h"

#include "acl/acl_rt.h"
#include "base/entry.h"
#include "runtime/queue/callback_queue.h"
#include "runtime/stream.h"

// Streams retain their context, so the context must release them before it can be freed.
static void close_streams(sa_context *context)
{
    sa_streams_close((sa_scope){.context = context}, false);
    sa_lock(context);
    sa_stream *default_stream = context->default_stream;
    context->default_stream = NULL;
    sa_unlock(context);
    sa_release(default_stream);
}

aclError sa_context_open(int32_t device, bool is_default, aclrtContext *out_handle)
{
    sa_context *context = sa_object_new(&sa_context_type, sizeof *context);
    if (!context)
        return ACL_ERROR_BAD_ALLOC;
    context->device = device;
    context->is_default = is_default;
    aclrtContext handle = NULL;
    if (sa_stream_open(context, false, &context->default_stream) == ACL_SUCCESS)
        handle = (is_default ? sa_handle_open_own : sa_handle_open)(sa_retain(context));
    if (handle) {
        sa_open_contexts++;
        sa_contexts_on[device]++;
        *out_handle = handle;
    } else {
        close_streams(context);
    }
    sa_release(context);
    return handle ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

aclError sa_context_close(aclrtContext handle)
{
    sa_context *context = sa_handle_get(handle, &sa_context_type, "context");
    if (!context)
        return sa_handle_error(handle);
    // The handle outlasts the queued work, since callbacks in it may still name the context.
    aclError drained = sa_streams_drain((sa_scope){.context = context});
    sa_callbacks_end_context(context);
    bool ended = sa_handle_close(handle, &sa_context_type, "context");
    if (ended) {
        sa_open_contexts--;
        sa_contexts_on[context->device]--;
        close_streams(context);
    }
    sa_release(context);
    return ended ? drained : sa_handle_error(handle);
}

aclError aclrtDestroyContext(aclrtContext context)
{
    SA_ENTER();
    sa_check_needs_runtime();
    sa_context *self = sa_handle_get(context, &sa_context_type, "context");
    if (!self)
        return sa_handle_error(context);
    aclError status = sa_scheduler_check_outside((sa_scope){.context = self});
    if (self->is_default)
        status = SA_FAIL(ACL_ERROR_INVALID_PARAM,
                         "context (%p) is the default context of device %d; it must come from "
                         "aclrtCreateContext, and aclrtResetDevice destroys this one",
                         context, self->device);
    sa_release(self);
    SA_TRY(status);
    return sa_context_close(context);
}

aclError aclrtSetCurrentContext(aclrtContext context)
{
    SA_ENTER();
    sa_context *self = sa_handle_get(context, &sa_context_type, "context");
    if (!self)
        return sa_handle_error(context);
    sa_release(self);
    sa_context_make_current(context);
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    SA_ENTER();
    SA_REQUIRE(context);
    SA_TRY(sa_context_require(NULL));
    *context = sa_context_current_handle();
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t *deviceId)
{
    SA_ENTER();
    SA_REQUIRE(deviceId);
    return sa_context_require(deviceId);
}
