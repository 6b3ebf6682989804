// AIPP settings, made by the public setters, and the pipeline without a model.
#include "functions.h"

#define CAPSULE_NAME "softacl.aclmdlAIPP"

// The setters' arguments, in their types.
typedef struct batch_values {
    int format, width, height, rbuv_swap, ax_swap, csc;
    int16_t matrix[9];
    uint8_t bias[3];
} batch_values;

typedef struct image_values {
    int crop, crop_box[4], resize, resize_sizes[4], pad, sides[4];
    int16_t mean[4];
    float min[4], var_reci[4];
} image_values;

#define THREE(array) &(array)[0], &(array)[1], &(array)[2]
#define FOUR(array) THREE(array), &(array)[3]
#define VALUES(array) (array)[0], (array)[1], (array)[2], (array)[3]

static bool read_image(PyObject *tuple, image_values *v)
{
    return tuple &&
           PyArg_ParseTuple(tuple, "p(iiii)p(iiii)p(iiii)(hhhh)(ffff)(ffff)", &v->crop,
                            FOUR(v->crop_box), &v->resize, FOUR(v->resize_sizes), &v->pad,
                            FOUR(v->sides), FOUR(v->mean), FOUR(v->min), FOUR(v->var_reci));
}

static void set_batch(py_call *call, aclmdlAIPP *params, const batch_values *v)
{
    const int16_t *m = v->matrix;
    const uint8_t *b = v->bias; // The source's format decides which of the two sets is used.
    PY_DO(call, aclmdlSetAIPPInputFormat, params, (aclAippInputFormat)v->format);
    PY_DO(call, aclmdlSetAIPPSrcImageSize, params, v->width, v->height);
    PY_DO(call, aclmdlSetAIPPRbuvSwapSwitch, params, v->rbuv_swap);
    PY_DO(call, aclmdlSetAIPPAxSwapSwitch, params, v->ax_swap);
    PY_DO(call, aclmdlSetAIPPCscParams, params, v->csc, VALUES(m), VALUES(m + 4), m[8], b[0], b[1],
          b[2], b[0], b[1], b[2]);
}

static void set_image(py_call *call, aclmdlAIPP *params, const image_values *v, size_t index)
{
    PY_DO(call, aclmdlSetAIPPCropParams, params, v->crop, VALUES(v->crop_box), index);
    PY_DO(call, aclmdlSetAIPPScfParams, params, v->resize, VALUES(v->resize_sizes), index);
    PY_DO(call, aclmdlSetAIPPPaddingParams, params, v->pad, VALUES(v->sides), index);
    PY_DO(call, aclmdlSetAIPPDtcPixelMean, params, VALUES(v->mean), index);
    PY_DO(call, aclmdlSetAIPPDtcPixelMin, params, VALUES(v->min), index);
    PY_DO(call, aclmdlSetAIPPPixelVarReci, params, VALUES(v->var_reci), index);
}

// Makes the checks that need no model. Free the settings even after a failure.
static sa_aipp_xy read_back(py_call *call, const aclmdlAIPP *params, sa_aipp_settings *out_settings)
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

static PyObject *make_settings(const batch_values *batch, const image_values *images, size_t count)
{
    py_call call;
    py_call_begin(&call);
    aclmdlAIPP *params = PY_MAKE(&call, aclmdlCreateAIPP, count);
    set_batch(&call, params, batch);
    for (size_t i = 0; i < count; i++)
        set_image(&call, params, &images[i], i);
    sa_aipp_settings settings;
    sa_aipp_xy size = read_back(&call, params, &settings);
    sa_aipp_settings_free(&settings);
    PyObject *capsule =
        py_call_end(&call) ? PyCapsule_New(params, CAPSULE_NAME, destroy_capsule) : NULL;
    if (!capsule && params)
        aclmdlDestroyAIPP(params);
    return capsule ? Py_BuildValue("Nii", capsule, size.h, size.w) : NULL;
}

