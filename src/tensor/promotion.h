// The type of a result, by PyTorch's rules. All types are of SA_NUMBER_TYPES.
#pragma once

#include "tensor/dtype.h"

aclDataType sa_promote(aclDataType a, aclDataType b);
// A scalar changes the type only if it is of a higher kind: BOOL, integer or float.
aclDataType sa_promote_with_scalar(aclDataType tensor, aclDataType scalar);
// The types in which such a result may be stored.
uint64_t sa_types_that_hold(aclDataType result);
// FLOAT, DOUBLE or INT64.
aclDataType sa_compute_type(aclDataType result);
