#include "kernels/resize/resize.h"

#include <string.h>

#include "base/arith.h"

enum { RUN_BYTES = 32 };

void sa_resize_taps(uint32_t from, uint32_t to, uint32_t first, size_t count, sa_tap *out_taps)
{
    // A place is ((2 * i + 1) * from * 256 + to) / (2 * to) - 128, in 256ths of a pixel. Stepping
    // the quotient and the remainder saves a division for each pixel.
    const uint64_t divisor = 2 * (uint64_t)to, step = 512 * (uint64_t)from;
    const uint64_t whole = step / divisor, part = step % divisor;
    uint64_t start = first * step + step / 2 + to;
    uint64_t quotient = start / divisor, remainder = start % divisor;
    for (size_t i = 0; i < count; i++) {
        uint64_t place = sa_min(sa_max(quotient, 128) - 128, (from - 1) * 256ULL);
        uint32_t pixel = (uint32_t)(place >> 8);
        out_taps[i] = (sa_tap){pixel, pixel + (pixel + 1 < from), place & 255};
        bool carry = remainder + part >= divisor;
        quotient += whole + carry;
        remainder += part - (carry ? divisor : 0);
    }
}

void sa_resize_row_scalar(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                          const sa_row_pair *next)
{
    (void)next;
    const uint8_t *upper = rows->upper, *lower = rows->lower;
    const unsigned vertical = rows->vertical;
    const sa_resize_shape shape = plan->shape;
    for (size_t x = 0; x < shape.to; x++, out += shape.out_bytes) {
        const sa_tap tap = plan->taps[x];
        size_t a = (size_t)tap.first * shape.channels, b = (size_t)tap.second * shape.channels;
        for (unsigned c = 0; c < shape.channels; c++) {
            uint32_t above = upper[a + c] * (256 - tap.weight) + upper[b + c] * tap.weight;
            uint32_t below = lower[a + c] * (256 - tap.weight) + lower[b + c] * tap.weight;
            out[c] = (uint8_t)((above * (256 - vertical) + below * vertical + 32768) >> 16);
        }
        for (unsigned c = shape.channels; c < shape.out_bytes; c++)
            out[c] = out[c - 1];
    }
}

const sa_resize_kernels sa_resize_scalar = {0, sa_resize_row_scalar};

// A load must fit inside a row.
static unsigned window_for(const sa_resize_kernels *kernels, const sa_resize_shape *shape)
{
    size_t row_bytes = shape->from * shape->channels;
    if (row_bytes >= kernels->window)
        return kernels->window;
    return row_bytes >= SA_NARROW_WINDOW ? SA_NARROW_WINDOW : 0;
}

static size_t group_count(const sa_resize_shape *shape, unsigned window)
{
    return sa_div_up(shape->to * shape->out_bytes, RUN_BYTES) * RUN_BYTES / (window / 2);
}

// At worst, each pixel that a group touches needs a load of its own.
static size_t most_layers(const sa_resize_shape *shape, unsigned window)
{
    return sa_div_up(window / 2, shape->out_bytes) + (shape->out_bytes == 3);
}

size_t sa_resize_plan_size(const sa_resize_kernels *kernels, const sa_resize_shape *shape)
{
    unsigned window = window_for(kernels, shape);
    if (window == 0)
        return 0;
    size_t per_group = window + most_layers(shape, window) * (window + sizeof(uint32_t));
    return sa_div_up(group_count(shape, window) * per_group, 64) * 64;
}

typedef struct planner {
    sa_resize_shape shape;
    size_t window, groups, layers;
    uint8_t *weights, *picks;
    uint32_t *offsets;
} planner;

// Starts a group's load for `layer` at the byte `wanted`, or as near as the row's end allows.
static uint32_t open_load(planner *p, size_t group, size_t layer, size_t wanted)
{
    if (layer == p->layers) {
        memset(p->picks + layer * p->groups * p->window, SA_PICK_NONE, p->groups * p->window);
        memset(p->offsets + layer * p->groups, 0, p->groups * sizeof *p->offsets);
        p->layers++;
    }
    uint32_t offset = (uint32_t)sa_min(wanted, p->shape.from * p->shape.channels - p->window);
    p->offsets[layer * p->groups + group] = offset;
    return offset;
}

