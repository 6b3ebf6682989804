#include "onnx/graph.h"

#include <string.h>

#include "base/arith.h"
#include "base/resource.h"
#include "onnx/functions.h"
#include "onnx/onnx.h"
#include "onnx/status.h"

typedef struct reader {
    sa_graph *graph;
    sa_onnx_functions functions;
    uint32_t scope;
} reader;

static aclError no_memory(void)
{
    return SA_NO_MEMORY_FOR("the model's graph");
}

// The slot that holds the name, or the empty one where it belongs. The hash is FNV-1a.
static uint32_t *slot_of(const sa_graph *graph, uint32_t scope, sa_bytes name)
{
    uint64_t hash = 0xCBF29CE484222325 + scope;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ name.data[i]) * 0x100000001B3;
    for (size_t i = hash ^ hash >> 32;; i++) {
        uint32_t *slot = &graph->slots[i & (graph->slot_count - 1)];
        if (*slot == SA_NONE || (graph->values[*slot].scope == scope &&
                                 sa_bytes_equal(graph->values[*slot].name, name)))
            return slot;
    }
}

uint32_t sa_graph_find(const sa_graph *graph, sa_bytes name)
{
    return graph->slots ? *slot_of(graph, 0, name) : SA_NONE;
}

static bool make_room_for_value(sa_graph *graph)
{
    sa_onnx_value *values =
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
        *slot_of(graph, values[i].scope, values[i].name) = i;
    return true;
}

static aclError intern(sa_graph *graph, uint32_t scope, sa_bytes name, uint32_t *out_index)
{
    if (!make_room_for_value(graph))
        return no_memory();
    uint32_t *slot = slot_of(graph, scope, name);
    if (*slot == SA_NONE) {
        *slot = (uint32_t)graph->value_count++;
        graph->values[*slot] = (sa_onnx_value){.name = name, .scope = scope, .producer = SA_NONE};
    }
    *out_index = *slot;
    return ACL_SUCCESS;
}

// Two subgraphs may use one name for different things, and then its type counts as unknown.
static void define(sa_onnx_value *value, uint64_t type)
{
    value->stated_type = !value->defined || value->stated_type == type ? (uint32_t)type : 0;
    value->defined = true;
}

static aclError add_link(reader *self, sa_link link, sa_bytes name, uint64_t type)
{
    sa_graph *graph = self->graph;
    if (name.size == 0) // An optional input or output that is left out.
        return ACL_SUCCESS;
    sa_link *links =
        sa_grow(graph->links, &graph->link_capacity, graph->link_count + 1, sizeof *links);
    if (!links)
        return no_memory();
    graph->links = links;
    SA_TRY(intern(graph, self->scope, name, &link.value));
    links[graph->link_count++] = link;
    sa_onnx_value *value = &graph->values[link.value];
    value->consumers += !link.writes;
    if (link.writes)
        define(value, type);
    if (link.writes && link.position != SA_NONE && graph->nodes[link.node].parent == SA_NONE) {
        value->producer = link.node;
        value->position = link.position;
    }
    return ACL_SUCCESS;
}

static aclError add_node(sa_graph *graph, sa_bytes message, sa_node node)
{
    sa_node *nodes =
        sa_grow(graph->nodes, &graph->node_capacity, graph->node_count + 1, sizeof *nodes);
    if (!nodes)
        return no_memory();
    graph->nodes = nodes;
    node.name = sa_wire_find(message, ONNX_NODE_NAME);
    node.op_type = sa_wire_find(message, ONNX_NODE_OP_TYPE);
    node.domain = sa_wire_find(message, ONNX_NODE_DOMAIN);
    nodes[graph->node_count++] = node;
    return ACL_SUCCESS;
}

static aclError read_graph(reader *self, sa_bytes message, uint32_t parent);

static aclError read_subgraphs(reader *self, sa_bytes attribute, uint32_t node)
{
    for (sa_wire wire = {.rest = attribute}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_ATTRIBUTE_GRAPH || wire.tag == ONNX_ATTRIBUTE_GRAPHS)
            SA_TRY(read_graph(self, wire.content, node));
    return ACL_SUCCESS;
}

// Moves `formals` on to the called function's next input or output.
static aclError next_formal(reader *self, size_t called, sa_wire *formals, sa_link *link)
{
    uint32_t tag = link->writes ? ONNX_FUNCTION_OUTPUT : ONNX_FUNCTION_INPUT;
    while (sa_wire_next(formals))
        if (formals->tag == tag)
            return intern(self->graph, (uint32_t)called + 1, formals->content, &link->formal);
    return ACL_SUCCESS;
}

