// acl._native: what acl.util and callbacks need. Importing it also makes the modules of generated
// functions, such as acl._rt.
#include "callbacks.h"
#include "functions.h"

static PyObject *bytes_to_ptr(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    if (!PyBytes_Check(bytes))
        return PyErr_Format(PyExc_TypeError,
                            "acl.util.bytes_to_ptr: data is of %R; it must be bytes",
                            Py_TYPE(bytes));
    return py_from_address(PyBytes_AsString(bytes));
}

// With `out` it copies there; without, it only checks that the bytes may be viewed.
static bool reach(PyObject *arguments, const char *const names[3], void *out)
{
    py_arguments call;
    if (!py_enter(&call, arguments, "Pq", names))
        return false;
    sa_capture capture;
    sa_capture_begin(&capture);
    const void *address = call.in[0].address;
    const size_t size = (size_t)call.in[1].signed_value;
    const aclError status =
        out ? sa_host_read(names[0], address, size, out) : sa_host_view(names[0], address, size);
    sa_capture_end(&capture);
    py_leave(&call);
    return !status || PyErr_Format(PyExc_ValueError, "%s: %s", names[0], capture.message);
}

static PyObject *ptr_to_bytes(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[] = {"acl.util.ptr_to_bytes", "ptr", "size"};
    PyObject *address;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "On:ptr_to_bytes", &address, &size))
        return NULL;
    if (size < 0)
        return PyErr_Format(PyExc_ValueError, "%s: size is %zd; it must not be negative", names[0],
                            size);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, size);
    // The size is passed on as the number that was read, since __index__ may give another.
    PyObject *fixed = bytes ? Py_BuildValue("On", address, size) : NULL;
    if (!fixed || !reach(fixed, names, PyBytes_AsString(bytes)))
        Py_CLEAR(bytes);
    Py_XDECREF(fixed);
    return bytes;
}

static PyObject *check_view(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[] = {"acl.util.ptr_to_numpy", "ptr", "size"};
    return reach(arguments, names, NULL) ? py_none() : NULL;
}

static PyObject *note_strided_array(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[] = {"acl.util.numpy_to_ptr"};
    py_arguments call;
    if (!py_enter(&call, arguments, "", names))
        return NULL;
    sa_host_note_strided(names[0]);
    py_leave(&call);
    return py_none();
}

static bool add_generated(const char *name, PyMethodDef *functions)
{
    PyObject *module = PyImport_AddModule(name);
    return module && PyModule_AddFunctions(module, functions) == 0;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef functions[] = {
        {"bytes_to_ptr", bytes_to_ptr, METH_O, "The address of the object's own storage."},
        {"ptr_to_bytes", ptr_to_bytes, METH_VARARGS, "A copy of `size` bytes at an address."},
        {"check_view", check_view, METH_VARARGS},
        {"note_strided_array", note_strided_array, METH_VARARGS},
        {"call_unraisable", py_call_unraisable, METH_VARARGS},
        {"stop_callbacks", py_stop_callbacks, METH_NOARGS},
        {0},
    };
    // With a size of 0 it runs again when the package is imported again, as it must.
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "acl._native",
                                     .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !(py_add_callbacks(module) && add_generated("acl._top", py_top_functions) &&
                    add_generated("acl._rt", py_rt_functions) &&
                    add_generated("acl._mdl", py_mdl_functions) &&
                    add_generated("acl._media", py_media_functions) &&
                    add_generated("acl._raw", py_raw_functions)))
        Py_CLEAR(module);
    return module;
}
