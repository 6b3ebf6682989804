// What the generated file needs, and the tables that it defines.
#pragma once

#include "acl/ops/acl_dvpp.h"
#include "values.h"

// The format of aclAppLog is a literal in the Python function that calls it.
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

extern PyMethodDef py_top_functions[], py_rt_functions[], py_mdl_functions[], py_media_functions[],
    py_raw_functions[];
