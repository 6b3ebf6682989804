#include "nn/drivers/product.h"

#include <math.h>

#include "base/arith.h"
#include "base/prefetch.h"
#include "nn/drivers/strided.h"

static size_t row_stride(const sa_view *view)
{
    return (size_t)view->strides[view->rank - 2];
}

static size_t column_stride(const sa_view *view)
{
    return (size_t)view->strides[view->rank - 1];
}

uint8_t *sa_product_element(const sa_product *product, const sa_view *view, size_t batch,
                            size_t row, size_t column)
{
    size_t offset = row * row_stride(view) + column * column_stride(view);
    for (size_t i = view->rank - 2; i-- > 0; batch /= (size_t)view->dims[i])
        offset += batch % (size_t)view->dims[i] * (size_t)view->strides[i];
    return sa_op_data(product->gemm.run, view) + sa_dtype_bytes(view->type, offset);
}

static const float *fetch_row(const sa_gemm *gemm, size_t batch, size_t row, float *buffer)
{
    const sa_product *self = (const sa_product *)gemm;
    return sa_load_run(ACL_FLOAT, buffer, self->x.type,
                       sa_product_element(self, &self->x, batch, row, 0), column_stride(&self->x),
                       gemm->length);
}

static bool runs_along_k(const sa_product *self)
{
    return row_stride(&self->weight) == 1 ||
           (self->gemm.length == 1 && self->weight.type != ACL_INT4);
}

static bool kernel_transposes(const sa_product *self)
{
    return !runs_along_k(self) && column_stride(&self->weight) == 1 &&
           sa_dtype_in(self->weight.type, SA_FLOAT_TYPES);
}

// The bytes of a row of weights that had to be transposed. INT4 has then become INT8.
static size_t transposed_stride(const sa_product *self)
{
    return sa_mul_saturating(sa_matmul_pitch(self->gemm.length) + 48,
                             sa_dtype_size(self->weight.type));
}

static void transpose_panel(const sa_product *self, sa_weights *weights, uint8_t *buffer)
{
    const sa_view *view = &self->weight;
    const size_t size = sa_dtype_size(view->type), stride = transposed_stride(self);
    const size_t step = sa_dtype_bytes(view->type, row_stride(view));
    for (size_t k = 0; k < self->gemm.length; k++) {
        const uint8_t *row = weights->data + k * step;
        if (column_stride(view) == 1)
            sa_prefetch_bytes(row, 8 * step, weights->count * size);
        if (view->type != ACL_INT4)
            sa_copy_items(buffer + k * size, stride, row, column_stride(view) * size,
                          weights->count, size);
        for (size_t n = 0; view->type == ACL_INT4 && n < weights->count; n++)
            buffer[n * stride + k] = (uint8_t)(((row[n / 2] >> n % 2 * 4 & 15) ^ 8) - 8);
    }
    weights->type = view->type == ACL_INT4 ? ACL_INT8 : view->type;
    weights->data = buffer;
    weights->stride = stride;
}

// Gives each of `count` columns from `first` one value for each step of the kernel.
static const float *fetch_per_step(const sa_product *self, const sa_view *view, size_t first,
                                   size_t count, float *out)
{
    if (!view->name)
        return NULL;
    const size_t steps = sa_matmul_steps(self->gemm.length),
                 repeats = self->group_size / SA_MATMUL_STEP;
    const size_t size = sa_dtype_size(view->type), groups = (size_t)view->dims[0];
    const uint8_t *data = sa_op_data(self->gemm.run, view) + first * column_stride(view) * size;
    if (groups == steps && row_stride(view) == 1 && column_stride(view) == steps) {
        // The next panel's values follow, and are too few for the processor to see a stream.
        const float *values = sa_load_run(ACL_FLOAT, out, view->type, data, 1, count * steps);
        sa_prefetch_bytes(data, count * steps * size, count * steps * size);
        return values;
    }
    for (size_t n = 0; n < count; n++) {
        float *row = out + n * steps;
        sa_load_floats(row, view->type, data + n * column_stride(view) * size, row_stride(view),
                       groups);
        for (size_t group = groups; repeats > 1 && group-- > 0;)
            for (size_t step = sa_min((group + 1) * repeats, steps); step-- > group * repeats;)
                row[step] = row[group];
    }
    return out;
}

static size_t per_step_count(const sa_product *self)
{
    return self->scale.name ? SA_GEMM_PANEL * sa_matmul_steps(self->gemm.length) : 0;
}

