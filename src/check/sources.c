#include "check/sources.h"

#include <zlib.h>

#include "base/arith.h"
#include "check/finding.h"
#include "check/order.h"
#include "check/timeline.h"

// A refill changes most of a source, so samples of a large one are enough.
enum { MOST_WATCHED = 64, SAMPLES = 128, SAMPLE_BYTES = 128 };

typedef struct watch {
    sa_access_set *set; // Retained, as is the next.
    void *owner;
    const uint8_t *data;
    uint32_t sum;
} watch;

typedef struct comparison {
    sa_check_event event;
    size_t count;
    struct {
        sa_access_set *set; // Retained.
        bool changed;
    } copies[MOST_WATCHED];
} comparison;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Guards the two fields below.
static watch watches[MOST_WATCHED];
static atomic_size_t watch_count;

static uint32_t sum_of(const watch *self)
{
    const sa_row_copy *copy = &self->set->copy;
    const size_t per_row = sa_div_up(copy->width, SAMPLE_BYTES), pieces = per_row * copy->height;
    const size_t samples = sa_min(pieces, SAMPLES);
    uLong sum = 0;
    for (size_t i = 0; i < samples; i++) {
        const size_t piece = i * (pieces - 1) / sa_max(samples - 1, 1),
                     at = piece % per_row * SAMPLE_BYTES;
        sum = crc32_z(sum, self->data + piece / per_row * copy->src_pitch + at,
                      sa_min(SAMPLE_BYTES, copy->width - at));
    }
    return (uint32_t)sum;
}

void sa_sources_watch(sa_access_set *set, void *owner, const uint8_t *data)
{
    pthread_mutex_lock(&lock);
    if (watch_count < MOST_WATCHED) {
        watch *self = &watches[watch_count++];
        *self = (watch){sa_retain(set), sa_retain(owner), data};
        self->sum = sum_of(self);
    }
    pthread_mutex_unlock(&lock);
}

static bool is_ordered(const sa_access_set *set)
{
    const sa_timeline *timeline = sa_timeline_find(set->queuing.position.stream);
    return !timeline || timeline->seen >= set->queuing.position.sequence;
}

static bool queued_work_writes(const sa_region *bytes)
{
    const sa_timeline *timeline;
    SA_EACH_TIMELINE (timeline)
        if (sa_history_find(&timeline->writes, bytes, timeline->seen))
            return true;
    return false;
}

static void judge(sa_access_set *set, bool changed)
{
    set->source_is_steady &= set->reads.count > 0 && !queued_work_writes(&set->reads.items->bytes);
    if (!changed || !set->source_is_steady || sa_order_has_overestimated || is_ordered(set))
        return;
    set->source_is_steady = false;
    const sa_finding finding = {
        SA_MISSING_SYNC, .call = set->event.call, .block = sa_accesses_block(set, set->copy.src),
        .rule = "a queued copy may read its source at any time; wait for the copy before you "
                "refill that memory, or give each copy its own"};
    sa_finding_report(&finding, "the program changed src before it had waited for this copy");
}

static void apply(sa_check_event *event, bool complete)
{
    (void)complete;
    const comparison *self = (comparison *)event;
    for (size_t i = 0; i < self->count; i++)
        judge(self->copies[i].set, self->copies[i].changed);
}

static void finalize_comparison(void *object)
{
    comparison *self = object;
    for (size_t i = 0; i < self->count; i++)
        sa_release(self->copies[i].set);
}

void sa_sources_compare(void)
{
    static const sa_object_type type = {"event", finalize_comparison, .is_bookkeeping = true};
    SA_SCOPED comparison *self = watch_count > 0 ? sa_check_object_new(&type, sizeof *self) : NULL;
    if (!self)
        return;
    self->event.apply = apply;
    pthread_mutex_lock(&lock);
    for (; self->count < watch_count; self->count++) {
        const watch *each = &watches[self->count];
        self->copies[self->count].set = sa_retain(each->set);
        self->copies[self->count].changed = sum_of(each) != each->sum;
    }
    sa_event_log_append(&self->event);
    pthread_mutex_unlock(&lock);
}

static void forget(bool all)
{
    pthread_mutex_lock(&lock);
    for (size_t i = watch_count; i-- > 0;) {
        if (!all && (!watches[i].set->was_applied || !is_ordered(watches[i].set)))
            continue;
        sa_release(watches[i].set);
        sa_release(watches[i].owner);
        watches[i] = watches[--watch_count];
    }
    pthread_mutex_unlock(&lock);
}

void sa_sources_forget_ordered(void)
{
    forget(false);
}

void sa_sources_forget_all(void)
{
    if (watch_count > 0)
        forget(true);
}
