// The failures that all parts of this layer share.
#pragma once

#include "base/error.h"

// Alone, for after a call that has left its own message.
#define SA_NO_MEMORY ACL_ERROR_GE_MEMORY_ALLOCATION
#define SA_NO_MEMORY_FOR(what) SA_FAIL(SA_NO_MEMORY, "there is no memory for %s", what)

#define SA_DAMAGED(...) SA_FAIL(ACL_ERROR_GE_EXEC_MODEL_DATA_SIZE_INVALID, __VA_ARGS__)
#define SA_INVALID(...) SA_FAIL(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)
