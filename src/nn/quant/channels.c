#include "nn/quant/channels.h"

#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "check/check.h"
#include "tensor/cursor.h"

// Kernels have some work to do for each row, so wide rows are faster. But filling a column costs as
// much as converting several values.
enum { LEAST_WIDTH = 2 * SA_WIDEST_BLOCK, VALUES_PER_CHANNEL = 256 };

static size_t width_worth_filling(const size_t *dims, size_t rank, size_t block_count)
{
    size_t values = 1;
    for (size_t i = 0; i < rank; i++)
        values *= dims[i];
    return sa_max(sa_min(values / VALUES_PER_CHANNEL / block_count, SA_MAX_CHANNELS), LEAST_WIDTH);
}

sa_channel_blocks sa_channel_blocks_of(const sa_quant_plan *plan, const size_t *dims, size_t rank)
{
    sa_channel_blocks blocks = {sa_max(plan->scales->count, 1), .per_block = 1, .repeat = 1};
    size_t repeat = 1;
    for (size_t i = plan->channel_axis + 1; i < rank; i++)
        repeat *= dims[i];
    if (blocks.count > 1 && repeat <= SA_MAX_CHANNELS / 2) {
        blocks.per_block = SA_MAX_CHANNELS / repeat;
        blocks.repeat = repeat;
    }
    blocks.wanted_width =
        width_worth_filling(dims, rank, sa_div_up(blocks.count, blocks.per_block));
    return blocks;
}

// Widens `count` elements of the view, from number `first` in row-major order.
static void widen(float *out, const sa_quant_kernels *kernels, const sa_view *view, uint8_t *data,
                  size_t first, size_t count)
{
    sa_nest nest;
    sa_nest_of_views(&nest, view, view);
    sa_cursor cursor = {.nest = &nest, .item_size = sa_dtype_size(view->type), .data = data};
    sa_cursor_seek(&cursor, first);

    uint8_t gathered[SA_MAX_CHANNELS * sizeof(float)];
    sa_quant_params params = {.from = view->type, .formula = SA_UNCHANGED, .to = ACL_FLOAT};
    sa_rows row = {.dst = (uint8_t *)out,
                   .src = sa_cursor_read(&cursor, gathered, count),
                   .count = 1,
                   .width = count};
    kernels->choose (&params)(&params, NULL, &row);
}

// A multiple of the period; if there is room, also of the widest block, so that no row has a tail.
static size_t width_for(size_t period, size_t wanted)
{
    size_t common = sa_min(period & -period, SA_WIDEST_BLOCK);
    size_t width = period * (SA_WIDEST_BLOCK >> __builtin_ctzll(common));
    if (width > SA_MAX_CHANNELS)
        return SA_MAX_CHANNELS - SA_MAX_CHANNELS % period;
    while (2 * width <= wanted)
        width *= 2;
    return width;
}

// Repeats each of `count` values, and then the whole until there are `width`.
static void spread(float *values, size_t count, size_t repeat, size_t width)
{
    for (size_t i = count; repeat > 1 && i-- > 0;)
        for (size_t k = repeat; k-- > 0;)
            values[i * repeat + k] = values[i];
    for (size_t filled = count * repeat; filled < width; filled *= 2)
        memcpy(values + filled, values, sa_min(filled, width - filled) * sizeof *values);
}

size_t sa_channel_blocks_fill(const sa_channel_blocks *blocks, sa_channel_params *channels,
                              const sa_quant_kernels *kernels, const sa_quant_plan *plan,
                              const sa_op_run *run, size_t first, size_t count)
{
    size_t repeat = blocks->repeat, width = width_for(count * repeat, blocks->wanted_width);
    widen(channels->scale, kernels, plan->scales, sa_op_data(run, plan->scales), first, count);
    spread(channels->scale, count, repeat, width);
    if (plan->offsets->name) {
        widen(channels->offset, kernels, plan->offsets, sa_op_data(run, plan->offsets), first,
              count);
        spread(channels->offset, count, repeat, width);
    } else {
        channels->offset[0] = -0.0F;
        spread(channels->offset, 1, 1, width);
    }
    kernels->prepare(channels, plan->params.formula, width);
    return width;
}

void sa_channel_scales_review(const sa_quant_kernels *kernels, const sa_quant_plan *plan,
                              const sa_op_run *run)
{
    // A block of zeros may rightly have been given a scale of 0, which only dequantising can bear.
    const bool bears_zero = !sa_dtype_in(plan->params.from, SA_FLOAT_TYPES);
    float scales[SA_MAX_CHANNELS];
    for (size_t first = 0, count; first < plan->scales->count; first += count) {
        count = sa_min(SA_MAX_CHANNELS, plan->scales->count - first);
        widen(scales, kernels, plan->scales, sa_op_data(run, plan->scales), first, count);
        for (size_t i = 0; i < count; i++) {
            if (isfinite(scales[i]) && (scales[i] != 0 || bears_zero))
                continue;
            sa_check_note(SA_SUSPICIOUS,
                          "every value of that channel is lost; where a block is all zeros, or its "
                          "scale under- or overflows, clamp the scale",
                          "%s[%zu] is %g", plan->scales->name, first + i, scales[i]);
            return;
        }
    }
}
