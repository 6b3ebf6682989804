// What all queued DVPP tasks do alike.
#pragma once

#include "runtime/queue/command.h"

// Queues the task if its planning succeeded, and otherwise frees it.
static inline aclError sa_dvpp_submit(sa_task *task, aclError planned, aclrtStream stream)
{
    if (planned == ACL_SUCCESS)
        return sa_task_submit(task, stream);
    sa_task_free(task);
    return planned;
}

// The status that the next synchronisation reports for a task that ended with `status`.
static inline aclError sa_dvpp_task_status(aclError status)
{
    return status == ACL_SUCCESS || status == ACL_ERROR_BAD_ALLOC ? status
                                                                  : ACL_ERROR_RT_AICPU_EXCEPTION;
}
