#include "model/graph.h"

#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "model/onnx.h"
#include "model/status.h"

static aclError no_memory(void)
{
    return SA_NO_MEMORY_FOR("the model's graph");
}

// The slot that holds the name, or the empty one where it belongs. The hash is FNV-1a.
static uint32_t *slot_of(const sa_graph *graph, sa_bytes name)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ name.data[i]) * 0x100000001B3;
    for (size_t i = hash ^ hash >> 32;; i++) {
        uint32_t *slot = &graph->slots[i & (graph->slot_count - 1)];
        if (*slot == SA_NONE || sa_bytes_equal(graph->values[*slot].name, name))
            return slot;
    }
}

uint32_t sa_graph_find(const sa_graph *graph, sa_bytes name)
{
    return graph->slots ? *slot_of(graph, name) : SA_NONE;
}

static bool make_room_for_value(sa_graph *graph)
{
    sa_value *values =
        sa_grow(graph->values, &graph->value_capacity, graph->value_count + 1, sizeof *values);
    if (!values)
        return false;
    graph->values = values;
    if (2 * graph->value_count < graph->slot_count)
        return true;
    size_t slot_count = sa_max(64, 2 * graph->slot_count);
    uint32_t *slots = sa_realloc(graph->slots, slot_count, sizeof *slots);
    if (!slots)
        return false;
    graph->slots = memset(slots, 0xFF, slot_count * sizeof *slots);
    graph->slot_count = slot_count;
    for (uint32_t i = 0; i < graph->value_count; i++)
        *slot_of(graph, values[i].name) = i;
    return true;
}

static aclError intern(sa_graph *graph, sa_bytes name, sa_value **out_value)
{
    if (!make_room_for_value(graph))
        return no_memory();
    uint32_t *slot = slot_of(graph, name);
    if (*slot == SA_NONE) {
        *slot = (uint32_t)graph->value_count++;
        graph->values[*slot] = (sa_value){.name = name, .producer = SA_NONE};
    }
    *out_value = &graph->values[*slot];
    return ACL_SUCCESS;
}

static aclError add_link(sa_graph *graph, sa_link link, sa_bytes name)
{
    if (name.size == 0) // An optional input or output that is left out.
        return ACL_SUCCESS;
    sa_link *links =
        sa_grow(graph->links, &graph->link_capacity, graph->link_count + 1, sizeof *links);
    if (!links)
        return no_memory();
    graph->links = links;
    sa_value *value;
    SA_TRY(intern(graph, name, &value));
    link.value = (uint32_t)(value - graph->values);
    links[graph->link_count++] = link;
    value->consumers += !link.writes;
    if (link.writes && link.position != SA_NONE && graph->nodes[link.node].parent == SA_NONE) {
        value->producer = link.node;
        value->position = link.position;
    }
    return ACL_SUCCESS;
}

static aclError add_node(sa_graph *graph, sa_bytes message, uint32_t parent, uint32_t position)
{
    sa_node *nodes =
        sa_grow(graph->nodes, &graph->node_capacity, graph->node_count + 1, sizeof *nodes);
    if (!nodes)
        return no_memory();
    graph->nodes = nodes;
    nodes[graph->node_count++] =
        (sa_node){sa_wire_find(message, ONNX_NODE_NAME), sa_wire_find(message, ONNX_NODE_OP_TYPE),
                  sa_wire_find(message, ONNX_NODE_DOMAIN), parent, position};
    return ACL_SUCCESS;
}

static aclError read_graph(sa_graph *graph, sa_bytes message, uint32_t parent);

static aclError read_subgraphs(sa_graph *graph, sa_bytes attribute, uint32_t node)
{
    for (sa_wire wire = {.rest = attribute}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_ATTRIBUTE_GRAPH || wire.tag == ONNX_ATTRIBUTE_GRAPHS)
            SA_TRY(read_graph(graph, wire.content, node));
    return ACL_SUCCESS;
}

static aclError read_node(sa_graph *graph, sa_bytes message, uint32_t parent, uint32_t position)
{
    uint32_t node = (uint32_t)graph->node_count, inputs = 0, outputs = 0;
    SA_TRY(add_node(graph, message, parent, position));
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        if (wire.tag == ONNX_NODE_INPUT)
            SA_TRY(add_link(graph, (sa_link){node, 0, inputs++, false}, wire.content));
        else if (wire.tag == ONNX_NODE_OUTPUT)
            SA_TRY(add_link(graph, (sa_link){node, 0, outputs++, true}, wire.content));
        else if (wire.tag == ONNX_NODE_ATTRIBUTE)
            SA_TRY(read_subgraphs(graph, wire.content, node));
    }
    return ACL_SUCCESS;
}

sa_bytes sa_graph_weights_name(const sa_wire *field)
{
    if (field->tag == ONNX_GRAPH_INITIALIZER)
        return sa_wire_find(field->content, ONNX_TENSOR_NAME);
    if (field->tag == ONNX_GRAPH_SPARSE_INITIALIZER)
        return sa_wire_find(sa_wire_find(field->content, ONNX_SPARSE_VALUES), ONNX_TENSOR_NAME);
    return (sa_bytes){0};
}

static aclError read_source(sa_graph *graph, const sa_wire *field)
{
    bool input = field->tag == ONNX_GRAPH_INPUT;
    sa_bytes name =
        input ? sa_wire_find(field->content, ONNX_VALUE_NAME) : sa_graph_weights_name(field);
    if (name.size == 0)
        return ACL_SUCCESS;
    sa_value *value;
    SA_TRY(intern(graph, name, &value));
    *(input ? &value->input : &value->weights) = true;
    return ACL_SUCCESS;
}

static aclError read_graph(sa_graph *graph, sa_bytes message, uint32_t parent)
{
    uint32_t position = 0;
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        if (wire.tag == ONNX_GRAPH_NODE)
            SA_TRY(read_node(graph, wire.content, parent, position++));
        else if (parent == SA_NONE)
            SA_TRY(read_source(graph, &wire));
        else if (wire.tag == ONNX_GRAPH_INPUT || wire.tag == ONNX_GRAPH_OUTPUT)
            SA_TRY(add_link(graph, (sa_link){parent, 0, SA_NONE, wire.tag == ONNX_GRAPH_INPUT},
                            sa_wire_find(wire.content, ONNX_VALUE_NAME)));
    }
    return ACL_SUCCESS;
}

static aclError read_function(sa_graph *graph, sa_bytes function)
{
    for (sa_wire wire = {.rest = function}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_FUNCTION_NODE)
            SA_TRY(add_node(graph, wire.content, SA_IN_FUNCTION, 0));
    return ACL_SUCCESS;
}

aclError sa_graph_read(sa_bytes model, sa_graph *out_graph)
{
    *out_graph = (sa_graph){.model = model, .main = sa_wire_find(model, ONNX_MODEL_GRAPH)};
    SA_TRY(read_graph(out_graph, out_graph->main, SA_NONE));
    for (sa_wire wire = {.rest = model}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_MODEL_FUNCTION)
            SA_TRY(read_function(out_graph, wire.content));
    return ACL_SUCCESS;
}

void sa_graph_free(sa_graph *graph)
{
    sa_free(graph->nodes);
    sa_free(graph->values);
    sa_free(graph->links);
    sa_free(graph->slots);
    *graph = (sa_graph){0};
}
