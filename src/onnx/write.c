#include "onnx/write.h"

#include "onnx/onnx.h"

enum { ATTRIBUTE_TYPE_INT = 2 };

static void put_attribute(sa_buffer *out, const char *name, int64_t value)
{
    size_t attribute = sa_wire_begin(out, ONNX_NODE_ATTRIBUTE);
    sa_wire_put_text(out, ONNX_ATTRIBUTE_NAME, name);
    sa_wire_put_number(out, ONNX_ATTRIBUTE_INT, (uint64_t)value);
    sa_wire_put_number(out, ONNX_ATTRIBUTE_TYPE, ATTRIBUTE_TYPE_INT);
    sa_wire_end(out, attribute);
}

void sa_onnx_put_custom_node(sa_buffer *out, const char *domain, const char *op_type,
                             sa_bytes input, sa_bytes output, int64_t id)
{
    size_t whole = sa_wire_begin(out, ONNX_GRAPH_NODE);
    sa_wire_put_bytes(out, ONNX_NODE_INPUT, input);
    sa_wire_put_bytes(out, ONNX_NODE_OUTPUT, output);
    sa_wire_put_text(out, ONNX_NODE_OP_TYPE, op_type);
    sa_wire_put_text(out, ONNX_NODE_DOMAIN, domain);
    put_attribute(out, "id", id);
    sa_wire_end(out, whole);
}

void sa_onnx_put_node(sa_buffer *out, uint32_t tag, const sa_onnx_node *node)
{
    size_t whole = sa_wire_begin(out, tag);
    sa_wire_put_bytes(out, ONNX_NODE_INPUT, node->inputs[0]);
    if (node->inputs[1].size > 0)
        sa_wire_put_bytes(out, ONNX_NODE_INPUT, node->inputs[1]);
    sa_wire_put_text(out, ONNX_NODE_OUTPUT, node->output);
    sa_wire_put_text(out, ONNX_NODE_OP_TYPE, node->op_type);
    if (node->attribute)
        put_attribute(out, node->attribute, node->value);
    sa_wire_end(out, whole);
}
