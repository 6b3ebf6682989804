#include "check/overlap.h"

#include <inttypes.h>
#include <stdlib.h>

#include "check/finding.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_rows(const void *left, const void *right)
{
    const sa_scatter_row *a = left, *b = right;
    return a->batch != b->batch   ? COMPARE(a->batch, b->batch)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->row, b->row);
}

// All rows have one length, so any overlap shows between neighbours.
static void check_rows(sa_access_set *set)
{
    sa_scatter_row *rows = set->rows.items;
    qsort(rows, set->rows.count, sizeof *rows, compare_rows);
    for (size_t i = 1; i < set->rows.count; i++) {
        const sa_scatter_row *lower = &rows[i - 1], *upper = &rows[i];
        int64_t last = lower->start + lower->length - 1;
        if (lower->batch != upper->batch || upper->start > last)
            continue;
        sa_finding finding = {.kind = SA_OVERLAP,
                              .call = set->event.call,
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

static void check_input(const sa_access_set *set, const sa_named_region *input)
{
    SA_EACH_IN (const sa_named_region, output, set->writes) {
        sa_range shared = sa_regions_meet(&input->bytes, &output->bytes);
        if (sa_range_is_empty(shared))
            continue;
        sa_finding finding = {.kind = SA_OVERLAP,
                              .call = set->event.call,
                              .block = sa_accesses_block(set, shared.start),
                              .rule =
                                  "a chip may overwrite an input before it has read it; give the "
                                  "output memory of its own"};
        sa_finding_report(&finding, "it writes %s where it reads %s%s", output->name, input->name,
                          sa_shadow_locate(finding.block, shared).text);
        return;
    }
}

void sa_overlap_check(sa_access_set *set)
{
    if (set->rows.count > 1)
        check_rows(set);
    SA_EACH_IN (const sa_named_region, input, set->reads)
        if (!input->in_place && !set->copy.height) // A copy may overlap itself.
            check_input(set, input);
}
