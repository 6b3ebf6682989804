// Copies a model message by message, following a table of the fields that matter.

#include "base/arith.h"
#include "model/onnx.h"
#include "model/status.h"
#include "model/weights.h"

enum { MAX_DEPTH = 100 }; // Protobuf's own limit.
// The engine makes sparse weights dense, so their size is bounded by that of the model's own bytes.
enum { DENSE_ALLOWANCE = 64 << 20, DENSE_PER_BYTE = 100 };

typedef enum kind {
    COPIED,
    DROPPED,
    MODEL,
    FUNCTION,
    GRAPH,
    BRANCH, // A graph of an If. Other subgraphs keep their outputs' shapes, which Scan needs.
    NODE,
    IF_NODE,
    ATTRIBUTE,
    IF_ATTRIBUTE,
    SPARSE,
    TENSOR,
    BRANCH_OUTPUT,
    BRANCH_TYPE,
    BRANCH_TENSOR_TYPE,
} kind;

static const struct {
    kind parent;
    uint32_t tag;
    kind child;
} schema[] = {
    {MODEL, ONNX_MODEL_GRAPH, GRAPH},
    {MODEL, ONNX_MODEL_FUNCTION, FUNCTION},
    {MODEL, ONNX_MODEL_TRAINING, DROPPED},
    {MODEL, ONNX_MODEL_PRODUCER_NAME, DROPPED},
    {MODEL, ONNX_MODEL_PRODUCER_VERSION, DROPPED},
    {FUNCTION, ONNX_FUNCTION_NODE, NODE},
    {FUNCTION, ONNX_FUNCTION_ATTRIBUTE, ATTRIBUTE},
    {FUNCTION, ONNX_FUNCTION_VALUE_INFO, DROPPED},
    {GRAPH, ONNX_GRAPH_NODE, NODE},
    {GRAPH, ONNX_GRAPH_INITIALIZER, TENSOR},
    {GRAPH, ONNX_GRAPH_SPARSE_INITIALIZER, SPARSE},
    {GRAPH, ONNX_GRAPH_VALUE_INFO, DROPPED},
    {NODE, ONNX_NODE_ATTRIBUTE, ATTRIBUTE},
    {ATTRIBUTE, ONNX_ATTRIBUTE_TENSOR, TENSOR},
    {ATTRIBUTE, ONNX_ATTRIBUTE_TENSORS, TENSOR},
    {ATTRIBUTE, ONNX_ATTRIBUTE_SPARSE, SPARSE},
    {ATTRIBUTE, ONNX_ATTRIBUTE_SPARSES, SPARSE},
    {ATTRIBUTE, ONNX_ATTRIBUTE_GRAPH, GRAPH},
    {ATTRIBUTE, ONNX_ATTRIBUTE_GRAPHS, GRAPH},
    {SPARSE, ONNX_SPARSE_VALUES, TENSOR},
    {SPARSE, ONNX_SPARSE_INDICES, TENSOR},
    {IF_NODE, ONNX_NODE_ATTRIBUTE, IF_ATTRIBUTE},
    {IF_ATTRIBUTE, ONNX_ATTRIBUTE_GRAPH, BRANCH},
    {BRANCH, ONNX_GRAPH_OUTPUT, BRANCH_OUTPUT},
    {BRANCH_OUTPUT, ONNX_VALUE_TYPE, BRANCH_TYPE},
    {BRANCH_TYPE, ONNX_TYPE_TENSOR, BRANCH_TENSOR_TYPE},
    {BRANCH_TENSOR_TYPE, ONNX_TENSOR_TYPE_SHAPE, DROPPED},
};

static kind kind_of_field(kind parent, uint32_t tag)
{
    for (size_t i = 0; i < SA_COUNT(schema); i++)
        if (schema[i].parent == parent && schema[i].tag == tag)
            return schema[i].child;
    if (parent == BRANCH || parent == IF_ATTRIBUTE)
        return kind_of_field(parent == BRANCH ? GRAPH : ATTRIBUTE, tag);
    return COPIED;
}

typedef struct copier {
    const char *path;
    sa_buffer *out;
    size_t total; // The model's bytes, and the external ones so far.
    size_t nodes, uses;
    size_t dense, most_dense; // The bytes of the sparse tensors so far, made dense.
} copier;

static aclError malformed(void)
{
    return SA_DAMAGED("the model is truncated or damaged, or is neither ONNX nor a .om file");
}

static aclError check_total(const copier *self)
{
    if (self->total > SA_MAX_MODEL_BYTES)
        return SA_DAMAGED("the model has at least %zu bytes, weights included; the limit is 2 GiB",
                          self->total);
    return ACL_SUCCESS;
}

static bool names_a_tensor(kind parent, uint32_t tag)
{
    if (parent == NODE || parent == IF_NODE)
        return tag == ONNX_NODE_INPUT || tag == ONNX_NODE_OUTPUT;
    return (parent == GRAPH || parent == BRANCH) &&
           (tag == ONNX_GRAPH_INPUT || tag == ONNX_GRAPH_OUTPUT || tag == ONNX_GRAPH_INITIALIZER ||
            tag == ONNX_GRAPH_SPARSE_INITIALIZER);
}

