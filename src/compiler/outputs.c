// The model's outputs, as the graph states them and as --out_nodes and --output_type change them.

#include <stdio.h>

#include "compiler/conversion.h"
#include "onnx/onnx.h"

// Each output's name repeats that of its node, so a small file could ask for gigabytes.
enum { MAX_NODE_NAME = 1 << 13 };

sa_node_name sa_name_of_node(const sa_node *node)
{
    sa_node_name name = {.stem = node->name.size > 0 ? node->name : node->op_type};
    if (node->name.size == 0)
        snprintf(name.suffix, sizeof name.suffix, "_%u", node->position);
    return name;
}

static bool is_named(const sa_node *node, sa_bytes text)
{
    size_t length = node->name.size > 0 ? node->name.size : node->op_type.size;
    if (text.size < length)
        return false;
    sa_node_name name = sa_name_of_node(node);
    return sa_bytes_equal((sa_bytes){text.data, length}, name.stem) &&
           sa_bytes_are((sa_bytes){text.data + length, text.size - length}, name.suffix);
}

// Values of subgraphs are out of reach.
static uint32_t find_tensor(const sa_graph *graph, sa_bytes name)
{
    uint32_t found = sa_graph_find(graph, name);
    const sa_onnx_value *value = found == SA_NONE ? NULL : &graph->values[found];
    return value && (value->producer != SA_NONE || value->input || value->weights) ? found
                                                                                   : SA_NONE;
}

static uint32_t find_node_output(const sa_graph *graph, sa_bytes item)
{
    sa_bytes name, digits;
    int64_t position;
    if (!sa_split_last(item, ':', &name, &digits) || !sa_bytes_to_number(digits, &position))
        return SA_NONE;
    for (uint32_t i = 0; i < graph->value_count; i++) {
        const sa_onnx_value *value = &graph->values[i];
        if (value->producer != SA_NONE && value->position == position &&
            is_named(&graph->nodes[value->producer], name))
            return i;
    }
    return SA_NONE;
}

static aclError make_outputs(sa_conversion *self, size_t count)
{
    sa_signature *signature = self->signature;
    if (count == 0 || count > SA_MAX_TENSORS)
        return SA_INVALID("the model would have %zu outputs; it must have from 1 to %d", count,
                          SA_MAX_TENSORS);
    signature->outputs = sa_signature_alloc(signature, count, sizeof *signature->outputs);
    self->outputs = sa_signature_alloc(signature, count, sizeof *self->outputs);
    return signature->outputs && self->outputs ? ACL_SUCCESS : SA_NO_MEMORY;
}

static aclError add_output(sa_conversion *self, uint32_t index, size_t stated_rank, bool by_node)
{
    sa_signature *signature = self->signature;
    const sa_onnx_value *value = &self->graph.values[index];
    size_t position = signature->output_count++;
    sa_output *output = &signature->outputs[position];
    SA_TRY(sa_convert_copy_name(self, value->name, &output->tensor_name));
    output->engine_name = output->tensor_name;

    sa_node_name name = {.stem = value->name};
    if (value->producer != SA_NONE)
        name = sa_name_of_node(&self->graph.nodes[value->producer]);
    if (name.stem.size > MAX_NODE_NAME)
        return SA_INVALID("the node of output %zu has a name of %zu bytes; the limit is %d",
                          position, name.stem.size, MAX_NODE_NAME);
    char *node = sa_signature_printf(signature, "%.*s%s:%u", SA_BYTES_TEXT(name.stem), name.suffix,
                                     value->position);
    if (!node)
        return SA_NO_MEMORY;
    output->name =
        by_node ? node : sa_signature_printf(signature, "%s:%s", node, output->tensor_name);
    char *shape_name = sa_convert_new_name(self, output->tensor_name, "shape", position);
    self->outputs[position] =
        (sa_source_output){index, node, ACL_DT_UNDEFINED, stated_rank, shape_name, false};
    return output->name && shape_name ? ACL_SUCCESS : SA_NO_MEMORY;
}

static aclError read_output(sa_conversion *self, sa_bytes info)
{
    sa_bytes name = sa_wire_find(info, ONNX_VALUE_NAME), type = sa_onnx_tensor_type(info);
    uint32_t value = find_tensor(&self->graph, name);
    if (value == SA_NONE)
        return SA_INVALID("nothing in the graph makes its output \"%.*s\"", SA_BYTES_TEXT(name));
    if (!type.data && sa_wire_find(info, ONNX_VALUE_TYPE).size > 0)
        return SA_INVALID("output \"%.*s\" " SA_ONNX_TYPE_RULE "; --out_nodes can choose others",
                          SA_BYTES_TEXT(name));
    sa_bytes shape = sa_wire_find(type, ONNX_TENSOR_TYPE_SHAPE);
    size_t rank = sa_wire_count(shape, ONNX_SHAPE_DIM);
    return add_output(self, value, shape.data && rank <= SA_MAX_RANK ? rank : SA_RANK_UNKNOWN,
                      false);
}

static aclError read_outputs(sa_conversion *self)
{
    SA_TRY(make_outputs(self, sa_wire_count(self->graph.main, ONNX_GRAPH_OUTPUT)));
    for (sa_wire wire = {.rest = self->graph.main}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_GRAPH_OUTPUT)
            SA_TRY(read_output(self, wire.content));
    return ACL_SUCCESS;
}

