// Which keys each row sees, and what is added to their scores.
#pragma once

#include "nn/attention/work.h"

// The keys of one block, counted from its start, that any row sees.
typedef struct sa_key_block {
    size_t start, first, end;
    bool has_gaps; // Some row does not see all of those.
} sa_key_block;

// The keys that the tile's windows leave, as a block of any length.
sa_key_block sa_attention_window(const sa_attention_work *work);
// Sets each row's bias for the block that starts at key `start`, with -Inf for keys that it does
// not see.
sa_key_block sa_attention_mask_block(sa_attention_work *work, size_t start);
