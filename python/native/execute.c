// One run of a model. Every buffer is a lent array, but for outputs whose size the run decides.
#include "functions.h"

typedef struct slot {
    py_array array;
    aclDataBuffer *buffer;
    const aclmdlAIPP *aipp; // Of an image with dynamic AIPP.
} slot;

typedef struct run {
    uint32_t model;
    slot *slots; // The inputs, and then the outputs.
    size_t input_count, count;
    aclmdlDataset *inputs, *outputs;
    bool allocates;
    aclrtContext context; // The AIPP object, if this run had to create one.
} run;

static bool open_slots(run *self, PyObject *operands, PyObject *settings)
{
    for (size_t i = 0; i < self->count; i++) {
        slot *each = &self->slots[i];
        bool is_input = i < self->input_count;
        PyObject *operand = PyTuple_GetItem(operands, (Py_ssize_t)i);
        PyObject *aipp = is_input ? PyTuple_GetItem(settings, (Py_ssize_t)i) : Py_None;
        if (!py_array_open(&each->array, operand, is_input ? "an input" : "an output",
                           PY_DENSE | (is_input ? PY_READ : PY_WRITE)))
            return false;
        if (aipp != Py_None && !(each->aipp = py_aipp_of(aipp)))
            return false;
        self->allocates |= operand == Py_None;
    }
    return true;
}

// The description matters for an input with a shape range, and is ignored for others.
static void describe_input(const run *self, size_t index, py_call *call)
{
    const py_array *array = &self->slots[index].array;
    int64_t dims[PY_MAX_RANK];
    py_array_layout(array, dims, NULL);
    aclTensorDesc *desc =
        PY_MAKE(call, aclCreateTensorDesc, array->type, array->view.ndim, dims, ACL_FORMAT_ND);
    PY_DO(call, aclmdlSetDatasetTensorDesc, self->inputs, desc, index);
    aclDestroyTensorDesc(desc);
}

static bool execute(run *self)
{
    py_call call;
    py_call_begin(&call);
    aclrtContext current;
    if (self->allocates && aclrtGetCurrentContext(&current) != ACL_SUCCESS)
        PY_DO(&call, aclrtCreateContext, &self->context, 0);
    self->inputs = PY_MAKE(&call, aclmdlCreateDataset, );
    self->outputs = PY_MAKE(&call, aclmdlCreateDataset, );
    for (size_t i = 0; i < self->count; i++) {
        slot *each = &self->slots[i];
        size_t size = each->array.extent;
        py_array_lend(&each->array, &call);
        each->buffer =
            PY_MAKE(&call, aclCreateDataBuffer, size ? each->array.view.buf : NULL, size);
        PY_DO(&call, aclmdlAddDatasetBuffer, i < self->input_count ? self->inputs : self->outputs,
              each->buffer);
    }
    for (size_t i = 0; i < self->input_count; i++) {
        describe_input(self, i, &call);
        if (self->slots[i].aipp)
            PY_DO(&call, aclmdlSetAIPPByInputIndex, self->model, self->inputs, i,
                  self->slots[i].aipp);
    }
    PY_DO(&call, aclmdlExecute, self->model, self->inputs, self->outputs);
    return py_call_end(&call);
}

// The shape and the bytes of an output that the run allocated.
static PyObject *fetch(const run *self, size_t index)
{
    const aclDataBuffer *buffer = self->slots[self->input_count + index].buffer;
    const aclTensorDesc *desc = aclmdlGetDatasetTensorDesc(self->outputs, index);
    size_t rank = aclGetTensorDescNumDims(desc), size = aclGetDataBufferSizeV2(buffer);
    PyObject *bytes = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (!bytes)
        return NULL;
    void *copy = PyByteArray_AsString(bytes);
    int64_t dims[ACL_MAX_DIM_CNT] = {0};
    py_call call;
    py_call_begin(&call);
    for (size_t i = 0; i < rank; i++)
        PY_DO(&call, aclGetTensorDescDimV2, desc, i, &dims[i]);
    PY_DO(&call, aclrtMemcpy, copy, size, aclGetDataBufferAddr(buffer), size,
          ACL_MEMCPY_DEVICE_TO_HOST);
    if (py_call_end(&call))
        return Py_BuildValue("NN", py_dims_tuple(dims, rank), bytes);
    Py_DECREF(bytes);
    return NULL;
}

static PyObject *fetch_all(const run *self)
{
    size_t count = self->count - self->input_count;
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; i < count && list; i++) {
        bool given = self->slots[self->input_count + i].array.view.owner;
        PyObject *item = given ? py_none() : fetch(self, i);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

// Without the GIL, since giving a loan back may wait for another thread's run.
static void release(run *self)
{
    py_call call;
    py_call_begin(&call);
    for (size_t i = 0; i < self->count && self->slots[i].buffer; i++) {
        const slot *each = &self->slots[i];
        if (!each->array.view.owner && aclGetDataBufferAddr(each->buffer))
            aclrtFree(aclGetDataBufferAddr(each->buffer));
        aclDestroyDataBuffer(each->buffer);
    }
    for (size_t i = 0; i < self->count; i++)
        py_array_give_back(&self->slots[i].array);
    if (self->inputs)
        aclmdlDestroyDataset(self->inputs);
    if (self->outputs)
        aclmdlDestroyDataset(self->outputs);
    if (self->context)
        aclrtDestroyContext(self->context);
    call.status = ACL_SUCCESS; // A forked child has its exception already.
    py_call_end(&call);
}

PyObject *py_execute(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    run self = {0};
    PyObject *operands, *settings;
    if (!PyArg_ParseTuple(arguments, "IO!O!", &self.model, &PyTuple_Type, &operands, &PyTuple_Type,
                          &settings))
        return NULL;
    self.count = (size_t)PyTuple_Size(operands);
    self.input_count = (size_t)PyTuple_Size(settings);
    if (self.input_count > self.count)
        return PyErr_Format(PyExc_ValueError, "there are more settings than operands");
    if (!(self.slots = calloc(self.count, sizeof *self.slots)))
        return PyErr_NoMemory();
    PyObject *result =
        open_slots(&self, operands, settings) && execute(&self) ? fetch_all(&self) : NULL;
    release(&self);
    for (size_t i = 0; i < self.count; i++)
        py_array_close(&self.slots[i].array);
    free(self.slots);
    return result;
}
