// The values of atc's two precision flags, and what softacl rounds under each.
#pragma once

#include <stdbool.h>

#include "acl/acl_base.h"
#include "base/attributes.h"

typedef enum sa_rounding_scope {
    SA_ROUND_ALL,
    SA_ROUND_MATRIX_NODES,
    SA_ROUND_MATRIX_INPUTS,
    SA_ROUND_NOTHING, // But for the tensors that are fp16 already, as in every mode.
} sa_rounding_scope;

enum { SA_OLD_FLAG = 1, SA_NEW_FLAG = 2 }; // --precision_mode, and --precision_mode_v2.

typedef struct sa_precision_mode {
    const char *name;
    unsigned flags; // Those that take it.
    sa_rounding_scope scope;
    bool is_mixed;
    const char *caveat; // Where softacl can only come near the mode.
} sa_precision_mode;

// A `name` that is NULL gives the default. `subject` is for the message.
SA_TOOL_API aclError sa_precision_mode_find(const char *subject, const char *name, unsigned flags,
                                            const sa_precision_mode **out_mode);
