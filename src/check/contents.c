// uninitialised: which device bytes something has written.
#include "base/resource.h"
#include "check/blocks.h"
#include "check/deed.h"
#include "check/finding.h"

static sa_byte_map written;
static bool knowledge_lost;

void sa_contents_forget(sa_region bytes)
{
    sa_byte_map_erase(&written, bytes);
}

void sa_contents_assume_written(void)
{
    knowledge_lost = true;
}

static bool is_tracked(sa_region bytes)
{
    const sa_known_block *block = sa_blocks_find_on_device(bytes.start);
    return block && !block->freed_by.name;
}

static void mark_written(sa_region bytes)
{
    if (is_tracked(bytes))
        sa_byte_map_set(&written, bytes, (sa_last_use){0});
}

// What is known of one argument's bytes.
typedef struct census {
    size_t total, unwritten;
    sa_region first_gap;
} census;

static void count_gap(census *result, sa_region gap)
{
    if (result->unwritten == 0)
        result->first_gap = gap;
    result->unwritten += gap.end - gap.start;
}

static void count_piece(census *result, sa_region bytes)
{
    result->total += bytes.end - bytes.start;
    if (!is_tracked(bytes))
        return;
    uintptr_t reached = bytes.start;
    SA_EACH_RUN (run, &written, bytes) {
        sa_region part = sa_byte_run_within(run, bytes);
        count_gap(result, (sa_region){reached, part.start});
        reached = part.end;
    }
    count_gap(result, (sa_region){reached, bytes.end});
}

static void report_unwritten(const sa_deed *deed, const sa_argument *argument, census found)
{
    bool is_note = argument->use == SA_USE_MODEL_INPUT && found.unwritten < found.total;
    sa_finding finding = {
        .kind = SA_UNINITIALISED,
        .is_note = is_note,
        .call = deed->entry.call,
        .address = (const void *)found.first_gap.start,
        .rule = is_note ? "that is harmless for a short last batch; otherwise fill the whole input"
                        : "on a chip, new device memory holds leftovers, not zeros; copy the data "
                          "in first, or clear it with aclrtMemset"};
    sa_finding_report(&finding, "it reads %zu bytes of %s, and nothing has written %zu of them%s",
                      found.total, argument->name, found.unwritten,
                      sa_blocks_locate(found.first_gap).text);
}

static void judge_reads(const sa_deed *deed)
{
    const sa_piece *pieces = deed->pieces.items;
    for (size_t i = 0; i < deed->pieces.count;) {
        size_t index = pieces[i].argument;
        const sa_argument *argument = &deed->arguments.items[index];
        bool needs_data = argument->use == SA_USE_OPERAND || argument->use == SA_USE_MODEL_INPUT;
        census found = {0};
        for (; i < deed->pieces.count && pieces[i].argument == index; i++)
            if (needs_data)
                count_piece(&found, pieces[i].bytes);
        if (found.unwritten > 0)
            report_unwritten(deed, argument, found);
    }
}

static void carry(sa_region dst, sa_region src)
{
    if (!is_tracked(src) || !is_tracked(dst)) {
        mark_written(dst);
        return;
    }
    // The two may overlap, so the source's state is set aside first.
    sa_byte_map moved = {0};
    SA_EACH_RUN (run, &written, src) {
        sa_region part = sa_byte_run_within(run, src);
        uintptr_t shift = dst.start - src.start;
        sa_byte_map_set(&moved, (sa_region){part.start + shift, part.end + shift}, run->use);
    }
    sa_byte_map_erase(&written, dst);
    SA_EACH_RUN (run, &moved, dst)
        sa_byte_map_set(&written, sa_byte_run_within(run, dst), run->use);
    sa_byte_map_erase(&moved, dst);
}

void sa_contents_judge(const sa_deed *deed, bool uncertain)
{
    // On a board the program's own stores are not seen.
    if (!sa_check_guards_memory() || knowledge_lost)
        return;
    if (!uncertain)
        judge_reads(deed);
    for (size_t i = 0; i < deed->pieces.count; i++) {
        const sa_piece *piece = &deed->pieces.items[i];
        if (deed->arguments.items[piece->argument].use != SA_USE_WRITE)
            continue;
        if (deed->is_copy && !uncertain)
            carry(piece->bytes, piece[deed->pieces.count / 2].bytes);
        else
            mark_written(piece->bytes);
    }
    for (size_t i = 0; i < deed->excused.count; i++)
        mark_written(deed->excused.items[i]);
}
