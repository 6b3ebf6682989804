#include "call.h"

static PyObject *error_type;

bool py_calls_init(void)
{
    if (error_type)
        return true;
    PyObject *module = PyImport_ImportModule("softacl._error");
    error_type = module ? PyObject_GetAttrString(module, "Error") : NULL;
    Py_XDECREF(module);
    return error_type;
}

void py_call_begin(py_call *call)
{
    call->outer_callers = py_place_calls();
    call->was_managed = sa_check_manage_calls(true);
    call->thread = PyEval_SaveThread();
    call->status = ACL_SUCCESS;
    call->function = "softacl";
    sa_capture_begin(&call->capture);
    if (sa_process_unusable())
        call->status =
            SA_FAIL(ACL_ERROR_RT_INTERNAL_ERROR,
                    "this process was forked while softacl had threads or work in its parent, and "
                    "cannot use it; fork before the first call, or start it with "
                    "multiprocessing's \"spawn\" or \"forkserver\" method");
}

bool py_call_end(py_call *call)
{
    sa_capture_end(&call->capture);
    sa_callers_swap(call->outer_callers);
    sa_check_manage_calls(call->was_managed);
    PyEval_RestoreThread(call->thread);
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
    // The thread's messages may include a refusal that the binding expected.
    call->capture.message[0] = '\0';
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
