#include "tensor/promotion.h"

typedef enum kind { BOOLEAN, INTEGER, REAL } kind;

static kind kind_of(aclDataType type)
{
    return type == ACL_BOOL ? BOOLEAN : sa_dtype_in(type, SA_REAL_TYPES) ? REAL : INTEGER;
}

aclDataType sa_promote(aclDataType a, aclDataType b)
{
    if (kind_of(a) != kind_of(b))
        return kind_of(a) > kind_of(b) ? a : b;
    if (a != b && sa_dtype_size(a) == sa_dtype_size(b))
        return kind_of(a) == REAL ? ACL_FLOAT : ACL_INT16;
    return sa_dtype_size(a) > sa_dtype_size(b) ? a : b;
}

aclDataType sa_promote_with_scalar(aclDataType tensor, aclDataType scalar)
{
    if (kind_of(scalar) <= kind_of(tensor))
        return tensor;
    return kind_of(scalar) == REAL ? ACL_FLOAT : ACL_INT64;
}

uint64_t sa_types_that_hold(aclDataType result)
{
    return SA_REAL_TYPES | (kind_of(result) < REAL ? SA_INTEGER_TYPES : 0) |
           (result == ACL_BOOL ? SA_TYPE(BOOL) : 0);
}

aclDataType sa_compute_type(aclDataType result)
{
    return kind_of(result) < REAL ? ACL_INT64 : result == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT;
}
