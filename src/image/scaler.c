#include "image/scaler.h"

#include <string.h>

#include "base/arith.h"

enum { NEUTRAL_CHROMA = 128 };

// A sample, and the weight of the one after it.
typedef struct tap {
    uint32_t sample;
    int32_t weight;
} tap;

// In units of 1 / SA_VPC_ONE, from the start of the source run.
static uint64_t position_of(sa_filter filter, uint64_t index, uint64_t from, uint64_t to)
{
    if (filter == SA_FILTER_NEAREST)
        return index * from / to * SA_VPC_ONE;
    uint64_t halves =
        filter == SA_FILTER_BILINEAR ? sa_max((2 * index + 1) * from, to) - to : 2 * index * from;
    return sa_min((halves * SA_VPC_ONE + to) / (2 * to), (from - 1) * SA_VPC_ONE);
}

// A rectangle may end one pixel past an odd size. Where the strides have no `room` for that, the
// last sample stands in.
static tap tap_at(uint64_t position, uint32_t start, unsigned shift, uint32_t room)
{
    uint32_t pixel = start + position / SA_VPC_ONE;
    uint32_t sample = sa_min(pixel >> shift, room - 1);
    uint32_t next = sa_min((pixel + 1) >> shift, room - 1);
    return (tap){sample, next == sample ? 0 : (int32_t)(position % SA_VPC_ONE)};
}

void sa_vpc_scaler_prepare(sa_vpc_scaler *scaler, int32_t *tables)
{
    const sa_component *source = &scaler->source;
    sa_extent from = scaler->from.x;
    unsigned shift = scaler->repeat ? source->shift_x : 0;
    sa_vpc_taps *taps = &scaler->taps;
    *taps = (sa_vpc_taps){.offsets = tables,
                          .weights = tables + scaler->count,
                          .count = scaler->count,
                          .step = source->step};
    size_t last = sa_min((from.start + from.length - 1) >> shift, source->columns - 1);
    for (uint32_t x = 0; x < scaler->count; x++) {
        uint64_t position = position_of(scaler->filter, x, from.length, scaler->width);
        tap column = tap_at(position, from.start, shift, source->columns);
        size_t offset = (size_t)column.sample * source->step;
        taps->offsets[x] = (int32_t)offset;
        taps->weights[x] = column.weight;
        if (offset + SA_VPC_WIDE_LOAD <= last * source->step + 1)
            taps->wide_count = x + 1;
    }
    scaler->copies = from.length == scaler->width && scaler->from.y.length == scaler->height &&
                     shift == 0 && from.start + from.length <= source->columns;
}

// Neighbouring rows differ in parity, so the two that an output row needs never evict each other.
static const int32_t *mixed_row(const sa_vpc_scaler *scaler, sa_vpc_scaler_cache *cache,
                                uint32_t row)
{
    unsigned slot = row % 2;
    if (cache->held[slot] != row + 1) {
        scaler->kernels->mix_columns(cache->rows[slot], sa_component_at(&scaler->source, 0, row),
                                     &scaler->taps);
        cache->held[slot] = row + 1;
    }
    return cache->rows[slot];
}

void sa_vpc_scaler_row(const sa_vpc_scaler *scaler, sa_vpc_scaler_cache *cache, uint32_t y,
                       uint8_t *out)
{
    const sa_component *source = &scaler->source;
    if (!source->data) {
        memset(out, NEUTRAL_CHROMA, scaler->count);
        return;
    }
    sa_extent from = scaler->from.y;
    uint64_t position = position_of(scaler->filter, y, from.length, scaler->height);
    tap row = tap_at(position, from.start, scaler->repeat ? source->shift_y : 0, source->rows);
    if (scaler->copies) {
        scaler->kernels->pick(out, sa_component_at(source, scaler->from.x.start, row.sample),
                              source->step, scaler->count);
        return;
    }
    const int32_t *upper = mixed_row(scaler, cache, row.sample);
    const int32_t *lower = row.weight ? mixed_row(scaler, cache, row.sample + 1) : upper;
    scaler->kernels->mix_rows(out, upper, lower, row.weight, scaler->count);
}
