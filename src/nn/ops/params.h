// Short forms of the entries of a schema.
#pragma once

#include "aclnnop/aclnn_ops_nn.h"
#include "nn/validate.h"

#define NUMBERS SA_NUMBER_TYPES
#define FLOATS SA_FLOAT_TYPES
#define BYTES SA_BYTE_TYPES

// Each takes the name. Tensors then take their types, and any further members of sa_param.
// clang-format off
#define INPUT(name, ...) {name, SA_INPUT, __VA_ARGS__}
#define OUTPUT(name, ...) {name, SA_OUTPUT, __VA_ARGS__}
#define SELF(...) INPUT("self", __VA_ARGS__)
#define SELF_REF(...) {"selfRef", SA_IN_OUT, __VA_ARGS__}
#define OUT {"out", SA_OUTPUT} // The operator checks its type.
#define SCALAR(name) {name, SA_SCALAR, NUMBERS}
#define ARRAY(name) {name, SA_ARRAY}
#define ATTRIBUTE(name) {name, SA_ATTRIBUTE}
#define UNSUPPORTED(name, kind) {name, kind, .optional = true, .unsupported = true}
// clang-format on
#define RANKS(least, most) .least_rank = (least), .most_rank = (most)
