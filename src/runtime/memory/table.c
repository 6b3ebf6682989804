#include "runtime/memory/table.h"

#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/range_tree.h"
#include "base/resource.h"
#include "base/settings.h"
#include "runtime/memory/limits.h"

enum {
    GRANULE = 32,
    ALIGNMENT = 128,
    SMALLEST_MAPPING = 64 << 10, // Smaller blocks come from the heap.
    QUARANTINE_SIZE = 256,       // The freed blocks whose addresses stay reserved.
    QUARANTINE_SHARE = 256,      // They take at most this fraction of a limited address space.
    ADDRESS_CHUNK = 16 << 20,
    MAX_LOANS = 1 << 16,
};

// A block's addresses. They outlive the block, so that a stale pointer is still recognised.
typedef struct region {
    sa_range_node node;
    sa_block *block;   // Retained; NULL once the program has freed it.
    sa_shadow *shadow; // Retained.
    size_t loans;      // For lent memory: how many loans have exactly these bytes.
    bool guarded;      // The addresses are only reserved, and the storage lies elsewhere.
} region;

typedef struct owned_block {
    sa_block block;
    region *region;
} owned_block;

static struct {
    pthread_mutex_t lock;           // Guards the fields below, and the regions.
    sa_range_node *regions, *loans; // A loan may lie anywhere, so allocated regions come first.
    size_t loan_count;
    uint8_t *spare_addresses; // Reserved, and yet to be given to guarded blocks.
    size_t spare_size;
    region *quarantine[QUARANTINE_SIZE];
    size_t oldest, quarantined, quarantined_bytes;
    size_t in_use[SA_MAX_DEVICES];
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_mapping(size_t size)
{
    return size >= SMALLEST_MAPPING;
}

static uint8_t *acquire_storage(size_t size)
{
    if (is_mapping(size))
        return sa_pages_map(size);
    uint8_t *storage = sa_aligned_alloc(ALIGNMENT, size);
    return storage ? memset(storage, 0, size) : NULL;
}

static void release_storage(void *storage, size_t size)
{
    if (is_mapping(size))
        sa_pages_unmap(storage, size);
    else
        sa_free(storage);
}

static void release_region(region *addresses)
{
    void *start = (void *)addresses->node.range.start;
    size_t size = addresses->node.range.end - addresses->node.range.start;
    sa_release(addresses->shadow);
    if (addresses->guarded)
        sa_pages_unmap(start, size);
    else
        release_storage(start, size);
    sa_free(addresses);
}

static size_t size_of(const region *addresses)
{
    return addresses->node.range.end - addresses->node.range.start;
}

// The table is locked.
static region *evict_oldest(void)
{
    region *evicted = table.quarantine[table.oldest];
    table.oldest = (table.oldest + 1) % QUARANTINE_SIZE;
    table.quarantined--;
    table.quarantined_bytes -= size_of(evicted);
    sa_range_remove(&table.regions, &evicted->node);
    return evicted;
}

// Returns whether it has released anything.
static bool trim_quarantine(size_t most_bytes)
{
    for (bool any = false;; any = true) {
        pthread_mutex_lock(&table.lock);
        region *evicted = table.quarantined_bytes > most_bytes ? evict_oldest() : NULL;
        pthread_mutex_unlock(&table.lock);
        if (!evicted)
            return any;
        release_region(evicted);
    }
}

// Runs when the program has freed the block and the last task has let go of it.
static void quarantine_block(void *object)
{
    owned_block *self = object;
    if (!self->region)
        return;
    if (self->region->guarded)
        release_storage(self->block.storage, self->block.size);
    else if (is_mapping(self->block.size))
        sa_pages_retire(self->block.storage, self->block.size);

    pthread_mutex_lock(&table.lock);
    region *evicted = table.quarantined == QUARANTINE_SIZE ? evict_oldest() : NULL;
    table.quarantine[(table.oldest + table.quarantined++) % QUARANTINE_SIZE] = self->region;
    table.quarantined_bytes += self->block.size;
    pthread_mutex_unlock(&table.lock);
    if (evicted)
        release_region(evicted);
    // Reserved addresses count against a limit, and the program's own malloc may need them.
    if (is_mapping(self->block.size))
        trim_quarantine(sa_process_limit() / QUARANTINE_SHARE);
}

static const sa_object_type block_type = {.name = "memory block", .finalize = quarantine_block};

static size_t device_bytes(const sa_block *block)
{
    return block->kind == SA_BLOCK_PINNED || block->kind == SA_BLOCK_RESERVED ? 0 : block->size;
}

// Guarded blocks take their addresses from shared chunks. Otherwise reservations and storage would
// alternate, and 32,000 blocks would use up the mappings that a process may have.
static uint8_t *reserve_addresses(size_t size)
{
    if (size >= ADDRESS_CHUNK / 8 || sa_process_limit() != SIZE_MAX)
        return sa_pages_reserve(size);
    sa_size_round_up(size, (size_t)getpagesize(), &size);
    pthread_mutex_lock(&table.lock);
    if (table.spare_size < size) {
        if (table.spare_size > 0)
            sa_pages_unmap(table.spare_addresses, table.spare_size);
        table.spare_addresses = sa_pages_reserve(ADDRESS_CHUNK);
        table.spare_size = table.spare_addresses ? ADDRESS_CHUNK : 0;
    }
    uint8_t *addresses = table.spare_addresses;
    if (addresses) {
        table.spare_addresses += size;
        table.spare_size -= size;
    }
    pthread_mutex_unlock(&table.lock);
    return addresses;
}

static sa_shadow *find_shadow(const void *address)
{
    pthread_mutex_lock(&table.lock);
    const region *found = sa_range_find(table.regions, (uintptr_t)address);
    sa_shadow *shadow = found ? sa_retain(found->shadow) : NULL;
    pthread_mutex_unlock(&table.lock);
    return shadow;
}

// Gives the block its storage, and hands the caller's reference to the table.
static bool enter_block(owned_block *self)
{
    sa_block *block = &self->block;
    region *addresses = sa_malloc(sizeof *addresses);
    bool guarded = block->kind != SA_BLOCK_PINNED && sa_check_guards_memory();
    block->storage = !addresses                         ? NULL
                     : block->kind == SA_BLOCK_RESERVED ? sa_pages_reserve(block->size)
                                                        : acquire_storage(block->size);
    block->address = block->storage && guarded ? reserve_addresses(block->size) : block->storage;
    if (!block->address) {
        release_storage(block->storage, block->size);
        sa_free(addresses);
        return false;
    }
    uintptr_t start = (uintptr_t)block->address;
    if (guarded)
        sa_check_watch_faults(find_shadow);
    block->shadow = sa_check_allocated(block->kind, block->address, block->size, block->requested);
    *addresses = (region){.node.range = {start, start + block->size},
                          .block = block,
                          .shadow = block->shadow,
                          .guarded = guarded};
    self->region = addresses;

    pthread_mutex_lock(&table.lock);
    sa_range_insert(&table.regions, &addresses->node);
    table.in_use[block->device] += device_bytes(block);
    pthread_mutex_unlock(&table.lock);
    return true;
}

// Linux overcommits memory, and would kill the process when the pages are first written.
static aclError pad_size(sa_block_kind kind, int32_t device, size_t size, size_t tail, size_t *out)
{
    size_t used = kind == SA_BLOCK_PINNED ? 0 : sa_memory_in_use(device);
    size_t available = sa_physical_limit() - sa_min(used, sa_physical_limit());
    if (!sa_size_round_up(size, GRANULE, out) || !sa_size_add(*out, tail, out) || *out > available)
        return SA_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                       "size is %zu; with its padding it must fit in the %zu bytes that are free",
                       size, available);
    return ACL_SUCCESS;
}

