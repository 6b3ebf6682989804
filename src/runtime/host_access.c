#include "runtime/host_access.h"

#include <string.h>

#include "base/entry.h"
#include "runtime/direct.h"

static sa_span span_of(const void *address, size_t size)
{
    return (sa_span){"ptr", address, size, SA_READ, SA_HOST_EXPECTED};
}

static aclError check_reachable(const sa_span *span)
{
    if (span->data != span->address)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ptr (%p) is device memory, which the host cannot reach; copy it to the "
                       "host first",
                       span->address);
    return ACL_SUCCESS;
}

static aclError copy_out(const sa_span *span, void *out)
{
    SA_TRY(check_reachable(span));
    if (span->size > 0)
        memcpy(out, span->data, span->size);
    return ACL_SUCCESS;
}

aclError sa_host_read(const char *function, const void *address, size_t size, void *out)
{
    SA_ENTER_FOR((sa_call){function}, ACL_ERROR_RT_INTERNAL_ERROR);
    return sa_access_now(span_of(address, size), ACL_ERROR_BAD_ALLOC, copy_out, out);
}

aclError sa_host_view(const char *function, const void *address, size_t size)
{
    SA_ENTER_FOR((sa_call){function}, ACL_ERROR_RT_INTERNAL_ERROR);
    sa_span span = span_of(address, size);
    SA_TRY(sa_span_open(&span, ACL_ERROR_INVALID_PARAM));
    const aclError status = check_reachable(&span);
    sa_span_close(&span);
    return status;
}

void sa_host_note_strided(const char *function)
{
    SA_ENTER_FOR((sa_call){function}, );
    sa_check_note(SA_SUSPICIOUS, "an address says nothing of strides; use numpy_contiguous_to_ptr",
                  "the array is not C-contiguous");
}
