// The exported FLOAT16 conversions.
#include "acl/acl_base.h"
#include "tensor/dtype.h"
#include "tensor/half.h"

float aclFloat16ToFloat(aclFloat16 value)
{
    return sa_f16_to_f32(value);
}

aclFloat16 aclFloatToFloat16(float value)
{
    return sa_f32_to_f16(value);
}

size_t aclDataTypeSize(aclDataType dataType)
{
    return sa_dtype_size(dataType);
}
