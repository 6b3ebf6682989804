// A decode step's kernel alone: no checks, plan, task or stream, and the scales already widened.
#include <string.h>

#include "acl/acl_base.h"
#include "kernels/kernels.h"
#include "repeat.h"

typedef struct job {
    const scatter_work *work;
    bool non_temporal;
    sa_quant_params params;
    sa_quant_kernel *kernel;
    sa_channel_params channels;
} job;

static sa_quant_params params_of(const scatter_work *work)
{
    return (sa_quant_params){
        .from = work->updates.type,
        .formula = SA_DIVIDE_ADD,
        .to = work->cache.type,
        .rounding = strcmp(work->round_mode, "hybrid") == 0 ? SA_HYBRID : SA_NEAREST,
    };
}

// One token for each sequence, whose heads are the kernel's rows.
static bool step(const void *context, turn part)
{
    const job *self = context;
    const view *cache = &self->work->cache, *updates = &self->work->updates;
    const int64_t *starts = self->work->schedule + part.call % self->work->steps * cache->shape[0];
    sa_rows rows = {.dst_step = cache->strides[1],
                    .src_step = 2 * updates->strides[1],
                    .count = cache->shape[1],
                    .width = cache->shape[3],
                    .rows_ahead = 8,
                    .non_temporal = self->non_temporal};
    for (int64_t i = 0; i < cache->shape[0]; i++) {
        rows.dst = (uint8_t *)cache->data + i * cache->strides[0] + starts[i] * cache->strides[2];
        rows.src = (const uint8_t *)updates->data + 2 * i * updates->strides[0];
        self->kernel(&self->params, &self->channels, &rows);
    }
    if (self->non_temporal)
        sa_store_fence();
    return true;
}

static double time_kernel(const scatter_work *work, batch run, bool non_temporal)
{
    const sa_quant_kernels kernels = *sa_kernels_get()->quant;
    job self = {.work = work, .non_temporal = non_temporal, .params = params_of(work)};
    self.kernel = kernels.choose(&self.params);
    const size_t width = work->cache.shape[3];
    memcpy(self.channels.scale, work->float_scales, width * sizeof(float));
    memcpy(self.channels.offset, work->float_zero_points, width * sizeof(float));
    kernels.prepare(&self.channels, SA_DIVIDE_ADD, width);
    return repeat(step, &self, run);
}

double time_kernel_streaming(const scatter_work *work, batch run)
{
    return time_kernel(work, run, true);
}

double time_kernel_ordinary(const scatter_work *work, batch run)
{
    return time_kernel(work, run, false);
}
