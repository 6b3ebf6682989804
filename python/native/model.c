// Loading and unloading models, and telling Python their inputs and outputs.
#include "functions.h"

PyObject *py_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *bytes;
    Py_ssize_t size;
    int is_path;
    if (!PyArg_ParseTuple(arguments, "y#p", &bytes, &size, &is_path))
        return NULL;
    uint32_t id = 0;
    py_call call;
    py_call_begin(&call);
    if (is_path)
        PY_DO(&call, aclmdlLoadFromFile, bytes, &id);
    else
        PY_DO(&call, aclmdlLoadFromMem, bytes, (size_t)size, &id);
    return py_call_end(&call) ? PyLong_FromUnsignedLong(id) : NULL;
}

PyObject *py_unload(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    uint32_t id;
    if (!PyArg_ParseTuple(arguments, "I", &id))
        return NULL;
    if (sa_process_unusable()) // The model is the parent's, and a child must still be able to exit.
        return py_none();
    py_call call;
    py_call_begin(&call);
    PY_DO(&call, aclmdlUnload, id);
    return py_call_end(&call) ? py_none() : NULL;
}

// A list of item(signature, owner, 0), item(signature, owner, 1) and so on.
static PyObject *list_of(PyObject *(*item)(const sa_signature *, size_t, size_t),
                         const sa_signature *signature, size_t owner, size_t count)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; i < count && list; i++) {
        PyObject *value = item(signature, owner, i);
        if (!value || PyList_SetItem(list, (Py_ssize_t)i, value) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *input_shape(const sa_signature *signature, size_t index, size_t gear)
{
    const sa_input *input = &signature->inputs[index];
    int64_t dims[SA_MAX_RANK], picture[3];
    sa_input_dims(signature, input, gear, dims);
    if (signature->input_descs[index].role == SA_ROLE_STATIC_IMAGE)
        sa_aipp_source_dims(&sa_static_settings(signature, input->aipp, gear)->common, picture,
                            dims + 1);
    return py_dims_tuple(dims, input->shape.rank);
}

static PyObject *input(const sa_signature *signature, size_t Py_UNUSED(owner), size_t index)
{
    const sa_io_desc *io = &signature->input_descs[index];
    const char *aipp = io->role == SA_ROLE_STATIC_IMAGE    ? "static"
                       : io->role == SA_ROLE_DYNAMIC_IMAGE ? "dynamic"
                                                           : NULL;
    return Py_BuildValue("yizNii", io->name, io->type, aipp,
                         list_of(input_shape, signature, index, sa_variant_count(signature)),
                         signature->inputs[index].type,
                         sa_input_seems_channels_last(&signature->inputs[index]));
}

static PyObject *output_shape(const sa_signature *signature, size_t index, size_t gear)
{
    const sa_shape *shape = &signature->outputs[index].shapes[gear];
    return py_dims_tuple(shape->dims, shape->rank);
}

static PyObject *output(const sa_signature *signature, size_t Py_UNUSED(owner), size_t index)
{
    const sa_output *self = &signature->outputs[index];
    return Py_BuildValue("yizNii", self->tensor_name, self->type, NULL,
                         list_of(output_shape, signature, index, sa_variant_count(signature)),
                         self->type, 0);
}

static PyObject *gear(const sa_signature *signature, size_t Py_UNUSED(owner), size_t index)
{
    return py_dims_tuple(sa_gear_at(signature, index), signature->gear_width);
}

static PyObject *block_size(const sa_signature *signature, size_t first, size_t index)
{
    return PyLong_FromSize_t(signature->input_descs[first + index].size);
}

static PyObject *describe(const sa_signature *signature)
{
    size_t first_block = signature->input_count + (signature->gear_count > 0);
    PyObject *parts[] = {
        list_of(input, signature, 0, signature->input_count),
        list_of(output, signature, 0, signature->output_count),
        list_of(gear, signature, 0, signature->gear_count),
        list_of(block_size, signature, first_block, signature->input_desc_count - first_block),
    };
    return Py_BuildValue("NNNN", parts[0], parts[1], parts[2], parts[3]);
}

PyObject *py_describe(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    uint32_t id;
    if (!PyArg_ParseTuple(arguments, "I", &id))
        return NULL;
    py_call call;
    py_call_begin(&call);
    sa_described described = {0};
    aclmdlDesc *desc = PY_MAKE(&call, aclmdlCreateDesc, );
    PY_DO(&call, aclmdlGetDesc, desc, id);
    PY_DO(&call, sa_desc_read, desc, &described);
    if (desc)
        aclmdlDestroyDesc(desc);
    PyObject *result =
        py_call_end(&call) && described.signature ? describe(described.signature) : NULL;
    sa_release(described.signature);
    return result;
}
