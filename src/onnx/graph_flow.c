// Data-flow questions about a graph, each answered by a reachability search. That takes linear
// time, and does not rely on the order of the nodes.

#include "base/resource.h"
#include "onnx/graph.h"
#include "onnx/shape_operands.h"
#include "onnx/status.h"

typedef struct edge {
    uint32_t target, next;
} edge;

// Edges are counted from 1, so that 0 ends a list.
typedef struct network {
    bool *reached;
    uint32_t *first_edge, *pending;
    edge *edges;
    size_t edge_count, pending_count;
} network;

static void free_all_but_result(network *net)
{
    sa_free(net->first_edge);
    sa_free(net->pending);
    sa_free(net->edges);
}

static bool open_network(network *net, size_t vertices, size_t edges)
{
    *net = (network){.reached = sa_calloc(vertices, sizeof *net->reached),
                     .first_edge = sa_calloc(vertices, sizeof *net->first_edge),
                     .pending = sa_calloc(vertices, sizeof *net->pending),
                     .edges = sa_calloc(edges + 1, sizeof *net->edges)};
    if (net->reached && net->first_edge && net->pending && net->edges)
        return true;
    free_all_but_result(net);
    sa_free(net->reached);
    return SA_FAIL(false, "there is no memory to follow the model's graph");
}

static void join(network *net, size_t source, size_t target)
{
    net->edges[++net->edge_count] = (edge){(uint32_t)target, net->first_edge[source]};
    net->first_edge[source] = (uint32_t)net->edge_count;
}

static void reach(network *net, size_t vertex)
{
    if (!net->reached[vertex])
        net->pending[net->pending_count++] = (uint32_t)vertex;
    net->reached[vertex] = true;
}

static bool *flood(network *net)
{
    while (net->pending_count > 0) {
        uint32_t vertex = net->pending[--net->pending_count];
        for (uint32_t i = net->first_edge[vertex]; i != 0; i = net->edges[i].next)
            reach(net, net->edges[i].target);
    }
    free_all_but_result(net);
    return net->reached;
}

bool *sa_graph_needed_for(const sa_graph *graph, const uint32_t *values, size_t count)
{
    network net;
    size_t nodes = graph->value_count;
    if (!open_network(&net, nodes + graph->node_count, graph->link_count + graph->node_count))
        return NULL;
    for (size_t i = 0; i < graph->link_count; i++)
        if (!graph->links[i].writes)
            join(&net, nodes + graph->links[i].node, graph->links[i].value);
        else if (graph->values[graph->links[i].value].producer == graph->links[i].node)
            join(&net, graph->links[i].value, nodes + graph->links[i].node);
    for (size_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].parent < SA_IN_FUNCTION)
            join(&net, nodes + graph->nodes[i].parent, nodes + i);
    for (size_t i = 0; i < count; i++)
        reach(&net, values[i]);
    return flood(&net);
}

static bool is_one_of(sa_bytes op_type, const char *const *names)
{
    while (*names && !sa_bytes_are(op_type, *names))
        names++;
    return *names != NULL;
}

// Each value and node is two vertices: "its shape depends on data", and `content` further on,
// "its content does". All calls of a function share its vertices, so only contents enter it: a
// shape that depends on data would otherwise spread to every other call.
static void join_link(network *net, const sa_graph *graph, const sa_link *link, size_t content)
{
    static const char *const shape_readers[] = {"Shape", "Size", NULL};
    size_t node = graph->value_count + link->node;
    bool has_formal = link->formal != SA_NONE;
    if (link->writes) {
        join(net, node, link->value);
        join(net, content + (has_formal ? link->formal : node), content + link->value);
        if (has_formal) {
            join(net, link->formal, node);
            join(net, node, content + link->value);
        }
        return;
    }
    sa_bytes op_type = graph->nodes[link->node].op_type;
    join(net, link->value, node);
    if (has_formal)
        join(net, content + link->value, content + link->formal);
    else if (link->position != SA_NONE &&
             sa_shape_operands(op_type) >> (link->position < 32 ? link->position : 31) & 1)
        join(net, content + link->value, node);
    if (!is_one_of(op_type, shape_readers))
        join(net, content + link->value, content + node);
}

bool *sa_graph_data_shaped(const sa_graph *graph)
{
    static const char *const random[] = {"RandomNormal",
                                         "RandomNormalLike",
                                         "RandomUniform",
                                         "RandomUniformLike",
                                         "Bernoulli",
                                         "Multinomial",
                                         NULL};
    network net;
    size_t content = graph->value_count + graph->node_count;
    if (!open_network(&net, 2 * content, 4 * graph->link_count + 2 * graph->node_count))
        return NULL;
    for (size_t i = 0; i < graph->link_count; i++)
        join_link(&net, graph, &graph->links[i], content);
    for (size_t i = 0; i < graph->node_count; i++) {
        const sa_node *node = &graph->nodes[i];
        size_t vertex = graph->value_count + i;
        join(&net, vertex, content + vertex);
        if (node->parent < SA_IN_FUNCTION)
            join(&net, vertex, graph->value_count + node->parent);
        if (sa_bytes_are(node->op_type, "Loop"))
            reach(&net, vertex);
        if (is_one_of(node->op_type, random))
            reach(&net, content + vertex);
    }
    for (size_t i = 0; i < graph->value_count; i++)
        if (graph->values[i].input && !graph->values[i].weights)
            reach(&net, content + i);
    return flood(&net);
}
