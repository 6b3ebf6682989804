// Finds the rows of a cache, plain or paged, and their scales.
#pragma once

#include "kernels/matmul/matmul.h"
#include "nn/attention/plan.h"

// One head of one sequence.
typedef struct sa_cache_head {
    const sa_op_run *run;
    const sa_cache *cache;
    size_t batch, head;
} sa_cache_head;

// Fails, with a message, if an entry of the block table that is in use is out of range. Tells
// checked mode which parts of the caches, the scales, the table and the masks are used.
aclError sa_cache_check(const sa_op_run *run);

// The rows from `token` on that lie evenly spaced, up to `end`. Their channels need not be
// contiguous.
sa_weights sa_cache_rows(const sa_cache_head *self, size_t token, size_t end);

// The scales or the offsets of the tokens from `token` up to `end`, or of all the channels.
void sa_cache_load_by_token(const sa_cache_head *self, const sa_view *view, size_t token,
                            size_t end, float *out);
void sa_cache_load_by_channel(const sa_cache_head *self, const sa_view *view, float *out);

// Element [batch, head, token, 0] of a view of the plan.
uint8_t *sa_attention_element(const sa_op_run *run, const sa_view *view, size_t batch, size_t head,
                              size_t token);
