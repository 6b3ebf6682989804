// The table of the blocks that programs have allocated.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acl/acl_base.h"
#include "base/call.h"
#include "base/object.h"
#include "check/check.h"

// The fields are constant, but for the atomic ones. A block's storage lasts as long as any
// reference to it.
typedef struct sa_block {
    sa_object object;
    sa_block_kind kind;
    int32_t device;
    uint8_t *address; // What the program holds.
    uint8_t *storage; // Where the bytes lie.
    size_t size;      // Padding included.
    size_t requested;
    sa_call allocated_by;
    // Whether it may hold anything but one model output: a call was given an address inside it, or
    // something else has written it.
    atomic_bool shared;
    atomic_size_t output_bytes; // How far model outputs have written it.
} sa_block;

static inline void sa_block_note_shared(sa_block *block)
{
    atomic_store_explicit(&block->shared, true, memory_order_relaxed);
}

enum { SA_BLOCK_TAIL = 32 }; // What the chip adds to a device block, after rounding it up to 32.

// Allocates zeroed memory, aligned to 128 bytes, of `size` rounded up to 32, plus `tail`. Device
// kinds need a current context. Fails with a message; exhaustion is ACL_ERROR_RT_MEMORY_ALLOCATION.
aclError sa_memory_allocate(sa_block_kind kind, size_t size, size_t tail, void **out_address);

// Frees the block that starts at `address`. The two device kinds take each other's blocks.
aclError sa_memory_free(sa_block_kind kind, void *address, const char *argument);

// Returns the live block or loan that holds `address`, retained, or NULL. `*out_freed` says whether
// the address is in one of the recently freed blocks, whose addresses stay reserved.
sa_block *sa_memory_find(const void *address, bool *out_freed);

// Whether any of the bytes is in a block that we allocated, live or recently freed.
SA_TOOL_API bool sa_memory_overlaps(const void *address, size_t size);

// Says that a call was given this address, which need not be in a block.
void sa_memory_note_address(const void *address);

// What each device has in all: the host's physical memory, capped by the process's limits.
size_t sa_memory_total(void);
// What new blocks may take of the limits that setrlimit has set.
size_t sa_memory_process_room(void);
// What `total` leaves beside the device's live blocks.
size_t sa_memory_available(int32_t device, size_t total);
