// The exported function that a thread is serving. Messages are prefixed with its name.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/attributes.h"

typedef struct sa_call {
    const char *name; // A string literal, or NULL outside any call.
    const void *site; // The return address in the program.
} sa_call;

// The first statement of every exported function. Exported functions never call each other.
// It returns from the function, with a message, in a forked child that cannot use the library.
#define SA_ENTER() SA_ENTER_OR(ACL_ERROR_RT_INTERNAL_ERROR)
// The same for other result types. A void function leaves the argument empty.
#define SA_ENTER_OR(refusal)                                       \
    do {                                                           \
        if (!sa_call_enter(__func__, __builtin_return_address(0))) \
            return refusal;                                        \
    } while (0)

bool sa_call_enter(const char *name, const void *site);
// Makes every later sa_call_enter fail. Runs in the child after a fork.
SA_PRIVATE void sa_call_refuse_all(void);
SA_PRIVATE bool sa_call_refused(void);

sa_call sa_call_current(void);
// Makes `call` current and returns the one before it, for work done on behalf of another call.
sa_call sa_call_swap(sa_call call);
