#include "dvpp/buffers.h"

#include "acl/ops/acl_dvpp.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/log.h"
#include "check/check.h"
#include "runtime/allocation.h"

enum { START_ALIGNMENT = 16 };

aclError acldvppMalloc(void **devPtr, size_t size)
{
    SA_ENTER();
    SA_REQUIRE(devPtr);
    *devPtr = NULL;
    aclError status = sa_allocate_on_device(SA_BLOCK_DVPP, size, SA_BLOCK_TAIL, devPtr);
    return status == ACL_ERROR_RT_MEMORY_ALLOCATION ? ACL_ERROR_BAD_ALLOC : status;
}

aclError acldvppFree(void *devPtr)
{
    SA_ENTER();
    bool freed;
    SA_SCOPED sa_block *block = sa_memory_find(devPtr, &freed);
    if (block && block->kind == SA_BLOCK_DEVICE && block->address == devPtr && !sa_check_on())
        sa_log(ACL_WARNING,
               "wrong-allocator: devPtr is a block of %zu bytes from %s, called at %p. Free it "
               "with aclrtFree",
               block->requested, block->allocated_by.name, block->allocated_by.site);
    return sa_memory_free(SA_BLOCK_DVPP, devPtr, "devPtr");
}

aclError sa_dvpp_open_buffer(sa_span *span, const char *name, const void *address, size_t size,
                             sa_access access)
{
    *span = (sa_span){.name = name,
                      .address = address,
                      .size = size,
                      .access = access,
                      .place = SA_DEVICE_REQUIRED};
    if (size == 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s has size 0; it must have at least 1 byte",
                       name);
    SA_TRY(sa_span_open(span, ACL_ERROR_INVALID_PARAM));
    const sa_block *block = span->block;
    if ((block->kind == SA_BLOCK_DEVICE || block->kind == SA_BLOCK_RESERVED) && sa_check_on()) {
        sa_check_misuse(SA_MISUSE_NOT_DVPP, name, block->shadow);
    } else if (block->kind == SA_BLOCK_DEVICE || block->kind == SA_BLOCK_RESERVED) {
        sa_log(ACL_WARNING,
               "wrong-allocator: %s lies in a block of %zu bytes from %s, called at %p, which the "
               "chip's "
               "image unit cannot reach. Allocate it with acldvppMalloc",
               name, block->requested, block->allocated_by.name, block->allocated_by.site);
    }
    if ((uintptr_t)address % START_ALIGNMENT != 0)
        sa_check_chip_limit(
            "%s starts at offset %zu of its block, and the chip needs a multiple of %d. "
            "Round the offset up",
            name, (size_t)((const uint8_t *)address - block->address), START_ALIGNMENT);
    return ACL_SUCCESS;
}

aclError sa_dvpp_require_apart(const sa_span *input, const sa_span *output)
{
    if (sa_spans_overlap(input, output))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s (%zu bytes at %p) overlaps %s (%zu bytes at %p); an output must not "
                       "overlap an input",
                       output->name, output->size, output->address, input->name, input->size,
                       input->address);
    return ACL_SUCCESS;
}
