// A model's own functions.
#pragma once

#include "acl/acl_base.h"
#include "onnx/wire.h"

typedef struct sa_onnx_functions {
    struct sa_onnx_function *items; // Sorted by domain, name and overload. Free with sa_free.
    size_t count;
} sa_onnx_functions;

aclError sa_onnx_functions_list(sa_bytes model, sa_onnx_functions *out_functions);
sa_bytes sa_onnx_function_body(const sa_onnx_functions *functions, size_t index);
// The index of the function that a NodeProto calls, or `count`.
size_t sa_onnx_function_called(const sa_onnx_functions *functions, sa_bytes node);

// Checks that the functions fit their calls, and expand within the limits.
aclError sa_onnx_check_functions(sa_bytes model);
