#include "runtime/memory/mappings.h"

#include "base/arith.h"
#include "base/resource.h"

typedef struct mapping {
    sa_range_node node;    // Its offsets in the block.
    sa_physical *physical; // Retained.
} mapping;

static void finalize_physical(void *object)
{
    sa_physical *self = object;
    sa_pages_unmap(self->pages, self->size);
    sa_memory_discharge(self->device, self->size);
}

const sa_object_type sa_physical_type = {.name = "aclrtDrvMemHandle",
                                         .finalize = finalize_physical};

aclError sa_physical_new(int32_t device, size_t size, sa_physical **out_physical)
{
    size_t rounded;
    if (!sa_size_round_up(size, SA_MAPPING_GRANULE, &rounded))
        rounded = SIZE_MAX;
    sa_physical *self = sa_object_new(&sa_physical_type, sizeof *self);
    if (!self)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    aclError status = sa_memory_charge(device, rounded);
    self->device = device;
    self->size = status == ACL_SUCCESS ? rounded : 0;
    if (status == ACL_SUCCESS && !(self->pages = sa_pages_map_shared(rounded)))
        status = SA_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                         "size is %zu; the system has no such amount of memory to give", size);
    if (status == ACL_SUCCESS)
        *out_physical = self;
    else
        sa_release(self);
    return status;
}

// The block is locked.
static aclError insert(sa_block *block, mapping *added)
{
    const sa_range range = added->node.range;
    const mapping *other = sa_range_next(block->mappings, range, NULL);
    if (other)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "virPtr (%p, %zu bytes) overlaps the mapping at %p; that must be given to "
                       "aclrtUnmapMem first",
                       (void *)(block->address + range.start), range.end - range.start,
                       (void *)(block->address + other->node.range.start));
    if (!sa_pages_alias(added->physical->pages, range.end - range.start,
                        block->storage + range.start))
        return SA_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "the system cannot map %zu more bytes",
                       range.end - range.start);
    sa_retain(added->physical);
    sa_range_insert(&block->mappings, &added->node);
    return ACL_SUCCESS;
}

aclError sa_mapping_add(sa_block *block, size_t offset, size_t size, sa_physical *physical)
{
    mapping *added = sa_malloc(sizeof *added);
    if (!added)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to record the mapping");
    *added = (mapping){.node.range = {offset, offset + size}, .physical = physical};
    sa_lock(block);
    aclError status = insert(block, added);
    sa_unlock(block);
    if (status != ACL_SUCCESS)
        sa_free(added);
    else if (atomic_exchange(&physical->was_mapped, true))
        sa_check_memory_aliased();
    return status;
}

static aclError find(sa_block *block, size_t offset, bool removes, size_t *out_size)
{
    sa_lock(block);
    mapping *found = sa_range_find(block->mappings, offset);
    const bool starts_here = found && found->node.range.start == offset;
    if (starts_here)
        *out_size = found->node.range.end - offset;
    if (starts_here && removes) {
        sa_range_remove(&block->mappings, &found->node);
        // A recorded task may still hold these addresses, and must not crash on them.
        sa_pages_replace(block->storage + offset, *out_size);
    }
    sa_unlock(block);
    if (!starts_here)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "virPtr (%p) is %s; it must be an address that aclrtMapMem was given",
                       (void *)(block->address + offset),
                       found ? "inside a mapping" : "not mapped");
    if (removes) {
        sa_release(found->physical);
        sa_free(found);
    }
    return ACL_SUCCESS;
}

aclError sa_mapping_find(sa_block *block, size_t offset, size_t *out_size)
{
    return find(block, offset, false, out_size);
}

aclError sa_mapping_remove(sa_block *block, size_t offset)
{
    size_t size;
    return find(block, offset, true, &size);
}

size_t sa_mapped_bytes(sa_block *block, size_t offset)
{
    size_t end = offset;
    sa_lock(block);
    for (const mapping *next; (next = sa_range_find(block->mappings, end));)
        end = next->node.range.end;
    sa_unlock(block);
    return end - offset;
}
