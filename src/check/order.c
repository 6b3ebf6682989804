#include "check/order.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/resource.h"
#include "check/finding.h"
#include "check/report.h"

// A race of work that is queued behind a blocking callback. It is none if that callback waits for
// the other task, so it is reported only once the callback is over.
typedef struct pending_race {
    sa_position own, other;
    sa_finding finding; // Its block is retained.
    char what[SA_MESSAGE_SIZE];
    struct pending_race *next;
} pending_race;

_Thread_local sa_position sa_order_current_callback;
bool sa_order_has_overestimated;
static int running_callbacks; // Blocking ones.
static pending_race *pending_races;

static bool follows_open_callback(const sa_timeline *own)
{
    for (size_t i = 0; i < own->after.count; i++) {
        const sa_timeline *other = sa_timeline_find(own->after.entries[i].stream);
        if (other && other->blocking_callbacks > 0 && own->after.entries[i].sequence > other->seen)
            return true;
    }
    return own->blocking_callbacks > 0;
}

bool sa_order_enter(const sa_access_set *set)
{
    const sa_queuing *queuing = &set->queuing;
    sa_timeline *own = sa_timeline_advance(queuing->position);
    if (!own)
        return true;
    if (queuing->waits_for) {
        sa_vector_clock_merge(&own->after, &queuing->waits_for->clock);
        own->last_wait = queuing->position.sequence;
    }
    if (queuing->sets) {
        sa_vector_clock_merge(&queuing->sets->clock, &own->after);
        sa_vector_clock_raise(&queuing->sets->clock, queuing->position);
        queuing->sets->is_final = true;
    }
    own->blocking_callbacks += queuing->blocks_on_callback;
    return follows_open_callback(own);
}

// The last task of `other` that is ordered with the set.
static uint64_t ordered_up_to(const sa_access_set *set, const sa_timeline *own,
                              const sa_timeline *other)
{
    // Work behind a blocking callback was queued before the callback's calls, but runs after them.
    sa_position callback = set->inside_callback;
    if (other == own ||
        (callback.sequence &&
         (other->stream == callback.stream ||
          sa_vector_clock_get(&other->after, callback.stream) >= callback.sequence)))
        return UINT64_MAX;
    return sa_max(own ? sa_vector_clock_get(&own->after, other->stream) : 0, other->seen);
}

// Races between the same two streams and calls share one entry, so the list stays short.
static void report_race(pending_race race)
{
    if (!follows_open_callback(sa_timeline_find(race.own.stream))) {
        sa_finding_report(&race.finding, "%s", race.what);
        return;
    }
    pending_race **link = &pending_races;
    while (*link &&
           ((*link)->own.stream != race.own.stream || (*link)->other.stream != race.other.stream ||
            (*link)->finding.call.site != race.finding.call.site))
        link = &(*link)->next;
    if (*link) {
        race.next = (*link)->next;
        sa_release((void *)(*link)->finding.block);
    } else if (!(*link = sa_malloc(sizeof race))) {
        sa_report_give_up();
        return;
    }
    sa_retain((void *)race.finding.block);
    **link = race;
}

// `learnt` is what the host has just waited for, or NULL at exit.
static void resolve_races(const sa_vector_clock *learnt, sa_position waited)
{
    for (pending_race **link = &pending_races, *race; (race = *link);) {
        const sa_timeline *own = sa_timeline_find(race->own.stream);
        bool over = learnt ? sa_vector_clock_get(learnt, race->own.stream) >= race->own.sequence
                           : own && !follows_open_callback(own);
        bool prevented =
            learnt && running_callbacks > 0 &&
            (sa_vector_clock_get(learnt, race->other.stream) >= race->other.sequence ||
             (waited.stream == race->other.stream && waited.sequence >= race->other.sequence));
        if (over)
            sa_finding_report(&race->finding, "%s", race->what);
        if (over || prevented) {
            *link = race->next;
            sa_release((void *)race->finding.block);
            sa_free(race);
        } else {
            link = &race->next;
        }
    }
}

void sa_order_finish(void)
{
    resolve_races(NULL, (sa_position){0});
    const sa_timeline *timeline;
    SA_EACH_TIMELINE (timeline)
        if (timeline->send.name)
            sa_finding_report(
                &(sa_finding){
                    SA_VIDEO_CALLBACK, .is_note = true, .call = timeline->send,
                    .rule = "end the stream, or destroy the channel, before the program ends"},
                "its frame still waits for its callback");
}

