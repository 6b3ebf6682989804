#include "check/history.h"

#include "base/resource.h"
#include "check/report.h"

static void remove_access(sa_history *history, sa_past_access *past)
{
    sa_range_remove(&history->root, &past->node);
    history->count--;
    sa_free(past);
}

void sa_history_erase(sa_history *history, sa_range range)
{
    SA_EACH_OVERLAP (sa_past_access, past, history->root, range)
        if (past->node.range.start >= range.start && past->node.range.end <= range.end)
            remove_access(history, past);
}

static sa_past_access *find_equal(const sa_history *history, const sa_region *bytes)
{
    sa_past_access *past = sa_range_find_equal(history->root, bytes->extent);
    for (; past && past->node.range.start == bytes->extent.start &&
           past->node.range.end == bytes->extent.end;
         past = sa_range_next(history->root, bytes->extent, past))
        if (sa_regions_equal(&past->bytes, bytes))
            return past;
    return NULL;
}

void sa_history_add(sa_history *history, const sa_region *bytes, uint64_t sequence, sa_call call)
{
    sa_past_access *past = find_equal(history, bytes);
    if (!past) {
        if (bytes->rank == 0)
            sa_history_erase(history, bytes->extent);
        if (!(past = sa_malloc(sizeof *past))) {
            sa_report_give_up();
            return;
        }
        *past = (sa_past_access){.node.range = bytes->extent, .bytes = *bytes};
        sa_range_insert(&history->root, &past->node);
        history->count++;
    }
    past->sequence = sequence;
    past->call = call;
}

const sa_past_access *sa_history_find(const sa_history *history, const sa_region *bytes,
                                      uint64_t sequence)
{
    const sa_past_access *latest = NULL;
    SA_EACH_OVERLAP (const sa_past_access, past, history->root, bytes->extent)
        if (past->sequence > (latest ? latest->sequence : sequence) &&
            !sa_range_is_empty(sa_regions_meet(&past->bytes, bytes)))
            latest = past;
    return latest;
}

// Pruning only when the history has doubled keeps its cost in proportion to the work.
void sa_history_prune(sa_history *history, uint64_t sequence, bool now)
{
    if (!now && history->count < 2 * history->count_after_pruning + 256)
        return;
    SA_EACH_OVERLAP (sa_past_access, past, history->root, SA_EVERYWHERE)
        if (past->sequence <= sequence)
            remove_access(history, past);
    history->count_after_pruning = history->count;
}
