#include "runtime/tensor_desc.h"

#include <string.h>

#include "base/arith.h"
#include "base/entry.h"
#include "base/error.h"
#include "base/resource.h"
#include "tensor/dtype.h"

enum { MAX_RANK = 1 << 16, MAX_NAME_BYTES = 1 << 16 };

static void finalize(void *self)
{
    sa_free(((sa_tensor_desc *)self)->name);
}

const sa_object_type sa_tensor_desc_type = {.name = "aclTensorDesc", .finalize = finalize};

static int64_t *range_of(sa_tensor_desc *self, size_t index)
{
    return self->dims + self->rank + 2 * index;
}

sa_tensor_desc *sa_tensor_desc_new(aclDataType type, size_t rank, const int64_t *dims,
                                   aclFormat format)
{
    sa_tensor_desc *self =
        sa_object_new(&sa_tensor_desc_type, sizeof *self + 3 * rank * sizeof *dims);
    if (!self)
        return NULL;
    self->type = type;
    self->format = format;
    self->rank = rank;
    for (size_t i = 0; i < rank; i++) {
        self->dims[i] = dims[i];
        range_of(self, i)[0] = dims[i] < 0 ? 0 : dims[i];
        range_of(self, i)[1] = dims[i] < 0 ? -1 : dims[i];
    }
    return self;
}

static bool set_name(sa_tensor_desc *self, const char *name)
{
    if (strnlen(name, MAX_NAME_BYTES + 1) > MAX_NAME_BYTES)
        return SA_FAIL(false, "name is \"%.40s...\"; it must have at most %d bytes", name,
                       MAX_NAME_BYTES);
    char *copy = sa_strdup(name);
    if (!copy)
        return SA_FAIL(false, "there is no memory for the name \"%s\"", name);
    sa_free(self->name);
    self->name = copy;
    return true;
}

sa_tensor_desc *sa_tensor_desc_copy(sa_tensor_desc *desc)
{
    sa_tensor_desc *copy = sa_tensor_desc_new(desc->type, desc->rank, desc->dims, desc->format);
    if (copy)
        memcpy(copy->dims, desc->dims, 3 * desc->rank * sizeof *desc->dims);
    sa_lock(desc);
    bool whole = copy && (!desc->name || set_name(copy, desc->name));
    sa_unlock(desc);
    if (whole)
        return copy;
    sa_release(copy);
    return NULL;
}

static sa_tensor_desc *get(const aclTensorDesc *desc)
{
    return sa_handle_get(desc, &sa_tensor_desc_type, "desc");
}

static size_t count_elements(const sa_tensor_desc *self)
{
    size_t count = 1;
    for (size_t i = 0; i < self->rank; i++)
        if (self->dims[i] < 0 || !sa_size_mul(count, (size_t)self->dims[i], &count))
            return 0;
    return count;
}

// All that the simple getters return.
typedef struct summary {
    aclDataType type;
    aclFormat format;
    size_t rank, elements, bytes;
} summary;

static summary summarise(const aclTensorDesc *desc)
{
    sa_tensor_desc *self = get(desc);
    if (!self)
        return (summary){.type = ACL_DT_UNDEFINED, .format = ACL_FORMAT_UNDEFINED};
    summary result = {self->type, self->format, self->rank, count_elements(self), 0};
    if (self->rank > 0 && self->dims[0] == -2)
        result.rank = ACL_UNKNOWN_RANK;
    if (!sa_size_mul(result.elements, sa_dtype_size(self->type), &result.bytes))
        result.bytes = 0;
    sa_release(self);
    return result;
}

static bool check_dims(int numDims, const int64_t *dims)
{
    if (numDims < 0 || numDims > MAX_RANK)
        return SA_FAIL(false, "numDims is %d; it must be from 0 to %d", numDims, MAX_RANK);
    if (numDims > 0 && !dims)
        return SA_FAIL(false, "dims must not be NULL when numDims is %d", numDims);
    return true;
}

aclTensorDesc *aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t *dims,
                                   aclFormat format)
{
    SA_ENTER_OR(NULL);
    return check_dims(numDims, dims)
               ? sa_handle_open(sa_tensor_desc_new(dataType, (size_t)numDims, dims, format))
               : NULL;
}

// What a setter changes. Each member that is NULL stays as it is.
typedef struct change {
    const size_t *rank;
    const int64_t *dims;
    const aclFormat *format;
    const int64_t *ranges;
    size_t range_count;
} change;

static aclError replace(aclTensorDesc *desc, const change *what)
{
    SA_SCOPED sa_tensor_desc *old = get(desc);
    if (!old)
        return sa_handle_error(desc);
    if (what->ranges && what->range_count != old->rank)
        return SA_FAIL(ACL_ERROR_INVALID_PARAM, "dimsCount is %zu; it must be the rank, %zu",
                       what->range_count, old->rank);
    sa_tensor_desc *self = sa_tensor_desc_new(old->type, what->rank ? *what->rank : old->rank,
                                              what->rank ? what->dims : old->dims,
                                              what->format ? *what->format : old->format);
    if (!self)
        return ACL_ERROR_BAD_ALLOC;
    if (!what->rank)
        memcpy(range_of(self, 0), what->ranges ? what->ranges : range_of(old, 0),
               2 * self->rank * sizeof *self->dims);
    sa_lock(old); // The name moves over, since the program may hold its address.
    self->name = old->name;
    old->name = NULL;
    sa_unlock(old);
    return sa_handle_replace(desc, self, "desc") ? ACL_SUCCESS : sa_handle_error(desc);
}

