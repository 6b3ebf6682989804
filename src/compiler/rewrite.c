// Writes the converted model. Nodes and weights are copied as they are.

#include <stdio.h>

#include "compiler/conversion.h"
#include "onnx/onnx.h"
#include "onnx/write.h"

enum {
    // The engine reads up to 13. Version 14 adds only element types, which it refuses by name.
    LAST_IR_OF_ENGINE = 13,
    LAST_IR_READ_ALIKE = 14,
    FIRST_IR_WITH_PLAIN_WEIGHTS = 4, // Before it, weights must be listed as inputs too.
    OPSET_IF_NONE = 13,
};

typedef struct rewriter {
    const sa_conversion *conversion;
    const sa_signature *signature;
    bool probe;
    sa_probe part;
    sa_buffer *out;
} rewriter;

static void put_node(sa_buffer *out, const char *op_type, const char *input, const char *output,
                     aclDataType cast_to)
{
    sa_onnx_put_node(out, ONNX_GRAPH_NODE,
                     &(sa_onnx_node){op_type,
                                     {sa_bytes_of(input)},
                                     output,
                                     cast_to == ACL_DT_UNDEFINED ? NULL : "to",
                                     sa_onnx_type_from_acl(cast_to)});
}

// Exporters write "?" or one word for every open dim, and the engine takes those for equal.
static bool names_one_dim(sa_bytes name, sa_bytes stated)
{
    size_t uses = 0;
    for (sa_wire wire = {.rest = stated}; sa_wire_next(&wire);)
        uses += wire.tag == ONNX_SHAPE_DIM &&
                sa_bytes_equal(sa_wire_find(wire.content, ONNX_DIM_PARAM), name);
    return uses == 1 && !sa_bytes_are(name, "?");
}

// An open dim keeps the name that it has in `stated`, which helps the engine to optimise.
static void put_shape(sa_buffer *out, const sa_shape *shape, sa_bytes stated)
{
    size_t whole = sa_wire_begin(out, ONNX_TENSOR_TYPE_SHAPE);
    sa_wire old = {.rest = stated};
    for (size_t i = 0; i < shape->rank; i++) {
        sa_bytes name = {0};
        if (sa_wire_next(&old) && old.tag == ONNX_SHAPE_DIM)
            name = sa_wire_find(old.content, ONNX_DIM_PARAM);
        size_t dim = sa_wire_begin(out, ONNX_SHAPE_DIM);
        if (shape->dims[i] >= 0)
            sa_wire_put_number(out, ONNX_DIM_VALUE, (uint64_t)shape->dims[i]);
        else if (name.size > 0 && names_one_dim(name, stated))
            sa_wire_put_bytes(out, ONNX_DIM_PARAM, name);
        sa_wire_end(out, dim);
    }
    sa_wire_end(out, whole);
}

// The type may be ACL_DT_UNDEFINED and the shape NULL, to leave them to inference.
static void put_value(sa_buffer *out, uint32_t tag, sa_bytes name, aclDataType type,
                      const sa_shape *shape, sa_bytes stated)
{
    size_t value = sa_wire_begin(out, tag);
    sa_wire_put_bytes(out, ONNX_VALUE_NAME, name);
    if (type != ACL_DT_UNDEFINED) {
        size_t outer = sa_wire_begin(out, ONNX_VALUE_TYPE);
        size_t inner = sa_wire_begin(out, ONNX_TYPE_TENSOR);
        sa_wire_put_number(out, ONNX_TENSOR_TYPE_ELEMENT, (uint64_t)sa_onnx_type_from_acl(type));
        if (shape)
            put_shape(out, shape, stated);
        sa_wire_end(out, inner);
        sa_wire_end(out, outer);
    }
    sa_wire_end(out, value);
}

static void put_input(const rewriter *self, size_t index)
{
    const sa_input *input = &self->signature->inputs[index];
    const sa_source_input *source = &self->conversion->inputs[index];
    int64_t dims[SA_MAX_RANK];
    sa_input_dims(self->signature, input, self->part.gear, dims);
    // Gears of dims may give different values to dims that share a name.
    sa_bytes stated = self->signature->gear_kind == SA_GEARS_DIMS ? (sa_bytes){0} : source->shape;
    put_value(self->out, ONNX_GRAPH_INPUT, sa_bytes_of(input->engine_name), input->type,
              &(sa_shape){input->shape.rank, dims}, stated);
    if (input->type != source->type)
        put_node(self->out, "Cast", input->engine_name, input->name, source->type);
}

