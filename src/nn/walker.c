#include "nn/walker.h"

#include "base/arith.h"

// Far enough ahead to hide the latency of memory.
enum { PREFETCH_BYTES = 4096 };

// Whether the innermost loop is a contiguous row that is worth a kernel's while, and that starts
// at column 0 on every turn.
static bool suits_kernel(const sa_conversion *conversion, const sa_loop *run)
{
    return run->steps[0] == conversion->dst.item_size &&
           run->steps[1] == conversion->src.item_size && run->count >= SA_WIDEST_BLOCK / 2 &&
           run->count % conversion->period == 0;
}

// A run that the columns cover is one row, and the next loop gives the rows. A longer one is cut.
static void shape_rows(sa_walk *walk)
{
    const sa_conversion *conversion = walk->conversion;
    const sa_loop *run = &walk->nest.loops[0], *next = &walk->nest.loops[1];
    sa_rows *rows = &walk->rows;
    rows->stream = conversion->stream;
    if (run->count <= conversion->width) {
        rows->width = run->count;
        rows->count = next->count;
        rows->dst_step = next->steps[0];
        rows->src_step = next->steps[1];
        walk->rest = 0;
        walk->level = 2;
    } else {
        rows->width = conversion->width;
        rows->count = run->count / rows->width;
        rows->dst_step = rows->width * run->steps[0];
        rows->src_step = rows->width * run->steps[1];
        walk->rest = run->count % rows->width;
        walk->level = 1;
    }
    rows->rows_ahead = sa_div_up(PREFETCH_BYTES, rows->width * run->steps[1]);
}

void sa_walk_init(sa_walk *walk, const sa_conversion *conversion, const size_t *dims)
{
    const sa_spacing *dst = &conversion->dst, *src = &conversion->src;
    walk->conversion = conversion;
    walk->direct = dst->item_values == 1 && src->item_values == 1;
    if (walk->direct) {
        sa_nest_init(&walk->nest, dims, conversion->rank, dst, src);
        walk->direct = suits_kernel(conversion, &walk->nest.loops[0]);
    }
    if (walk->direct) {
        shape_rows(walk);
        return;
    }
    sa_nest_init(&walk->nest, dims, conversion->rank, dst, dst);
    sa_nest_init(&walk->src_nest, dims, conversion->rank, src, src);
    walk->count = 1;
    for (size_t i = 0; i < conversion->rank; i++)
        walk->count *= dims[i];
}

static void run_rows(sa_walk *walk, uint8_t *dst, const uint8_t *src)
{
    const sa_conversion *conversion = walk->conversion;
    sa_rows *rows = &walk->rows;
    rows->dst = dst;
    rows->src = src;
    conversion->kernel(&conversion->recipe, conversion->columns, rows);
    if (walk->rest > 0) {
        sa_rows rest = *rows;
        rest.dst += rows->count * rows->dst_step;
        rest.src += rows->count * rows->src_step;
        rest.count = 1;
        rest.width = walk->rest;
        conversion->kernel(&conversion->recipe, conversion->columns, &rest);
    }
}

static void run_direct(sa_walk *walk, uint8_t *dst, const uint8_t *src)
{
    // A decode step comes here once for each sequence, so even clearing a position shows.
    if (walk->nest.depth == 2 && (walk->level == 2 || walk->nest.loops[1].count == 1)) {
        run_rows(walk, dst, src);
        return;
    }
    sa_odometer position = {0};
    do
        run_rows(walk, dst + position.offsets[0], src + position.offsets[1]);
    while (sa_nest_advance(&walk->nest, walk->level, &position));
}

__attribute__((noinline)) static void run_buffered(const sa_walk *walk, uint8_t *dst, uint8_t *src)
{
    const sa_conversion *conversion = walk->conversion;
    alignas(64) uint8_t gathered[SA_MAX_COLUMNS * 4], converted[SA_MAX_COLUMNS * 4];
    sa_cursor writer = {.nest = &walk->nest, .item_size = conversion->dst.item_size, .data = dst};
    sa_cursor reader = {
        .nest = &walk->src_nest, .item_size = conversion->src.item_size, .data = src};
    sa_rows row = {.count = 1};
    for (size_t done = 0; done < walk->count; done += row.width) {
        row.width = sa_min(walk->count - done, conversion->width);
        size_t dst_items = row.width / conversion->dst.item_values;
        uint8_t *in_place = sa_cursor_borrow(&writer, dst_items);
        row.dst = in_place ? in_place : converted;
        row.src = sa_cursor_read(&reader, gathered, row.width / conversion->src.item_values);
        conversion->kernel(&conversion->recipe, conversion->columns, &row);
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
