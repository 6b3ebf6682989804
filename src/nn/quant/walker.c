#include "nn/quant/walker.h"

#include "base/arith.h"

// Far enough ahead to hide the latency of memory.
enum { PREFETCH_BYTES = 4096 };

// Whether the innermost loop is a contiguous row that is long enough for a kernel, and that starts
// at column 0 in every iteration.
static bool suits_kernel(const sa_converter *converter, const sa_loop *run)
{
    return run->steps[0] == converter->dst.item_size && run->steps[1] == converter->src.item_size &&
           run->count >= SA_WIDEST_BLOCK / 2 && run->count % converter->period == 0;
}

// A run that the columns cover is one row, and the next loop gives the rows. A longer one is cut.
static void shape_rows(sa_walk *walk)
{
    const sa_converter *converter = walk->converter;
    const sa_loop *run = &walk->nest.loops[0], *next = &walk->nest.loops[1];
    sa_rows *rows = &walk->rows;
    rows->non_temporal = converter->non_temporal;
    if (run->count <= converter->width) {
        rows->width = run->count;
        rows->count = next->count;
        rows->dst_step = next->steps[0];
        rows->src_step = next->steps[1];
        walk->rest = 0;
        walk->level = 2;
    } else {
        rows->width = converter->width;
        rows->count = run->count / rows->width;
        rows->dst_step = rows->width * run->steps[0];
        rows->src_step = rows->width * run->steps[1];
        walk->rest = run->count % rows->width;
        walk->level = 1;
    }
    rows->rows_ahead = sa_div_up(PREFETCH_BYTES, rows->width * run->steps[1]);
}

void sa_walk_init(sa_walk *walk, const sa_converter *converter, const size_t *dims)
{
    const sa_byte_strides *dst = &converter->dst, *src = &converter->src;
    walk->converter = converter;
    walk->direct = dst->item_values == 1 && src->item_values == 1;
    if (walk->direct) {
        sa_nest_init(&walk->nest, dims, converter->rank, dst, src);
        walk->direct = suits_kernel(converter, &walk->nest.loops[0]);
    }
    if (walk->direct) {
        shape_rows(walk);
        return;
    }
    sa_nest_init(&walk->nest, dims, converter->rank, dst, dst);
    sa_nest_init(&walk->src_nest, dims, converter->rank, src, src);
    walk->count = 1;
    for (size_t i = 0; i < converter->rank; i++)
        walk->count *= dims[i];
}

static void run_rows(sa_walk *walk, uint8_t *dst, const uint8_t *src)
{
    const sa_converter *converter = walk->converter;
    sa_rows *rows = &walk->rows;
    rows->dst = dst;
    rows->src = src;
    converter->kernel(&converter->params, converter->channels, rows);
    if (walk->rest > 0) {
        sa_rows rest = *rows;
        rest.dst += rows->count * rows->dst_step;
        rest.src += rows->count * rows->src_step;
        rest.count = 1;
        rest.width = walk->rest;
        converter->kernel(&converter->params, converter->channels, &rest);
    }
}

static void run_direct(sa_walk *walk, uint8_t *dst, const uint8_t *src)
{
    // A decode step comes here once for each sequence, so this path avoids the cost of zeroing an
    // N-d index.
    if (walk->nest.depth == 2 && (walk->level == 2 || walk->nest.loops[1].count == 1)) {
        run_rows(walk, dst, src);
        return;
    }
    sa_nd_index position = {0};
    do
        run_rows(walk, dst + position.offsets[0], src + position.offsets[1]);
    while (sa_nest_advance(&walk->nest, walk->level, &position));
}

__attribute__((noinline)) static void run_buffered(const sa_walk *walk, uint8_t *dst, uint8_t *src)
{
    const sa_converter *converter = walk->converter;
    alignas(64) uint8_t gathered[SA_MAX_CHANNELS * 4], converted[SA_MAX_CHANNELS * 4];
    sa_cursor writer = {.nest = &walk->nest, .item_size = converter->dst.item_size, .data = dst};
    sa_cursor reader = {
        .nest = &walk->src_nest, .item_size = converter->src.item_size, .data = src};
    sa_rows row = {.count = 1};
    for (size_t done = 0; done < walk->count; done += row.width) {
        row.width = sa_min(walk->count - done, converter->width);
        size_t dst_items = row.width / converter->dst.item_values;
        uint8_t *in_place = sa_cursor_borrow(&writer, dst_items);
        row.dst = in_place ? in_place : converted;
        row.src = sa_cursor_read(&reader, gathered, row.width / converter->src.item_values);
        converter->kernel(&converter->params, converter->channels, &row);
        if (!in_place)
            sa_cursor_write(&writer, converted, dst_items);
    }
}

void sa_walk_run(sa_walk *walk, uint8_t *dst, uint8_t *src)
{
    if (walk->direct)
        run_direct(walk, dst, src);
    else
        run_buffered(walk, dst, src);
}
