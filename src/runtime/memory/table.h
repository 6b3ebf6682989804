// The one table of memory: the blocks that programs have allocated, and the memory that they lend.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "acl/acl_base.h"
#include "base/call.h"
#include "base/object.h"
#include "base/range_tree.h"
#include "check/check.h"

// The fields are constant, but for the atomic ones. A block's storage lasts as long as any
// reference to it.
typedef struct sa_block {
    sa_object object;
    sa_block_kind kind;
    int32_t device;
    unsigned device_releases; // For checked mode: how many came before the block.
    uint8_t *address;         // What the program holds.
    uint8_t *storage;         // Where the bytes lie.
    size_t size;              // Padding included.
    size_t requested;
    sa_call allocated_by;
    sa_shadow *shadow; // For checked mode. NULL for a loan.
    // Whether it may hold anything but one model output: a call was given an address inside it, or
    // something else has written it.
    atomic_bool shared;
    atomic_bool is_own;         // The library frees it, and the program must not.
    atomic_size_t output_bytes; // How far model outputs have written it.
    sa_range_node *mappings;    // Of reserved addresses. The object's lock guards them.
} sa_block;

static inline bool sa_block_is_allocated_on_device(const sa_block *block)
{
    return block->kind == SA_BLOCK_DEVICE || block->kind == SA_BLOCK_DVPP;
}

static inline void sa_block_check_age(const sa_block *block, const char *argument)
{
    if (block && sa_block_is_allocated_on_device(block))
        sa_check_block_age(block->device, block->device_releases, argument);
}

static inline void sa_block_note_shared(sa_block *block)
{
    atomic_store_explicit(&block->shared, true, memory_order_relaxed);
}

enum { SA_BLOCK_TAIL = 32 }; // What the chip adds to a device block, after rounding it up to 32.

// Allocates zeroed memory, aligned to 128 bytes, of `size` rounded up to 32, plus `tail`. Fails
// with a message; exhaustion is ACL_ERROR_RT_MEMORY_ALLOCATION.
aclError sa_memory_allocate(sa_block_kind kind, int32_t device, size_t size, size_t tail,
                            void **out_address);

// A DVPP block, retained, that the program may only use for a while. The second accepts NULL.
aclError sa_memory_allocate_own(int32_t device, size_t size, sa_block **out_block);
void sa_memory_free_own(sa_block *block);

// A block of addresses alone, of `size` rounded up to `granule`.
aclError sa_memory_reserve(int32_t device, size_t size, size_t granule, void **out_address);
// Counts memory that is in no block against the device's. The first fails as allocating does.
aclError sa_memory_charge(int32_t device, size_t size);
void sa_memory_discharge(int32_t device, size_t size);

// Frees the block that starts at `address`. The two device kinds take each other's blocks.
aclError sa_memory_free(sa_block_kind kind, void *address, const char *argument);

// Returns the live block or loan that holds `address`, retained, or NULL. `*out_freed` says whether
// the address is in one of the recently freed blocks, whose addresses stay reserved.
sa_block *sa_memory_find(const void *address, bool *out_freed);

// Whether the address is in a device block or a loan, or in a recently freed block.
bool sa_memory_is_on_device(const void *address);

// Tells checked mode that the current call was given `address` as `argument`.
void sa_memory_misuse(sa_misuse misuse, const char *argument, const void *address);

// Loans may overlap, and equal ones share a block.
aclError sa_memory_lend(void *address, size_t size);
// Returns false if no loan has exactly these bytes. `*out_block` is the loan's block, retained, if
// it has now left the table, and otherwise NULL.
bool sa_memory_end_loan(void *address, size_t size, sa_block **out_block);

// Whether any of the bytes is in a block that we allocated, live or recently freed.
SA_TOOL_API bool sa_memory_overlaps(const void *address, size_t size);

// Says that a call was given this address, which need not be in a block.
void sa_memory_note_address(const void *address);

// The bytes of the device's live blocks.
size_t sa_memory_in_use(int32_t device);
