// The hooks for the life of blocks.
#include <stdio.h>

#include "base/resource.h"
#include "check/blocks.h"
#include "check/check.h"
#include "check/pictures.h"

typedef enum block_change { ALLOCATED, FREED, NOT_FREED, MISUSED, ALIASED } block_change;

typedef struct block_event {
    sa_check_event event;
    block_change change;
    sa_shadow *block; // Retained.
    int detail;       // The sa_block_kind of the free function, or the sa_misuse.
    char argument[SA_NAME_SIZE];
} block_event;

static void apply(sa_check_event *event, bool complete)
{
    (void)complete;
    const block_event *self = (block_event *)event;
    if (self->change == ALLOCATED)
        sa_blocks_allocated(self->block);
    else if (self->change == ALIASED)
        sa_shadow_stop_tracking_reserved();
    else if (self->change == MISUSED)
        sa_blocks_misused(event->call, self->block, (sa_misuse)self->detail, self->argument);
    else
        sa_blocks_freed(event->call, self->block, (sa_block_kind)self->detail,
                        self->change == FREED);
}

static void finalize_event(void *event)
{
    sa_release(((block_event *)event)->block);
}

static void post(block_change change, sa_shadow *block, int detail, const char *argument)
{
    static const sa_object_type type = {"event", finalize_event, .is_bookkeeping = true};
    block_event *self = sa_check_object_new(&type, sizeof *self);
    if (!self)
        return;
    self->event.apply = apply;
    self->event.call = sa_check_current_call();
    self->change = change;
    self->block = sa_retain(block);
    self->detail = detail;
    snprintf(self->argument, sizeof self->argument, "%s", argument);
    sa_event_log_append(&self->event);
    sa_release(self);
    sa_event_log_flush();
}

static void finalize_shadow(void *object)
{
    sa_shadow *block = object;
    sa_region everything = sa_dense_region(block->range);
    sa_pictures_forget(block, &everything);
    sa_free(block->written_bits);
}

sa_shadow *sa_check_allocated(sa_block_kind kind, const void *address, size_t size,
                              size_t requested)
{
    static const sa_object_type type = {"shadow", finalize_shadow, .is_bookkeeping = true};
    sa_shadow *block = sa_check_object_new(&type, sizeof *block);
    if (!block)
        return NULL;
    block->range = (sa_range){(uintptr_t)address, (uintptr_t)address + size};
    block->kind = kind;
    block->requested = requested;
    block->allocated_by = sa_check_current_call();
    post(ALLOCATED, block, 0, "");
    return block;
}

void sa_check_freed(sa_shadow *block, sa_block_kind kind, bool accepted)
{
    if (!block)
        return;
    sa_access_set *set = accepted ? sa_accesses_new(sa_check_current_call()) : NULL;
    sa_accesses_add_block(set, block);
    sa_accesses_add_range(set, "memory", SA_USE_DESTROY, (const void *)block->range.start,
                          block->range.end - block->range.start);
    sa_check_done(set);
    sa_release(set);
    post(accepted ? FREED : NOT_FREED, block, kind, "");
}

void sa_check_misuse(sa_misuse misuse, const char *argument, sa_shadow *block)
{
    post(MISUSED, block, misuse, argument);
}

void sa_check_memory_aliased(void)
{
    post(ALIASED, NULL, 0, "");
}
