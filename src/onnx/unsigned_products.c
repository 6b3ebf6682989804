#include "onnx/unsigned_products.h"

#include <stdio.h>

#include "onnx/graph.h"
#include "onnx/onnx.h"
#include "onnx/parts.h"
#include "onnx/status.h"
#include "onnx/write.h"

enum { NONE = -1, MOST_INPUTS = 16, ONNX_FLOAT = 1, ONNX_UINT8 = 2, ONNX_INT8 = 3 };

// Positions among a node's inputs. `scale` is given where a zero point must have its shape.
typedef struct product {
    const char *op_type;
    int operand, zero_point, scale;
    int other, other_zero_point; // If these are INT8, the sum is exact as it is.
} product;

static const product products[] = {
    {"MatMulInteger", 1, 3, NONE, 0, 2},
    {"QLinearMatMul", 3, 5, NONE, 0, 2},
    {"QLinearConv", 3, 5, NONE, 0, 2},
    {"ConvInteger", 0, 2, NONE, 1, 3}, // Its kernel has the weights on the left.
    // The engine's own operators, which its quantisation tools write.
    {"QGemm", 3, 5, NONE, 0, 2},
    {"MatMulIntegerToFloat", 1, 5, 3, 0, 4},
    {"DynamicQuantizeMatMul", 1, 3, 2, NONE, NONE},
    {"QAttention", 1, 7, 4, 0, 6},
    {"DynamicQuantizeLSTM", 1, 9, NONE, NONE, NONE},
    {"DynamicQuantizeLSTM", 2, 11, NONE, NONE, NONE},
};

typedef struct rewriter {
    sa_graph graph;
    sa_buffer *out;
    uint32_t node_tag; // Of the graph or function that is being written.
    bool in_function;
    size_t names_made;
} rewriter;

typedef struct name {
    char text[48];
} name;

static bool is_product(sa_bytes op_type, sa_bytes domain, const product *kind)
{
    return sa_bytes_are(op_type, kind->op_type) &&
           (sa_onnx_domain_is_standard(domain) || sa_bytes_are(domain, "com.microsoft"));
}

static bool known_as(const rewriter *self, const sa_bytes *inputs, int position, uint32_t type)
{
    uint32_t value = position == NONE || self->in_function
                         ? SA_NONE
                         : sa_graph_find(&self->graph, inputs[position]);
    return value != SA_NONE && self->graph.values[value].stated_type == type;
}

// `second` may be NULL, and so may `attribute`.
static name put(rewriter *self, const char *op_type, sa_bytes first, const name *second,
                const char *attribute, int64_t value)
{
    name result;
    snprintf(result.text, sizeof result.text, "softacl/unsigned_%zu", self->names_made++);
    sa_onnx_put_node(self->out, self->node_tag,
                     &(sa_onnx_node){op_type,
                                     {first, sa_bytes_of(second ? second->text : "")},
                                     result.text,
                                     attribute,
                                     value});
    return result;
}

static name apply(rewriter *self, const char *op_type, name first, const name *second)
{
    return put(self, op_type, sa_bytes_of(first.text), second, NULL, 0);
}

static name cast(rewriter *self, sa_bytes value, int type)
{
    return put(self, "Cast", value, NULL, "to", type);
}

static name least_of(rewriter *self, name values)
{
    return put(self, "ReduceMin", sa_bytes_of(values.text), NULL, "keepdims", 0);
}

// The shift is the least that leaves nothing negative, so the operand's type need not be known.
// The engine computes all this once if the operand is constant.
static void put_shifted(rewriter *self, const product *kind, const sa_bytes *inputs, name out[2])
{
    bool has_zero_point = inputs[kind->zero_point].size > 0;
    name operand = cast(self, inputs[kind->operand], ONNX_FLOAT), least = least_of(self, operand);
    name zero_point = has_zero_point        ? cast(self, inputs[kind->zero_point], ONNX_FLOAT)
                      : kind->scale != NONE ? cast(self, inputs[kind->scale], ONNX_FLOAT)
                                            : least;
    if (!has_zero_point)
        zero_point = apply(self, "Sub", zero_point, &zero_point);
    least = apply(self, "Min", least_of(self, zero_point), &least);
    name shift = apply(self, "Relu", apply(self, "Neg", least, NULL), NULL);
    out[0] = apply(self, "Add", operand, &shift);
    out[1] = apply(self, "Add", zero_point, &shift);
    for (size_t i = 0; i < 2; i++)
        out[i] = cast(self, sa_bytes_of(out[i].text), ONNX_UINT8);
}

