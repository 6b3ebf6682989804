#include "runtime/memory/span.h"

#include "base/arith.h"
#include "base/error.h"
#include "runtime/memory/mappings.h"

static size_t offset_in_block(const sa_span *span)
{
    return (uintptr_t)span->address - (uintptr_t)span->block->address;
}

// Only device blocks are promised any padding.
static size_t usable_size(const sa_block *block)
{
    return block->kind == SA_BLOCK_PINNED ? block->requested : block->size;
}

static aclError check_place(const sa_span *span, aclError code)
{
    const sa_block *block = span->block;
    if (span->place == SA_DEVICE_REQUIRED && !sa_span_on_device(span))
        return SA_FAIL(code, "%s (%p) is %s; it must lie in a live device block", span->name,
                       span->address, block ? "pinned host memory" : "not device memory");
    if (block && block->kind == SA_BLOCK_RESERVED && span->size > sa_span_room(span))
        return SA_FAIL(code,
                       "%s needs %zu bytes from offset %zu of reserved addresses, where %zu are "
                       "mapped; it must stay inside memory from aclrtMapMem",
                       span->name, span->size, offset_in_block(span), sa_span_room(span));
    if (block && block->kind != SA_BLOCK_RESERVED && span->size > sa_span_room(span))
        return SA_FAIL(code,
                       "%s needs %zu bytes from offset %zu of a block of %zu bytes (%zu with "
                       "its padding) from %s; it must stay inside the block",
                       span->name, span->size, offset_in_block(span), block->requested,
                       usable_size(block), block->allocated_by.name);
    if (span->size > PTRDIFF_MAX || span->size > -(uintptr_t)span->address)
        return SA_FAIL(code, "%s (%p) has %zu bytes; it must fit in the address space", span->name,
                       span->address, span->size);
    return ACL_SUCCESS;
}

static void tell_checked_mode(const sa_span *span, bool freed)
{
    bool wants_device = span->place == SA_DEVICE_EXPECTED || span->place == SA_DEVICE_REQUIRED;
    bool on_device = sa_span_on_device(span);
    sa_block_check_age(span->block, span->name);
    if (freed)
        sa_memory_misuse(SA_MISUSE_FREED, span->name, span->address);
    else if (wants_device && !on_device)
        sa_memory_misuse(SA_MISUSE_HOST, span->name, span->address);
    else if (span->place == SA_HOST_EXPECTED && on_device && span->block->kind != SA_BLOCK_LENT)
        sa_memory_misuse(SA_MISUSE_DEVICE, span->name, span->address);
}

aclError sa_span_open(sa_span *span, aclError code)
{
    span->block = NULL;
    span->data = (uint8_t *)span->address;
    if (span->size == 0)
        return ACL_SUCCESS;
    if (!span->address)
        return SA_FAIL(code, "%s must not be NULL", span->name);

    bool freed;
    span->block = sa_memory_find(span->address, &freed);
    tell_checked_mode(span, freed);
    if (freed)
        return SA_FAIL(code, "%s (%p) is in a block that was freed; it must be live memory",
                       span->name, span->address);
    aclError status = check_place(span, code);
    if (status != ACL_SUCCESS)
        sa_span_close(span);
    if (!span->block)
        return status;
    span->data = span->block->storage + offset_in_block(span);
    if (offset_in_block(span) > 0 || (span->access & SA_WRITE && !span->is_model_output))
        sa_block_note_shared(span->block);
    return ACL_SUCCESS;
}

aclError sa_span_resize(sa_span *span, size_t size, aclError code)
{
    span->size = size;
    return size == 0 ? ACL_SUCCESS : check_place(span, code);
}

void sa_span_close(sa_span *span)
{
    sa_release(span->block);
    span->block = NULL;
}

bool sa_span_on_device(const sa_span *span)
{
    return span->block && span->block->kind != SA_BLOCK_PINNED;
}

bool sa_spans_overlap(const sa_span *a, const sa_span *b)
{
    uintptr_t start_a = (uintptr_t)a->address, start_b = (uintptr_t)b->address;
    return a->size && b->size && (start_b - start_a < a->size || start_a - start_b < b->size);
}

size_t sa_span_room(const sa_span *span)
{
    if (!span->block)
        return span->size;
    if (span->block->kind == SA_BLOCK_RESERVED)
        return sa_mapped_bytes(span->block, offset_in_block(span));
    size_t size = usable_size(span->block);
    return size - sa_min(offset_in_block(span), size);
}
