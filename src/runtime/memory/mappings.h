// The physical memory that is mapped into a block of reserved addresses.
#pragma once

#include "runtime/memory/table.h"

enum { SA_MAPPING_GRANULE = 2 << 20 };

typedef struct sa_physical {
    sa_object object;
    int32_t device;
    void *pages;
    size_t size;
    atomic_bool was_mapped;
} sa_physical;

extern const sa_object_type sa_physical_type;

// These fail with a message. The first rounds `size` up to the granule.
aclError sa_physical_new(int32_t device, size_t size, sa_physical **out_physical);
// `offset` and `size` are aligned to the granule, and lie within the block and the memory.
aclError sa_mapping_add(sa_block *block, size_t offset, size_t size, sa_physical *physical);
// Gives the size of the mapping that starts at `offset`.
aclError sa_mapping_find(sa_block *block, size_t offset, size_t *out_size);
aclError sa_mapping_remove(sa_block *block, size_t offset);

// The bytes that are mapped without a gap from `offset` on.
size_t sa_mapped_bytes(sa_block *block, size_t offset);