static aclError refuse_out_node(sa_conversion *self, sa_bytes item)
{
    const sa_graph *graph = &self->graph;
    sa_convert_advise(self, "The graph has these, as node:k and as a tensor:");
    for (size_t i = 0; i < graph->value_count; i++) {
        const sa_onnx_value *value = &graph->values[i];
        if (value->producer == SA_NONE)
            continue;
        sa_node_name name = sa_name_of_node(&graph->nodes[value->producer]);
        sa_convert_advise(self, "  %.*s%s:%u  %.*s", SA_BYTES_TEXT(name.stem), name.suffix,
                          value->position, SA_BYTES_TEXT(value->name));
    }
    return SA_INVALID("--out_nodes has \"%.*s\", which is neither a tensor of the graph nor the "
                      "node:k of one",
                      SA_BYTES_TEXT(item));
}

static aclError choose_outputs(sa_conversion *self, sa_bytes list)
{
    SA_TRY(make_outputs(self, sa_list_count(list, ';')));
    bool nodes_before = false;
    for (sa_bytes item; sa_list_next(&list, ';', &item);) {
        uint32_t value = find_tensor(&self->graph, item);
        bool by_node = value == SA_NONE;
        if (by_node && (value = find_node_output(&self->graph, item)) == SA_NONE)
            return refuse_out_node(self, item);
        if (self->signature->output_count > 0 && by_node != nodes_before)
            return SA_INVALID(
                "--out_nodes mixes nodes and tensors at \"%.*s\"; it must list one kind",
                SA_BYTES_TEXT(item));
        nodes_before = by_node;
        SA_TRY(add_output(self, value, SA_RANK_UNKNOWN, by_node));
    }
    return ACL_SUCCESS;
}

static aclError parse_type(sa_bytes name, aclDataType *out_type)
{
    static const struct {
        const char *name;
        aclDataType type;
    } types[] = {{"FP32", ACL_FLOAT},    {"FP16", ACL_FLOAT16},  {"UINT8", ACL_UINT8},
                 {"INT8", ACL_INT8},     {"INT16", ACL_INT16},   {"UINT16", ACL_UINT16},
                 {"INT32", ACL_INT32},   {"UINT32", ACL_UINT32}, {"INT64", ACL_INT64},
                 {"UINT64", ACL_UINT64}, {"DOUBLE", ACL_DOUBLE}};
    for (size_t i = 0; i < SA_COUNT(types); i++) {
        *out_type = types[i].type;
        if (sa_bytes_are(name, types[i].name))
            return ACL_SUCCESS;
    }
    return SA_INVALID("--output_type has the type \"%.*s\"; it must be FP32, FP16, DOUBLE, or INT "
                      "or UINT with 8, 16, 32 or 64",
                      SA_BYTES_TEXT(name));
}

static aclError apply_output_type(sa_conversion *self, sa_bytes item, bool alone)
{
    sa_bytes node = {0}, name = item;
    aclDataType type;
    bool all = !sa_split_last(item, ':', &node, &name), found = false;
    SA_TRY(parse_type(name, &type));
    if (all && !alone)
        return SA_INVALID("--output_type has \"%.*s\" in a list; each item must be node:k:TYPE",
                          SA_BYTES_TEXT(item));
    for (size_t i = 0; i < self->signature->output_count; i++) {
        if (all || sa_bytes_are(node, self->outputs[i].node)) {
            self->outputs[i].cast_to = type;
            found = true;
        }
    }
    if (found)
        return ACL_SUCCESS;
    sa_convert_advise(self, "The model's outputs are:");
    for (size_t i = 0; i < self->signature->output_count; i++)
        sa_convert_advise(self, "  %s", self->outputs[i].node);
    return SA_INVALID("--output_type names \"%.*s\", which is not an output", SA_BYTES_TEXT(node));
}

// The engine fills a caller's buffer only from a node, and only one buffer from each tensor. So
// any other output gets a node of its own, as those that are cast do.
static aclError separate_outputs(sa_conversion *self)
{
    sa_signature *signature = self->signature;
    uint32_t *values = sa_signature_alloc(signature, signature->output_count, sizeof *values);
    if (!values)
        return SA_NO_MEMORY;
    for (size_t i = 0; i < signature->output_count; i++) {
        sa_output *output = &signature->outputs[i];
        values[i] = self->outputs[i].value;
        bool own_node = self->outputs[i].cast_to != ACL_DT_UNDEFINED ||
                        self->graph.values[values[i]].producer == SA_NONE;
        for (size_t earlier = 0; earlier < i; earlier++)
            own_node |= values[earlier] == values[i];
        if (own_node &&
            !(output->engine_name = sa_convert_new_name(self, output->tensor_name, "output", i)))
            return SA_NO_MEMORY;
    }
    self->needed = sa_graph_needed_for(&self->graph, values, signature->output_count);
    return self->needed ? ACL_SUCCESS : SA_NO_MEMORY;
}

aclError sa_convert_outputs(sa_conversion *self)
{
    const char *nodes = self->options->out_nodes, *types = self->options->output_type;
    SA_TRY(nodes ? choose_outputs(self, sa_bytes_of(nodes)) : read_outputs(self));
    sa_bytes list = sa_bytes_of(types ? types : "");
    bool alone = sa_list_count(list, ';') == 1;
    for (sa_bytes item; sa_list_next(&list, ';', &item);)
        SA_TRY(apply_output_type(self, item, alone));
    return separate_outputs(self);
}
