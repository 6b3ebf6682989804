// What phase 1 of every attention operator makes, and the driver runs.
#pragma once

#include "nn/operator.h"

// Every view here has these four dimensions, of which some may have a stride of 0.
enum { SA_BATCH, SA_HEAD, SA_TOKEN, SA_CHANNEL };

// The keys, or the values. In a paged cache the first dimension counts blocks.
typedef struct sa_cache {
    const sa_view *views; // One, or one for each batch.
    size_t view_count;
    // An element counts as (element + offset) * scale. Each has no name if it is left out.
    sa_view scale, offset;
    bool by_token;     // They vary by token, and not by channel.
    bool paged_scales; // They lie in blocks, as the cache does.
} sa_cache;

// Farther than any key, and small enough to add a position to.
#define SA_UNBOUNDED (INT64_MAX / 4)

typedef struct sa_attention {
    sa_view query, out;
    sa_view lse, pse,
        mask; // Each may have no name. The keys are the last dimension of the last two.
    sa_cache keys, values;
    sa_view block_table; // [batch, blocks], or without a name.
    size_t block_size;
    sa_array query_lengths, key_lengths; // With no values, all tokens are valid.
    size_t group;                        // The query heads for each head of the cache.
    float scale;
    // Query i sees the keys from i - before to i + after, or from there plus the difference of the
    // lengths if `ends_aligned`.
    int64_t before, after;
    bool ends_aligned;
} sa_attention;

static inline const sa_view *sa_cache_view(const sa_cache *cache, size_t batch)
{
    return &cache->views[cache->view_count > 1 ? batch : 0];
}

static inline size_t sa_length_of(const sa_array *lengths, size_t batch, int64_t all)
{
    return (size_t)(lengths->count == 0 ? all : lengths->values[lengths->count > 1 ? batch : 0]);
}

static inline size_t sa_key_length(const sa_attention *self, size_t batch)
{
    return sa_length_of(&self->key_lengths, batch,
                        sa_cache_view(&self->keys, batch)->dims[SA_TOKEN]);
}

static inline size_t sa_query_length(const sa_attention *self, size_t batch)
{
    return sa_length_of(&self->query_lengths, batch, self->query.dims[SA_TOKEN]);
}
