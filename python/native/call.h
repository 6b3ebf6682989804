// A sequence of library calls, made without the GIL, whose first failure becomes an exception.
#pragma once

#include "place.h"

typedef struct py_call {
    aclError status;      // The first failure.
    const char *function; // The function that failed, or else the last one.
    sa_capture capture;
    PyThreadState *thread;
    const struct sa_stack *outer_callers;
    bool was_managed;
} py_call;

// Once, at import. Returns false with an exception.
bool py_calls_init(void);

// Lets go of the GIL. In a forked child that cannot use the library, the call starts out failed.
void py_call_begin(py_call *call);
// Takes the GIL again. If the call has failed, it raises softacl.Error and returns false.
bool py_call_end(py_call *call);

// Whether nothing has failed yet. If so, `function` is blamed for the next failure.
bool py_call_next(py_call *call, const char *function);
// Fails the call if `handle` is NULL.
void *py_call_made(py_call *call, void *handle);
// Fails the call unless `status` is success.
bool py_call_did(py_call *call, aclError status);

// Each calls `function` unless something has failed. The first is for functions that return a
// status, and says whether all calls have succeeded. The second gives a handle, or NULL.
#define PY_DO(call, function, ...) \
    (py_call_next(call, #function) ? py_call_did(call, function(__VA_ARGS__)) : false)
#define PY_MAKE(call, function, ...) \
    (py_call_next(call, #function) ? py_call_made(call, function(__VA_ARGS__)) : NULL)
