// Makes checked mode name the Python code that calls the library.
#pragma once

#include <Python.h>

#include "tool_api.h"

// With the GIL, before a call. Pass the result to sa_callers_swap after it.
const struct sa_stack *py_place_calls(void);

// Py_NewRef joined the stable ABI in 3.10.
static inline PyObject *py_none(void)
{
    Py_INCREF(Py_None);
    return Py_None;
}
