// The hooks that collect what a call or task accesses, and hand it to the event log.
#include <stdio.h>

#include "base/resource.h"
#include "check/check.h"
#include "check/order.h"
#include "check/report.h"
#include "check/rules.h"
#include "check/sources.h"

static void *make_room(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    void *grown = sa_grow(items, capacity, needed, item_size);
    if (!grown)
        sa_report_give_up();
    return grown ? grown : items;
}

#define APPEND(list, ...)                                                                         \
    do {                                                                                          \
        (list).items =                                                                            \
            make_room((list).items, &(list).capacity, (list).count + 1, sizeof((list).items[0])); \
        if ((list).items && (list).count < (list).capacity)                                       \
            (list).items[(list).count++] = __VA_ARGS__;                                           \
    } while (0)

static void finalize_set(void *object)
{
    sa_access_set *set = object;
    sa_release(set->queuing.waits_for);
    sa_release(set->queuing.sets);
    SA_EACH_IN (sa_shadow *, block, set->blocks)
        sa_release(*block);
    sa_free(set->blocks.items);
    sa_free(set->reads.items);
    sa_free(set->writes.items);
    sa_free(set->initialised.items);
    sa_free(set->rows.items);
    sa_free(set->pictures.items);
    sa_free(set->image_parts.items);
}

sa_access_set *sa_accesses_new(sa_call call)
{
    static const sa_object_type type = {"access set", finalize_set, .is_bookkeeping = true};
    sa_access_set *set = sa_check_object_new(&type, sizeof *set);
    if (set) {
        set->event.apply = sa_rules_apply;
        set->event.call = call;
        set->inside_callback = sa_order_current_callback;
    }
    return set;
}

void sa_accesses_add_block(sa_access_set *set, sa_shadow *block)
{
    if (set && block && !sa_accesses_block(set, block->range.start))
        APPEND(set->blocks, sa_retain(block)); // NOLINT(bugprone-sizeof-expression)
}

void sa_accesses_add(sa_access_set *set, const sa_strided_access *access)
{
    if (!set)
        return;
    sa_named_region region = {sa_region_of(access), access->use, access->in_place, ""};
    snprintf(region.name, sizeof region.name, "%s", access->name);
    if (sa_range_is_empty(region.bytes.extent))
        return;
    if (access->use == SA_USE_WRITE || access->use == SA_USE_DESTROY)
        APPEND(set->writes, region);
    else
        APPEND(set->reads, region);
}

void sa_accesses_add_range(sa_access_set *set, const char *name, sa_use use, const void *address,
                           size_t size)
{
    if (set)
        sa_accesses_add(
            set, &(sa_strided_access){.name = name, .use = use, .address = address, .size = size});
}

void sa_accesses_add_copy(sa_access_set *set, const sa_strided_access *dst,
                          const sa_strided_access *src)
{
    if (!set)
        return;
    sa_accesses_add(set, dst);
    sa_accesses_add(set, src);
    set->copy = (sa_row_copy){(uintptr_t)dst->address, (uintptr_t)src->address, dst->size,
                              dst->counts[0],          dst->strides[0],         src->strides[0]};
}

void sa_accesses_add_image_part(sa_access_set *set, const sa_strided_access *part,
                                const void *image, size_t image_size)
{
    if (set)
        APPEND(
            set->image_parts,
            (sa_image_part){sa_region_of(part), {(uintptr_t)image, (uintptr_t)image + image_size}});
}

void sa_accesses_mark_initialised(sa_access_set *set, const sa_strided_access *bytes)
{
    if (set)
        APPEND(set->initialised, sa_region_of(bytes));
}

void sa_accesses_mark_failed_frame(sa_access_set *set, const void *address, size_t size)
{
    if (set)
        set->failed_frame = (sa_range){(uintptr_t)address, (uintptr_t)address + size};
}

void sa_accesses_add_scatter_row(sa_access_set *set, size_t row, int64_t batch, int64_t start,
                                 int64_t length)
{
    if (set)
        APPEND(set->rows, (sa_scatter_row){row, batch, start, length});
}

void sa_accesses_add_picture(sa_access_set *set, const sa_picture_use *picture, bool written)
{
    if (!set || picture->size == 0)
        return;
    sa_picture_note note = {.use = *picture, .written = written};
    snprintf(note.name, sizeof note.name, "%s", picture->name);
    sa_fingerprint_take(picture->data, picture->size, &note.fingerprint);
    note.use.name = NULL;
    note.use.data = NULL;
    APPEND(set->pictures, note);
}

void sa_check_done(sa_access_set *set)
{
    if (!set)
        return;
    sa_event_log_append(&set->event);
    sa_event_log_flush();
}

sa_position sa_check_hold(sa_access_set *set)
{
    static atomic_uint count;
    if (!set)
        return (sa_position){0};
    set->held = true;
    set->queuing.position = (sa_position){count++ | SA_FIRST_SEND_TIMELINE, 1};
    sa_check_done(set);
    return set->queuing.position;
}

void sa_check_object(const char *name, sa_use use, const void *handle)
{
    SA_SCOPED sa_access_set *set = sa_accesses_new(sa_check_current_call());
    sa_accesses_add_range(set, name, use, handle, 1);
    sa_check_done(set);
}

void sa_check_queued(sa_access_set *set, const sa_queuing *queuing)
{
    if (!set)
        return;
    set->queued = true;
    set->queuing = *queuing;
    set->event.pending = queuing->pending;
    sa_retain(queuing->waits_for);
    if (sa_retain(queuing->sets))
        queuing->sets->position = queuing->position;
    sa_event_log_append(&set->event);
}

void sa_check_watch_source(sa_access_set *set, void *owner, const uint8_t *data)
{
    if (set)
        sa_sources_watch(set, owner, data);
}

void sa_check_commit(sa_access_set *set)
{
    if (!set)
        return;
    sa_event_log_commit(&set->event);
    sa_event_log_flush();
}

bool sa_check_is_pending(void)
{
    return !sa_event_log_is_empty();
}
