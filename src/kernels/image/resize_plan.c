#include "kernels/image/resize_plan.h"

#include <string.h>

#include "base/arith.h"

size_t sa_image_resize_size(size_t to_width, size_t to_height)
{
    size_t taps = (to_width + to_height + 1) * sizeof(sa_tap);
    return sa_div_up(to_width, SA_STEP_PIXELS) * sizeof(sa_resize_step) + sa_div_up(taps, 64) * 64;
}

typedef struct planner {
    const sa_image_params *params;
    size_t pixel_size, last_offset;
} planner;

// Where a source pixel's bytes start and end. NV12's pair covers its luma, in the other plane.
static size_t start_of(const planner *p, size_t x)
{
    return p->params->layout == SA_PIXELS_NV12 ? x & ~(size_t)1 : x * p->pixel_size;
}

static size_t end_of(const planner *p, size_t x)
{
    return start_of(p, x) + sa_max(p->pixel_size, 2);
}

static void pick(const planner *p, sa_step_layer *layer, size_t group, size_t lane, size_t x)
{
    const uint8_t *order = p->params->order;
    const size_t offset = layer->offsets[group], has_chroma = p->params->layout == SA_PIXELS_NV12;
    const size_t pair = start_of(p, x) - has_chroma - offset;
    layer->first_picks[group][4 * lane] = (uint8_t)(x * p->pixel_size + order[0] - offset);
    layer->pair_picks[group][4 * lane] = (uint8_t)(pair + order[1]);
    layer->pair_picks[group][4 * lane + 2] = (uint8_t)(pair + order[2]);
}

// Returns how many layers the step uses.
static unsigned plan_step(const planner *p, const sa_tap *taps, sa_resize_step *step)
{
    unsigned layers = 1;
    memset(step->layers, SA_PICK_NONE, sizeof step->layers);
    for (size_t i = 0; i < SA_STEP_PIXELS; i++) {
        const sa_tap tap = taps[i];
        const size_t group = (i / 2 + 1) & 2 ? (i / 2) ^ 3 : i / 2;
        sa_step_layer *layer = &step->layers[i % 2];
        layer->offsets[group] = (uint32_t)sa_min(start_of(p, tap.first), p->last_offset);
        if (end_of(p, tap.second) <= step->layers[0].offsets[group] + SA_GROUP_WINDOW)
            layer = &step->layers[0];
        else
            layers = 2;
        pick(p, layer, group, i % 2 * 2, tap.first);
        pick(p, layer, group, i % 2 * 2 + 1, tap.second);
        step->weights[i][0] = (int16_t)(256 - tap.weight);
        step->weights[i][1] = (int16_t)tap.weight;
    }
    return layers;
}

void sa_image_resize_init(sa_image_resize *resize, const sa_image_params *params,
                          const sa_resize_sizes *sizes, void *memory)
{
    const size_t width = sizes->to_width, count = sa_div_up(width, SA_STEP_PIXELS);
    sa_resize_step *steps = memory;
    sa_tap *columns = (sa_tap *)(steps + count), *rows = columns + width;
    sa_resize_taps((uint32_t)sizes->from_width, (uint32_t)width, 0, width, columns);
    sa_resize_taps((uint32_t)sizes->from_height, (uint32_t)sizes->to_height, 0,
                   sizes->to_height + 1, rows);
    *resize = (sa_image_resize){columns, rows, steps, 0};

    planner p = {params, sa_pixel_size(params->layout), 0};
    const size_t row_bytes = end_of(&p, sizes->from_width - 1);
    if (width < SA_STEP_PIXELS || row_bytes < SA_GROUP_WINDOW)
        return;
    p.last_offset = row_bytes - SA_GROUP_WINDOW;
    for (size_t i = 0; i < count; i++) {
        const sa_tap *taps = columns + sa_min(i * SA_STEP_PIXELS, width - SA_STEP_PIXELS);
        resize->layers = (unsigned)sa_max(resize->layers, plan_step(&p, taps, &steps[i]));
    }
}
