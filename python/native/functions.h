// The module's functions. softacl/_native.pyi describes them.
#pragma once

#include "array.h"

PyObject *py_quant_scatter(PyObject *module, PyObject *arguments);
PyObject *py_scatter(PyObject *module, PyObject *arguments);
PyObject *py_quantize(PyObject *module, PyObject *arguments);
PyObject *py_dequantize(PyObject *module, PyObject *arguments);
PyObject *py_cast(PyObject *module, PyObject *arguments);
PyObject *py_dynamic_quant(PyObject *module, PyObject *arguments);
PyObject *py_attention(PyObject *module, PyObject *arguments);

PyObject *py_aipp_settings(PyObject *module, PyObject *arguments);
PyObject *py_aipp(PyObject *module, PyObject *arguments);
PyObject *py_colour_standard(PyObject *module, PyObject *arguments);
PyObject *py_frame_format(PyObject *module, PyObject *arguments);
PyObject *py_place(PyObject *module, PyObject *arguments);
// Makes the checks that need no model, and gives the images' size. Free the settings even after a
// failure.
sa_aipp_xy py_aipp_read_back(py_call *call, const aclmdlAIPP *params,
                             sa_aipp_settings *out_settings);
// The settings in a capsule from py_aipp_settings, or NULL with an exception.
aclmdlAIPP *py_aipp_of(PyObject *capsule);

PyObject *py_load(PyObject *module, PyObject *arguments);
PyObject *py_unload(PyObject *module, PyObject *arguments);
PyObject *py_describe(PyObject *module, PyObject *arguments);
PyObject *py_execute(PyObject *module, PyObject *arguments);
