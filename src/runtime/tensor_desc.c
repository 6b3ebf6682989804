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

sa_tensor_desc *sa_tensor_desc_new(aclDataType type, size_t rank, const int64_t *dims,
                                   aclFormat format)
{
    sa_tensor_desc *self = sa_object_new(&sa_tensor_desc_type, sizeof *self + rank * sizeof *dims);
    if (!self)
        return NULL;
    self->type = type;
    self->format = format;
    self->rank = rank;
    if (rank)
        memcpy(self->dims, dims, rank * sizeof *dims);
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

aclTensorDesc *aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t *dims,
                                   aclFormat format)
{
    SA_ENTER_OR(NULL);
    if (numDims < 0 || numDims > MAX_RANK)
        return SA_FAIL(NULL, "numDims is %d; it must be from 0 to %d", numDims, MAX_RANK);
    if (numDims > 0 && !dims)
        return SA_FAIL(NULL, "dims must not be NULL when numDims is %d", numDims);
    return sa_handle_open(sa_tensor_desc_new(dataType, (size_t)numDims, dims, format));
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
