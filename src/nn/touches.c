#include "nn/touches.h"

#include "nn/quant/targets.h"
#include "tensor/cursor.h"

// A box of `view` with the shape of `box`.
static sa_touch touch_of(const sa_view *view, const sa_view *box, const sa_span *span)
{
    sa_touch touch = {.name = view->name,
                      .use = span->access & SA_WRITE ? SA_USE_WRITE : SA_USE_OPERAND,
                      .address = span->address,
                      .size = span->size};
    if (view->type == ACL_INT4) // It has no gaps.
        return touch;
    sa_byte_strides strides = sa_byte_strides_of(view, false);
    touch.size = strides.item_size;
    touch.rank = view->rank;
    for (size_t i = 0; i < view->rank; i++) {
        touch.counts[i] = (size_t)box->dims[i];
        touch.strides[i] = strides.steps[i];
    }
    return touch;
}

void sa_touch_views(sa_deed *deed, const sa_plan *plan, const sa_span spans[SA_ROLE_COUNT])
{
    for (size_t role = plan->views[SA_INDICES].name ? SA_SRC : SA_DST; role < SA_ROLE_COUNT;
         role++) {
        if (spans[role].size > 0) {
            sa_touch touch = touch_of(&plan->views[role], &plan->views[role], &spans[role]);
            sa_deed_touch(deed, &touch);
        }
    }
}

void sa_touch_targets(sa_deed *deed, const sa_plan *plan, const sa_span spans[SA_ROLE_COUNT])
{
    if (spans[SA_DST].size == 0)
        return;
    const sa_view *src = &plan->views[SA_SRC];
    sa_targets targets = sa_targets_of(plan, spans[SA_INDICES].data);
    sa_touch touch = touch_of(&plan->views[SA_DST], src, &spans[SA_DST]);
    touch.counts[0] = 1;
    for (size_t row = 0; row < targets.rows; row++) {
        sa_target target;
        if (!sa_targets_get(&targets, row, &target))
            continue;
        touch.address = (const uint8_t *)spans[SA_DST].address +
                        (size_t)target.batch * touch.strides[0] +
                        (size_t)target.start * touch.strides[plan->scatter_axis];
        sa_deed_touch(deed, &touch);
        sa_deed_scatter_row(deed, row, target.batch, target.start, src->dims[plan->scatter_axis]);
    }
}
