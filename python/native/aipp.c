// AIPP settings, made by the public setters.
#include "functions.h"

#define CAPSULE_NAME "softacl.aclmdlAIPP"

#define THREE(array) &(array)[0], &(array)[1], &(array)[2]
#define FOUR(array) THREE(array), &(array)[3]
#define VALUES(array) (array)[0], (array)[1], (array)[2], (array)[3]
#define ROW(row) (row)[0], (row)[1], (row)[2]
#define MATRIX(matrix) ROW((matrix)[0]), ROW((matrix)[1]), ROW((matrix)[2])

static bool read_image(PyObject *tuple, sa_aipp_image *v)
{
    int crop, resize, padding;
    double mean[SA_AIPP_CHANNELS], min[SA_AIPP_CHANNELS];
    if (!tuple ||
        !PyArg_ParseTuple(tuple, "p(iiii)p(iiii)p(iiii)(dddd)(dddd)(ffff)", &crop, &v->crop_start.w,
                          &v->crop_start.h, &v->crop_size.w, &v->crop_size.h, &resize,
                          &v->resize_input.w, &v->resize_input.h, &v->resize_output.w,
                          &v->resize_output.h, &padding, &v->top, &v->bottom, &v->left, &v->right,
                          FOUR(mean), FOUR(min), FOUR(v->var_reci)))
        return false;
    v->crop = crop;
    v->resize = resize;
    v->padding = padding;
    for (size_t i = 0; i < SA_AIPP_CHANNELS; i++)
        sa_aipp_set_mean(v, i, mean[i], min[i]);
    return true;
}

static void set_batch(py_call *call, aclmdlAIPP *params, const sa_aipp_common *v)
{
    PY_DO(call, aclmdlSetAIPPInputFormat, params, (aclAippInputFormat)v->format);
    PY_DO(call, aclmdlSetAIPPSrcImageSize, params, v->source.w, v->source.h);
    PY_DO(call, aclmdlSetAIPPRbuvSwapSwitch, params, v->rbuv_swap);
    PY_DO(call, aclmdlSetAIPPAxSwapSwitch, params, v->ax_swap);
    PY_DO(call, aclmdlSetAIPPCscParams, params, v->csc, MATRIX(v->matrix), ROW(v->output_bias),
          ROW(v->input_bias));
}

static void set_image(py_call *call, aclmdlAIPP *params, const sa_aipp_image *v, size_t index)
{
    PY_DO(call, aclmdlSetAIPPCropParams, params, v->crop, v->crop_start.w, v->crop_start.h,
          v->crop_size.w, v->crop_size.h, index);
    PY_DO(call, aclmdlSetAIPPScfParams, params, v->resize, v->resize_input.w, v->resize_input.h,
          v->resize_output.w, v->resize_output.h, index);
    PY_DO(call, aclmdlSetAIPPPaddingParams, params, v->padding, v->top, v->bottom, v->left,
          v->right, index);
    PY_DO(call, aclmdlSetAIPPDtcPixelMean, params, VALUES(v->mean), index);
    PY_DO(call, aclmdlSetAIPPDtcPixelMin, params, VALUES(v->min), index);
    PY_DO(call, aclmdlSetAIPPPixelVarReci, params, VALUES(v->var_reci), index);
}

sa_aipp_xy py_aipp_read_back(py_call *call, const aclmdlAIPP *params,
                             sa_aipp_settings *out_settings)
{
    sa_aipp_xy size = {0};
    *out_settings = (sa_aipp_settings){0};
    if (py_call_next(call, "AIPP") && py_call_did(call, sa_aipp_params_get(params, out_settings)))
        py_call_did(call,
                    sa_aipp_check_dynamic(out_settings, out_settings->count, SIZE_MAX, &size));
    return size;
}

static void destroy_capsule(PyObject *capsule)
{
    if (!sa_process_unusable())
        aclmdlDestroyAIPP(py_aipp_of(capsule));
}