static aclError add_block(sa_block_kind kind, int32_t device, size_t size, size_t padded,
                          void **out_address)
{
    owned_block *self = sa_object_new(&block_type, sizeof *self);
    if (!self)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    self->block.kind = kind;
    self->block.device = device;
    self->block.device_releases = sa_check_device_releases(device);
    self->block.size = padded;
    self->block.requested = size;
    self->block.allocated_by = sa_call_current();
    if (!enter_block(self) && !(trim_quarantine(0) && enter_block(self))) {
        sa_release(self);
        return SA_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                       "size is %zu; the system has no such amount of memory to give", size);
    }
    *out_address = self->block.address;
    return ACL_SUCCESS;
}

aclError sa_memory_allocate(sa_block_kind kind, int32_t device, size_t size, size_t tail,
                            void **out_address)
{
    if (size == 0)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "size is 0; it must be at least 1");
    sa_check_outside_host_function("allocate");
    size_t padded;
    SA_TRY(pad_size(kind, device, size, tail, &padded));
    return add_block(kind, device, size, padded, out_address);
}

aclError sa_memory_allocate_own(int32_t device, size_t size, sa_block **out_block)
{
    void *address;
    SA_TRY(sa_memory_allocate(SA_BLOCK_DVPP, device, size, SA_BLOCK_TAIL, &address));
    *out_block = sa_memory_find(address, &(bool){false});
    (*out_block)->is_own = true;
    return ACL_SUCCESS;
}