static uint64_t type_of_results(const sa_node *node, sa_bytes message)
{
    bool casts = sa_bytes_are(node->op_type, "Cast");
    if (!(casts || sa_bytes_are(node->op_type, "Constant")) ||
        !sa_onnx_domain_is_standard(node->domain))
        return 0;
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);)
        if (wire.tag == ONNX_NODE_ATTRIBUTE &&
            sa_bytes_are(sa_wire_find(wire.content, ONNX_ATTRIBUTE_NAME), casts ? "to" : "value"))
            return casts ? sa_wire_find_number(wire.content, ONNX_ATTRIBUTE_INT)
                         : sa_wire_find_number(sa_wire_find(wire.content, ONNX_ATTRIBUTE_TENSOR),
                                               ONNX_TENSOR_TYPE);
    return 0;
}

static aclError read_node(reader *self, sa_bytes message, uint32_t parent, uint32_t position)
{
    uint32_t node = (uint32_t)self->graph->node_count, counts[2] = {0, 0};
    size_t called = sa_onnx_function_called(&self->functions, message);
    bool is_call = called < self->functions.count;
    SA_TRY(add_node(self->graph, message,
                    (sa_node){.parent = parent, .position = position, .is_call = is_call}));
    uint64_t type = type_of_results(&self->graph->nodes[node], message);
    sa_bytes body = is_call ? sa_onnx_function_body(&self->functions, called) : (sa_bytes){0};
    sa_wire formals[2] = {{.rest = body}, {.rest = body}};
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        if (wire.tag == ONNX_NODE_INPUT || wire.tag == ONNX_NODE_OUTPUT) {
            bool writes = wire.tag == ONNX_NODE_OUTPUT;
            sa_link link = {node, 0, counts[writes]++, writes, SA_NONE};
            SA_TRY(next_formal(self, called, &formals[writes], &link));
            SA_TRY(add_link(self, link, wire.content, type));
        } else if (wire.tag == ONNX_NODE_ATTRIBUTE) {
            SA_TRY(read_subgraphs(self, wire.content, node));
        }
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

static uint64_t type_of_source(const sa_wire *field)
{
    if (field->tag == ONNX_GRAPH_INPUT)
        return sa_wire_find_number(sa_onnx_tensor_type(field->content), ONNX_TENSOR_TYPE_ELEMENT);
    return field->tag == ONNX_GRAPH_INITIALIZER
               ? sa_wire_find_number(field->content, ONNX_TENSOR_TYPE)
               : 0;
}

static aclError read_source(reader *self, const sa_wire *field, bool in_main)
{
    bool input = field->tag == ONNX_GRAPH_INPUT;
    sa_bytes name =
        input ? sa_wire_find(field->content, ONNX_VALUE_NAME) : sa_graph_weights_name(field);
    if (name.size == 0)
        return ACL_SUCCESS;
    uint32_t index;
    SA_TRY(intern(self->graph, self->scope, name, &index));
    sa_onnx_value *value = &self->graph->values[index];
    define(value, type_of_source(field));
    *(input ? &value->input : &value->weights) |= in_main;
    return ACL_SUCCESS;
}

static aclError read_graph(reader *self, sa_bytes message, uint32_t parent)
{
    uint32_t position = 0;
    for (sa_wire wire = {.rest = message}; sa_wire_next(&wire);) {
        bool is_end = wire.tag == ONNX_GRAPH_INPUT || wire.tag == ONNX_GRAPH_OUTPUT;
        if (wire.tag == ONNX_GRAPH_NODE)
            SA_TRY(read_node(self, wire.content, parent, position++));
        else if (parent != SA_NONE && is_end)
            SA_TRY(add_link(self,
                            (sa_link){parent, 0, SA_NONE, wire.tag == ONNX_GRAPH_INPUT, SA_NONE},
                            sa_wire_find(wire.content, ONNX_VALUE_NAME), type_of_source(&wire)));
        else
            SA_TRY(read_source(self, &wire, parent == SA_NONE));
    }
    return ACL_SUCCESS;
}

static aclError read_all(reader *self)
{
    SA_TRY(read_graph(self, self->graph->main, SA_NONE));
    while (self->scope < self->functions.count) {
        sa_bytes body = sa_onnx_function_body(&self->functions, self->scope++);
        for (sa_wire wire = {.rest = body}; sa_wire_next(&wire);)
            if (wire.tag == ONNX_FUNCTION_NODE)
                SA_TRY(read_node(self, wire.content, SA_IN_FUNCTION, 0));
    }
    return ACL_SUCCESS;
}

aclError sa_graph_read(sa_bytes model, sa_graph *out_graph)
{
    *out_graph = (sa_graph){.model = model, .main = sa_wire_find(model, ONNX_MODEL_GRAPH)};
    reader self = {.graph = out_graph};
    SA_TRY(sa_onnx_functions_list(model, &self.functions));
    aclError status = read_all(&self);
    sa_free(self.functions.items);
    return status;
}

void sa_graph_free(sa_graph *graph)
{
    sa_free(graph->nodes);
    sa_free(graph->values);
    sa_free(graph->links);
    sa_free(graph->slots);
    *graph = (sa_graph){0};
}
