// An index of an ONNX graph: its nodes, its named values, and the links between them.
#pragma once

#include "acl/acl_base.h"
#include "onnx/wire.h"

#define SA_NONE UINT32_MAX

typedef struct sa_onnx_value {
    sa_bytes name;
    uint32_t scope;       // 0, or 1 more than the index of the function that the name belongs to.
    uint32_t stated_type; // Of weights, inputs, constants and casts; 0 if it is unknown.
    uint32_t producer;    // A node of the main graph, or SA_NONE.
    uint32_t position;    // Among the producer's outputs.
    uint32_t consumers;
    bool defined;
    bool weights; // An initializer of the main graph.
    bool input;   // Of the main graph.
} sa_onnx_value;

// The nodes of a subgraph follow the node that holds it. Those of the model's functions come
// last, and their parent is SA_IN_FUNCTION.
#define SA_IN_FUNCTION (SA_NONE - 1)
typedef struct sa_node {
    sa_bytes name, op_type, domain;
    uint32_t parent;   // SA_NONE in the main graph.
    uint32_t position; // In its own graph.
    bool is_call;      // Of one of the model's functions.
} sa_node;

// A subgraph's outputs count as read by its node, and its inputs as written, at position SA_NONE.
typedef struct sa_link {
    uint32_t node, value, position;
    bool writes;
    uint32_t formal; // For a call: the function's own input or output. Otherwise SA_NONE.
} sa_link;

// It points into the model's bytes. An empty array is NULL, to which C cannot even add 0.
typedef struct sa_graph {
    sa_bytes model, main;
    sa_node *nodes;
    sa_onnx_value *values;
    sa_link *links;
    size_t node_count, value_count, link_count;
    size_t node_capacity, value_capacity, link_capacity;
    uint32_t *slots; // A hash table of values by name.
    size_t slot_count;
} sa_graph;

// `model` has passed sa_onnx_check. Free the graph even after a failure.
aclError sa_graph_read(sa_bytes model, sa_graph *out_graph);
void sa_graph_free(sa_graph *graph);

// The value of this name outside functions, or SA_NONE.
uint32_t sa_graph_find(const sa_graph *graph, sa_bytes name);
// The name of the weights in a field of a GraphProto; its data is NULL for other fields.
sa_bytes sa_graph_weights_name(const sa_wire *field);

// Each of these returns one flag for each value, followed by one for each node; or NULL, with a
// message, for lack of memory. Free them with sa_free.

// What it takes to compute the given values.
bool *sa_graph_needed_for(const sa_graph *graph, const uint32_t *values, size_t count);
// What has a shape that depends on the inputs' data, and not only on their shapes. A second set of
// flags follows, for what has such a content.
bool *sa_graph_data_shaped(const sa_graph *graph);

// Whether the node's results depend on the inputs' data, so that it is never computed in advance.
static inline bool sa_graph_node_varies(const sa_graph *graph, const bool *data_shaped,
                                        uint32_t node)
{
    return data_shaped[2 * graph->value_count + graph->node_count + node];
}
