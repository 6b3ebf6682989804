#include "check/timeline.h"

#include "base/resource.h"
#include "check/journal.h"

static sa_timeline *timelines;

sa_timeline *sa_timelines(void)
{
    return timelines;
}

sa_timeline *sa_timeline_find(uint32_t stream)
{
    sa_timeline *timeline = timelines;
    while (timeline && timeline->stream != stream)
        timeline = timeline->next;
    return timeline;
}

sa_timeline *sa_timeline_advance(sa_position position)
{
    sa_timeline *timeline = sa_timeline_find(position.stream);
    if (!timeline) {
        timeline = sa_malloc(sizeof *timeline);
        if (!timeline) {
            sa_journal_give_up();
            return NULL;
        }
        *timeline = (sa_timeline){
            .stream = position.stream, .seen = position.sequence - 1, .next = timelines};
        timelines = timeline;
    }
    timeline->last = position.sequence;
    return timeline;
}

static bool host_has_seen(sa_position position)
{
    const sa_timeline *timeline = sa_timeline_find(position.stream);
    return !timeline || position.sequence <= timeline->seen;
}

uint64_t sa_vector_clock_get(const sa_vector_clock *clock, uint32_t stream)
{
    for (size_t i = 0; i < clock->count; i++)
        if (clock->entries[i].stream == stream)
            return clock->entries[i].sequence;
    return 0;
}

void sa_vector_clock_raise(sa_vector_clock *clock, sa_position position)
{
    if (position.sequence <= sa_vector_clock_get(clock, position.stream) || host_has_seen(position))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < clock->count; i++)
        if (clock->entries[i].stream != position.stream && !host_has_seen(clock->entries[i]))
            clock->entries[kept++] = clock->entries[i];
    clock->count = kept;
    sa_position *grown = sa_grow(clock->entries, &clock->capacity, kept + 1, sizeof *grown);
    if (!grown) {
        sa_journal_give_up();
        return;
    }
    clock->entries = grown;
    clock->entries[clock->count++] = position;
}

void sa_vector_clock_merge(sa_vector_clock *clock, const sa_vector_clock *other)
{
    for (size_t i = 0; i < other->count; i++)
        sa_vector_clock_raise(clock, other->entries[i]);
}

// Sweeping only when the maps have doubled keeps its cost in proportion to the work.
static void sweep(sa_timeline *timeline)
{
    size_t runs = timeline->reads.run_count + timeline->writes.run_count;
    if (timeline->seen < timeline->last && runs < 2 * timeline->runs_after_sweep + 1024)
        return;
    sa_byte_map_erase_up_to(&timeline->reads, timeline->seen);
    sa_byte_map_erase_up_to(&timeline->writes, timeline->seen);
    timeline->runs_after_sweep = timeline->reads.run_count + timeline->writes.run_count;
}

void sa_host_learns(const sa_vector_clock *clock)
{
    for (sa_timeline **link = &timelines, *timeline; (timeline = *link);) {
        uint64_t sequence = sa_vector_clock_get(clock, timeline->stream);
        if (sequence > timeline->seen) {
            timeline->seen = sequence;
            sweep(timeline);
        }
        if (timeline->seen < timeline->last) {
            link = &timeline->next;
            continue;
        }
        *link = timeline->next;
        sa_free(timeline->after.entries);
        sa_free(timeline);
    }
}

static void finalize_mark(void *mark)
{
    sa_free(((sa_sync_point *)mark)->clock.entries);
}

sa_sync_point *sa_sync_point_new(void)
{
    static const sa_object_type type = {"mark", finalize_mark};
    if (!sa_check_on())
        return NULL;
    sa_sync_point *mark = sa_object_new(&type, sizeof *mark);
    if (!mark)
        sa_journal_give_up();
    return mark;
}