PyObject *py_aipp_settings(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    batch_values v;
    PyObject *list;
    if (!PyArg_ParseTuple(arguments, "(iiippp(hhhhhhhhh)(bbb))O!", &v.format, &v.width, &v.height,
                          &v.rbuv_swap, &v.ax_swap, &v.csc, THREE(v.matrix), THREE(v.matrix + 3),
                          THREE(v.matrix + 6), THREE(v.bias), &PyList_Type, &list))
        return NULL;
    Py_ssize_t count = PyList_Size(list), done = 0;
    image_values *images = PyMem_Calloc((size_t)count, sizeof *images);
    if (!images)
        return PyErr_NoMemory();
    while (done < count && read_image(PyList_GetItem(list, done), &images[done]))
        done++;
    PyObject *result = done == count ? make_settings(&v, images, (size_t)count) : NULL;
    PyMem_Free(images);
    return result;
}

#define ROW(row) (row)[0], (row)[1], (row)[2]
#define MATRIX(matrix) ROW((matrix)[0]), ROW((matrix)[1]), ROW((matrix)[2])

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

static bool has_shape(const py_array *array, size_t batch, const int64_t image[3])
{
    const Py_ssize_t *shape = array->view.shape;
    return array->view.ndim == 4 && (size_t)shape[0] == batch && shape[1] == image[0] &&
           shape[2] == image[1] && shape[3] == image[2];
}

// The pipeline trusts its caller with these, which a model's signature otherwise settles.
static aclError run_pipeline(const sa_aipp_settings *settings, sa_aipp_xy size,
                             const py_array *images, const py_array *out)
{
    const Py_ssize_t *shape = out->view.shape;
    int64_t picture[3], stored[3], dims[4], strides[4];
    sa_aipp_source_dims(&settings->common, picture, stored);
    if (!has_shape(images, settings->count, stored) || out->view.ndim != 4 ||
        !has_shape(out, settings->count, (int64_t[]){shape[1], size.h, size.w}))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "the arrays must have the sizes of the settings");
    const sa_aipp_target target = {
        .name = "out", .type = out->type, .rank = 4, .dims = {shape[0], shape[1], size.h, size.w}};
    SA_TRY(sa_aipp_op_check_target(&(sa_aipp_op){.mode = SA_AIPP_DYNAMIC}, &target));
    const sa_aipp_tensor tensor = {out->view.buf, out->type, settings->count, (size_t)shape[1]};
    py_array_layout(images, dims, strides);
    const sa_aipp_images source = {images->view.buf, (size_t)strides[1], (size_t)strides[0]};
    sa_fpenv before = sa_fpenv_push();
    aclError status = sa_aipp_run_strided(settings, source, &tensor);
    sa_fpenv_pop(before);
    return status;
}

static bool preprocess(const aclmdlAIPP *params, const py_array *images, const py_array *out)
{
    py_call call;
    py_call_begin(&call);
    sa_aipp_settings settings;
    sa_aipp_xy size = read_back(&call, params, &settings);
    if (py_call_next(&call, "AIPP"))
        py_call_did(&call, run_pipeline(&settings, size, images, out));
    sa_aipp_settings_free(&settings);
    return py_call_end(&call);
}

PyObject *py_aipp(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *out_operand, *images_operand, *capsule;
    if (!PyArg_ParseTuple(arguments, "OOO", &out_operand, &images_operand, &capsule))
        return NULL;
    const aclmdlAIPP *params = py_aipp_of(capsule);
    py_array images = {0}, out = {0};
    bool good = params && py_array_open(&out, out_operand, "out", PY_WRITE | PY_DENSE) &&
                py_array_open(&images, images_operand, "images", PY_READ | PY_DENSE_ROWS) &&
                preprocess(params, &images, &out);
    py_array_close(&images);
    py_array_close(&out);
    return good ? Py_NewRef(Py_None) : NULL;
}
