#include "model/onnx.h"

// Indexed by TensorProto.DataType.
static const aclDataType types[] = {
    ACL_DT_UNDEFINED, ACL_FLOAT,  ACL_UINT8,        ACL_INT8,         ACL_UINT16,  ACL_INT16,
    ACL_INT32,        ACL_INT64,  ACL_DT_UNDEFINED, ACL_BOOL,         ACL_FLOAT16, ACL_DOUBLE,
    ACL_UINT32,       ACL_UINT64, ACL_DT_UNDEFINED, ACL_DT_UNDEFINED, ACL_BF16,
};

aclDataType sa_onnx_type_to_acl(uint64_t type)
{
    return type < SA_COUNT(types) ? types[type] : ACL_DT_UNDEFINED;
}

int sa_onnx_type_from_acl(aclDataType type)
{
    for (size_t i = 0; i < SA_COUNT(types); i++)
        if (types[i] == type)
            return (int)i;
    return 0;
}

unsigned sa_onnx_type_bits(uint64_t type)
{
    // From 17 on come four 8-bit floats, three 4-bit types, E8M0, and two 2-bit integers.
    static const uint8_t bits[] = {0,  32,  8,  8, 16, 16, 32, 64, 0, 8, 16, 64, 32, 64,
                                   64, 128, 16, 8, 8,  8,  8,  4,  4, 4, 8,  2,  2};
    return type < SA_COUNT(bits) ? bits[type] : 0;
}