// Returns whether any of the group's weights is not 0.
static bool plan_group(planner *p, const sa_tap *taps, size_t group)
{
    const size_t channels = p->shape.channels, out_bytes = p->shape.out_bytes, window = p->window;
    size_t position = window == SA_NARROW_WINDOW && (group + 1) & 2 ? group ^ 3 : group;
    const size_t first_byte = position * (window / 2);
    size_t x = first_byte / out_bytes, channel = first_byte % out_bytes, layers = 0, offset = 0;
    uint8_t *weights = p->weights + group * window, *picks = NULL;
    uint32_t blends = 0;
    for (size_t slot = 0; slot < window && x < p->shape.to; x++, channel = 0) {
        // A weight of 256 does not fit a byte, so that case takes one pixel twice, at 128 each.
        const sa_tap tap = taps[x];
        size_t a = tap.first * channels, b = tap.weight ? tap.second * channels : a;
        uint8_t weight = tap.weight ? (uint8_t)tap.weight : 128;
        if (!picks || a < offset || b + channels > offset + window) {
            offset = open_load(p, group, layers, a);
            picks = p->picks + (layers++ * p->groups + group) * window;
        }
        for (; channel < out_bytes && slot < window; channel++, slot += 2) {
            size_t shift = sa_min(channel, channels - 1) - offset;
            picks[slot] = (uint8_t)(a + shift);
            picks[slot + 1] = (uint8_t)(b + shift);
            weights[slot] = (uint8_t)(256 - weight);
            weights[slot + 1] = weight;
        }
        blends |= tap.weight;
    }
    return blends != 0;
}

static bool picks_nothing(const uint8_t *picks)
{
    return picks[0] == SA_PICK_NONE && memcmp(picks, picks + 1, SA_NARROW_WINDOW - 1) == 0;
}

static bool repeats_first_run(const sa_resize_plan *plan, size_t run)
{
    enum { GROUPS = RUN_BYTES / (SA_NARROW_WINDOW / 2), BYTES = GROUPS * SA_NARROW_WINDOW };
    bool same = memcmp(plan->weights, plan->weights + run * BYTES, BYTES) == 0;
    for (size_t first = 0; first < plan->layers * plan->groups && same; first += plan->groups) {
        const uint8_t *picks = plan->picks + first * SA_NARROW_WINDOW;
        const uint32_t *offsets = plan->offsets + first;
        same = memcmp(picks, picks + run * BYTES, BYTES) == 0;
        for (size_t i = 0; i < GROUPS && same; i++)
            same = offsets[run * GROUPS + i] == offsets[i] + run * plan->run_step ||
                   picks_nothing(picks + i * SA_NARROW_WINDOW);
    }
    return same;
}

static void find_repeats(sa_resize_plan *plan)
{
    size_t whole_runs = plan->shape.to * plan->shape.out_bytes / RUN_BYTES;
    const uint32_t *second = plan->offsets + RUN_BYTES / (SA_NARROW_WINDOW / 2);
    if (plan->window != SA_NARROW_WINDOW || whole_runs < 2 || *second < plan->offsets[0])
        return;
    plan->run_step = *second - plan->offsets[0];
    while (plan->repeating_runs < whole_runs && repeats_first_run(plan, plan->repeating_runs))
        plan->repeating_runs++;
}

void sa_resize_plan_init(sa_resize_plan *plan, const sa_resize_kernels *kernels,
                         const sa_resize_shape *shape, const sa_tap *taps, void *memory)
{
    unsigned window = window_for(kernels, shape);
    *plan = (sa_resize_plan){.shape = *shape, .taps = taps, .window = window};
    if (window == 0)
        return;
    planner p = {*shape, window, group_count(shape, window), .weights = memory};
    p.picks = p.weights + p.groups * window;
    p.offsets = (uint32_t *)(p.picks + most_layers(shape, window) * p.groups * window);
    memset(p.weights, 128, p.groups * window);
    plan->copies = true;
    for (size_t group = 0; group < p.groups; group++)
        plan->copies &= !plan_group(&p, taps, group);
    plan->layers = (unsigned)p.layers;
    plan->groups = p.groups;
    plan->weights = p.weights;
    plan->picks = p.picks;
    plan->offsets = p.offsets;
    find_repeats(plan);
}
