// Splits a plan into tiles, and distributes them to threads.
//
// A tile is one row of the scatter, one block of channels, and one piece of the split dimension.
// Its destination decides which item of the pool owns it, so each byte has one writer. That item
// visits the rows in order, and where targets overlap the later one wins.
#include "nn/quant/driver.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/pool.h"
#include "check/check.h"
#include "kernels/kernels.h"
#include "nn/quant/channels.h"
#include "nn/quant/targets.h"
#include "nn/quant/walker.h"
#include "tensor/dtype.h"

enum {
    BYTES_PER_ITEM = 256 << 10,
    MAX_ITEMS = 1024,
    LEAST_PIECE = 4096, // In values. A smaller tile would not repay the cost of calling a kernel.
    // An output of this size has left the caches before anybody reads it.
    NON_TEMPORAL_FROM_BYTES = 8 << 20,
    UNSPLIT = 63, // As a piece_shift.
};

typedef struct job {
    const sa_quant_plan *plan;
    const sa_op_run *run;
    uint8_t *dst, *src;
    sa_quant_kernels kernels;
    sa_converter converter; // Without its columns.
    sa_targets targets;
    sa_channel_blocks blocks;
    size_t dims[SA_MAX_VIEW_RANK]; // Of one row.
    size_t items;                  // A power of two.
    size_t split_axis;
    unsigned piece_shift; // Pieces start at multiples of this power of two in the destination.
    size_t pieces_per_row;
} job;

// What one item of the pool has prepared.
typedef struct worker {
    const job *job;
    size_t item;
    size_t dims[SA_MAX_VIEW_RANK]; // Of the tile that `walk` is for.
    bool filled;                   // The channel parameters are those of the current block.
    sa_converter converter;
    sa_walk walk;
    sa_channel_params channels;
} worker;

// The view that has one element for each value that is converted.
static const sa_view *unpacked_view(const sa_quant_plan *plan)
{
    return plan->params.from == ACL_INT4 ? plan->dst : plan->src;
}

// Copies, in place of a kernel. The parameters give only the size of an element.
static void copy_rows(const sa_quant_params *params, const sa_channel_params *channels,
                      const sa_rows *rows)
{
    (void)channels;
    for (size_t row = 0; row < rows->count; row++)
        memmove(rows->dst + row * rows->dst_step, rows->src + row * rows->src_step,
                sa_dtype_bytes(params->from, rows->width));
}

static size_t offset_of(const sa_byte_strides *strides, size_t rank, size_t axis, size_t position)
{
    bool packed = strides->item_values > 1 && axis + 1 == rank;
    return (packed ? position / strides->item_values : position) * strides->steps[axis];
}

static void start_block(worker *self, size_t first)
{
    const job *work = self->job;
    sa_converter *converter = &self->converter;
    size_t count = sa_min(work->blocks.per_block, work->blocks.count - first);
    if (work->blocks.count > 1)
        self->dims[work->plan->channel_axis] = count;
    if (converter->kernel != copy_rows) {
        converter->period = count * work->blocks.repeat;
        converter->width = sa_channel_blocks_fill(&work->blocks, &self->channels, &work->kernels,
                                                  work->plan, work->run, first, count);
    }
    sa_walk_init(&self->walk, converter, self->dims);
    self->filled = true;
}

// Converts the pieces of a row that this item owns. `number` is that of the row's destination.
static void convert_pieces(worker *self, size_t first_channel, size_t number, size_t origin,
                           uint8_t *dst, uint8_t *src)
{
    const job *work = self->job;
    const sa_converter *converter = &self->converter;
    size_t axis = work->split_axis, end = origin + work->dims[axis];
    size_t piece = origin >> work->piece_shift, last = (end - 1) >> work->piece_shift;
    piece += (self->item - number * work->pieces_per_row - piece) & (work->items - 1);
    for (; piece <= last; piece += work->items) {
        if (!self->filled)
            start_block(self, first_channel);
        size_t from = sa_max(piece << work->piece_shift, origin) - origin;
        size_t to = sa_min((piece + 1) << work->piece_shift, end) - origin;
        if (work->piece_shift != UNSPLIT && self->dims[axis] != to - from) {
            self->dims[axis] = to - from;
            sa_walk_init(&self->walk, converter, self->dims);
        }
        sa_walk_run(&self->walk, dst + offset_of(&converter->dst, converter->rank, axis, from),
                    src + offset_of(&converter->src, converter->rank, axis, from));
    }
}

