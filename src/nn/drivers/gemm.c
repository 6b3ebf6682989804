// Each thread packs a chunk of the rows of x, and multiplies it by one panel of weights after
// another, a block of rows at a time.
#include "nn/drivers/gemm.h"

#include <string.h>

#include "base/arith.h"
#include "base/pool.h"
#include "kernels/kernels.h"

enum {
    BLOCK_FLOATS = 64 << 10, // A block stays in the second-level cache.
    CHUNK_FLOATS = 1 << 20,
    LEAST_BLOCK_ROWS = 24,
    ITEMS_PER_WORKER = 4,
};

typedef struct layout {
    size_t pitch, block_rows, chunk_rows;
    size_t packed_at, row_at, panel_at, results_at; // In the scratch memory, after `packed_chunk`.
    size_t size;
} layout;

typedef struct gemm_job {
    const sa_gemm *gemm;
    layout layout;
    size_t chunks, ranges, range_columns; // For each batch; for each chunk; in each range.
} gemm_job;

static layout layout_of(const sa_gemm *gemm)
{
    layout self = {.pitch = sa_matmul_pitch(sa_min(gemm->length, PTRDIFF_MAX))};
    // Blocks are whole tiles on every ISA.
    self.block_rows =
        sa_min(sa_max(BLOCK_FLOATS / self.pitch / 6 * 6, LEAST_BLOCK_ROWS), SA_MATMUL_MAX_ROWS);
    self.chunk_rows = sa_min(
        sa_max(CHUNK_FLOATS / self.pitch / self.block_rows, 1) * self.block_rows, gemm->rows);
    sa_plan parts = {0};
    sa_plan_add_scratch(&parts, 1, sizeof(size_t));
    self.packed_at = sa_plan_add_scratch(&parts, self.pitch, self.chunk_rows * sizeof(float));
    self.row_at = sa_plan_add_scratch(&parts, self.pitch, sizeof(float));
    self.panel_at = sa_plan_add_scratch(&parts, gemm->panel_bytes, 1);
    self.results_at = sa_plan_add_scratch(
        &parts, sa_min(self.block_rows, gemm->rows) * SA_GEMM_PANEL, sizeof(float));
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
                           size_t rows, size_t first, size_t count)
{
    const sa_gemm *gemm = job->gemm;
    const layout *at = &job->layout;
    const float *packed = (const float *)(scratch + at->packed_at);
    float *results = (float *)(scratch + at->results_at);
    sa_weights weights = {0};
    if (gemm->length > 0)
        weights = gemm->weights(gemm, batch, first, count, scratch + at->panel_at);
    if (!weights.prefetch)
        weights.prefetch = weights.data;
    for (size_t done = 0, part; done < rows; done += part) {
        part = sa_min(rows - done, at->block_rows);
        if (gemm->length > 0)
            sa_kernels_get()->matmul->multiply(results, SA_GEMM_PANEL, packed + done * at->pitch,
                                               part, &weights, gemm->length);
        else
            memset(results, 0, part * SA_GEMM_PANEL * sizeof *results);
        for (size_t i = 0; i < part; i++)
            gemm->store(gemm, batch, first_row + done + i, first, count,
                        results + i * SA_GEMM_PANEL);
    }
}

static void run_item(void *context, size_t item, unsigned worker)
{
    const gemm_job *job = context;
    const sa_gemm *gemm = job->gemm;
    const layout *at = &job->layout;
    uint8_t *scratch = sa_op_scratch(gemm->run, worker);
    const size_t chunk = item / job->ranges, batch = chunk / job->chunks;
    const size_t first_row = chunk % job->chunks * at->chunk_rows,
                 rows = sa_min(at->chunk_rows, gemm->rows - first_row);
    for (size_t i = 0; *packed_chunk(gemm, worker) != chunk && gemm->length > 0 && i < rows; i++)
        sa_kernels_get()->matmul->pack(
            (float *)(scratch + at->packed_at) + i * at->pitch,
            gemm->row(gemm, batch, first_row + i, (float *)(scratch + at->row_at)), gemm->length);
    *packed_chunk(gemm, worker) = chunk;
    const size_t start = item % job->ranges * job->range_columns,
                 end = sa_min(start + job->range_columns, gemm->columns);
    for (size_t first = start; first < end; first += SA_GEMM_PANEL)
        multiply_panel(job, scratch, batch, first_row, rows, first,
                       sa_min(end - first, SA_GEMM_PANEL));
}

void sa_gemm_run(const sa_gemm *gemm)
{
    if (gemm->batches == 0 || gemm->rows == 0 || gemm->columns == 0)
        return;
    const unsigned workers = gemm->run->workers;
    gemm_job job = {gemm, layout_of(gemm)};
    const size_t wanted = workers == 1 ? 1 : workers * ITEMS_PER_WORKER;
    // Threads that share a chunk each pack it, so a tall product is split by rows.
    if (gemm->rows > gemm->columns)
        job.layout.chunk_rows = sa_min(
            job.layout.chunk_rows, sa_div_up(sa_div_up(gemm->rows, wanted), job.layout.block_rows) *
                                       job.layout.block_rows);
    job.chunks = sa_div_up(gemm->rows, job.layout.chunk_rows);
    const size_t chunks = gemm->batches * job.chunks;
    job.range_columns = sa_div_up(sa_div_up(gemm->columns, sa_div_up(wanted, chunks)), 4) * 4;
    job.ranges = sa_div_up(gemm->columns, job.range_columns);
    for (unsigned worker = 0; worker < workers; worker++)
        *packed_chunk(gemm, worker) = SIZE_MAX;
    sa_pool_run(workers, chunks * job.ranges, run_item, &job);
}
