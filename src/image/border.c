// Borders: the picture is pasted inside, and each component is then extended on its own grid.
#include <math.h>

#include "image/colours.h"
#include "image/vpc.h"

// The sample of `inside` that position `at` repeats. Wide borders fold back and forth.
static uint32_t folded(acldvppBorderType type, uint32_t at, sa_extent inside)
{
    int64_t index = (int64_t)at - inside.start, length = inside.length;
    if (type == BORDER_REPLICATE || length < 2)
        return inside.start + (index < 0 ? 0 : index < length ? index : length - 1);
    int64_t edge_repeats = type == BORDER_REFLECT;
    int64_t period = 2 * (length - 1 + edge_repeats);
    index = (index % period + period) % period;
    return inside.start + (index < length ? index : period - index - edge_repeats);
}

typedef struct extension {
    sa_component component;
    sa_rect inside;
    acldvppBorderType type;
    uint8_t constant;
} extension;

static void extend_run(const extension *job, uint32_t y, uint32_t first, uint32_t end)
{
    const sa_component *component = &job->component;
    uint32_t from_y = folded(job->type, y, job->inside.y);
    for (uint32_t x = first; x < end; x++) {
        *sa_component_at(component, x, y) =
            job->type == BORDER_CONSTANT
                ? job->constant
                : *sa_component_at(component, folded(job->type, x, job->inside.x), from_y);
    }
}

static void extend(const extension *job, uint32_t width, uint32_t height)
{
    sa_rect inside = job->inside;
    for (uint32_t y = 0; y < height; y++) {
        if (y < inside.y.start || y >= inside.y.start + inside.y.length) {
            extend_run(job, y, 0, width);
        } else {
            extend_run(job, y, 0, inside.x.start);
            extend_run(job, y, inside.x.start + inside.x.length, width);
        }
    }
}

// The constant as the target's three components, and then an alpha of 0.
static void find_constant(const sa_image *source, const sa_image *target, const sa_border *border,
                          acldvppCscMatrix matrix, uint8_t levels[4])
{
    for (unsigned c = 0; c < 3; c++)
        levels[c] = (uint8_t)lround(fmin(fmax(border->values[c], 0), UINT8_MAX));
    levels[3] = 0;
    if (source->layout->colours == SA_RGB && target->layout->colours != SA_RGB) {
        const sa_colour_conversion conversion = sa_colour_conversion_of(matrix, false);
        sa_convert_colours(&conversion, (uint8_t *[]){&levels[0], &levels[1], &levels[2]}, 1);
    }
}

// Alpha is the byte of a four-byte pixel that the colours leave.
static sa_component alpha_of(const sa_image *image)
{
    const uint8_t *offsets = image->layout->offsets;
    sa_component alpha = sa_image_component(image, 0);
    alpha.data = image->data + (offsets[1] == 1 ? 3 : 0);
    return alpha;
}

aclError sa_vpc_scale_with_border(const sa_image *source, sa_rect crop, const sa_image *target,
                                  const sa_border *border, sa_vpc_method method)
{
    sa_rect inside = sa_border_inside(border, target);
    aclError status = sa_vpc_scale(source, crop, target, inside, method);
    uint8_t levels[4];
    find_constant(source, target, border, method.matrix, levels);
    unsigned count = target->layout->pixel_bytes == 4 ? 4 : 3;
    for (unsigned c = 0; status == ACL_SUCCESS && c < count; c++) {
        sa_component part = c < 3 ? sa_image_component(target, c) : alpha_of(target);
        extension job = {.component = part,
                         .inside = sa_component_samples(&part, inside),
                         .type = border->type,
                         .constant = levels[c]};
        if (part.data)
            extend(&job, target->width >> part.shift_x, target->height >> part.shift_y);
    }
    return status;
}