static void convert_block(worker *self, size_t block)
{
    const job *work = self->job;
    const sa_quant_plan *plan = work->plan;
    const sa_byte_strides *dst = &work->converter.dst, *src = &work->converter.src;
    size_t rank = work->converter.rank, first = block * work->blocks.per_block;
    uint8_t *dst_block = work->dst + offset_of(dst, rank, plan->channel_axis, first);
    uint8_t *src_block = work->src + offset_of(src, rank, plan->channel_axis, first);
    self->filled = false;
    for (size_t row = 0; row < work->targets.rows; row++) {
        sa_target target;
        if (!sa_targets_get(&work->targets, row, &target))
            continue;
        size_t batch = (size_t)target.batch, start = (size_t)target.start;
        convert_pieces(self, first, block * work->targets.rows + batch,
                       work->split_axis == plan->scatter_axis ? start : 0,
                       dst_block + batch * dst->steps[0] + start * dst->steps[plan->scatter_axis],
                       src_block + row * src->steps[0]);
    }
}

static void convert_item(void *context, size_t item, unsigned thread)
{
    (void)thread;
    const job *work = context;
    worker self; // The channel parameters are left uninitialised, since clearing them is slow.
    self.job = work;
    self.item = item;
    memcpy(self.dims, work->dims, sizeof self.dims);
    self.converter = work->converter;
    self.converter.channels = &self.channels;
    for (size_t block = 0; block * work->blocks.per_block < work->blocks.count; block++)
        convert_block(&self, block);
    if (work->converter.non_temporal)
        sa_store_fence();
}

// A piece must leave the pattern of the columns whole.
static bool may_split(const job *work, size_t axis)
{
    size_t channel_axis = work->plan->channel_axis;
    return work->blocks.count == 1 || axis < channel_axis ||
           (axis > channel_axis && work->blocks.per_block == 1);
}

// Cuts rows into about `wanted` pieces, along the outermost dimension that is long enough, or else
// along the longest.
static void choose_split(job *work, size_t wanted, size_t tile_values)
{
    size_t longest = 1;
    wanted = sa_min(wanted, tile_values / LEAST_PIECE);
    for (size_t axis = 0; axis < work->converter.rank && longest < wanted; axis++) {
        if (may_split(work, axis) && work->dims[axis] > longest) {
            longest = work->dims[axis];
            work->split_axis = axis;
        }
    }
    if (longest == 1)
        return;
    // Along the last dimension, pieces hold whole blocks and whole packed items.
    size_t least = work->split_axis + 1 == work->converter.rank ? 4 * SA_WIDEST_BLOCK : 1;
    work->piece_shift = 63 - (unsigned)__builtin_clzll(sa_max(longest / wanted, least));
    work->pieces_per_row = ((longest - 1) >> work->piece_shift) + 1;
}

static void share_out(job *work, unsigned workers, size_t cost)
{
    size_t block_count = sa_div_up(work->blocks.count, work->blocks.per_block);
    size_t tiles = block_count * work->targets.rows;
    size_t tile_values = unpacked_view(work->plan)->count / tiles;
    // Every item examines every tile, so small tiles allow only few items.
    size_t most = sa_min(sa_min(cost / BYTES_PER_ITEM, tile_values / 64), MAX_ITEMS);
    while (work->items < workers || 2 * work->items <= sa_min(most, 32 * (size_t)workers))
        work->items *= 2;
    // Indices that name the batch may send every row to the same one.
    choose_split(work, sa_div_up(work->items, work->targets.names_batch ? block_count : tiles),
                 tile_values);
}