static void put_node_with(rewriter *self, sa_bytes node, const sa_bytes *inputs, size_t count)
{
    size_t begun = sa_wire_begin(self->out, self->node_tag);
    for (size_t i = 0; i < count; i++)
        sa_wire_put_bytes(self->out, ONNX_NODE_INPUT, inputs[i]);
    for (sa_wire wire = {.rest = node}; sa_wire_next(&wire);)
        if (wire.tag != ONNX_NODE_INPUT)
            sa_wire_put_field(self->out, &wire);
    sa_wire_end(self->out, begun);
}

// Returns false, and writes nothing, if the node needs no change.
static bool rewrite_node(rewriter *self, sa_bytes node)
{
    sa_bytes inputs[MOST_INPUTS] = {{0}};
    name shifted[SA_COUNT(products)][2];
    size_t count = 0, names_before = self->names_made;
    for (sa_wire wire = {.rest = node}; sa_wire_next(&wire) && count < MOST_INPUTS;)
        if (wire.tag == ONNX_NODE_INPUT)
            inputs[count++] = wire.content;
    sa_bytes op_type = sa_wire_find(node, ONNX_NODE_OP_TYPE);
    sa_bytes domain = sa_wire_find(node, ONNX_NODE_DOMAIN);
    for (size_t i = 0; i < SA_COUNT(products) && count < MOST_INPUTS; i++) {
        const product *kind = &products[i];
        if (!is_product(op_type, domain, kind) ||
            known_as(self, inputs, kind->operand, ONNX_UINT8) ||
            known_as(self, inputs, kind->zero_point, ONNX_UINT8) ||
            known_as(self, inputs, kind->other, ONNX_INT8) ||
            known_as(self, inputs, kind->other_zero_point, ONNX_INT8))
            continue;
        put_shifted(self, kind, inputs, shifted[i]);
        inputs[kind->operand] = sa_bytes_of(shifted[i][0].text);
        inputs[kind->zero_point] = sa_bytes_of(shifted[i][1].text);
        if (count <= (size_t)kind->zero_point)
            count = (size_t)kind->zero_point + 1;
    }
    if (self->names_made > names_before)
        put_node_with(self, node, inputs, count);
    return self->names_made > names_before;
}

static void copy_message(rewriter *self, sa_bytes message, sa_part parent)
{
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        sa_part child = sa_part_of_field(parent, wire.tag);
        self->node_tag = wire.tag;
        if (parent == SA_PART_MODEL)
            self->in_function = child == SA_PART_FUNCTION;
        if (child == SA_PART_NODE && rewrite_node(self, wire.content))
            continue;
        if (!sa_part_leads_to_nodes(child)) {
            sa_wire_put_field(self->out, &wire);
            continue;
        }
        size_t begun = sa_wire_begin(self->out, wire.tag);
        copy_message(self, wire.content, child);
        sa_wire_end(self->out, begun);
    }
}

static bool has_products(const sa_graph *graph)
{
    for (size_t node = 0; node < graph->node_count; node++)
        for (size_t i = 0; i < SA_COUNT(products); i++)
            if (is_product(graph->nodes[node].op_type, graph->nodes[node].domain, &products[i]))
                return true;
    return false;
}

aclError sa_onnx_unsign_products(sa_bytes model, sa_buffer *out)
{
    rewriter self = {.out = out};
    aclError status = sa_graph_read(model, &self.graph);
    if (status == ACL_SUCCESS && has_products(&self.graph))
        copy_message(&self, model, SA_PART_MODEL);
    sa_graph_free(&self.graph);
    return status == ACL_SUCCESS && out->failed ? SA_NO_MEMORY_FOR("a copy of the model") : status;
}
