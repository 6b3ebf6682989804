// Picks the loop that is compiled for a plan's layers, and for one source row or two. A vector
// level defines make_row, and its entry point calls make_row_by_plan.
#pragma once

#include "kernels/inline.h"
#include "kernels/resize.h"

// The structs are copies, which the stores cannot alias.
SA_INLINE void make_row(sa_resize_plan plan, unsigned layers, uint8_t *out, sa_row_pair rows,
                        sa_row_pair next);

SA_INLINE void make_row_by_layers(const sa_resize_plan *plan, uint8_t *out, sa_row_pair rows,
                                  sa_row_pair next)
{
    if (plan->layers == 1)
        make_row(*plan, 1, out, rows, next);
    else if (plan->layers == 2)
        make_row(*plan, 2, out, rows, next);
    else
        make_row(*plan, plan->layers, out, rows, next);
}

SA_INLINE void make_row_by_plan(const sa_resize_plan *plan, uint8_t *out, const sa_row_pair *rows,
                                const sa_row_pair *next)
{
    sa_row_pair ahead = {next->upper, next->vertical ? next->lower : next->upper, 0};
    if (rows->vertical == 0)
        make_row_by_layers(plan, out, (sa_row_pair){rows->upper, rows->upper, 0}, ahead);
    else
        make_row_by_layers(plan, out, *rows, ahead);
}

// About one prefetch for each cache line that the group's vector spans.
SA_INLINE void prefetch_group(const sa_resize_plan *plan, unsigned layers, sa_row_pair next,
                              size_t group)
{
#ifndef NOPF
    for (size_t layer = 0; layer < layers; layer += plan->window < 64 ? 2 : 1) {
        size_t offset = plan->offsets[layer * plan->groups + group];
        __builtin_prefetch(next.upper + offset);
        __builtin_prefetch(next.lower + offset);
    }
#endif
}
