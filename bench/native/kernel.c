// A decode step's kernel alone: no checks, plan, task or stream, and the scales already widened.
#include <string.h>

#include "acl/acl_base.h"
#include "base/settings.h"
#include "kernels/quant.h"
#include "repeat.h"

typedef struct job {
    const scatter_work *work;
    bool stream;
    sa_recipe recipe;
    sa_quant_kernel *kernel;
    sa_columns columns;
} job;

static sa_recipe recipe_of(const scatter_work *work)
{
    const int type = work->cache.type;
    return (sa_recipe){
        .from = work->updates.type == ACL_BF16 ? SA_BF16 : SA_F16,
        .formula = SA_DIVIDE_ADD,
        .to = type == ACL_INT8            ? SA_I8
              : type == ACL_FLOAT8_E4M3FN ? SA_E4M3
              : type == ACL_FLOAT8_E5M2   ? SA_E5M2
                                          : SA_HIF8,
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
                    .stream = self->stream};
    for (int64_t i = 0; i < cache->shape[0]; i++) {
        rows.dst = (uint8_t *)cache->data + i * cache->strides[0] + starts[i] * cache->strides[2];
        rows.src = (const uint8_t *)updates->data + 2 * i * updates->strides[0];
        self->kernel(&self->recipe, &self->columns, &rows);
    }
    if (self->stream)
        sa_stream_fence();
    return true;
}

static double time_kernel(const scatter_work *work, batch run, bool stream)
{
    sa_quant_kernels kernels;
    sa_quant_kernels_init(&kernels, sa_settings_get()->isa);
    job self = {.work = work, .stream = stream, .recipe = recipe_of(work)};
    self.kernel = kernels.choose(&self.recipe);
    const size_t width = work->cache.shape[3];
    memcpy(self.columns.scale, work->float_scales, width * sizeof(float));
    memcpy(self.columns.offset, work->float_zero_points, width * sizeof(float));
    kernels.prepare(&self.columns, SA_DIVIDE_ADD, width);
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
