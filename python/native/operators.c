// The aclnn operators. Both phases run on the calling thread, with no context and no stream.
#include "functions.h"

#include "aclnnop/aclnn_ops_nn.h"

enum { MAX_OPERANDS = 7 };

typedef struct operation {
    PyObject *operands[MAX_OPERANDS]; // The destination is the first.
    bool writes_second;
    sa_attention_call attention;
    py_bytes counts, lengths; // Of int64.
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
    if (!array->view.owner)
        return NULL;
    int64_t dims[PY_MAX_RANK], strides[PY_MAX_RANK];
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
                             count <= self->writes_second ? PY_WRITE : PY_READ);
    good = good && compute(self, count, launch);
    for (size_t i = 0; i < count; i++)
        py_array_close(&self->arrays[i]);
    return good ? py_none() : NULL;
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

static bool launch_cast(operation *self)
{
    return BOTH_PHASES(self, aclnnCast, self->tensors[1], self->arrays[0].type, self->tensors[0]);
}

PyObject *py_cast(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {"out", "x"};
    operation self = {0};
    if (!PyArg_ParseTuple(arguments, "OO", &self.operands[0], &self.operands[1]))
        return NULL;
    return run(&self, names, launch_cast);
}

static bool launch_dynamic_quant(operation *self)
{
    aclTensor **t = self->tensors;
    return py_call_next(&self->call, "aclnnDynamicQuantGetWorkspaceSize") &&
           py_call_did(&self->call,
                       sa_dynamic_quant_prepare((aclTensor *[]){t[2], t[0], t[1]},
                                                &self->workspace_size, &self->executor)) &&
           run_prepared(self, "aclnnDynamicQuant");
}

PyObject *py_dynamic_quant(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {"out", "scale", "x"};
    operation self = {.writes_second = true};
    PyObject **o = self.operands;
    if (!PyArg_ParseTuple(arguments, "OOO", &o[0], &o[1], &o[2]))
        return NULL;
    return run(&self, names, launch_dynamic_quant);
}

static aclIntArray *array_of(py_call *call, const py_bytes *numbers)
{
    return PY_MAKE(call, aclCreateIntArray, (const int64_t *)numbers->buf,
                   (uint64_t)numbers->len / sizeof(int64_t));
}

static bool launch_attention(operation *self)
{
    sa_attention_call *call = &self->attention;
    const aclTensor **tensors[] = {&call->out,        &call->query,     &call->keys,
                                   &call->values,     &call->key_scale, &call->value_scale,
                                   &call->block_table};
    for (size_t i = 0; i < SA_COUNT(tensors); i++)
        *tensors[i] = self->tensors[i];
    call->counts = array_of(&self->call, &self->counts);
    call->lengths = array_of(&self->call, &self->lengths);
    const bool done =
        py_call_next(&self->call, "aclnnFusedInferAttentionScoreV2GetWorkspaceSize") &&
        py_call_did(&self->call,
                    sa_attention_call_prepare(call, &self->workspace_size, &self->executor)) &&
        run_prepared(self, "aclnnFusedInferAttentionScoreV2");
    aclDestroyIntArray(call->counts);
    aclDestroyIntArray(call->lengths);
    return done;
}

PyObject *py_attention(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    static const char *const names[MAX_OPERANDS] = {
        "out", "query", "keys", "values", "key_scale", "value_scale", "block_table"};
    operation self = {0};
    PyObject **o = self.operands;
    sa_attention_call *call = &self.attention;
    int causal;
    if (!PyArg_ParseTuple(arguments, "OOOOOOOy#y#LLLLLdp", &o[0], &o[1], &o[2], &o[3], &o[4], &o[5],
                          &o[6], &self.counts.buf, &self.counts.len, &self.lengths.buf,
                          &self.lengths.len, &call->heads, &call->cache_heads, &call->block_size,
                          &call->key_mode, &call->value_mode, &call->scale, &causal))
        return NULL;
    call->causal = causal;
    return run(&self, names, launch_attention);
}
