// Splits attention into tiles for the thread pool.
#include "nn/attention/driver.h"

#include "base/arith.h"
#include "base/pool.h"
#include "nn/attention/cache.h"
#include "nn/attention/tile.h"

typedef struct tiling {
    const sa_op_run *run;
    size_t heads, tokens;           // Of a whole tile.
    size_t head_tiles, token_tiles; // For each head of the cache.
} tiling;

// `parts` asks for at least so many tiles for each head of the cache.
static tiling tiling_of(const sa_attention *plan, size_t parts)
{
    const size_t tokens = sa_max((size_t)plan->query.dims[SA_TOKEN], 1);
    tiling self = {.heads = sa_min(plan->group, SA_ATTENTION_TILE_ROWS)};
    self.tokens = sa_max(1, sa_min(SA_ATTENTION_TILE_ROWS / self.heads, sa_div_up(tokens, parts)));
    self.token_tiles = sa_div_up(tokens, self.tokens);
    self.heads = sa_min(self.heads, sa_div_up(plan->group, sa_div_up(parts, self.token_tiles)));
    self.head_tiles = sa_div_up(plan->group, self.heads);
    return self;
}

static size_t cache_heads(const sa_attention *plan)
{
    return (size_t)plan->query.dims[SA_HEAD] / plan->group;
}

static void run_item(void *context, size_t item, unsigned worker)
{
    const tiling *self = context;
    const sa_attention *plan = self->run->plan->state;
    // Under a causal mask the last queries take longest, so they go first.
    const size_t token = (self->token_tiles - 1 - item % self->token_tiles) * self->tokens;
    item /= self->token_tiles;
    const size_t in_group = item % self->head_tiles * self->heads;
    item /= self->head_tiles;
    const sa_attention_tile tile = {
        item / cache_heads(plan), item % cache_heads(plan) * plan->group + in_group,
        sa_min(self->heads, plan->group - in_group), token,
        sa_min(self->tokens, (size_t)plan->query.dims[SA_TOKEN] - token)};
    sa_attention_run_tile(self->run, tile, sa_op_scratch(self->run, worker));
}

static aclError run_attention(const sa_op_run *run)
{
    const sa_attention *plan = run->plan->state;
    SA_TRY(sa_cache_check(run));
    const size_t heads = (size_t)plan->query.dims[SA_BATCH] * cache_heads(plan);
    tiling self = tiling_of(plan, sa_div_up(run->workers, heads));
    self.run = run;
    sa_pool_run(run->workers, heads * self.head_tiles * self.token_tiles, run_item, &self);
    return ACL_SUCCESS;
}

const sa_driver sa_attention_driver = {sizeof(sa_attention), run_attention};

void sa_attention_plan_work(sa_plan *whole, size_t longest)
{
    const sa_attention *plan = whole->state;
    const tiling largest = tiling_of(plan, 1);
    whole->scratch = sa_attention_tile_scratch(largest.heads * largest.tokens,
                                               (size_t)plan->query.dims[SA_CHANNEL]);
    whole->cost = sa_mul_saturating(plan->query.count, sa_add_saturating(longest, 4));
}
