// The hooks for what the host has waited for, and for callbacks.
#include "base/resource.h"
#include "check/check.h"
#include "check/order.h"
#include "check/rules.h"
#include "check/sources.h"

typedef enum order_kind { WAITED, CALLBACK_BEGINS, CALLBACK_ENDS, CALLBACK_RELEASED } order_kind;

typedef struct order_event {
    sa_check_event event;
    order_kind kind;
    sa_position position;
    sa_sync_point *point; // Retained.
    sa_range bytes;
} order_event;

static void apply(sa_check_event *event, bool complete)
{
    (void)complete;
    const order_event *self = (order_event *)event;
    if (self->kind == WAITED) {
        sa_rules_force(self->position);
        sa_order_wait(self->position, self->point, self->bytes);
        sa_sources_forget_ordered();
    } else if (self->kind == CALLBACK_RELEASED) {
        sa_timeline *timeline = sa_timeline_find(self->position.stream);
        if (timeline && timeline->blocking_callbacks > 0)
            timeline->blocking_callbacks--;
    } else {
        sa_order_count_callback(self->kind == CALLBACK_BEGINS ? 1 : -1);
    }
}

static void finalize_event(void *event)
{
    sa_release(((order_event *)event)->point);
}

static void post(order_event facts)
{
    static const sa_object_type type = {"event", finalize_event, .is_bookkeeping = true};
    order_event *self = sa_check_object_new(&type, sizeof *self);
    if (!self) {
        sa_sources_forget_all();
        return;
    }
    self->event.apply = apply;
    self->kind = facts.kind;
    self->point = sa_retain(facts.point);
    self->position = facts.point ? facts.point->position : facts.position;
    self->bytes = facts.bytes;
    if (facts.kind == WAITED)
        sa_sources_compare();
    sa_event_log_append(&self->event);
    sa_release(self);
    sa_event_log_flush();
}

static void finalize_point(void *point)
{
    sa_free(((sa_sync_point *)point)->clock.entries);
}

sa_sync_point *sa_sync_point_new(void)
{
    static const sa_object_type type = {"sync point", finalize_point, .is_bookkeeping = true};
    return sa_check_object_new(&type, sizeof(sa_sync_point));
}

void sa_check_waited(sa_position position)
{
    if (sa_check_on())
        post((order_event){.kind = WAITED, .position = position});
}

void sa_check_waited_for_point(sa_sync_point *point)
{
    if (point)
        post((order_event){.kind = WAITED, .point = point});
}

void sa_check_waited_for_users(const void *address, size_t size)
{
    if (sa_check_on())
        post((order_event){.kind = WAITED,
                           .bytes = {(uintptr_t)address, (uintptr_t)address + size}});
}

void sa_check_callback_begins(sa_sync_point *point, bool blocks)
{
    sa_check_waited_for_point(point);
    if (!point || !blocks)
        return;
    sa_order_current_callback = point->position;
    post((order_event){.kind = CALLBACK_BEGINS});
}

void sa_check_callback_ends(void)
{
    if (sa_order_current_callback.sequence)
        post((order_event){.kind = CALLBACK_ENDS});
    sa_order_current_callback = (sa_position){0};
}

void sa_check_callback_released(sa_sync_point *point)
{
    if (point && point->position.sequence)
        post((order_event){.kind = CALLBACK_RELEASED, .point = point});
}
