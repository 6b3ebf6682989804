#include "base/resource.h"
#include "check/deed.h"
#include "check/timeline.h"

typedef struct held_stream {
    uint32_t stream;
    sa_entry *first, **end;
    struct held_stream *next;
} held_stream;

static held_stream *held;

static bool must_wait(const sa_deed *deed)
{
    return deed->waits_for && !deed->waits_for->judged;
}

static held_stream *find(uint32_t stream)
{
    held_stream *queue = held;
    while (queue && queue->stream != stream)
        queue = queue->next;
    return queue;
}

bool sa_postpone(sa_deed *deed)
{
    held_stream *queue = deed->queued ? find(deed->position.stream) : NULL;
    if (!queue && !must_wait(deed))
        return false;
    if (!queue) {
        if (!(queue = sa_malloc(sizeof *queue))) {
            sa_journal_give_up();
            return false;
        }
        *queue = (held_stream){deed->position.stream, NULL, &queue->first, held};
        held = queue;
    }
    deed->entry.postponed = true;
    deed->entry.next = NULL;
    *queue->end = &deed->entry;
    queue->end = &deed->entry.next;
    return true;
}

static void judge_first(held_stream **link)
{
    held_stream *queue = *link;
    sa_entry *entry = queue->first;
    if (!(queue->first = entry->next)) {
        *link = queue->next;
        sa_free(queue);
    }
    sa_deed_judge((sa_deed *)entry);
    sa_entry_free(entry);
}

// One stream's deed may be the record that another waits for, so each step starts over.
void sa_postponed_resume(void)
{
    for (held_stream **link = &held; *link;) {
        if (must_wait((sa_deed *)(*link)->first)) {
            link = &(*link)->next;
        } else {
            judge_first(link);
            link = &held;
        }
    }
}

void sa_postponed_force(sa_position position)
{
    for (held_stream *queue; (queue = find(position.stream));) {
        sa_deed *wait = (sa_deed *)queue->first;
        if (wait->position.sequence > position.sequence)
            return;
        sa_release(wait->waits_for);
        wait->waits_for = NULL;
        sa_postponed_resume();
    }
}