// The next panel is fetched whole, if the first-level cache has about the room for one.
static size_t prefetch_distance(const sa_gemm *gemm, const sa_weights *weights)
{
    enum { SMALL_PANEL = 48 << 10, WITHIN_A_ROW = 512 };
    return weights->count * sa_dtype_bytes(weights->type, gemm->length) <= SMALL_PANEL
               ? weights->count * weights->stride
               : WITHIN_A_ROW;
}

static sa_weights fetch_weights(const sa_gemm *gemm, size_t batch, size_t first, size_t count,
                                uint8_t *buffer)
{
    const sa_product *self = (const sa_product *)gemm;
    const sa_view *view = &self->weight;
    float *per_step = (float *)buffer;
    sa_weights weights = {
        view->type,
        sa_product_element(self, view, batch, 0, first),
        sa_dtype_bytes(view->type, column_stride(view)),
        count,
        fetch_per_step(self, &self->scale, first, count, per_step),
        fetch_per_step(self, &self->offset, first, count, per_step + per_step_count(self))};
    if ((weights.transposed = kernel_transposes(self)))
        weights.stride = sa_dtype_bytes(view->type, row_stride(view));
    else if (!runs_along_k(self))
        transpose_panel(self, &weights, (uint8_t *)(per_step + 2 * per_step_count(self)));
    weights.prefetch =
        (const uint8_t *)((uintptr_t)weights.data + prefetch_distance(gemm, &weights));
    return weights;
}

static void store_results(const sa_gemm *gemm, size_t batch, size_t row, size_t first, size_t count,
                          float *values)
{
    const sa_product *self = (const sa_product *)gemm;
    if (self->bias.name) {
        const size_t stride = (size_t)self->bias.strides[0];
        float bias[SA_GEMM_PANEL];
        sa_load_floats(bias, self->bias.type,
                       sa_op_data(gemm->run, &self->bias) +
                           sa_dtype_bytes(self->bias.type, first * stride),
                       stride, count);
        for (size_t i = 0; i < count; i++)
            values[i] = isnan(values[i] + bias[i]) ? NAN : values[i] + bias[i];
    }
    sa_store_floats(self->out.type, sa_product_element(self, &self->out, batch, row, first),
                    column_stride(&self->out), values, count);
}

// Whether the last batch dimension and the rows step through memory as one dimension would.
static bool batch_continues_rows(const sa_view *view)
{
    const size_t batch = view->rank - 3;
    return view->dims[batch] == 1 || view->dims[batch + 1] == 1 ||
           (size_t)view->strides[batch] == (size_t)view->dims[batch + 1] * row_stride(view);
}

static void fold_batch_into_rows(sa_view *view)
{
    const size_t batch = view->rank - 3;
    if (view->dims[batch + 1] == 1)
        view->strides[batch + 1] = view->strides[batch];
    view->dims[batch + 1] *= view->dims[batch];
    *view = sa_view_select(view, batch, 0);
}

void sa_product_init(sa_product *self)
{
    // Batches that share their weights are one product, which reads them only once.
    while (self->out.rank > 2 && self->out.count > 0 &&
           self->weight.strides[self->out.rank - 3] == 0 && batch_continues_rows(&self->x) &&
           batch_continues_rows(&self->out)) {
        self->weight = sa_view_select(&self->weight, self->out.rank - 3, 0);
        fold_batch_into_rows(&self->x);
        fold_batch_into_rows(&self->out);
    }
    const size_t rank = self->out.rank;
    self->gemm = (sa_gemm){.batches = sa_view_count(&self->out, 0, rank - 2),
                           .rows = (size_t)self->out.dims[rank - 2],
                           .columns = (size_t)self->out.dims[rank - 1],
                           .length = (size_t)self->x.dims[rank - 1],
                           .row = fetch_row,
                           .weights = fetch_weights,
                           .store = store_results};
    self->gemm.needs_packing = self->offset.name || kernel_transposes(self);
    self->gemm.panel_bytes =
        sa_add_saturating(sa_mul_saturating(per_step_count(self), 2 * sizeof(float)),
                          runs_along_k(self) || kernel_transposes(self)
                              ? 0
                              : sa_mul_saturating(transposed_stride(self), SA_GEMM_PANEL));
}

static aclError run_product(const sa_op_run *run)
{
    sa_product product = *(const sa_product *)run->plan->state;
    product.gemm.run = run;
    sa_gemm_run(&product.gemm);
    return ACL_SUCCESS;
}

const sa_driver sa_product_driver = {sizeof(sa_product), run_product};
