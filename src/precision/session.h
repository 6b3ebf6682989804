// Opens a model in the arithmetic that is asked for.
#pragma once

#include "engine/engine.h"
#include "om/signature.h"
#include "precision/rounding.h"

typedef enum sa_arithmetic {
    SA_AS_SETTINGS_SAY, // By SOFTACL_PRECISION.
    SA_AS_MODEL,        // In the model's own types.
    SA_AS_STUDY,        // For `softacl precision`.
} sa_arithmetic;

typedef struct sa_loading {
    sa_arithmetic arithmetic;
    bool may_spoil; // The image is the library's own, and only has to be freed afterwards.
} sa_loading;

// `*out_rounding` stays NULL for the model's own types. Even after a failure, close the session and
// then release that.
aclError sa_session_open(sa_bytes image, const sa_signature *signature, sa_loading how,
                         sa_session **out_session, sa_rounding **out_rounding);
