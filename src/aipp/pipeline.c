// The work is split into bands of output rows. One thread writes a band's border, pixels and
// missing channels, in one pass. Where a kernel cannot write channels last itself, a few rows at a
// time are made as planes, in the first-level cache, and interleaved.
#include "aipp/pipeline.h"

#include <string.h>

#include "aipp/kernel_params.h"
#include "aipp/scaler.h"
#include "base/arith.h"
#include "base/error.h"
#include "base/pool.h"
#include "base/resource.h"
#include "kernels/image/resize_plan.h"
#include "kernels/kernels.h"

enum { BAND_PIXELS = 16 << 10, STREAMING_BYTES = 16 << 20, STAGED_BYTES = 20 << 10 };

typedef enum stage_order { NO_RESIZE, RESIZE_FIRST, CSC_FIRST } stage_order;

// What a thread keeps about the image that it is working on. The memory for resizing follows it.
typedef struct worker_state {
    _Alignas(64) size_t index; // SIZE_MAX before the first.
    const sa_aipp_image *image;
    sa_image_rows source;              // The cropped pixels.
    sa_aipp_xy cropped, inner, corner; // `inner` is the size inside the border, at `corner`.
    stage_order order;
    sa_image_params params;
    sa_scaler scaler;       // For RESIZE_FIRST.
    sa_image_resize resize; // For CSC_FIRST,
    sa_resize_sizes sizes;  // with the sizes that its tables are for.
    void *tables;
    uint8_t *staged;
    uint32_t borders[SA_AIPP_CHANNELS]; // Fill patterns.
} worker_state;

typedef struct job {
    const sa_aipp_settings *settings;
    sa_aipp_images source;
    const sa_aipp_tensor *tensor;
    sa_image_kernels kernels;
    sa_pixel_layout layout;
    size_t height, element_size, row_size, plane_size;
    size_t band_rows, bands; // Of one image.
    size_t staged_rows;      // 0 unless channels are interleaved.
    size_t plane_pitch;      // Of the planes that the kernels write.
    uint32_t missing;        // A fill pattern.
    bool non_temporal, writes_constants;
    uint8_t *states;
    size_t state_size;
} job;

// At an odd whole ratio, each output pixel is one source pixel.
static bool only_samples(int32_t from, int32_t to)
{
    return from % to == 0 && from / to % 2 == 1;
}

// AIPP converts colours before it resizes. The other order is less work, and gives the same result
// if there is no conversion or nothing is blended.
static stage_order order_for(const job *work, const sa_aipp_image *image)
{
    sa_aipp_xy from = image->resize_input, to = image->resize_output;
    if (!image->resize || (from.w == to.w && from.h == to.h))
        return NO_RESIZE;
    bool converts = work->settings->common.csc && work->layout != SA_PIXELS_GREY;
    bool blends = !only_samples(from.w, to.w) || !only_samples(from.h, to.h);
    return converts && blends ? CSC_FIRST : RESIZE_FIRST;
}

static sa_image_rows cropped_source(const job *work, size_t index, const sa_aipp_image *image)
{
    const sa_aipp_common *common = &work->settings->common;
    const uint8_t *start = work->source.data + index * work->source.image_stride;
    size_t pixel = sa_pixel_size(work->layout), stride = work->source.row_stride;
    size_t x = image->crop ? (size_t)image->crop_start.w : 0;
    size_t y = image->crop ? (size_t)image->crop_start.h : 0;
    sa_image_rows rows = {.pixels = start + y * stride + x * pixel, .stride = stride};
    if (work->layout == SA_PIXELS_NV12) {
        rows.chroma = start + ((size_t)common->source.h + y / 2) * stride + x;
        rows.chroma_stride = stride;
    }
    return rows;
}

