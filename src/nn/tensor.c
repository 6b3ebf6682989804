#include "nn/tensor.h"

#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/resource.h"
#include "runtime/memory/table.h"
#include "tensor/dtype.h"

enum { MAX_TENSOR_RANK = 64 };

// Only `base` changes after creation.
typedef struct tensor_object {
    sa_object object;
    _Atomic(void *) base;
    sa_view view;
    int64_t lists[]; // The view's dimensions, its strides, and the storage's dimensions.
} tensor_object;

typedef enum list { VIEW_DIMS, VIEW_STRIDES, STORAGE_DIMS } list;

const sa_object_type sa_tensor_type = {.name = "aclTensor"};

static int64_t *list_of(tensor_object *self, list which)
{
    return self->lists + which * self->view.rank;
}

static bool check_list(const char *name, const int64_t *values, uint64_t count, bool any_values)
{
    if (count > MAX_TENSOR_RANK)
        return SA_FAIL(false, "%sNum is %" PRIu64 "; a tensor has at most %d dimensions", name,
                       count, MAX_TENSOR_RANK);
    for (size_t i = 0; i < count && !any_values; i++)
        if (values[i] < 0)
            return SA_FAIL(false, "%s[%zu] is %" PRId64 "; it must not be negative", name, i,
                           values[i]);
    return true;
}

static bool fill_row_major(int64_t *strides, const int64_t *dims, size_t rank)
{
    int64_t stride = 1;
    for (size_t i = rank; i-- > 0;) {
        strides[i] = stride;
        if (__builtin_mul_overflow(stride, dims[i], &stride))
            return false;
    }
    return true;
}

// Sets the count and the extent. Returns false if either, in bytes, is beyond any address.
static bool measure(sa_view *view, const int64_t *dims, const int64_t *strides)
{
    for (size_t i = 0; i < view->rank; i++)
        if (dims[i] == 0)
            return true;
    view->count = view->extent = 1;
    for (size_t i = 0, reach; i < view->rank; i++)
        if (!sa_size_mul(view->count, (size_t)dims[i], &view->count) ||
            !sa_size_mul((size_t)dims[i] - 1, (size_t)strides[i], &reach) ||
            !sa_size_add(view->extent, reach, &view->extent))
            return false;
    size_t end, limit = PTRDIFF_MAX / sa_max(sa_dtype_size(view->type), 1);
    return sa_size_add(view->offset, view->extent, &end) && end <= limit && view->count <= limit;
}

static bool lay_out(tensor_object *self, const int64_t *dims, const int64_t *strides)
{
    sa_view *view = &self->view;
    int64_t *own_strides = list_of(self, VIEW_STRIDES);
    for (size_t i = 0; i < view->rank; i++) {
        self->lists[i] = dims[i];
        own_strides[i] = strides ? strides[i] : 0;
    }
    if ((!strides && !fill_row_major(own_strides, dims, view->rank)) ||
        !measure(view, dims, own_strides))
        return SA_FAIL(false, "viewDims %s, with these strides and offset %zu, overflow a size",
                       sa_format_dims(dims, view->rank).text, view->offset);
    memcpy(view->dims, self->lists, sa_min(view->rank, SA_MAX_VIEW_RANK) * sizeof(int64_t));
    memcpy(view->strides, own_strides, sa_min(view->rank, SA_MAX_VIEW_RANK) * sizeof(int64_t));
    return true;
}

static bool is_empty(const int64_t *dims, size_t rank)
{
    while (rank > 0 && dims[rank - 1] != 0)
        rank--;
    return rank > 0;
}

static tensor_object *new_tensor(const int64_t *viewDims, uint64_t viewDimsNum,
                                 aclDataType dataType, const int64_t *stride, int64_t offset,
                                 aclFormat format, const int64_t *storageDims,
                                 uint64_t storageDimsNum, void *tensorData)
{
    if (viewDimsNum > 0)
        SA_REQUIRE_OR(viewDims, NULL);
    if (!storageDims) {
        storageDims = viewDims;
        storageDimsNum = viewDimsNum;
    }
    // llama.cpp's formula for the storage gives a negative length for some empty views.
    if (!check_list("viewDims", viewDims, viewDimsNum, false) ||
        !check_list("stride", stride, stride ? viewDimsNum : 0, false) ||
        !check_list("storageDims", storageDims, storageDimsNum, is_empty(viewDims, viewDimsNum)))
        return NULL;
    if (offset < 0)
        return SA_FAIL(NULL, "offset is %" PRId64 "; it must not be negative", offset);

    size_t listed = 2 * viewDimsNum + storageDimsNum;
    tensor_object *self = sa_object_new(&sa_tensor_type, sizeof *self + listed * sizeof(int64_t));
    if (!self)
        return NULL;
    sa_memory_note_address(tensorData);
    atomic_init(&self->base, tensorData);
    self->view.type = dataType;
    self->view.format = format;
    self->view.rank = viewDimsNum;
    self->view.storage_rank = storageDimsNum;
    self->view.offset = (size_t)offset;
    for (size_t i = 0; i < storageDimsNum; i++)
        list_of(self, STORAGE_DIMS)[i] = storageDims[i];
    if (!lay_out(self, viewDims, stride)) {
        sa_release(self);
        return NULL;
    }
    return self;
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t *stride, int64_t offset, aclFormat format,
                           const int64_t *storageDims, uint64_t storageDimsNum, void *tensorData)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(new_tensor(viewDims, viewDimsNum, dataType, stride, offset, format,
                                     storageDims, storageDimsNum, tensorData));
}

