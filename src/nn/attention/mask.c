#include "nn/attention/mask.h"

#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "nn/drivers/strided.h"

static size_t clamped(int64_t key, size_t length)
{
    return key < 0 ? 0 : sa_min((size_t)key, length);
}

static sa_key_block window_of(const sa_attention_work *work, size_t token)
{
    const sa_attention *plan = work->plan;
    const int64_t centre =
        (int64_t)token + (plan->ends_aligned ? (int64_t)work->key_length -
                                                   (int64_t)sa_query_length(plan, work->tile.batch)
                                             : 0);
    return (sa_key_block){.first = clamped(centre - plan->before, work->key_length),
                          .end = clamped(centre + plan->after + 1, work->key_length)};
}

sa_key_block sa_attention_window(const sa_attention_work *work)
{
    const size_t last = work->tile.first_token + (work->rows - 1) / work->tile.heads;
    return (sa_key_block){.first = window_of(work, work->tile.first_token).first,
                          .end = window_of(work, last).end};
}

// Returns `bias`, or zeros if the row sees all `count` keys unchanged.
static const float *make_bias(const sa_attention_work *work, float *bias, size_t head, size_t token,
                              size_t start, size_t count)
{
    const sa_view *pse = &work->plan->pse, *mask = &work->plan->mask;
    const sa_key_block window = window_of(work, token);
    if (!pse->name && !mask->name && window.first <= start && window.end >= start + count)
        return work->zeros;
    if (pse->name) {
        const size_t stride = (size_t)pse->strides[SA_CHANNEL];
        const uint8_t *row = sa_attention_element(work->run, pse, work->tile.batch, head, token);
        sa_load_floats(bias, pse->type, row + sa_dtype_bytes(pse->type, start * stride), stride,
                       count);
    } else {
        memset(bias, 0, count * sizeof *bias);
    }
    const uint8_t *left_out =
        mask->name ? sa_attention_element(work->run, mask, work->tile.batch, head, token) : NULL;
    for (size_t j = 0; left_out && j < count; j++)
        bias[j] = left_out[(start + j) * (size_t)mask->strides[SA_CHANNEL]] ? -INFINITY : bias[j];
    for (size_t j = 0; j < count && start + j < window.first; j++)
        bias[j] = -INFINITY;
    for (size_t j = sa_max(window.end, start) - start; j < count; j++)
        bias[j] = -INFINITY;
    return bias;
}

sa_key_block sa_attention_mask_block(sa_attention_work *work, size_t start)
{
    const sa_attention *plan = work->plan;
    const sa_attention_tile *tile = &work->tile;
    const size_t count = sa_min(work->key_length - start, SA_KEY_BLOCK);
    const bool by_head = (plan->pse.name && plan->pse.strides[SA_HEAD]) ||
                         (plan->mask.name && plan->mask.strides[SA_HEAD]);
    sa_key_block block = {start, count, 0};
    size_t fewest = count;
    for (size_t row = 0, token = tile->first_token; row < work->rows; token++) {
        for (size_t head = 0; head < tile->heads; head++, row++) {
            if (head > 0 && !by_head) {
                work->states[row].bias = work->states[row - 1].bias;
                continue;
            }
            const float *bias =
                make_bias(work, work->biases[row], tile->first_head + head, token, start, count);
            const sa_unmasked seen = bias == work->zeros
                                         ? (sa_unmasked){0, (uint32_t)count, (uint32_t)count}
                                         : work->kernels->attention->find_unmasked(bias, count);
            work->states[row].bias = bias;
            block.first = sa_min(block.first, seen.first);
            block.end = sa_max(block.end, seen.end);
            fewest = sa_min(fewest, seen.count);
        }
    }
    block.has_gaps = block.first + fewest < block.end;
    return block;
}
