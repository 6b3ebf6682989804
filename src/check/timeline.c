#include "check/timeline.h"

#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "check/report.h"

static sa_timeline *timelines; // Sorted by stream. Adding or removing one moves the others.
static size_t timeline_count, timeline_capacity;

// Both kinds of item start with their stream.
static size_t lower_bound(const void *items, size_t count, size_t item_size, uint32_t stream)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) < stream)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

sa_timeline *sa_timeline_at(size_t index)
{
    return index < timeline_count ? &timelines[index] : NULL;
}

sa_timeline *sa_timeline_find(uint32_t stream)
{
    sa_timeline *found =
        sa_timeline_at(lower_bound(timelines, timeline_count, sizeof *found, stream));
    return found && found->stream == stream ? found : NULL;
}

sa_timeline *sa_timeline_advance(sa_position position)
{
    sa_timeline *timeline = sa_timeline_find(position.stream);
    if (!timeline) {
        if (!(timeline =
                  sa_grow(timelines, &timeline_capacity, timeline_count + 1, sizeof *timeline))) {
            sa_report_give_up();
            return NULL;
        }
        timelines = timeline;
        size_t at = lower_bound(timelines, timeline_count, sizeof *timeline, position.stream);
        timeline += at;
        memmove(timeline + 1, timeline, (timeline_count++ - at) * sizeof *timeline);
        *timeline = (sa_timeline){.stream = position.stream, .seen = position.sequence - 1};
    }
    timeline->last = position.sequence;
    return timeline;
}

uint64_t sa_vector_clock_get(const sa_vector_clock *clock, uint32_t stream)
{
    size_t at = lower_bound(clock->entries, clock->count, sizeof(sa_position), stream);
    return at < clock->count && clock->entries[at].stream == stream ? clock->entries[at].sequence
                                                                    : 0;
}

void sa_vector_clock_raise(sa_vector_clock *clock, sa_position position)
{
    sa_vector_clock_merge(clock, &(sa_vector_clock){&position, 1, 1});
}

static void drop_seen_and_repeated(sa_vector_clock *clock)
{
    size_t kept = 0;
    for (size_t i = 0; i < clock->count; i++) {
        sa_position entry = clock->entries[i];
        const sa_timeline *timeline = sa_timeline_find(entry.stream);
        if (kept > 0 && clock->entries[kept - 1].stream == entry.stream)
            entry.sequence = sa_max(entry.sequence, clock->entries[--kept].sequence);
        if (timeline && entry.sequence > timeline->seen)
            clock->entries[kept++] = entry;
    }
    clock->count = kept;
}

void sa_vector_clock_merge(sa_vector_clock *clock, const sa_vector_clock *other)
{
    size_t own = clock->count, theirs = other->count;
    sa_position *all = sa_grow(clock->entries, &clock->capacity, own + theirs, sizeof *all);
    if (!all) {
        sa_report_give_up();
        return;
    }
    clock->entries = all;
    clock->count += theirs;
    for (size_t to = clock->count; theirs > 0;) {
        bool takes_own = own > 0 && all[own - 1].stream > other->entries[theirs - 1].stream;
        all[--to] = takes_own ? all[--own] : other->entries[--theirs];
    }
    drop_seen_and_repeated(clock);
}

void sa_host_learns(const sa_vector_clock *clock)
{
    for (size_t i = clock->count; i-- > 0;) {
        sa_timeline *timeline = sa_timeline_find(clock->entries[i].stream);
        if (!timeline)
            continue;
        timeline->seen = sa_max(timeline->seen, clock->entries[i].sequence);
        bool idle = timeline->seen >= timeline->last;
        sa_history_prune(&timeline->reads, timeline->seen, idle);
        sa_history_prune(&timeline->writes, timeline->seen, idle);
        if (!idle)
            continue;
        sa_free(timeline->after.entries);
        memmove(timeline, timeline + 1,
                (size_t)(timelines + --timeline_count - timeline) * sizeof *timeline);
    }
}
