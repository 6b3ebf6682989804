// The blocks that the program has allocated, as of the entry being judged. Call under the journal's
// lock.
#pragma once

#include "check/byte_map.h"
#include "check/check.h"

typedef struct sa_known_block {
    sa_range range;
    sa_block_kind kind;
    size_t requested;
    sa_call allocated_by;
    sa_call freed_by; // Its name is NULL while the block is live.
} sa_known_block;

// The live or recently freed block that holds `address`, or NULL. Lent memory is not listed.
const sa_known_block *sa_blocks_find(const void *address);
// The same, if that is device memory.
const sa_known_block *sa_blocks_find_on_device(uintptr_t address);

typedef struct sa_location {
    char text[80];
} sa_location;

// " (bytes 0 to 63 of its block)", or "" for bytes that are in no block.
sa_location sa_blocks_locate(sa_region bytes);

void sa_blocks_report_leaks(void);
