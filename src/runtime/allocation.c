// The exported calls that allocate, free and count memory.
#include "acl/acl_rt.h"
#include "base/arith.h"
#include "base/entry.h"
#include "base/error.h"
#include "runtime/memory/table.h"
#include "runtime/queue/context.h"

static aclError allocate_on_device(void **devPtr, size_t size, size_t tail,
                                   aclrtMemMallocPolicy policy)
{
    (void)policy; // It chooses among kinds of page and memory that a CPU does not offer.
    SA_REQUIRE(devPtr);
    return sa_memory_allocate(SA_BLOCK_DEVICE, size, tail, devPtr);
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
    return sa_memory_allocate(SA_BLOCK_PINNED, size, 0, hostPtr);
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
    size_t all = sa_memory_total();
    *free = sa_min(sa_memory_available(device, all), sa_memory_process_room());
    *total = all;
    return ACL_SUCCESS;
}