aclError sa_memory_reserve(int32_t device, size_t size, size_t granule, void **out_address)
{
    size_t padded;
    if (!sa_size_round_up(size, granule, &padded))
        return SA_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                       "size is %zu; it must fit in the address space", size);
    return add_block(SA_BLOCK_RESERVED, device, size, padded, out_address);
}

aclError sa_memory_charge(int32_t device, size_t size)
{
    sa_check_outside_host_function("allocate");
    SA_TRY(pad_size(SA_BLOCK_DEVICE, device, size, 0, &size));
    pthread_mutex_lock(&table.lock);
    table.in_use[device] += size;
    pthread_mutex_unlock(&table.lock);
    return ACL_SUCCESS;
}

void sa_memory_discharge(int32_t device, size_t size)
{
    pthread_mutex_lock(&table.lock);
    table.in_use[device] -= size;
    pthread_mutex_unlock(&table.lock);
}

static aclError check_freeable(const sa_block *block, bool freed, sa_block_kind kind,
                               const void *address, const char *argument)
{
    if (freed)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s (%p) is in a block that was already freed",
                       argument, address);
    if (!block)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s (%p) is in no live block; it must be what an allocating call returned",
                       argument, address);
    if (block->kind == SA_BLOCK_LENT)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s (%p) is lent memory; it must be given to softaclReturnMemory", argument,
                       address);
    if (block->is_own) {
        sa_check_finding(
            SA_USE_AFTER_FREE,
            "the library frees it when the callback returns; copy the bytes, and leave it alone",
            "%s is the encoder's output", argument);
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s (%p) is the encoder's output, which the library frees", argument,
                       address);
    }
    if (block->address != address)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s (%p) is %td bytes into a block from %s; it must be the block's start",
                       argument, address, (const uint8_t *)address - block->address,
                       block->allocated_by.name);
    if (!sa_block_frees_alike(block->kind, kind))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s (%p) came from %s; it must be freed with %s",
                       argument, address, block->allocated_by.name,
                       sa_block_free_function(block->kind));
    return ACL_SUCCESS;
}

// Returns false if another thread has freed the block first.
static bool withdraw_block(sa_block *block)
{
    region *addresses = ((owned_block *)block)->region;
    pthread_mutex_lock(&table.lock);
    sa_block *held = addresses->block;
    addresses->block = NULL;
    if (held)
        table.in_use[block->device] -= device_bytes(block);
    pthread_mutex_unlock(&table.lock);
    sa_release(held);
    return held != NULL;
}

aclError sa_memory_free(sa_block_kind kind, void *address, const char *argument)
{
    if (!address)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "%s must not be NULL", argument);
    sa_check_outside_host_function("free");
    bool freed;
    SA_SCOPED sa_block *block = sa_memory_find(address, &freed);
    SA_SCOPED sa_shadow *shadow = find_shadow(address);
    sa_check_needs_runtime();
    sa_block_check_age(block, argument);
    aclError status = check_freeable(block, freed, kind, address, argument);
    if (status == ACL_SUCCESS && !withdraw_block(block))
        status = check_freeable(NULL, true, kind, address, argument);
    sa_check_freed(shadow, kind, status == ACL_SUCCESS);
    return status;
}

