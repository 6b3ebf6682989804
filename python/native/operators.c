// The aclnn operators. Both phases run on the calling thread, with no context and no stream.
#include "functions.h"

#include "aclnnop/aclnn_ops_nn.h"

enum { MAX_OPERANDS = 5 };

typedef struct operation {
    PyObject *operands[MAX_OPERANDS]; // The destination is the first.
    int axis;
    const char *round_mode;

    py_array arrays[MAX_OPERANDS];
    aclTensor *tensors[MAX_OPERANDS];
    py_call call;
    uint64_t workspace_size;
    aclOpExecutor *executor;
} operation;

static bool run_prepared(operation *self, const char *name)
{
    return py_call_next(&self->call, name) &&
           py_call_did(&self->call, sa_op_run_now(name, self->executor));
}

#define BOTH_PHASES(self, name, ...)                                                    \
    (PY_DO(&(self)->call, name##GetWorkspaceSize, __VA_ARGS__, &(self)->workspace_size, \
           &(self)->executor)                                                           \
         ? run_prepared(self, #name)                                                    \
         : false)

static aclTensor *tensor_of(py_array *array, py_call *call)
{
    if (!array->view.obj)
        return NULL;
    int64_t dims[PyBUF_MAX_NDIM], strides[PyBUF_MAX_NDIM];
    py_array_layout(array, dims, strides);
    py_array_lend(array, call);
    return PY_MAKE(call, aclCreateTensor, dims, (uint64_t)array->view.ndim, array->type, strides, 0,
                   ACL_FORMAT_ND, NULL, 0, array->view.buf);
}

static bool compute(operation *self, size_t count, bool (*launch)(operation *self))
{
    py_call_begin(&self->call);
    for (size_t i = 0; i < count; i++)
        self->tensors[i] = tensor_of(&self->arrays[i], &self->call);
    launch(self);
    for (size_t i = count; i-- > 0;) {
        aclDestroyTensor(self->tensors[i]);
        py_array_give_back(&self->arrays[i]);
    }
    return py_call_end(&self->call);
}

static PyObject *run(operation *self, const char *const names[MAX_OPERANDS],
                     bool (*launch)(operation *self))
{
    size_t count = 0;
    bool good = true;
    for (; good && count < MAX_OPERANDS && names[count]; count++)
        good = py_array_open(&self->arrays[count], self->operands[count], names[count],
                             count == 0 ? PY_WRITE : PY_READ);
    good = good && compute(self, count, launch);
    for (size_t i = 0; i < count; i++)
        py_array_close(&self->arrays[i]);
    return good ? Py_NewRef(Py_None) : NULL;
}

static bool launch_quant_scatter(operation *self)
{
    return py_call_next(&self->call, "aclnnInplaceQuantScatterV2GetWorkspaceSize") &&
           py_call_did(&self->call,
                       sa_quant_scatter_prepare(self->tensors, self->axis, self->round_mode,
                                                &self->workspace_size, &self->executor)) &&
           run_prepared(self, "aclnnInplaceQuantScatterV2");
}

PyObject *py_quant_scatter(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {"cache", "indices", "updates", "scale",
                                                    "zero_point"};
    operation self = {0};
    PyObject **o = self.operands;
    if (!PyArg_ParseTuple(arguments, "OOOOOis", &o[0], &o[1], &o[2], &o[3], &o[4], &self.axis,
                          &self.round_mode))
        return NULL;
    return run(&self, names, launch_quant_scatter);
}

static bool launch_scatter(operation *self)
{
    aclTensor **t = self->tensors;
    return BOTH_PHASES(self, aclnnInplaceScatterUpdate, t[0], t[1], t[2], self->axis);
}

PyObject *py_scatter(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {"cache", "indices", "updates"};
    operation self = {0};
    PyObject **o = self.operands;
    if (!PyArg_ParseTuple(arguments, "OOOi", &o[0], &o[1], &o[2], &self.axis))
        return NULL;
    return run(&self, names, launch_scatter);
}

static bool launch_quantize(operation *self)
{
    aclTensor **t = self->tensors;
    return BOTH_PHASES(self, aclnnQuantize, t[1], t[2], t[3], self->arrays[0].type, self->axis,
                       t[0]);
}

PyObject *py_quantize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {"out", "x", "scale", "zero_point"};
    operation self = {0};
    PyObject **o = self.operands;
    if (!PyArg_ParseTuple(arguments, "OOOOi", &o[0], &o[1], &o[2], &o[3], &self.axis))
        return NULL;
    return run(&self, names, launch_quantize);
}

static bool launch_dequantize(operation *self)
{
    aclTensor **t = self->tensors;
    return BOTH_PHASES(self, aclnnAscendAntiQuant, t[1], t[2], t[3], self->arrays[0].type, false,
                       t[0]);
}

PyObject *py_dequantize(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {"out", "x", "scale", "zero_point"};
    operation self = {0};
    PyObject **o = self.operands;
    if (!PyArg_ParseTuple(arguments, "OOOO", &o[0], &o[1], &o[2], &o[3]))
        return NULL;
    return run(&self, names, launch_dequantize);
}
