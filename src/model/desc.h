// aclmdlDesc, for the files that hold its getters.
#pragma once

#include "om/signature.h"

// What a description held at one moment.
typedef struct sa_described {
    sa_signature *signature; // Retained. A new description has one with no inputs or outputs.
    uint32_t model_id;
} sa_described;

// The caller releases the signature. It comes first in the struct, so SA_SCOPED does that.
SA_TOOL_API aclError sa_desc_read(const aclmdlDesc *handle, sa_described *out_described);

// Fills all of `out_dims`. A name that is too long is cut.
void sa_fill_dims(aclmdlIODims *out_dims, const char *name, const int64_t *dims, size_t rank);
