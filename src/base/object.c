#include "base/object.h"

#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/resource.h"
#include "base/tsan.h"

// A handle, from the top: an 8-bit tag that no address has, the generation, the slot, and four
// zero bits, so that it is as aligned as any pointer.
enum { TAG = 0x5A, TAG_SHIFT = 56, GENERATION_SHIFT = 28, SLOT_SHIFT = 4 };
enum { MAX_SLOTS = 1 << 24, MAX_GENERATION = (1 << 28) - 1, NO_SLOT = MAX_SLOTS };

typedef struct slot {
    sa_object *object;   // NULL while the slot is free.
    uint32_t generation; // Counts the handles that have ended in this slot.
    uint32_t next_free;
    sa_call made_by; // Its name is NULL if the program need not destroy the object.
} slot;

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER; // Guards the four fields below.
static slot *slots;
static size_t slot_count, slot_capacity;
static uint32_t first_free = NO_SLOT;

static atomic_size_t live_count;

const sa_handle_observer *sa_handles_observer;

void *sa_object_new(const sa_object_type *type, size_t size)
{
    sa_object *object = sa_malloc(size); // calloc would bypass the C library's per-thread cache.
    if (!object)
        return SA_FAIL(NULL, "there is no memory for a new %s (%zu bytes)", type->name, size);
    memset(object, 0, size);
    object->type = type;
    atomic_init(&object->references, 1);
    object->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    atomic_fetch_add_explicit(&live_count, !type->is_bookkeeping, memory_order_relaxed);
    return object;
}

void *sa_retain(void *object)
{
    if (object)
        atomic_fetch_add_explicit(&((sa_object *)object)->references, 1, memory_order_relaxed);
    return object;
}

void sa_release(void *object)
{
    sa_object *self = object;
    if (!self)
        return;
    sa_tsan_release(&self->references);
    if (atomic_fetch_sub_explicit(&self->references, 1, memory_order_acq_rel) != 1)
        return;
    sa_tsan_acquire(&self->references);
    if (self->type->finalize)
        self->type->finalize(self);
    pthread_mutex_destroy(&self->lock);
    atomic_fetch_sub_explicit(&live_count, !self->type->is_bookkeeping, memory_order_relaxed);
    sa_free(self);
}

void sa_lock(void *object)
{
    pthread_mutex_lock(&((sa_object *)object)->lock);
}

void sa_unlock(void *object)
{
    pthread_mutex_unlock(&((sa_object *)object)->lock);
}

size_t sa_object_live_count(void)
{
    return atomic_load(&live_count);
}

static uintptr_t handle_bits(uintptr_t index, uintptr_t generation)
{
    return (uintptr_t)TAG << TAG_SHIFT | generation << GENERATION_SHIFT | index << SLOT_SHIFT;
}

static slot *claim_slot(void)
{
    if (first_free != NO_SLOT) {
        slot *reused = &slots[first_free];
        first_free = reused->next_free;
        return reused;
    }
    slot *grown = slot_count < MAX_SLOTS
                      ? sa_grow(slots, &slot_capacity, slot_count + 1, sizeof *slots)
                      : NULL;
    if (!grown)
        return NULL;
    slots = grown;
    slots[slot_count] = (slot){0};
    return &slots[slot_count++];
}

// A slot whose generations are used up is never used again, so no handle is given out twice.
static void free_slot(slot *place)
{
    place->object = NULL;
    if (++place->generation < MAX_GENERATION) {
        place->next_free = first_free;
        first_free = (uint32_t)(place - slots);
    }
}

static void *open_handle(void *object, sa_call made_by)
{
    if (!object)
        return NULL;
    uintptr_t handle = 0;
    pthread_mutex_lock(&table_lock);
    slot *place = claim_slot();
    if (place) {
        place->object = object;
        place->made_by = made_by;
        handle = handle_bits((uintptr_t)(place - slots), place->generation);
    }
    pthread_mutex_unlock(&table_lock);
    if (!handle) {
        sa_error_report("there is no room for a new %s: memory has run out, or %d objects are live",
                        ((sa_object *)object)->type->name, MAX_SLOTS);
        sa_release(object);
    }
    return (void *)handle;
}

void *sa_handle_open(void *object)
{
    const bool is_programs = sa_handles_observer && sa_handles_observer->is_programs();
    return open_handle(object, is_programs ? sa_call_current() : (sa_call){0});
}

void *sa_handle_open_own(void *object)
{
    return open_handle(object, (sa_call){0});
}

void sa_handles_visit(void (*visit)(void *context, const char *type_name, sa_call made_by),
                      void *context)
{
    pthread_mutex_lock(&table_lock);
    for (size_t i = 0; i < slot_count; i++)
        if (slots[i].object && slots[i].made_by.name)
            visit(context, slots[i].object->type->name, slots[i].made_by);
    pthread_mutex_unlock(&table_lock);
}

// What a handle names now: an object of some type, one that was destroyed, or neither.
typedef struct verdict {
    const sa_object_type *type;
    bool destroyed;
} verdict;

static void explain(const void *handle, const sa_object_type *type, const char *argument,
                    verdict found)
{
    if (found.destroyed && sa_handles_observer)
        sa_handles_observer->stale(handle, argument, type->name);
    if (!handle)
        sa_error_report("%s must not be NULL", argument);
    else if (found.type)
        sa_error_report("%s (%p) is an %s; it must be an %s", argument, handle, found.type->name,
                        type->name);
    else if (found.destroyed)
        sa_error_report("%s (%p) was destroyed; it must be a live %s", argument, handle,
                        type->name);
    else
        sa_error_report("%s (%p) was never created; it must be a live %s", argument, handle,
                        type->name);
}

typedef enum action { RETAIN, TAKE, REPLACE } action;

static void *look_up(const void *handle, const sa_object_type *type, const char *argument,
                     action what, void *replacement)
{
    uintptr_t bits = (uintptr_t)handle;
    uintptr_t index = bits >> SLOT_SHIFT & (MAX_SLOTS - 1);
    uintptr_t generation = bits >> GENERATION_SHIFT & MAX_GENERATION;
    sa_object *object = NULL;
    verdict found = {0};

    pthread_mutex_lock(&table_lock);
    if (bits == handle_bits(index, generation) && index < slot_count) {
        slot *place = &slots[index];
        found.destroyed = generation < place->generation;
        if (generation == place->generation && place->object)
            found.type = place->object->type;
        if (found.type == type) {
            object = place->object;
            if (what == TAKE)
                free_slot(place);
            else if (what == REPLACE)
                place->object = replacement;
            else
                sa_retain(object);
        }
    }
    pthread_mutex_unlock(&table_lock);

    if (!object && argument)
        explain(handle, type, argument, found);
    return object;
}

void *sa_handle_get(const void *handle, const sa_object_type *type, const char *argument)
{
    return look_up(handle, type, argument, RETAIN, NULL);
}

void *sa_handle_take(const void *handle, const sa_object_type *type, const char *argument)
{
    void *object = look_up(handle, type, argument, TAKE, NULL);
    if (object && sa_handles_observer)
        sa_handles_observer->closed(handle);
    return object;
}

bool sa_handle_replace(const void *handle, void *object, const char *argument)
{
    void *old = look_up(handle, ((sa_object *)object)->type, argument, REPLACE, object);
    sa_release(old ? old : object);
    return old != NULL;
}

bool sa_handle_close(const void *handle, const sa_object_type *type, const char *argument)
{
    SA_SCOPED void *object = sa_handle_take(handle, type, argument);
    return object != NULL;
}