aclnnStatus aclInitTensor(aclTensor *tensor, const int64_t *viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t *stride, int64_t offset,
                          aclFormat format, const int64_t *storageDims, uint64_t storageDimsNum,
                          void *tensorDataAddr)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(tensor, ACLNN_ERR_PARAM_NULLPTR);
    if (viewDimsNum > 0)
        SA_REQUIRE_OR(viewDims, ACLNN_ERR_PARAM_NULLPTR);
    tensor_object *self = new_tensor(viewDims, viewDimsNum, dataType, stride, offset, format,
                                     storageDims, storageDimsNum, tensorDataAddr);
    return self && sa_handle_replace(tensor, self, "tensor") ? ACLNN_SUCCESS
                                                             : ACLNN_ERR_PARAM_INVALID;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return sa_nn_destroy(tensor, &sa_tensor_type, "tensor");
}

bool sa_tensor_view(const aclTensor *tensor, const char *argument, sa_view *out_view)
{
    SA_SCOPED tensor_object *self = sa_handle_get(tensor, &sa_tensor_type, argument);
    if (!self)
        return false;
    *out_view = self->view;
    out_view->name = argument;
    out_view->base = atomic_load(&self->base);
    return true;
}

bool sa_tensor_set_base(aclTensor *tensor, const char *argument, void *base)
{
    SA_SCOPED tensor_object *self = sa_handle_get(tensor, &sa_tensor_type, argument);
    if (!self)
        return false;
    sa_memory_note_address(base);
    atomic_store(&self->base, base);
    return true;
}

// operator new[](size_t, const std::nothrow_t &), if the process has a C++ runtime.
extern void *sa_cxx_new_array(size_t size, const void *nothrow) __asm__("_ZnamRKSt9nothrow_t")
    __attribute__((weak, visibility("default")));

static aclnnStatus copy_list(const aclTensor *tensor, list which, int64_t **out_values,
                             uint64_t *out_count)
{
    *out_values = NULL;
    *out_count = 0;
    SA_SCOPED tensor_object *self = sa_handle_get(tensor, &sa_tensor_type, "tensor");
    if (!self)
        return sa_nn_handle_error(tensor);
    size_t count = which == STORAGE_DIMS ? self->view.storage_rank : self->view.rank;
    size_t size = count * sizeof(int64_t);
    // Programs release the result with delete[].
    int64_t *values = sa_cxx_new_array ? sa_cxx_new_array(size, "") : sa_malloc(size);
    if (values) {
        *out_values = memcpy(values, list_of(self, which), size);
        *out_count = count;
    }
    return values ? ACLNN_SUCCESS
                  : SA_FAIL(ACLNN_ERR_INNER, "there is no memory for the result (%zu bytes)", size);
}

aclnnStatus aclGetViewShape(const aclTensor *tensor, int64_t **viewDims, uint64_t *viewDimsNum)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(viewDims, ACLNN_ERR_PARAM_NULLPTR);
    SA_REQUIRE_OR(viewDimsNum, ACLNN_ERR_PARAM_NULLPTR);
    return copy_list(tensor, VIEW_DIMS, viewDims, viewDimsNum);
}

aclnnStatus aclGetStorageShape(const aclTensor *tensor, int64_t **storageDims,
                               uint64_t *storageDimsNum)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(storageDims, ACLNN_ERR_PARAM_NULLPTR);
    SA_REQUIRE_OR(storageDimsNum, ACLNN_ERR_PARAM_NULLPTR);
    return copy_list(tensor, STORAGE_DIMS, storageDims, storageDimsNum);
}

aclnnStatus aclGetViewStrides(const aclTensor *tensor, int64_t **stridesValue, uint64_t *stridesNum)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(stridesValue, ACLNN_ERR_PARAM_NULLPTR);
    SA_REQUIRE_OR(stridesNum, ACLNN_ERR_PARAM_NULLPTR);
    return copy_list(tensor, VIEW_STRIDES, stridesValue, stridesNum);
}

aclnnStatus aclGetViewOffset(const aclTensor *tensor, int64_t *offset)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(offset, ACLNN_ERR_PARAM_NULLPTR);
    sa_view view;
    if (!sa_tensor_view(tensor, "tensor", &view))
        return sa_nn_handle_error(tensor);
    *offset = (int64_t)view.offset;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetFormat(const aclTensor *tensor, aclFormat *format)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(format, ACLNN_ERR_PARAM_NULLPTR);
    sa_view view;
    if (!sa_tensor_view(tensor, "tensor", &view))
        return sa_nn_handle_error(tensor);
    *format = view.format;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetDataType(const aclTensor *tensor, aclDataType *dataType)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    SA_REQUIRE_OR(dataType, ACLNN_ERR_PARAM_NULLPTR);
    sa_view view;
    if (!sa_tensor_view(tensor, "tensor", &view))
        return sa_nn_handle_error(tensor);
    *dataType = view.type;
    return ACLNN_SUCCESS;
}