static void plan_resize(worker_state *state)
{
    const sa_resize_sizes sizes = {(size_t)state->cropped.w, (size_t)state->cropped.h,
                                   (size_t)state->inner.w, (size_t)state->inner.h};
    if (state->order == RESIZE_FIRST)
        sa_scaler_set_widths(&state->scaler, sizes.from_width, sizes.to_width);
    if (state->order == CSC_FIRST && memcmp(&sizes, &state->sizes, sizeof sizes) != 0) {
        sa_image_resize_init(&state->resize, &state->params, &sizes, state->tables);
        state->sizes = sizes;
    }
}

static void turn_to_image(const job *work, worker_state *state, size_t index)
{
    const sa_aipp_common *common = &work->settings->common;
    const sa_aipp_image *image = sa_aipp_image_at(work->settings, index);
    state->index = index;
    state->source = cropped_source(work, index, image);
    if (image == state->image)
        return;
    state->image = image;
    state->cropped = sa_aipp_cropped_size(common, image);
    state->inner = sa_aipp_resized_size(common, image);
    state->corner = image->padding ? (sa_aipp_xy){image->left, image->top} : (sa_aipp_xy){0, 0};
    state->order = order_for(work, image);
    for (size_t k = 0; k < SA_AIPP_CHANNELS; k++)
        state->borders[k] = sa_element_pattern(
            work->tensor->type, image->own_border ? image->border[k] : common->padding_value);
    sa_aipp_kernel_params(common, image, work->tensor,
                          state->order == RESIZE_FIRST ? sa_scaler_output_layout(work->layout)
                                                       : work->layout,
                          &state->params);
    plan_resize(state);
}

// Converts `count` rows of the picture inside the border, from its row `first` on.
static void convert_rows(const job *work, const worker_state *state, uint8_t *out, size_t first,
                         size_t count, bool channels_last)
{
    sa_image_rows rows = state->source;
    rows.channels_last = channels_last;
    rows.width = (size_t)state->inner.w;
    rows.out_stride = work->row_size * (channels_last ? work->tensor->channels : 1);
    rows.plane_stride = work->plane_pitch;
    rows.non_temporal = work->non_temporal;
    rows.resize = state->order == CSC_FIRST ? &state->resize : NULL;
    size_t step = state->order == RESIZE_FIRST ? state->scaler.strip_rows : count;
    for (size_t done = 0; done < count; done += step) {
        rows.first_row = first + done;
        rows.rows = sa_min(step, count - done);
        rows.out = out + done * rows.out_stride;
        if (state->order == RESIZE_FIRST)
            sa_scaler_make_rows(&state->scaler, &state->source, (size_t)state->cropped.h,
                                (size_t)state->inner.h, first + done, &rows);
        (rows.resize ? work->kernels.resize : work->kernels.convert)(&state->params, &rows);
    }
}

// Fills what lies around the picture's rows `top` to `bottom` within a band of one plane. The right
// border of a row and the left border of the next are one run.
static void fill_border(const job *work, const worker_state *state, uint8_t *band, size_t rows,
                        size_t top, size_t bottom, uint32_t border)
{
    size_t left = (size_t)state->corner.w * work->element_size;
    size_t picture = (size_t)state->inner.w * work->element_size;
    size_t step = picture == work->row_size ? bottom - top : 1, from = 0;
    for (size_t row = top; row < bottom; row += step) {
        size_t start = row * work->row_size + left;
        if (start > from)
            work->kernels.fill(band + from, start - from, border);
        from = start + step * picture;
    }
    if (rows * work->row_size > from)
        work->kernels.fill(band + from, rows * work->row_size - from, border);
}

static size_t clamp_row(int64_t row, size_t rows)
{
    return row < 0 ? 0 : sa_min((size_t)row, rows);
}

