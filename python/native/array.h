// A NumPy array's memory, held so that it outlives the call.
#pragma once

#include "call.h"

typedef enum py_use {
    PY_READ = 0,
    PY_WRITE = 1,
    PY_DENSE = 2,      // With either: row-major and without gaps.
    PY_DENSE_ROWS = 4, // The same, for the last two dimensions alone.
} py_use;

enum { PY_MAX_RANK = 64 }; // NumPy's.

typedef struct py_view {
    PyObject *owner;
    void *buf;
    Py_ssize_t len, itemsize;
    int ndim;
    const Py_ssize_t *shape, *strides;
    bool readonly, contiguous;
} py_view;

// The contents of a bytes object, as "y#" gives them.
typedef struct py_bytes {
    const char *buf;
    Py_ssize_t len;
} py_bytes;

// Start from {0}, which stands for an argument of None.
typedef struct py_array {
    py_view view;
    aclDataType type;
    size_t extent; // The bytes from the first element to the end of the last.
    bool lent;
} py_array;

// Takes None, or a tuple of an array and its aclDataType. A source whose layout does not suit
// `use` is copied, and such a destination is refused. Returns false with an exception.
bool py_array_open(py_array *self, PyObject *operand, const char *name, py_use use);
// Accepts an array that was never opened.
void py_array_close(py_array *self);

// These run inside a call. Give back each array that was offered, even after a failure.
void py_array_lend(py_array *self, py_call *call);
void py_array_give_back(py_array *self);

// The shape, and unless that is NULL the strides in elements, as the library takes them.
void py_array_layout(const py_array *self, int64_t *out_dims, int64_t *out_strides);

// A new tuple of these numbers, or NULL with an exception.
PyObject *py_dims_tuple(const int64_t *dims, size_t rank);
