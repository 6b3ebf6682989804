#include "values.h"

#include <float.h>
#include <math.h>

#include "callbacks.h"

typedef struct argument {
    PyObject *object;
    char kind;
    const char *function, *name;
} argument;

static bool wrong_type(argument a, const char *wanted)
{
    PyErr_Clear();
    return PyErr_Format(PyExc_TypeError, "%s: %s is of %R; it must be %s", a.function, a.name,
                        Py_TYPE(a.object), wanted);
}

static bool take_integer(argument a, py_value *out)
{
    static const char kinds[] = "bBhHiIq";
    static const long long bounds[][2] = {
        {INT8_MIN, INT8_MAX},   {0, UINT8_MAX},  {INT16_MIN, INT16_MAX}, {0, UINT16_MAX},
        {INT32_MIN, INT32_MAX}, {0, UINT32_MAX}, {INT64_MIN, INT64_MAX}};
    PyObject *number = PyNumber_Index(a.object);
    if (!number)
        return PyErr_ExceptionMatches(PyExc_TypeError) &&
               wrong_type(a, a.kind == 'P' ? "an int, with 0 for NULL" : "an int");
    int overflow;
    const long long value = PyLong_AsLongLongAndOverflow(number, &overflow);
    const char *bounded = strchr(kinds, a.kind);
    const long long *range = bounds[bounded ? bounded - kinds : 6];
    // A negative value wraps into 64 unsigned bits, since programs pass -1 as an index.
    bool fits = !overflow && value >= range[0] && value <= range[1];
    out->signed_value = value;
    if (overflow > 0 && !bounded) {
        out->unsigned_value = PyLong_AsUnsignedLongLong(number);
        fits = !PyErr_Occurred();
        PyErr_Clear();
    }
    if (!fits)
        PyErr_Format(PyExc_OverflowError, "%s: %s is %S; it must be from %lld to %llu", a.function,
                     a.name, number, range[0], bounded ? (unsigned long long)range[1] : ULLONG_MAX);
    Py_DECREF(number);
    return fits;
}

static bool take_real(argument a, py_value *out)
{
    out->real = PyFloat_AsDouble(a.object);
    if (out->real == -1 && PyErr_Occurred())
        return PyErr_ExceptionMatches(PyExc_TypeError) && wrong_type(a, "a float");
    if (a.kind == 'f' && isfinite(out->real) && fabs(out->real) > FLT_MAX)
        return PyErr_Format(PyExc_OverflowError, "%s: %s is %R; it must fit a 32-bit float",
                            a.function, a.name, a.object);
    return true;
}

// A file name that is not UTF-8 reaches Python with surrogates, which give its bytes back.
static bool take_text(argument a, py_value *out, PyObject **texts)
{
    if (!PyUnicode_Check(a.object))
        return wrong_type(a, "a str");
    PyObject *bytes = PyUnicode_AsEncodedString(a.object, "utf-8", "surrogateescape");
    char *text = NULL;
    const bool good = bytes && (*texts || (*texts = PyList_New(0))) &&
                      PyList_Append(*texts, bytes) == 0 &&
                      PyBytes_AsStringAndSize(bytes, &text, NULL) == 0;
    Py_XDECREF(bytes);
    out->text = text;
    return good;
}

bool py_enter(py_arguments *self, PyObject *tuple, const char *kinds, const char *const *names)
{
    const Py_ssize_t count = (Py_ssize_t)strlen(kinds);
    if (PyTuple_Size(tuple) != count || count > PY_MAX_ARGUMENTS)
        return PyErr_Format(PyExc_TypeError, "%s takes %zd arguments, and was given %zd", names[0],
                            count, PyTuple_Size(tuple));
    self->texts = NULL;
    for (Py_ssize_t i = 0; i < count; i++) {
        const argument a = {PyTuple_GetItem(tuple, i), kinds[i], names[0], names[i + 1]};
        if (!(a.kind == 's'                    ? take_text(a, &self->in[i], &self->texts)
              : a.kind == 'f' || a.kind == 'd' ? take_real(a, &self->in[i])
                                               : take_integer(a, &self->in[i]))) {
            Py_XDECREF(self->texts);
            return false;
        }
    }
    self->outer_callers = py_place_calls();
    self->thread = PyEval_SaveThread();
    return true;
}

void py_leave(py_arguments *self)
{
    sa_callers_swap(self->outer_callers);
    PyEval_RestoreThread(self->thread);
    Py_XDECREF(self->texts);
    py_release_dropped_callbacks();
}

PyObject *py_from_text(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "surrogateescape")
                : py_none();
}

PyObject *from_int64_t(const void *value)
{
    return PyLong_FromLongLong(*(const int64_t *)value);
}

PyObject *from_uint64_t(const void *value)
{
    return PyLong_FromUnsignedLongLong(*(const uint64_t *)value);
}

// NOLINTNEXTLINE(misc-no-recursion): it is two deep.
PyObject *py_from_array(const void *items, size_t count, size_t width, py_converter *convert,
                        size_t item_size)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const char *at = (const char *)items + i * (width ? width : 1) * item_size;
        PyObject *item = width ? py_from_array(at, width, 0, convert, item_size) : convert(at);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}