// Writes the output's rows from `first` on into planes.
static void make_planes(const job *work, const worker_state *state, uint8_t *band, size_t first,
                        size_t rows, bool with_constants)
{
    int64_t picture_row = state->corner.h - (int64_t)first; // Counted from the band's first row.
    size_t top = clamp_row(picture_row, rows),
           bottom = clamp_row(picture_row + state->inner.h, rows);
    if (top < bottom)
        convert_rows(work, state,
                     band + top * work->row_size + (size_t)state->corner.w * work->element_size,
                     (size_t)((int64_t)top - picture_row), bottom - top, false);
    for (size_t k = 0; with_constants && k < work->tensor->channels;
         k++, band += work->plane_pitch) {
        if (k < state->params.channels)
            fill_border(work, state, band, rows, top, bottom, state->borders[k]);
        else
            work->kernels.fill(band, rows * work->row_size, work->missing);
    }
}

static void stage_pixels(const job *work, const worker_state *state, uint8_t *image, size_t first,
                         size_t end)
{
    const size_t channels = work->tensor->channels;
    for (size_t rows; first < end; first += rows) {
        rows = sa_min(end - first, work->staged_rows);
        make_planes(work, state, state->staged, first, rows, true);
        work->kernels.interleave(image + first * channels * work->row_size, state->staged,
                                 work->plane_pitch, rows * work->row_size / work->element_size,
                                 channels, work->element_size);
    }
}

static void make_pixels(const job *work, const worker_state *state, uint8_t *image, size_t first,
                        size_t end)
{
    const size_t corner = (size_t)state->corner.h, width = (size_t)state->inner.w;
    const size_t top = sa_min(sa_max(first, corner), end),
                 bottom = sa_max(sa_min(end, corner + (size_t)state->inner.h), top);
    const bool fills_sides = work->writes_constants && width * work->element_size < work->row_size;
    if (work->writes_constants) {
        stage_pixels(work, state, image, first, top);
        stage_pixels(work, state, image, bottom, end);
    }
    if (!fills_sides && work->tensor->channels == 3 && work->kernels.can_interleave &&
        work->kernels.can_interleave(&state->params, width,
                                     state->order == CSC_FIRST ? &state->resize : NULL))
        convert_rows(work, state,
                     image +
                         3 * (top * work->row_size + (size_t)state->corner.w * work->element_size),
                     top - corner, bottom - top, true);
    else
        stage_pixels(work, state, image, top, bottom);
}

static void run_band(void *context, size_t item, unsigned worker)
{
    const job *work = context;
    worker_state *state = (worker_state *)(work->states + worker * work->state_size);
    size_t index = item / work->bands, first = item % work->bands * work->band_rows;
    if (state->index != index)
        turn_to_image(work, state, index);
    size_t rows = sa_min(work->band_rows, work->height - first);
    uint8_t *image =
        (uint8_t *)work->tensor->data + index * work->tensor->channels * work->plane_size;
    if (work->staged_rows)
        make_pixels(work, state, image, first, first + rows);
    else
        make_planes(work, state, image + first * work->row_size, first, rows,
                    work->writes_constants);
}

// The memory that the images with this order need for their resize.
static size_t resize_memory(const job *work, sa_isa isa, stage_order order)
{
    size_t size = 0, distinct = work->settings->images ? work->tensor->batch : 1;
    for (size_t i = 0; i < distinct; i++) {
        const sa_aipp_image *image = sa_aipp_image_at(work->settings, i);
        if (order_for(work, image) != order)
            continue;
        size_t from = (size_t)image->resize_input.w, to = (size_t)image->resize_output.w;
        size = sa_max(size, order == CSC_FIRST
                                ? sa_image_resize_size(to, (size_t)image->resize_output.h)
                                : sa_scaler_size(isa, work->layout, from, to));
    }
    return size;
}

