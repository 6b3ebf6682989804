// Arguments and results of the generated functions.
#pragma once

#include "place.h"

typedef union py_value {
    long long signed_value;
    unsigned long long unsigned_value;
    double real;
    void *address;
    const char *text;
} py_value;

enum { PY_MAX_ARGUMENTS = 20 };

typedef struct py_arguments {
    py_value in[PY_MAX_ARGUMENTS];
    PyObject *texts; // A list of the encoded strings, or NULL.
    PyThreadState *thread;
    const struct sa_stack *outer_callers;
} py_arguments;

// Converts the tuple's items and lets go of the GIL, or returns false with an exception. `kinds`
// has a letter of the struct module for each. `names` has the function's name, and then theirs.
bool py_enter(py_arguments *self, PyObject *tuple, const char *kinds, const char *const *names);
// Takes the GIL again.
void py_leave(py_arguments *self);

#define py_from_signed_value PyLong_FromLongLong
#define py_from_unsigned_value PyLong_FromUnsignedLongLong
#define py_from_real PyFloat_FromDouble
#define py_from_address(address) PyLong_FromSize_t((uintptr_t)(address))
// NULL gives None.
PyObject *py_from_text(const char *text);

typedef PyObject *py_converter(const void *value);
py_converter from_int64_t, from_uint64_t;
// A list of `count` items or, if `width` is not 0, of `count` lists of that many.
PyObject *py_from_array(const void *items, size_t count, size_t width, py_converter *convert,
                        size_t item_size);