static void describe(job *work)
{
    const sa_quant_plan *plan = work->plan;
    const sa_view *shape = unpacked_view(plan), *dst = plan->dst;
    sa_converter *converter = &work->converter;
    converter->params = plan->params;
    converter->dst = sa_byte_strides_of(dst, plan->params.to == ACL_INT4);
    converter->src = sa_byte_strides_of(plan->src, plan->params.from == ACL_INT4);
    converter->rank = sa_max(shape->rank, 1);
    // A scatter's rows are next read with the whole cache, so the cache's size decides on non-
    // temporal stores.
    converter->non_temporal =
        work->targets.indices || dst->count * converter->dst.item_size >= NON_TEMPORAL_FROM_BYTES;
    for (size_t i = 0; i < shape->rank; i++)
        work->dims[i] = (size_t)shape->dims[i];
    if (work->targets.indices || shape->rank == 0)
        work->dims[0] = 1;
    work->blocks = sa_channel_blocks_of(plan, work->dims, converter->rank);

    if (plan->scales->name) {
        work->kernels = *sa_kernels_get()->quant;
        converter->kernel = work->kernels.choose(&plan->params);
    } else {
        converter->kernel = copy_rows;
        converter->period = 1;
        converter->width = SA_MAX_CHANNELS;
    }
}

static void note_targets(const job *work)
{
    const sa_quant_plan *plan = work->plan;
    const int64_t length = plan->src->dims[plan->scatter_axis];
    sa_target target;
    for (size_t row = 0; row < work->targets.rows && sa_targets_get(&work->targets, row, &target);
         row++) {
        sa_view part = sa_view_slice(plan->dst, 0, target.batch, 1);
        part = sa_view_slice(&part, plan->scatter_axis, target.start, length);
        sa_op_note_part(work->run, &part, false);
        sa_accesses_add_scatter_row(work->run->accesses, row, target.batch, target.start, length);
    }
}

static aclError run_plan(const sa_op_run *run)
{
    const sa_quant_plan *plan = run->plan->state;
    job work = {.plan = plan,
                .run = run,
                .dst = sa_op_data(run, plan->dst),
                .src = sa_op_data(run, plan->src),
                .items = 1,
                .piece_shift = UNSPLIT,
                .pieces_per_row = 1};
    work.targets = sa_targets_of(plan, plan->indices->name ? sa_op_data(run, plan->indices) : NULL);
    SA_TRY(sa_targets_check(&work.targets, plan));
    describe(&work);
    if (sa_check_on() && plan->scales->name)
        sa_channel_scales_review(&work.kernels, plan, run);
    if (run->workers == 1) {
        convert_item(&work, 0, 0);
    } else {
        share_out(&work, run->workers, run->plan->cost);
        sa_pool_run(run->workers, work.items, convert_item, &work);
    }
    if (run->accesses)
        note_targets(&work);
    return ACL_SUCCESS;
}

const sa_driver sa_quant_driver = {sizeof(sa_quant_plan), run_plan};

sa_quant_plan *sa_quant_begin(sa_plan *plan, const sa_quant_plan *views)
{
    static const sa_view absent;
    sa_quant_plan *self = plan->state;
    *self = *views;
    self->scales = views->scales ? views->scales : &absent;
    self->offsets = views->offsets ? views->offsets : &absent;
    self->indices = views->indices ? views->indices : &absent;
    self->params.from = self->src->type;
    self->params.to = self->dst->type;
    size_t values =
        self->indices->name ? self->src->count : sa_max(self->src->count, self->dst->count);
    plan->cost =
        sa_mul_saturating(values, sa_dtype_size(self->dst->type) + sa_dtype_size(self->src->type));
    plan->is_empty |= self->src->count == 0;
    return self;
}
