#pragma once

#include <stdbool.h>
#include <stdint.h>

// Where an operator has each argument among its own. The query is first, so 0 stands for one that
// it lacks, which then counts as NULL or as 0.
typedef struct sa_attention_signature {
    uint8_t key, value, pse, mask, query_lengths, key_lengths, block_table, block_size;
    uint8_t scales, offsets, mode; // Of keys and values together.
    struct {
        uint8_t scales, offsets, mode;
    } apart[2]; // Of the keys, and of the values.
    uint8_t heads, cache_heads, scale, layout, sparse_mode, before, after, precision;
    uint8_t out, wants_lse, lse;
    bool one_query;
    // For Python: any cache serves any query, the scales of the two sides may vary in different
    // ways, and a causal mode needs no mask.
    bool lenient;
} sa_attention_signature;
