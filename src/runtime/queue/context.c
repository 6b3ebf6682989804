#include "runtime/queue/context.h"

#include "acl/acl_rt.h"
#include "base/entry.h"
#include "runtime/stream.h"

static const sa_object_type context_type = {.name = "aclrtContext"};

// A handle, not a pointer: a thread's context may be destroyed by another thread.
static SA_HOT_THREAD_LOCAL aclrtContext current;
static atomic_uint open_count;
static _Atomic(aclError (*)(void)) provider;

static void explain_missing_context(void)
{
    const char *cause = current          ? "this thread's context was destroyed"
                        : open_count > 0 ? "this thread has no current context, although another "
                                           "thread has made one (the current context is per thread)"
                                         : "this thread has no current context";
    sa_error_report("%s; call %s on this thread first", cause,
                    open_count > 0 ? "aclrtSetCurrentContext or aclrtSetDevice"
                                   : "aclrtSetDevice or aclrtCreateContext");
}

void sa_context_set_provider(aclError (*provide)(void))
{
    provider = provide;
}

aclError sa_context_current(sa_context **out_context)
{
    *out_context = sa_handle_get(current, &context_type, NULL);
    aclError (*provide)(void) = *out_context ? NULL : provider;
    if (provide) {
        SA_TRY(provide());
        *out_context = sa_handle_get(current, &context_type, NULL);
    }
    if (*out_context)
        return ACL_SUCCESS;
    explain_missing_context();
    return ACL_ERROR_RT_CONTEXT_NULL;
}

aclError sa_context_require(int32_t *out_device)
{
    sa_context *context;
    SA_TRY(sa_context_current(&context));
    if (out_device)
        *out_device = context->device;
    sa_release(context);
    return ACL_SUCCESS;
}

// Streams retain their context, so it can go only once it has let go of them.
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
    sa_context *context = sa_object_new(&context_type, sizeof *context);
    if (!context)
        return ACL_ERROR_BAD_ALLOC;
    context->device = device;
    context->is_default = is_default;
    aclrtContext handle = NULL;
    if (sa_stream_open(context, false, &context->default_stream) == ACL_SUCCESS)
        handle = sa_handle_open(sa_retain(context));
    if (handle) {
        open_count++;
        *out_handle = handle;
    } else {
        close_streams(context);
    }
    sa_release(context);
    return handle ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

void sa_context_make_current(aclrtContext handle)
{
    current = handle;
}

aclError sa_context_close(aclrtContext handle)
{
    sa_context *context = sa_handle_get(handle, &context_type, "context");
    if (!context)
        return sa_handle_error(handle);
    // The handle outlasts the queued work, since callbacks in it may still name the context.
    aclError drained = sa_streams_drain((sa_scope){.context = context});
    bool ended = sa_handle_close(handle, &context_type, "context");
    if (ended) {
        open_count--;
        close_streams(context);
    }
    sa_release(context);
    return ended ? drained : sa_handle_error(handle);
}

aclError aclrtDestroyContext(aclrtContext context)
{
    SA_ENTER();
    sa_context *self = sa_handle_get(context, &context_type, "context");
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
    sa_context *self = sa_handle_get(context, &context_type, "context");
    if (!self)
        return sa_handle_error(context);
    sa_release(self);
    current = context;
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext *context)
{
    SA_ENTER();
    SA_REQUIRE(context);
    SA_TRY(sa_context_require(NULL));
    *context = current;
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t *deviceId)
{
    SA_ENTER();
    SA_REQUIRE(deviceId);
    return sa_context_require(deviceId);
}
