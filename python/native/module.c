// softacl._native: the library's calls, on NumPy arrays whose types Python has worked out.
#include "functions.h"

#define FUNCTION(name)                       \
    {                                        \
#name, py_##name, METH_VARARGS, NULL \
    }
static PyMethodDef functions[] = {
    FUNCTION(quant_scatter),
    FUNCTION(scatter),
    FUNCTION(quantize),
    FUNCTION(dequantize),
    FUNCTION(cast),
    FUNCTION(dynamic_quant),
    FUNCTION(attention),
    FUNCTION(aipp_settings),
    FUNCTION(aipp),
    FUNCTION(colour_standard),
    FUNCTION(frame_format),
    FUNCTION(place),
    FUNCTION(load),
    FUNCTION(unload),
    FUNCTION(describe),
    FUNCTION(execute),
    {0},
};

#define CONSTANT(name)    \
    {                     \
#name, ACL_##name \
    }
#define STANDARD(name)            \
    {                             \
#name, SA_STANDARD_##name \
    }
static const struct {
    const char *name;
    long value;
} constants[] = {
    CONSTANT(FLOAT),       CONSTANT(FLOAT16),       CONSTANT(BF16),        CONSTANT(DOUBLE),
    CONSTANT(BOOL),        CONSTANT(INT8),          CONSTANT(INT16),       CONSTANT(INT32),
    CONSTANT(INT64),       CONSTANT(UINT8),         CONSTANT(UINT16),      CONSTANT(UINT32),
    CONSTANT(UINT64),      CONSTANT(FLOAT8_E4M3FN), CONSTANT(FLOAT8_E5M2), CONSTANT(HIFLOAT8),
    CONSTANT(YUV420SP_U8), CONSTANT(XRGB8888_U8),   CONSTANT(RGB888_U8),   CONSTANT(YUV400_U8),
    STANDARD(JPEG),        STANDARD(BT601),         STANDARD(BT709),       STANDARD(BT709_FULL),
};

static bool add_constants(PyObject *module)
{
    for (size_t i = 0; i < SA_COUNT(constants); i++)
        if (PyModule_AddIntConstant(module, constants[i].name, constants[i].value) != 0)
            return false;
    return PyModule_AddStringConstant(module, "VERSION", SA_VERSION) == 0;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "softacl._native",
                                     .m_size = -1, .m_methods = functions};
    PyObject *module = py_calls_init() ? PyModule_Create(&definition) : NULL;
    if (module && !add_constants(module))
        Py_CLEAR(module);
    return module;
}
