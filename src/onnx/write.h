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
// A node of a graph, with the one attribute `id`.
void sa_onnx_put_custom_node(sa_buffer *out, const char *domain, const char *op_type,
                             sa_bytes input, sa_bytes output, int64_t id);