void sa_memory_free_own(sa_block *block)
{
    if (block)
        sa_check_freed(block->shadow, block->kind, withdraw_block(block));
    sa_release(block);
}

sa_block *sa_memory_find(const void *address, bool *out_freed)
{
    pthread_mutex_lock(&table.lock);
    const region *found = sa_range_find(table.regions, (uintptr_t)address);
    if (!found)
        found = sa_range_find(table.loans, (uintptr_t)address);
    sa_block *block = found ? sa_retain(found->block) : NULL;
    pthread_mutex_unlock(&table.lock);
    *out_freed = found && !block;
    return block;
}

bool sa_memory_is_on_device(const void *address)
{
    bool freed;
    SA_SCOPED sa_block *block = sa_memory_find(address, &freed);
    return freed || (block && block->kind != SA_BLOCK_PINNED);
}

void sa_memory_misuse(sa_misuse misuse, const char *argument, const void *address)
{
    if (!sa_check_on())
        return;
    SA_SCOPED sa_shadow *shadow = find_shadow(address);
    sa_check_misuse(misuse, argument, shadow);
}

static region *new_loan(void *address, size_t size)
{
    static const sa_object_type type = {.name = "loan"};
    region *loan = sa_malloc(sizeof *loan);
    sa_block *block = loan ? sa_object_new(&type, sizeof *block) : NULL;
    if (!block) {
        sa_free(loan);
        return NULL;
    }
    block->kind = SA_BLOCK_LENT;
    block->address = block->storage = address;
    block->size = block->requested = size;
    block->allocated_by = sa_call_current();
    *loan = (region){.node.range = {(uintptr_t)address, (uintptr_t)address + size}, .block = block};
    sa_range_insert(&table.loans, &loan->node);
    return loan;
}

aclError sa_memory_lend(void *address, size_t size)
{
    pthread_mutex_lock(&table.lock);
    bool full = table.loan_count == MAX_LOANS;
    region *loan =
        sa_range_find_equal(table.loans, (sa_range){(uintptr_t)address, (uintptr_t)address + size});
    bool added = !full && (loan || (loan = new_loan(address, size)));
    if (added)
        loan->loans++;
    table.loan_count += added;
    pthread_mutex_unlock(&table.lock);
    if (full)
        return SA_FAIL(ACL_ERROR_RT_OVER_LIMIT, "%d loans are open, which is the limit", MAX_LOANS);
    return added ? ACL_SUCCESS
                 : SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory to record the loan");
}

bool sa_memory_end_loan(void *address, size_t size, sa_block **out_block)
{
    *out_block = NULL;
    pthread_mutex_lock(&table.lock);
    region *loan =
        sa_range_find_equal(table.loans, (sa_range){(uintptr_t)address, (uintptr_t)address + size});
    bool found = loan != NULL;
    table.loan_count -= found;
    if (found && --loan->loans == 0) {
        *out_block = loan->block;
        sa_range_remove(&table.loans, &loan->node);
        sa_free(loan);
    }
    pthread_mutex_unlock(&table.lock);
    return found;
}

bool sa_memory_overlaps(const void *address, size_t size)
{
    pthread_mutex_lock(&table.lock);
    bool overlaps = sa_range_next(table.regions,
                                  (sa_range){(uintptr_t)address, (uintptr_t)address + size}, NULL);
    pthread_mutex_unlock(&table.lock);
    return overlaps;
}

void sa_memory_note_address(const void *address)
{
    pthread_mutex_lock(&table.lock);
    region *found = sa_range_find(table.regions, (uintptr_t)address);
    if (found && found->block && found->block->address != address)
        sa_block_note_shared(found->block);
    pthread_mutex_unlock(&table.lock);
}

size_t sa_memory_in_use(int32_t device)
{
    pthread_mutex_lock(&table.lock);
    size_t in_use = table.in_use[device];
    pthread_mutex_unlock(&table.lock);
    return in_use;
}