aclmdlAIPP *py_aipp_of(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, CAPSULE_NAME);
}

static PyObject *make_settings(const sa_aipp_common *batch, const sa_aipp_image *images,
                               size_t count)
{
    py_call call;
    py_call_begin(&call);
    aclmdlAIPP *params = PY_MAKE(&call, aclmdlCreateAIPP, count);
    set_batch(&call, params, batch);
    for (size_t i = 0; i < count; i++)
        set_image(&call, params, &images[i], i);
    sa_aipp_settings settings;
    sa_aipp_xy size = py_aipp_read_back(&call, params, &settings);
    sa_aipp_settings_free(&settings);
    PyObject *capsule =
        py_call_end(&call) ? PyCapsule_New(params, CAPSULE_NAME, destroy_capsule) : NULL;
    if (!capsule && params)
        aclmdlDestroyAIPP(params);
    return capsule ? Py_BuildValue("Nii", capsule, size.h, size.w) : NULL;
}

PyObject *py_aipp_settings(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    sa_aipp_common v = {0};
    sa_standard standard;
    const char *name;
    int order;
    PyObject *list;
    if (!PyArg_ParseTuple(arguments, "siii(iiiiiiiii)(iii)O!", &name, &v.source.w, &v.source.h,
                          &order, THREE(standard.to_rgb[0]), THREE(standard.to_rgb[1]),
                          THREE(standard.to_rgb[2]), THREE(standard.bias), &PyList_Type, &list))
        return NULL;
    if (!sa_frame_format_named(name))
        return PyErr_Format(PyExc_ValueError, "%s is no format", name);
    // Either the static or the dynamic settings are used.
    memcpy(standard.to_yuv, standard.to_rgb, sizeof standard.to_yuv);
    sa_aipp_set_colours(&v, sa_frame_format_named(name), (sa_colour_order)order, 3, &standard);
    Py_ssize_t count = PyList_Size(list), done = 0;
    sa_aipp_image *images = calloc((size_t)count, sizeof *images);
    if (!images)
        return PyErr_NoMemory();
    while (done < count && read_image(PyList_GetItem(list, done), &images[done]))
        done++;
    PyObject *result = done == count ? make_settings(&v, images, (size_t)count) : NULL;
    free(images);
    return result;
}

PyObject *py_frame_format(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *name;
    if (!PyArg_ParseTuple(arguments, "O", &name))
        return NULL;
    const char *text = "";
    if (PyUnicode_Check(name) && !PyArg_Parse(name, "s", &text))
        return NULL;
    const sa_frame_format *format = sa_frame_format_named(text);
    if (!format)
        return PyErr_Format(PyExc_ValueError,
                            "format is %R; it must be one of " SA_FRAME_FORMAT_NAMES, name);
    return Py_BuildValue("si", format->name, format->format);
}

PyObject *py_colour_standard(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int id;
    if (!PyArg_ParseTuple(arguments, "i", &id))
        return NULL;
    if (id < 0 || id >= SA_STANDARD_COUNT)
        return PyErr_Format(PyExc_ValueError, "%d is no colour standard", id);
    const sa_standard *standard = sa_aipp_standard((sa_standard_id)id);
    return Py_BuildValue("[iiiiiiiii][iiiiiiiii][iii]", MATRIX(standard->to_rgb),
                         MATRIX(standard->to_yuv), ROW(standard->bias));
}

PyObject *py_place(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int fit;
    sa_aipp_xy from, to;
    if (!PyArg_ParseTuple(arguments, "i(ii)(ii)", &fit, &from.w, &from.h, &to.w, &to.h))
        return NULL;
    const sa_placement p = sa_fit_place((sa_fit)fit, from, to);
    return Py_BuildValue("(ii)(ii)(ii)(ii)", p.start.w, p.start.h, p.kept.w, p.kept.h, p.scaled.w,
                         p.scaled.h, p.offset.w, p.offset.h);
}
