// Where one call of the scatter reads and writes, for candidates that know only the usual layout.
#pragma once

#include "repeat.h"

// The new tokens of one head of one sequence: contiguous in the updates and in the cache.
typedef struct head_run {
    const uint16_t *from;
    uint8_t *to;
    int64_t tokens, dim;
} head_run;

typedef void head_function(const scatter_work *work, head_run head);

static inline void for_each_head(const scatter_work *work, turn part, head_function *visit)
{
    const int64_t sequences = work->cache.shape[0], heads = work->cache.shape[1];
    const int64_t length = work->cache.shape[2], dim = work->cache.shape[3];
    const int64_t tokens = work->updates.shape[2];
    const int64_t *starts = work->schedule + part.call % work->steps * sequences;
    const uint16_t *updates = work->updates.data;
    uint8_t *cache = work->cache.data;
    const range share = share_of(sequences, part);
    for (int64_t sequence = share.begin; sequence < share.end; sequence++) {
        for (int64_t head = sequence * heads; head < (sequence + 1) * heads; head++) {
            uint8_t *to = cache + (head * length + starts[sequence]) * dim;
            visit(work, (head_run){updates + head * tokens * dim, to, tokens, dim});
        }
    }
}