static void report_conflict(const sa_access_set *set, const sa_named_region *access, uint32_t other,
                            const sa_past_access *past, const char *other_verb)
{
    sa_range shared = sa_regions_meet(&access->bytes, &past->bytes);
    const char *verb = access->use == SA_USE_DESTROY ? "releases"
                       : access->use == SA_USE_WRITE ? "writes"
                                                     : "reads";
    sa_finding finding = {.call = set->event.call,
                          .other = past->call,
                          .other_role = "queued:",
                          .block = sa_accesses_block(set, shared.start)};
    sa_location where = sa_shadow_locate(finding.block, shared);
    if (other >= SA_FIRST_SEND_TIMELINE) {
        finding.kind = SA_MISSING_SYNC;
        finding.other_role = "sent:";
        finding.rule = "a frame's buffers and descriptions are in use until its callback starts; "
                       "do this in the callback, or after the end of the stream";
        sa_finding_report(&finding,
                          "it %s %s%s, which %s %s; that frame's callback has not started", verb,
                          access->name, where.text, past->call.name, other_verb);
    } else if (set->queued) {
        finding.kind = SA_STREAM_RACE;
        finding.rule = "streams run in no order among themselves; record an event after the "
                       "earlier task, and make this stream wait for it with aclrtStreamWaitEvent";
        pending_race race = {set->queuing.position, {other, past->sequence}, finding, "", NULL};
        snprintf(race.what, sizeof race.what, "on stream %u it %s %s%s, which %s on stream %u %s",
                 race.own.stream, verb, access->name, where.text, past->call.name, other,
                 other_verb);
        report_race(race);
    } else {
        finding.kind = SA_MISSING_SYNC;
        finding.rule = "queued work may not have run yet; call aclrtSynchronizeStream on its "
                       "stream, or wait for an event behind it, before this call";
        sa_finding_report(&finding,
                          "it %s %s%s, which %s, queued on stream %u, %s; nothing has waited for "
                          "that",
                          verb, access->name, where.text, past->call.name, other, other_verb);
    }
}

static bool conflicts(const sa_access_set *set, const sa_named_region *access,
                      const sa_timeline *other, const sa_history *history, uint64_t ordered)
{
    const sa_past_access *past = sa_history_find(history, &access->bytes, ordered);
    if (past)
        report_conflict(set, access, other->stream, past,
                        history == &other->writes ? "writes" : "reads");
    return past != NULL;
}

// One conflict with each stream is enough to point at the missing wait.
static void check_against(const sa_access_set *set, const sa_timeline *other, uint64_t ordered)
{
    if (ordered >= other->last)
        return;
    SA_EACH_IN (const sa_named_region, write, set->writes)
        if (conflicts(set, write, other, &other->writes, ordered) ||
            conflicts(set, write, other, &other->reads, ordered))
            return;
    SA_EACH_IN (const sa_named_region, read, set->reads)
        if (conflicts(set, read, other, &other->writes, ordered))
            return;
}

void sa_order_check(const sa_access_set *set)
{
    sa_position position = set->queuing.position;
    sa_timeline *own = set->queued ? sa_timeline_find(position.stream) : NULL, *other;
    if (set->held && (own = sa_timeline_advance(position)))
        own->send = set->event.call;
    if (set->reads.count + set->writes.count == 0)
        return;
    SA_EACH_TIMELINE (other)
        check_against(set, other, ordered_up_to(set, own, other));
    SA_EACH_IN (const sa_named_region, read, set->reads)
        if (own)
            sa_history_add(&own->reads, &read->bytes, position.sequence, set->event.call);
    SA_EACH_IN (const sa_named_region, write, set->writes) {
        if (own)
            sa_history_add(&own->writes, &write->bytes, position.sequence, set->event.call);
        if (write->use != SA_USE_DESTROY)
            continue;
        SA_EACH_TIMELINE (other) { // The freed addresses may be reused for another block.
            sa_history_erase(&other->reads, write->bytes.extent);
            sa_history_erase(&other->writes, write->bytes.extent);
        }
    }
}

// The stream's clock may hold waits that were queued after `position`. That can only hide a race.
static void add_stream(sa_vector_clock *clock, sa_position position)
{
    const sa_timeline *timeline = sa_timeline_find(position.stream);
    if (timeline && position.sequence > timeline->seen) {
        sa_order_has_overestimated |= timeline->last_wait > position.sequence;
        sa_vector_clock_merge(clock, &timeline->after);
        sa_vector_clock_raise(clock, position);
    }
}

static void add_last_user(sa_vector_clock *clock, uint32_t stream, const sa_history *history,
                          sa_range bytes)
{
    sa_region region = sa_dense_region(bytes);
    const sa_past_access *past = sa_history_find(history, &region, 0);
    if (past)
        add_stream(clock, (sa_position){stream, past->sequence});
}

void sa_order_wait(sa_position position, const sa_sync_point *point, sa_range bytes)
{
    sa_vector_clock learnt = {0};
    const sa_timeline *timeline;
    if (point) {
        sa_vector_clock_merge(&learnt, &point->clock);
    } else if (sa_range_is_empty(bytes)) {
        add_stream(&learnt, position);
    } else {
        SA_EACH_TIMELINE (timeline) {
            add_last_user(&learnt, timeline->stream, &timeline->reads, bytes);
            add_last_user(&learnt, timeline->stream, &timeline->writes, bytes);
        }
    }
    resolve_races(&learnt, position);
    sa_host_learns(&learnt);
    sa_free(learnt.entries);
}

void sa_order_count_callback(int change)
{
    running_callbacks += change;
}