// Gives the dims that hold in every gear, or returns false if not even the rank does.
static bool common_shape(const sa_signature *signature, const sa_output *output, sa_shape *out)
{
    out->rank = output->shapes[0].rank;
    for (size_t gear = 0; gear < sa_variant_count(signature); gear++) {
        const sa_shape *shape = &output->shapes[gear];
        if (shape->rank != out->rank)
            return false;
        for (size_t i = 0; i < shape->rank; i++)
            out->dims[i] = gear == 0 || out->dims[i] == shape->dims[i] ? shape->dims[i] : -1;
    }
    return true;
}

static void put_output(const rewriter *self, size_t index)
{
    const sa_output *output = &self->signature->outputs[index];
    const sa_source_output *source = &self->conversion->outputs[index];
    if (output->engine_name != output->tensor_name)
        put_node(self->out, source->cast_to == ACL_DT_UNDEFINED ? "Identity" : "Cast",
                 output->tensor_name, output->engine_name, source->cast_to);
    int64_t dims[SA_MAX_RANK];
    sa_shape shape = {.dims = dims};
    bool shaped =
        !self->probe && !source->rank_guessed && common_shape(self->signature, output, &shape);
    put_value(self->out, ONNX_GRAPH_OUTPUT, sa_bytes_of(output->engine_name),
              self->probe ? ACL_DT_UNDEFINED : output->type, shaped ? &shape : NULL, (sa_bytes){0});
}

static void put_shape_output(const rewriter *self, size_t index)
{
    const char *name = self->conversion->outputs[index].shape_name;
    put_node(self->out, "Shape", self->signature->outputs[index].engine_name, name,
             ACL_DT_UNDEFINED);
    put_value(self->out, ONNX_GRAPH_OUTPUT, sa_bytes_of(name), ACL_DT_UNDEFINED, NULL,
              (sa_bytes){0});
}

sa_probe_name sa_probe_output_name(size_t index)
{
    sa_probe_name name;
    snprintf(name.text, sizeof name.text, "softacl/probe_%zu", index);
    return name;
}

static void put_probe_output(const rewriter *self, size_t index)
{
    sa_probe_name name = sa_probe_output_name(index);
    sa_bytes value = self->conversion->graph.values[self->part.values[index]].name;
    sa_onnx_put_node(self->out, ONNX_GRAPH_NODE,
                     &(sa_onnx_node){"Identity", {value}, name.text, NULL, 0});
    put_value(self->out, ONNX_GRAPH_OUTPUT, sa_bytes_of(name.text), ACL_DT_UNDEFINED, NULL,
              (sa_bytes){0});
}

typedef enum fate { DROPPED, KEPT, WITHHELD } fate;

static fate fate_of_weights(const sa_probe *part, const sa_graph *graph, sa_bytes name)
{
    uint32_t value = sa_graph_find(graph, name);
    if (value == SA_NONE || !graph->values[value].weights || !part->kept[value])
        return DROPPED;
    return part->withheld && part->withheld[value] ? WITHHELD : KEPT;
}

bool sa_probe_withholds(const sa_probe *probe, const sa_graph *graph, sa_bytes weights)
{
    return fate_of_weights(probe, graph, weights) == WITHHELD;
}

// The engine's messages then say which node they are about. It insists on unique names.
static void put_named_node(sa_buffer *out, sa_bytes message, const sa_node *node)
{
    sa_node_name name = sa_name_of_node(node);
    size_t whole = sa_wire_begin(out, ONNX_GRAPH_NODE);
    sa_buffer_append(out, message.data, message.size);
    size_t field = sa_wire_begin(out, ONNX_NODE_NAME);
    sa_buffer_append(out, name.stem.data, name.stem.size);
    sa_buffer_printf(out, "%s" SA_UNNAMED, name.suffix);
    sa_wire_end(out, field);
    sa_wire_end(out, whole);
}

