// What all queued DVPP tasks do alike.
#pragma once

#include "runtime/stream.h"

// Queues the task if its planning succeeded, and otherwise frees it.
static inline aclError sa_dvpp_submit(sa_command *command, aclError planned, aclrtStream stream)
{
    command->accesses_depend_on_data = true;
    if (planned == ACL_SUCCESS)
        return sa_command_submit(command, stream);
    sa_release(command);
    return planned;
}

// The status that the next synchronisation reports for a task that ended with `status`.
static inline aclError sa_dvpp_command_status(aclError status)
{
    return status == ACL_SUCCESS || status == ACL_ERROR_BAD_ALLOC ? status
                                                                  : ACL_ERROR_RT_AICPU_EXCEPTION;
}
