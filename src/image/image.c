#include "image/image.h"

#include <string.h>

#include "base/arith.h"

#define LAYOUT(format, alias, ...) \
    [PIXEL_FORMAT_##format] = {#format alias, PIXEL_FORMAT_##format, __VA_ARGS__}

static const sa_layout layouts[] = {
    LAYOUT(YUV_400, "", SA_GREY, 1, 0, 0, {0}),
    LAYOUT(YUV_SEMIPLANAR_420, " (NV12)", SA_YUV, 1, 1, 1, {0, 0, 1}),
    LAYOUT(YVU_SEMIPLANAR_420, " (NV21)", SA_YUV, 1, 1, 1, {0, 1, 0}),
    LAYOUT(YUV_SEMIPLANAR_422, "", SA_YUV, 1, 1, 0, {0, 0, 1}),
    LAYOUT(YVU_SEMIPLANAR_422, "", SA_YUV, 1, 1, 0, {0, 1, 0}),
    LAYOUT(YUV_SEMIPLANAR_444, "", SA_YUV, 1, 0, 0, {0, 0, 1}),
    LAYOUT(YVU_SEMIPLANAR_444, "", SA_YUV, 1, 0, 0, {0, 1, 0}),
    LAYOUT(YUYV_PACKED_422, "", SA_YUV, 2, 1, 0, {0, 1, 3}),
    LAYOUT(UYVY_PACKED_422, "", SA_YUV, 2, 1, 0, {1, 0, 2}),
    LAYOUT(YVYU_PACKED_422, "", SA_YUV, 2, 1, 0, {0, 3, 1}),
    LAYOUT(VYUY_PACKED_422, "", SA_YUV, 2, 1, 0, {1, 2, 0}),
    LAYOUT(YUV_PACKED_444, "", SA_YUV, 3, 0, 0, {0, 1, 2}),
    LAYOUT(RGB_888, "", SA_RGB, 3, 0, 0, {0, 1, 2}),
    LAYOUT(BGR_888, "", SA_RGB, 3, 0, 0, {2, 1, 0}),
    LAYOUT(ARGB_8888, "", SA_RGB, 4, 0, 0, {1, 2, 3}),
    LAYOUT(ABGR_8888, "", SA_RGB, 4, 0, 0, {3, 2, 1}),
    LAYOUT(RGBA_8888, "", SA_RGB, 4, 0, 0, {0, 1, 2}),
    LAYOUT(BGRA_8888, "", SA_RGB, 4, 0, 0, {2, 1, 0}),
};

const sa_layout *sa_layout_of(acldvppPixelFormat format)
{
    return (unsigned)format < SA_COUNT(layouts) ? &layouts[format] : NULL;
}

const char *sa_format_name(acldvppPixelFormat format)
{
    const sa_layout *layout = sa_layout_of(format);
    if (layout)
        return layout->name;
    return format == PIXEL_FORMAT_UNKNOWN ? "UNKNOWN" : "an unsupported format";
}

size_t sa_image_bytes(const sa_image *image)
{
    const sa_layout *layout = image->layout;
    size_t rows = image->height_stride, bytes;
    if (sa_layout_is_semiplanar(layout))
        rows += 2 * rows >> layout->shift_x >> layout->shift_y;
    return sa_size_mul(image->width_stride, rows, &bytes) ? bytes : SIZE_MAX;
}

uint32_t sa_image_row_bytes(const sa_image *image)
{
    // Even the narrowest picture needs one U and one V.
    return sa_max(image->width, 1U << image->layout->shift_x) * image->layout->pixel_bytes;
}

sa_component sa_image_component(const sa_image *image, unsigned index)
{
    const sa_layout *layout = image->layout;
    sa_component component = {.data = image->data + layout->offsets[index],
                              .stride = image->width_stride,
                              .step = layout->pixel_bytes};
    if (index > 0) {
        component.shift_x = layout->shift_x;
        component.shift_y = layout->shift_y;
        component.step <<= layout->shift_x;
        if (layout->colours == SA_GREY) {
            component.data = NULL;
        } else if (sa_layout_is_semiplanar(layout)) {
            component.data += (size_t)image->width_stride * image->height_stride;
            component.stride = 2 * component.stride >> layout->shift_x;
            component.step = 2;
        }
    }
    component.columns = component.stride / component.step;
    component.rows = image->height_stride >> component.shift_y;
    return component;
}

sa_component sa_image_plane(const sa_image *image, unsigned index)
{
    sa_component plane = sa_image_component(image, index);
    plane.data -= image->layout->offsets[index];
    return plane;
}

static void pad_plane(sa_component plane, uint32_t width, uint32_t height)
{
    size_t columns = sa_min(sa_div_up(width, 1U << plane.shift_x), plane.columns);
    size_t rows = sa_min(sa_div_up(height, 1U << plane.shift_y), plane.rows);
    size_t even_columns = sa_min(sa_side_up(width, 2) >> plane.shift_x, plane.columns);
    size_t even_rows = sa_min(sa_side_up(height, 2) >> plane.shift_y, plane.rows);

    for (size_t y = 0; y < rows; y++) {
        uint8_t *end = sa_component_at(&plane, columns, y);
        if (even_columns > columns)
            memcpy(end, end - plane.step, plane.step);
        memset(sa_component_at(&plane, even_columns, y), 0,
               plane.stride - even_columns * plane.step);
    }
    if (even_rows > rows)
        memcpy(sa_component_at(&plane, 0, rows), sa_component_at(&plane, 0, rows - 1),
               plane.stride);
    memset(sa_component_at(&plane, 0, even_rows), 0, (plane.rows - even_rows) * plane.stride);
}

void sa_image_pad(const sa_image *image, uint32_t width, uint32_t height)
{
    pad_plane(sa_image_plane(image, 0), width, height);
    if (sa_layout_is_semiplanar(image->layout))
        pad_plane(sa_image_plane(image, 1), width, height);
}
