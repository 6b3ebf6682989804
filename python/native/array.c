#include "array.h"

#include "softacl/softacl.h"

static bool has_dense_rows(const py_view *view)
{
    Py_ssize_t step = view->itemsize;
    for (int i = view->ndim - 1; i >= 0 && i >= view->ndim - 2; step *= view->shape[i--])
        if (view->shape[i] > 1 && view->strides[i] != step)
            return false;
    return true;
}

// The rule that keeps the array from being used where it lies, or NULL.
static const char *broken_rule(const py_view *view, py_use use)
{
    if ((use & PY_WRITE) && view->readonly)
        return "is read-only";
    if (view->len == 0)
        return NULL;
    if ((use & PY_DENSE) && !view->contiguous)
        return "is not C-contiguous";
    if ((use & PY_DENSE_ROWS) && !has_dense_rows(view))
        return "has gaps within its rows";
    uintptr_t low_bits = (uintptr_t)view->buf;
    for (int i = 0; i < view->ndim; i++) {
        if (view->shape[i] > 1 && view->strides[i] < 0)
            return "has a negative stride, which an AscendCL tensor cannot have";
        if (view->shape[i] > 1)
            low_bits |= (uintptr_t)view->strides[i];
    }
    return low_bits & (uintptr_t)(view->itemsize - 1) ? "is not aligned to its elements" : NULL;
}

// NumPy's __array_struct__. The buffer protocol is not in the stable ABI before 3.11.
typedef struct array_interface {
    int two, ndim;
    char kind;
    int itemsize, flags;
    Py_ssize_t *shape, *strides;
    void *data;
} array_interface;

enum { C_CONTIGUOUS = 0x1, WRITEABLE = 0x400 };

static bool hold(py_array *self, PyObject *array)
{
    py_view *view = &self->view;
    view->owner = PyObject_GetAttrString(array, "__array_struct__");
    const array_interface *a = view->owner ? PyCapsule_GetPointer(view->owner, NULL) : NULL;
    if (!a)
        return false;
    *view = (py_view){view->owner,
                      a->data,
                      a->itemsize,
                      a->itemsize,
                      a->ndim,
                      a->shape,
                      a->strides,
                      .readonly = !(a->flags & WRITEABLE),
                      .contiguous = a->flags & C_CONTIGUOUS};
    for (int i = 0; i < a->ndim; i++)
        view->len *= a->shape[i];
    return true;
}

static bool hold_a_copy(py_array *self, PyObject *array)
{
    PyObject *copy = PyObject_CallMethod(array, "copy", NULL);
    bool held = copy && hold(self, copy);
    Py_XDECREF(copy);
    return held;
}

static bool measure(py_array *self, const char *name)
{
    const py_view *view = &self->view;
    self->extent = view->len ? (size_t)view->itemsize : 0;
    for (int i = 0; i < view->ndim && view->len; i++) {
        size_t reach;
        if (__builtin_mul_overflow((size_t)view->shape[i] - 1, (size_t)view->strides[i], &reach) ||
            __builtin_add_overflow(self->extent, reach, &self->extent))
            return PyErr_Format(PyExc_ValueError, "%s has strides that no memory can hold", name);
    }
    return true;
}

bool py_array_open(py_array *self, PyObject *operand, const char *name, py_use use)
{
    if (operand == Py_None)
        return true;
    PyObject *array;
    int type;
    if (!PyArg_ParseTuple(operand, "Oi", &array, &type) || !hold(self, array))
        return false;
    self->type = (aclDataType)type;
    const char *rule = broken_rule(&self->view, use);
    if (rule && (use & PY_WRITE))
        return PyErr_Format(PyExc_ValueError, "%s %s; it is written in place, and never copied",
                            name, rule);
    if (rule)
        Py_CLEAR(self->view.owner);
    return (!rule || hold_a_copy(self, array)) && measure(self, name);
}

void py_array_close(py_array *self)
{
    Py_CLEAR(self->view.owner);
}

void py_array_lend(py_array *self, py_call *call)
{
    // An array over memory that softacl allocated needs no loan, and would be refused one.
    if (self->extent > 0 && call->status == ACL_SUCCESS &&
        !sa_memory_overlaps(self->view.buf, self->extent))
        self->lent = PY_DO(call, softaclLendMemory, self->view.buf, self->extent);
}

void py_array_give_back(py_array *self)
{
    if (self->lent)
        softaclReturnMemory(self->view.buf, self->extent);
    self->lent = false;
}

void py_array_layout(const py_array *self, int64_t *out_dims, int64_t *out_strides)
{
    const py_view *view = &self->view;
    for (int i = 0; i < view->ndim; i++) {
        out_dims[i] = view->shape[i];
        // A stride that leads to no other element may be anything.
        if (out_strides)
            out_strides[i] =
                view->shape[i] > 1 && view->len ? view->strides[i] / view->itemsize : 1;
    }
}

PyObject *py_dims_tuple(const int64_t *dims, size_t rank)
{
    PyObject *tuple = PyTuple_New((Py_ssize_t)rank);
    for (size_t i = 0; i < rank && tuple; i++) {
        PyObject *dim = PyLong_FromLongLong(dims[i]);
        if (!dim || PyTuple_SetItem(tuple, (Py_ssize_t)i, dim) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}
