// overlap: one task's output meets its input, or two rows of a scatter meet.
#include <inttypes.h>
#include <stdlib.h>

#include "check/blocks.h"
#include "check/deed.h"
#include "check/finding.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_rows(const void *left, const void *right)
{
    const sa_scatter_row *a = left, *b = right;
    return a->batch != b->batch   ? COMPARE(a->batch, b->batch)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->row, b->row);
}

static int compare_pieces(const void *left, const void *right)
{
    return COMPARE(((const sa_piece *)left)->bytes.start, ((const sa_piece *)right)->bytes.start);
}

// All rows have one length, so any overlap shows between neighbours.
static void judge_rows(sa_deed *deed)
{
    sa_scatter_row *rows = deed->rows.items;
    qsort(rows, deed->rows.count, sizeof *rows, compare_rows);
    for (size_t i = 1; i < deed->rows.count; i++) {
        const sa_scatter_row *lower = &rows[i - 1], *upper = &rows[i];
        int64_t last = lower->start + lower->length - 1;
        if (lower->batch != upper->batch || upper->start > last)
            continue;
        sa_finding finding = {.kind = SA_OVERLAP,
                              .call = deed->entry.call,
                              .rule = "on a chip either row may win, from one run to the next; "
                                      "give each row of indices a target of its own"};
        bool in_order = lower->row < upper->row;
        sa_finding_report(&finding,
                          "rows %zu and %zu of indices both write batch %" PRId64
                          ", positions %" PRId64 " to %" PRId64,
                          (in_order ? lower : upper)->row, (in_order ? upper : lower)->row,
                          lower->batch, upper->start, last);
        return;
    }
}

static void report_pieces(const sa_deed *deed, const sa_piece *output, const sa_piece *input,
                          sa_region shared)
{
    sa_finding finding = {.kind = SA_OVERLAP,
                          .call = deed->entry.call,
                          .address = (const void *)shared.start,
                          .rule = "a chip may overwrite an input before it has read it; give the "
                                  "output memory of its own"};
    sa_finding_report(&finding, "it writes %s where it reads %s%s",
                      deed->arguments.items[output->argument].name,
                      deed->arguments.items[input->argument].name, sa_blocks_locate(shared).text);
}

static void judge_pieces(sa_deed *deed)
{
    sa_piece *pieces = deed->pieces.items;
    qsort(pieces, deed->pieces.count, sizeof *pieces, compare_pieces);
    const sa_piece *furthest[2] = {NULL, NULL}; // Of the inputs and of the outputs so far.
    for (size_t i = 0; i < deed->pieces.count; i++) {
        const sa_piece *piece = &pieces[i];
        bool is_output = sa_use_changes(deed->arguments.items[piece->argument].use);
        const sa_piece *other = furthest[!is_output];
        if (other && other->bytes.end > piece->bytes.start) {
            sa_region shared = piece->bytes;
            if (other->bytes.end < shared.end)
                shared.end = other->bytes.end;
            report_pieces(deed, is_output ? piece : other, is_output ? other : piece, shared);
            return;
        }
        if (!furthest[is_output] || furthest[is_output]->bytes.end < piece->bytes.end)
            furthest[is_output] = piece;
    }
}

void sa_overlap_judge(sa_deed *deed)
{
    if (deed->rows.count > 1)
        judge_rows(deed);
    // A copy may overlap itself.
    if (deed->pieces.count > 1 && !deed->is_copy)
        judge_pieces(deed);
}
