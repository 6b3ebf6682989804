#include "callbacks.h"

#include <pthread.h>
#include <stdatomic.h>

#include "acl/ops/acl_dvpp.h"

// The exception callback has this key, and stays when it has run.
enum { EXCEPTION_KEY = 0 };

static PyObject *pending;
static atomic_bool stopped;
static atomic_int running;

typedef struct dropped_key {
    void *key;
    struct dropped_key *next;
} dropped_key;

static dropped_key *_Atomic dropped;

// Returns a new reference, or NULL.
static PyObject *take(void *user)
{
    PyObject *key = PyLong_FromVoidPtr(user);
    PyObject *function = key ? PyDict_GetItem(pending, key) : NULL;
    Py_XINCREF(function);
    if (function && (uintptr_t)user != EXCEPTION_KEY)
        PyDict_DelItem(pending, key);
    Py_XDECREF(key);
    return function;
}

static void finish_call(PyObject *function, PyObject *result)
{
    if (PyErr_Occurred())
        PyErr_WriteUnraisable(function);
    Py_XDECREF(result);
}

static void call_python(void *user, const void *first, const void *second)
{
    running++;
    if (!stopped) {
        const struct sa_stack *callers = sa_callers_swap(NULL);
        const PyGILState_STATE state = PyGILState_Ensure();
        PyObject *function = take(user);
        finish_call(function, function ? PyObject_CallFunction(
                                             function, "KK", (unsigned long long)(uintptr_t)first,
                                             (unsigned long long)(uintptr_t)second)
                                       : NULL);
        Py_XDECREF(function);
        PyGILState_Release(state);
        sa_callers_swap(callers);
    }
    running--;
}

static void on_report(void *user)
{
    call_python(user, NULL, NULL);
}

static void on_exception(aclrtExceptionInfo *info)
{
    call_python((void *)EXCEPTION_KEY, info, NULL);
}

static void on_decoded(acldvppStreamDesc *input, acldvppPicDesc *output, void *user)
{
    call_python(user, input, output);
}

static void on_encoded(acldvppPicDesc *input, acldvppStreamDesc *output, void *user)
{
    call_python(user, input, output);
}

static const struct {
    const char *name;
    sa_any_function function;
} functions[] = {
    {"ON_REPORT", (sa_any_function)on_report},
    {"ON_EXCEPTION", (sa_any_function)on_exception},
    {"ON_DECODED", (sa_any_function)on_decoded},
    {"ON_ENCODED", (sa_any_function)on_encoded},
};

// Without memory for the note, the callback's data stays until exit.
static void note_dropped(sa_any_function function, void *user)
{
    for (size_t i = 0; i < SA_COUNT(functions); i++) {
        dropped_key *note = function == functions[i].function ? malloc(sizeof *note) : NULL;
        if (!note)
            continue;
        *note = (dropped_key){user, dropped};
        while (!atomic_compare_exchange_weak(&dropped, &note->next, note))
            continue;
    }
}

void py_release_dropped_callbacks(void)
{
    for (dropped_key *note = dropped ? atomic_exchange(&dropped, NULL) : NULL, *next; note;
         note = next) {
        next = note->next;
        Py_XDECREF(take(note->key));
        PyErr_Clear();
        free(note);
    }
}

// The interpreter is about to stop other threads wherever they are, so a callback that is running
// gets a moment to return.
PyObject *py_stop_callbacks(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    stopped = true;
    PyThreadState *thread = PyEval_SaveThread();
    sa_callbacks_abandon();
    for (int waited = 0; running > 0 && waited < 2000 && !sa_process_unusable(); waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    PyEval_RestoreThread(thread);
    return py_none();
}

PyObject *py_call_unraisable(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *function, *argument;
    if (!PyArg_ParseTuple(arguments, "OO", &function, &argument))
        return NULL;
    finish_call(function, PyObject_CallFunctionObjArgs(function, argument, NULL));
    return py_none();
}

bool py_add_callbacks(PyObject *module)
{
    sa_callbacks_observe_drops(note_dropped);
    if (!(pending || (pending = PyDict_New())) ||
        PyObject_SetAttrString(module, "pending", pending) != 0)
        return false;
    for (size_t i = 0; i < SA_COUNT(functions); i++)
        if (PyModule_AddIntConstant(module, functions[i].name, (long)functions[i].function) != 0)
            return false;
    return true;
}
