// missing-sync and stream-race: uses of the same bytes that nothing orders.
#include <stdio.h>

#include "base/resource.h"
#include "check/blocks.h"
#include "check/deed.h"
#include "check/finding.h"
#include "check/timeline.h"

// A race of work that is queued behind a blocking callback. It is none if that callback waits for
// the other task, so it is reported only once the callback is over.
typedef struct pending_race {
    sa_position own, other;
    sa_finding finding;
    char what[SA_MESSAGE_SIZE];
    struct pending_race *next;
} pending_race;

static _Thread_local sa_position current_callback;
static size_t running_callbacks; // Blocking ones.
static pending_race *pending_races;

sa_position sa_order_current_callback(void)
{
    return current_callback;
}

static bool follows_open_callback(const sa_timeline *own)
{
    for (const sa_timeline *other = sa_timelines(); other; other = other->next)
        if (other->blocking_callbacks > 0 &&
            (other == own || sa_vector_clock_get(&own->after, other->stream) > other->seen))
            return true;
    return false;
}

bool sa_order_enter(const sa_deed *deed)
{
    sa_timeline *own = sa_timeline_advance(deed->position);
    if (!own)
        return true;
    if (deed->waits_for)
        sa_vector_clock_merge(&own->after, &deed->waits_for->clock);
    if (deed->sets) {
        sa_vector_clock_merge(&deed->sets->clock, &own->after);
        sa_vector_clock_raise(&deed->sets->clock, deed->position);
        deed->sets->judged = true;
    }
    own->blocking_callbacks += deed->blocks_on_callback;
    return follows_open_callback(own);
}

// The last task of `other` that is ordered with the deed.
static uint64_t ordered_up_to(const sa_deed *deed, const sa_timeline *own, const sa_timeline *other)
{
    // Work behind a blocking callback was queued before the callback's calls, but runs after them.
    sa_position callback = deed->inside_callback;
    if (other == own ||
        (callback.sequence &&
         (other->stream == callback.stream ||
          sa_vector_clock_get(&other->after, callback.stream) >= callback.sequence)))
        return UINT64_MAX;
    uint64_t awaited = own ? sa_vector_clock_get(&own->after, other->stream) : 0;
    return awaited > other->seen ? awaited : other->seen;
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
    if (*link)
        race.next = (*link)->next;
    else if (!(*link = sa_malloc(sizeof race)))
        sa_journal_give_up();
    if (*link)
        **link = race;
}

// `learnt` is what the host has just waited for, or NULL at exit.
static void settle_races(const sa_vector_clock *learnt, sa_position waited)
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
            sa_free(race);
        } else {
            link = &race->next;
        }
    }
}

void sa_order_finish(void)
{
    settle_races(NULL, (sa_position){0});
}

static void report_conflict(const sa_deed *deed, const sa_piece *piece, const sa_timeline *other,
                            const sa_byte_run *run, const char *other_verb)
{
    const sa_argument *argument = &deed->arguments.items[piece->argument];
    sa_region shared = sa_byte_run_within(run, piece->bytes);
    const char *verb = argument->use == SA_USE_DESTROY ? "releases"
                       : argument->use == SA_USE_WRITE ? "writes"
                                                       : "reads";
    sa_finding finding = {.call = deed->entry.call,
                          .other = run->use.call,
                          .other_role = "queued",
                          .address = (const void *)shared.start};
    if (deed->queued) {
        finding.kind = SA_STREAM_RACE;
        finding.rule = "streams run in no order among themselves; record an event after the "
                       "earlier task, and make this stream wait for it with aclrtStreamWaitEvent";
        pending_race race = {deed->position, {other->stream, run->use.sequence}, finding, "", NULL};
        snprintf(race.what, sizeof race.what, "on stream %u it %s %s%s, which %s on stream %u %s",
                 deed->position.stream, verb, argument->name, sa_blocks_locate(shared).text,
                 run->use.call.name, other->stream, other_verb);
        report_race(race);
    } else {
        finding.kind = SA_MISSING_SYNC;
        finding.rule = "queued work may not have run yet; call aclrtSynchronizeStream on its "
                       "stream, or wait for an event behind it, before this call";
        sa_finding_report(&finding,
                          "it %s %s%s, which %s, queued on stream %u, %s; nothing has waited for "
                          "that",
                          verb, argument->name, sa_blocks_locate(shared).text, run->use.call.name,
                          other->stream, other_verb);
    }
}

static const sa_byte_run *first_after(const sa_byte_map *map, sa_region bytes, uint64_t sequence)
{
    SA_EACH_RUN (run, map, bytes)
        if (run->use.sequence > sequence)
            return run;
    return NULL;
}

// One conflict with each stream is enough to point at the missing wait.
static void judge_against(const sa_deed *deed, const sa_timeline *other, uint64_t ordered)
{
    for (size_t i = 0; i < deed->pieces.count && ordered < other->last; i++) {
        const sa_piece *piece = &deed->pieces.items[i];
        const sa_byte_run *write = first_after(&other->writes, piece->bytes, ordered), *read = NULL;
        if (!write && sa_use_changes(deed->arguments.items[piece->argument].use))
            read = first_after(&other->reads, piece->bytes, ordered);
        if (write || read) {
            report_conflict(deed, piece, other, write ? write : read, write ? "writes" : "reads");
            return;
        }
    }
}

