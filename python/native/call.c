#include "call.h"

#include <pthread.h>

static PyObject *error_type;
static size_t calls_in_progress; // Guarded by the GIL, which the thread that forks holds too.

// Another thread may have held one of the library's locks, and in the child it never lets go.
static void after_fork_in_child(void)
{
    if (calls_in_progress > 0)
        sa_call_refuse_all();
}

bool py_calls_init(void)
{
    if (error_type)
        return true;
    if (pthread_atfork(NULL, NULL, after_fork_in_child) != 0)
        return PyErr_NoMemory();
    PyObject *module = PyImport_ImportModule("softacl._error");
    error_type = module ? PyObject_GetAttrString(module, "Error") : NULL;
    Py_XDECREF(module);
    return error_type;
}

void py_call_begin(py_call *call)
{
    calls_in_progress++;
    call->thread = PyEval_SaveThread();
    call->status = ACL_SUCCESS;
    call->function = "softacl";
    sa_capture_begin(&call->capture);
    if (sa_call_refused())
        call->status =
            SA_FAIL(ACL_ERROR_RT_INTERNAL_ERROR,
                    "this process was forked while softacl had threads or work in its parent, and "
                    "cannot use it; fork before the first call, or start it with "
                    "multiprocessing's \"spawn\" or \"forkserver\" method");
}

bool py_call_end(py_call *call)
{
    sa_capture_end(&call->capture);
    PyEval_RestoreThread(call->thread);
    calls_in_progress--;
    if (call->status == ACL_SUCCESS)
        return true;
    PyObject *error = PyObject_CallFunction(error_type, "iss", call->status, call->function,
                                            call->capture.message);
    if (error)
        PyErr_SetObject(error_type, error);
    Py_XDECREF(error);
    return false;
}

bool py_call_next(py_call *call, const char *function)
{
    if (call->status != ACL_SUCCESS)
        return false;
    call->function = function;
    call->capture.message[0] = '\0'; // It may hold a refusal that the binding expected.
    return true;
}

void *py_call_made(py_call *call, void *handle)
{
    if (!handle)
        call->status = ACL_ERROR_FAILURE;
    return handle;
}

bool py_call_did(py_call *call, aclError status)
{
    if (status != ACL_SUCCESS)
        call->status = status;
    return call->status == ACL_SUCCESS;
}