static void put_as_input(sa_buffer *out, sa_bytes tensor)
{
    sa_onnx_dims dims = sa_onnx_read_dims(tensor, ONNX_TENSOR_DIMS_FIELD);
    put_value(out, ONNX_GRAPH_INPUT, sa_wire_find(tensor, ONNX_TENSOR_NAME),
              sa_onnx_type_to_acl(sa_wire_find_number(tensor, ONNX_TENSOR_TYPE)),
              &(sa_shape){dims.rank, dims.at}, (sa_bytes){0});
}

static void put_kept_fields(const rewriter *self)
{
    const sa_conversion *conversion = self->conversion;
    const sa_graph *graph = &conversion->graph;
    bool old =
        sa_wire_find_number(graph->model, ONNX_MODEL_IR_VERSION) < FIRST_IR_WITH_PLAIN_WEIGHTS;
    size_t node = 0;
    for (sa_wire wire = {.rest = graph->main}; sa_wire_next(&wire);) {
        bool keep = wire.tag != ONNX_GRAPH_OUTPUT;
        if (wire.tag == ONNX_GRAPH_NODE) {
            while (graph->nodes[node].parent != SA_NONE)
                node++;
            keep = self->part.kept[graph->value_count + node];
            if (keep && self->probe && graph->nodes[node].name.size == 0) {
                put_named_node(self->out, wire.content, &graph->nodes[node]);
                keep = false;
            }
            node++;
        } else if (wire.tag == ONNX_GRAPH_INPUT) {
            keep = old && fate_of_weights(&self->part, graph,
                                          sa_wire_find(wire.content, ONNX_VALUE_NAME)) == KEPT;
        } else if (wire.tag == ONNX_GRAPH_INITIALIZER ||
                   wire.tag == ONNX_GRAPH_SPARSE_INITIALIZER) {
            fate weights = fate_of_weights(&self->part, graph, sa_graph_weights_name(&wire));
            keep = weights == KEPT;
            if (weights == WITHHELD && wire.tag == ONNX_GRAPH_INITIALIZER)
                put_as_input(self->out, wire.content);
        }
        if (keep)
            sa_wire_put_field(self->out, &wire);
    }
}

static void put_graph(const rewriter *self)
{
    size_t graph = sa_wire_begin(self->out, ONNX_MODEL_GRAPH);
    for (size_t i = 0; i < self->signature->input_count; i++)
        put_input(self, i);
    put_kept_fields(self);
    size_t outputs = self->part.value_count ? 0 : self->signature->output_count;
    for (size_t i = 0; i < outputs; i++)
        put_output(self, i);
    for (size_t i = 0; i < outputs && self->probe; i++)
        put_shape_output(self, i);
    for (size_t i = 0; i < self->part.value_count; i++)
        put_probe_output(self, i);
    sa_wire_end(self->out, graph);
}

static bool imports_standard_operators(const sa_wire *field)
{
    return field->tag == ONNX_MODEL_OPSET &&
           sa_onnx_domain_is_standard(sa_wire_find(field->content, ONNX_OPSET_DOMAIN));
}

static void put_model(const rewriter *self)
{
    bool imported = false;
    for (sa_wire wire = {.rest = self->conversion->graph.model}; sa_wire_next(&wire);) {
        imported |= imports_standard_operators(&wire);
        if (wire.tag == ONNX_MODEL_GRAPH)
            put_graph(self);
        else if (wire.tag == ONNX_MODEL_IR_VERSION && wire.number == LAST_IR_READ_ALIKE)
            sa_wire_put_number(self->out, wire.tag, LAST_IR_OF_ENGINE);
        else
            sa_wire_put_field(self->out, &wire);
    }
    if (!imported) { // The nodes that we add need them.
        size_t opset = sa_wire_begin(self->out, ONNX_MODEL_OPSET);
        sa_wire_put_number(self->out, ONNX_OPSET_VERSION, OPSET_IF_NONE);
        sa_wire_end(self->out, opset);
    }
}

void sa_rewrite_model(const sa_conversion *self, sa_buffer *out)
{
    put_model(
        &(rewriter){self, self->signature, false, {.gear = SA_NO_GEAR, .kept = self->needed}, out});
}

void sa_rewrite_probe(const sa_conversion *self, const sa_probe *probe, sa_buffer *out)
{
    put_model(&(rewriter){self, self->signature, true, *probe, out});
}
