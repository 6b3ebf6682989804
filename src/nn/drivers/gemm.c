// Each thread packs a chunk of the rows of x, and multiplies it by one panel of weights after
// another.
#include "nn/drivers/gemm.h"

#include <string.h>

#include "base/arith.h"
#include "base/pool.h"
#include "kernels/kernels.h"

enum { CHUNK_ROWS = 516, ITEMS_PER_WORKER = 4 }; // A chunk is whole tiles on every ISA.

typedef struct layout {
    size_t packed_at, row_at, panel_at, buffer_at, results_at; // They follow `packed_chunk`.
    size_t size;
} layout;

typedef struct gemm_job {
    const sa_gemm *gemm;
    layout layout;
    size_t chunk_rows;
    size_t chunks, ranges, range_columns; // For each batch; for each chunk; in each range.
} gemm_job;

static bool is_direct(const sa_gemm *gemm)
{
    return !gemm->needs_packing && sa_matmul_can_be_direct(gemm->rows, gemm->length);
}

static layout layout_of(const sa_gemm *gemm)
{
    const size_t length = sa_min(gemm->length, PTRDIFF_MAX), pitch = sa_matmul_pitch(length);
    const size_t rows = sa_min(gemm->rows, CHUNK_ROWS);
    layout self;
    sa_plan parts = {0};
    sa_plan_add_scratch(&parts, 1, sizeof(size_t));
    self.packed_at = sa_plan_add_scratch(&parts, pitch, rows * sizeof(float));
    self.row_at = sa_plan_add_scratch(&parts, pitch, sizeof(float));
    self.panel_at = sa_plan_add_scratch(&parts, gemm->panel_bytes, 1);
    self.buffer_at =
        sa_plan_add_scratch(&parts, is_direct(gemm) ? 0 : sa_matmul_buffer_rows(rows, length),
                            SA_MATMUL_WIDEST_TILE * sizeof(float));
    self.results_at = sa_plan_add_scratch(&parts, rows * SA_GEMM_PANEL, sizeof(float));
    self.size = parts.scratch;
    return self;
}

void sa_gemm_plan(sa_plan *plan, const sa_gemm *gemm)
{
    // A weight's two bytes take about as long as eight multiply-adds.
    size_t weights =
        sa_mul_saturating(sa_mul_saturating(gemm->batches, gemm->columns), gemm->length);
    plan->cost = sa_add_saturating(plan->cost, sa_mul_saturating(weights, 2 + gemm->rows / 4));
    plan->scratch = sa_max(plan->scratch, layout_of(gemm).size);
}

// The number of the chunk that a thread has packed, or SIZE_MAX.
static size_t *packed_chunk(const sa_gemm *gemm, unsigned worker)
{
    return sa_op_scratch(gemm->run, worker);
}

static void multiply_panel(const gemm_job *job, uint8_t *scratch, size_t batch, size_t first_row,
                           const sa_packed_rows *x, size_t first, size_t count)
{
    const sa_gemm *gemm = job->gemm;
    const layout *at = &job->layout;
    float *results = (float *)(scratch + at->results_at);
    if (gemm->length > 0) {
        sa_weights weights = gemm->weights(gemm, batch, first, count, scratch + at->panel_at);
        if (!weights.prefetch)
            weights.prefetch = weights.data;
        sa_kernels_get()->matmul->multiply(results, SA_GEMM_PANEL, x, &weights,
                                           (float *)(scratch + at->buffer_at));
    } else {
        memset(results, 0, x->count * SA_GEMM_PANEL * sizeof *results);
    }
    for (size_t i = 0; i < x->count; i++)
        gemm->store(gemm, batch, first_row + i, first, count, results + i * SA_GEMM_PANEL);
}

static void run_item(void *context, size_t item, unsigned worker)
{
    const gemm_job *job = context;
    const sa_gemm *gemm = job->gemm;
    const layout *at = &job->layout;
    uint8_t *scratch = sa_op_scratch(gemm->run, worker);
    const size_t chunk = item / job->ranges, batch = chunk / job->chunks;
    const size_t first_row = chunk % job->chunks * job->chunk_rows;
    const sa_packed_rows x = {(float *)(scratch + at->packed_at),
                              sa_min(job->chunk_rows, gemm->rows - first_row), gemm->length,
                              is_direct(gemm)};
    for (size_t i = 0; *packed_chunk(gemm, worker) != chunk && x.length > 0 && i < x.count; i++)
        sa_kernels_get()->matmul->pack(
            &x, i, gemm->row(gemm, batch, first_row + i, (float *)(scratch + at->row_at)));
    *packed_chunk(gemm, worker) = chunk;
    const size_t start = item % job->ranges * job->range_columns,
                 end = sa_min(start + job->range_columns, gemm->columns);
    for (size_t first = start; first < end; first += SA_GEMM_PANEL)
        multiply_panel(job, scratch, batch, first_row, &x, first,
                       sa_min(end - first, SA_GEMM_PANEL));
}

// The columns of one item of work.
static size_t range_columns(const sa_gemm *gemm, size_t workers, size_t chunks)
{
    const size_t panels = sa_div_up(gemm->columns, SA_GEMM_PANEL);
    if (workers == 1)
        return gemm->columns;
    if (!is_direct(gemm))
        return sa_div_up(panels, sa_div_up(workers * ITEMS_PER_WORKER, chunks)) * SA_GEMM_PANEL;
    // A panel prefetches one of its own size, so all are alike, and each thread gets as many.
    const size_t sharers = sa_div_up(workers, chunks),
                 ranges = sa_div_up(panels, sharers) * sharers;
    return sa_div_up(sa_div_up(gemm->columns, ranges), 4) * 4;
}

void sa_gemm_run(const sa_gemm *gemm)
{
    if (gemm->batches == 0 || gemm->rows == 0 || gemm->columns == 0)
        return;
    const unsigned workers = gemm->run->workers;
    gemm_job job = {gemm, layout_of(gemm)};
    // Threads that share a chunk each pack it, so a tall product is split by rows.
    const size_t parts =
        sa_max(sa_div_up(gemm->rows, CHUNK_ROWS), gemm->rows > gemm->columns ? workers : 1);
    job.chunk_rows = sa_min(sa_div_up(sa_div_up(gemm->rows, parts), 6) * 6, gemm->rows);
    job.chunks = sa_div_up(gemm->rows, job.chunk_rows);
    const size_t chunks = gemm->batches * job.chunks;
    job.range_columns = range_columns(gemm, workers, chunks);
    job.ranges = sa_div_up(gemm->columns, job.range_columns);
    for (unsigned worker = 0; worker < workers; worker++)
        *packed_chunk(gemm, worker) = SIZE_MAX;
    sa_pool_run(workers, chunks * job.ranges, run_item, &job);
}
