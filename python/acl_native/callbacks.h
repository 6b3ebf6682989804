// Callbacks into Python. The library is given one of a few C functions and, as its user data, a key
// of the dict `pending`. The value there is called with the callback's two other arguments. So a
// callback that comes late finds nothing, and never a freed object.
#pragma once

#include "place.h"

// Adds `pending`, and the addresses of the C functions. Returns false with an exception.
bool py_add_callbacks(PyObject *module);
// With the GIL: forgets the callbacks that the library has dropped.
void py_release_dropped_callbacks(void);
// For atexit: no callback starts afterwards, and no stream waits for one.
PyObject *py_stop_callbacks(PyObject *module, PyObject *unused);
// Calls its first argument with its second. An exception is printed as unraisable.
PyObject *py_call_unraisable(PyObject *module, PyObject *arguments);