static aclError apply(aclTensorDesc *desc, change what)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    aclError status = replace(desc, &what);
    pthread_mutex_unlock(&one_at_a_time);
    return status;
}

aclError aclSetTensorShape(aclTensorDesc *desc, int numDims, const int64_t *dims)
{
    SA_ENTER();
    return check_dims(numDims, dims) ? apply(desc, (change){&(size_t){(size_t)numDims}, dims})
                                     : ACL_ERROR_INVALID_PARAM;
}

aclError aclSetTensorFormat(aclTensorDesc *desc, aclFormat format)
{
    SA_ENTER();
    return apply(desc, (change){.format = &format});
}

aclError aclSetTensorShapeRange(aclTensorDesc *desc, size_t dimsCount, int64_t dimsRange[][2])
{
    SA_ENTER();
    SA_REQUIRE(dimsRange);
    return apply(desc, (change){.ranges = (const int64_t *)dimsRange, .range_count = dimsCount});
}

aclError aclGetTensorDescDimRange(const aclTensorDesc *desc, size_t index, size_t dimRangeNum,
                                  int64_t *dimRange)
{
    SA_ENTER();
    SA_REQUIRE(dimRange);
    SA_SCOPED sa_tensor_desc *self = get(desc);
    if (!self)
        return sa_handle_error(desc);
    if (index >= self->rank || dimRangeNum < ACL_TENSOR_SHAPE_RANGE_NUM)
        return SA_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "index is %zu and dimRangeNum is %zu; they must be below the rank, %zu, and at least 2",
            index, dimRangeNum, self->rank);
    memcpy(dimRange, range_of(self, index), 2 * sizeof *dimRange);
    return ACL_SUCCESS;
}

void aclDestroyTensorDesc(const aclTensorDesc *desc)
{
    SA_ENTER_OR();
    if (desc)
        sa_handle_close(desc, &sa_tensor_desc_type, "desc");
}

aclDataType aclGetTensorDescType(const aclTensorDesc *desc)
{
    SA_ENTER_OR(ACL_DT_UNDEFINED);
    return summarise(desc).type;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc *desc)
{
    SA_ENTER_OR(ACL_FORMAT_UNDEFINED);
    return summarise(desc).format;
}

size_t aclGetTensorDescNumDims(const aclTensorDesc *desc)
{
    SA_ENTER_OR(0);
    return summarise(desc).rank;
}

size_t aclGetTensorDescElementCount(const aclTensorDesc *desc)
{
    SA_ENTER_OR(0);
    return summarise(desc).elements;
}

size_t aclGetTensorDescSize(const aclTensorDesc *desc)
{
    SA_ENTER_OR(0);
    return summarise(desc).bytes;
}

static aclError get_dim(const aclTensorDesc *desc, size_t index, int64_t *out_dim)
{
    sa_tensor_desc *self = get(desc);
    if (!self)
        return sa_handle_error(desc);
    aclError status = ACL_SUCCESS;
    if (index < self->rank)
        *out_dim = self->dims[index];
    else
        status = SA_FAIL(ACL_ERROR_INVALID_PARAM, "index is %zu; it must be below the rank, %zu",
                         index, self->rank);
    sa_release(self);
    return status;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc *desc, size_t index, int64_t *dimSize)
{
    SA_ENTER();
    SA_REQUIRE(dimSize);
    return get_dim(desc, index, dimSize);
}

int64_t aclGetTensorDescDim(const aclTensorDesc *desc, size_t index)
{
    SA_ENTER_OR(-1);
    int64_t dim = -1;
    get_dim(desc, index, &dim);
    return dim;
}

void aclSetTensorDescName(aclTensorDesc *desc, const char *name)
{
    SA_ENTER_OR();
    if (!name) {
        sa_error_report("name must not be NULL");
        return;
    }
    sa_tensor_desc *self = get(desc);
    if (!self)
        return;
    sa_lock(self);
    set_name(self, name);
    sa_unlock(self);
    sa_release(self);
}

const char *aclGetTensorDescName(aclTensorDesc *desc)
{
    SA_ENTER_OR("");
    sa_tensor_desc *self = get(desc);
    if (!self)
        return "";
    sa_lock(self);
    const char *name = self->name ? self->name : "";
    sa_unlock(self);
    sa_release(self);
    return name;
}

aclTensorDesc *aclGetTensorDescByIndex(aclTensorDesc *desc, size_t index)
{
    return index == 0 ? desc : NULL;
}

void *aclGetTensorDescAddress(const aclTensorDesc *desc)
{
    (void)desc;
    return NULL;
}
