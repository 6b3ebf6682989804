#include "tensor/dtype.h"

typedef struct facts {
    const char *name;
    size_t size;
} facts;

#define TYPE(name, size) [ACL_##name] = {#name, size}
static const facts types[] = {
    TYPE(FLOAT, 4),       TYPE(FLOAT16, 2),       TYPE(INT8, 1),        TYPE(INT32, 4),
    TYPE(UINT8, 1),       TYPE(INT16, 2),         TYPE(UINT16, 2),      TYPE(UINT32, 4),
    TYPE(INT64, 8),       TYPE(UINT64, 8),        TYPE(DOUBLE, 8),      TYPE(BOOL, 1),
    TYPE(STRING, 0),      TYPE(COMPLEX64, 8),     TYPE(COMPLEX128, 16), TYPE(BF16, 2),
    TYPE(INT4, 1),        TYPE(UINT1, 1),         TYPE(COMPLEX32, 4),   TYPE(HIFLOAT8, 1),
    TYPE(FLOAT8_E5M2, 1), TYPE(FLOAT8_E4M3FN, 1), TYPE(FLOAT8_E8M0, 1), TYPE(FLOAT6_E3M2, 1),
    TYPE(FLOAT6_E2M3, 1), TYPE(FLOAT4_E2M1, 1),   TYPE(FLOAT4_E1M2, 1),
};

static facts facts_of(aclDataType type)
{
    if ((size_t)type < SA_COUNT(types) && types[type].name)
        return types[type];
    return (facts){"an unknown type", 0};
}

size_t sa_dtype_size(aclDataType type)
{
    return facts_of(type).size;
}

const char *sa_dtype_name(aclDataType type)
{
    return facts_of(type).name;
}
