// A custom operator of ours, through which a graph hands tensors to the library while it runs.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "acl/acl_base.h"

#define SA_HOOK_DOMAIN "softacl"
#define SA_HOOK_OP "Half" // One input, one output of its type and shape, and the attribute `id`.

// It must outlive its session.
typedef struct sa_engine_hook {
    // Fills `out`, on any thread. `type` is ACL_FLOAT or ACL_FLOAT16; other tensors are just
    // copied.
    void (*apply)(struct sa_engine_hook *self, size_t id, aclDataType type, const void *in,
                  void *out, size_t count);
    size_t id_count;
    atomic_size_t failures; // An operator has no other way to report one.
    struct sa_hook_registration *registration;
} sa_engine_hook;

// `options` is an OrtSessionOptions. Free the registration once the session is closed, even after a
// failure.
aclError sa_hook_register(sa_engine_hook *hook, void *options);
void sa_hook_unregister(sa_engine_hook *hook);
