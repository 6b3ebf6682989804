// Contexts: a device, a default stream, and the streams that were created in it.
#pragma once

#include "acl/acl_base.h"
#include "base/error.h"
#include "base/object.h"
#include "base/settings.h"

// A queued task's failure, on its way to the thread that synchronises.
typedef struct sa_failure {
    aclError code;  // ACL_SUCCESS if there is none.
    uint64_t order; // Counts up through the process's failures.
    const char *call;
    char message[SA_MESSAGE_SIZE];
} sa_failure;

// Gives the calling thread the failure's message, which was logged when it happened.
static inline aclError sa_failure_pass_on(const sa_failure *failure)
{
    return SA_FAIL_QUIETLY(failure->code, "%s failed: %s", failure->call, failure->message);
}

typedef struct sa_context {
    sa_object object;
    int32_t device;
    bool is_default;
    struct sa_stream *default_stream; // Retained until the context closes; under the object's lock.
    _Atomic int64_t options[2];       // By aclSysParamOpt.

    // Under sa_streams_lock:
    bool closed;
    sa_failure stopped_by; // Set for good by a failure under ACL_STOP_ON_FAILURE.
} sa_context;

extern const sa_object_type sa_context_type;
extern atomic_uint sa_open_contexts, sa_contexts_on[SA_MAX_DEVICES];

// Succeeds if this thread has a current context. Otherwise gives ACL_ERROR_RT_CONTEXT_NULL, with a
// message that says which call to make. `out_device` may be NULL.
aclError sa_context_require(int32_t *out_device);

// The same, giving the context retained.
aclError sa_context_current(sa_context **out_context);

// For calls that need a context on a chip only: tells checked mode whether there is one. Returns
// its handle, or NULL.
aclrtContext sa_context_expect(const char *action);

void sa_context_make_current(aclrtContext handle);
aclrtContext sa_context_current_handle(void);

// While `provide` is set, a thread without a context calls it to get one.
void sa_context_set_provider(aclError (*provide)(void));
