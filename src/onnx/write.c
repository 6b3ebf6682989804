#include "onnx/write.h"

#include "onnx/onnx.h"

enum { ATTRIBUTE_TYPE_INT = 2 };

void sa_onnx_put_node(sa_buffer *out, uint32_t tag, const sa_onnx_node *node)
{
    size_t whole = sa_wire_begin(out, tag);
    sa_wire_put_bytes(out, ONNX_NODE_INPUT, node->inputs[0]);
    if (node->inputs[1].size > 0)
        sa_wire_put_bytes(out, ONNX_NODE_INPUT, node->inputs[1]);
    sa_wire_put_text(out, ONNX_NODE_OUTPUT, node->output);
    sa_wire_put_text(out, ONNX_NODE_OP_TYPE, node->op_type);
    if (node->attribute) {
        size_t attribute = sa_wire_begin(out, ONNX_NODE_ATTRIBUTE);
        sa_wire_put_text(out, ONNX_ATTRIBUTE_NAME, node->attribute);
        sa_wire_put_number(out, ONNX_ATTRIBUTE_INT, (uint64_t)node->value);
        sa_wire_put_number(out, ONNX_ATTRIBUTE_TYPE, ATTRIBUTE_TYPE_INT);
        sa_wire_end(out, attribute);
    }
    sa_wire_end(out, whole);
}
