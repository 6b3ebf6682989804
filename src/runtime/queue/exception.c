#include "runtime/queue/exception.h"

#include "acl/acl_rt.h"
#include "base/call.h"
#include "base/entry.h"
#include "base/object.h"

// What the callback is given. It lives until the callback returns.
typedef struct exception_info {
    sa_object object;
    sa_exception facts;
} exception_info;

static const sa_object_type info_type = {.name = "aclrtExceptionInfo"};
static _Atomic aclrtExceptionInfoCallback listener;

void sa_exception_report(const sa_exception *facts)
{
    aclrtExceptionInfoCallback callback = listener;
    if (!callback)
        return;
    exception_info *info = sa_object_new(&info_type, sizeof *info);
    if (info)
        info->facts = *facts;
    aclrtExceptionInfo *handle = sa_handle_open_own(info);
    sa_suspended call = sa_entry_suspend();
    callback(handle);
    sa_entry_resume(call);
    sa_handle_close(handle, &info_type, NULL);
}

aclError aclrtSetExceptionInfoCallback(aclrtExceptionInfoCallback callback)
{
    SA_ENTER();
    listener = callback;
    return ACL_SUCCESS;
}

static sa_exception facts_of(const aclrtExceptionInfo *handle)
{
    SA_SCOPED exception_info *info = sa_handle_get(handle, &info_type, "info");
    if (!info)
        return (sa_exception){UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    return info->facts;
}

uint32_t aclrtGetTaskIdFromExceptionInfo(const aclrtExceptionInfo *info)
{
    SA_ENTER_OR(UINT32_MAX);
    return facts_of(info).task;
}

uint32_t aclrtGetStreamIdFromExceptionInfo(const aclrtExceptionInfo *info)
{
    SA_ENTER_OR(UINT32_MAX);
    return facts_of(info).stream;
}

uint32_t aclrtGetThreadIdFromExceptionInfo(const aclrtExceptionInfo *info)
{
    SA_ENTER_OR(UINT32_MAX);
    return facts_of(info).thread;
}

uint32_t aclrtGetDeviceIdFromExceptionInfo(const aclrtExceptionInfo *info)
{
    SA_ENTER_OR(UINT32_MAX);
    return facts_of(info).device;
}

uint32_t aclrtGetErrorCodeFromExceptionInfo(const aclrtExceptionInfo *info)
{
    SA_ENTER_OR(UINT32_MAX);
    return facts_of(info).code;
}
