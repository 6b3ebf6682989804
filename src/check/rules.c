#include "check/rules.h"

#include "base/resource.h"
#include "check/contents.h"
#include "check/order.h"
#include "check/overlap.h"
#include "check/pictures.h"
#include "check/report.h"

typedef struct held_stream {
    uint32_t stream;
    sa_check_event *first, **end; // Retained.
    struct held_stream *next;
} held_stream;

static held_stream *held;

static void apply_rules(sa_access_set *set)
{
    bool uncertain = set->queued && sa_order_enter(set);
    set->was_applied = true;
    set->source_is_steady = !uncertain && !set->was_postponed;
    sa_order_check(set);
    sa_contents_check(set, uncertain);
    sa_pictures_check(set, uncertain);
    sa_overlap_check(set);
}

static bool must_wait(const sa_access_set *set)
{
    return set->queuing.waits_for && !set->queuing.waits_for->is_final;
}

static held_stream *find(uint32_t stream)
{
    held_stream *queue = held;
    while (queue && queue->stream != stream)
        queue = queue->next;
    return queue;
}

static void postpone(sa_access_set *set, held_stream *queue)
{
    if (!queue) {
        if (!(queue = sa_malloc(sizeof *queue))) {
            sa_report_give_up();
            return;
        }
        *queue = (held_stream){set->queuing.position.stream, NULL, &queue->first, held};
        held = queue;
    }
    set->was_postponed = true;
    set->event.next = NULL;
    *queue->end = sa_retain(set);
    queue->end = &set->event.next;
}

// Applying one stream's set may unblock another stream, so each step starts from the first stream.
static void resume(void)
{
    for (held_stream **link = &held, *queue; (queue = *link);) {
        sa_access_set *set = (sa_access_set *)queue->first;
        if (must_wait(set)) {
            link = &queue->next;
            continue;
        }
        if (!(queue->first = set->event.next)) {
            *link = queue->next;
            sa_free(queue);
        }
        apply_rules(set);
        sa_release(set);
        link = &held;
    }
}

void sa_rules_apply(sa_check_event *event, bool complete)
{
    sa_access_set *set = (sa_access_set *)event;
    held_stream *queue = set->queued ? find(set->queuing.position.stream) : NULL;
    if (!complete) {
        // What the task writes will never be known, so nothing may be called unwritten any more.
        sa_order_enter(set);
        sa_contents_assume_written();
    } else if (queue || must_wait(set)) {
        postpone(set, queue);
    } else {
        apply_rules(set);
        if (set->queuing.sets)
            resume();
    }
}

void sa_rules_force(sa_position position)
{
    for (held_stream *queue; (queue = find(position.stream));) {
        sa_queuing *wait = &((sa_access_set *)queue->first)->queuing;
        if (wait->position.sequence > position.sequence)
            return;
        sa_release(wait->waits_for);
        wait->waits_for = NULL;
        resume();
    }
}
