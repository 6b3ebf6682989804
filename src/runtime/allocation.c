// The exported calls that allocate, free and count memory.
#include "runtime/allocation.h"

#include "acl/acl_rt.h"
#include "base/arith.h"
#include "base/entry.h"
#include "base/error.h"
#include "runtime/memory/limits.h"
#include "runtime/memory/table.h"
#include "runtime/queue/context.h"

aclError sa_allocate_on_device(sa_block_kind kind, size_t size, size_t tail, void **out_address)
{
    int32_t device = 0;
    if (size > 0) // A size of 0 is refused first.
        SA_TRY(sa_context_require(&device));
    return sa_memory_allocate(kind, device, size, tail, out_address);
}

static aclError allocate_on_device(void **devPtr, size_t size, size_t tail,
                                   aclrtMemMallocPolicy policy)
{
    (void)policy; // It chooses among kinds of page and memory that a CPU does not offer.
    SA_REQUIRE(devPtr);
    return sa_allocate_on_device(SA_BLOCK_DEVICE, size, tail, devPtr);
}

aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    SA_ENTER();
    return allocate_on_device(devPtr, size, SA_BLOCK_TAIL, policy);
}

aclError aclrtMallocCached(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    SA_ENTER();
    return allocate_on_device(devPtr, size, SA_BLOCK_TAIL, policy);
}

aclError aclrtMallocAlign32(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    SA_ENTER();
    return allocate_on_device(devPtr, size, 0, policy);
}

aclError aclrtMallocHost(void **hostPtr, size_t size)
{
    SA_ENTER();
    SA_REQUIRE(hostPtr);
    sa_check_needs_runtime();
    return sa_memory_allocate(SA_BLOCK_PINNED, 0, size, 0, hostPtr);
}

aclError aclrtFree(void *devPtr)
{
    SA_ENTER();
    return sa_memory_free(SA_BLOCK_DEVICE, devPtr, "devPtr");
}

aclError aclrtFreeHost(void *hostPtr)
{
    SA_ENTER();
    return sa_memory_free(SA_BLOCK_PINNED, hostPtr, "hostPtr");
}

aclError aclrtMemFlush(void *devPtr, size_t size)
{
    (void)devPtr, (void)size;
    return ACL_SUCCESS;
}

aclError aclrtMemInvalidate(void *devPtr, size_t size)
{
    (void)devPtr, (void)size;
    return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *free, size_t *total)
{
    SA_ENTER();
    SA_REQUIRE(free);
    SA_REQUIRE(total);
    if ((unsigned)attr > ACL_HBM_MEM_P2P_HUGE1G)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "attr is %d; it must be an aclrtMemAttr, 0 to %d",
                       (int)attr, ACL_HBM_MEM_P2P_HUGE1G);
    int32_t device;
    SA_TRY(sa_context_require(&device));
    size_t all = sa_min(sa_physical_limit(), sa_process_limit());
    *free = sa_min(all - sa_min(sa_memory_in_use(device), all), sa_process_room());
    *total = all;
    return ACL_SUCCESS;
}
