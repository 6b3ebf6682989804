// Turns an ONNX model into a .om file. atc uses this, and so does loading plain ONNX.
#pragma once

#include "compiler/options.h"
#include "om/signature.h"
#include "om/source.h"

typedef struct sa_converted {
    sa_buffer image;
    sa_signature *signature;
    sa_buffer weight_files; // The paths of those that were read, each followed by a zero byte.
    sa_buffer advice;       // After a failure: lines too long for the message, safe to show.
} sa_converted;

// A wrong option, or a model that softacl cannot describe, is ACL_ERROR_INVALID_PARAM; the other
// codes are those of loading. Free the result even after a failure.
SA_TOOL_API aclError sa_convert_file(const char *path, const sa_convert_options *options,
                                     sa_converted *out_result);
aclError sa_convert(const sa_model_source *source, const sa_convert_options *options,
                    sa_converted *out_result);
SA_TOOL_API void sa_converted_free(sa_converted *result);