void sa_order_judge(const sa_deed *deed)
{
    sa_timeline *own = deed->queued ? sa_timeline_find(deed->position.stream) : NULL;
    for (const sa_timeline *other = sa_timelines(); other; other = other->next)
        judge_against(deed, other, ordered_up_to(deed, own, other));

    sa_last_use use = {deed->position.sequence, deed->entry.call};
    for (size_t i = 0; i < deed->pieces.count; i++) {
        const sa_piece *piece = &deed->pieces.items[i];
        sa_use kind = deed->arguments.items[piece->argument].use;
        if (own)
            sa_byte_map_set(sa_use_changes(kind) ? &own->writes : &own->reads, piece->bytes, use);
        // The addresses may come back as something else.
        for (sa_timeline *any = sa_timelines(); kind == SA_USE_DESTROY && any; any = any->next) {
            sa_byte_map_erase(&any->reads, piece->bytes);
            sa_byte_map_erase(&any->writes, piece->bytes);
        }
    }
}

// What the program has waited for: one of the three.
typedef struct wait_entry {
    sa_entry entry;
    sa_position position;
    sa_sync_point *mark; // Retained.
    sa_region bytes;
} wait_entry;

// The stream's clock may hold waits that were queued after `position`. That can only hide a
// finding.
static void add_stream(sa_vector_clock *clock, sa_position position)
{
    const sa_timeline *timeline = sa_timeline_find(position.stream);
    if (timeline && position.sequence > timeline->seen) {
        sa_vector_clock_merge(clock, &timeline->after);
        sa_vector_clock_raise(clock, position);
    }
}

static void judge_wait(sa_entry *entry, bool complete)
{
    (void)complete;
    const wait_entry *wait = (wait_entry *)entry;
    sa_position waited = wait->mark ? wait->mark->position : wait->position;
    sa_postponed_force(waited);
    sa_vector_clock learnt = {0};
    add_stream(&learnt, wait->position);
    if (wait->mark)
        sa_vector_clock_merge(&learnt, &wait->mark->clock);
    for (const sa_timeline *timeline = sa_timelines(); timeline; timeline = timeline->next) {
        SA_EACH_RUN (run, &timeline->reads, wait->bytes)
            add_stream(&learnt, (sa_position){timeline->stream, run->use.sequence});
        SA_EACH_RUN (run, &timeline->writes, wait->bytes)
            add_stream(&learnt, (sa_position){timeline->stream, run->use.sequence});
    }
    settle_races(&learnt, waited);
    sa_host_learns(&learnt);
    sa_free(learnt.entries);
}

static void finalize_wait(sa_entry *entry)
{
    sa_release(((wait_entry *)entry)->mark);
}

static void post_wait(sa_position position, sa_sync_point *mark, sa_region bytes)
{
    wait_entry *wait = sa_entry_new(sizeof *wait, judge_wait);
    if (!wait)
        return;
    wait->entry.finalize = finalize_wait;
    wait->position = position;
    wait->mark = sa_retain(mark);
    wait->bytes = bytes;
    sa_journal_post(&wait->entry);
}

void sa_check_waited(sa_position position)
{
    post_wait(position, NULL, (sa_region){0});
}

void sa_check_waited_for_point(sa_sync_point *mark)
{
    post_wait((sa_position){0}, mark, (sa_region){0});
}

void sa_check_waited_for_users(const void *address, size_t size)
{
    post_wait((sa_position){0}, NULL, (sa_region){(uintptr_t)address, (uintptr_t)address + size});
}

static void judge_callback_start(sa_entry *entry, bool complete)
{
    (void)entry, (void)complete;
    running_callbacks++;
}

static void judge_callback_end(sa_entry *entry, bool complete)
{
    (void)entry, (void)complete;
    running_callbacks--;
}

void sa_check_callback_begins(sa_sync_point *mark, bool blocks)
{
    sa_check_waited_for_point(mark);
    if (!mark || !blocks)
        return;
    current_callback = mark->position;
    sa_journal_post(sa_entry_new(sizeof(sa_entry), judge_callback_start));
}

void sa_check_callback_ends(void)
{
    if (current_callback.sequence)
        sa_journal_post(sa_entry_new(sizeof(sa_entry), judge_callback_end));
    current_callback = (sa_position){0};
}

static void judge_release(sa_entry *entry, bool complete)
{
    (void)complete;
    sa_timeline *timeline = sa_timeline_find(((wait_entry *)entry)->position.stream);
    if (timeline && timeline->blocking_callbacks > 0)
        timeline->blocking_callbacks--;
}

void sa_check_callback_released(sa_sync_point *mark)
{
    bool was_queued = mark && mark->position.sequence;
    wait_entry *release = was_queued ? sa_entry_new(sizeof *release, judge_release) : NULL;
    if (release)
        release->position = mark->position;
    sa_journal_post((sa_entry *)release);
}
