#include "check/blocks.h"

#include "base/resource.h"
#include "check/finding.h"

static sa_shadow live = {.previous = &live, .next = &live}; // The head of a ring. Each is retained.

void sa_blocks_allocated(sa_shadow *block)
{
    block->previous = live.previous;
    block->next = &live;
    block->previous->next = sa_retain(block);
    live.previous = block;
}

void sa_blocks_freed(sa_call call, sa_shadow *block, sa_block_kind kind, bool accepted)
{
    sa_finding finding = {.call = call, .block = block};
    if (block->freed_by.name) {
        finding.kind = SA_USE_AFTER_FREE;
        finding.rule = "a block is freed once; set the pointer to NULL after the first time";
        sa_finding_report(&finding, "it frees a block that is already free");
    } else if (block->kind != kind) {
        finding.kind = SA_WRONG_ALLOCATOR;
        finding.is_note = sa_block_frees_alike(block->kind, kind);
        finding.rule = "each allocator has its own free function; use that one";
        sa_finding_report(&finding, "it is given a block from %s, which belongs to %s",
                          block->allocated_by.name, sa_block_free_function(block->kind));
    }
    if (!accepted)
        return;
    block->freed_by = call;
    block->previous->next = block->next;
    block->next->previous = block->previous;
    sa_free(block->written_bits);
    block->written_bits = NULL;
    sa_release(block);
}

void sa_blocks_misused(sa_call call, const sa_shadow *block, sa_misuse misuse, const char *argument)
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
    sa_finding finding = {
        .kind = misuses[misuse].kind, .call = call, .rule = misuses[misuse].rule, .block = block};
    if (finding.kind != SA_HOST_ACCESS || sa_check_guards_memory())
        sa_finding_report(&finding, "%s %s", argument, misuses[misuse].what);
}

void sa_blocks_report_leaks(void)
{
    for (const sa_shadow *block = live.next; block != &live; block = block->next) {
        sa_finding finding = {.kind = SA_LEAK,
                              .is_note = true,
                              .call = block->allocated_by,
                              .rule = "free device memory before the program ends"};
        if (block->kind != SA_BLOCK_PINNED)
            sa_finding_report(&finding, "a block of %zu bytes was never given to %s",
                              block->requested, sa_block_free_function(block->kind));
    }
}
