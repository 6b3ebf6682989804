// Facts about element types.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/attributes.h"

// As aclDataTypeSize.
size_t sa_dtype_size(aclDataType type);
// The enumerator without "ACL_", such as "FLOAT16"; "an unknown type" for other values.
const char *sa_dtype_name(aclDataType type);

// Sets of types.
#define SA_TYPE(name) (UINT64_C(1) << ACL_##name)
#define SA_HALF_TYPES (SA_TYPE(FLOAT16) | SA_TYPE(BF16))
#define SA_FLOAT_TYPES (SA_TYPE(FLOAT) | SA_HALF_TYPES)
#define SA_FLOAT8_TYPES (SA_TYPE(FLOAT8_E4M3FN) | SA_TYPE(FLOAT8_E5M2) | SA_TYPE(HIFLOAT8))
#define SA_INDEX_TYPES (SA_TYPE(INT32) | SA_TYPE(INT64))
#define SA_REAL_TYPES (SA_FLOAT_TYPES | SA_TYPE(DOUBLE))
#define SA_INTEGER_TYPES (SA_TYPE(INT8) | SA_TYPE(UINT8) | SA_TYPE(INT16) | SA_INDEX_TYPES)
#define SA_NUMBER_TYPES (SA_REAL_TYPES | SA_INTEGER_TYPES | SA_TYPE(BOOL))
#define SA_WIDE_UNSIGNED_TYPES (SA_TYPE(UINT16) | SA_TYPE(UINT32) | SA_TYPE(UINT64))
// All whose elements are whole bytes.
#define SA_BYTE_TYPES                                                                    \
    (SA_NUMBER_TYPES | SA_WIDE_UNSIGNED_TYPES | SA_FLOAT8_TYPES | SA_TYPE(FLOAT8_E8M0) | \
     SA_TYPE(COMPLEX32) | SA_TYPE(COMPLEX64) | SA_TYPE(COMPLEX128))

static inline bool sa_dtype_in(int64_t type, uint64_t types)
{
    return type >= 0 && type < 64 && (types >> type & 1);
}

// For kernels, where it folds to a constant. INT4 packs two elements into a byte.
static inline size_t sa_dtype_bytes(aclDataType type, size_t count)
{
    if (type == ACL_INT4)
        return count / 2;
    if (type == ACL_FLOAT || type == ACL_INT32)
        return count * 4;
    return type == ACL_FLOAT16 || type == ACL_BF16 ? count * 2 : count;
}
