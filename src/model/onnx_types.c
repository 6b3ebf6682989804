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