static job describe(const sa_aipp_settings *settings, sa_aipp_images source,
                    const sa_aipp_tensor *tensor)
{
    const sa_aipp_common *common = &settings->common;
    sa_aipp_xy size = sa_aipp_output_size(common, sa_aipp_image_at(settings, 0));
    aclDataType element = tensor->type;
    job work = {
        .settings = settings,
        .source = source,
        .tensor = tensor,
        .layout = sa_aipp_source_layout(common, tensor),
        .height = (size_t)size.h,
        .element_size = sa_dtype_size(element),
        .missing = sa_element_pattern(element, common->cpadding_value),
    };
    work.row_size = (size_t)size.w * work.element_size;
    work.plane_size = work.row_size * work.height;
    work.bands = sa_div_up(work.height, sa_div_up(BAND_PIXELS, (size_t)size.w));
    work.band_rows = sa_div_up(work.height, work.bands);
    work.bands = sa_div_up(work.height, work.band_rows);
    if (tensor->channels_last && tensor->channels > 1)
        work.staged_rows = sa_max(STAGED_BYTES / (tensor->channels * work.row_size), 1);
    work.plane_pitch =
        work.staged_rows ? sa_div_up(work.staged_rows * work.row_size, 64) * 64 : work.plane_size;
    work.non_temporal =
        !work.staged_rows && tensor->batch * tensor->channels * work.plane_size >= STREAMING_BYTES;
    return work;
}

// What the run writes, and roughly what it reads.
static size_t traffic(const job *work)
{
    sa_aipp_xy read =
        sa_aipp_cropped_size(&work->settings->common, sa_aipp_image_at(work->settings, 0));
    return work->tensor->batch * (work->tensor->channels * work->plane_size +
                                  (size_t)read.w * (size_t)read.h * sa_pixel_size(work->layout));
}

static aclError run(const sa_aipp_settings *settings, sa_aipp_images source,
                    const sa_aipp_tensor *tensor, bool writes_constants)
{
    sa_isa isa = sa_settings_get()->isa;
    job work = describe(settings, source, tensor);
    work.writes_constants = writes_constants;
    work.kernels = *sa_kernels_for(isa)->image;
    unsigned workers = sa_pool_workers_for(traffic(&work));
    size_t scaler_size = resize_memory(&work, isa, RESIZE_FIRST);
    work.state_size = sizeof(worker_state) + scaler_size + resize_memory(&work, isa, CSC_FIRST);
    const size_t staged_at = work.state_size;
    work.state_size += work.staged_rows ? tensor->channels * work.plane_pitch : 0;
    work.states = sa_aligned_alloc(_Alignof(worker_state), workers * work.state_size);
    if (!work.states)
        return SA_FAIL(ACL_ERROR_GE_MEMORY_ALLOCATION, "out of memory for %zu bytes of AIPP tables",
                       workers * work.state_size);
    for (unsigned i = 0; i < workers; i++) {
        worker_state *state = (worker_state *)(work.states + i * work.state_size);
        *state = (worker_state){.index = SIZE_MAX,
                                .tables = (uint8_t *)(state + 1) + scaler_size,
                                .staged = (uint8_t *)state + staged_at};
        sa_scaler_init(&state->scaler, isa, work.layout, (uint8_t *)(state + 1));
    }
    sa_pool_run(workers, tensor->batch * work.bands, run_band, &work);
    sa_free(work.states);
    return ACL_SUCCESS;
}

static sa_aipp_images packed(const sa_aipp_common *common, const void *data)
{
    int64_t picture[3], stored[3];
    sa_aipp_source_dims(common, picture, stored);
    return (sa_aipp_images){data, (size_t)(stored[1] * stored[2]), sa_aipp_source_bytes(common)};
}

aclError sa_aipp_run(const sa_aipp_settings *settings, const void *source,
                     const sa_aipp_tensor *tensor)
{
    return run(settings, packed(&settings->common, source), tensor, true);
}

aclError sa_aipp_run_strided(const sa_aipp_settings *settings, sa_aipp_images source,
                             const sa_aipp_tensor *tensor)
{
    return run(settings, source, tensor, true);
}

aclError sa_aipp_run_again(const sa_aipp_settings *settings, const void *source,
                           const sa_aipp_tensor *tensor)
{
    return run(settings, packed(&settings->common, source), tensor, false);
}
