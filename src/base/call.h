// The exported function that a thread is serving. Messages are prefixed with its name.
#pragma once

#include <stdbool.h>

#include "base/attributes.h"

typedef struct sa_call {
    const char *name;             // A string literal, or NULL outside any call.
    const void *site;             // The return address in the program.
    const struct sa_stack *stack; // Its callers, once checked mode has captured them.
} sa_call;

#define SA_THIS_CALL ((sa_call){__func__, __builtin_return_address(0), NULL})

static inline bool sa_call_is_same(sa_call a, sa_call b)
{
    return a.name == b.name && a.site == b.site && a.stack == b.stack;
}

sa_call sa_call_current(void);
// Makes `call` current and returns the one before it, for work done on behalf of another call.
sa_call sa_call_swap(sa_call call);

// A binding knows its callers better than the native stack does. They stand for the places of this
// thread's calls until the result, which is the value before, is put back. NULL means none.
SA_TOOL_API const struct sa_stack *sa_callers_swap(const struct sa_stack *callers);
