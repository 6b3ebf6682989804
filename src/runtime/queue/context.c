#include "runtime/queue/context.h"
#include "check/check.h"

const sa_object_type sa_context_type = {.name = "aclrtContext"};

// A handle, not a pointer: a thread's context may be destroyed by another thread.
static SA_HOT_THREAD_LOCAL aclrtContext current;
atomic_uint sa_open_contexts, sa_contexts_on[SA_MAX_DEVICES];
static _Atomic(aclError (*)(void)) provider;

static void explain_missing_context(void)
{
    const char *cause = current ? "this thread's context was destroyed"
                        : sa_open_contexts > 0
                            ? "this thread has no current context, although another "
                              "thread has made one (the current context is per thread)"
                            : "this thread has no current context";
    sa_error_report("%s; call %s on this thread first", cause,
                    sa_open_contexts > 0 ? "aclrtSetCurrentContext or aclrtSetDevice"
                                         : "aclrtSetDevice or aclrtCreateContext");
}

void sa_context_set_provider(aclError (*provide)(void))
{
    provider = provide;
}

aclError sa_context_current(sa_context **out_context)
{
    sa_check_needs_runtime();
    *out_context = sa_handle_get(current, &sa_context_type, NULL);
    aclError (*provide)(void) = *out_context ? NULL : provider;
    if (provide) {
        SA_TRY(provide());
        *out_context = sa_handle_get(current, &sa_context_type, NULL);
    }
    if (*out_context)
        return ACL_SUCCESS;
    explain_missing_context();
    return ACL_ERROR_RT_CONTEXT_NULL;
}

aclError sa_context_require(int32_t *out_device)
{
    SA_SCOPED sa_context *context = NULL;
    SA_TRY(sa_context_current(&context));
    if (out_device)
        *out_device = context->device;
    return ACL_SUCCESS;
}

aclrtContext sa_context_expect(const char *action)
{
    if (!sa_check_on())
        return NULL;
    SA_SCOPED sa_context *context = sa_handle_get(current, &sa_context_type, NULL);
    sa_check_needs_context(context, action);
    return context ? current : NULL;
}

void sa_context_make_current(aclrtContext handle)
{
    current = handle;
}

aclrtContext sa_context_current_handle(void)
{
    return current;
}
