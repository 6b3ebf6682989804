// The exported calls that reserve addresses, and map physical memory into them.
#include <inttypes.h>

#include "acl/acl_rt.h"
#include "base/entry.h"
#include "runtime/device.h"
#include "runtime/memory/mappings.h"
#include "runtime/stream.h"

static aclError check_zero(const char *name, uint64_t value)
{
    return value == 0
               ? ACL_SUCCESS
               : SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s is %" PRIu64 "; it must be 0", name, value);
}

static aclError check_size(size_t size)
{
    return size > 0 ? ACL_SUCCESS
                    : SA_FAIL(ACL_ERROR_INVALID_PARAM, "size is 0; it must be at least 1");
}

static aclError check_properties(const aclrtPhysicalMemProp *prop)
{
    SA_REQUIRE(prop);
    SA_TRY(check_zero("prop->handleType", prop->handleType));
    SA_TRY(check_zero("prop->allocationType", prop->allocationType));
    if ((unsigned)prop->memAttr > ACL_HBM_MEM_P2P_HUGE1G)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "prop->memAttr is %d; it must be an aclrtMemAttr, 0 to %d",
                       (int)prop->memAttr, ACL_HBM_MEM_P2P_HUGE1G);
    if (prop->location.type != ACL_MEM_LOCATION_TYPE_DEVICE)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "prop->location.type is %d; it must be ACL_MEM_LOCATION_TYPE_DEVICE",
                       (int)prop->location.type);
    return sa_device_check("prop->location.id", (int32_t)prop->location.id);
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
                                          aclrtMemGranularityOptions option, size_t *granularity)
{
    SA_ENTER();
    SA_REQUIRE(granularity);
    SA_TRY(check_properties(prop));
    if ((unsigned)option > ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "option is %d; it must be ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM or _RECOMMENDED",
            (int)option);
    *granularity = SA_MAPPING_GRANULE;
    return ACL_SUCCESS;
}

aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
                                uint64_t flags)
{
    SA_ENTER();
    SA_REQUIRE(virPtr);
    SA_TRY(check_size(size));
    SA_TRY(check_zero("alignment", alignment));
    if (expectPtr)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "expectPtr is %p; it must be NULL", expectPtr);
    if (flags > 1)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "flags is %" PRIu64 "; it must be 0, or 1 for huge pages", flags);
    int32_t device;
    SA_TRY(sa_context_require(&device));
    return sa_memory_reserve(device, size, SA_MAPPING_GRANULE, virPtr);
}

// Gives the block, retained.
static aclError find_reservation(const void *virPtr, sa_block **out_block)
{
    SA_REQUIRE(virPtr);
    bool freed;
    *out_block = sa_memory_find(virPtr, &freed);
    if (freed)
        sa_memory_misuse(SA_MISUSE_FREED, "virPtr", virPtr);
    if (!*out_block || (*out_block)->kind != SA_BLOCK_RESERVED)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "virPtr (%p) is in no live reservation; it must lie in addresses from "
                       "aclrtReserveMemAddress",
                       virPtr);
    return ACL_SUCCESS;
}

aclError aclrtReleaseMemAddress(void *virPtr)
{
    SA_ENTER();
    SA_SCOPED sa_block *block = NULL;
    SA_TRY(find_reservation(virPtr, &block));
    sa_lock(block);
    const void *mapped = block->mappings ? block->address + block->mappings->range.start : NULL;
    sa_unlock(block);
    if (mapped)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "virPtr (%p) still has a mapping at %p; each must be given to aclrtUnmapMem first",
            virPtr, mapped);
    return sa_memory_free(SA_BLOCK_RESERVED, virPtr, "virPtr");
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                             const aclrtPhysicalMemProp *prop, uint64_t flags)
{
    SA_ENTER();
    SA_REQUIRE(handle);
    SA_TRY(check_size(size));
    SA_TRY(check_properties(prop));
    SA_TRY(check_zero("flags", flags));
    SA_TRY(sa_context_require(NULL));
    sa_physical *physical;
    SA_TRY(sa_physical_new((int32_t)prop->location.id, size, &physical));
    aclrtDrvMemHandle made = sa_handle_open(physical);
    if (!made)
        return ACL_ERROR_BAD_ALLOC;
    *handle = made;
    return ACL_SUCCESS;
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle)
{
    SA_ENTER();
    return sa_handle_destroy(handle, &sa_physical_type, "handle");
}

aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags)
{
    SA_ENTER();
    SA_TRY(check_size(size));
    SA_TRY(check_zero("offset", offset));
    SA_TRY(check_zero("flags", flags));
    SA_SCOPED sa_block *block = NULL;
    SA_TRY(find_reservation(virPtr, &block));
    SA_SCOPED sa_physical *physical = sa_handle_get(handle, &sa_physical_type, "handle");
    if (!physical)
        return sa_handle_error(handle);
    const size_t start = (size_t)((uint8_t *)virPtr - block->address);
    if (start % SA_MAPPING_GRANULE != 0 || size % SA_MAPPING_GRANULE != 0)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "virPtr is %p and size is %zu; both must be multiples of the granularity, %d", virPtr,
            size, SA_MAPPING_GRANULE);
    if (size > physical->size || size > block->size - start)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "size is %zu; it must exceed neither handle's %zu bytes, nor the %zu that "
                       "are reserved from virPtr on",
                       size, physical->size, block->size - start);
    return sa_mapping_add(block, start, size, physical);
}

aclError aclrtUnmapMem(void *virPtr)
{
    SA_ENTER();
    SA_SCOPED sa_block *block = NULL;
    SA_TRY(find_reservation(virPtr, &block));
    const size_t start = (size_t)((uint8_t *)virPtr - block->address);
    size_t size;
    SA_TRY(sa_mapping_find(block, start, &size));
    SA_TRY(sa_streams_wait_for_users(virPtr, size));
    return sa_mapping_remove(block, start);
}
