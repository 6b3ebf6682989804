// The pipeline without a model. Its geometry bypasses the setters, and so the limits of a chip.
#include <math.h>

#include "functions.h"

typedef struct geometry {
    sa_aipp_xy start, kept, scaled;
    int32_t top, bottom, left, right;
    int levels[3]; // The border's pixel. A negative one gives a border of zeros.
} geometry;

static float normalised(const sa_aipp_image *image, aclDataType type, size_t k, int level)
{
    if (type == ACL_UINT8)
        return (float)level;
    const float difference = (float)(level - image->mean[k]);
    return type == ACL_INT8 ? fminf(fmaxf(difference, INT8_MIN), INT8_MAX)
                            : (difference - sa_round_to_f16(image->min[k])) *
                                  sa_round_to_f16(image->var_reci[k]);
}

// Python has checked it, and the pipeline would run out of bounds on a mistake there.
static bool is_sound(const geometry *g, const sa_aipp_common *common, sa_aipp_xy size)
{
    const int32_t odd = common->format == ACL_YUV420SP_U8;
    return (g->start.w | g->start.h | g->top | g->bottom | g->left | g->right) >= 0 &&
           ((g->start.w | g->start.h) & odd) == 0 && g->kept.w > 0 && g->kept.h > 0 &&
           g->scaled.w > 0 && g->scaled.h > 0 && g->kept.w <= common->source.w - g->start.w &&
           g->kept.h <= common->source.h - g->start.h &&
           (int64_t)g->left + g->scaled.w + g->right == size.w &&
           (int64_t)g->top + g->scaled.h + g->bottom == size.h;
}

static void apply(const geometry *g, aclDataType type, sa_aipp_image *image)
{
    image->crop = image->resize = image->padding = true;
    image->crop_start = g->start;
    image->crop_size = image->resize_input = g->kept;
    image->resize_output = g->scaled;
    image->top = g->top;
    image->bottom = g->bottom;
    image->left = g->left;
    image->right = g->right;
    image->own_border = g->levels[0] >= 0;
    for (size_t k = 0; k < 3; k++)
        image->border[k] = normalised(image, type, k, g->levels[k]);
}

static aclError run_pipeline(sa_aipp_settings *settings, const py_bytes *geometries,
                             const py_array *images, const py_array *out, bool channels_last)
{
    int64_t picture[3], stored[4] = {(int64_t)settings->count}, dims[4], strides[4], shape[4];
    sa_aipp_source_dims(&settings->common, picture, stored + 1);
    if (images->view.ndim != 4 || out->view.ndim != 4 ||
        (size_t)geometries->len != settings->count * sizeof(geometry))
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "the arrays must have the ranks of the settings");
    py_array_layout(images, dims, strides);
    py_array_layout(out, shape, NULL);
    const sa_image_axes at = sa_axes_for(channels_last);
    const sa_aipp_target target = {.name = "out",
                                   .type = out->type,
                                   .rank = 4,
                                   .dims = {shape[0], shape[at.c], shape[at.h], shape[at.w]}};
    SA_TRY(sa_aipp_op_check_target(&(sa_aipp_op){.mode = SA_AIPP_DYNAMIC}, &target));
    for (size_t i = 0; i < settings->count; i++) {
        const geometry *g = (const geometry *)geometries->buf + i;
        if (memcmp(dims, stored, sizeof dims) != 0 || shape[0] != stored[0] ||
            !is_sound(g, &settings->common,
                      (sa_aipp_xy){(int32_t)shape[at.w], (int32_t)shape[at.h]}))
            return SA_FAIL(ACL_ERROR_INVALID_PARAM,
                           "the arrays must have the sizes of the settings");
        apply(g, out->type, &settings->images[i]);
    }
    const sa_aipp_tensor tensor = {out->view.buf, out->type, settings->count, (size_t)shape[at.c],
                                   channels_last};
    return sa_aipp_run_strided(
        settings, (sa_aipp_images){images->view.buf, (size_t)strides[1], (size_t)strides[0]},
        &tensor);
}

static bool preprocess(const aclmdlAIPP *params, const py_bytes *geometries, const py_array *images,
                       const py_array *out, bool channels_last)
{
    py_call call;
    py_call_begin(&call);
    sa_aipp_settings settings;
    py_aipp_read_back(&call, params, &settings);
    sa_fpenv before = sa_fpenv_push();
    if (py_call_next(&call, "AIPP"))
        py_call_did(&call, run_pipeline(&settings, geometries, images, out, channels_last));
    sa_fpenv_pop(before);
    sa_aipp_settings_free(&settings);
    return py_call_end(&call);
}

PyObject *py_aipp(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *out_operand, *images_operand, *capsule;
    py_bytes geometries;
    int channels_last;
    if (!PyArg_ParseTuple(arguments, "OOOy#p", &out_operand, &images_operand, &capsule,
                          &geometries.buf, &geometries.len, &channels_last))
        return NULL;
    const aclmdlAIPP *params = py_aipp_of(capsule);
    py_array images = {0}, out = {0};
    bool good = params && py_array_open(&out, out_operand, "out", PY_WRITE | PY_DENSE) &&
                py_array_open(&images, images_operand, "images", PY_READ | PY_DENSE_ROWS) &&
                preprocess(params, &geometries, &images, &out, channels_last);
    py_array_close(&images);
    py_array_close(&out);
    return good ? py_none() : NULL;
}
