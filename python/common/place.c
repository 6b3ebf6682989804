#include "place.h"

// Takes over the reference to `object`, which may be NULL.
static PyObject *follow(PyObject *object, const char *attribute)
{
    PyObject *value = object ? PyObject_GetAttrString(object, attribute) : NULL;
    Py_XDECREF(object);
    return value;
}

// The same, for a str that becomes bytes.
static PyObject *encode(PyObject *text)
{
    PyObject *bytes = text ? PyUnicode_EncodeFSDefault(text) : NULL;
    Py_XDECREF(text);
    return bytes;
}

static bool is_ours(PyObject *frame)
{
    PyObject *globals = PyObject_GetAttrString(frame, "f_globals");
    PyObject *package = globals ? PyDict_GetItemString(globals, "__package__") : NULL;
    const bool ours = package && PyUnicode_Check(package) &&
                      (PyUnicode_CompareWithASCIIString(package, "acl") == 0 ||
                       PyUnicode_CompareWithASCIIString(package, "softacl") == 0);
    Py_XDECREF(globals);
    return ours;
}

// `texts` receives the two objects that hold the frame's names.
static bool describe(PyObject *frame, sa_frame *out, PyObject *texts[2])
{
    static const char *const names[] = {"co_name", "co_filename"};
    for (size_t i = 0; i < 2; i++)
        if (!(texts[i] = encode(follow(PyObject_GetAttrString(frame, "f_code"), names[i]))))
            return false;
    *out = (sa_frame){PyBytes_AsString(texts[0]), PyBytes_AsString(texts[1]),
                      PyFrame_GetLineNumber((PyFrameObject *)frame)};
    return true;
}

static const struct sa_stack *capture(void)
{
    sa_frame frames[SA_MAX_FRAMES];
    PyObject *texts[SA_MAX_FRAMES][2] = {{NULL}};
    size_t count = 0;
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    Py_XINCREF(frame);
    while (frame && frame != Py_None && count < SA_MAX_FRAMES) {
        if (!is_ours(frame) && !PyErr_Occurred())
            count += describe(frame, &frames[count], texts[count]);
        if (PyErr_Occurred())
            break;
        frame = follow(frame, "f_back");
    }
    Py_XDECREF(frame);
    const struct sa_stack *stack = count ? sa_stack_of_frames(frames, count) : NULL;
    for (size_t i = 0; i < 2 * (size_t)SA_MAX_FRAMES; i++)
        Py_XDECREF(texts[i / 2][i % 2]);
    return stack;
}

const struct sa_stack *py_place_calls(void)
{
    if (sa_process_unusable() || sa_settings_get()->check == SA_CHECK_OFF)
        return NULL;
    // A call may be made while an exception is on its way, and a missing place is no failure.
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    const struct sa_stack *stack = capture();
    PyErr_Restore(type, value, traceback);
    return sa_callers_swap(stack);
}
