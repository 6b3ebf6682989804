#include "check/byte_map.h"

#include "base/arith.h"
#include "base/resource.h"
#include "check/journal.h"

static sa_byte_run *first_run(const sa_byte_map *map, sa_region bytes)
{
    sa_range *found = bytes.start < bytes.end ? sa_range_at_or_above(map->root, bytes.start) : NULL;
    return found && found->start < bytes.end ? (sa_byte_run *)found : NULL;
}

const sa_byte_run *sa_byte_map_first(const sa_byte_map *map, sa_region bytes)
{
    return first_run(map, bytes);
}

const sa_byte_run *sa_byte_map_next(const sa_byte_map *map, sa_region bytes, const sa_byte_run *run)
{
    return first_run(map, (sa_region){run->range.end, bytes.end});
}

sa_region sa_byte_run_within(const sa_byte_run *run, sa_region bytes)
{
    return (sa_region){sa_max(run->range.start, bytes.start), sa_min(run->range.end, bytes.end)};
}

static void add_run(sa_byte_map *map, sa_region bytes, sa_last_use use)
{
    sa_byte_run *run = sa_malloc(sizeof *run);
    if (!run) {
        sa_journal_give_up();
        return;
    }
    *run = (sa_byte_run){.range = {.start = bytes.start, .end = bytes.end}, .use = use};
    sa_range_insert(&map->root, &run->range);
    map->run_count++;
}

static void remove_run(sa_byte_map *map, sa_byte_run *run)
{
    sa_range_remove(&map->root, &run->range);
    map->run_count--;
    sa_free(run);
}

void sa_byte_map_erase(sa_byte_map *map, sa_region bytes)
{
    for (sa_byte_run *run; (run = first_run(map, bytes));) {
        sa_region above = {bytes.end, run->range.end};
        if (run->range.start < bytes.start) {
            run->range.end = bytes.start;
            if (above.start < above.end)
                add_run(map, above, run->use);
        } else if (above.start < above.end) {
            run->range.start = above.start;
        } else {
            remove_run(map, run);
        }
    }
}

void sa_byte_map_erase_up_to(sa_byte_map *map, uint64_t sequence)
{
    sa_region rest = SA_EVERYWHERE;
    for (sa_byte_run *run; (run = first_run(map, rest));) {
        rest.start = run->range.end;
        if (run->use.sequence <= sequence)
            remove_run(map, run);
    }
}

static sa_byte_run *run_with_use(const sa_byte_map *map, uintptr_t address, sa_last_use use)
{
    sa_byte_run *run = (sa_byte_run *)sa_range_find(map->root, address);
    return run && run->use.sequence == use.sequence ? run : NULL;
}

void sa_byte_map_set(sa_byte_map *map, sa_region bytes, sa_last_use use)
{
    if (bytes.start >= bytes.end)
        return;
    sa_byte_map_erase(map, bytes);
    sa_byte_run *below = run_with_use(map, bytes.start - 1, use);
    sa_byte_run *above = run_with_use(map, bytes.end, use);
    if (above) {
        bytes.end = above->range.end;
        remove_run(map, above);
    }
    if (below)
        below->range.end = bytes.end;
    else
        add_run(map, bytes, use);
}
