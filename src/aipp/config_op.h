// From the values that a block of a config file gives to the op that they mean.
#pragma once

#include "aipp/fields.h"

// Applies the defaults and the rules that need no model. `values` holds 0 for each field that was
// not given. The op's places and input name are already set.
aclError sa_aipp_op_complete(sa_aipp_op *op, const double values[SA_FIELD_COUNT]);
// Holds the sizes of an op that came from no file against their ranges.
aclError sa_aipp_op_check_geometry(const sa_aipp_op *op);
