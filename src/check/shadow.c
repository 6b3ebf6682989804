#include "check/shadow.h"

#include <stdio.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/resource.h"
#include "check/report.h"

enum { WORD = 64 };

static bool tracks_reserved = true;

void sa_shadow_stop_tracking_reserved(void)
{
    tracks_reserved = false;
}

// The bitmap of a reservation that is far larger than the machine's memory could not be allocated.
static bool is_trackable_reservation(const sa_shadow *block)
{
    static size_t most;
    if (!most)
        most = 2 * (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize();
    return tracks_reserved && block->range.end - block->range.start <= most;
}

bool sa_shadow_tracks_writes(const sa_shadow *block)
{
    // In device run mode the program's own stores are not seen.
    return block && block->kind != SA_BLOCK_PINNED && !block->freed_by.name &&
           sa_check_guards_memory() &&
           (block->kind != SA_BLOCK_RESERVED || is_trackable_reservation(block));
}

static bool has_bits(sa_shadow *self)
{
    if (!self->written_bits &&
        !(self->written_bits =
              sa_calloc(sa_div_up(self->range.end - self->range.start, WORD), sizeof(uint64_t))))
        sa_report_give_up();
    return self->written_bits != NULL;
}

static inline void set_bits(uint64_t *bits, size_t at, size_t end, bool value)
{
    for (size_t count; at < end; at += count) {
        count = sa_min(end - at, WORD - at % WORD);
        uint64_t mask = UINT64_MAX >> (WORD - count) << at % WORD;
        bits[at / WORD] = value ? bits[at / WORD] | mask : bits[at / WORD] & ~mask;
    }
}

void sa_shadow_set(sa_shadow *block, sa_range range, bool written)
{
    size_t at = range.start - block->range.start, end = range.end - block->range.start;
    if (written && at <= block->written_prefix) {
        block->written_prefix = sa_max(block->written_prefix, end);
    } else if (at < end && has_bits(block)) {
        set_bits(block->written_bits, at, block->written_prefix, true);
        block->written_prefix = sa_min(block->written_prefix, at);
        set_bits(block->written_bits, at, end, written);
    }
}

static void mark_line(void *block, sa_range first, size_t count, size_t stride)
{
    const sa_shadow *self = block;
    size_t at = first.start - self->range.start, size = first.end - first.start;
    for (size_t i = 0; i < count; i++, at += stride)
        set_bits(self->written_bits, at, at + size, true);
}

void sa_shadow_mark_written(sa_shadow *block, const sa_region *bytes)
{
    if (bytes->rank == 0)
        sa_shadow_set(block, bytes->extent, true);
    else if (bytes->extent.end - block->range.start > block->written_prefix && has_bits(block))
        sa_region_visit(bytes, mark_line, block);
}

// The first offset from `at` whose byte is in this state, or `end`.
static size_t skip_to(const sa_shadow *self, size_t at, size_t end, bool written)
{
    if (at < self->written_prefix && written)
        return at;
    at = sa_max(at, self->written_prefix);
    if (!self->written_bits)
        return written ? end : sa_min(at, end);
    for (; at < end; at += WORD - at % WORD) {
        uint64_t word = self->written_bits[at / WORD];
        if ((word = (written ? word : ~word) >> at % WORD))
            return sa_min(at + (size_t)__builtin_ctzll(word), end);
    }
    return end;
}

sa_range sa_shadow_find(const sa_shadow *block, sa_range range, bool written)
{
    uintptr_t base = block->range.start;
    size_t at = skip_to(block, range.start - base, range.end - base, written);
    return (sa_range){base + at, base + skip_to(block, at, range.end - base, !written)};
}

sa_location sa_shadow_locate(const sa_shadow *block, sa_range bytes)
{
    sa_location location = {""};
    if (block)
        snprintf(location.text, sizeof location.text, " (bytes %zu to %zu of its block)",
                 bytes.start - block->range.start, bytes.end - 1 - block->range.start);
    return location;
}
