// Memory that the program lends, and that counts as a device block meanwhile.
#include "base/clock.h"
#include "base/entry.h"
#include "runtime/stream.h"
#include "softacl/softacl.h"

static aclError check_lendable(const void *ptr, size_t size)
{
    SA_REQUIRE(ptr);
    if (size == 0 || size > PTRDIFF_MAX || size > UINTPTR_MAX - (uintptr_t)ptr)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "size is %zu; it must be at least 1, and fit in the address space", size);
    if (sa_memory_overlaps(ptr, size))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ptr (%p, %zu bytes) overlaps a block that softacl allocated; it must be "
                       "the program's own memory",
                       ptr, size);
    return ACL_SUCCESS;
}

aclError softaclLendMemory(void *ptr, size_t size)
{
    SA_ENTER();
    SA_TRY(check_lendable(ptr, size));
    return sa_memory_lend(ptr, size);
}

aclError softaclReturnMemory(void *ptr, size_t size)
{
    SA_ENTER();
    SA_REQUIRE(ptr);
    SA_TRY(sa_scheduler_check_outside(SA_ALL_STREAMS));
    SA_SCOPED sa_block *loan = NULL;
    if (!sa_memory_end_loan(ptr, size, &loan))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "ptr (%p) and size (%zu) match no loan; they must be those that "
                       "softaclLendMemory was given",
                       ptr, size);
    sa_streams_wait_for_users(ptr, size);
    // Any other reference is that of a synchronous call on another thread.
    while (loan && atomic_load(&loan->object.references) > 1)
        sa_sleep(SA_MILLISECOND / 10);
    return ACL_SUCCESS;
}
