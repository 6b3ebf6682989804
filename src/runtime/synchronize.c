#include "runtime/synchronize.h"

#include "base/clock.h"
#include "base/entry.h"
#include "runtime/stream.h"

// Clears the scope's failures, passes on their messages, and returns the earliest one's code.
static aclError report_failures(sa_scope scope)
{
    aclError code = ACL_SUCCESS;
    uint64_t earliest = UINT64_MAX;
    SA_EACH_STREAM (stream, scope) {
        sa_failure failure;
        // Every stream of a stopped context gives the same failure.
        if (!sa_stream_take_failure(stream, &failure) || failure.order == earliest)
            continue;
        sa_failure_pass_on(&failure);
        if (failure.order < earliest) {
            earliest = failure.order;
            code = failure.code;
        }
    }
    return code;
}

static aclError synchronize(sa_scope scope, int32_t timeout)
{
    int64_t deadline;
    SA_TRY(sa_deadline_after(timeout, &deadline));
    SA_TRY(sa_scheduler_check_outside(scope));
    // At exit, the threads that would take a callback or record an event may be gone.
    if (deadline == SA_NEVER && sa_scheduler_is_exiting())
        sa_streams_drain(scope);
    bool in_time = true;
    SA_EACH_STREAM (stream, scope)
        in_time &= sa_stream_await(stream, sa_stream_last_sequence(stream), deadline);
    if (!in_time)
        return SA_FAIL_QUIETLY(ACL_ERROR_RT_STREAM_SYNC_TIMEOUT,
                               "timeout is %d ms, and the work is not done; it carries on",
                               timeout);
    return report_failures(scope);
}

aclError sa_stream_synchronize(aclrtStream stream, int32_t timeout)
{
    sa_scope scope = {0};
    SA_TRY(sa_stream_find(stream, &scope.stream));
    aclError status = synchronize(scope, timeout);
    sa_release(scope.stream);
    return status;
}

static aclError synchronize_device(int32_t timeout)
{
    sa_scope scope = {0};
    SA_TRY(sa_context_current(&scope.context));
    aclError status = synchronize(scope, timeout);
    sa_release(scope.context);
    return status;
}

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    SA_ENTER();
    return sa_stream_synchronize(stream, -1);
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout)
{
    SA_ENTER();
    return sa_stream_synchronize(stream, timeout);
}

aclError aclrtSynchronizeDevice(void)
{
    SA_ENTER();
    return synchronize_device(-1);
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout)
{
    SA_ENTER();
    return synchronize_device(timeout);
}
