#include "precision/nodes.h"

#include <string.h>

#include "base/resource.h"
#include "onnx/status.h"
#include "precision/keep_list.h"

static const char matrix_ops[] = " Conv ConvTranspose MatMul Gemm ";
static const char moving_ops[] =
    " Reshape Flatten Squeeze Unsqueeze Transpose Identity Concat Split Slice Gather "
    "GatherElements GatherND Expand Tile DepthToSpace SpaceToDepth Relu MaxPool GlobalMaxPool "
    "Where Max Min ";
// The nodes within these do the arithmetic.
static const char control_ops[] = " If Loop Scan SequenceMap ";

bool sa_op_is_one_of(sa_bytes op_type, const char *names)
{
    for (const char *name = names + 1; *name; name += strcspn(name, " ") + 1)
        if (sa_bytes_equal(op_type, (sa_bytes){(const uint8_t *)name, strcspn(name, " ")}))
            return true;
    return false;
}

static char *copy_of(sa_bytes text, const sa_node *unnamed)
{
    sa_buffer copy = {0};
    sa_buffer_printf(&copy, "%.*s", SA_BYTES_TEXT(text));
    if (unnamed)
        sa_buffer_printf(&copy, "_%u", unnamed->position);
    char *result = copy.failed ? NULL : sa_strdup(sa_buffer_text(&copy));
    sa_buffer_free(&copy);
    return result;
}

static bool describe(sa_rounding *self, const sa_graph *graph, const bool *data_shaped,
                     uint32_t index)
{
    const sa_node *node = &graph->nodes[index];
    const bool is_top = node->parent == SA_NONE,
               controls = sa_op_is_one_of(node->op_type, control_ops);
    self->nodes[index] = (sa_rounded_node){
        .name = node->name.size ? copy_of(node->name, NULL) : copy_of(node->op_type, node),
        .op_type = copy_of(node->op_type, NULL),
        .parent = is_top ? SA_NO_NODE : node->parent,
        .top = is_top ? index : self->nodes[node->parent].top,
        .is_nameable = sa_keep_list_can_name(node->name),
        .is_exempt = is_top ? !sa_graph_node_varies(graph, data_shaped, index)
                            : self->nodes[node->parent].is_exempt,
        .is_matrix = sa_op_is_one_of(node->op_type, matrix_ops),
        .only_moves = sa_op_is_one_of(node->op_type, moving_ops),
        .spares_inputs = controls,
        .spares_outputs = controls};
    self->nodes[index].is_exempt |= sa_op_is_one_of(node->op_type, " Shape Size Constant ");
    self->node_count++;
    return self->nodes[index].name && self->nodes[index].op_type;
}

typedef struct patterns {
    const sa_graph *graph;
    uint32_t (*operands)[2]; // The first two values that each node reads, plus 1.
} patterns;

// The node of one of these types that computes one of the node's first two inputs, or SA_NONE.
static uint32_t fed_by(const patterns *self, uint32_t node, const char *types)
{
    for (size_t i = 0; node != SA_NONE && i < 2; i++) {
        const uint32_t value = self->operands[node][i];
        const uint32_t producer = value ? self->graph->values[value - 1].producer : SA_NONE;
        if (producer != SA_NONE && sa_op_is_one_of(self->graph->nodes[producer].op_type, types))
            return producer;
    }
    return SA_NONE;
}

static void find_norm(const patterns *self, uint32_t last, sa_rounded_node *nodes)
{
    const uint32_t root = fed_by(self, last, " Sqrt "), sum = fed_by(self, root, " Add ");
    const uint32_t mean = fed_by(self, sum, " ReduceMean "),
                   square = fed_by(self, mean, " Pow Mul ");
    if (square != SA_NONE && (sa_bytes_are(self->graph->nodes[square].op_type, "Pow") ||
                              self->operands[square][0] == self->operands[square][1]))
        nodes[last].is_in_norm = nodes[root].is_in_norm = nodes[sum].is_in_norm =
            nodes[mean].is_in_norm = nodes[square].is_in_norm = true;
}

static void find_patterns(const patterns *self, sa_rounding *rounding)
{
    const sa_graph *graph = self->graph;
    for (size_t i = 0; i < graph->link_count; i++)
        if (!graph->links[i].writes && graph->links[i].position < 2)
            self->operands[graph->links[i].node][graph->links[i].position] =
                graph->links[i].value + 1;
    for (uint32_t i = 0; i < rounding->node_count; i++) {
        const sa_bytes type = graph->nodes[i].op_type;
        const uint32_t conv =
            sa_bytes_are(type, "BatchNormalization") ? fed_by(self, i, " Conv ") : SA_NONE;
        // A chip's compiler folds such a normalisation into the convolution.
        if (conv != SA_NONE && self->operands[i][0] &&
            graph->values[self->operands[i][0] - 1].consumers == 1)
            rounding->nodes[conv].spares_outputs = rounding->nodes[i].spares_inputs = true;
        if (sa_op_is_one_of(type, " Div Reciprocal "))
            find_norm(self, i, rounding->nodes);
    }
}

aclError sa_rounding_describe_nodes(sa_rounding *self, const sa_graph *graph)
{
    bool *data_shaped = sa_graph_data_shaped(graph);
    const patterns found = {graph, sa_calloc(graph->node_count, sizeof *found.operands)};
    self->nodes = sa_calloc(graph->node_count, sizeof *self->nodes);
    bool done = data_shaped && found.operands && self->nodes;
    for (uint32_t i = 0; done && i < graph->node_count && graph->nodes[i].parent != SA_IN_FUNCTION;
         i++)
        done = describe(self, graph, data_shaped, i);
    if (done)
        find_patterns(&found, self);
    sa_free(data_shaped);
    sa_free(found.operands);
    return done ? ACL_SUCCESS : SA_NO_MEMORY_FOR("the list of nodes");
}

static sa_node as_listed(const sa_rounded_node *node)
{
    return (sa_node){sa_bytes_of(node->is_nameable ? node->name : ""), sa_bytes_of(node->op_type)};
}

void sa_rounding_keep(sa_rounding *self, const char *list)
{
    for (size_t i = 0; i < self->node_count; i++) {
        const sa_node node = as_listed(&self->nodes[i]);
        self->nodes[i].is_kept = sa_keep_list_holds(list, &node);
    }
}

void sa_rounding_warn_of_unknown_nodes(const sa_rounding *self, const sa_buffer *list)
{
    sa_node *nodes = sa_calloc(self->node_count, sizeof *nodes);
    for (size_t i = 0; nodes && i < self->node_count; i++)
        nodes[i] = as_listed(&self->nodes[i]);
    if (nodes)
        sa_keep_list_warn_of_unknown_nodes(list, nodes, self->node_count);
    sa_free(nodes);
}
