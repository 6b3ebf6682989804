// Selects the loop that is compiled for a plan's layers, and for one source row or two. An ISA's
// file defines make_row, and its entry point calls make_row_by_plan.
#pragma once

#include "base/inline.h"
#include "kernels/resize/resize.h"

// The structs are copies, which the stores cannot alias. `plan.copies` is set only if the row needs
// no arithmetic at all.
SA_INLINE void make_row(sa_resize_plan plan, unsigned layers, uint8_t *out, sa_row_pair rows,
                        sa_row_pair next);

SA_INLINE void make_row_by_layers(sa_resize_plan plan, bool copies, uint8_t *out, sa_row_pair rows,
                                  sa_row_pair next)
{
    plan.copies = copies;
    if (plan.layers == 1)
        make_row(plan, 1, out, rows, next);
    else if (plan.layers == 2)
        make_row(plan, 2, out, rows, next);
    else if (plan.layers == 3)
        make_row(plan, 3, out, rows, next);
    else
        make_row(plan, plan.layers, out, rows, next);
}

SA_INLINE void make_row_by_plan(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                                const sa_row_pair *next)
{
    sa_row_pair single = {rows->upper, rows->upper, 0};
    sa_row_pair ahead = {next->upper, next->vertical ? next->lower : next->upper, 0};
    if (rows->vertical != 0)
        make_row_by_layers(*plan, false, out, *rows, ahead);
    else if (plan->copies)
        make_row_by_layers(*plan, true, out, single, ahead);
    else
        make_row_by_layers(*plan, false, out, single, ahead);
}

// About one prefetch for each cache line that the group's vector spans.
SA_INLINE void prefetch_group(const sa_resize_plan *plan, unsigned layers, sa_row_pair next,
                              size_t group)
{
    for (size_t layer = 0; layer < layers; layer += plan->window < 64 ? 2 : 1) {
        size_t offset = plan->offsets[layer * plan->groups + group];
        __builtin_prefetch(next.upper + offset);
        if (!plan->copies)
            __builtin_prefetch(next.lower + offset);
    }
}