static aclError count_field(copier *self, kind parent, uint32_t tag, kind child)
{
    self->nodes += child == NODE;
    self->uses += names_a_tensor(parent, tag);
    if (self->nodes > SA_MAX_NODES || self->uses > SA_MAX_TENSOR_USES)
        return SA_DAMAGED("the graph is too large: the limits are %d nodes and %d uses of tensors",
                          SA_MAX_NODES, SA_MAX_TENSOR_USES);
    return ACL_SUCCESS;
}

static aclError count_sparse(copier *self, sa_bytes sparse)
{
    enum { ONNX_COMPLEX128 = 15 }; // The widest type, which stands in for strings.
    sa_bytes values = sa_wire_find(sparse, ONNX_SPARSE_VALUES);
    sa_onnx_dims dims = sa_onnx_read_dims(sparse, ONNX_SPARSE_DIMS_FIELD);
    int64_t bytes = sa_onnx_dense_bytes(sa_wire_find_number(values, ONNX_TENSOR_TYPE), &dims);
    self->dense += (size_t)(bytes < 0 ? sa_onnx_dense_bytes(ONNX_COMPLEX128, &dims) : bytes);
    if (self->dense > self->most_dense)
        return SA_DAMAGED("the model's sparse weights, up to \"%.*s\", take %zu bytes when dense; "
                          "the limit for a model of this size is %zu. Save them dense",
                          SA_BYTES_TEXT(sa_wire_find(values, ONNX_TENSOR_NAME)), self->dense,
                          self->most_dense);
    return ACL_SUCCESS;
}

static aclError copy_tensor(copier *self, sa_bytes tensor)
{
    bool external = (uint32_t)sa_wire_find_number(tensor, ONNX_TENSOR_LOCATION) != 0;
    sa_wire wire = {.rest = tensor};
    while (sa_wire_next(&wire))
        if (wire.tag != ONNX_TENSOR_LOCATION && wire.tag != ONNX_TENSOR_EXTERNAL_DATA)
            sa_wire_put_field(self->out, &wire);
    if (wire.damaged)
        return malformed();
    if (!external)
        return ACL_SUCCESS;
    size_t size, begun = sa_wire_begin(self->out, ONNX_TENSOR_RAW_DATA);
    SA_TRY(sa_weights_read(tensor, self->path, self->out, &size));
    sa_wire_end(self->out, begun);
    self->total += size;
    return check_total(self);
}

static aclError copy_message(copier *self, sa_bytes message, kind parent, unsigned depth)
{
    if (depth > MAX_DEPTH)
        return SA_DAMAGED("the model's messages are nested more than %d deep", MAX_DEPTH);
    if (parent == TENSOR)
        return copy_tensor(self, message);
    if (parent == SPARSE)
        SA_TRY(count_sparse(self, message));
    if (parent == NODE && sa_bytes_are(sa_wire_find(message, ONNX_NODE_OP_TYPE), "If"))
        parent = IF_NODE;
    sa_wire wire = {.rest = message};
    while (sa_wire_next(&wire)) {
        kind child = kind_of_field(parent, wire.tag);
        SA_TRY(count_field(self, parent, wire.tag, child));
        if (child == COPIED) {
            sa_wire_put_field(self->out, &wire);
        } else if (child != DROPPED) {
            size_t begun = sa_wire_begin(self->out, wire.tag);
            SA_TRY(copy_message(self, wire.content, child, depth + 1));
            sa_wire_end(self->out, begun);
        }
    }
    return wire.damaged ? malformed() : ACL_SUCCESS;
}

// The operator sets follow the graph, so a file that is cut between fields lacks them.
static bool has_essentials(sa_bytes model)
{
    return sa_wire_count(model, ONNX_MODEL_GRAPH) == 1 &&
           sa_wire_find_number(model, ONNX_MODEL_IR_VERSION) > 0 &&
           sa_wire_find(model, ONNX_MODEL_OPSET).data;
}

static copier new_copier(sa_bytes model, const char *path, sa_buffer *out)
{
    size_t most_dense = sa_min(DENSE_ALLOWANCE + DENSE_PER_BYTE * model.size, SA_MAX_MODEL_BYTES);
    return (copier){path, out, .total = model.size, .most_dense = most_dense};
}

aclError sa_onnx_check(sa_bytes model, const char *path)
{
    sa_buffer nowhere = {.failed = true};
    copier self = new_copier(model, path, &nowhere);
    SA_TRY(check_total(&self));
    SA_TRY(has_essentials(model) ? copy_message(&self, model, MODEL, 0) : malformed());
    return sa_onnx_check_functions(model);
}

aclError sa_onnx_gather(sa_bytes model, const char *path, sa_buffer *out)
{
    copier self = new_copier(model, path, out);
    SA_TRY(copy_message(&self, model, MODEL, 0));
    return out->failed ? SA_NO_MEMORY_FOR("a copy of the model") : ACL_SUCCESS;
}
