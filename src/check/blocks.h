// use-after-free, wrong-allocator, leak, and pointers of the wrong kind: the life of blocks.
#pragma once

#include "check/shadow.h"

// Call these while an event is being applied.
void sa_blocks_allocated(sa_shadow *block);
void sa_blocks_freed(sa_call call, sa_shadow *block, sa_block_kind kind, bool accepted);
void sa_blocks_misused(sa_call call, const sa_shadow *block, sa_misuse misuse,
                       const char *argument);
void sa_blocks_report_leaks(void);
