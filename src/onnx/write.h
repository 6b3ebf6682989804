// Writes the nodes that softacl adds to a model.
#pragma once

#include "onnx/wire.h"

typedef struct sa_onnx_node {
    const char *op_type;
    sa_bytes inputs[2]; // The second may be empty.
    const char *output;
    const char *attribute; // The name of its one attribute, an integer; or NULL.
    int64_t value;
} sa_onnx_node;

// `tag` is that of a graph's nodes, or of a function's.
void sa_onnx_put_node(sa_buffer *out, uint32_t tag, const sa_onnx_node *node);
