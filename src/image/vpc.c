// Joins three scalers, the colour conversion and the output's layout, in bands of rows.
#include "image/vpc.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/pool.h"
#include "base/resource.h"
#include "image/colours.h"
#include "kernels/kernels.h"

enum { BAND_ROWS = 32 }; // Even, so that a row of 4:2:0 chroma belongs to one band.

// One thread's working rows.
typedef struct workspace {
    sa_vpc_scaler_cache caches[3];
    uint8_t *upper[3], *lower[3]; // Components, each with a spare byte on either side.
    uint8_t *chroma[2];
    uint8_t *zeros;
} workspace;

enum { CACHE_ROWS = 6, BYTE_ROWS = 9, TABLE_ROWS = 6 };

typedef struct scaling {
    sa_vpc_kernels kernels;
    const sa_layout *from, *to;
    sa_colour_conversion conversion;
    sa_vpc_scaler scalers[3];
    sa_component targets[3];
    sa_rect area;        // The pixels to write.
    sa_rect chroma_area; // Their chroma samples.
    bool full_size;      // Either side is RGB, so all components are scaled to full size.
    size_t pitch;        // Of a working row, in elements.
    uint8_t *workspaces;
} scaling;

static size_t workspace_bytes(const scaling *job)
{
    return job->pitch * (CACHE_ROWS * sizeof(int32_t) + BYTE_ROWS);
}

static workspace workspace_of(const scaling *job, unsigned worker)
{
    workspace space = {0};
    int32_t *cached = (int32_t *)(job->workspaces + worker * workspace_bytes(job));
    uint8_t *bytes = (uint8_t *)(cached + CACHE_ROWS * job->pitch);
    for (size_t c = 0; c < 3; c++) {
        space.caches[c].rows[0] = cached + 2 * c * job->pitch;
        space.caches[c].rows[1] = cached + (2 * c + 1) * job->pitch;
        space.upper[c] = bytes + 2 * c * job->pitch + 1;
        space.lower[c] = bytes + (2 * c + 1) * job->pitch + 1;
    }
    space.chroma[0] = bytes + 6 * job->pitch;
    space.chroma[1] = bytes + 7 * job->pitch;
    space.zeros = memset(bytes + 8 * job->pitch, 0, job->pitch);
    return space;
}

static void put_samples(const sa_component *target, sa_extent x, uint32_t y, const uint8_t *row)
{
    uint8_t *out = sa_component_at(target, x.start, y);
    size_t step = target->step;
    if (step == 1) {
        memcpy(out, row, x.length);
        return;
    }
    for (size_t i = 0; i < x.length; i++)
        out[i * step] = row[i];
}

// Writes the components from `first` on, which share a plane and a step. Alpha becomes 0.
static void put_interleaved(const scaling *job, const workspace *space, unsigned first, sa_extent x,
                            uint32_t y, uint8_t *const *rows)
{
    const uint8_t *ordered[4] = {space->zeros, space->zeros, space->zeros, space->zeros};
    for (unsigned c = first; c < 3; c++)
        ordered[job->to->offsets[c]] = rows[c - first];
    const sa_component *target = &job->targets[first];
    uint8_t *out = sa_component_at(target, x.start, y) - job->to->offsets[first];
    job->kernels.interleave(out, ordered, target->step, x.length);
}

// For layouts whose chroma is not simply the rest of each pixel. `y` counts chroma rows.
static void put_chroma(const scaling *job, const workspace *space, uint32_t y, uint8_t *const *rows)
{
    if (sa_layout_is_semiplanar(job->to)) {
        put_interleaved(job, space, 1, job->chroma_area.x, y, rows);
    } else {
        put_samples(&job->targets[1], job->chroma_area.x, y, rows[0]);
        put_samples(&job->targets[2], job->chroma_area.x, y, rows[1]);
    }
}

// Makes output row `y` of the first `count` components, in the target's colours.
static void make_row(const scaling *job, workspace *space, uint32_t y, unsigned count,
                     uint8_t *const *rows)
{
    for (unsigned c = 0; c < count; c++)
        sa_vpc_scaler_row(&job->scalers[c], &space->caches[c], y - job->area.y.start, rows[c]);
    if ((job->from->colours == SA_RGB) != (job->to->colours == SA_RGB))
        sa_convert_colours(&job->conversion, rows, job->area.x.length);
}

// A chroma sample that the area covers only by half gets the mean of that half.
static void average_chroma(const scaling *job, workspace *space, bool two_rows)
{
    size_t width = job->area.x.length, before = job->area.x.start & job->to->shift_x;
    for (unsigned c = 1; c < 3; c++) {
        uint8_t *rows[] = {space->upper[c], two_rows ? space->lower[c] : space->upper[c]};
        for (size_t i = 0; i < SA_COUNT(rows); i++) {
            rows[i][-1] = rows[i][0];
            rows[i][width] = rows[i][width - 1];
        }
        job->kernels.average(space->chroma[c - 1], rows[0] - before, rows[1] - before,
                             1U << job->to->shift_x, job->chroma_area.x.length);
    }
}

