// All of these are a copied run of items, and differ only in their type.
#include "nn/values.h"

#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "base/entry.h"
#include "base/error.h"
#include "kernels/kernels.h"
#include "nn/tensor.h"
#include "tensor/dtype.h"

enum { MAX_ITEMS = 1 << 24 };

typedef struct values {
    sa_object object;
    size_t count;
    aclDataType type;    // Of a scalar.
    const void *items[]; // Handles in a list, and otherwise bytes.
} values;

static const sa_object_type scalar_type = {.name = "aclScalar"};
static const sa_object_type int_array_type = {.name = "aclIntArray"};
static const sa_object_type float_array_type = {.name = "aclFloatArray"};
static const sa_object_type bool_array_type = {.name = "aclBoolArray"};
static const sa_object_type tensor_list_type = {.name = "aclTensorList"};
static const sa_object_type scalar_list_type = {.name = "aclScalarList"};

static values *copy_values(const sa_object_type *type, const void *value, uint64_t count,
                           size_t item_size)
{
    if (count > MAX_ITEMS)
        return SA_FAIL(NULL, "size is %" PRIu64 "; an %s holds at most %d items", count, type->name,
                       MAX_ITEMS);
    if (count > 0)
        SA_REQUIRE_OR(value, NULL);
    values *self = sa_object_new(type, sizeof *self + count * item_size);
    if (self && count > 0) {
        self->count = count;
        memcpy(self->items, value, count * item_size);
    }
    return self;
}

// NULL members stand for optional tensors that are left out.
static bool check_members(const values *list, const sa_object_type *member_type)
{
    for (size_t i = 0; i < list->count; i++) {
        void *member = sa_handle_get(list->items[i], member_type, NULL);
        bool live = member != NULL;
        sa_release(member);
        if (list->items[i] && !live)
            return SA_FAIL(false, "value[%zu] (%p) must be a live %s", i, list->items[i],
                           member_type->name);
    }
    return true;
}

static void *create_list(const sa_object_type *type, const sa_object_type *member_type,
                         const void *value, uint64_t count)
{
    values *list = copy_values(type, value, count, sizeof(void *));
    if (list && !check_members(list, member_type)) {
        sa_release(list);
        return NULL;
    }
    return sa_handle_open(list);
}

// A member that is gone already, or listed twice, is passed over.
static aclnnStatus destroy_list(const void *handle, const sa_object_type *type,
                                const sa_object_type *member_type)
{
    if (!handle)
        return ACLNN_SUCCESS;
    SA_SCOPED values *list = sa_handle_take(handle, type, "list");
    if (!list)
        return ACLNN_ERR_PARAM_INVALID;
    for (size_t i = 0; i < list->count; i++)
        sa_handle_close(list->items[i], member_type, NULL);
    return ACLNN_SUCCESS;
}

static aclnnStatus get_size(const void *handle, const sa_object_type *type, const char *argument,
                            uint64_t *size)
{
    SA_REQUIRE_OR(size, ACLNN_ERR_PARAM_NULLPTR);
    SA_SCOPED values *self = sa_handle_get(handle, type, argument);
    if (!self)
        return sa_nn_handle_error(handle);
    *size = self->count;
    return ACLNN_SUCCESS;
}

bool sa_scalar_get(const aclScalar *scalar, const char *argument, sa_scalar *out_scalar)
{
    SA_SCOPED values *self = sa_handle_get(scalar, &scalar_type, argument);
    if (!self)
        return false;
    *out_scalar = (sa_scalar){.given = true, .type = self->type};
    memcpy(&out_scalar->bits, self->items,
           sa_min(sa_dtype_size(self->type), sizeof out_scalar->bits));
    if (sa_dtype_in(self->type, SA_WIDE_UNSIGNED_TYPES))
        out_scalar->type = ACL_INT64;
    return true;
}

double sa_scalar_real(const sa_scalar *scalar)
{
    double value;
    sa_kernels_get()->map->convert(ACL_DOUBLE, &value, scalar->type, &scalar->bits, 1);
    return value;
}

static bool get_items(const void *handle, const sa_object_type *type, const char *argument,
                      sa_array *out_array)
{
    values *self = sa_handle_get(handle, type, argument);
    if (self)
        *out_array = (sa_array){self, self->count, {(const void *)self->items}};
    return self != NULL;
}

bool sa_int_array_get(const aclIntArray *array, const char *argument, sa_array *out_array)
{
    return get_items(array, &int_array_type, argument, out_array);
}

bool sa_tensor_list_get(const aclTensorList *list, const char *argument, sa_array *out_array)
{
    return get_items(list, &tensor_list_type, argument, out_array);
}

aclScalar *aclCreateScalar(void *value, aclDataType dataType)
{
    SA_ENTER_OR(NULL);
    if (sa_dtype_size(dataType) == 0)
        return SA_FAIL(NULL, "dataType is %d (%s); it must be a type of fixed size", dataType,
                       sa_dtype_name(dataType));
    values *self = copy_values(&scalar_type, value, 1, sa_dtype_size(dataType));
    if (self)
        self->type = dataType;
    return sa_handle_open(self);
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return sa_nn_destroy(scalar, &scalar_type, "scalar");
}

aclIntArray *aclCreateIntArray(const int64_t *value, uint64_t size)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(copy_values(&int_array_type, value, size, sizeof *value));
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return sa_nn_destroy(array, &int_array_type, "array");
}

aclnnStatus aclGetIntArraySize(const aclIntArray *array, uint64_t *size)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return get_size(array, &int_array_type, "array", size);
}

aclFloatArray *aclCreateFloatArray(const float *value, uint64_t size)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(copy_values(&float_array_type, value, size, sizeof *value));
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray *array)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return sa_nn_destroy(array, &float_array_type, "array");
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray *array, uint64_t *size)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return get_size(array, &float_array_type, "array", size);
}

aclBoolArray *aclCreateBoolArray(const bool *value, uint64_t size)
{
    SA_ENTER_OR(NULL);
    return sa_handle_open(copy_values(&bool_array_type, value, size, sizeof *value));
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray *array)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return sa_nn_destroy(array, &bool_array_type, "array");
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray *array, uint64_t *size)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return get_size(array, &bool_array_type, "array", size);
}

aclTensorList *aclCreateTensorList(const aclTensor *const *value, uint64_t size)
{
    SA_ENTER_OR(NULL);
    return create_list(&tensor_list_type, &sa_tensor_type, value, size);
}

aclnnStatus aclDestroyTensorList(const aclTensorList *list)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return destroy_list(list, &tensor_list_type, &sa_tensor_type);
}

aclnnStatus aclGetTensorListSize(const aclTensorList *list, uint64_t *size)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return get_size(list, &tensor_list_type, "list", size);
}

aclScalarList *aclCreateScalarList(const aclScalar *const *value, uint64_t size)
{
    SA_ENTER_OR(NULL);
    return create_list(&scalar_list_type, &scalar_type, value, size);
}

aclnnStatus aclDestroyScalarList(const aclScalarList *list)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return destroy_list(list, &scalar_list_type, &scalar_type);
}

aclnnStatus aclGetScalarListSize(const aclScalarList *list, uint64_t *size)
{
    SA_ENTER_OR(ACLNN_ERR_RUNTIME_ERROR);
    return get_size(list, &scalar_list_type, "list", size);
}
