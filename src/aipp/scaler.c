#include "aipp/scaler.h"

#include "base/arith.h"
#include "kernels/kernels.h"

enum { STRIP_BYTES = 16 << 10, MOST_STRIP_ROWS = 32 };

sa_pixel_layout sa_scaler_output_layout(sa_pixel_layout source)
{
    // Three channels become four, so that no pixel straddles two of the kernels' groups.
    return source == SA_PIXELS_NV12   ? SA_PIXELS_NV24
           : source == SA_PIXELS_GREY ? source
                                      : SA_PIXELS_QUAD;
}

static size_t whole_lines(size_t bytes)
{
    return sa_div_up(bytes, 64) * 64;
}

static size_t plane_count(sa_pixel_layout layout)
{
    return layout == SA_PIXELS_NV12 ? 2 : 1;
}

static sa_resize_shape shape_of(sa_pixel_layout layout, size_t plane, size_t from, size_t to)
{
    if (plane == 1)
        return (sa_resize_shape){sa_div_up(from, 2), to, 2, 2};
    return (sa_resize_shape){from, to, (unsigned)sa_pixel_size(layout),
                             (unsigned)sa_pixel_size(sa_scaler_output_layout(layout))};
}

// A row of the strip holds a row of each plane.
static size_t strip_stride(sa_pixel_layout layout, size_t to)
{
    size_t bytes = 0;
    for (size_t plane = 0; plane < plane_count(layout); plane++)
        bytes += whole_lines(to * shape_of(layout, plane, 0, to).out_bytes);
    return bytes;
}

size_t sa_scaler_size(sa_isa isa, sa_pixel_layout layout, size_t from, size_t to)
{
    const sa_resize_kernels kernels = *sa_kernels_for(isa)->resize;
    size_t size = sa_max(strip_stride(layout, to), STRIP_BYTES);
    for (size_t plane = 0; plane < plane_count(layout); plane++) {
        sa_resize_shape shape = shape_of(layout, plane, from, to);
        size += whole_lines(to * sizeof(sa_tap)) + sa_resize_plan_size(&kernels, &shape);
    }
    return size;
}

void sa_scaler_init(sa_scaler *scaler, sa_isa isa, sa_pixel_layout layout, uint8_t *memory)
{
    *scaler = (sa_scaler){.layout = layout, .memory = memory};
    scaler->kernels = *sa_kernels_for(isa)->resize;
}

// Chroma is repeated to full size before it is resized, so its taps are those of luma, halved.
static sa_tap chroma_tap(sa_tap luma)
{
    return (sa_tap){luma.first / 2, luma.second / 2, luma.weight};
}

void sa_scaler_set_widths(sa_scaler *scaler, size_t from, size_t to)
{
    if (scaler->from == from && scaler->to == to)
        return;
    uint8_t *next = scaler->memory;
    for (size_t plane = 0; plane < plane_count(scaler->layout); plane++) {
        sa_resize_shape shape = shape_of(scaler->layout, plane, from, to);
        sa_tap *taps = (sa_tap *)next;
        if (plane == 0)
            sa_resize_taps((uint32_t)from, (uint32_t)to, 0, to, taps);
        for (size_t x = 0; plane == 1 && x < to; x++)
            taps[x] = chroma_tap(scaler->plans[0].taps[x]);
        next += whole_lines(to * sizeof *taps);
        sa_resize_plan_init(&scaler->plans[plane], &scaler->kernels, &shape, taps, next);
        next += sa_resize_plan_size(&scaler->kernels, &shape);
    }
    scaler->from = from;
    scaler->to = to;
    scaler->strip = next;
    scaler->strip_stride = strip_stride(scaler->layout, to);
    scaler->strip_rows =
        sa_max(STRIP_BYTES / sa_max(scaler->strip_stride, STRIP_BYTES / MOST_STRIP_ROWS), 1);
}

static sa_row_pair rows_at(const uint8_t *plane, size_t stride, sa_tap tap)
{
    return (sa_row_pair){plane + tap.first * stride, plane + tap.second * stride,
                         tap.first == tap.second ? 0 : tap.weight};
}

static void make_row(const sa_scaler *scaler, size_t plane, uint8_t *out, const uint8_t *source,
                     size_t stride, sa_tap tap, sa_tap next_tap)
{
    sa_row_pair rows = rows_at(source, stride, tap), next = rows_at(source, stride, next_tap);
    scaler->kernels.row(&scaler->plans[plane], out, &rows, &next);
}

void sa_scaler_make_rows(const sa_scaler *scaler, const sa_image_rows *source, size_t from,
                         size_t to, size_t first, sa_image_rows *rows)
{
    size_t luma_bytes = whole_lines(scaler->to);
    sa_tap taps[MOST_STRIP_ROWS + 1];
    sa_resize_taps((uint32_t)from, (uint32_t)to, (uint32_t)first, rows->rows + 1, taps);
    for (size_t row = 0; row < rows->rows; row++) {
        sa_tap tap = taps[row], next = taps[row + 1];
        uint8_t *out = scaler->strip + row * scaler->strip_stride;
        make_row(scaler, 0, out, source->pixels, source->stride, tap, next);
        if (scaler->layout == SA_PIXELS_NV12)
            make_row(scaler, 1, out + luma_bytes, source->chroma, source->chroma_stride,
                     chroma_tap(tap), chroma_tap(next));
    }
    rows->pixels = scaler->strip;
    rows->chroma = scaler->strip + luma_bytes;
    rows->stride = rows->chroma_stride = scaler->strip_stride;
    rows->first_row = 0;
}
