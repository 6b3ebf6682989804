// The life of blocks: use-after-free, wrong-allocator, leak, and pointers of the wrong kind.
#include "check/blocks.h"

#include <stdio.h>

#include "base/resource.h"
#include "check/deed.h"
#include "check/fault.h"
#include "check/finding.h"

typedef struct block_entry {
    sa_entry entry;
    const void *address;
    size_t size, requested;
    sa_block_kind kind;
    bool accepted;
    sa_misuse misuse;
    char argument[SA_NAME_SIZE];
} block_entry;

static sa_range *blocks;

const char *sa_block_free_function(sa_block_kind kind)
{
    static const char *const names[] = {"aclrtFree", "acldvppFree", "aclrtFreeHost",
                                        "softaclReturnMemory"};
    return names[kind];
}

static sa_known_block *find(const void *address)
{
    return (sa_known_block *)sa_range_find(blocks, (uintptr_t)address);
}

const sa_known_block *sa_blocks_find(const void *address)
{
    return find(address);
}

const sa_known_block *sa_blocks_find_on_device(uintptr_t address)
{
    const sa_known_block *block = find((const void *)address);
    return block && block->kind != SA_BLOCK_PINNED ? block : NULL;
}

sa_location sa_blocks_locate(sa_region bytes)
{
    sa_location location = {""};
    const sa_known_block *block = find((const void *)bytes.start);
    if (block)
        snprintf(location.text, sizeof location.text, " (bytes %zu to %zu of its block)",
                 bytes.start - block->range.start, bytes.end - 1 - block->range.start);
    return location;
}

static void post(block_entry facts, void (*judge)(sa_entry *, bool))
{
    block_entry *entry = sa_entry_new(sizeof *entry, judge);
    if (!entry)
        return;
    facts.entry = entry->entry;
    *entry = facts;
    sa_journal_post(&entry->entry);
}

static void judge_allocation(sa_entry *entry, bool complete)
{
    (void)complete;
    const block_entry *facts = (block_entry *)entry;
    sa_known_block *block = sa_malloc(sizeof *block);
    if (!block) {
        sa_journal_give_up();
        return;
    }
    uintptr_t start = (uintptr_t)facts->address;
    *block = (sa_known_block){.range = {.start = start, .end = start + facts->size},
                              .kind = facts->kind,
                              .requested = facts->requested,
                              .allocated_by = entry->call};
    sa_range_insert(&blocks, &block->range);
    sa_contents_forget((sa_region){start, start + facts->size});
}

void sa_check_allocated(sa_block_kind kind, const void *address, size_t size, size_t requested)
{
    if (kind != SA_BLOCK_PINNED && sa_check_guards_memory())
        sa_fault_watch(address, size);
    post((block_entry){.kind = kind, .address = address, .size = size, .requested = requested},
         judge_allocation);
}

static void judge_free(sa_entry *entry, bool complete)
{
    (void)complete;
    const block_entry *facts = (block_entry *)entry;
    sa_known_block *block = find(facts->address);
    if (!block)
        return;
    sa_finding finding = {.call = entry->call, .address = facts->address};
    if (block->freed_by.name) {
        finding.kind = SA_USE_AFTER_FREE;
        finding.rule = "a block is freed once; set the pointer to NULL after the first time";
        sa_finding_report(&finding, "it frees a block that is already free");
    } else if (block->kind != facts->kind) {
        finding.kind = SA_WRONG_ALLOCATOR;
        finding.is_note = (block->kind == SA_BLOCK_PINNED) == (facts->kind == SA_BLOCK_PINNED);
        finding.rule = "each allocator has its own free function; use that one";
        sa_finding_report(&finding, "it is given a block from %s, which belongs to %s",
                          block->allocated_by.name, sa_block_free_function(block->kind));
    }
    if (facts->accepted) {
        block->freed_by = entry->call;
        sa_contents_forget((sa_region){block->range.start, block->range.end});
        sa_pictures_forget((sa_region){block->range.start, block->range.end});
    }
}

void sa_check_freed(sa_block_kind kind, const void *address, size_t size)
{
    sa_deed *deed = sa_deed_new();
    sa_deed_touch_run(deed, "memory", SA_USE_DESTROY, address, size);
    sa_deed_done(deed);
    post((block_entry){.kind = kind, .address = address, .accepted = size > 0}, judge_free);
}

static void judge_forgetting(sa_entry *entry, bool complete)
{
    (void)complete;
    sa_known_block *block = find(((block_entry *)entry)->address);
    if (block)
        sa_range_remove(&blocks, &block->range);
    sa_free(block);
}

void sa_check_forget(const void *address)
{
    if (sa_check_guards_memory())
        sa_fault_unwatch(address);
    post((block_entry){.address = address}, judge_forgetting);
}

static void judge_misuse(sa_entry *entry, bool complete)
{
    static const struct {
        sa_finding_kind kind;
        const char *what, *rule;
    } misuses[] = {
        [SA_MISUSE_FREED] = {SA_USE_AFTER_FREE, "is in a block that was freed",
                             "a block must stay allocated until its last use; free it later"},
        [SA_MISUSE_HOST] = {SA_HOST_ACCESS, "is host memory, where device memory is needed",
                            "a chip cannot reach host memory; allocate with aclrtMalloc (for DVPP, "
                            "acldvppMalloc) and fill with aclrtMemcpy, or, for a copy, correct "
                            "its kind"},
        [SA_MISUSE_DEVICE] = {SA_HOST_ACCESS, "is device memory, where host memory is needed",
                              "the host cannot reach device memory; pass memory from "
                              "aclrtMallocHost, or, for a copy, correct its kind"},
        [SA_MISUSE_NOT_DVPP] = {SA_WRONG_ALLOCATOR, "is not from acldvppMalloc",
                                "DVPP reaches only its own memory; allocate this buffer with "
                                "acldvppMalloc, and free it with acldvppFree"},
    };
    (void)complete;
    const block_entry *facts = (block_entry *)entry;
    sa_finding finding = {.kind = misuses[facts->misuse].kind,
                          .call = entry->call,
                          .rule = misuses[facts->misuse].rule,
                          .address = facts->address};
    if (finding.kind != SA_HOST_ACCESS || sa_check_guards_memory())
        sa_finding_report(&finding, "%s %s", facts->argument, misuses[facts->misuse].what);
}

void sa_check_misuse(sa_misuse misuse, const char *argument, const void *address)
{
    if (!sa_check_on())
        return;
    block_entry facts = {.misuse = misuse, .address = address};
    snprintf(facts.argument, sizeof facts.argument, "%s", argument);
    post(facts, judge_misuse);
}

void sa_blocks_report_leaks(void)
{
    for (sa_range *next = sa_range_at_or_above(blocks, 0); next;
         next = sa_range_at_or_above(blocks, next->end)) {
        const sa_known_block *block = (sa_known_block *)next;
        if (block->freed_by.name || block->kind == SA_BLOCK_PINNED)
            continue;
        sa_finding finding = {.kind = SA_LEAK,
                              .is_note = true,
                              .call = block->allocated_by,
                              .rule = "free device memory before the program ends"};
        sa_finding_report(&finding, "a block of %zu bytes was never given to %s", block->requested,
                          sa_block_free_function(block->kind));
    }
}
