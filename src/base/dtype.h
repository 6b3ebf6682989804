// Facts about element types.
#pragma once

#include "acl/acl_base.h"
#include "base/attributes.h"

// As aclDataTypeSize.
SA_PRIVATE size_t sa_dtype_size(aclDataType type);
// The enumerator without "ACL_", such as "FLOAT16"; "an unknown type" for other values.
SA_PRIVATE const char *sa_dtype_name(aclDataType type);
