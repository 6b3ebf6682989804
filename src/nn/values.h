// Scalars, arrays and lists, as operators read them. Each function returns false, with a message
// about `argument`, if the handle is not a live one of its kind.
#pragma once

#include "aclnn/acl_meta.h"

typedef struct sa_scalar {
    bool given;
    aclDataType type;
    int64_t bits; // The first bytes hold the value.
} sa_scalar;

// The items of an aclIntArray or an aclTensorList.
typedef struct sa_array {
    void *owner; // Retained. NULL for an argument that was left out.
    size_t count;
    union {
        const int64_t *values;
        const aclTensor *const *tensors;
    };
} sa_array;

bool sa_scalar_get(const aclScalar *scalar, const char *argument, sa_scalar *out_scalar);
bool sa_int_array_get(const aclIntArray *array, const char *argument, sa_array *out_array);
bool sa_tensor_list_get(const aclTensorList *list, const char *argument, sa_array *out_array);

// A scalar of one of SA_NUMBER_TYPES.
double sa_scalar_real(const sa_scalar *scalar);