// Writes the one or two rows, from `y` on, that share a row of chroma.
static void write_rows(const scaling *job, workspace *space, uint32_t y, uint32_t count)
{
    if (job->to->pixel_bytes > 2) {
        make_row(job, space, y, 3, space->upper);
        put_interleaved(job, space, 0, job->area.x, y, space->upper);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint8_t **rows = i == 0 ? space->upper : space->lower;
        make_row(job, space, y + i, job->full_size ? 3 : 1, rows);
        put_samples(&job->targets[0], job->area.x, y + i, rows[0]);
    }
    if (job->to->colours == SA_GREY)
        return;
    uint32_t chroma_y = y >> job->to->shift_y;
    if (job->full_size) {
        average_chroma(job, space, count == 2);
    } else {
        for (unsigned c = 1; c < 3; c++)
            sa_vpc_scaler_row(&job->scalers[c], &space->caches[c],
                              chroma_y - job->chroma_area.y.start, space->chroma[c - 1]);
    }
    put_chroma(job, space, chroma_y, space->chroma);
}

static void write_band(void *context, size_t band, unsigned worker)
{
    const scaling *job = context;
    workspace space = workspace_of(job, worker);
    sa_extent rows = job->area.y;
    size_t top = (rows.start / BAND_ROWS + band) * BAND_ROWS;
    uint32_t end = sa_min(top + BAND_ROWS, rows.start + rows.length);
    for (uint32_t y = sa_max(top, rows.start); y < end;) {
        uint32_t count = job->to->shift_y && y % 2 == 0 && y + 1 < end ? 2 : 1;
        write_rows(job, &space, y, count);
        y += count;
    }
}

static void aim_scaler(scaling *job, unsigned index, const sa_image *source, sa_rect crop,
                       sa_rect paste)
{
    sa_vpc_scaler *scaler = &job->scalers[index];
    scaler->kernels = &job->kernels;
    scaler->source = sa_image_component(source, index);
    scaler->repeat = job->full_size;
    sa_rect written = job->area;
    if (!job->full_size) {
        crop = sa_component_samples(&scaler->source, crop);
        paste = sa_component_samples(&job->targets[index], paste);
        written = sa_component_samples(&job->targets[index], written);
    }
    scaler->from = crop;
    scaler->width = paste.x.length;
    scaler->height = paste.y.length;
    scaler->count = written.x.length;
}

static bool is_inside(sa_rect rect, const sa_image *image)
{
    return rect.x.start + rect.x.length <= image->width &&
           rect.y.start + rect.y.length <= image->height;
}

// Copies pixels that lie whole in one plane, if nothing about them changes. Alpha survives.
static bool try_copy(const sa_image *source, sa_rect crop, const sa_image *target, sa_rect paste)
{
    size_t bytes = source->layout->pixel_bytes;
    if (source->layout != target->layout || bytes < 3 || crop.x.length != paste.x.length ||
        crop.y.length != paste.y.length || !is_inside(crop, source) || !is_inside(paste, target))
        return false;
    for (size_t y = 0; y < crop.y.length; y++)
        memcpy(target->data + (paste.y.start + y) * target->width_stride + paste.x.start * bytes,
               source->data + (crop.y.start + y) * source->width_stride + crop.x.start * bytes,
               crop.x.length * bytes);
    return true;
}

static aclError run_bands(scaling *job)
{
    sa_extent rows = job->area.y;
    size_t bands = sa_div_up(rows.start % BAND_ROWS + rows.length, BAND_ROWS);
    // A sample's four taps cost about as much time as moving eight bytes.
    unsigned workers = sa_pool_workers_for((size_t)job->area.x.length * rows.length * 8);
    job->pitch = sa_side_up(job->area.x.length + 2, 64);
    size_t bytes = TABLE_ROWS * job->pitch * sizeof(int32_t) + workers * workspace_bytes(job);
    int32_t *tables = sa_aligned_alloc(64, bytes);
    if (!tables)
        return SA_FAIL(ACL_ERROR_BAD_ALLOC, "there is no memory for %zu bytes of rows", bytes);
    job->workspaces = (uint8_t *)(tables + TABLE_ROWS * job->pitch);
    for (size_t c = 0; c < 3; c++)
        sa_vpc_scaler_prepare(&job->scalers[c], tables + 2 * c * job->pitch);
    sa_pool_run(workers, bands, write_band, job);
    sa_free(tables);
    return ACL_SUCCESS;
}

aclError sa_vpc_scale(const sa_image *source, sa_rect crop, const sa_image *target, sa_rect paste,
                      sa_vpc_method method)
{
    scaling job = {
        .from = source->layout,
        .to = target->layout,
        .area = sa_image_clip(target, paste),
        .full_size = source->layout->colours == SA_RGB || target->layout->colours == SA_RGB,
    };
    if (job.area.x.length == 0 || job.area.y.length == 0 || try_copy(source, crop, target, paste))
        return ACL_SUCCESS;
    job.kernels = *sa_kernels_get()->vpc;
    job.conversion = sa_colour_conversion_of(method.matrix, target->layout->colours == SA_RGB);
    for (unsigned c = 0; c < 3; c++) {
        job.targets[c] = sa_image_component(target, c);
        job.scalers[c].filter = method.filter;
        aim_scaler(&job, c, source, crop, paste);
    }
    job.chroma_area = sa_component_samples(&job.targets[1], job.area);
    return run_bands(&job);
}
