// Reference-counted objects, and the handles by which programs name them.
//
// A handle is a slot number and a generation in the shape of a pointer, never an address. So a
// stale or foreign handle is recognised without reading through it.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "acl/acl_base.h"
#include "base/attributes.h"
#include "base/call.h"

typedef struct sa_object_type {
    const char *name;             // For messages: the public type, such as "aclrtStream".
    void (*finalize)(void *self); // Releases what the object holds, but not the object. Optional.
    bool is_bookkeeping; // Such objects may outlast those of the program, and are not counted.
} sa_object_type;

// The first member of every object. The functions below take and return the enclosing struct.
typedef struct sa_object {
    const sa_object_type *type;
    atomic_size_t references;
    pthread_mutex_t lock; // For the owner's use: guards the fields that change after creation.
} sa_object;

// Returns a zeroed object of `size` bytes with one reference, or NULL with a message.
void *sa_object_new(const sa_object_type *type, size_t size);
// Both accept NULL. sa_retain returns its argument.
void *sa_retain(void *object);
SA_TOOL_API void sa_release(void *object);

// Declares a pointer whose reference is released at the end of its scope.
#define SA_SCOPED __attribute__((cleanup(sa_release_at)))
static inline void sa_release_at(const void *pointer)
{
    void *object;
    __builtin_memcpy(&object, pointer, sizeof object);
    sa_release(object);
}

void sa_lock(void *object);
void sa_unlock(void *object);

// Returns a new handle, which takes over the caller's reference. On failure it releases that
// reference and returns NULL with a message. NULL gives NULL, so sa_object_new may be passed on.
void *sa_handle_open(void *object);
// The same for an object that the program need not destroy.
void *sa_handle_open_own(void *object);
// Visits the live handles that the program must destroy, under the table's lock.
void sa_handles_visit(void (*visit)(void *context, const char *type_name, sa_call made_by),
                      void *context);

// Returns the object with a new reference. If `handle` is not a live one of this type, returns
// NULL, with a message about `argument` unless that is NULL.
void *sa_handle_get(const void *handle, const sa_object_type *type, const char *argument);

// The same, but ends the handle and passes on its reference. Of racing callers, one succeeds.
void *sa_handle_take(const void *handle, const sa_object_type *type, const char *argument);

// Makes the handle name another object of its type. It takes over the caller's reference, even if
// it returns false as sa_handle_get returns NULL.
bool sa_handle_replace(const void *handle, void *object, const char *argument);
// Ends the handle and releases its reference. Returns false as sa_handle_get returns NULL.
bool sa_handle_close(const void *handle, const sa_object_type *type, const char *argument);

// The runtime's usual status for a handle that was refused.
static inline aclError sa_handle_error(const void *handle)
{
    return handle ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM;
}

// sa_handle_close with that status.
static inline aclError sa_handle_destroy(const void *handle, const sa_object_type *type,
                                         const char *argument)
{
    return sa_handle_close(handle, type, argument) ? ACL_SUCCESS : sa_handle_error(handle);
}

// Checked mode sets this at load time.
typedef struct sa_handle_observer {
    bool (*is_programs)(void); // Whether what the current call makes is for the program to destroy.
    void (*closed)(const void *handle);
    // A destroyed handle is refused with a message.
    void (*stale)(const void *handle, const char *argument, const char *type_name);
} sa_handle_observer;
extern const sa_handle_observer *sa_handles_observer;

// Objects that exist now. Leak checkers cannot see those that the handle table still holds.
size_t sa_object_live_count(void);
